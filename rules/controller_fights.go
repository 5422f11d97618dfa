package rules

import (
	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const clientSide = "applyMode: client-side\n"

// fightRules are about values that a controller enforces although GKE changes them by itself.
var fightRules = []rulekit.Rule{
	{
		Name: "count-fights-autoscaler", Severity: plan.Warning,
		Summary: "A fixed count is enforced on an autoscaled pool.",
		Explanation: "Under client-side apply, every reconcile resizes the pool back to nodeCount and removes what the " +
			"autoscaler added. GKE also rewrites initialNodeCount on a resize, which then reads as a change to an immutable field. " +
			"Terraform resizes the pool back to node_count on every apply.",
		Remedy:   "Remove nodeCount from the autoscaled pool.",
		Evidence: []string{connectorIssues + "163", connectorIssues + "165"},
		Failing:  rulekit.Example{Head: unsizedPool + autoscaled + "  nodeCount: 2\n", Config: clientSide},
		Passing:  rulekit.Example{Head: unsizedPool + "  nodeCount: 2\n", Config: clientSide},
		Check: byInput(onDeclaredPools(checkTerraformCount), underClientSide(func(p *rulekit.Pass, spec jsontree.Object) {
			if spec["autoscaling"] == nil {
				return
			}
			if spec["nodeCount"] != nil {
				p.ReportField("spec.nodeCount", "spec.nodeCount is enforced beside autoscaling under client-side apply, so every reconcile undoes the autoscaler's work")
			}
			if spec["initialNodeCount"] != nil {
				p.ReportField("spec.initialNodeCount", "spec.initialNodeCount is enforced under client-side apply, so the pool sticks once a resize makes GKE rewrite it").
					Remedy("Apply server-side, or never resize the pool by hand.").AtMost(plan.Info)
			}
		})),
	},
	{
		Name: "version-fights-auto-upgrade", Severity: plan.Warning,
		Summary:     "A node version is enforced although GKE upgrades the nodes.",
		Explanation: "Under client-side apply, and with Terraform, the run after each automatic upgrade asks for the old version, which recreates the nodes or fails.",
		Remedy:      "Remove the version, or turn off auto-upgrade.",
		Evidence:    []string{managedFieldsSource},
		Failing:     rulekit.Example{Head: pool + "  version: 1.34.4-gke.1130000\n", Config: clientSide},
		Passing:     rulekit.Example{Head: pool + "  management: {autoUpgrade: true}\n", Config: clientSide},
		Check:       byInput(onDeclaredPools(checkTerraformVersion), checkManifestVersion),
	},
	{
		Name: "state-into-spec-merge", Severity: plan.Warning,
		Summary: "GKE's own values are copied into the spec and then enforced.",
		Explanation: "With state-into-spec: merge, lists that GKE reports, such as the first pool's OAuth scopes, become part of the " +
			"spec. When GKE or another pool changes them, the object sticks or undoes the change. The plan does not simulate the copies.",
		Remedy:   "Create the object with state-into-spec: absent. An existing one has to be abandoned and declared again.",
		Evidence: []string{connectorIssues + "753", connectorIssues + "491"},
		Failing:  rulekit.Example{Head: annotatedCluster + "    cnrm.cloud.google.com/state-into-spec: merge\n" + clusterSpec},
		Passing:  rulekit.Example{Head: annotatedCluster + "    cnrm.cloud.google.com/state-into-spec: absent\n" + clusterSpec},
		Check:    checkStateIntoSpec,
	},
}

func checkManifestVersion(p *rulekit.Pass) {
	spec := jsontree.Child(p.Input, "spec")
	isClientSide := p.ApplyMode == config.ClientSide
	// Server-side apply leaves the version to GKE only beside the setting written out.
	isEnforced := isClientSide || !jsontree.Bool(spec, "management.autoUpgrade")
	switch {
	case spec["version"] != nil && isEnforced && p.Own("management.autoUpgrade").True():
		report := p.ReportField("spec.version", "spec.version is enforced while auto-upgrade is on, so each automatic upgrade is followed by a call to undo it")
		if !isClientSide {
			report.Remedy("Write management.autoUpgrade: true, which leaves the version to GKE, or false.")
		}
	case spec["nodeVersion"] != nil && isClientSide && spec["releaseChannel"] != nil:
		p.ReportField("spec.nodeVersion", "spec.nodeVersion is enforced beside releaseChannel, so each automatic upgrade is followed by a call to undo it").
			Remedy("Remove nodeVersion, and let the release channel upgrade the nodes.")
	}
}

func checkStateIntoSpec(p *rulekit.Pass) {
	const key = "cnrm.cloud.google.com/state-into-spec"
	const effect = "so values that GKE chooses are copied into the spec and enforced from then on"
	value := annotationOf(p.Input, key)
	if value == "merge" {
		p.ReportField("metadata.annotations."+key, "%s is merge, %s", key, effect)
	} else if p.Traits.CopiesState {
		p.ReportField("metadata.annotations", "%s defaults to merge with this Config Connector release and its settings, %s", key, effect)
	}
}

func underClientSide(checkSpec func(*rulekit.Pass, jsontree.Object)) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if p.ApplyMode == config.ClientSide {
			checkSpec(p, jsontree.Child(p.Input, "spec"))
		}
	}
}

func annotationOf(object jsontree.Object, key string) string {
	value, _ := jsontree.Child(object, "metadata.annotations")[key].(string)
	return value
}
