package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	provisioningOnPath = "autoscaling.enableNodeAutoprovisioning"
	limitsPath         = "autoscaling.resourceLimits"

	provisionsUpTo64 = `  clusterAutoscaling:
    enabled: true
    resourceLimits: [{resourceType: cpu, maximum: 64}, {resourceType: memory, maximum: 256}]
`
	cappedPool = cluster + provisionsUpTo64 + next + pool + "  nodeLocations: [europe-west1-b]\n  nodeConfig: {machineType: e2-standard-16}\n"
)

var provisioningRules = []rulekit.Rule{
	{
		Name: "auto-provisioning-limits", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "Node auto-provisioning lacks a usable limit on CPU or memory.",
		Explanation: "GKE refuses to turn it on without limits, unless the default compute class is on, and gcloud wants a maximum for both. " +
			"A limit is on cpu, on memory, or on an accelerator by its name.",
		Remedy:   "Add resource limits for cpu and memory, each with a maximum at or above its minimum.",
		Evidence: []string{providerIssues + "24232", providerIssues + "11589", gcloudSource},
		Failing:  rulekit.Example{Head: cluster + "  clusterAutoscaling: {enabled: true, resourceLimits: [{resourceType: cpu, maximum: 64}]}\n"},
		Passing:  rulekit.Example{Head: cluster + provisionsUpTo64},
		Check:    checkProvisioningLimits,
	},
	{
		Name: "cluster-limits-cap-pool", Severity: plan.Warning, Kind: gke.PoolKind, StandsAlone: true,
		Summary:     "The cluster's resource limits stop a pool short of its maximum.",
		Explanation: "The limits of node auto-provisioning count every pool in the cluster, not only those that it makes.",
		Remedy:      "Raise the cluster's resource limits to cover the pools, or lower the pool's maximum.",
		Evidence:    []string{apiDefinition, "https://github.com/sassoftware/viya4-iac-gcp/issues/56"},
		Failing:     rulekit.Example{Head: cappedPool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 6}\n"},
		Passing:     rulekit.Example{Head: cappedPool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 3}\n"},
		Check:       checkClusterLimits,
	},
}

func checkProvisioningLimits(p *rulekit.Pass) {
	if !jsontree.Bool(p.Stated, provisioningOnPath) || p.Own(autopilotPath).True() {
		return
	}
	held := p.Own(limitsPath)
	if jsontree.HasUnknown(held.Value) {
		return
	}
	limits := jsontree.List(held.Value, "")
	for i, limit := range limits {
		checkLimit(p, block{jsontree.Child(limit, ""), itemPath(limitsPath, i)})
	}
	missing := slices.DeleteFunc([]string{"cpu", "memory"}, func(resource string) bool { return maximumOf(limits, resource) > 0 })
	computeClass := p.Own("autoscaling.defaultComputeClassConfig.enabled")
	if len(missing) == 0 || !jsontree.IsZero(computeClass.Value) {
		return
	}
	// A cluster on which it was already on has limits, even if the files do not show them.
	alreadyOn := !p.IsNew() && p.Prior(provisioningOnPath).True()
	p.Report(provisioningOnPath, "node auto-provisioning is on, and %s has no maximum for %s", p.Name(limitsPath), alternatives(missing)).
		Given(rulekit.Fact{Assumed: alreadyOn || len(missing) == 1})
}

func checkLimit(p *rulekit.Pass, limit block) {
	resource, least, most := limit.text("resourceType"), limit.number("minimum"), limit.number("maximum")
	if most > 0 && least > most {
		p.Report(limit.at("minimum"), "the minimum of %s, %d, is above its maximum of %d", resource, least, most).AtMost(plan.Warning).
			Remedy("Lower the minimum, or raise the maximum.")
	}
	_, isGPU := machine.FindGPU(resource)
	if isGPU || slices.Contains([]string{"", "cpu", "memory"}, resource) || strings.HasPrefix(resource, "tpu") {
		return
	}
	report := p.Report(limit.at("resourceType"), "%q is not cpu, memory or the name of an accelerator that gkeplan knows", resource).
		Remedy("Name cpu, memory or an accelerator, such as nvidia-l4.")
	if strings.HasPrefix(resource, "nvidia-") {
		report.AtMost(plan.Warning)
	}
	if closest := cmp.Or(hint.Closest(resource, []string{"cpu", "memory"}), machine.ClosestGPU(resource)); closest != "" && resource != "gpu" {
		report.Remedy("Did you mean %s?", closest).Given(rulekit.Fact{Assumed: strings.EqualFold(closest, resource)})
	}
}

func maximumOf(limits []any, resource string) int {
	for _, limit := range limits {
		if jsontree.String(limit, "resourceType") == resource {
			return jsontree.Int(limit, "maximum")
		}
	}
	return 0
}

// checkClusterLimits reports a pool that passes a limit by itself. That all pools together could is
// often what the limit is for.
func checkClusterLimits(p *rulekit.Pass) {
	if p.Stated["autoscaling"] == nil || !p.OfCluster(provisioningOnPath).True() {
		return
	}
	own := block{object: p.Stated}
	path, nodes := totalMaxNodes, own.number(totalMaxNodes)
	if nodes == 0 {
		zones, _ := gke.Zones(p.After, p.Address.Location)
		path, nodes = maxNodes, own.number(maxNodes)*zones
	}
	name := p.Own("config.machineType").Text()
	shape, known := machine.ShapeOf(name)
	if !known {
		return
	}
	limits := jsontree.List(p.OfCluster(limitsPath).Value, "")
	for _, use := range [...]struct {
		resource string
		perNode  float64
	}{{"cpu", shape.VCPUs}, {"memory", shape.MemoryGiB}} {
		if most := maximumOf(limits, use.resource); most > 0 && use.perNode*float64(nodes) > float64(most) {
			p.Report(path, "%s allows %d nodes of %s, but %s has a maximum of %d for %s, which holds %d at most", p.Name(path), nodes, name,
				site{Pass: p}.nameOf(ofCluster(limitsPath)), most, use.resource, int(float64(most)/use.perNode))
			return
		}
	}
}
