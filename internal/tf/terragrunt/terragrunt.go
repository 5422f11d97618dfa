// Package terragrunt reads Terragrunt's configurations, and gives the root modules that they deploy.
// It runs nothing: run_cmd, get_env and the like give unknowns.
package terragrunt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	unitFile  = "terragrunt.hcl"
	stackFile = "terragrunt.stack.hcl"
	stackDir  = ".terragrunt-stack"
)

// IsConfig reports whether a file makes its folder a unit or a stack. A stack's copies do not count.
func IsConfig(name string) bool {
	base := strings.TrimSuffix(path.Base(name), ".json")
	return (base == unitFile || base == stackFile) && !strings.Contains(name, stackDir+"/")
}

// Repository is the units of one revision.
type Repository struct {
	loader *module.Loader
	tree   *source.Tree
	Units  []*Unit
	byDir  map[string]*Unit
	// Templates are the folders that stacks copy.
	Templates []string
	// Faults are those of the stack files that cannot be read, by name.
	Faults map[string]*tfconfig.Fault
}

// Unit is a folder that Terragrunt runs Terraform for.
type Unit struct {
	repository *Repository
	// Dir is where it is run, which for a stack's unit is a copy that the repository does not hold.
	Dir string
	// Stack is the file of the stack that makes it, or "". labels lead from there through its blocks.
	Stack  string
	labels []string
}

// Find returns the units that some files, of which IsConfig holds, declare.
func Find(loader *module.Loader, tree *source.Tree, configs []string) *Repository {
	r := &Repository{loader: loader, tree: tree, byDir: map[string]*Unit{}, Faults: map[string]*tfconfig.Fault{}}
	var stacks []string
	for _, name := range configs {
		if path.Base(name) == stackFile {
			stacks = append(stacks, name)
		} else {
			r.byDir[path.Dir(name)] = &Unit{repository: r, Dir: path.Dir(name)}
		}
	}
	for _, name := range stacks {
		r.addStack(name)
	}
	for _, dir := range slices.Sorted(maps.Keys(r.byDir)) {
		r.Units = append(r.Units, r.byDir[dir])
	}
	return r
}

// Outline is what can be told of a unit without evaluating any Terraform.
type Outline struct {
	Root  module.Root
	Fault *tfconfig.Fault
	// Excluded means that Terragrunt leaves it out of a run.
	Excluded bool
	// Reads are the files that its configuration reads or looks for, and Includes those that it includes.
	Reads, Includes []string
	// Dependencies are the folders of the units whose outputs it asks for.
	Dependencies []string
}

// Outline evaluates the unit with the outputs of its dependencies unknown.
func (u *Unit) Outline() Outline {
	r := u.repository.newReader(u.repository.loader.NewSession(u.repository.tree))
	r.outlining = true
	var outline Outline
	outline.Root, outline.Fault = r.root(u)
	outline.Excluded, outline.Includes, outline.Dependencies = r.excluded, r.includes, r.dependencies
	outline.Reads = slices.Sorted(maps.Keys(r.Disk.Read))
	return outline
}

// Root evaluates the unit.
func (u *Unit) Root(session *module.Session) (module.Root, *tfconfig.Fault) {
	return u.repository.newReader(session).root(u)
}

// At returns the unit in a folder, or nil. It need not lie among the files that were asked for.
func (r *Repository) At(dir string) *Unit {
	if r.byDir[dir] == nil && r.tree.IsFile(path.Join(dir, unitFile)) {
		return &Unit{repository: r, Dir: dir}
	}
	return r.byDir[dir]
}

// reader evaluates one unit, and those that it depends on.
type reader struct {
	*Repository
	*module.Session
	outlining bool
	// values holds the outputs of units and the files that were read, by path.
	values expr.Memo
	// fault is the first file that cannot be parsed.
	fault *tfconfig.Fault

	excluded               bool
	includes, dependencies []string
}

func (r *Repository) newReader(session *module.Session) *reader {
	return &reader{Repository: r, Session: session, values: expr.Memo{}}
}

// outputsOf stands in for the state of the unit at an absolute path.
func (r *reader) outputsOf(absolute string) cty.Value {
	dir := source.Relative(value.Checkout, absolute)
	r.Disk.Note(r.tree, path.Join(dir, unitFile))
	if r.outlining {
		r.dependencies = append(r.dependencies, dir)
	}
	unit := r.At(dir)
	if r.outlining || unit == nil {
		return value.Derive("outputs", cty.StringVal(dir))
	}
	return r.values.Get("outputs of "+funcs.Absolute(dir), func() cty.Value {
		// Its faults are its own to report.
		other := *r
		root, fault := other.root(unit)
		if fault != nil {
			return value.Derive("outputs", cty.StringVal(dir))
		}
		return r.loader.Start(r.Session, root, nil).Outputs()
	})
}
