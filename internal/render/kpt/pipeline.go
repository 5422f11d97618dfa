package kpt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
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
	steps        []setterStep
	inputs       []string
	skipped      []plan.Gap
	broken       *plan.Gap
}

// setterStep is one run of apply-setters.
type setterStep struct {
	setters            map[string]krm.Setter
	selectors, exclude []*yaml.Node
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
		p.addMutator(mutator)
	}
	return p
}

func (p *pipeline) addMutator(mutator *yaml.Node) {
	kptfile, configFile := path.Join(p.dir, Kptfile), ""
	if relative := yamldoc.String(mutator, "configPath"); relative != "" {
		configFile = path.Join(p.dir, relative)
		p.inputs = append(p.inputs, configFile)
	}
	function := FunctionName(yamldoc.String(mutator, "image") + yamldoc.String(mutator, "exec"))
	if function == "apply-setters" {
		p.addSetters(mutator, kptfile, configFile)
	} else if function != "gkeplan" {
		p.skipped = append(p.skipped, plan.Gap{
			Position: p.revision.Position(kptfile, mutator.Line, 0),
			Reason:   fmt.Sprintf("the kpt mutator %s was not run", function),
			Remedy:   "Plan the output of kpt fn render instead.",
		})
	}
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

func (p *pipeline) addSetters(mutator *yaml.Node, holder, configFile string) {
	data := yamldoc.Get(mutator, "configMap")
	if configFile != "" {
		root, broken := p.revision.Document(configFile)
		if broken != nil {
			p.broken = broken
			return
		}
		holder, data = configFile, yamldoc.Get(root, "data")
	}
	step := setterStep{
		setters:   map[string]krm.Setter{},
		selectors: yamldoc.Items(yamldoc.Get(mutator, "selectors")),
		exclude:   yamldoc.Items(yamldoc.Get(mutator, "exclude")),
	}
	for key, value := range yamldoc.Pairs(data) {
		setter := krm.Setter{Name: key.Value, Value: value.Value, Position: p.revision.Position(holder, key.Line, key.Column)}
		if p.parentsFirst {
			setter = p.parent.overriding(setter, value.LineComment)
		}
		step.setters[key.Value] = setter
	}
	p.steps = append(p.steps, step)
}

// overriding returns a subpackage's setter as the packages above it leave it, where they run first.
func (p *pipeline) overriding(setter krm.Setter, comment string) krm.Setter {
	for _, above := range p.chain() {
		for _, step := range above.steps {
			setter = setter.Under(comment, step.setters, p.revision.Comparison.Budget())
		}
	}
	return setter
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

// run returns an object as the pipeline and those above it leave it.
func (p *pipeline) run(o *krm.Object) (*krm.Object, *plan.Gap) {
	for _, each := range p.chain() {
		budget := each.revision.Comparison.Budget()
		for _, step := range each.steps {
			if !step.selects(o) || budget.Stopped() != nil {
				continue
			}
			set, fault := o.WithSetters(step.setters, budget)
			if fault != nil {
				return o, &plan.Gap{Position: fault.Position, Reason: fault.Reason}
			}
			o = set
		}
	}
	return o, nil
}

func (step setterStep) selects(o *krm.Object) bool {
	matches := func(selector *yaml.Node) bool { return selectorMatches(selector, o) }
	included := len(step.selectors) == 0 || slices.ContainsFunc(step.selectors, matches)
	return included && !slices.ContainsFunc(step.exclude, matches)
}

func selectorMatches(selector *yaml.Node, o *krm.Object) bool {
	for key, want := range map[string]string{"apiVersion": o.APIVersion, "kind": o.Kind, "name": o.Name, "namespace": o.Namespace} {
		if given := yamldoc.String(selector, key); given != "" && given != want {
			return false
		}
	}
	for _, group := range []string{"labels", "annotations"} {
		for key, value := range yamldoc.Pairs(yamldoc.Get(selector, group)) {
			if jsontree.Child(o.Value, "metadata."+group)[key.Value] != value.Value {
				return false
			}
		}
	}
	return true
}
