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

// isBackendFile reports whether a file is one for terraform init -backend-config. owner may be "".
func (x *index) isBackendFile(file, owner string) bool {
	keys := x.keysOf(file)
	namesStore := slices.Contains(keys, "bucket") || slices.Contains(keys, "storage_account_name")
	isTaken := owner != "" && x.taken(file, owner) == len(keys)
	return slices.Contains(wordsOf(path.Base(file)), "backend") && !isTaken || namesStore && !isTaken && len(keys) <= 6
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
		switch {
		case s.isBackendFile(file, owner):
			s.PassOver(file, "it configures a backend, and sets no variable")
		case isCalled(path.Base(file), exampleWords):
			s.PassOver(file, "it is an example")
		case isRoot && (s.taken(file, owner) > 0 || len(s.keysOf(file)) == 0):
			below[owner] = append(below[owner], file)
		default:
			for _, root := range s.rootsTaking(file, roots) {
				away[root] = append(away[root], file)
			}
			s.doubtIfTerragruntMayTake(file)
		}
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
	if isShared(file) {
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
		d.name, d.foundBy = own, "taken to be run with -var-file "+strings.Join(x.labels(stack), " and ")
		d.root.Guessed = len(stack) > 1 || !source.Within(own, root)
		if !source.Within(own, root) {
			d.name = inWorkspace(root, stemOf(own))
		}
		found = append(found, d)
	}
	if len(found) == 0 || x.runsWithoutVarFile(root, found) {
		plain := x.newDeployment(root, "")
		plain.foundBy = "no other module calls it"
		found = append(found, plain)
	}
	return found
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
