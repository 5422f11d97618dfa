package gke

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

var (
	noImpact      = plan.Impact{Kind: plan.NoDisruption, Summary: "no disruption"}
	unknownImpact = plan.Impact{Kind: plan.UnknownDisruption, Summary: "disruption unknown"}
)

// ImpactOf says what a request disrupts, given the cluster before and after it.
func ImpactOf(request Request, before, after *Cluster) plan.Impact {
	switch {
	case request.RPC == CreateCluster, request.RPC == CreateNodePool:
		return documented(apiComments, "it only adds something new").onto(noImpact)
	case request.RPC == DeleteCluster:
		return purposeOfTheCall.onto(before.deletion())
	case request.RPC == DeleteNodePool:
		return purposeOfTheCall.onto(before.poolDeletion(before.poolOf(request)))
	case before == nil:
		return noValue.onto(unknownImpact)
	}
	update := edit{cluster: before, kind: ClusterKind, before: before.Object, after: after.Object, pools: before.Pools}
	written := request.written(ClusterKind)
	pool := before.poolOf(request)
	if len(written) == 0 && pool != nil {
		written = request.written(PoolKind)
		update.kind, update.pools, update.resized = PoolKind, []*Pool{pool}, after.Pool(pool.Name)
		update.before, update.after = pool.Object, update.resized.Object
	}
	return update.worstImpact(written)
}

func (c *Cluster) deletion() plan.Impact {
	if c == nil || c.isAutopilot() && !c.Live {
		return nodeCount{unknown: true}.deletion("the cluster")
	}
	if len(c.Pools) == 0 {
		return plan.Impact{Kind: plan.Deletion, Summary: "deletes the cluster"}
	}
	impact := c.countNodes(c.Pools...).deletion("the cluster")
	impact.Summary += ", in " + plan.Plural(len(c.Pools), "pool")
	return impact
}

func (c *Cluster) poolDeletion(pool *Pool) plan.Impact {
	if pool == nil {
		return nodeCount{unknown: true}.deletion("the pool")
	}
	return c.countNodes(pool).deletion("the pool")
}

// edit is one update of a cluster or a pool.
type edit struct {
	cluster       *Cluster
	kind          Kind
	before, after jsontree.Object
	// pools are those in reach, and resized is the one pool afterwards.
	pools   []*Pool
	resized *Pool
}

// worstImpact takes the worst effect of the values that change, and of harmless ones the least certain.
func (e edit) worstImpact(written []fact) plan.Impact {
	var impacts []plan.Impact
	for _, fact := range written {
		for _, path := range e.changedPaths(fact.path) {
			impacts = append(impacts, e.impact(e.effectOf(path)))
		}
	}
	if len(impacts) == 0 {
		return e.idleImpact(written)
	}
	worst := impacts[0]
	for _, impact := range impacts[1:] {
		lessSurelyHarmless := worst.Kind == plan.NoDisruption && impact.Grade == plan.Expected
		if impact.Kind.WorseThan(worst.Kind) || lessSurelyHarmless {
			worst = impact
		}
	}
	return worst
}

// idleImpact is that of an update which changes nothing in the model. Only a path that is harmless
// whatever its value is known to be harmless then.
func (e edit) idleImpact(written []fact) plan.Impact {
	if len(written) == 0 {
		return noSource.onto(unknownImpact)
	}
	for _, fact := range written {
		row := e.effectOf(fact.path)
		if row.disruption != harmless && row.disruption != resize {
			return noChange.onto(unknownImpact)
		}
	}
	return e.effectOf(written[0].path).onto(noImpact)
}

func (e edit) effectOf(path string) effect {
	if e.kind == ClusterKind && e.cluster.isAutopilot() {
		return effectOf(slices.Concat(autopilotEffects, clusterEffects), path)
	}
	return effectOf(effectsOf(e.kind), path)
}

// changedPaths lists the values at or below a path that differ.
func (e edit) changedPaths(path string) []string {
	before, after := jsontree.Get(e.before, path), jsontree.Get(e.after, path)
	switch {
	case path == SizePath:
		return []string{path}
	case jsontree.Equal(before, after), jsontree.IsZero(before) && jsontree.IsZero(after):
		return nil
	case path == logComponentsPath && slices.Equal(controlPlaneLogs(before), controlPlaneLogs(after)):
		return []string{"loggingConfig"}
	case !e.hasEffectsBelow(path):
		return []string{path}
	}
	keys := jsontree.Object{}
	maps.Copy(keys, jsontree.Child(before, ""))
	maps.Copy(keys, jsontree.Child(after, ""))
	if len(keys) == 0 {
		return []string{path}
	}
	var paths []string
	for _, key := range jsontree.Keys(keys) {
		paths = append(paths, e.changedPaths(jsontree.Join(path, key))...)
	}
	return paths
}

func (e edit) hasEffectsBelow(path string) bool {
	return slices.ContainsFunc(effectsOf(e.kind), func(row effect) bool {
		return row.path != path && jsontree.Within(row.path, path)
	})
}

// controlPlaneLogs picks the log components whose collection restarts the control plane.
func controlPlaneLogs(components any) []string {
	return slices.DeleteFunc([]string{"APISERVER", "CONTROLLER_MANAGER", "SCHEDULER"}, func(name string) bool {
		return !slices.Contains(jsontree.Strings(components, ""), name)
	})
}

func (e edit) impact(row effect) plan.Impact {
	switch {
	case row.disruption == harmless:
		return row.onto(noImpact)
	case row.disruption == unconfirmed:
		return row.onto(unknownImpact)
	case row.path == SizePath:
		return e.resize(row.ground)
	case row.disruption == resize:
		return e.changeZones(row.ground)
	case row.disruption == restart:
		return row.onto(e.restarting(plan.Impact{Kind: plan.ControlPlaneRestart}))
	case row.restarts:
		return row.onto(e.restarting(e.recreate(row.disruption)))
	}
	return row.onto(e.recreate(row.disruption))
}

func (e edit) restarting(impact plan.Impact) plan.Impact {
	impact.RestartsControlPlane = true
	impact.Outage = IsZone(e.cluster.Address.Location)
	summary := "restarts the control plane"
	if impact.Outage {
		summary += " (a zonal cluster's API is down for some minutes)"
	}
	impact.Summary = strings.TrimSuffix(summary+" and "+impact.Summary, " and ")
	return impact
}

func (e edit) recreate(how disruption) plan.Impact {
	count := e.cluster.countNodes(e.pools...)
	// A cluster's pools may be declared where this plan of it does not see them.
	count.unknown = count.unknown || len(e.pools) == 0
	impact := count.impact(plan.NodesRecreated, "recreates")
	impact.When = how.when
	settings := e.before["upgradeSettings"]
	paceIsKnown := e.kind == PoolKind && how != recreateSomehow
	switch {
	case paceIsKnown && how.poolStrategy && jsontree.String(settings, "strategy") == "BLUE_GREEN":
		impact.BlueGreen = true
		impact.Summary += ", blue-green"
	case paceIsKnown:
		impact.AtOnce = jsontree.Int(settings, "maxSurge") + jsontree.Int(settings, "maxUnavailable")
	}
	if impact.AtOnce > 0 {
		impact.Summary += fmt.Sprintf(", %d at a time", impact.AtOnce)
	}
	if how.when == plan.InWindow {
		impact.Summary += " in the maintenance window"
	}
	return impact
}

func (e edit) resize(why ground) plan.Impact {
	count := e.cluster.countNodes(e.pools...)
	if count.unknown || jsontree.IsUnknown(e.resized.PerZone) {
		return noValue.onto(plan.Impact{Kind: plan.UnknownDisruption, Summary: "removes nodes if the pool is larger now"})
	}
	zones, _ := Zones(e.after, e.cluster.Address.Location)
	count.nodes -= jsontree.Int(e.resized.PerZone, "") * zones
	if count.nodes <= 0 {
		return why.onto(noImpact)
	}
	count.elastic = min(count.elastic, count.nodes)
	return why.onto(count.impact(plan.NodesRemoved, "removes"))
}

func (e edit) changeZones(why ground) plan.Impact {
	before, after := jsontree.Get(e.before, "locations"), jsontree.Get(e.after, "locations")
	if jsontree.HasUnknown(before) || jsontree.HasUnknown(after) {
		return noValue.onto(plan.Impact{Kind: plan.UnknownDisruption, Summary: "removes the nodes of any zone that is no longer listed"})
	}
	kept := jsontree.Strings(after, "")
	var lost []string
	var count nodeCount
	for _, pool := range e.pools {
		zones := jsontree.Strings(pool.Object, "locations")
		dropped := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return slices.Contains(kept, zone) })
		if len(dropped) == 0 {
			continue
		}
		whole := e.cluster.countNodes(pool)
		count.nodes += whole.nodes * len(dropped) / len(zones)
		count.elastic += whole.elastic * len(dropped) / len(zones)
		count.unknown = count.unknown || whole.unknown
		lost = append(lost, dropped...)
	}
	if len(lost) == 0 {
		return why.onto(noImpact)
	}
	slices.Sort(lost)
	impact := count.impact(plan.NodesRemoved, "removes")
	impact.Summary += " in " + strings.Join(slices.Compact(lost), ", ")
	return why.onto(impact)
}

func (n nodeCount) impact(kind plan.Disruption, verb string) plan.Impact {
	if n.unknown {
		return plan.Impact{Kind: kind, Summary: verb + " its nodes"}
	}
	impact := plan.Impact{Kind: kind, Nodes: n.nodes, Elastic: n.elastic, Assumed: n.assumed}
	impact.Summary = verb + " " + impact.NodeCount().String()
	return impact
}

func (n nodeCount) deletion(what string) plan.Impact {
	if !n.unknown && n.nodes == 0 {
		return plan.Impact{Kind: plan.Deletion, Summary: "deletes " + what + ", which has no nodes"}
	}
	return n.impact(plan.Deletion, "deletes "+what+" and")
}
