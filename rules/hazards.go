package rules

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
)

const (
	poolUpdatePage = gkeDocs + "how-to/update-existing-nodepools"

	officeOnly      = "  masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: 198.51.100.0/24}]}\n"
	identityCluster = cluster + "  workloadIdentityConfig: {workloadPool: acme.svc.id.goog}\n" + next
	nodeIdentity    = "  nodeConfig: {workloadMetadataConfig: {mode: GCE_METADATA}}\n"
	podIdentity     = "  nodeConfig: {workloadMetadataConfig: {mode: GKE_METADATA}}\n"
	webLabel        = "  nodeConfig: {labels: {team: web}}\n"
)

// hazardRules are about what a change does to workloads that no call states. Each compares GKE's
// objects around the change, so an edit that is never sent draws none of them.
var hazardRules = []rulekit.Rule{
	{
		Name: "capacity-collapses", Severity: plan.Warning, StandsAlone: true,
		Summary: "A pool's maximum or minimum falls by more than half.",
		Explanation: "The call is harmless by itself. But under a low maximum Pods stay pending at the next peak, and under a low " +
			"minimum the autoscaler removes the spare nodes. Limits are per zone, unless they are totals.",
		Remedy:   "Check the number, and that the workloads fit in what is left.",
		Evidence: []string{autoscalerPage},
		Failing: rulekit.Example{Base: pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 60}\n",
			Head: pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 6}\n"},
		Passing: rulekit.Example{Base: pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 60}\n",
			Head: pool + "  autoscaling: {minNodeCount: 1, maxNodeCount: 40}\n"},
		Check: onUpdatedPools(checkCollapse),
	},
	{
		Name: "endpoint-opened", Severity: plan.Warning, StandsAlone: true, Kind: gke.ClusterKind,
		Summary: "A change opens the Kubernetes API to the internet.",
		Explanation: "The public endpoint was off, or limited to some networks, and now anyone can reach it. Only authentication " +
			"is left. A network wider than /8 counts as the internet.",
		Remedy:   "Authorize only the networks that need the API.",
		Evidence: []string{isolationPage},
		Failing:  rulekit.Example{Base: cluster + officeOnly, Head: cluster + "  masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: 0.0.0.0/0}]}\n"},
		Passing:  rulekit.Example{Base: cluster + officeOnly, Head: cluster + "  masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: 203.0.113.0/24}]}\n"},
		Check:    checkOpenedEndpoint,
	},
	{
		Name: "pod-identity-changes", Severity: plan.Warning, StandsAlone: true,
		Summary: "Running Pods lose the identity with which they call Google's APIs.",
		Explanation: "A pool that turns to GKE_METADATA hides the node's service account from its Pods at once. One that turns " +
			"back, or a cluster that loses its workload pool, takes away the Pods' own identities.",
		Remedy:   "Grant the new identity what the workloads need first, or move them to a new pool one by one.",
		Evidence: []string{gkeDocs + "how-to/workload-identity"},
		Failing:  rulekit.Example{Base: identityCluster + pool + nodeIdentity, Head: identityCluster + pool + podIdentity},
		Passing:  rulekit.Example{Base: cluster + next + pool, Head: identityCluster + pool},
		Check: func(p *rulekit.Pass) {
			onUpdatedPools(checkMetadataMode)(p)
			checkWorkloadPool(p)
		},
	},
	{
		Name: "node-label-removed", Severity: plan.Warning, StandsAlone: true,
		Summary: "A pool's nodes lose a label that workloads may select on.",
		Explanation: "Running Pods stay, but one that selects the label is not scheduled there again. It is a warning if the label goes " +
			"from the last pool that has it, and either its key goes too or a workload in the repository selects it. Otherwise it is a notice.",
		Remedy:   "Move the workloads' selectors to another label first.",
		Evidence: []string{poolUpdatePage},
		Failing:  rulekit.Example{Base: pool + webLabel, Head: pool + "  nodeConfig: {labels: {tier: gold}}\n"},
		Passing:  rulekit.Example{Base: pool + webLabel, Head: pool + "  nodeConfig: {labels: {team: web, tier: gold}}\n"},
		Check:    onUpdatedPools(checkLostLabels),
	},
	{
		Name: "taint-changed", Severity: plan.Warning, StandsAlone: true,
		Summary: "A running pool gains a taint that keeps Pods away, or loses one.",
		Explanation: "NO_EXECUTE evicts every Pod that does not tolerate it at once, and NO_SCHEDULE keeps such Pods from coming " +
			"back. A taint that goes lets any Pod onto the nodes, which is a notice.",
		Remedy:   "Give the workloads that belong there the toleration first.",
		Evidence: []string{poolUpdatePage},
		Failing:  rulekit.Example{Base: pool + webLabel, Head: pool + "  nodeConfig: {labels: {team: web}, taint: [{key: team, value: web, effect: NO_EXECUTE}]}\n"},
		Passing:  rulekit.Example{Base: pool + webLabel, Head: pool + "  nodeConfig: {labels: {team: web}, taint: [{key: team, value: web, effect: PREFER_NO_SCHEDULE}]}\n"},
		Check:    onUpdatedPools(checkChangedTaints),
	},
	{
		Name: "addon-turned-off", Severity: plan.Warning, StandsAlone: true, Kind: gke.ClusterKind,
		Summary:     "A change turns off an add-on that workloads rely on.",
		Explanation: "No node is recreated, but the controller or the driver goes, and what uses it stops being served.",
		Remedy:      "Check that no workload still uses it.",
		Evidence:    []string{apiDefinition},
		Failing: rulekit.Example{Base: cluster + "  addonsConfig: {gcsFuseCsiDriverConfig: {enabled: true}}\n",
			Head: cluster + "  addonsConfig: {gcsFuseCsiDriverConfig: {enabled: false}}\n"},
		Passing: rulekit.Example{Base: cluster, Head: cluster + "  addonsConfig: {gcsFuseCsiDriverConfig: {enabled: true}}\n"},
		Check:   checkAddonsTurnedOff,
	},
}
