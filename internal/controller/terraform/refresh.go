package terraform

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// refresh reads a resource as the provider does. applied is the declaration that was last applied.
func refresh(world simulate.World, profile *fieldengine.Profile, address gke.Address, applied jsontree.Object) jsontree.Object {
	cluster := world.Cluster(address)
	state := profile.Read(cluster, address, applied)
	if state == nil {
		return nil
	}
	for _, f := range profile.Root.Fields {
		if f.Is(fieldengine.Unread) && state[f.Name] == nil && f.Default != nil {
			state[f.Name] = f.Default
		}
	}
	state["project"], state["location"] = valueOf(address.Project), valueOf(address.Location)
	if address.Pool == "" && len(cluster.Pools) > 0 {
		state[fieldtables.InlinePools] = refreshPools(profile.Pools, cluster, address, jsontree.List(applied, fieldtables.InlinePools))
	}
	keepCollectionOff(state, applied)
	return simulate.AssumeUnread(profile.Root, simulate.AssumeApplied(profile.Root, state, applied), applied)
}

// refreshPools reads the cluster's list of pools, which holds every one, whoever declares it.
func refreshPools(profile *fieldengine.Profile, cluster *gke.Cluster, address gke.Address, blocks []any) []any {
	pools := make([]any, len(cluster.Pools))
	for n, pool := range cluster.Pools {
		var block jsontree.Object
		if n < len(blocks) {
			block = jsontree.Child(blocks[n], "")
		}
		held := profile.Read(cluster, address.OfPool(pool.Name), block)
		held["name"] = valueOf(pool.Name)
		pools[n] = held
	}
	return pools
}

// keepCollectionOff keeps an empty list of components empty, where the model would fill in the default.
func keepCollectionOff(state, applied jsontree.Object) {
	for _, block := range []string{"loggingConfig", "monitoringConfig"} {
		held, declared := jsontree.Child(state, block), jsontree.Get(applied, block+".enableComponents")
		if held != nil && declared != nil && jsontree.IsZero(declared) {
			held["enableComponents"] = declared
		}
	}
}

func valueOf(part string) any {
	if gke.Known(part) {
		return part
	}
	return jsontree.Unknown(part)
}
