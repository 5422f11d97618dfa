package fieldtables

import "github.com/gkeplan/gkeplan/internal/controller/fieldengine"

// What the google-beta provider adds.

const blueGreen = "upgradeSettings.blueGreenSettings"

func addBetaCluster(cluster *fieldengine.Profile) {
	add(cluster.Root, "",
		block("managedMachineLearningDiagnosticsConfig", 0, flag("enabled", 0)),
		block("managedOpentelemetryConfig", 0, text("scope", 0).SameIf(emptyOr("SCOPE_UNSPECIFIED"))),
		block("tpuConfig", 0, flag("enabled", 0), text("ipv4CidrBlock", output), flag("useServiceNetworking", 0)),
		explicit("workloadAltsConfig", 0, "enableAlts"))
	insertAfter(cluster, "databaseEncryption", same("podSecurityPolicyConfig"))
	insertAfter(cluster, "monitoringConfig", same("managedMachineLearningDiagnosticsConfig"), same("managedOpentelemetryConfig"))
	insertAfter(cluster, "autopilotClusterPolicyConfig", same("clusterTelemetry"), same("protectConfig"), same("workloadAltsConfig"))
}

func addBetaPoolRows(root *field) {
	add(root, "nodeConfig", nodeConfig().Find("hostMaintenancePolicy"))
	add(root, blueGreen, block("autoscaledRolloutPolicy", 0, text("waitForDrainDuration", 0)))
}
