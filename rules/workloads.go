package rules

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/workloads"
)

const (
	shopDeployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\nspec:\n  template:\n    metadata: {labels: {app: shop}}\n" +
		"    spec:\n      containers: [{name: shop, image: shop}]\n      nodeSelector: {team: web}\n"
	shopAccount = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: default\n" +
		"  annotations: {iam.gke.io/gcp-service-account: shop@acme.iam.gserviceaccount.com}\n"
	shopBudget  = "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: shop}\nspec:\n  selector: {matchLabels: {app: shop}}\n"
	shopIngress = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: shop}\n"

	webPool      = identityCluster + pool + webLabel
	ubuntuPool   = identityCluster + pool + "  nodeConfig: {labels: {team: web}, imageType: UBUNTU_CONTAINERD}\n"
	noBalancing  = "  addonsConfig: {httpLoadBalancing: {disabled: true}}\n"
	workloadsDir = "workloads/main"
)

// running is an example in which some objects run on the cluster at both revisions.
func running(objects, base, head string) rulekit.Example {
	archive := func(gke string) string {
		return "-- gke.yaml --\n" + gke + "-- " + workloadsDir + "/shop.yaml --\n" + objects
	}
	return rulekit.Example{Base: archive(base), Head: archive(head)}
}

func flowSchema(version string) string {
	return "apiVersion: flowcontrol.apiserver.k8s.io/" + version + "\nkind: FlowSchema\nmetadata: {name: robots}\n"
}

// workloadRules compare the rendered workloads with the simulated cluster. Package workloads finds what they report.
var workloadRules = []rulekit.Rule{
	{
		Name: ruleid.WorkloadStranded.String(), Severity: plan.Warning, StandsAlone: true, Reads: workloads.Pods,
		Summary: "A workload had a pool to run on, or is new, and has none after the change.",
		Explanation: "Its Pods stay Pending. Those that run now go on until their node does, or until they are next replaced. " +
			"A pool fits if it meets the Pod's node selector and required affinity, the Pod tolerates its taints, a node is large " +
			"enough, and it can attach the Pod's volumes. Allowing the deletion of a pool does not accept this finding.",
		Remedy:   "Give the workload a pool that fits, or change what it asks for, before or with this change.",
		Evidence: []string{gkeDocs + "concepts/node-pools", gkeDocs + "concepts/plan-node-sizes"},
		Failing:  running(shopDeployment, webPool, identityCluster+pool+"  nodeConfig: {labels: {team: shop}}\n"),
		Passing:  running(shopDeployment, webPool, identityCluster+pool+"  nodeConfig: {labels: {team: web, tier: gold}}\n"),
	},
	{
		Name: ruleid.BudgetBlocksDrain.String(), Severity: plan.Warning, StandsAlone: true, Reads: slices.Concat(workloads.Pods, workloads.Budgets),
		Summary: "Nodes are recreated under a PodDisruptionBudget that allows no eviction.",
		Explanation: "GKE waits an hour at each node that has such a Pod, and then evicts it anyway. It is a notice if the workload " +
			"may be on a pool that the change leaves alone.",
		Remedy:   "Add a replica, or let the budget allow one eviction, before this change.",
		Evidence: []string{gkeDocs + "concepts/node-pool-upgrade-strategies"},
		Failing:  running(shopDeployment+next+shopBudget+"  minAvailable: 1\n", webPool, ubuntuPool),
		Passing:  running(shopDeployment+next+shopBudget+"  maxUnavailable: 1\n", webPool, ubuntuPool),
	},
	{
		Name: ruleid.WorkloadLosesIdentity.String(), Severity: plan.Warning, StandsAlone: true, Reads: slices.Concat(workloads.Pods, workloads.Identities),
		Summary: "A workload's nodes stop giving it the Google account that its ServiceAccount names.",
		Explanation: "Without GKE's metadata server, Pods call Google's APIs as the node's service account. Only the annotation " +
			"iam.gke.io/gcp-service-account is seen: a role that is granted to the ServiceAccount itself leaves no mark in the manifests.",
		Remedy:   "Keep the pool on GKE_METADATA, or move the workload to one that is.",
		Evidence: []string{gkeDocs + "how-to/workload-identity"},
		Failing: running(shopDeployment+next+shopAccount, webPool,
			identityCluster+pool+"  nodeConfig: {labels: {team: web}, workloadMetadataConfig: {mode: GCE_METADATA}}\n"),
		Passing: running(shopDeployment+next+shopAccount, webPool, ubuntuPool),
	},
	{
		Name: ruleid.AddonInUse.String(), Severity: plan.Warning, StandsAlone: true, Reads: slices.Concat(workloads.Pods, workloads.Served),
		Summary: "An object relies on an add-on that the change turns off.",
		Explanation: "Pods on a driver's volumes do not start, Ingresses and Gateways are not served, and NetworkPolicies have no " +
			"effect unless the cluster runs Dataplane V2. For the Gateway API, managed Prometheus, and the drivers other than " +
			"those of Persistent Disk and Filestore, this is inferred, and no page of GKE's was found to say it.",
		Remedy:   "Remove or move what uses the add-on first.",
		Evidence: []string{gkeDocs + "how-to/persistent-volumes/gce-pd-csi-driver", gkeDocs + "concepts/ingress"},
		Failing:  running(shopIngress, cluster, cluster+noBalancing),
		Passing:  running(shopIngress+"spec: {ingressClassName: nginx}\n", cluster, cluster+noBalancing),
	},
	{
		Name: ruleid.APIRemoved.String(), Severity: plan.Warning, StandsAlone: true, Reads: workloads.Retired,
		Summary:     "An upgrade removes the API version that a manifest is written in.",
		Explanation: "The object stays, but applying its manifest fails. GKE pauses only its own automatic upgrades for this.",
		Remedy:      "Move the manifest to the current version of its API before the upgrade.",
		Evidence:    []string{gkeDocs + "deprecations"},
		Failing:     running(flowSchema("v1beta3"), cluster+"  minMasterVersion: '1.31'\n", cluster+"  minMasterVersion: '1.32'\n"),
		Passing:     running(flowSchema("v1"), cluster+"  minMasterVersion: '1.31'\n", cluster+"  minMasterVersion: '1.32'\n"),
	},
}
