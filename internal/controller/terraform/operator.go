package terraform

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// operator applies a plan, and then plans and applies the same declarations again.
type operator struct {
	run        *simulate.Run
	deployment *deployment
	// instances are those of the first apply, clusters first.
	instances []*instance
	// fallback places the instances that have no source.
	fallback plan.Position
	// idle means that nothing is applied.
	idle bool
}

func (d *deployment) newOperator(run *simulate.Run, instances []*instance, fallback plan.Position) *operator {
	link(instances)
	for _, i := range instances {
		run.Add(i.Resource)
		i.attempt = run.Attempt(i.Resource)
		i.attempt.Diff = i.diff
	}
	return &operator{run: run, deployment: d, instances: instances, fallback: fallback}
}

// link completes the instances' addresses, and ties each pool to its cluster.
func link(instances []*instance) {
	clusters := map[gke.Address]*instance{}
	for _, i := range instances {
		if i.state == nil {
			i.From = i.To
		} else if i.wanted == nil {
			i.To = i.From
		}
		if !i.IsPool() {
			clusters[i.From], clusters[i.To] = i, i
			continue
		}
		i.cluster = cmp.Or(i.cluster, clusters[i.To.OfCluster()])
		if i.cluster == nil {
			continue
		}
		i.Parent = i.cluster.Resource
		// Terraform passes create_before_destroy on to what a resource depends on.
		if i.createFirst && i.Action == plan.Replace {
			i.cluster.createFirst = true
		}
	}
}

// Round implements simulate.Actor.
func (o *operator) Round(number int) {
	if o.idle {
		return
	}
	if number > 0 {
		perform(o.run, o.planAgain())
		return
	}
	first := perform(o.run, o.instances)
	if o.run.Stage == simulate.Seeding {
		first.settleImports()
		return
	}
	for _, i := range o.instances {
		i.reportReplacement()
		first.reportLoss(i)
	}
}

// Finish implements simulate.Actor.
func (o *operator) Finish() {
	for _, i := range o.instances {
		i.describe(o.fallback, i.origins(o.run.Lint, o.deployment.changed))
		if o.run.Stage == simulate.Changing {
			i.compareReleases()
		}
	}
	if o.run.Stage == simulate.Changing {
		noteNewMajors(o.instances)
	}
}

// planAgain plans the same declarations on the state that the last apply left. What is reported of
// the new instances is dropped, but their work is recorded with the first ones.
func (o *operator) planAgain() []*instance {
	var instances []*instance
	for _, i := range o.instances {
		if !i.isAppliedAgain(o.run.World) {
			continue
		}
		next := newInstance(i.Unit, i.ID, i.Schema, i.text)
		next.From, next.To, next.wanted, next.createFirst = i.To, i.To, i.wanted, i.createFirst
		if i.Prior == plan.PriorState {
			next.wanted = i.declared
		}
		next.state = refresh(o.run.World, i.profile, i.To, next.wanted)
		next.diff = next.compare(next.state)
		next.diff.Changes = slices.DeleteFunc(next.diff.Changes, o.misreadings(i, next))
		next.decide()
		next.attempt = o.run.Attempt(i.Resource)
		next.attempt.Diff = next.diff
		instances = append(instances, next)
	}
	link(instances)
	return instances
}

func (i *instance) isAppliedAgain(world simulate.World) bool {
	stays := i.wanted != nil && world.Get(i.To) != nil
	losesPool := slices.ContainsFunc(i.Findings, func(f plan.Finding) bool { return f.Rule == ruleid.PoolLost })
	return stays && i.Outcome == plan.OK && !losesPool
}

// misreadings returns a test for the differences that come of what the model cannot know.
func (o *operator) misreadings(i, next *instance) func(fieldengine.Change) bool {
	// Where the model sees a difference in Terraform's own state, and Terraform does not, the model is wrong.
	var imagined []fieldengine.Change
	if i.Prior == plan.PriorState && i.diff != nil && i.Action != plan.Replace {
		imagined = next.compare(refresh(o.run.Before, i.profile, i.From, next.wanted)).Changes
	}
	return func(change fieldengine.Change) bool {
		isSame := func(other fieldengine.Change) bool { return other.Source == change.Source }
		isImagined := slices.ContainsFunc(imagined, isSame) && !slices.ContainsFunc(i.changes(), isSame)
		mirrorsNoPool := i.mirrorsPool(change) && next.state[fieldtables.InlinePools] == nil
		isUnknown := jsontree.HasUnknown(change.Before) || jsontree.HasUnknown(change.After)
		return isImagined || mirrorsNoPool || isUnknown && !change.Replaces || i.isBesideUnmodelled(change)
	}
}

// mirrorsPool reports whether a change is in a cluster's node_config, which reads back as its first pool's.
func (i *instance) mirrorsPool(change fieldengine.Change) bool {
	return !i.IsPool() && jsontree.Within(change.Source, "node_config")
}

// isBesideUnmodelled reports whether an attribute that the model lacks may decide how a field reads back.
func (i *instance) isBesideUnmodelled(change fieldengine.Change) bool {
	block, _ := jsontree.Split(change.Source)
	for path := range i.unmodelled {
		parent, _ := jsontree.Split(path)
		if jsontree.Within(path, change.Source) || block != "" && parent == block {
			return true
		}
	}
	return false
}
