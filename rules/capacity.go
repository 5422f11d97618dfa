package rules

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	capacityRemedy = "Lower the pools' sizes or surge, or use a larger range."
	tightPodRange  = subnetExample + "  ipAllocationPolicy: {clusterSecondaryRangeName: pods}\n" + next + pool
)

var capacityRules = []rulekit.Rule{
	{
		Name: "pod-range-capacity", Severity: plan.Error,
		Summary: "A Pod range cannot hold every pool at its maximum, plus surge.",
		Explanation: "Each node takes a block of twice its Pod limit, so a /20 holds 16 nodes of 110 Pods. GKE accepts the limits and fails " +
			"later, when it creates a machine. It is an error if even the pools' minimum sizes do not fit.",
		Remedy:   capacityRemedy + " A pool with fewer Pods per node, or with a range of its own, also helps.",
		Evidence: []string{podRangePage, aliasIPsPage},
		Failing:  rulekit.Example{Head: tightPodRange + "  autoscaling: {minNodeCount: 1, maxNodeCount: 10}\n"},
		Passing:  rulekit.Example{Head: tightPodRange + "  autoscaling: {minNodeCount: 1, maxNodeCount: 10}\n  maxPodsPerNode: 32\n"},
		Check:    checkPodCapacity,
	},
	{
		Name: "node-range-capacity", Severity: plan.Error,
		Summary: "The subnetwork cannot hold every pool at its maximum, plus surge.",
		Explanation: "Each node takes one address of the primary range, of which Google keeps four. Other machines in the subnetwork are " +
			"not counted. It is an error if even the pools' minimum sizes do not fit.",
		Remedy:   capacityRemedy,
		Evidence: []string{aliasIPsPage},
		Failing:  rulekit.Example{Head: subnetExample + next + pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 100}\n"},
		Passing:  rulekit.Example{Head: subnetExample + next + pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 50}\n"},
		Check:    checkNodeCapacity,
	},
}

// rangeUser is a pool that takes addresses from a range.
type rangeUser struct {
	pool *gke.Pool
	size *plan.Size
	// perNode is how many addresses each node takes.
	perNode int
	assumed bool
}

// peak is the most nodes that the pool has during an upgrade.
func (u rangeUser) peak() int {
	if jsontree.String(u.pool.Object, "upgradeSettings.strategy") == "BLUE_GREEN" {
		return 2 * u.size.Max
	}
	return u.size.Max + min(u.size.Max, jsontree.Int(u.pool.Object, "upgradeSettings.maxSurge"))
}

// sizedCluster returns the group's cluster if its pools are all its nodes and all in its subnetwork.
func sizedCluster(p *rulekit.Pass) *gke.Cluster {
	c := p.Group.After
	if c == nil || c.Object == nil {
		return nil
	}
	hasMoreSubnets := !jsontree.IsZero(jsontree.Get(c.Object, "ipAllocationPolicy.additionalIpRangesConfigs"))
	if jsontree.Bool(c.Object, autopilotPath) || hasMoreSubnets {
		return nil
	}
	return c
}

func clusterSubnet(p *rulekit.Pass) jsontree.Object {
	if p.Cluster() == nil {
		return nil
	}
	return p.Cluster().Subnet
}

func checkNodeCapacity(p *rulekit.Pass) {
	const reserved = 4
	text := jsontree.String(clusterSubnet(p), "ipCidrRange")
	prefix, length := parseRange(text)
	if !prefix.Addr().Is4() || sizedCluster(p) == nil {
		return
	}
	var users []rangeUser
	for _, pool := range p.Group.After.Pools {
		subnetwork := jsontree.Get(pool.Object, "networkConfig.subnetwork")
		size := pool.Size(p.Address.Location)
		if size != nil && (subnetwork == nil || subnetwork == jsontree.Get(p.Group.After.Object, "networkConfig.subnetwork")) {
			users = append(users, rangeUser{pool: pool, size: size, perNode: 1, assumed: size.Assumed})
		}
	}
	checkFit(p, "the node range "+text, 1<<(32-length)-reserved, users)
}

// podRange tells the ranges of a cluster apart. cidr is empty if the size is not known.
type podRange struct{ owner, cidr string }

func checkPodCapacity(p *rulekit.Pass) {
	c := sizedCluster(p)
	if c == nil {
		return
	}
	own := podRangeOf(p, c.Pool(p.Address.Pool))
	_, length := parseRange(own.cidr)
	if length < 0 || length > 32 {
		return
	}
	name, addresses := "the Pod range "+own.cidr, 1<<(32-length)
	for _, user := range podRangeUsers(p, own, removedDefaultPool(p)) {
		if user.size.Min*user.perNode > addresses {
			p.Report("initialNodeCount", "the default pool is made with %d nodes before it is removed, and %s holds %d", user.size.Min, name, addresses/user.perNode).
				Given(rulekit.Fact{Assumed: user.assumed}).Remedy("Lower the initial node count or the Pods per node, or use a larger range.")
		}
	}
	checkFit(p, name, addresses, podRangeUsers(p, own, c.Pools))
}

// removedDefaultPool returns the pool, if any, that a new cluster has only until it is running.
func removedDefaultPool(p *rulekit.Pass) []*gke.Pool {
	makesDefaultPool := p.Address.Kind() == gke.ClusterKind && p.IsNew() && jsontree.IsZero(p.Stated["nodePools"])
	if !makesDefaultPool || p.Group.After.Pool(gke.DefaultPool) != nil {
		return nil
	}
	return []*gke.Pool{{Name: gke.DefaultPool, Object: jsontree.Object{"locations": p.Stated["locations"]}, PerZone: p.Stated["initialNodeCount"]}}
}

// podRangeUsers returns those of some pools that are known to take addresses from a range.
func podRangeUsers(p *rulekit.Pass, own podRange, pools []*gke.Pool) (users []rangeUser) {
	c := p.Group.After
	clusterLimit := p.OfCluster("defaultMaxPodsConstraint.maxPodsPerNode")
	for _, pool := range pools {
		limit := cmp.Or(jsontree.Int(pool.Object, "maxPodsConstraint.maxPodsPerNode"), clusterLimit.Int())
		size := pool.Size(p.Address.Location)
		limitKnown := limit >= 1 && limit <= 512 && !jsontree.HasUnknown(pool.Object["maxPodsConstraint"])
		if size == nil || !limitKnown || podRangeOf(p, pool) != own {
			continue
		}
		const exactFit = "podCidrOverprovisionConfig.disable"
		perNode := 2 << bits.Len(uint(limit-1))
		if jsontree.Bool(jsontree.Get(pool.Object, "networkConfig"), exactFit) || jsontree.Bool(c.Object["ipAllocationPolicy"], exactFit) {
			perNode /= 2
		}
		written := c.Live || clusterLimit.Sure() || jsontree.Get(statedPool(p, pool), "maxPodsConstraint") != nil
		users = append(users, rangeUser{pool, size, perNode, size.Assumed || !written})
	}
	return users
}

// podRangeOf returns the range of a pool, or the cluster's for nil.
func podRangeOf(p *rulekit.Pass, pool *gke.Pool) podRange {
	c := p.Group.After
	clusterName := jsontree.String(c.Object, podRangeNamePath)
	shared := cmp.Or(secondaryRange(clusterSubnet(p), clusterName), jsontree.String(c.Object, podBlockPath), jsontree.String(c.Object, "clusterIpv4Cidr"))
	if pool != nil {
		stated := statedPool(p, pool)
		name, held := jsontree.String(pool.Object, poolRangeNamePath), jsontree.String(pool.Object, poolBlockPath)
		switch {
		case jsontree.Bool(stated, "networkConfig.createPodRange"):
			return podRange{"pool " + pool.Name, jsontree.String(stated, poolBlockPath)}
		case jsontree.IsUnknown(jsontree.Get(stated, poolRangeNamePath)):
			return podRange{}
		case name != "" && name != clusterName && held != shared:
			return podRange{name, cmp.Or(secondaryRange(clusterSubnet(p), name), held)}
		case name != "" && name != clusterName:
			return podRange{name, secondaryRange(clusterSubnet(p), name)}
		}
	}
	// GKE spreads new pools over additional ranges as it sees fit.
	if !c.Live && !jsontree.IsZero(jsontree.Get(c.Object, "ipAllocationPolicy.additionalPodRangesConfig.podRangeNames")) {
		return podRange{}
	}
	return podRange{cidr: shared}
}

// declarerOf returns the resource that declares a pool: its own, or else its cluster's, or nil.
func declarerOf(p *rulekit.Pass, pool *gke.Pool) *rulekit.Resource {
	type declarersKey struct{}
	declarers := rulekit.Shared(p.Group, declarersKey{}, func() map[string]*rulekit.Resource {
		byPool := map[string]*rulekit.Resource{}
		for _, resource := range slices.Backward(p.Group.Resources) {
			if resource.Stated != nil {
				byPool[resource.Address.Pool] = resource
			}
		}
		return byPool
	})
	if declarer := declarers[pool.Name]; declarer != nil {
		return declarer
	}
	return p.Cluster()
}

func statedPool(p *rulekit.Pass, pool *gke.Pool) jsontree.Object {
	if resource := declarerOf(p, pool); resource != nil && resource.Address.Pool != "" {
		return resource.Stated
	}
	return nil
}

// checkFit reports a full range once: on the largest pool that grows, or else on the largest.
func checkFit(p *rulekit.Pass, name string, addresses int, users []rangeUser) {
	var least, most, nodes int
	var assumed bool
	for _, user := range users {
		least += user.size.Min * user.perNode
		most += user.peak() * user.perNode
		nodes += user.peak()
		assumed = assumed || user.assumed
	}
	if most <= addresses {
		return
	}
	blame := func(user rangeUser) int {
		score := user.peak() * user.perNode
		old := p.Group.Before.Pool(user.pool.Name)
		if old == nil || old.Size(p.Address.Location) == nil || old.Size(p.Address.Location).Max < user.size.Max {
			score += most
		}
		if statedPool(p, user.pool) != nil {
			score += 2 * most
		}
		return score
	}
	slices.SortFunc(users, func(a, b rangeUser) int { return strings.Compare(a.pool.Name, b.pool.Name) })
	culprit := slices.MaxFunc(users, func(a, b rangeUser) int { return cmp.Compare(blame(a), blame(b)) })
	if declarerOf(p, culprit.pool) != p.Resource {
		return
	}
	room := strconv.Itoa(max(addresses, 0) / culprit.perNode)
	if slices.ContainsFunc(users, func(user rangeUser) bool { return user.perNode != culprit.perNode }) {
		room = fmt.Sprintf("%d of the %d addresses that they take", addresses, most)
	}
	path := "initialNodeCount"
	for _, limit := range [...]string{maxNodes, totalMaxNodes} {
		if jsontree.Int(p.Stated, limit) > 0 {
			path = limit
		}
	}
	if least > addresses {
		p.Report(path, "the pools do not fit even at their minimum: they reach %d nodes with surge, and %s holds %s", nodes, name, room).
			Given(rulekit.Fact{Assumed: assumed})
	} else {
		p.Report(path, "the pools reach %d nodes at their maximum with surge, and %s holds %s", nodes, name, room).AtMost(plan.Warning)
	}
}
