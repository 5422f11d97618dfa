package rules

import (
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

const (
	connectorSource = "https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/cdb85ecf17/"
	webhookSource   = connectorSource + "pkg/webhook/immutable_fields_validator.go"
	referenceSource = connectorSource + "pkg/krmtotf/references.go"
	schemaSource    = connectorSource + "config/servicemappings/container.yaml"

	// annotatedCluster and annotatedPool end inside their annotations; clusterSpec and poolSpec follow.
	annotatedCluster = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerCluster\nmetadata:\n  name: main\n" +
		"  annotations:\n    cnrm.cloud.google.com/project-id: acme\n"
	annotatedPool = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodePool\nmetadata:\n  name: apps\n" +
		"  annotations:\n    cnrm.cloud.google.com/project-id: acme\n"
	clusterSpec = "spec:\n  location: europe-west1\n  initialNodeCount: 1\n"
	poolSpec    = "spec:\n  location: europe-west1\n  clusterRef: {name: main}\n  initialNodeCount: 1\n"
	// bothKinds is a cluster and, open for more fields, its pool.
	bothKinds = cluster + next + pool
)

// admissionRules are about what the API server and Config Connector's webhooks refuse, and about
// annotations and references. Planning reports them.
var admissionRules = []rulekit.Rule{
	{
		Name: ruleid.UnknownField.String(), Severity: plan.Error,
		Summary:     "The object has a field that its schema lacks.",
		Explanation: "The API server refuses the whole object, and the sync fails.",
		Remedy:      "Correct the field's spelling or indentation, or remove it.",
		Evidence:    []string{"https://github.com/kubeflow/kubeflow/issues/7157"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machinetype: e2-medium}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: e2-medium}\n"},
	},
	{
		Name: ruleid.UnknownKind.String(), Severity: plan.Error,
		Summary:     "The kind or API version is not one that Config Connector serves.",
		Explanation: "The API server has no such resource, so the sync fails.",
		Remedy:      "Use ContainerCluster or ContainerNodePool of container.cnrm.cloud.google.com/v1beta1.",
		Evidence:    []string{schemaSource},
		Failing:     rulekit.Example{Head: "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodepool\nmetadata: {name: apps}\n"},
		Passing:     rulekit.Example{Head: pool},
	},
	{
		Name: ruleid.WrongType.String(), Severity: plan.Error,
		Summary:     "A value has another type than the schema demands.",
		Explanation: "The API server refuses the object. YAML reads an unquoted 1.30 as a number, and yes as a boolean.",
		Remedy:      "Write the value as the type that the field takes; gkeplan explain FIELD shows it.",
		Evidence:    []string{schemaSource},
		Failing:     rulekit.Example{Head: cluster + "  minMasterVersion: 1.34\n"},
		Passing:     rulekit.Example{Head: cluster + "  minMasterVersion: \"1.34\"\n"},
	},
	{
		Name: ruleid.MissingField.String(), Severity: plan.Error,
		Summary:     "A required field is missing.",
		Explanation: "The API server refuses the object.",
		Remedy:      "Add the field.",
		Evidence:    []string{schemaSource},
		Failing:     rulekit.Example{Head: cluster + "  networkPolicy: {provider: CALICO}\n"},
		Passing:     rulekit.Example{Head: cluster + "  networkPolicy: {enabled: false}\n"},
	},
	{
		Name: ruleid.NullValue.String(), Severity: plan.Warning,
		Summary: "A field is null under server-side apply.",
		Explanation: "Client-side apply drops a null, and it is planned as left out. Server-side apply can pass it on to " +
			"validation, which refuses it. It is reported only where the apply mode is stated as server-side.",
		Remedy:   "Remove the key, or give it a value.",
		Evidence: []string{"https://kubernetes.io/docs/reference/using-api/server-side-apply/"},
		Failing:  rulekit.Example{Head: cluster + "  addonsConfig:\n", Config: "applyMode: server-side\n"},
		Passing:  rulekit.Example{Head: cluster, Config: "applyMode: server-side\n"},
	},
	{
		Name: ruleid.EmptiedObject.String(), Severity: plan.Error,
		Summary:     "An edit leaves a map or a block empty under server-side apply.",
		Explanation: "Removing the last key turns the stored value into null, which the API server then refuses.",
		Remedy:      "Remove the field itself, or keep one entry in it.",
		Evidence:    []string{"https://kubernetes.io/docs/reference/using-api/server-side-apply/"},
		Failing:     rulekit.Example{Base: pool + "  nodeConfig: {labels: {team: web}}\n", Head: pool + "  nodeConfig: {labels: {}}\n"},
		Passing:     rulekit.Example{Base: pool + "  nodeConfig: {labels: {team: web}}\n", Head: pool + "  nodeConfig: {labels: {team: none}}\n"},
	},
	{
		Name: ruleid.InvalidMetadata.String(), Severity: plan.Error,
		Summary:     "The object's name, its namespace or one of its labels is not valid in Kubernetes.",
		Explanation: "The API server refuses the object.",
		Remedy:      "Use only the allowed characters.",
		Evidence:    []string{objectNames},
		Failing:     rulekit.Example{Head: annotatedCluster + "  labels: {owner: web team}\n" + clusterSpec},
		Passing:     rulekit.Example{Head: annotatedCluster + "  labels: {owner: web-team}\n" + clusterSpec},
	},
	{
		Name: ruleid.InvalidReference.String(), Severity: plan.Error,
		Summary:     "A reference has both of its forms, or neither.",
		Explanation: "The schema takes either name, with an optional namespace, or external.",
		Remedy:      "Keep name for a Config Connector object, or external for anything else.",
		Evidence:    []string{schemaSource},
		Failing:     rulekit.Example{Head: cluster + "  networkRef: {name: shared, external: shared}\n"},
		Passing:     rulekit.Example{Head: cluster + "  networkRef: {external: shared}\n"},
	},
	{
		Name: ruleid.ImmutableField.String(), Severity: plan.Error,
		Summary: "An edit changes, adds or removes an immutable field.",
		Explanation: "Config Connector's webhook denies the update, and the sync fails. It compares the manifests as written, " +
			"so even writing out the value that GKE already has is denied.",
		Remedy:   "Undo the edit, and declare a new resource that has the new value.",
		Evidence: []string{webhookSource, connectorIssues + "165"},
		Failing:  rulekit.Example{Base: pool + "  nodeConfig: {machineType: e2-medium}\n", Head: pool + "  nodeConfig: {machineType: e2-standard-4}\n"},
		Passing:  rulekit.Example{Base: pool + "  nodeConfig: {tags: [web]}\n", Head: pool + "  nodeConfig: {tags: [shop]}\n"},
	},
	{
		Name: ruleid.ForcedSync.String(), Severity: plan.Error,
		Summary: "The sync answers an edit by deleting the object and creating it again.",
		Explanation: "Flux and Argo CD can be told to do so with an object that they cannot update, or on every sync. Without the " +
			"abandon policy, that deletes the cluster or pool.",
		Remedy:   "Undo the edit, or stop forcing the sync in a change of its own first.",
		Evidence: []string{"https://github.com/fluxcd/kustomize-controller/blob/main/docs/spec/v1/kustomizations.md"},
		Failing:  rulekit.Example{Base: cluster, Head: annotatedCluster + "    kustomize.toolkit.fluxcd.io/force: enabled\n" + clusterSpec + "  description: shop\n"},
		Passing:  rulekit.Example{Base: cluster, Head: annotatedCluster + "    kustomize.toolkit.fluxcd.io/force: enabled\n" + clusterSpec},
	},
	{
		Name: ruleid.InvalidStateIntoSpec.String(), Severity: plan.Error,
		Summary: "The state-into-spec annotation is neither absent nor merge.",
		Explanation: "Admission accepts any value, such as Absent. Every reconcile then fails before it writes a status, an event " +
			"or a call. The annotation is immutable, so an object that is already applied has to be deleted and applied again.",
		Remedy:   "Write absent, in lower case.",
		Evidence: []string{connectorIssues + "2562"},
		Failing:  rulekit.Example{Head: annotatedPool + "    cnrm.cloud.google.com/state-into-spec: Absent\n" + poolSpec},
		Passing:  rulekit.Example{Head: annotatedPool + "    cnrm.cloud.google.com/state-into-spec: absent\n" + poolSpec},
	},
	{
		Name: ruleid.InvalidAnnotation.String(), Severity: plan.Error,
		Summary: "A Config Connector annotation has a value that it does not take.",
		Explanation: "Depending on the annotation the object is denied, fails on every reconcile, or loses the setting: only the " +
			"exact word abandon protects a resource from deletion.",
		Remedy:   "Write one of the values that the annotation takes.",
		Evidence: []string{connectorSource + "pkg/k8s/constants.go"},
		Failing:  rulekit.Example{Head: annotatedCluster + "    cnrm.cloud.google.com/deletion-policy: Abandon\n" + clusterSpec},
		Passing:  rulekit.Example{Head: annotatedCluster + "    cnrm.cloud.google.com/deletion-policy: abandon\n" + clusterSpec},
	},
	{
		Name: ruleid.IgnoredAnnotation.String(), Severity: plan.Warning,
		Summary:     "An annotation is misspelt, or has no effect on this kind or release.",
		Explanation: "Config Connector passes over annotations that it does not know, without a word.",
		Remedy:      "Correct the annotation's name.",
		Evidence:    []string{connectorSource + "pkg/k8s/constants.go"},
		Failing:     rulekit.Example{Head: annotatedCluster + "    cnrm.cloud.google.com/deletion_policy: abandon\n" + clusterSpec},
		Passing:     rulekit.Example{Head: annotatedCluster + "    cnrm.cloud.google.com/deletion-policy: abandon\n" + clusterSpec},
	},
	{
		Name: ruleid.MissingReference.String(), Severity: plan.Warning,
		Summary: "A reference names an object that the unit does not contain.",
		Explanation: "The object waits until its target exists. That is only a notice where the target may be declared " +
			"elsewhere, and a warning for a near miss or a target that this change removes.",
		Remedy:   "Check the name and namespace; if the object is applied from elsewhere, nothing needs doing.",
		Evidence: []string{referenceSource},
		Failing:  rulekit.Example{Head: cluster + next + poolHeader + "  location: europe-west1\n  clusterRef: {name: mian}\n  nodeCount: 1\n"},
		Passing:  rulekit.Example{Head: bothKinds},
	},
	{
		Name: ruleid.ImpossibleReference.String(), Severity: plan.Error,
		Summary:     "A reference's name is one that no Kubernetes object can have.",
		Explanation: "name refers to a Config Connector object. With an e-mail address or a resource path there, the object waits forever.",
		Remedy:      "Put the value under external instead of name.",
		Evidence:    []string{"https://github.com/kubeflow/testing/issues/851"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig:\n    serviceAccountRef: {name: nodes@acme.iam.gserviceaccount.com}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig:\n    serviceAccountRef: {external: nodes@acme.iam.gserviceaccount.com}\n"},
	},
	{
		Name: ruleid.OutputOnlyField.String(), Severity: plan.Warning,
		Summary:     "The manifest sets a field that only GKE sets.",
		Explanation: "The schema accepts it, but it is dropped before any call. A daily maintenance window always lasts four hours.",
		Remedy:      "Remove the field.",
		Evidence:    []string{connectorIssues + "5514"},
		Failing:     rulekit.Example{Head: cluster + "  maintenancePolicy:\n    dailyMaintenanceWindow: {startTime: \"02:00\", duration: PT8H0M0S}\n"},
		Passing:     rulekit.Example{Head: cluster + "  maintenancePolicy:\n    dailyMaintenanceWindow: {startTime: \"02:00\"}\n"},
	},
}
