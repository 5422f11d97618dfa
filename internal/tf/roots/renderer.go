// Package roots finds the deployments of Terraform's root modules, and has package module evaluate them.
// A deployment is a root module with one set of values, as Terragrunt, Atlantis, the config or the
// layout of the files give them.
package roots

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type renderer struct {
	*unit.Comparison
	loader *module.Loader
	// skimmed holds the summary of each file, for both revisions where it did not change.
	skimmed sync.Map
	pairs   func() []*pair
}

// New returns the format.
func New(c *unit.Comparison) unit.Renderer {
	r := &renderer{Comparison: c, loader: &module.Loader{Store: syntax.NewStore(c.Pair), Remote: c.Remote, WorkTree: c.WorkTree}}
	r.pairs = sync.OnceValue(r.discover)
	return r
}

// deployment is a root module with one set of values, at one revision.
type deployment struct {
	*index
	// dir is where Terraform or Terragrunt is run. variant tells it from the others there, and is "" for a plain run.
	dir, variant string
	// name is what it is called where dir has others, and is as the repository names files.
	name            string
	rank            unit.Rank
	format, foundBy string
	settings        config.Settings
	// reach is what its modules amount to, and inputs are the other files that it is known to read.
	reach  *reach
	inputs []string
	// upstream holds what the Terragrunt units that it depends on may read.
	upstream *reach

	// runs are the pipelines' commands that deploy it.
	runs []*run

	root module.Root
	// prepare, if set, makes the root anew for each evaluation.
	prepare func(*module.Session) (module.Root, *tfconfig.Fault)
}

// pair is one deployment at both revisions. One of them may be nil.
type pair struct {
	name       string
	base, head *deployment
	renderHead func() rendering
}

type rendering struct {
	*unit.Rendered
	evaluation *module.Evaluation
}

func (r *renderer) Units(revision *unit.Revision) []*unit.Unit {
	var units []*unit.Unit
	for _, p := range r.pairs() {
		d, render := p.head, func() *unit.Rendered { return p.renderHead().Rendered }
		if revision.IsBase {
			d, render = p.base, p.renderBase
		}
		if d == nil {
			continue
		}
		units = append(units, &unit.Unit{
			Name: p.name, Dir: cmp.Or(p.head, p.base).dir, Rank: d.rank, Format: d.format, FoundBy: d.foundBy, Settings: d.settings,
			Inputs: d.knownInputs(), MayRead: d.mayRead, RecordsReads: true, Hints: d.hints,
			Declaration: d.declaration(), DeclaredIn: d.declaredIn(), Render: render, Installs: d.installs,
		})
	}
	return units
}

func (d *deployment) knownInputs() []string { return slices.Concat(d.reach.files, d.inputs) }

func (d *deployment) hints() krm.Mentions {
	if d.reach.suggestsGKE {
		return krm.GKE
	}
	return 0
}

func (d *deployment) mayRead(name string) bool {
	if d.upstream != nil && (d.upstream.mayRead(name) || slices.Contains(d.upstream.files, name)) {
		return true
	}
	return d.reach.mayRead(name)
}

// evaluate starts afresh. next is the head's evaluation, where this is the base.
func (d *deployment) evaluate(session *module.Session, installDir string, next *module.Evaluation) rendering {
	root, fault := d.prepared(session, installDir)
	result := rendering{Rendered: &unit.Rendered{Module: &tfconfig.Config{Fault: fault}}}
	if fault == nil {
		result.evaluation = d.loader.Start(session, root, next)
		result.Module = result.evaluation.Finish()
	}
	result.Inputs = slices.Sorted(maps.Keys(session.Disk.Read))
	return result
}

func (d *deployment) prepared(session *module.Session, installDir string) (root module.Root, fault *tfconfig.Fault) {
	root = d.root
	if d.prepare != nil {
		root, fault = d.prepare(session)
	}
	root.InstallDir, root.Project = installDir, d.settings.Over(d.Config.SettingsFor(d.dir)).Project
	return root, fault
}

func (d *deployment) installs() (installs []tfconfig.Install, read []string) {
	session := d.newSession()
	root, fault := d.prepared(session, d.dir)
	if fault == nil {
		installs = d.loader.Start(session, root, nil).Installs()
	}
	return installs, slices.Sorted(maps.Keys(session.Disk.Read))
}

func (d *deployment) newSession() *module.Session { return d.loader.NewSession(d.Tree) }

func newPair(name string, base, head *deployment) *pair {
	p := &pair{name: name, base: base, head: head}
	p.renderHead = sync.OnceValue(func() rendering { return p.render(head, nil) })
	return p
}

func (p *pair) render(d *deployment, next *module.Evaluation) rendering {
	result := d.evaluate(d.newSession(), cmp.Or(p.head, p.base).dir, next)
	// A root module that has nothing to do with GKE is none of this program's business, even if it is broken.
	if result.Module.Fault != nil && !p.suggestsGKE() {
		result.Module = &tfconfig.Config{}
	}
	result.Assumed = append(result.Assumed, p.assumedOf(d)...)
	return result
}

func (p *pair) suggestsGKE() bool {
	return p.base != nil && p.base.reach.suggestsGKE || p.head != nil && p.head.reach.suggestsGKE
}

func (p *pair) renderBase() *unit.Rendered {
	if p.head == nil {
		gone := p.render(p.base, nil).Rendered
		gone.Module.Gone = true
		return gone
	}
	head := p.renderHead()
	if p.isUntouched(head.Inputs) {
		same := *head.Module
		same.Resources = slices.Clone(same.Resources)
		return &unit.Rendered{Module: &same, Inputs: head.Inputs, Assumed: head.Assumed}
	}
	return p.render(p.base, head.evaluation).Rendered
}

// isUntouched reports whether the base must evaluate to what the head did.
func (p *pair) isUntouched(read []string) bool {
	files := p.base.Comparison.Pair
	isAlike := p.base.dir == p.head.dir && p.base.variant == p.head.variant && p.base.root.Workspace == p.head.root.Workspace &&
		jsontree.Equal(p.base.declaration(), p.head.declaration())
	known := slices.Concat(p.base.knownInputs(), p.head.knownInputs(), read)
	changesKnown := slices.ContainsFunc(known, files.Changed)
	// A file that is gone may have been in a fileset, which the head's evaluation cannot tell.
	changesOther := slices.ContainsFunc(files.Changes(), func(name string) bool { return p.base.mayRead(name) && !files.Head.IsFile(name) })
	return isAlike && !changesKnown && !changesOther
}
