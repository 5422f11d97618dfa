package workloads

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// stranded finds the workloads that had a pool at the base, or are new, and have none at head.
func (c *Change) stranded() []Harm {
	var harms []Harm
	for _, w := range c.after.scheduled() {
		if slices.ContainsFunc(c.after.copiesOf(w), c.after.mayRun) {
			continue
		}
		earlier := c.before.copiesOf(w)
		isNew := len(earlier) == 0 || c.before.cluster == nil
		if !isNew && !slices.ContainsFunc(earlier, c.before.mayRun) {
			continue
		}
		var had []string
		if !isNew && earlier[0].pod != nil {
			had = poolsOf(c.before.nodesFor(earlier[0]))
		}
		if !c.mayHaveMorePools || c.selectsOnlyKnownPools(w) {
			harms = append(harms, c.strandedHarm(w, had))
		}
	}
	return harms
}

func (s *side) mayRun(w *workload) bool {
	return w.pod == nil || len(s.nodesFor(w)) > 0 || s.provisions(w)
}

// selectsOnlyKnownPools reports whether a workload asks by name for pools that the files have, or had.
func (c *Change) selectsOnlyKnownPools(w *workload) bool {
	known := poolsOf(slices.Concat(c.before.nodes, c.after.nodes))
	return len(unseenNode().obstacles(w, nil)) > 0 && areAmong(selectedValues(w.pod, poolLabel), known)
}

func (c *Change) strandedHarm(w *workload, had []string) Harm {
	harm := Harm{Rule: ruleid.WorkloadStranded, Object: w.Object, Position: w.Position, Pools: had}
	if len(c.after.nodes) == 0 {
		harm.Message = nameOf(w.Object) + " has nowhere to run: the cluster has no pool"
		return harm
	}
	volumes := c.after.volumesOf(w)
	nearest := slices.MinFunc(c.after.nodes, func(a, b *node) int {
		return cmp.Compare(distance(a, a.obstacles(w, volumes), had), distance(b, b.obstacles(w, volumes), had))
	})
	first := nearest.obstacles(w, volumes)[0]
	harm.Message = fmt.Sprintf("%s fits no pool: the nearest, %s, %s", nameOf(w.Object), nearest.pool, first.says)
	selectsOnePool := first.unmet.Key == poolLabel && first.unmet.Operator == corev1.NodeSelectorOpIn && len(first.unmet.Values) == 1
	if selectsOnePool && c.after.cluster.Pool(first.unmet.Values[0]) == nil {
		harm.Message = fmt.Sprintf("%s fits no pool: it selects the pool %s by name, and the cluster has no such pool after this change",
			nameOf(w.Object), first.unmet.Values[0])
	}
	if first.field != "" {
		harm.Position = w.Locate(first.field)
	}
	for _, n := range c.before.nodes {
		if value, hasKey := n.labels[first.unmet.Key]; hasKey && slices.Contains(had, n.pool) {
			harm.Label = gke.Label{Key: first.unmet.Key, Value: value}
		}
	}
	return harm
}

// distance is least for a pool that the workload had, and then for one that it selects.
func distance(n *node, obstacles []obstacle, had []string) int {
	if slices.Contains(had, n.pool) {
		return 0
	}
	total := 0
	for _, o := range obstacles {
		total++
		if o.isChoice {
			total += 10
		}
	}
	return total
}
