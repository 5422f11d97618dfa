package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/gotemplate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// state is one helmfile, read for one environment.
type state struct {
	// branching holds the templates that branch on a variable of the shell.
	branching []string

	revision          *unit.Revision
	name, environment string
	depth             int
	// values are the environment's, and overrides those that an including helmfile passes.
	values, overrides jsontree.Object
	// environments holds that key of each document.
	environments []jsontree.Object
	// common holds what the top of the file says of all releases.
	common       jsontree.Object
	unfollowed   settings.Gaps
	repositories map[string]string
	templates    jsontree.Object
	releases     []entry
	parent       *state
	children     []*state
	// defaultContext is the kubeContext of helmDefaults.
	defaultContext string
	// inputs are the files that were read to get this far.
	inputs []string
	// unknown is why the helmfile cannot be followed, or nil.
	unknown *plan.Gap
}

// entry is one release as a helmfile declares it.
type entry struct {
	value  jsontree.Object
	locate func(field string) plan.Position
}

func readState(r *unit.Revision, name, environment string, overrides jsontree.Object, depth int) *state {
	s := &state{
		revision: r, name: name, environment: environment, depth: depth, overrides: overrides,
		values: overrides, common: jsontree.Object{}, repositories: map[string]string{},
	}
	s.read(name, 0)
	return s
}

func (s *state) path(relative string) string {
	if isRemote(relative) { // it names no file, and may be shown as one that is missing
		relative = secret.Address(relative)
	}
	return path.Join(path.Dir(s.name), relative)
}

// isRemote reports whether helmfile would download a file.
func isRemote(name string) bool { return strings.Contains(name, "::") || strings.Contains(name, "://") }

func (s *state) giveUp(name string, line int, reason string) {
	s.unknown = cmp.Or(s.unknown, &plan.Gap{
		Position: s.revision.Position(name, max(line, 1), 0), Reason: "the helmfile cannot be followed: " + reason,
		Remedy: "Plan the output of helmfile template instead.", Hides: true,
	})
}

// read takes in a file part by part, since each part is a template that sees the values of those before it.
func (s *state) read(name string, depth int) {
	s.inputs = append(s.inputs, name)
	if !s.revision.IsFile(name) || depth > maxDepth {
		s.giveUp(s.name, 1, "it needs "+s.revision.Label(name)+", which cannot be read")
		return
	}
	for _, p := range partsOf(s.revision, name) {
		for _, document := range s.parse(name, s.name, p) {
			s.take(jsontree.Child(document.Value, ""), depth, func(field string) plan.Position {
				line, column, _ := document.Spots.Find(field)
				return s.revision.Position(name, p.offset+line, column)
			})
		}
	}
}

// parse reads a part of a file. It is a template if its name says so, or, as before helmfile 1.0, if it is no YAML
// as it stands. It then reads files as if it were the file readsFrom.
func (s *state) parse(name, readsFrom string, p *part) []yamldoc.Tree {
	documents, err := p.asWritten()
	if p.hasActions && (err != nil || strings.HasSuffix(name, ".gotmpl")) {
		rendered, failure := s.execute(readsFrom, p.text, nil)
		if failure != nil {
			line, cause := gotemplate.Cause(failure)
			s.giveUp(name, p.offset+line, cause)
			return nil
		}
		documents, err = p.parseOutput(rendered)
	}
	if err != nil {
		line, cause := yamldoc.Cause(err)
		s.giveUp(name, p.offset+line, cause)
	}
	return documents
}

func (s *state) take(document jsontree.Object, depth int, locate func(string) plan.Position) {
	for _, base := range jsontree.Strings(document, "bases") {
		s.read(s.path(base), depth+1)
	}
	environments := jsontree.Child(document, "environments")
	s.environments = append(s.environments, environments)
	s.takeSettings(document, locate)
	s.values = loader.MergeMaps(s.layered(jsontree.List(document, "values")), s.values)
	s.values = loader.MergeMaps(s.values, s.layered(jsontree.List(environments[s.environment], "values")))
	s.values = loader.MergeMaps(s.values, s.secrets(jsontree.Strings(environments[s.environment], "secrets")))
	s.values = loader.MergeMaps(s.values, s.overrides)
	s.templates = loader.MergeMaps(s.templates, jsontree.Child(document, "templates"))
	for _, repository := range jsontree.List(document, "repositories") {
		s.repositories[jsontree.String(repository, "name")] = jsontree.String(repository, "url")
	}
	for i, release := range jsontree.List(document, "releases") {
		own := func(field string) plan.Position { return locate(jsontree.Join(fmt.Sprintf("releases[%d]", i), field)) }
		s.releases = append(s.releases, entry{jsontree.Child(release, ""), own})
	}
	for _, child := range jsontree.List(document, "helmfiles") {
		s.include(cmp.Or(jsontree.String(child, ""), jsontree.String(child, "path")), s.layered(jsontree.List(child, "values")))
	}
}

func (s *state) takeSettings(document jsontree.Object, locate func(string) plan.Position) {
	for _, key := range []string{"namespace", "kubeVersion", "apiVersions", "missingFileHandler", "defaultInherit"} {
		if document[key] != nil {
			s.common[key] = document[key]
		}
	}
	s.defaultContext = cmp.Or(jsontree.String(document, "helmDefaults.kubeContext"), s.defaultContext)
	// A key that starts with a dot only holds anchors.
	read := maps.Clone(document)
	maps.DeleteFunc(read, func(key string, _ any) bool { return strings.HasPrefix(key, ".") })
	s.unfollowed.Add(fileTable.Check(read, "", locate))
	s.unfollowed.Add(environmentTable.Check(jsontree.Child(document, "environments")[s.environment], "environments."+s.environment, locate))
}

// layered merges a list of files and mappings.
func (s *state) layered(items []any) jsontree.Object {
	merged := jsontree.Object{}
	for _, item := range items {
		merged = loader.MergeMaps(merged, jsontree.Child(item, ""))
		if address := jsontree.String(item, ""); isRemote(address) {
			s.giveUp(s.name, 1, "the values in "+secret.Address(address)+" are not in this repository")
		}
		for _, name := range s.matching(jsontree.String(item, "")) {
			s.inputs = append(s.inputs, name)
			for _, document := range s.parse(name, name, wholeFile(s.revision, name)) {
				merged = loader.MergeMaps(merged, jsontree.Child(document.Value, ""))
			}
		}
	}
	return merged
}

// secrets merges an environment's encrypted files. A text is a placeholder. What else they hold is taken to be as it was.
func (s *state) secrets(files []string) jsontree.Object {
	merged := jsontree.Object{}
	for _, file := range files {
		name := s.path(file)
		s.inputs = append(s.inputs, name)
		documents, _ := wholeFile(s.revision, name).asWritten()
		unseen := string(s.revision.File(name).Text())
		if len(documents) == 1 && sops.IsDocument(documents[0].Value) && !sops.MayHideObject(documents[0].Value) {
			values := jsontree.Clone(jsontree.Child(documents[0].Value, ""))
			unseen = notTexts(values)
			sops.Open(values)
			merged = loader.MergeMaps(merged, values)
		}
		s.unfollowed.IfEdited = append(s.unfollowed.IfEdited, plan.Gap{
			Position: s.revision.Position(name, 1, 0), Fingerprint: unseen, Remedy: "Keep what the clusters and pools need in plain values.",
			Reason: "it takes values from " + secret.Address(file) + ", which is never decrypted",
		})
	}
	return merged
}

// notTexts writes out the encrypted numbers and booleans of a tree.
func notTexts(values jsontree.Object) string {
	var found strings.Builder
	krm.MapLeaves(values, "", func(field string, leaf any) any {
		if text, _ := leaf.(string); sops.IsValue(text) && !sops.IsText(text) {
			found.WriteString(field + text)
		}
		return nil
	})
	return found.String()
}

func (s *state) include(pattern string, overrides jsontree.Object) {
	if s.depth >= maxDepth || isRemote(pattern) {
		s.giveUp(s.name, 1, "it includes "+secret.Address(pattern)+", which cannot be read")
		return
	}
	for _, name := range s.matching(pattern) {
		if name != s.name {
			child := readState(s.revision, name, s.environment, overrides, s.depth+1)
			child.parent, s.children = s, append(s.children, child)
		}
	}
}

// matching returns the names that a path stands for, which may be a glob.
func (s *state) matching(pattern string) []string {
	if pattern == "" || isRemote(pattern) {
		return nil
	}
	return s.revision.Glob(s.path(pattern))
}

func (s *state) allInputs() []string {
	inputs := slices.Clone(s.inputs)
	for _, child := range s.children {
		inputs = append(inputs, child.allInputs()...)
	}
	return inputs
}
