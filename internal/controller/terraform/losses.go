package terraform

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// What an apply destroys, and why.

func (i *instance) reportReplacement() {
	if i.Outcome != plan.OK {
		return
	}
	if i.triggeredBy != "" {
		i.Report(ruleid.ForcesReplacement, triggerField, "%s changes, so replace_triggered_by has Terraform replace the %s", i.triggeredBy, i.Noun()).
			Remedy = "Check that this is intended."
	}
	goesWithCluster := i.cluster != nil && i.cluster.Action == plan.Replace
	for _, field := range i.forcing() {
		if field != "cluster" || !goesWithCluster {
			i.Report(ruleid.ForcesReplacement, field, "%s cannot change in place, so Terraform replaces the %s", field, i.Noun()).Remedy = i.replacementRemedy(field)
		}
	}
}

// replacementRemedy is empty where the rule's own serves.
func (i *instance) replacementRemedy(field string) string {
	switch {
	case field == "initial_node_count" && i.IsPool():
		return "Undo the edit. To resize the pool in place, write node_count in its place, or add autoscaling."
	case field == "initial_node_count":
		return "Undo the edit. To get more or fewer nodes, declare a node pool with node_count or autoscaling."
	case i.IsPool():
		return "Undo the edit, or add a pool with a new name, move the workloads, then remove this one." + simulate.MigrateWrites
	}
	return ""
}

// reportLoss reports a pool that is deleted although Terraform's plan does not say so.
func (a *apply) reportLoss(i *instance) {
	if i.wanted == nil {
		return
	}
	if i.IsPool() {
		a.reportLostPool(i)
	} else {
		a.reportLostDefaultPool(i)
	}
}

func (a *apply) reportLostPool(pool *instance) {
	meantToStay := pool.state != nil && pool.Action != plan.Replace
	if !meantToStay || pool.cluster == nil || a.World.Get(pool.From) != nil {
		return
	}
	if pool.cluster.IsDestroyed() {
		pool.Report(ruleid.PoolLost, "cluster", "the pool is deleted with its cluster, but the plan leaves it alone, because cluster is a name that does not change")
		return
	}
	pool.cluster.Report(ruleid.PoolLost, "remove_default_node_pool", "remove_default_node_pool deletes the pool that %s manages, and the plan shows no change to that", pool.ID).
		Remedy = "Leave remove_default_node_pool off while a pool that you need is named " + gke.DefaultPool + "."
}

func (a *apply) reportLostDefaultPool(cluster *instance) {
	const field = "remove_default_node_pool"
	isDefault := func(pool any) bool { return jsontree.Get(pool, "name") == gke.DefaultPool }
	isInline := slices.ContainsFunc(jsontree.List(cluster.declared, fieldtables.InlinePools), isDefault)
	if isInline && cluster.wanted["removeDefaultNodePool"] == true && !cluster.ignores("node_pool") {
		cluster.Report(ruleid.PoolLost, field, "%s deletes the node_pool named %s, so every later plan replaces the cluster to bring it back", field, gke.DefaultPool).
			Remedy = "Drop remove_default_node_pool, or declare the pool as a resource of its own under another name."
		return
	}
	if cluster.Action != plan.Update || a.declaresDefaultPool(cluster) {
		return
	}
	for _, call := range cluster.attempt.Calls {
		if call.RPC == string(gke.DeleteNodePool) && a.Before.Cluster(cluster.To).Pool(gke.DefaultPool) != nil {
			cluster.Report(ruleid.Deletion, field, "%s plans as an update in place, but %s", field, call.Impact.Summary)
		}
	}
}

func (a *apply) declaresDefaultPool(cluster *instance) bool {
	return slices.ContainsFunc(a.instances, func(pool *instance) bool { return pool.cluster == cluster && pool.From.Pool == gke.DefaultPool })
}
