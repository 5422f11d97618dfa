package rules

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

var sizingRules = []rulekit.Rule{
	{
		Name: "autoscaling-limits", Severity: plan.Error,
		Summary: "A pool's autoscaling limits contradict each other.",
		Explanation: "The limits are either per zone or totals, never both. The minimum is at least 0 and at most the maximum. " +
			"Flex-start does not work with the BALANCED location policy.",
		Remedy:   "Give one pair of limits, with the minimum at or below the maximum.",
		Evidence: []string{apiDefinition, autoscalerPage},
		Failing:  rulekit.Example{Head: pool + "  autoscaling: {minNodeCount: 1, totalMaxNodeCount: 9}\n"},
		Passing:  rulekit.Example{Head: pool + "  autoscaling: {totalMinNodeCount: 3, totalMaxNodeCount: 9}\n"},
		Check:    onPoolsAsTheyWillBe("autoscaling", checkAutoscaling),
	},
	{
		Name: "size-outside-limits", Severity: plan.Info,
		Summary: "A pool starts outside its autoscaling limits, or is outside them when it gets them.",
		Explanation: "The autoscaler does not move a pool into its limits. Below the minimum it adds nodes only for pending Pods, " +
			"and above the maximum it removes only underused nodes.",
		Remedy:   "Start the pool at a size within its limits.",
		Evidence: []string{autoscalerPage},
		Failing:  rulekit.Example{Head: pool + "  autoscaling: {minNodeCount: 3, maxNodeCount: 9}\n"},
		Passing:  rulekit.Example{Head: pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 9}\n"},
		Check: onPools(func(p *rulekit.Pass, pool block) {
			count, least, most := pool.number("initialNodeCount"), pool.number(minNodes), pool.number(maxNodes)
			getsLimits := p.Address.Pool != "" && isUpdated(p, "autoscaling") && !jsontree.Bool(p.Before, "autoscaling.enabled")
			if getsLimits {
				count = jsontree.Int(p.Group.After.Pool(p.Address.Pool).PerZone, "")
			}
			hasLimits := most > 0 && least <= most
			outside := count > 0 && (count < least || count > most)
			if (p.IsNew() || getsLimits) && hasLimits && outside {
				p.Report(pool.at("initialNodeCount"), "the pool starts at %d per zone, and the autoscaler will not move it into its limits of %d to %d", count, least, most)
			}
		}),
	},
	{
		Name: "too-many-nodes", Severity: plan.Error,
		Summary:     "A pool or a cluster is larger than GKE allows.",
		Explanation: "A pool has at most 1,000 nodes in each zone, or 2,000 of TPUs, and a Standard cluster 65,000. A maximum above that gives a warning.",
		Remedy:      "Split the pool, or spread it over more zones.",
		Evidence:    []string{quotasPage},
		Failing:     rulekit.Example{Head: poolHeader + "  location: europe-west1\n  clusterRef: {name: main}\n  initialNodeCount: 1500\n"},
		Passing:     rulekit.Example{Head: pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 1000}\n"},
		Check: func(p *rulekit.Pass) {
			checkPoolSizes(p)
			checkClusterSize(p)
		},
	},
	{
		Name: "default-pool-size", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "A new Standard cluster has no first pool, or describes it twice.",
		Explanation: "Before 1.36.4, GKE creates a cluster with either an initial node count of at least 1 or a list of pools, even if the default pool " +
			"is then removed. A missing count is a warning without live state, since the cluster may exist already.",
		Remedy:   "Set the initial node count to 1.",
		Evidence: []string{apiDefinition, providerDocs},
		Failing:  rulekit.Example{Head: clusterHeader + "  location: europe-west1\n  initialNodeCount: 0\n"},
		Passing:  rulekit.Example{Head: autopilot},
		Check:    checkDefaultPool,
	},
	{
		Name: "surge-settings", Severity: plan.Warning,
		Summary:     "The surge settings allow no node, or too many, to be upgraded at a time.",
		Explanation: "The surge and the number unavailable add up to the nodes upgraded at once: at least 1 and at most 100.",
		Remedy:      "Choose values whose sum is from 1 to 100.",
		Evidence:    []string{gkeDocs + "concepts/node-pool-upgrade-strategies", providerIssues + "17164"},
		Failing:     rulekit.Example{Head: pool + "  upgradeSettings: {maxSurge: 0, maxUnavailable: 0}\n"},
		Passing:     rulekit.Example{Head: pool + "  upgradeSettings: {maxSurge: 20, maxUnavailable: 10}\n"},
		Check: func(p *rulekit.Pass) {
			checkPoolSurge(p)
			if defaults := jsontree.Child(p.Stated, provisioningPath); defaults != nil {
				checkSurge(p, block{defaults, provisioningPath})
			}
		},
	},
}

const (
	minNodes      = "autoscaling.minNodeCount"
	maxNodes      = "autoscaling.maxNodeCount"
	totalMinNodes = "autoscaling.totalMinNodeCount"
	totalMaxNodes = "autoscaling.totalMaxNodeCount"
)

func checkAutoscaling(p *rulekit.Pass, pool block) {
	if pool.get("autoscaling") == nil {
		return
	}
	low, high := minNodes, maxNodes
	if pool.number(totalMinNodes) != 0 || pool.number(totalMaxNodes) != 0 {
		low, high = totalMinNodes, totalMaxNodes
		if pool.number(minNodes) != 0 || pool.number(maxNodes) != 0 {
			path := high
			if pool.number(high) == 0 {
				path = low
			}
			report := p.Report(pool.at(path), "%s cannot be combined with limits per zone", p.Name(pool.at(path)))
			if !p.Written(pool.at(minNodes)) && !p.Written(pool.at(maxNodes)) {
				report.Given(p.Own(maxNodes)).Remedy("The pool keeps the limits per zone that it has, so set both of those to 0.")
			}
			return
		}
	}
	least, most := pool.number(low), pool.number(high)
	switch {
	case least < 0:
		p.Report(pool.at(low), "%s is negative", p.Name(pool.at(low)))
	case most < 0:
		p.Report(pool.at(high), "%s is negative", p.Name(pool.at(high)))
	case least > most && p.Written(pool.at(high)):
		p.Report(pool.at(low), "%s is %d, above the maximum of %d", p.Name(pool.at(low)), least, most).Given(rulekit.Fact{Value: pool.get(high)})
	case least > most:
		// A pool that exists keeps the maximum that it has.
		if held := p.Own(high); least > held.Int() {
			p.Report(pool.at(low), "%s is %d, and %s is not set", p.Name(pool.at(low)), least, p.Name(pool.at(high))).Given(held)
		}
	}
	if pool.text("autoscaling.locationPolicy") == "BALANCED" && pool.get("config.flexStart") == true {
		p.Report(pool.at("autoscaling.locationPolicy"), "flex-start does not support the BALANCED location policy").Remedy("Use the policy ANY.")
	}
}

func checkClusterSize(p *rulekit.Pass) {
	const most = 65000
	if p.Address.Kind() != gke.ClusterKind {
		return
	}
	capacity := gke.CapacityOf(p.Address, nil, p.Group.After)
	if capacity != nil && capacity.After != nil && capacity.After.Max > most {
		p.ReportField("", "the pools may grow to %d nodes, and GKE allows %d in a cluster", capacity.After.Max, most).AtMost(plan.Warning)
	}
}

var checkPoolSizes = onPools(checkPoolSize)

func checkPoolSize(p *rulekit.Pass, pool block) {
	most := 1000
	if machine.IsTPU(pool.text("config.machineType")) {
		most = 2000
	}
	if count := pool.number("initialNodeCount"); count > most {
		p.Report(pool.at("initialNodeCount"), "the pool has %d nodes per zone, and GKE allows %d", count, most)
	} else if count := pool.number(maxNodes); count > most {
		p.Report(pool.at(maxNodes), "the pool may grow to %d nodes per zone, and GKE allows %d", count, most).AtMost(plan.Warning)
	}
}

func checkDefaultPool(p *rulekit.Pass) {
	const count = "initialNodeCount"
	if !p.IsNew() || !jsontree.IsZero(jsontree.Get(p.Stated, autopilotPath)) {
		return
	}
	if jsontree.IsZero(p.Stated["nodePools"]) {
		if jsontree.IsZero(p.Stated[count]) {
			reportNoFirstPool(p, count)
		}
		return
	}
	for _, path := range [...]string{count, "nodeConfig"} {
		if !jsontree.IsZero(p.Stated[path]) && p.Written(path) {
			p.Report(path, "%s cannot be combined with %s", p.Name(path), p.Name("nodePools")).
				Given(rulekit.Fact{Value: p.Stated["nodePools"]}).Remedy("Describe the nodes in the pools only.")
		}
	}
}

// firstWithoutPools is the version from which a cluster can be created with no pool, by a notice of the provider's.
var firstWithoutPools = gke.Version{Major: 1, Minor: 36, Patch: 4, Build: 1469000}

func reportNoFirstPool(p *rulekit.Pass, countPath string) {
	version, known := readVersion(jsontree.String(p.Stated, minMasterPath))
	if known && version.Compare(firstWithoutPools) >= 0 {
		return
	}
	mayExist := !p.Written(countPath) && p.Group.Live == nil
	mayBeLater := !known && jsontree.Get(p.Stated, channelPath) == "RAPID"
	p.Report(countPath, "before 1.36.4, GKE creates a Standard cluster only with %s of at least 1", p.Name(countPath)).
		Given(rulekit.Fact{Assumed: mayExist || mayBeLater})
}

var checkPoolSurge = onPoolsAsTheyWillBe("upgradeSettings", checkSurge)

func checkSurge(p *rulekit.Pass, parent block) {
	const surgePath, unavailablePath = "upgradeSettings.maxSurge", "upgradeSettings.maxUnavailable"
	if parent.get("upgradeSettings") == nil || parent.text("upgradeSettings.strategy") == "BLUE_GREEN" {
		return
	}
	most := 100
	if p.OfCluster(autopilotPath).True() {
		most = 20
	}
	sum := parent.number(surgePath) + parent.number(unavailablePath)
	switch {
	case sum > most:
		p.Report(parent.at(surgePath), "%s and %s add up to %d, and GKE upgrades at most %d nodes at a time",
			p.Name(parent.at(surgePath)), p.Name(parent.at(unavailablePath)), sum, most)
	case sum == 0 && p.Written(parent.at(surgePath)) && !jsontree.HasUnknown(parent.get("upgradeSettings")):
		p.Report(parent.at(surgePath), "%s and %s are both 0, so no node can be upgraded", p.Name(parent.at(surgePath)), p.Name(parent.at(unavailablePath)))
	}
}
