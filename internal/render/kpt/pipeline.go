package kpt

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Kptfile is the name of the file that makes a folder a package.
const Kptfile = "Kptfile"

// pipeline is the mutators of one Kptfile.
type pipeline struct {
	revision *unit.Revision
	dir      string
	parent   *pipeline
	// parentsFirst is the root's kpt.dev/bfs-rendering annotation.
	parentsFirst bool
	steps        []*step
	inputs       []string
	broken       *plan.Gap
}

type pipelineKey string

// pipelineOver returns that of the nearest package at or above a folder, or nil.
func pipelineOver(r *unit.Revision, dir string) *pipeline {
	return unit.Memo(r, pipelineKey(dir), func() *pipeline {
		var above *pipeline
		if dir != "." {
			above = pipelineOver(r, path.Dir(dir))
		}
		if !r.IsFile(path.Join(dir, Kptfile)) {
			return above
		}
		return readPipeline(r, dir, above)
	})
}

func readPipeline(r *unit.Revision, dir string, parent *pipeline) *pipeline {
	name := path.Join(dir, Kptfile)
	root, broken := r.Document(name)
	p := &pipeline{revision: r, dir: dir, parent: parent, inputs: []string{name}, broken: broken}
	p.parentsFirst = yamldoc.String(root, "metadata", "annotations", "kpt.dev/bfs-rendering") == "true"
	if parent != nil {
		p.parentsFirst = parent.parentsFirst
	}
	for _, mutator := range yamldoc.Items(yamldoc.Get(root, "pipeline", "mutators")) {
		if FunctionName(yamldoc.String(mutator, "image")+yamldoc.String(mutator, "exec")) != "gkeplan" {
			p.steps = append(p.steps, p.newStep(mutator))
		}
	}
	return p
}

// FunctionName reduces an image or a command line to the name of the program.
func FunctionName(reference string) string {
	program, _, _ := strings.Cut(strings.TrimSpace(reference), " ")
	name := path.Base(program)
	if end := strings.IndexAny(name, ":@"); end >= 0 {
		name = name[:end]
	}
	return strings.TrimSuffix(name, ".exe")
}

// chain returns the pipeline and those above it, in the order in which kpt runs them.
func (p *pipeline) chain() []*pipeline {
	var chain []*pipeline
	for above := p; above != nil; above = above.parent {
		chain = append(chain, above)
	}
	if p != nil && p.parentsFirst {
		slices.Reverse(chain)
	}
	return chain
}

// run returns an object as the pipeline and those above it leave it, which is nil for one that is no longer applied.
func (p *pipeline) run(o *krm.Object) (*krm.Object, *plan.Gap) { return p.runUntil(nil, o) }

// runUntil is run up to a step.
func (p *pipeline) runUntil(end *step, o *krm.Object) (*krm.Object, *plan.Gap) {
	for _, each := range p.chain() {
		for _, s := range each.steps {
			if s == end || o == nil || each.revision.Comparison.Budget().Stopped() != nil {
				return o, nil
			}
			mutated, fault := s.run(o)
			if fault != nil {
				return o, fault
			}
			o = mutated
		}
	}
	return o, nil
}

// readsAll reports whether a step may read any object of the package.
func (p *pipeline) readsAll() bool {
	return slices.ContainsFunc(p.steps, func(s *step) bool { return s.function == applyReplacements || builtins[s.function] == nil })
}

// holds reports whether a file is one that the steps are given.
func (p *pipeline) holds(name string) bool {
	return source.Within(name, p.dir) && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name))
}

type (
	filesKey string
	itemsKey string
)

// files returns those that the steps are given.
func (p *pipeline) files() []string {
	r := p.revision
	return unit.Memo(r, filesKey(p.dir), func() []string {
		var names []string
		for _, found := range r.Files(p.dir, r.Config.Excludes) {
			if p.holds(found.Name) && !ignoreRulesOver(r, path.Dir(found.Name)).ignores(found.Name, false) {
				names = append(names, found.Name)
			}
		}
		return names
	})
}

var everything = krm.NewInterests([]*krm.Interest{{Kind: "*", Role: krm.Data}}).KeepingLocalConfig()

// itemsIn returns all the objects of a file, of any kind, as they are written.
func itemsIn(r *unit.Revision, name string) []*krm.Object {
	return unit.Memo(r, itemsKey(name), func() []*krm.Object {
		items, _ := everything.Parse(name, r.Display(name), r.File(name).Text()) // what matters of a fault is reported with the file
		return items
	})
}
