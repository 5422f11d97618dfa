package describe

import (
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/workloads"
	"github.com/gkeplan/gkeplan/internal/workloads/binding"
)

// Workloads adds to each group what its change does to the workloads on its cluster.
type Workloads struct {
	Estate *binding.Estate
	// Sites holds the simulation of every declaration of a cluster.
	Sites map[binding.Declaration]rulekit.Site
	// Edited holds the clusters on which the change edits a workload.
	Edited map[*binding.Cluster]bool
	// Partial holds the units that may declare pools unseen.
	Partial map[string]bool

	// counts holds that of each cluster that was judged.
	counts sync.Map
}

// describe must follow the simulation, whose calls say which nodes are disrupted.
func (w *Workloads) describe(group *rulekit.Group) {
	if w == nil || len(group.Resources) == 0 {
		return
	}
	lead := group.Resources[0]
	cluster := w.Estate.Of(lead.Unit, group.Cluster)
	isSent := slices.ContainsFunc(group.Resources, func(r *rulekit.Resource) bool { return len(r.Calls) > 0 })
	// Of several units that declare parts of a cluster, the first answers for what is no pool's doing.
	answersForCluster := cluster != nil && cluster.Parts[0].Unit == lead.Unit
	if cluster == nil || !isSent && (!w.Edited[cluster] || !answersForCluster) {
		return
	}
	tenancy := w.Estate.On(cluster)
	head := workloads.NewResidents(tenancy.Head)
	w.counts.Store(cluster, plan.WorkloadCount{Checked: head.Count(), Unread: len(tenancy.Unread)})
	before, after, isPartial := w.whole(cluster, group)
	change := workloads.Compare(before, after, workloads.NewResidents(tenancy.Base), head, isPartial)

	var recreated []string
	for _, r := range group.Resources {
		if pools := poolsHit(r, plan.NodesRecreated, plan.NodesRemoved, plan.Deletion); len(pools) > 0 {
			r.Workloads = change.TiedTo(pools, tenancy.Guessed)
		}
		recreated = append(recreated, poolsHit(r, plan.NodesRecreated)...)
	}
	for _, harm := range change.Harms(recreated) {
		if culprit := culpritOf(harm, group); culprit != nil {
			report(harm, culprit, tenancy.Guessed[harm.Object])
		} else if answersForCluster && !w.isPoolElsewhere(harm, cluster, group) {
			report(harm, lead, tenancy.Guessed[harm.Object])
		}
	}
}

// whole returns a group's cluster with the pools that other units declare for it.
func (w *Workloads) whole(cluster *binding.Cluster, group *rulekit.Group) (before, after *gke.Cluster, isPartial bool) {
	before, after, isPartial = group.Before, group.After, len(group.Incomplete) > 0 || !cluster.Parts[0].HasCluster
	for _, part := range cluster.Parts {
		isPartial = isPartial || w.Partial[part.Unit]
		if part.Unit == group.Resources[0].Unit && part.Address == group.Cluster {
			continue
		}
		for _, other := range w.Sites[part].Task() {
			if other.Change.Cluster == part.Address {
				before, after = before.With(other.Change.Before), after.With(other.Change.After)
			}
		}
	}
	if group.After == nil && group.Before != nil && group.Before.Object != nil {
		return before, nil, isPartial
	}
	return before, after, isPartial
}

// isPoolElsewhere reports whether a harm is the doing of a pool that the change edits in another unit, which then reports it.
func (w *Workloads) isPoolElsewhere(harm workloads.Harm, cluster *binding.Cluster, group *rulekit.Group) bool {
	isOwn := func(pool string) bool { return group.Before.Pool(pool) != nil || group.After.Pool(pool) != nil }
	othersAreReached := slices.ContainsFunc(cluster.Parts[1:], func(part binding.Declaration) bool { return w.Sites[part].IsReached })
	return othersAreReached && len(harm.Pools) > 0 && !slices.ContainsFunc(harm.Pools, isOwn)
}

// poolsHit returns the pools of a resource, as they are named before the change, if one of its calls has such an impact.
func poolsHit(r *rulekit.Resource, kinds ...plan.Disruption) []string {
	var pools []string
	for _, call := range r.Calls {
		if !slices.Contains(kinds, call.Impact.Kind) {
			continue
		}
		target, _ := gke.ParseAddress(call.Path)
		name, _, _ := strings.Cut(target.Pool, ":")
		for _, pair := range r.Pools() {
			if pair.Before != nil && (name == "" || name == pair.Before.Name || r.Address.Pool != "") {
				pools = append(pools, pair.Before.Name)
			}
		}
	}
	return pools
}

// culpritOf returns the resource whose calls change one of a harm's pools, or nil.
func culpritOf(harm workloads.Harm, group *rulekit.Group) *rulekit.Resource {
	isConcerned := func(pair rulekit.PoolPair) bool {
		return slices.Contains(harm.Pools, pair.Name) || pair.Before != nil && slices.Contains(harm.Pools, pair.Before.Name)
	}
	for _, r := range slices.Backward(group.Resources) {
		if len(r.Calls) > 0 && slices.ContainsFunc(r.Pools(), isConcerned) {
			return r
		}
	}
	return nil
}

func report(harm workloads.Harm, r *rulekit.Resource, isGuess bool) {
	finding := plan.Finding{Rule: harm.Rule, Workload: harm.Name(), Position: harm.Position, Message: harm.Message}
	if isGuess {
		finding.Message += " (if it runs on this cluster: nothing says so, but the files declare no other)"
	}
	if isGuess || harm.IsPossible {
		finding.Severity = plan.Info
	}
	r.Findings = append(r.Findings, finding)
	if r.WorkloadComments == nil {
		r.WorkloadComments = map[string][]krm.Comment{}
	}
	r.WorkloadComments[finding.Workload] = harm.Object.Comments
	if harm.Rule != ruleid.WorkloadStranded {
		return
	}
	i := slices.IndexFunc(r.Workloads, func(listed plan.Workload) bool { return listed.Name == finding.Workload })
	if i < 0 {
		i = len(r.Workloads)
		r.Workloads = append(r.Workloads, plan.Workload{Name: finding.Workload, Position: harm.Object.Position, Guessed: isGuess})
	}
	r.Workloads[i].Stranded = true
	if harm.Label != (gke.Label{}) {
		r.SelectedBy = append(r.SelectedBy, plan.Selector{Workload: harm.Object.Kind + "/" + harm.Object.Name, Label: harm.Label.String(), Position: harm.Position})
	}
}

// count sums up the clusters that were judged.
func (w *Workloads) count() plan.WorkloadCount {
	var total plan.WorkloadCount
	if w == nil {
		return total
	}
	for _, each := range w.counts.Range {
		count := each.(plan.WorkloadCount)
		total = plan.WorkloadCount{Checked: total.Checked + count.Checked, Unread: total.Unread + count.Unread, Unbound: w.Estate.Unbound()}
	}
	return total
}
