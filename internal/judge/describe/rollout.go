package describe

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// usage is what one pool takes of one quota at its maximum.
type usage struct{ before, after, peak float64 }

func (u usage) changes() bool { return u.before != u.after || u.peak != u.before }

// rollout is how a pool gets from before to after.
type rollout struct {
	// overlaps means that all the old nodes and all the new ones run at once.
	overlaps bool
	// surge is how many nodes are added for a time. GKE goes one zone at a time.
	surge int
}

func usageOf(r *rulekit.Resource, pair rulekit.PoolPair) map[account]usage {
	oldNode, oldCount := demand(pair.Before, r.Address)
	newNode, newCount := demand(pair.After, r.Address)
	how := rolloutOf(r, pair)
	usages := map[account]usage{}
	for _, side := range []map[account]float64{oldNode, newNode} {
		for account := range side {
			used := usage{before: oldNode[account] * float64(oldCount), after: newNode[account] * float64(newCount)}
			used.peak = max(used.before, used.after)
			if how.overlaps {
				used.peak = used.before + used.after
			} else if used.before > 0 && used.after > 0 {
				// A surge node is made before an old one goes. In another family no old one is in its way.
				used.peak += float64(min(how.surge, newCount)) * min(oldNode[account], newNode[account])
			}
			usages[account] = used
		}
	}
	return usages
}

// demand gives what one node of a pool takes, and the most nodes that the pool has.
func demand(pool *gke.Pool, owner gke.Address) (each map[account]float64, count int) {
	if pool == nil || isGKEs(pool) {
		return nil, 0
	}
	n := nodesOf(pool, owner.Location)
	if n.size == nil || n.region == "" {
		return nil, 0
	}
	each = map[account]float64{}
	if n.shape.VCPUs > 0 {
		each[account{owner.Project, n.region, n.series}] = n.shape.VCPUs
	}
	for _, kind := range n.gpus {
		each[account{owner.Project, n.region, kind.accelerator}] += kind.count
	}
	return each, n.size.Max
}

func rolloutOf(r *rulekit.Resource, pair rulekit.PoolPair) rollout {
	if pair.Before == nil || pair.After == nil {
		return rollout{}
	}
	if r.Action == plan.Replace {
		createsFirst := len(r.Calls) > 0 && r.Calls[0].Impact.Kind != plan.Deletion
		return rollout{overlaps: createsFirst}
	}
	var how rollout
	for _, call := range recreations(r, pair) {
		how.overlaps = how.overlaps || call.Impact.BlueGreen
		// A blue-green pool has no surge settings, and some changes surge it all the same.
		settings := pair.After.Object["upgradeSettings"]
		how.surge = jsontree.Int(settings, "maxSurge")
		if jsontree.String(settings, "strategy") == "BLUE_GREEN" {
			how.surge = max(how.surge, 1)
		}
	}
	return how
}

// recreations returns the calls that recreate a pool's nodes: its own resource's, and its cluster's for all pools.
func recreations(r *rulekit.Resource, pair rulekit.PoolPair) []plan.Call {
	type recreationsKey struct{}
	byPool := rulekit.Shared(r.Group, recreationsKey{}, func() map[string][]plan.Call {
		byPool := map[string][]plan.Call{}
		for _, sender := range r.Group.Resources {
			for _, call := range slices.Concat(sender.Calls, sender.Then) {
				if call.Impact.Kind == plan.NodesRecreated {
					byPool[gke.PoolOf(call)] = append(byPool[gke.PoolOf(call)], call)
				}
			}
		}
		return byPool
	})
	return slices.Concat(byPool[""], byPool[pair.Name])
}
