package rules

import (
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

const (
	managedFieldsSource = connectorSource + "pkg/krmtotf/legacygcpmanagedfields.go"
	managedFieldsPage   = "https://cloud.google.com/config-connector/docs/concepts/managing-fields-externally"

	unsizedPool    = poolHeader + "  location: europe-west1\n  clusterRef: {name: main}\n"
	autoscaled     = "  autoscaling: {minNodeCount: 1, maxNodeCount: 5}\n"
	observability  = "  monitoringConfig:\n    advancedDatapathObservabilityConfig:\n    - enableMetrics: true\n"
	oneAccelerator = "  nodeConfig:\n    machineType: n1-standard-8\n    guestAccelerator:\n    - type: nvidia-tesla-t4\n"
	paused         = "apiVersion: core.cnrm.cloud.google.com/v1beta1\nkind: ConfigConnector\n" +
		"metadata: {name: configconnector.core.cnrm.cloud.google.com}\nspec: {mode: cluster, actuationMode: Paused}\n"
	// liveCluster is a live file that is open for more fields.
	liveCluster = "name: main\nlocation: europe-west1\ninitialNodeCount: 1\nshieldedNodes: {enabled: true}\nresourceLabels: {managed-by-cnrm: \"true\"}\n"
	livePool    = liveCluster + "nodePools:\n- name: apps\n  initialNodeCount: 3\n"
)

// reconcileRules are about what happens once an object is admitted. Planning reports them, by
// reconciling against the model of GKE.
var reconcileRules = []rulekit.Rule{
	{
		Name: ruleid.UpdateLoop.String(), Severity: plan.Error,
		Summary: "A value never reads back as written, so it is sent again forever.",
		Explanation: "GKE drops, rewrites or adds to some values. The controller sees a difference on every reconcile and " +
			"updates the resource, which can block other operations. It is a warning where GKE's value is assumed.",
		Remedy:   "Write the value as GKE returns it, or leave the field out.",
		Evidence: []string{connectorIssues + "1792", connectorIssues + "3798", connectorIssues + "7688"},
		Failing:  rulekit.Example{Head: cluster + observability + "      relayMode: DISABLED\n"},
		Passing:  rulekit.Example{Head: cluster + observability},
	},
	{
		Name: ruleid.ImmutableInGKE.String(), Severity: plan.Error,
		Summary: "An admitted manifest differs from GKE in a field that cannot be updated.",
		Explanation: "The webhook does not look inside lists of objects, and knows nothing of a resource that is adopted or " +
			"was changed by hand. The object then stays in UpdateFailed, and none of its other edits is sent.",
		Remedy:   "Write the value that GKE has, or declare a new resource.",
		Evidence: []string{connectorIssues + "568", connectorIssues + "8125", connectorIssues + "11911"},
		Failing:  rulekit.Example{Base: pool + oneAccelerator + "      count: 1\n", Head: pool + oneAccelerator + "      count: 2\n"},
		Passing:  rulekit.Example{Head: pool + oneAccelerator + "      count: 2\n"},
	},
	{
		Name: ruleid.ReconcileFails.String(), Severity: plan.Error,
		Summary:     "The controller gives up on the resource with an error.",
		Explanation: "Some combinations of fields pass validation and are refused only when the calls are made, or address something that does not exist.",
		Remedy:      "Correct the field that the message names.",
		Evidence:    []string{"https://github.com/hashicorp/terraform/issues/15002"},
		Failing:     rulekit.Example{Head: pool + "  nodeCount: 2\n"},
		Passing:     rulekit.Example{Head: unsizedPool + "  nodeCount: 2\n"},
	},
	{
		Name: ruleid.ClusterRefPath.String(), Severity: plan.Error,
		Summary:     "clusterRef.external holds a path instead of the cluster's name.",
		Explanation: "The pool is created, but is then looked up under a wrong name. Every later reconcile tries to create it again.",
		Remedy:      "Give the cluster's bare name, or use clusterRef.name.",
		Evidence:    []string{connectorIssues + "623"},
		Failing: rulekit.Example{Head: poolHeader + "  location: europe-west1\n  nodeCount: 1\n" +
			"  clusterRef: {external: projects/acme/locations/europe-west1/clusters/main}\n"},
		Passing: rulekit.Example{Head: poolHeader + "  location: europe-west1\n  nodeCount: 1\n  clusterRef: {external: main}\n"},
	},
	{
		Name: ruleid.ClusterNotReady.String(), Severity: plan.Warning,
		Summary:     "A pool waits for a cluster object that will not be ready.",
		Explanation: "A reference by name resolves only while its target is ready, so nothing is sent for the pool.",
		Remedy:      "Fix the finding on the cluster.",
		Evidence:    []string{referenceSource},
		Failing:     rulekit.Example{Head: cluster + "  networkingMode: VPC_NATIVE\n" + next + pool},
		Passing:     rulekit.Example{Head: bothKinds},
	},
	{
		Name: ruleid.RemovedFieldKept.String(), Severity: plan.Warning,
		Summary: "Removing a field sends nothing, and GKE keeps its value.",
		Explanation: "Config Connector takes a field that the manifest does not mention to be managed by someone else. " +
			"Terraform does so for the attributes whose value GKE may choose.",
		Remedy:   "Keep the field, and set it to the value that turns it off.",
		Evidence: []string{managedFieldsPage},
		Failing:  rulekit.Example{Base: cluster + "  enableLegacyAbac: true\n", Head: cluster},
		Passing:  rulekit.Example{Base: cluster + "  enableLegacyAbac: true\n", Head: cluster + "  enableLegacyAbac: false\n"},
	},
	{
		Name: ruleid.EditDoesNothing.String(), Severity: plan.Warning,
		Summary:     "An edit is accepted, but no call carries it.",
		Explanation: "The controller has no update for the field, or does not compare it. The resource looks up to date while GKE keeps the old value.",
		Remedy:      "Undo the edit, and make the change another way.",
		Evidence:    []string{connectorIssues + "4871"},
		Failing:     rulekit.Example{Base: cluster + "  nodeConfig: {tags: [web]}\n", Head: cluster + "  nodeConfig: {tags: [shop]}\n"},
		Passing:     rulekit.Example{Base: pool + "  nodeConfig: {tags: [web]}\n", Head: pool + "  nodeConfig: {tags: [shop]}\n"},
	},
	{
		Name: ruleid.IgnoredField.String(), Severity: plan.Warning,
		Summary: "An edit is to a field that server-side apply leaves to GKE.",
		Explanation: "Once the resource exists, Config Connector sends nodeCount beside autoscaling, version beside autoUpgrade and " +
			"a few other fields only if kubectl's last-applied annotation names them, which server-side apply does not write.",
		Remedy:   "Remove the field and make the change with gcloud. If the manifests are applied client-side, state that with --apply-mode.",
		Evidence: []string{managedFieldsSource},
		Failing:  rulekit.Example{Base: unsizedPool + autoscaled + "  nodeCount: 1\n", Head: unsizedPool + autoscaled + "  nodeCount: 2\n"},
		Passing:  rulekit.Example{Base: unsizedPool + "  nodeCount: 1\n", Head: unsizedPool + "  nodeCount: 2\n"},
	},
	{
		Name: ruleid.ApplyModeMatters.String(), Severity: plan.Info,
		Summary:     "The apply mode was not stated, and the plan depends on it.",
		Explanation: "The plan is for server-side apply. Client-side apply enforces some more fields, and one of them differs from GKE.",
		Remedy:      "State the mode with --apply-mode, or with applyMode in the config.",
		Evidence:    []string{managedFieldsSource},
		Failing:     rulekit.Example{Head: bothKinds, Live: livePool},
		Passing:     rulekit.Example{Head: bothKinds, Live: livePool, Config: "applyMode: server-side\n"},
	},
	{
		Name: ruleid.Drift.String(), Severity: plan.Warning,
		Summary:     "GKE differs from a field that this change does not edit.",
		Explanation: "The next reconcile or apply sends the declared value, with or without the change. If that keeps happening, this is the field behind it.",
		Remedy:      "If GKE's value is the right one, write it into the manifest or leave the field out.",
		Evidence:    []string{connectorIssues + "611"},
		Failing:     rulekit.Example{Head: cluster + "  releaseChannel: {channel: STABLE}\n", Live: liveCluster + "releaseChannel: {channel: RAPID}\n"},
		Passing:     rulekit.Example{Head: cluster + "  releaseChannel: {channel: STABLE}\n", Live: liveCluster + "releaseChannel: {channel: STABLE}\n"},
	},
	{
		Name: ruleid.ListOrder.String(), Severity: plan.Warning,
		Summary:     "A list differs from GKE's only in its order.",
		Explanation: "GKE treats the list as a set and may return it in its own order, while the controller compares it item by item and updates it again.",
		Remedy:      "List the items in the order in which GKE returns them, or leave the list out.",
		Evidence:    []string{providerIssues + "28688"},
		Failing: rulekit.Example{Head: cluster + "  loggingConfig: {enableComponents: [WORKLOADS, SYSTEM_COMPONENTS]}\n",
			Live: liveCluster + "loggingConfig: {componentConfig: {enableComponents: [SYSTEM_COMPONENTS, WORKLOADS]}}\n"},
		Passing: rulekit.Example{Head: cluster + "  loggingConfig: {enableComponents: [SYSTEM_COMPONENTS, WORKLOADS]}\n",
			Live: liveCluster + "loggingConfig: {componentConfig: {enableComponents: [SYSTEM_COMPONENTS, WORKLOADS]}}\n"},
	},
	{
		Name: ruleid.ManagedTwice.String(), Severity: plan.Error,
		Summary: "Two declarations manage one GKE resource.",
		Explanation: "Each reverts what the other sends, and removing either deletes the resource. It is a warning across " +
			"units, which may not both be deployed.",
		Remedy:   "Abandon and remove one of them, or give it another name or resourceID.",
		Evidence: []string{connectorSource + "pkg/managementconflict"},
		Failing: rulekit.Example{Head: cluster + next + "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerCluster\n" +
			"metadata:\n  name: second\n  annotations: {cnrm.cloud.google.com/project-id: acme}\n" + clusterSpec + "  resourceID: main\n"},
		Passing: rulekit.Example{Head: bothKinds},
	},
	{
		Name: ruleid.MovedBetweenUnits.String(), Severity: plan.Warning,
		Summary:     "An object moves from one deployment unit to another.",
		Explanation: "The two syncs run in no order. If the old one prunes the object, the GKE resource is deleted.",
		Remedy:      "Merge the abandon policy and your tool's prune protection first, and move the object in a later change. gkeplan migrate writes the steps for the abandon policy.",
		Evidence:    []string{connectorIssues + "6429"},
		Failing:     rulekit.Example{Base: "-- a/main.yaml --\n" + cluster, Head: "-- b/main.yaml --\n" + cluster, Config: "units: [{path: a}, {path: b}]\n"},
		Passing:     rulekit.Example{Base: "-- a/main.yaml --\n" + cluster, Head: "-- a/moved.yaml --\n" + cluster, Config: "units: [{path: a}, {path: b}]\n"},
	},
	{
		Name: ruleid.CallsDelayed.String(), Severity: plan.Warning,
		Summary: "The calls wait until someone resumes a sync, prunes, or ends a pause.",
		Explanation: "Merging sends nothing yet. The calls go out later, together with whatever else has been merged by then, " +
			"when someone who may not have seen this plan acts. The change that lets them through triggers this rule too.",
		Remedy:   "Tell whoever resumes it what will then be sent.",
		Evidence: []string{connectorSource + "docs/features/pause.md"},
		Failing:  rulekit.Example{Base: paused + next + cluster, Head: paused + next + cluster + "  enableLegacyAbac: true\n"},
		Passing:  rulekit.Example{Base: cluster, Head: paused + next + cluster},
	},
	{
		Name: ruleid.KeptBySync.String(), Severity: plan.Warning,
		Summary: "A setting keeps the GitOps tool from pruning or applying the object.",
		Explanation: "The plan follows the setting, and sends nothing. Where no sync object says which tool applies the files, every " +
			"tool's annotations count. An object that is not pruned stays in Kubernetes, and deleting it there later deletes the GKE resource.",
		Remedy:   "To let go of the resource safely, merge cnrm.cloud.google.com/deletion-policy: abandon first.",
		Evidence: []string{"https://github.com/argoproj/argo-cd/blob/master/docs/user-guide/sync-options.md"},
		Failing:  rulekit.Example{Base: cluster + next + annotatedPool + "    argocd.argoproj.io/sync-options: Prune=false\n" + poolSpec, Head: cluster},
		Passing:  rulekit.Example{Base: cluster + next + annotatedPool + "    cnrm.cloud.google.com/deletion-policy: abandon\n" + poolSpec, Head: cluster},
	},
}
