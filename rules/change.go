package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	lifecyclePage = gkeDocs + "concepts/managing-clusters"
	dependsOn     = "config.kubernetes.io/depends-on"

	withoutDefaultPool = annotatedCluster + "    cnrm.cloud.google.com/remove-default-node-pool: \"true\"\n" + clusterSpec
	secondPool         = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodePool\nmetadata:\n  name: apps-v2\n" +
		"  annotations: {cnrm.cloud.google.com/project-id: acme}\n" + poolSpec
	olderMaster, newerMaster = "  minMasterVersion: 1.34.4-gke.100\n", "  minMasterVersion: 1.35.1-gke.100\n"
	olderNodes, newerNodes   = "  version: 1.34.4-gke.100\n", "  version: 1.35.1-gke.100\n"
	threeZones, twoZones     = "  nodeLocations: [europe-west1-b, europe-west1-c, europe-west1-d]\n", "  nodeLocations: [europe-west1-b, europe-west1-c]\n"
)

// changeRules are about what the planned calls do, for either controller.
var changeRules = []rulekit.Rule{
	{
		Name: ruleid.Deletion.String(), Severity: plan.Error, AboutController: true,
		Summary: "The change deletes a cluster or a node pool.",
		Explanation: "Removing or renaming a declaration deletes the resource with everything that runs on it. Config Connector " +
			"has no deletion protection; its abandon policy counts only if the base already has it. Allow a deletion that is " +
			"meant with --allow-delete or allowDelete.",
		Remedy:   "Check that nothing needed runs there.",
		Evidence: []string{connectorIssues + "6429"},
		Failing:  rulekit.Example{Base: bothKinds, Head: cluster},
		Passing:  rulekit.Example{Base: cluster + next + annotatedPool + "    cnrm.cloud.google.com/deletion-policy: abandon\n" + poolSpec, Head: cluster},
		Check:    checkDeletion,
	},
	{
		Name: "disruptive-update", Severity: plan.Warning, StandsAlone: true,
		Summary:     "A call recreates nodes, or takes a zonal cluster's API away.",
		Explanation: "Pods are evicted node by node, at once or in the maintenance window. A zonal control plane is unreachable while it restarts.",
		Remedy:      "Merge at a time when the workloads can take it, and check their disruption budgets.",
		Evidence:    []string{lifecyclePage},
		Failing:     rulekit.Example{Base: pool + "  nodeConfig: {imageType: COS_CONTAINERD}\n", Head: pool + "  nodeConfig: {imageType: UBUNTU_CONTAINERD}\n"},
		Passing:     rulekit.Example{Base: pool + "  nodeConfig: {tags: [web]}\n", Head: pool + "  nodeConfig: {tags: [shop]}\n"},
		Check:       checkDisruption,
	},
	{
		Name: "pool-starts-empty", Severity: plan.Error,
		Summary: "An autoscaled pool is created with no nodes, below its minimum.",
		Explanation: "Without a count the pool is created at size 0, and the autoscaler does not grow a pool to its minimum, only " +
			"for pending Pods. It is an error where no other pool has nodes, since the whole cluster then starts without any.",
		Remedy:   "Give the pool an initial node count of at least its minimum.",
		Evidence: []string{providerIssues + "7494", providerIssues + "8270", autoscalerPage},
		Failing:  rulekit.Example{Head: withoutDefaultPool + next + unsizedPool + autoscaled},
		Passing:  rulekit.Example{Head: withoutDefaultPool + next + pool + autoscaled},
		Check:    onPools(checkEmptyStart),
	},
	{
		Name: "cluster-without-nodes", Severity: plan.Warning, AboutController: true,
		Summary:     "The change leaves a running cluster with no nodes.",
		Explanation: "Nothing can be scheduled, the system Pods included, and no autoscaled pool is left to grow.",
		Remedy:      "Keep at least one pool with nodes.",
		Evidence:    []string{providerIssues + "1708"},
		Failing:     rulekit.Example{Base: withoutDefaultPool + next + unsizedPool + "  nodeCount: 1\n", Head: withoutDefaultPool + next + unsizedPool + "  nodeCount: 0\n"},
		Passing:     rulekit.Example{Base: withoutDefaultPool + next + unsizedPool + "  nodeCount: 2\n", Head: withoutDefaultPool + next + unsizedPool + "  nodeCount: 1\n"},
		Kind:        gke.PoolKind,
		Check:       checkLastNodes,
	},
	{
		Name: ruleid.UpgradeRace.String(), Severity: plan.Warning, StandsAlone: true, Kind: gke.PoolKind,
		Summary: "A pool's upgrade can reach GKE before its control plane's.",
		Explanation: "Objects are reconciled in no order, and nodes may never be newer than the control plane. The pool's call " +
			"fails until the control plane is done.",
		Remedy:   "Upgrade the control plane in a change of its own, or give the pool a " + dependsOn + " annotation on the cluster. gkeplan migrate splits the change in two.",
		Evidence: []string{upgradingPage},
		Failing:  rulekit.Example{Base: cluster + olderMaster + next + pool + olderNodes, Head: cluster + newerMaster + next + pool + newerNodes},
		Passing:  rulekit.Example{Base: cluster + newerMaster + next + pool + olderNodes, Head: cluster + newerMaster + next + pool + newerNodes},
		Check:    checkUpgradeRace,
	},
	{
		Name: "pool-swap-race", Severity: plan.Warning, StandsAlone: true, Kind: gke.PoolKind,
		Summary:     "One change adds a pool and removes another of the same cluster.",
		Explanation: "Neither controller waits for the new pool, or for the workloads to move, so the old nodes can be gone before the new ones are ready.",
		Remedy:      "Add the new pool first, move the workloads, and remove the old pool in a later change. For one pool that takes the place of one other, gkeplan migrate writes those steps.",
		Evidence:    []string{gkeDocs + "troubleshooting/concurrent-operations"},
		Failing:     rulekit.Example{Base: bothKinds, Head: cluster + next + secondPool},
		Passing:     rulekit.Example{Base: bothKinds, Head: bothKinds + next + secondPool},
		Check:       checkPoolSwap,
	},
	{
		Name: "cluster-zones-move-pools", Severity: plan.Warning, Kind: gke.PoolKind,
		Summary: "Changing a cluster's zones rewrites those of a pool that names its own.",
		Explanation: "GKE applies the cluster's new zones to every pool. The pool's own reconcile then sets them back, so nodes are " +
			"added and removed twice. The plan does not list those later calls.",
		Remedy:   "Change the zones on the pools, and leave the cluster's alone.",
		Evidence: []string{apiDefinition},
		Failing:  rulekit.Example{Base: cluster + threeZones + next + pool + threeZones, Head: cluster + twoZones + next + pool + threeZones},
		Passing:  rulekit.Example{Base: cluster + threeZones + next + pool + threeZones, Head: cluster + threeZones + next + pool + twoZones},
		Check:    checkMovedZones,
	},
}

// carriedBy returns the first field that a call carries.
func carriedBy(r *rulekit.Resource, call int) string {
	if i := slices.IndexFunc(r.Changes, func(change plan.Change) bool { return change.Call == call+1 }); i >= 0 {
		return r.Changes[i].Field
	}
	return ""
}

// updateOf returns the value that a resource's first reconcile sends in a field of an update.
func updateOf(r *rulekit.Resource, key string) any {
	for _, call := range r.Calls {
		for _, value := range []any{call.Body[key], jsontree.Child(call.Body, "update")[key]} {
			if value != nil {
				return value
			}
		}
	}
	return nil
}

func checkDisruption(p *rulekit.Pass) {
	for i, call := range p.Calls {
		if call.Impact.Kind != plan.NodesRecreated && !call.Impact.Outage {
			continue
		}
		field, summary := carriedBy(p.Resource, i), call.Impact.Summary
		if call.Impact.Grade == plan.Expected {
			summary = "probably " + summary
		}
		if call.Condition != "" {
			summary += ", " + call.Condition
		}
		report := p.ReportField(field, "changing %s %s", cmp.Or(field, "it"), summary).Counting(call.Impact.NodeCount())
		if call.Impact.Kind != plan.NodesRecreated {
			report.Remedy("Merge at a time when nothing needs the Kubernetes API. Running Pods are not touched.")
		}
	}
}

func checkLastNodes(p *rulekit.Pass) {
	size := p.Capacity
	if size == nil || size.Before == nil || size.After == nil {
		return
	}
	type capacityKey gke.Address
	cluster := p.Address.OfCluster()
	whole := rulekit.Shared(p.Group, capacityKey(cluster), func() *plan.Capacity { return gke.CapacityOf(cluster, p.Group.Before, p.Group.After) })
	clusterIsEmpty := whole != nil && whole.After != nil && whole.After.Max == 0
	if size.Before.Max > 0 && clusterIsEmpty {
		p.ReportField(carriedBy(p.Resource, 0), "the pool shrinks to no nodes, and the cluster has no other that has any")
	}
}

func checkPoolSwap(p *rulekit.Pass) {
	clusterStays := p.Group.Before != nil && p.Group.After != nil
	if p.Action != plan.Create || len(p.Calls) == 0 || !clusterStays {
		return
	}
	for _, other := range p.Group.Resources {
		if other.Action == plan.Delete && other.Address.Pool != "" && len(other.Calls) > 0 {
			p.ReportField(p.Traits.NameField, "this pool is added while the pool %q is removed, which may happen first", other.Address.Pool)
			return
		}
	}
}

func checkMovedZones(p *rulekit.Pass) {
	own := jsontree.Strings(p.Stated, "locations")
	clusterMoves := p.Cluster() != nil && updateOf(p.Cluster(), "desiredLocations") != nil
	if len(own) == 0 || p.Before == nil || !clusterMoves {
		return
	}
	zones := p.OfCluster("locations")
	if !slices.Equal(slices.Sorted(slices.Values(own)), slices.Sorted(slices.Values(jsontree.Strings(zones.Value, "")))) {
		p.Report("locations", "the cluster's zones become %s, which GKE also gives this pool until %s is sent again", zones, p.Name("locations"))
	}
}

func checkDeletion(p *rulekit.Pass) {
	index := slices.IndexFunc(p.Calls, func(call plan.Call) bool { return call.Impact.Kind == plan.Deletion })
	if index < 0 {
		return
	}
	impact := p.Calls[index].Impact
	switch p.Action {
	case plan.Replace:
		p.ReportField("", "it is replaced, which %s", impact.Summary).Counting(impact.NodeCount())
	case plan.Delete:
		report := p.ReportField("", "%s %s%s", p.Removal, impact.Summary, misspeltPolicy(p.OldInput)).Counting(impact.NodeCount())
		if p.HowToKeep != "" {
			report.Remedy("%s", p.HowToKeep)
		}
		if p.Keeper != nil {
			report.Fix(*p.Keeper)
		}
		if p.MayNotRun {
			report.AtMost(plan.Warning)
		}
	}
}

func misspeltPolicy(object jsontree.Object) string {
	if policy := annotationOf(object, "cnrm.cloud.google.com/deletion-policy"); policy != "" && policy != "delete" {
		return ": its deletion-policy is " + strconv.Quote(policy) + ", and only abandon protects"
	}
	return ""
}

func checkEmptyStart(p *rulekit.Pass, stated block) {
	pool := p.Group.After.Pool(cmp.Or(p.Address.Pool, stated.text("name")))
	if pool == nil || pool.PerZone != 0.0 {
		return
	}
	if p.Group.After.Live && !p.IsNew() {
		return
	}
	size := pool.Size(p.Address.Location)
	autoscaled := jsontree.Bool(pool.Object, "autoscaling.enabled")
	alone := hasNoNodes(p.Group.After) && !joinsAutoscaledPool(p, pool)
	meant, count, limits := p.Written(stated.at("initialNodeCount")), p.Name(stated.at("initialNodeCount")), p.Name(stated.at("autoscaling"))
	var report *rulekit.Report
	switch {
	case size == nil:
		return
	case size.Min > 0 && hadNoFloor(p, pool):
		report = p.ReportField(limits, "a higher minimum in %s creates no nodes, so the pool may stay below it until Pods need them", limits)
	case size.Min > 0 && alone:
		report = p.ReportField(limits, "the pool starts with no nodes, since %s asks for none and the minimum in %s creates none, and no other pool has any",
			count, limits)
	case size.Min > 0:
		report = p.ReportField(limits, "the pool starts with no nodes, since %s asks for none and the minimum in %s creates none", count, limits).AtMost(plan.Warning)
	case autoscaled && alone && !meant && (p.IsNew() || len(p.Calls) > 0):
		report = p.ReportField(limits, "the pool has %s and no count, so it starts with no nodes, and no other pool has any", limits).AtMost(plan.Warning)
	case !autoscaled && !meant:
		report = p.ReportField(count, "the pool has neither a count nor autoscaling, so it has no nodes and never grows").
			AtMost(plan.Warning).Remedy("Give the pool a node count.")
	default:
		return
	}
	minimum := jsontree.Int(pool.Object, "autoscaling.minNodeCount")
	switch {
	case !p.IsNew():
		report.AtMost(plan.Warning).Remedy("If the pool is still empty, resize it once with gcloud container clusters resize.")
		if !hadNoFloor(p, pool) || size.Min == 0 {
			report.About("it was created empty")
		}
	case minimum > 0 && !meant:
		report.Remedy("Set %s to %d, the minimum, or more.", count, minimum)
	}
}

// joinsAutoscaledPool reports whether a new pool comes beside one whose size only live state could tell.
func joinsAutoscaledPool(p *rulekit.Pass, pool *gke.Pool) bool {
	if !p.IsNew() || p.Group.Before == nil || p.Group.After.Live {
		return false
	}
	return slices.ContainsFunc(p.Group.Before.Pools, func(old *gke.Pool) bool {
		stays := old.Name != pool.Name && p.Group.After.Pool(old.Name) != nil
		return stays && jsontree.Bool(old.Object, "autoscaling.enabled")
	})
}

// hadNoFloor reports whether a pool already ran with autoscaling, and could shrink to nothing.
func hadNoFloor(p *rulekit.Pass, pool *gke.Pool) bool {
	old := p.Group.Before.Pool(pool.Name)
	if old == nil || !jsontree.Bool(old.Object, "autoscaling.enabled") {
		return false
	}
	size := old.Size(p.Address.Location)
	return size != nil && size.Min == 0
}

// hasNoNodes reports whether a cluster is known to have no nodes, and no way to make a pool by itself.
func hasNoNodes(cluster *gke.Cluster) bool {
	provisions := jsontree.Bool(cluster.Object, "autoscaling.enableNodeAutoprovisioning")
	hasNodes := slices.ContainsFunc(cluster.Pools, func(pool *gke.Pool) bool { return pool.PerZone != 0.0 })
	return cluster.Object != nil && !provisions && !hasNodes
}

func checkUpgradeRace(p *rulekit.Pass) {
	cluster := p.Cluster()
	masterUpgrades := cluster != nil && updateOf(cluster, "desiredMasterVersion") != nil
	if !p.Traits.Unordered || len(p.Calls) == 0 || !masterUpgrades {
		return
	}
	asked := updateOf(p.Resource, "nodeVersion")
	if p.Action == plan.Create {
		asked = p.Stated["version"]
	}
	version, isVersion := gke.ParseVersion(jsontree.String(asked, ""))
	running, known := gke.ParseVersion(jsontree.String(cluster.Before, masterPath))
	masterIsReady := known && version.Compare(running) <= 0
	if !isVersion || masterIsReady || syncedAfter(p.Input, cluster.Input) {
		return
	}
	p.Report("version", "the pool goes to %s in the same change as its control plane, and may get there first", jsontree.Format(asked))
}

// syncedAfter reports whether an annotation makes the sync wait for the cluster before it applies the pool.
func syncedAfter(pool, cluster jsontree.Object) bool {
	wave := func(object jsontree.Object) int {
		return jsontree.Int(annotationOf(object, "argocd.argoproj.io/sync-wave"), "")
	}
	return wave(pool) > wave(cluster) || slices.ContainsFunc(strings.Split(annotationOf(pool, dependsOn), ","), func(entry string) bool {
		return strings.HasSuffix(strings.TrimSpace(entry), "/ContainerCluster/"+jsontree.String(cluster, "metadata.name"))
	})
}
