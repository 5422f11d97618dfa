package rulekit

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// PoolPair is one pool around the change. A side is nil where the pool does not exist.
type PoolPair struct {
	Name          string
	Before, After *gke.Pool
}

// Pools returns the pools that a resource answers for. A pool answers for itself. A cluster answers
// for those that no other resource declares, and for those that change without a call of their own,
// as when the cluster is deleted. Autopilot's pools are GKE's own.
func (r *Resource) Pools() []PoolPair {
	if r.Address.Kind() == gke.PoolKind {
		if r.followsItsCluster() {
			return nil
		}
		return []PoolPair{r.ownPool()}
	}
	if jsontree.Bool(r.Before, "autopilot.enabled") || jsontree.Bool(r.After, "autopilot.enabled") {
		return nil
	}
	var pairs []PoolPair
	for _, name := range r.Group.poolNames() {
		if !r.Group.hasOwnResource(r.Address.OfPool(name)) {
			pairs = append(pairs, PoolPair{name, r.Group.Before.Pool(name), r.Group.After.Pool(name)})
		}
	}
	return pairs
}

// priorName is a pool's name before the change, which a replacement can alter.
func (r *Resource) priorName() string {
	return cmp.Or(jsontree.String(r.Before, "name"), r.Address.Pool)
}

func (r *Resource) ownPool() PoolPair {
	pair := PoolPair{Name: r.Address.Pool}
	if r.Before != nil {
		pair.Before = r.Group.Before.Pool(r.priorName())
	}
	if r.Before != nil && pair.Before == nil {
		// It moves here from another cluster, whose state is not this group's.
		pair.Before = &gke.Pool{Name: r.priorName(), Object: r.Before, PerZone: r.Before["initialNodeCount"]}
	}
	if r.After != nil {
		pair.After = r.Group.After.Pool(r.Address.Pool)
	}
	return pair
}

// followsItsCluster reports whether a pool is changed only by the calls of its cluster's resource.
func (r *Resource) followsItsCluster() bool {
	hasCalls := func(other *Resource) bool { return other.Address.Kind() == gke.ClusterKind && len(other.Calls) > 0 }
	return len(r.Calls) == 0 && !jsontree.Equal(r.Before, r.After) && slices.ContainsFunc(r.Group.Resources, hasCalls)
}

func (g *Group) hasOwnResource(pool gke.Address) bool {
	type ownersKey struct{}
	owner := Shared(g, ownersKey{}, func() map[string]*Resource {
		owners := map[string]*Resource{}
		for _, r := range slices.Backward(g.Resources) {
			if r.Address.Pool != "" {
				owners[r.priorName()], owners[r.Address.Pool] = r, r
			}
		}
		return owners
	})[pool.Pool]
	return owner != nil && !owner.followsItsCluster()
}

func (g *Group) poolNames() []string {
	var names []string
	seen := map[string]bool{}
	for _, cluster := range []*gke.Cluster{g.Before, g.After} {
		if cluster == nil {
			continue
		}
		for _, pool := range cluster.Pools {
			if !seen[pool.Name] {
				names, seen[pool.Name] = append(names, pool.Name), true
			}
		}
	}
	return names
}
