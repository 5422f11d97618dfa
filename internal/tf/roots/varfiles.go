package roots

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Where nothing states which variable files a root module is run with, their places, names and keys say it.

var (
	sharedWords  = []string{"all", "base", "common", "commons", "defaults", "global", "globals", "shared"}
	exampleWords = []string{"example", "examples", "sample", "template"}
	// environmentWords name deployments, and so are never parts of one.
	environmentWords = []string{
		"acc", "default", "demo", "dev", "development", "int", "live", "nonprod", "preprod", "prd", "prod", "production",
		"qa", "sandbox", "stage", "staging", "stg", "test", "testing", "uat",
	}
)

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// stemOf returns what a variable file is called: prod, for both prod.tfvars and prod/terraform.tfvars.
func stemOf(name string) string {
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".json"), ".tfvars"), ".auto")
	if slices.Contains([]string{"terraform", "vars", "variables", "values", "main", "inputs", "env"}, stem) {
		return path.Base(path.Dir(name))
	}
	return stem
}

func isCalled(name string, words []string) bool {
	return slices.ContainsFunc(wordsOf(stemOf(name)), func(word string) bool { return slices.Contains(words, word) })
}

func isShared(name string) bool {
	return isCalled(name, sharedWords) && !isCalled(name, environmentWords)
}

func isExample(name string) bool { return isCalled(path.Base(name), exampleWords) }

func (x *index) keysOf(file string) []string { return slices.Sorted(maps.Keys(x.skim(file).variables)) }

// taken counts the keys of a variable file that a root module declares.
func (x *index) taken(file, root string) int {
	count := 0
	for key := range x.skim(file).variables {
		_, isDeclared := x.folder(root).variables[key]
		if isDeclared {
			count++
		}
	}
	return count
}

// ownerOf returns the nearest folder with source at or above a file, or "".
func (x *index) ownerOf(file string) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		_, hasSource := slices.BinarySearch(x.dirs, dir)
		if hasSource {
			return dir
		}
		if dir == "." {
			return ""
		}
	}
}

// assignVarFiles returns, by root module, the files that it may be given with -var-file.
func (s *side) assignVarFiles(roots []string) map[string][]string {
	open := slices.DeleteFunc(slices.Clone(s.varFiles), func(file string) bool {
		return s.claimed[file] || module.LoadsItself(file) && s.ownerOf(file) == path.Dir(file)
	})
	parallel.Each(open, func(_ int, file string) { s.skim(file) })
	below, away := map[string][]string{}, map[string][]string{}
	for _, file := range open {
		owner := s.ownerOf(file)
		_, isRoot := slices.BinarySearch(roots, owner)
		best := s.rootsDeclaringMost(file, roots)
		switch {
		case isRoot && (slices.Contains(best, owner) || len(s.keysOf(file)) == 0):
			below[owner] = append(below[owner], file)
		case isRoot && s.taken(file, owner) > 0:
			for _, root := range s.rootsSharingFolder(owner, best) {
				below[root] = append(below[root], file)
			}
		default:
			for _, root := range s.rootsTaking(file, roots) {
				away[root] = append(away[root], file)
			}
			s.doubtIfTerragruntMayTake(file)
		}
		s.doubtIfAnotherMayTake(file, owner, best, roots)
	}
	for root, files := range away {
		for _, file := range files {
			// A root module with values of its own needs no others, unless they are meant for all.
			isServed := len(below[root]) > 0 || len(s.selfLoading(root)) > 0 && s.isComplete(root, nil)
			if isServed && !isShared(file) && s.reach(root).mayHoldGKE {
				s.doubtVarFile(file)
				away[root] = slices.DeleteFunc(slices.Clone(away[root]), func(other string) bool { return other == file })
			}
		}
	}
	for root, files := range away {
		below[root] = append(below[root], files...)
	}
	return below
}

// rootsDeclaringMost returns the root modules that declare the most of a file's keys, if any declares one.
func (x *index) rootsDeclaringMost(file string, roots []string) (best []string) {
	most := 1
	for _, root := range roots {
		switch taken := x.taken(file, root); {
		case taken > most:
			best, most = []string{root}, taken
		case taken == most:
			best = append(best, root)
		}
	}
	return best
}

// rootsSharingFolder decides on a file that suits other roots better than the one above it. Those below that
// root take it. Otherwise it stays, and its other keys are taken for slips.
func (x *index) rootsSharingFolder(owner string, best []string) []string {
	inner := slices.DeleteFunc(slices.Clone(best), func(root string) bool { return !source.Within(root, owner) })
	if len(inner) == 0 || x.reach(owner).suggestsGKE && !slices.ContainsFunc(inner, func(root string) bool { return x.reach(root).suggestsGKE }) {
		return []string{owner}
	}
	return inner
}

// doubtIfAnotherMayTake notes a changed file that sets variables of a root with GKE resources, in case no
// deployment of one is given it. A file in another root's folder counts only for the roots below that, or that it suits better.
func (x *index) doubtIfAnotherMayTake(file, owner string, best, roots []string) {
	if !x.Comparison.Touches(file) {
		return
	}
	_, hasRoot := slices.BinarySearch(roots, owner)
	edited := x.editedKeys(file)
	for _, root := range roots {
		suitsBetter := slices.Contains(best, root) && !slices.Contains(best, owner)
		isInReach := !hasRoot || source.Within(root, owner) || suitsBetter
		isDeclared := func(key string) bool { _, found := x.folder(root).variables[key]; return found }
		if isInReach && slices.ContainsFunc(edited, isDeclared) && x.reach(root).suggestsGKE {
			x.doubtVarFile(file)
		}
	}
}

// editedKeys returns the keys of a variable file that the other revision does not give the same text.
func (x *index) editedKeys(file string) []string {
	texts := func(tree *source.Tree) map[string]string {
		found := map[string]string{}
		text, _ := x.loader.Store.Text(tree, file) // one that is absent or broken sets nothing
		if parsed, fault := x.loader.Store.File(tree, file); fault == nil {
			for key, attribute := range parsed.Body.Attributes {
				found[key] = string(attribute.Expr.Range().SliceBytes(text))
			}
		}
		return found
	}
	own, other := texts(x.Tree), texts(x.Other().Tree)
	return slices.DeleteFunc(x.keysOf(file), func(key string) bool { return own[key] != "" && own[key] == other[key] })
}

// rootsTaking returns the root modules that a file away from all of them is meant for.
func (x *index) rootsTaking(file string, roots []string) []string {
	keys := len(x.keysOf(file))
	some := slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return x.taken(file, root) == 0 })
	named := slices.DeleteFunc(slices.Clone(some), func(root string) bool {
		return !slices.Contains(strings.FieldsFunc(file, func(r rune) bool { return r == '/' || r == '.' }), path.Base(root)) ||
			source.Within(root, path.Dir(file))
	})
	whole := slices.DeleteFunc(slices.Clone(some), func(root string) bool { return x.taken(file, root) < keys })
	switch {
	case len(named) > 0:
		return named
	case len(whole) > 0 && !isShared(file):
		return whole
	}
	// One file may serve several root modules, each of which takes its part.
	return slices.DeleteFunc(some, func(root string) bool { return 2*x.taken(file, root) < min(keys, len(x.folder(root).variables)) })
}

// isComplete reports whether some files, with those that load themselves, give every variable that needs a value.
func (x *index) isComplete(root string, files []string) bool {
	files = slices.Concat(x.selfLoading(root), files)
	for variable, isRequired := range x.folder(root).variables {
		if isRequired && !slices.ContainsFunc(files, func(file string) bool { return x.sets(file, variable) }) {
			return false
		}
	}
	return true
}

func (x *index) sets(file, variable string) bool {
	_, isSet := x.skim(file).variables[variable]
	return isSet
}

func (x *index) overlap(a, b string) bool {
	return slices.ContainsFunc(x.keysOf(a), func(key string) bool { return x.sets(b, key) })
}

// isLayer reports whether a file is given before others, and is no deployment by itself.
func (x *index) isLayer(root, file string, files []string) bool {
	// A name must not make a layer of a file that could be run alone, and that every other would override whole.
	addsToAnother := slices.ContainsFunc(files, func(other string) bool {
		return slices.ContainsFunc(x.keysOf(file), func(key string) bool { return !x.sets(other, key) })
	})
	if isShared(file) && (addsToAnother || len(files) == 1 || !x.isComplete(root, []string{file})) {
		return true
	}
	isAbove := slices.ContainsFunc(files, func(other string) bool {
		return path.Dir(other) != path.Dir(file) && source.Within(other, path.Dir(file))
	})
	return isAbove && !x.isComplete(root, []string{file})
}

// arePartsOfOne reports whether the files of a folder are given together: they set different variables, and
// at most one is named for an environment.
func (x *index) arePartsOfOne(files []string) bool {
	environments := 0
	for i, file := range files {
		if isExample(file) {
			return len(files) == 1
		}
		if isCalled(path.Base(file), environmentWords) {
			environments++
		}
		if slices.ContainsFunc(files[:i], func(other string) bool { return x.overlap(file, other) }) {
			return false
		}
	}
	return environments <= 1
}

// stacksOf groups a root module's variable files into those of each deployment, the weakest first.
func (x *index) stacksOf(root string, files []string) [][]string {
	var layers []string
	byDir := map[string][]string{}
	for _, file := range files {
		if x.isLayer(root, file, files) {
			layers = append(layers, file)
		} else {
			byDir[path.Dir(file)] = append(byDir[path.Dir(file)], file)
		}
	}
	slices.SortStableFunc(layers, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var stacks [][]string
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		// A layer beside another deployment's files is that one's alone.
		under := slices.DeleteFunc(slices.Clone(layers), func(layer string) bool {
			isAnothers := byDir[path.Dir(layer)] != nil || !isShared(layer)
			return isAnothers && !source.Within(dir, path.Dir(layer))
		})
		if x.arePartsOfOne(byDir[dir]) {
			stacks = append(stacks, slices.Concat(under, byDir[dir]))
			continue
		}
		for _, file := range byDir[dir] {
			stacks = append(stacks, append(slices.Clone(under), file))
		}
	}
	if len(stacks) == 0 && len(layers) > 0 {
		return [][]string{layers}
	}
	return stacks
}

// byLayout returns the deployments of a root module that its variable files suggest.
func (x *index) byLayout(root string, files []string) []*deployment {
	var found []*deployment
	for _, stack := range x.stacksOf(root, files) {
		own := stack[len(stack)-1]
		d := x.newDeployment(root, own, valuesIn(stack)...)
		d.name, d.foundBy = nameAfter(root, own), "taken to be run with -var-file "+strings.Join(x.labels(stack), " and ")
		d.root.Guessed = len(stack) > 1 || !source.Within(own, root) || isExample(own)
		found = append(found, d)
	}
	// An example is planned like any other file, but does not stand for the real values.
	real := slices.DeleteFunc(slices.Clone(found), func(d *deployment) bool { return isExample(d.variant) })
	if len(real) == 0 || x.runsWithoutVarFile(root, real) {
		plain := x.newDeployment(root, "")
		plain.foundBy = "no other module calls it"
		found = append(found, plain)
	}
	return found
}

// nameAfter returns the name of the deployment that a variable file makes of a root module.
func nameAfter(root, file string) string {
	if source.Within(file, root) {
		return file
	}
	return inWorkspace(root, stemOf(file))
}

// runsWithoutVarFile reports whether the files that load themselves are a deployment beside the others. They
// are if they lack nothing, and each other deployment replaces one of the values that it needs.
func (x *index) runsWithoutVarFile(root string, others []*deployment) bool {
	return x.isComplete(root, nil) && !slices.ContainsFunc(others, func(other *deployment) bool {
		return !slices.ContainsFunc(x.keysOf(other.variant), func(key string) bool { return x.folder(root).variables[key] })
	})
}

func (x *index) labels(names []string) []string {
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = x.Comparison.Label(name)
	}
	return labels
}
