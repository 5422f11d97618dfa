package describe

import (
	"math"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/gke/prices"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// pricer turns clusters and pools into footprints.
type pricer struct {
	table    func() *prices.Table
	settings config.Prices
}

func (p pricer) basis() *plan.Prices {
	return &plan.Prices{Date: p.table().Date, File: p.settings.File, DiscountPercent: p.settings.DiscountPercent}
}

// billed applies the discount, and rounds to cents.
func (p pricer) billed(dollars float64) float64 {
	return math.Round(dollars*(100-p.settings.DiscountPercent)) / 100
}

// price gives a resource its footprint, and each of its changes a part of the difference.
func (p pricer) price(r *rulekit.Resource) {
	if r.Before == nil && r.After == nil {
		return
	}
	var total plan.Footprints
	if r.Address.Kind() == gke.ClusterKind {
		total = plan.Footprints{Before: p.ofCluster(r.Before), After: p.ofCluster(r.After)}
	}
	for _, pair := range r.Pools() {
		total = total.Plus(plan.Footprints{Before: p.ofPool(pair.Before, r.Address), After: p.ofPool(pair.After, r.Address)})
	}
	total = total.Plus(plan.Footprints{}) // which leaves no list nil
	total.UnpricedChange = len(total.After.Unpriced) > 0 && slices.ContainsFunc(r.Changes, resizes)
	r.Footprint = &total
	if r.Action == plan.Update {
		p.shareAmongChanges(r)
	}
}

// ofCluster is the footprint of a cluster without its pools.
func (p pricer) ofCluster(cluster jsontree.Object) plan.Footprint {
	if cluster == nil {
		return plan.Footprint{}
	}
	fee := p.billed(p.table().ClusterPerHour * prices.HoursPerMonth)
	footprint := plan.Footprint{USDPerMonth: plan.Range{Min: fee, Max: fee}}
	if jsontree.Bool(cluster, "autopilot.enabled") {
		footprint.Unpriced = append(footprint.Unpriced, "Autopilot's Pods")
	} else if jsontree.Bool(cluster, "autoscaling.enableNodeAutoprovisioning") {
		footprint.Unpriced = append(footprint.Unpriced, "auto-provisioned nodes")
	}
	if jsontree.String(cluster, "releaseChannel.channel") == "EXTENDED" {
		footprint.Unpriced = append(footprint.Unpriced, "the fee for extended support")
	}
	return footprint
}

func (p pricer) ofPool(pool *gke.Pool, owner gke.Address) plan.Footprint {
	if pool == nil || isGKEs(pool) {
		return plan.Footprint{}
	}
	return p.ofNodes(nodesOf(pool, owner.Location))
}

// isGKEs reports whether GKE made a pool by itself, so that its limits say nothing of its cost.
func isGKEs(pool *gke.Pool) bool { return jsontree.Bool(pool.Object, "autoscaling.autoprovisioned") }

func (p pricer) ofNodes(n nodes) plan.Footprint {
	if n.size == nil {
		return plan.Footprint{Unpriced: []string{"a pool whose size is not known"}, MachinesUnpriced: true}
	}
	times := func(each float64) plan.Range {
		return plan.Range{Min: each * float64(n.size.Min), Max: each * float64(n.size.Max)}
	}
	cost := p.costOfOne(n)
	dollars := times(cost.dollars)
	return plan.Footprint{
		VCPUs: times(n.shape.VCPUs), MemoryGiB: times(n.shape.MemoryGiB), GPUs: times(n.gpuCount()),
		USDPerMonth: plan.Range{Min: p.billed(dollars.Min), Max: p.billed(dollars.Max)},
		Unpriced:    cost.unpriced, MachinesUnpriced: cost.machineUnpriced,
	}
}

// nodeCost is one node's list price for a month.
type nodeCost struct {
	dollars         float64
	unpriced        []string
	machineUnpriced bool
}

func (c *nodeCost) add(what string, dollars float64, found bool) {
	c.dollars += dollars
	if !found {
		c.unpriced = append(c.unpriced, what)
	}
}

func (p pricer) costOfOne(n nodes) nodeCost {
	region, listed := p.table().Regions[n.region]
	if n.region == "" {
		return nodeCost{unpriced: []string{"nodes whose region is not known"}, machineUnpriced: true}
	}
	if !listed {
		return nodeCost{unpriced: []string{"nodes in " + n.region}, machineUnpriced: true}
	}
	var cost nodeCost
	cost.addMachine(n, region)
	cost.addDisk(n, region)
	for _, kind := range n.gpus {
		if !kind.builtIn {
			dollars, found := region.GPUs(kind.accelerator, kind.count, n.spot)
			cost.add(n.placed(kind.accelerator), dollars, found)
		}
	}
	dollars, found := region.LocalSSD(n.series, float64(n.attachedSSDs*machine.SSDSizeGiB), n.spot)
	cost.add(n.placed("Local SSD"), dollars, found)
	cost.add("GPUs or Local SSDs that are not known", 0, !n.partsUnknown)
	cost.unpriced = append(cost.unpriced, n.extras...)
	return cost
}

func (c *nodeCost) addMachine(n nodes, region prices.Region) {
	switch {
	case n.machineType == "":
		c.add("machines whose type is not known", 0, false)
	case n.spotUnknown:
		c.add("machines that may or may not be Spot", 0, false)
	default:
		dollars, found := region.Machine(n.machineType, n.spot)
		c.add(n.placed(n.machineType), dollars, found)
	}
	c.machineUnpriced = len(c.unpriced) > 0
}

func (c *nodeCost) addDisk(n nodes, region prices.Region) {
	if n.diskType == "" || n.diskGiB == 0 {
		c.add("boot disks whose type or size is not known", 0, false)
		return
	}
	dollars, found := region.Disk(n.diskType, n.diskGiB)
	c.add(n.diskType+" in "+n.region, dollars, found)
	if strings.HasPrefix(n.diskType, "hyperdisk") {
		c.add("Hyperdisk's IOPS and throughput", 0, false)
	}
}

// placed names a part as a price list would, such as "Spot n2-standard-4 in europe-west1".
func (n nodes) placed(part string) string {
	if n.spot {
		part = "Spot " + part
	}
	return part + " in " + n.region
}
