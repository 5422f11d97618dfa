package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Planning from source. The prior state stands in for Terraform's refresh, and the base for the
// attributes that only Terraform's state holds.

// revision is some of the declarations of a root module at one revision.
type revision struct {
	*tfconfig.Config
	declarations []*declaration
	byAddress    map[string]*declaration
	// inGKE holds the first declaration of each cluster and pool.
	inGKE map[gke.Address]*declaration
}

func newRevision(config *tfconfig.Config) revision {
	return revision{Config: config, byAddress: map[string]*declaration{}, inGKE: map[gke.Address]*declaration{}}
}

func (r *revision) add(d *declaration) {
	r.declarations, r.byAddress[d.text.Address] = append(r.declarations, d), d
	r.inGKE[d.address] = cmp.Or(r.inGKE[d.address], d)
}

func (r revision) find(address string) *declaration { return r.byAddress[address] }

func (r revision) claims() []simulate.Claim {
	claims := make([]simulate.Claim, len(r.declarations))
	for n, d := range r.declarations {
		claims[n] = claimOf(d.text.Address, d.schema, d.written.values, d.address)
	}
	return claims
}

// sourceGroup is the declarations of one cluster and its pools.
type sourceGroup struct {
	*deployment
	base, head revision
}

func (g *sourceGroup) outline() *simulate.Group {
	return &simulate.Group{Unit: g.name, Settings: g.settings, Compared: g.compared, Declarations: g,
		Touched: !slices.EqualFunc(g.base.declarations, g.head.declarations, (*declaration).isSame) || g.mayBeTriggered(),
		Base:    g.base.claims(), Head: g.head.claims(), Releases: g.releases(),
		BasePolicies: g.basePolicies, HeadPolicies: g.headPolicies}
}

// Admit implements simulate.Declarations. It does what terraform plan does.
func (g *sourceGroup) Admit(run *simulate.Run) simulate.Actor {
	p := planning{sourceGroup: g, run: run, applied: g.base, wanted: g.head, byAddress: map[string]*instance{}}
	switch {
	case run.Stage == simulate.Seeding:
		p.applied, p.wanted = revision{}, g.base
	case run.Stage == simulate.Resting:
		p.wanted = g.base
	case run.Lint:
		p.applied = g.head // whatever runs is taken to be in Terraform's state
	}
	return g.newOperator(run, p.instances(), plan.Position{})
}

// planning is terraform plan, from the revision that was last applied to the one that is wanted.
type planning struct {
	*sourceGroup
	run             *simulate.Run
	applied, wanted revision
	byAddress       map[string]*instance
}

func (p planning) instances() []*instance {
	var instances []*instance
	for _, declared := range p.wanted.declarations {
		i := p.plan(declared)
		p.byAddress[i.ID] = i
		instances = append(instances, i)
	}
	for _, old := range p.applied.declarations {
		if p.byAddress[old.text.Address] == nil && p.exists(old) {
			instances = append(instances, p.planRemoval(old))
		}
	}
	for _, i := range instances {
		i.checkPreventDestroy(p.wanted.Config)
		if p.refused && p.plansTheChange() && i.Action != plan.NoAction {
			i.Outcome = plan.Rejected
		}
	}
	slices.SortStableFunc(instances, func(a, b *instance) int { return cmp.Compare(a.profile.Kind, b.profile.Kind) })
	return instances
}

// plansTheChange reports whether the head is what is wanted.
func (p planning) plansTheChange() bool {
	return p.run.Stage != simulate.Seeding && p.run.Stage != simulate.Resting
}

func (p planning) exists(old *declaration) bool {
	return old != nil && p.run.Before.Get(old.address) != nil
}

// plan decides what becomes of one declaration.
func (p planning) plan(declared *declaration) *instance {
	i := p.instantiate(declared)
	if p.run.Stage == simulate.Seeding {
		i.unchecked = true
		p.run.Lenient = true // the base is not validated
	} else {
		i.validate(declared.written)
	}
	old := p.applied.find(i.ID)
	switch {
	case p.exists(old):
		i.succeed(old, p.run.Before)
		p.pullTriggers(i)
	case p.wanted.Imported[i.ID]:
		i.adopt(p.run.Before)
	case p.runsAlready(i):
		i.adoptUnasked(p.run.Before)
	}
	i.decide()
	if old != nil && !p.run.Lint && i.triggeredBy == "" {
		// Another release counts as an edit where it refuses the declaration.
		i.Unedited = declared.isSame(old) || declared.isWrittenAlike(old) && i.Outcome != plan.Rejected
	}
	if p.exists(old) {
		i.noteUnmodelled(old.written.unmodelled, "")
	} else if p.compared && !i.Adopted {
		i.noteUnmodelled(nil, "")
	}
	return i
}

func (p planning) instantiate(declared *declaration) *instance {
	text := declared.text
	i := newInstance(p.name, text.Address, declared.schema, text)
	i.declared, i.unmodelled = declared.written.values, declared.written.unmodelled
	i.New, i.wanted, i.To = declared.wanted, maps.Clone(declared.wanted), declared.address
	i.byID, i.createFirst, i.forget = text.ByID, text.Lifecycle.CreateBeforeDestroy, text.Lifecycle.Forget
	if declared.cluster != nil {
		i.follow(p.byAddress[declared.cluster.text.Address], declared.cluster.address)
	}
	i.Prior = p.run.PriorAt(i.To)
	return i
}

// follow ties a pool to its cluster. A cluster that is not replaced stays where it was, even if what
// its address is computed from has changed.
func (i *instance) follow(cluster *instance, declaredAt gke.Address) {
	i.cluster = cluster
	if i.To.OfCluster() == declaredAt {
		i.To = cluster.To.OfPool(i.To.Pool)
	}
	if i.byID {
		i.wanted["cluster"] = cluster.To.String()
	}
}

func (p planning) planRemoval(old *declaration) *instance {
	i := newInstance(p.name, old.text.Address, old.schema, old.text)
	i.Prior, i.Action, i.From = p.run.PriorAt(old.address), plan.Delete, old.address
	i.createFirst = old.text.Lifecycle.CreateBeforeDestroy
	i.state = refresh(p.run.Before, i.profile, i.From, old.wanted)
	removal := p.removalOf(old)
	i.forget = removal.Forget
	if removal.IsUndecided {
		i.Report(ruleid.RemovedWithoutDestroy, "", "its removed block does not set destroy, so OpenTofu leaves the %s running, and Terraform destroys it", i.Noun())
	}
	p.explainRemoval(i)
	return i
}

// removalOf says what becomes of an instance that is no longer made. Its own block decides, or else a removed
// block, or else the destroy = false that the state remembers.
func (p planning) removalOf(old *declaration) tfconfig.Removal {
	block := tfconfig.BlockOf(old.text.Address)
	if declared, isDeclared := p.wanted.Blocks[block]; isDeclared {
		return tfconfig.Removal{Forget: declared.Forget}
	}
	removal, isNamed := tfconfig.Removal{}, false
	for _, covering := range tfconfig.AndAbove(block) {
		if stated, isStated := p.wanted.Removed[covering]; isStated && !removal.Forget {
			removal, isNamed = stated, true
		}
	}
	if !isNamed {
		removal.Forget = old.text.Lifecycle.Forget
	}
	return removal
}

// explainRemoval words the deletion of what has only another address, or has gone with its whole deployment.
func (p planning) explainRemoval(i *instance) {
	if p.applied.Gone {
		i.Removal = "removing the deployment " + p.name + " leaves it without source, and destroying that"
		i.Condition = cmp.Or(i.Condition, "only if the pipeline destroys what a removed deployment made")
		i.HowToKeep = "Remove its resources in a change of their own first, or take over its state elsewhere. Otherwise it runs on, and nothing manages it."
		return
	}
	heir := p.wanted.inGKE[i.From]
	if heir != nil && p.applied.find(heir.text.Address) == nil {
		i.Removal = "giving it the address " + heir.text.Address + " without a moved block"
		from, to := tfconfig.WidestMove(i.ID, heir.text.Address, p.applied.Config, p.wanted.Config)
		i.HowToKeep = "To keep it running, add to the root module: moved { from = " + from + ", to = " + to + " }, with each on a line of its own."
		i.Keeper = &plan.Fix{Moved: &plan.Move{From: from, To: to}}
	}
}

// runsAlready reports whether GKE has a new resource that nothing in Terraform's state accounts for.
func (p planning) runsAlready(i *instance) bool {
	if !i.IsLive() || p.run.Before.Get(i.To) == nil {
		return false
	}
	goesWithCluster := i.cluster != nil && i.cluster.IsDestroyed()
	return !goesWithCluster && p.applied.inGKE[i.To] == nil
}

// checkPreventDestroy honours the setting for as long as the resource's block is there.
func (i *instance) checkPreventDestroy(config *tfconfig.Config) {
	if !i.IsDestroyed() || i.forget || !config.Blocks[tfconfig.BlockOf(i.ID)].PreventDestroy {
		return
	}
	verb := "destroys the " + i.Noun()
	if i.Action == plan.Replace {
		verb = "replaces the " + i.Noun() + " for " + strings.Join(i.forcing(), ", ")
	}
	i.Outcome = plan.Rejected
	i.Report(ruleid.DestroyRefused, "lifecycle.prevent_destroy", "the change %s, and lifecycle.prevent_destroy makes terraform plan fail", verb).
		Remedy = "Undo the change. If it is intended, remove prevent_destroy."
}
