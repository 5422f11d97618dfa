package fieldtables

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
)

const blueGreen = "upgradeSettings.blueGreenSettings"

// V7Beta is V7 for the google-beta provider, which has more attributes and calls API v1beta1.
func V7Beta() (cluster, pool *fieldengine.Profile) {
	return terraformProfiles(edition{apiVersion: "v1beta1", patchCluster: addBetaClusterRows, patchPool: addBetaPoolRows, steps: map[string][]step{
		"databaseEncryption":           {same("podSecurityPolicyConfig")},
		"monitoringConfig":             {same("managedMachineLearningDiagnosticsConfig"), same("managedOpentelemetryConfig")},
		"autopilotClusterPolicyConfig": {same("clusterTelemetry"), same("protectConfig"), same("workloadAltsConfig")},
	}})
}

func addBetaClusterRows(root *field) {
	fork := Cluster().Root
	add(root, "addonsConfig", fork.Find("addonsConfig.istioConfig"), fork.Find("addonsConfig.kalmConfig"))
	add(root, "", fork.Find("clusterTelemetry"), fork.Find("podSecurityPolicyConfig"), fork.Find("protectConfig"),
		block("managedMachineLearningDiagnosticsConfig", computed, flag("enabled", 0)),
		block("managedOpentelemetryConfig", computed, text("scope", 0).SameIf(emptyOr("SCOPE_UNSPECIFIED"))),
		block("tpuConfig", computed, flag("enabled", required|immutable), text("ipv4CidrBlock", output), flag("useServiceNetworking", immutable)),
		explicit("workloadAltsConfig", computed, "enableAlts"))
	gain(root, computed, "enableTpu")
}

func addBetaPoolRows(root *field) {
	fork := nodeConfig()
	add(root, "nodeConfig", fork.Find("ephemeralStorageConfig"), fork.Find("hostMaintenancePolicy"))
	add(root, blueGreen, block("autoscaledRolloutPolicy", 0, text("waitForDrainDuration", computed)))
	lose(root, required, blueGreen+".standardRolloutPolicy")
}
