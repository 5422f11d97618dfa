package argo

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// git returns the elements of a Git generator's files or directories.
func (set *set) git(generator any) (elements []element, unknown string) {
	s, url := set.scope, jsontree.String(generator, "repoURL")
	if !s.IsHere(gitops.Repository{URL: url}, ".") {
		return nil, fmt.Sprintf("the ApplicationSet %s reads %s, which is not this repository", set.object.Name, secret.Address(url))
	}
	if rules := jsontree.List(generator, "directories"); len(rules) > 0 {
		elements = set.directories(generator, rules)
	} else {
		elements = set.files(generator, jsontree.List(generator, "files"))
	}
	for i, e := range elements {
		values := set.fill(jsontree.Child(generator, "values"), "spec.generators", e)
		elements[i].params = loader.MergeMaps(e.params, set.shaped(jsontree.Object{"values": values}))
		s.DependOn(elements[i].params)
	}
	return elements, ""
}

type listingKey struct{}

// listing returns the paths of all the repository's files from its root, whatever is planned.
func (set *set) listing() []string {
	s := set.scope
	return unit.Memo(s.Revision, listingKey{}, func() []string {
		var paths []string
		top := s.Top()
		for _, found := range s.Files(top, nil) {
			paths = append(paths, source.Relative(top, found.Name))
		}
		return paths
	})
}

// chosen reports whether some rule names a path and none excludes it.
func chosen(rules []any, matches func(pattern string) bool) bool {
	included := false
	for _, rule := range rules {
		if matches(jsontree.String(rule, "path")) {
			if jsontree.Bool(rule, "exclude") {
				return false
			}
			included = true
		}
	}
	return included
}

func (set *set) directories(generator any, rules []any) []element {
	dirs := map[string]bool{}
	for _, file := range set.listing() {
		for dir := path.Dir(file); dir != "." && !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	var elements []element
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, dir)
			return matched
		}
		if !strings.Contains("/"+dir, "/.") && chosen(rules, matches) {
			elements = append(elements, element{params: set.pathParams(generator, dir, "")})
		}
	}
	return elements
}

func (set *set) files(generator any, rules []any) []element {
	r, pathspecs := set.scope.Revision, map[string]func(string) bool{}
	for _, rule := range rules {
		pattern := jsontree.String(rule, "path")
		pathspecs[pattern] = pathspec(pattern)
	}
	var elements []element
	for _, file := range set.listing() {
		if !chosen(rules, func(pattern string) bool { return pathspecs[pattern](file) }) {
			continue
		}
		name := set.scope.Name(file)
		set.inputs = append(set.inputs, name)
		documents, err := yamldoc.Trees(r.File(name).Text())
		if err != nil {
			set.broken = cmp.Or(set.broken, r.CannotRead(name, err))
		}
		document := append(documents, yamldoc.Tree{})[0]
		items, isList := document.Value.([]any)
		if !isList {
			items = []any{document.Value}
		}
		for i, item := range items {
			prefix := ""
			if isList {
				prefix = fmt.Sprintf("[%d].", i)
			}
			locate := func(param string) (plan.Position, bool) {
				line, column, isGiven := document.Spots.Find(prefix + param)
				return r.Position(name, line, column), isGiven
			}
			params := loader.MergeMaps(set.shaped(jsontree.Child(item, "")), set.pathParams(generator, path.Dir(file), path.Base(file)))
			elements = append(elements, element{params, []func(string) (plan.Position, bool){locate}})
		}
	}
	return elements
}

// pathspec matches as git ls-files does: a folder stands for all below it, * crosses slashes, and braces are text.
func pathspec(pattern string) func(file string) bool {
	pattern = path.Clean(pattern)
	wildcards := compileGlob(strings.NewReplacer("{", `\{`, "}", `\}`, "[^", "[!").Replace(pattern))
	return func(file string) bool { return source.Within(file, pattern) || wildcards.Match(file) }
}

// pathParams returns the parameters that describe a folder, or a file in it.
func (set *set) pathParams(generator any, dir, file string) jsontree.Object {
	segments := strings.Split(dir, "/")
	parts := jsontree.Object{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}
	key := jsontree.Join(jsontree.String(generator, "pathParamPrefix"), "path")
	params := jsontree.Object{}
	if set.usesGoTemplate() {
		parts["path"], parts["segments"] = dir, jsontree.ListOf(segments...)
		jsontree.Set(params, key, parts)
		return params
	}
	params[key] = dir
	for name, part := range parts {
		params[key+"."+name] = part
	}
	for i, segment := range segments {
		params[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return params
}
