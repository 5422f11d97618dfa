package roots

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/terragrunt"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// index is the Terraform files of one revision, skimmed but not parsed.
type index struct {
	*unit.Revision
	loader  *module.Loader
	skimmed *sync.Map
	// dirs are the folders with source among the files that were asked for, in order.
	dirs                                  []string
	varFiles, terragruntFiles, atlantises []string
	// folders holds those, and the modules that they call.
	folders map[string]*folder
	reaches map[string]*reach
}

// summary is what one file says, or all of a folder's.
type summary struct {
	// variables holds whether each needs a value. For a variable file it holds the names that are set.
	variables map[string]bool
	calls     []call

	declaresGKE, namesGKE, hasBackend, usesWorkspace bool
}

// call is a module block. Its source is as it is written, and "" if that is no string.
type call struct {
	name, source string
	arguments    []string
}

type folder struct {
	summary
	files []string
}

func (r *renderer) newIndex(revision *unit.Revision) *index {
	x := &index{Revision: revision, loader: r.loader, skimmed: &r.skimmed, folders: map[string]*folder{}, reaches: map[string]*reach{}}
	for _, name := range listed(revision) {
		switch {
		case syntax.IsSource(name):
			x.dirs = append(x.dirs, path.Dir(name))
		case syntax.IsVarFile(name):
			x.varFiles = append(x.varFiles, name)
		case terragrunt.IsConfig(name):
			x.terragruntFiles = append(x.terragruntFiles, name)
		case isAtlantis(name):
			x.atlantises = append(x.atlantises, name)
		}
	}
	slices.Sort(x.dirs)
	x.dirs = slices.Compact(x.dirs)
	folders := parallel.Map(x.dirs, x.skimFolder)
	for i, dir := range x.dirs {
		x.folders[dir] = folders[i]
	}
	return x
}

// listed returns the files that were asked for. One file of a module stands for its whole folder.
func listed(revision *unit.Revision) []string {
	files := revision.Listing
	for _, name := range revision.Paths {
		isTerraform := syntax.IsSource(name) || syntax.IsVarFile(name) || terragrunt.IsConfig(name)
		if isTerraform && !revision.IsDir(name) && !revision.IsStream(name) {
			files = slices.Concat(files, revision.Files(path.Dir(name), revision.Config.Excludes))
		}
	}
	var names []string
	for _, file := range files {
		extension := path.Ext(file.Name)
		if slices.Contains([]string{".tf", ".tofu", ".tfvars", ".json", ".hcl"}, extension) || isAtlantis(file.Name) {
			names = append(names, file.Name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), revision.IsStream)
}

func (x *index) folder(dir string) *folder {
	if x.folders[dir] == nil {
		x.folders[dir] = x.skimFolder(dir)
	}
	return x.folders[dir]
}

func (x *index) skimFolder(dir string) *folder {
	f := &folder{summary: summary{variables: map[string]bool{}}, files: module.SourcesIn(x.Tree, dir)}
	for _, name := range f.files {
		x.noteShadowed(name)
		s := x.skim(name)
		for variable, isRequired := range s.variables {
			wasRequired, isDeclared := f.variables[variable]
			f.variables[variable] = isRequired && (wasRequired || !isDeclared)
		}
		f.calls = append(f.calls, s.calls...)
		f.declaresGKE, f.hasBackend = f.declaresGKE || s.declaresGKE, f.hasBackend || s.hasBackend
		f.usesWorkspace = f.usesWorkspace || s.usesWorkspace
		if s.namesGKE {
			x.PassOver(name, "its root module declares no cluster and no pool")
		}
	}
	return f
}

// noteShadowed accounts for the .tf file that a .tofu file is read in place of.
func (x *index) noteShadowed(name string) {
	twin, isTofu := syntax.Twin(name, ".tofu", ".tf")
	if !isTofu || !x.IsFile(twin) {
		return
	}
	reason := "OpenTofu reads " + path.Base(name) + " in its place"
	if x.Comparison.Touches(name) || !x.skim(twin).namesGKE {
		x.PassOver(twin, reason)
	} else {
		x.Note(twin, plan.Gap{Reason: reason + ", so the edit counts only under Terraform", Remedy: "Make the same edit there, or give Terraform's plan with --terraform-plan."})
	}
}

type skimKey struct {
	tree *source.Tree
	name string
}

func (x *index) skim(name string) *summary {
	key := skimKey{x.loader.Store.Holder(x.Tree, name), name}
	known, found := x.skimmed.Load(key)
	if found {
		return known.(*summary)
	}
	text, err := x.loader.Store.Text(key.tree, name)
	s := summarise(text, name)
	// A file that cannot be read may hold anything, so evaluating must report it.
	s.declaresGKE = s.declaresGKE || err != nil
	x.skimmed.Store(key, s)
	return s
}

var (
	namesGKEType       = krm.Words(tfconfig.ClusterType, tfconfig.PoolType)
	namesWorkspace     = krm.Words("workspace", ".env")
	workspaceReference = lazyregexp.New(`(terraform|tofu)\s*(\.\s*|\[\s*")(workspace|env)\b`)
)

// usesWorkspace only decides whether workspaces are looked for. Where it misses, the workspace stays unknown.
func usesWorkspace(text []byte) bool {
	return namesWorkspace(text) && workspaceReference().Match(text)
}

func summarise(text []byte, name string) *summary {
	s := &summary{variables: map[string]bool{}, namesGKE: namesGKEType(text), usesWorkspace: usesWorkspace(text)}
	outline := syntax.OutlineOf(text, name)
	for variable := range outline.Attributes {
		s.variables[variable] = false
	}
	for _, block := range outline.Blocks {
		s.add(block)
	}
	if s.namesGKE && !s.declaresGKE {
		// A fault in the file may have kept the resource out of the outline.
		_, fault := syntax.Parse(text, name)
		s.declaresGKE = fault != nil
	}
	return s
}

func (s *summary) add(block *syntax.Outline) {
	label := ""
	if len(block.Labels) > 0 {
		label = block.Labels[0]
	}
	switch block.Type {
	case "resource":
		s.declaresGKE = s.declaresGKE || tfconfig.IsGKE(label)
	case "variable":
		_, hasDefault := block.Attributes["default"]
		s.variables[label] = !hasDefault
	case "module":
		s.calls = append(s.calls, call{label, block.Attributes["source"], slices.Collect(maps.Keys(block.Attributes))})
	case "terraform":
		s.hasBackend = s.hasBackend || slices.ContainsFunc(block.Blocks, func(b *syntax.Outline) bool { return b.Type == "backend" || b.Type == "cloud" })
	}
}

// reach is what a module and the local modules below it amount to.
type reach struct {
	dirs, files []string
	// mayHoldGKE is set by any module that is not in the repository, and suggestsGKE only by some.
	mayHoldGKE, suggestsGKE bool
	usesWorkspace           bool
	// open means that it has modules whose files are not known before it is evaluated.
	open bool
}

// mayRead leaves it to evaluating to say which documents are read.
func (r *reach) mayRead(name string) bool {
	return r.open || !syntax.IsSource(name) && !terragrunt.IsConfig(name)
}

func (r *reach) add(other *reach) {
	r.dirs, r.files = append(r.dirs, other.dirs...), append(r.files, other.files...)
	r.mayHoldGKE, r.suggestsGKE = r.mayHoldGKE || other.mayHoldGKE, r.suggestsGKE || other.suggestsGKE
	r.usesWorkspace = r.usesWorkspace || other.usesWorkspace
	r.open = r.open || other.open
}

func (x *index) reach(root string) *reach {
	if x.reaches[root] != nil {
		return x.reaches[root]
	}
	r := &reach{dirs: []string{root}}
	for i := 0; i < len(r.dirs); i++ {
		f := x.folder(r.dirs[i])
		r.add(&reach{files: f.files, mayHoldGKE: f.declaresGKE, suggestsGKE: f.declaresGKE, usesWorkspace: f.usesWorkspace})
		for _, c := range f.calls {
			called := x.calledBy(r.dirs[i], c)
			if len(called) == 0 {
				r.add(&reach{mayHoldGKE: true, suggestsGKE: signs.InModule(c.source, c.name, c.arguments), open: c.isComputed()})
			}
			for _, dir := range called {
				if !slices.Contains(r.dirs, dir) {
					r.dirs = append(r.dirs, dir)
				}
			}
		}
	}
	x.reaches[root] = r
	return r
}

func (c call) isComputed() bool { return c.source == "" || strings.Contains(c.source, "${") }

var (
	interpolation = lazyregexp.New(`\$\{.*\}`)
	quotedPath    = lazyregexp.New(`"(\.\.?/[^"\n]*)"`)
)

// calledBy returns the folders with source that a call may lead to, with their links followed.
func (x *index) calledBy(dir string, c call) []string {
	addresses := []string{c.source}
	if c.isComputed() && !module.IsLocal(c.source) {
		addresses = x.pathsIn(dir)
	}
	if own, isHere := x.loader.Remote.ModuleInRepository(c.source); isHere {
		addresses = []string{"./" + source.Relative(dir, own)}
	}
	var called []string
	for _, address := range addresses {
		if !module.IsLocal(address) {
			continue
		}
		candidates := []string{module.LocalDir(dir, address)}
		if strings.Contains(address, "${") {
			glob := module.LocalDir(dir, interpolation().ReplaceAllString(address, "*"))
			candidates = slices.DeleteFunc(slices.Clone(x.dirs), func(other string) bool { return !matches(glob, other) || other == dir })
		}
		for _, candidate := range candidates {
			target, err := x.Resolve(candidate)
			if err == nil && len(x.folder(target).files) > 0 {
				called = append(called, target)
			}
		}
	}
	return called
}

// pathsIn returns the relative paths that a module's files spell out, of which a computed source may be one.
func (x *index) pathsIn(dir string) []string {
	var paths []string
	for _, name := range slices.Concat(x.folder(dir).files, x.selfLoading(dir)) {
		text, _ := x.loader.Store.Text(x.Tree, name) // evaluating reports a file that cannot be read
		for _, match := range quotedPath().FindAllSubmatch(text, -1) {
			paths = append(paths, string(match[1]))
		}
	}
	return paths
}

func matches(glob, name string) bool {
	matched, _ := path.Match(glob, name) // a bad pattern matches nothing
	return matched
}

// selfLoading returns the variable files that Terraform reads by itself in a folder, in that order.
func (x *index) selfLoading(dir string) []string {
	prefix := strings.TrimPrefix(dir+"/", "./")
	start, _ := slices.BinarySearch(x.varFiles, prefix)
	var names []string
	for _, name := range x.varFiles[start:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if path.Dir(name) == dir && module.LoadsItself(name) {
			names = append(names, name)
		}
	}
	return module.InLoadingOrder(names)
}
