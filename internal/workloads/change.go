package workloads

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// Change is one cluster and what runs on it, around a change.
type Change struct {
	before, after *side
	// mayHaveMorePools means that the files do not show all of the cluster's pools.
	mayHaveMorePools bool
}

// side is the cluster at one revision.
type side struct {
	*Residents
	// cluster is nil where it does not exist.
	cluster *gke.Cluster
	nodes   []*node
}

// Compare takes a cluster as it is simulated. Either side of it may be nil.
func Compare(before, after *gke.Cluster, base, head *Residents, mayHaveMorePools bool) *Change {
	return &Change{
		before: &side{base, before, nodesOf(before)}, after: &side{head, after, nodesOf(after)},
		mayHaveMorePools: mayHaveMorePools,
	}
}

// Harm is one thing that a change does to one object.
type Harm struct {
	Rule     ruleid.ID
	Object   *krm.Object
	Position plan.Position
	Message  string
	// Pools are those that it had, or in which the harm lies. There are none for a harm of the cluster's.
	Pools []string
	// Label is one that a stranded workload selects, and that its pools had before the change.
	Label gke.Label
	// IsPossible means that it happens only if the Pods are on those pools, and not on others that fit.
	IsPossible bool
}

// Name says which object is harmed.
func (h Harm) Name() string { return nameOf(h.Object) }

// Harms returns what the change does to the head's objects. recreated are the pools whose nodes it drains and replaces.
func (c *Change) Harms(recreated []string) []Harm {
	if c.after.cluster == nil {
		return nil // the deletion says it all
	}
	return slices.Concat(c.stranded(), c.blockedDrains(recreated), c.lostIdentities(), c.lostAddons(), c.removedAPIs())
}

// TiedTo returns the head's workloads that, before the change, could run on some pools and on no others.
func (c *Change) TiedTo(pools []string, guessed map[*krm.Object]bool) []plan.Workload {
	var tied []plan.Workload
	for _, w := range c.after.scheduled() {
		fitting := poolsOf(c.before.fitting(w, c.after.volumesOf(w)))
		if len(fitting) > 0 && areAmong(fitting, pools) {
			tied = append(tied, plan.Workload{Name: nameOf(w.Object), Position: w.Position, Tied: true, Guessed: guessed[w.Object]})
		}
	}
	return tied
}

// scheduled returns the workloads that need a node, and whose demands are known. A DaemonSet may match none.
func (s *side) scheduled() []*workload {
	var workloads []*workload
	seen := map[krm.Identity]bool{}
	for _, w := range s.running {
		if w.pod != nil && w.Kind != "DaemonSet" && !seen[w.Identity()] {
			workloads = append(workloads, w)
		}
		seen[w.Identity()] = true
	}
	return workloads
}

// fitting returns the nodes on which a workload may run.
func (s *side) fitting(w *workload, volumes []volume) []*node {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return len(n.obstacles(w, volumes)) > 0 })
}

func (s *side) nodesFor(w *workload) []*node { return s.fitting(w, s.volumesOf(w)) }

func poolsOf(nodes []*node) []string {
	var pools []string
	for _, n := range nodes {
		pools = append(pools, n.pool)
	}
	return slices.Compact(pools)
}

func areAmong(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}
