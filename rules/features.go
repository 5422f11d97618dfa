package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	workloadIdentityOn = "  workloadIdentityConfig: {workloadPool: acme.svc.id.goog}\n"
	metadataServerOn   = "  nodeConfig: {workloadMetadataConfig: {mode: GKE_METADATA}}\n"
	identityPage       = gkeDocs + "how-to/workload-identity"
)

var featureRules = []rulekit.Rule{
	{
		Name: "pool-on-autopilot", Severity: plan.Error, Kind: gke.PoolKind,
		Summary:     "A node pool is declared for an Autopilot cluster.",
		Explanation: "Autopilot makes and removes its own pools, and takes none from users.",
		Remedy:      "Remove the pool and ask for the hardware in the Pods' specs, or use a Standard cluster.",
		Evidence:    []string{autopilotPage},
		Failing:     rulekit.Example{Head: autopilot + next + pool},
		Passing:     rulekit.Example{Head: cluster + next + pool},
		Check: func(p *rulekit.Pass) {
			if mode := p.OfCluster(autopilotPath); mode.True() {
				p.ReportField(p.Traits.ClusterField, "the cluster %s is an Autopilot cluster, which takes no node pools", p.Address.Cluster).Given(mode)
			}
		},
	},
	{
		Name: "autopilot-conflict", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "An Autopilot cluster has a setting that Autopilot does not offer.",
		Explanation: "Autopilot clusters are regional, are in the Rapid, Regular or Stable channel, and keep many features always on. " +
			"Turning such a feature on again is harmless, and is not reported.",
		Remedy:   "Remove the setting, or use a Standard cluster.",
		Evidence: []string{autopilotPage, channelsPage, autoscalerPage},
		Failing:  rulekit.Example{Head: clusterHeader + "  location: europe-west1-b\n  enableAutopilot: true\n"},
		Passing:  rulekit.Example{Head: autopilot + "  addonsConfig: {dnsCacheConfig: {enabled: true}}\n"},
		Check:    checkAutopilot, Constraints: autopilotConflicts.list,
	},
	{
		Name: "needs-workload-identity", Severity: plan.Error,
		Summary:     "Nodes use the GKE metadata server, and the cluster has no Workload Identity.",
		Explanation: "GKE refuses the mode GKE_METADATA until the cluster has a workload pool.",
		Remedy:      "Give the cluster the workload pool PROJECT.svc.id.goog.",
		Evidence:    []string{identityPage, apiDefinition},
		Failing:     rulekit.Example{Head: cluster + next + pool + metadataServerOn},
		Passing:     rulekit.Example{Head: cluster + workloadIdentityOn + next + pool + metadataServerOn},
		Check:       identityNeeds.check, Constraints: identityNeeds.list,
	},
	{
		Name: "workload-pool-name", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary:     "The workload pool is not the project's.",
		Explanation: "The pool is the project's ID followed by .svc.id.goog. Another form is an error, and another project's pool a warning.",
		Remedy:      "Write PROJECT.svc.id.goog, with the ID of the cluster's project.",
		Evidence:    []string{identityPage},
		Failing:     rulekit.Example{Head: cluster + "  workloadIdentityConfig: {workloadPool: acme}\n"},
		Passing:     rulekit.Example{Head: cluster + workloadIdentityOn},
		Check: func(p *rulekit.Pass) {
			name, own := jsontree.String(p.Stated, workloadPoolPath), p.Address.Project
			project, valid := strings.CutSuffix(name, ".svc.id.goog")
			if name != "" && !valid {
				p.Report(workloadPoolPath, "the workload pool %q does not end in .svc.id.goog", name)
			} else if name != "" && project != own && isRFC1035(own) {
				p.Report(workloadPoolPath, "the workload pool %q is not that of the cluster's project, %s", name, own).AtMost(plan.Warning)
			}
		},
	},
	{
		Name: "missing-prerequisite", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary:     "A feature is on, and one that it needs is not.",
		Explanation: "It is an error where GKE's refusal is known, and a warning where only a page or one of Google's clients states the need.",
		Remedy:      "Turn on what the feature needs, or remove the feature.",
		Evidence:    []string{aliasIPsPage, gcloudSource, "https://github.com/GoogleCloudPlatform/cloud-foundation-fabric"},
		Failing:     rulekit.Example{Head: cluster + "  ipAllocationPolicy: {stackType: IPV4_IPV6}\n"},
		Passing:     rulekit.Example{Head: cluster + "  ipAllocationPolicy: {stackType: IPV4_IPV6}\n  datapathProvider: ADVANCED_DATAPATH\n"},
		Check:       prerequisites.check, Constraints: prerequisites.list,
	},
	{
		Name: "conflicting-features", Severity: plan.Error,
		Summary:     "Two features of a cluster do not go together.",
		Explanation: "The default pool counts, even where it is removed straight after the cluster is created.",
		Remedy:      "Keep one of the two.",
		Evidence:    []string{moduleIssues + "790", interNodePage},
		Failing:     rulekit.Example{Head: cluster + "  enableKubernetesAlpha: true\n"},
		Passing:     rulekit.Example{Head: cluster},
		Check:       featureConflicts.check, Constraints: featureConflicts.list,
	},
	{
		Name: "removed-feature", Severity: plan.Error,
		Summary: "A feature is on that GKE has removed or is removing.",
		Explanation: "It is an error where GKE's refusal has been quoted. GKE may ignore the others, and either way the feature will not be there. " +
			"Cgroup v1 is refused from 1.35, and is a warning before that.",
		Remedy:   "Remove the field, or move to the feature's successor.",
		Evidence: []string{deprecationsPage, apiDefinition, channelsPage},
		Failing:  rulekit.Example{Head: cluster + "  podSecurityPolicyConfig: {enabled: true}\n"},
		Passing:  rulekit.Example{Head: cluster + "  podSecurityPolicyConfig: {enabled: false}\n"},
		Check:    checkRemoved, Constraints: removedFeatures.list,
	},
}

func checkAutopilot(p *rulekit.Pass) {
	mode := p.Own(autopilotPath)
	if !mode.True() {
		return
	}
	if gke.IsZone(p.Address.Location) {
		p.Report("location", "Autopilot clusters are regional, and the location %s is a zone", p.Address.Location).
			Given(mode).Remedy("Use the region %s.", gke.Region(p.Address.Location))
	}
	autopilotConflicts.check(p)
	logs := jsontree.List(p.Stated, logsPath)
	if len(logs) > 0 && !slices.Contains(logs, "WORKLOADS") && !jsontree.HasUnknown(logs) {
		p.Report(logsPath, "Autopilot always collects workload logs, and %s leaves out WORKLOADS", p.Name(logsPath)).
			AtMost(plan.Warning).Remedy("Add WORKLOADS to the list.")
	}
	for _, path := range [...]string{logsPath, metricsPath} {
		// A request that has the block and no components turns collection off.
		components, _ := jsontree.Split(path)
		if p.IsNew() && jsontree.Get(p.Stated, components) != nil && jsontree.IsZero(jsontree.Get(p.Stated, path)) {
			p.Report(path, "%s is empty, which turns off what Autopilot always collects", p.Name(path)).
				AtMost(plan.Warning).Remedy("List at least SYSTEM_COMPONENTS.")
		}
	}
}

func checkRemoved(p *rulekit.Pass) {
	removedFeatures.check(p)
	checkRemovedFromNodes(p)
	checkCgroupMode(p, block{object: p.Stated}, "nodePoolAutoConfig.linuxNodeConfig.cgroupMode")
}

var checkRemovedFromNodes = onNodes(func(p *rulekit.Pass, nodes block) {
	checkCgroupMode(p, nodes, "linuxNodeConfig.cgroupMode")
	for i, gpu := range jsontree.List(nodes.object, "accelerators") {
		if jsontree.String(gpu, "acceleratorType") == "nvidia-tesla-p100" {
			p.Report(itemPath(nodes.at("accelerators"), i)+".acceleratorType", "support for P100 GPUs ended on 2026-09-15").
				AtMost(plan.Warning).Remedy("Choose another GPU.")
		}
	}
})

// firstWithoutCgroupV1 is the minor version from which the provider's acceptance tests expect a refusal.
const firstWithoutCgroupV1 = 35

func checkCgroupMode(p *rulekit.Pass, parent block, key string) {
	if parent.get(key) != "CGROUP_MODE_V1" {
		return
	}
	path := parent.at(key)
	version, known := readVersion(cmp.Or(jsontree.String(p.Stated, "version"), p.OfCluster(masterPath).Text()))
	// The Rapid channel offers nothing older.
	tooLate := version.Minor >= firstWithoutCgroupV1 || !known && p.OfCluster(channelPath).Value == "RAPID"
	sent := p.IsNew() || isEdited(p, path)
	if tooLate && sent {
		p.Report(path, "%s is CGROUP_MODE_V1, which GKE refuses from 1.%d", p.Name(path), firstWithoutCgroupV1).Remedy("Use CGROUP_MODE_V2.")
		return
	}
	p.Report(path, "%s: cgroup v1 is deprecated, and GKE refuses it from 1.%d", p.Name(path), firstWithoutCgroupV1).
		AtMost(plan.Warning).Remedy("Use CGROUP_MODE_V2.")
}
