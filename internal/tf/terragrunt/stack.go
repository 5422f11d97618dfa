package terragrunt

import (
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Stacks nest, and a template may name itself.
const (
	maxStackDepth = 8
	maxStackUnits = 5000
)

// copied is what a unit or stack block makes.
type copied struct {
	setting
	// dir is the absolute path of the copy.
	dir     string
	address string
	given   *expr.Definition
	// unread says why the template cannot be read.
	unread error
}

func (s setting) reference() string { return s.Type + "." + labelOf(s.Block) }

// copy evaluates a block of a stack, and shows its template at the path that it is copied to.
func (c *config) copy(block setting) copied {
	made := copied{setting: block, dir: path.Join(c.dir, stackDir, value.KnownString(block.get("path")))}
	if value.Same(block.get("no_dot_terragrunt_stack"), cty.True) {
		made.dir = path.Join(c.dir, value.KnownString(block.get("path")))
	}
	if block.Body.Attributes["values"] != nil {
		made.given = new(expr.DefinitionOf(block.Body.Attributes["values"], c.env))
	}
	made.address, _ = value.String(block.get("source"))
	if isPath(made.address) && !value.HasUnknownText(made.address) {
		// A relative source starts at the stack's own file, and not at its copy.
		template := made.address
		if !path.IsAbs(template) {
			template = path.Join(c.Disk.Original(c.dir), template)
		}
		c.Disk.Copy(path.Clean(template), made.dir)
		return made
	}
	tree, dir, err := c.loader.Remote.Module(made.address, "")
	if err == nil {
		c.Disk.Copy(path.Join(c.Disk.Mount(made.dir, tree), dir), made.dir)
	}
	made.unread = err
	return made
}

func (c *config) parts() []setting { return append(c.settings("unit"), c.settings("stack")...) }

func (r *reader) openStack(dir string, given *expr.Definition) *config {
	return r.open(path.Join(dir, stackFile), place{dir: dir, original: dir, given: given})
}

// follow evaluates the blocks that lead to a stack's unit.
func (r *reader) follow(u *Unit) copied {
	made := copied{dir: funcs.Absolute(path.Dir(u.Stack))}
	for _, label := range u.labels {
		stack := r.openStack(made.dir, made.given)
		if stack == nil {
			break
		}
		parts := stack.parts()
		made = stack.copy(parts[slices.IndexFunc(parts, func(part setting) bool { return part.reference() == label })])
	}
	return made
}

// asRoot stands in for a template that cannot be read.
func (made copied) asRoot(u *Unit) module.Root {
	root := module.Root{Remote: made.address, InstallDir: u.Dir, Runner: &module.Runner{Dir: u.Dir}}
	if made.Block != nil {
		root.Runner.At = made.TypeRange
	}
	if made.given != nil {
		root.Values = []module.Values{{Object: made.given.Env.Value(made.given.Expr)}}
	}
	return root
}

func (r *Repository) addStack(name string) {
	reader := r.newReader(r.loader.NewSession(r.tree))
	reader.outlining = true
	reader.addParts(name, copied{dir: funcs.Absolute(path.Dir(name))}, nil)
	if reader.fault != nil {
		r.Faults[name] = reader.fault
	}
}

func (r *reader) addParts(top string, parent copied, labels []string) {
	stack := r.openStack(parent.dir, parent.given)
	if stack == nil {
		return
	}
	if len(labels) == maxStackDepth || len(r.byDir) > maxStackUnits {
		r.fault = syntax.Faultf(stack.body.SrcRange, "stacks are past the limit of %d levels or %d units", maxStackDepth, maxStackUnits)
	}
	for _, part := range stack.parts() {
		if r.fault != nil {
			return
		}
		made, below := stack.copy(part), append(slices.Clone(labels), part.reference())
		tree, template := r.Disk.Locate(made.dir)
		if tree == r.tree && made.unread == nil {
			r.Templates = append(r.Templates, template)
		}
		if part.Type == "stack" && made.unread == nil {
			r.addParts(top, made, below)
			continue
		}
		dir := source.Relative(value.Checkout, made.dir)
		r.byDir[dir] = &Unit{repository: r.Repository, Dir: dir, Stack: top, labels: below}
	}
}
