package fieldtables

import (
	"strconv"
	"strings"
	"time"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The fields that any release of Terraform's provider has, as changes to the fork's. Package releases
// decides which of them a release has, and overrules required, computed, immutable, unordered and defaults.

// InlinePools is the name of a cluster's node_pool blocks.
const InlinePools = "nodePool"

const provisionedNodes = "clusterAutoscaling.autoProvisioningDefaults"

func patchCluster(root *field) {
	add(root, "", resourceFields()...)
	add(root, "", outputs("effectiveLabels", "endpoint", "labelFingerprint", "masterVersion", "selfLink", "servicesIpv4Cidr",
		"terraformLabels", "tpuIpv4CidrBlock")...)
	add(root, "",
		block("anonymousAuthenticationConfig", computed, text("mode", required)),
		block("autopilotClusterPolicyConfig", computed,
			rows(flag, 0, "noStandardNodePools", "noSystemImpersonation", "noSystemMutation", "noUnsafeWebhooks")...,
		).At("autopilot.clusterPolicyConfig"),
		texts("autopilotPrivilegedAdmission", computed).At("autopilot.privilegedAdmissionConfig.allowlistPaths"),
		flag("deletionProtection", unread).At(local).Or(true),
		block("enterpriseConfig", computed, text("clusterTier", output), text("desiredTier", computed).SameIf(emptyOr("CLUSTER_TIER_UNSPECIFIED"))),
		block("fleet", 0, append(outputs("membership", "membershipId", "membershipLocation", "preRegistered"),
			text("membershipType", 0), text("project", 0))...).Needing("project").SameIf(namesNoFleet),
		block("gkeAutoUpgradeConfig", computed, text("patchMode", required)),
		text("location", computed|immutable|unread|unsent),
		networkPerformance().At("networkConfig.networkPerformanceConfig"),
		block("podAutoscaling", computed, text("hpaProfile", required)),
		block("rbacBindingConfig", computed,
			rows(flag, sendZero, "enableInsecureBindingSystemAuthenticated", "enableInsecureBindingSystemUnauthenticated")...),
		secretAddon("secretManagerConfig"),
		secretAddon("secretSyncConfig"),
		block("userManagedKeysConfig", 0, append(rows(text, immutable, "aggregationCa", "clusterCa", "etcdApiCa", "etcdPeerCa"),
			text("controlPlaneDiskEncryptionKey", 0),
			texts("controlPlaneDiskEncryptionKeyVersions", output),
			text("gkeopsEtcdBackupEncryptionKey", 0),
			texts("serviceAccountSigningKeys", unordered),
			texts("serviceAccountVerificationKeys", unordered))...))
	gain(root, computed, "binaryAuthorization.evaluationMode")
	gain(root, required, "name", "clusterAutoscaling.resourceLimits.maximum")
	root.Find("binaryAuthorization").SameIf(removedUnlessEnabled)
	// Terraform tells an empty list from none, and plans to empty what GKE holds.
	gain(root, fieldengine.Clearable, "monitoringConfig.enableComponents", "nodeLocations", provisionedNodes+".oauthScopes")
	add(root, "monitoringConfig",
		block("advancedDatapathObservabilityConfig", computed, flag("enableMetrics", required), flag("enableRelay", required|sendZero),
			text("relayMode", unread)))
	add(root, "monitoringConfig.managedPrometheus", block("autoMonitoringConfig", computed, text("scope", required)).Sending(nothingIfEmpty))
	patchAddons(root)
	patchNetwork(root)
	patchProvisioning(root)
	patchMaintenance(root.Find("maintenancePolicy"))
	addLaterClusterRows(root)
}

func secretAddon(name string) *field {
	return block(name, alwaysRead,
		flag("enabled", required|sendZero),
		block("rotationConfig", computed, flag("enabled", required), text("rotationInterval", computed)),
	).SameIf(removedWhileOff)
}

func networkPerformance() *field {
	return block("networkPerformanceConfig", 0, text("totalEgressBandwidthTier", required))
}

func patchAddons(root *field) {
	on := func(name string) *field { return explicit(name, computed, "enabled") }
	add(root, "addonsConfig",
		block("lustreCsiDriverConfig", computed,
			flag("disableMultiNic", sendZero), flag("enabled", required|sendZero), flag("enableLegacyLustrePort", sendZero)),
		on("podSnapshotConfig"),
		block("rayOperatorConfig", computed, flag("enabled", required|sendZero), on("rayClusterLoggingConfig"), on("rayClusterMonitoringConfig")),
		on("sliceControllerConfig"),
		on("statefulHaConfig"))
}

func patchNetwork(root *field) {
	lose(root, immutable, "enableMultiNetworking", "ipAllocationPolicy.stackType")
	gain(root, computed, "enableL4IlbSubsetting")
	add(root, "", block("dnsConfig", 0,
		text("additiveVpcScopeDnsDomain", 0),
		text("clusterDns", 0).Or("PROVIDER_UNSPECIFIED").SameIf(onAutopilot),
		text("clusterDnsDomain", 0).SameIf(onAutopilot),
		text("clusterDnsScope", 0).SameIf(sameDNSScope),
	).At("networkConfig.dnsConfig").SameIf(autopilotDNS))
	root.Find("dnsConfig.additiveVpcScopeDnsDomain").ImmutableIf = isAutopilot
	add(root, "controlPlaneEndpointsConfig.dnsEndpointConfig", flag("enableK8sCertsViaDns", sendZero), text("endpoint", output))
	add(root, "ipAllocationPolicy", toggle("autoIpamConfig", computed), block("networkTierConfig", computed, text("networkTier", required)))
	add(root, "masterAuthorizedNetworksConfig", flag("privateEndpointEnforcementEnabled", computed|sendIfSet))
	root.Find("privateClusterConfig.privateEndpointSubnetwork").SameIf(sameEndpointSubnet)
}

func patchProvisioning(root *field) {
	add(root, "clusterAutoscaling",
		texts("autoProvisioningLocations", computed|fieldengine.Clearable).At("autoprovisioningLocations"),
		flag("defaultComputeClassEnabled", sendParent).At("defaultComputeClassConfig.enabled"))
	root.Find("clusterAutoscaling").Reading(nil)
	gain(root, computed, "clusterAutoscaling.resourceLimits")
	gain(root, immutable, provisionedNodes+".bootDiskKmsKey")
	add(root, provisionedNodes, text("diskType", 0).Or("pd-standard").SameIf(onAutopilot))
	add(root, "nodePoolAutoConfig",
		block("linuxNodeConfig", 0, cgroupMode(), kernelModules()),
		block("nodeKubeletConfig", computed, readOnlyPort()))
	add(root, "nodePoolDefaults.nodeConfigDefaults",
		containerdConfig(), toggle("gcfsConfig", computed), computedLoggingVariant(),
		readOnlyPort().At("nodeKubeletConfig.insecureKubeletReadonlyPortEnabled"))
}

func patchMaintenance(policy *field) {
	add(policy, "", block("disruptionBudget", 0, append(outputs("lastDisruptionTime", "lastMinorVersionDisruptionTime"),
		text("minorVersionDisruptionInterval", 0), text("patchVersionDisruptionInterval", 0))...,
	).At("/maintenancePolicy.disruptionBudget").Needing("minorVersionDisruptionInterval", "patchVersionDisruptionInterval"))
	lose(policy, required, "maintenanceExclusion.endTime")
	add(policy, "maintenanceExclusion.exclusionOptions", text("endTimeBehavior", 0))
	policy.Find("maintenanceExclusion").Sending(withoutOverruledEnds)
}

// terraformPoolRoot holds what a pool's resource and a cluster's node_pool block have in common.
func terraformPoolRoot() *field {
	root := Pool().Root
	remove(root, "cluster", "location")
	add(root, "", outputs("instanceGroupUrls", "managedInstanceGroupUrls")...)
	add(root, "", terraformNodeConfig().At("config"), block("nodeDrainConfig", computed, flag("respectPdbDuringNodePoolDeletion", 0)))
	add(root, "management", flag("autoRepair", 0).Or(true), flag("autoUpgrade", 0).Or(true))
	add(root, "networkConfig", text("acceleratorNetworkProfile", immutable), networkPerformance())
	root.Find("networkConfig.podIpv4CidrBlock").SameIf(sameRangeSize)
	gain(root, computed, "name", "networkConfig.additionalNodeNetworkConfigs",
		"networkConfig.additionalNodeNetworkConfigs.network", "networkConfig.additionalNodeNetworkConfigs.subnetwork")
	gain(root, fieldengine.Clearable, extraNetworks, "nodeLocations")
	gain(root, immutable, "queuedProvisioning.enabled")
	addLaterPoolRows(root)
	return root
}

func terraformNodeConfig() *field {
	config := nodeConfig()
	lose(config, immutable, "confidentialNodes", "confidentialNodes.enabled", "diskSizeGb", "diskType", "machineType")
	gain(config, fieldengine.Clearable, "labels", "metadata", "oauthScopes")
	gain(config, unread, "hostMaintenancePolicy") // only google-beta sends it
	config.Find("hostMaintenancePolicy").At(local).Find("maintenanceInterval").At(local)
	add(config, "",
		block("bootDisk", computed, append(rows(integer, computed, "provisionedIops", "provisionedThroughput", "sizeGb"), text("diskType", computed))...),
		text("effectiveTaints", output).At(local),
		flag("enableConfidentialStorage", immutable),
		flag("flexStart", immutable),
		toggle("gcfsConfig", computed),
		toggle("gvnic", 0),
		text("localSsdEncryptionMode", immutable),
		computedLoggingVariant(),
		text("maxRunDuration", immutable),
		block("sandboxConfig", immutable, text("sandboxType", unread).At("type").Sending(inCapitals), text("type", required).SameIf(sameLetters)),
		blocks("secondaryBootDisks", immutable, text("diskImage", required|immutable), text("mode", immutable)).Sending(onlyFirst),
		texts("storagePools", 0),
		block("windowsNodeConfig", computed, text("osVersion", 0).Or("OS_VERSION_UNSPECIFIED")),
		block("workloadMetadataConfig", computed, text("mode", required)))
	add(config, "advancedMachineFeatures", text("performanceMonitoringUnit", 0))
	gain(config, required, "advancedMachineFeatures.threadsPerCore")
	add(config, "soleTenantConfig", integer("minNodeCpus", 0))
	patchKubelet(config.Find("kubeletConfig"))
	patchLinux(config.Find("linuxNodeConfig"))
	return config
}

func patchKubelet(kubelet *field) {
	signals := func(name string) *field {
		return block(name, 0, rows(text, 0, "imagefsAvailable", "imagefsInodesFree", "memoryAvailable", "nodefsAvailable",
			"nodefsInodesFree", "pidAvailable")...)
	}
	add(kubelet, "",
		texts("allowedUnsafeSysctls", 0),
		integer("containerLogMaxFiles", 0),
		text("containerLogMaxSize", 0),
		flag("cpuCfsQuota", computed|sendIfSet),
		text("cpuManagerPolicy", 0),
		integer("evictionMaxPodGracePeriodSeconds", 0),
		signals("evictionMinimumReclaim"),
		signals("evictionSoft"),
		signals("evictionSoftGracePeriod"),
		readOnlyPort(),
		integer("maxParallelImagePulls", computed),
		block("memoryManager", 0, text("policy", computed)),
		flag("singleProcessOomKill", 0),
		block("topologyManager", 0, text("policy", computed), text("scope", computed)))
}

func patchLinux(linux *field) {
	linux.Traits |= computed
	linux.Find("swapConfig").Sending(nil)
	add(linux, "",
		block("accurateTimeConfig", 0, flag("enablePtpKvmTimeSync", 0)),
		block("hugepagesConfig", 0, integer("hugepageSize1g", 0), integer("hugepageSize2m", 0)).At("hugepages"),
		kernelModules(),
		text("transparentHugepageDefrag", 0).SameIf(emptyOr("TRANSPARENT_HUGEPAGE_DEFRAG_UNSPECIFIED")),
		text("transparentHugepageEnabled", computed).SameIf(emptyOr("TRANSPARENT_HUGEPAGE_ENABLED_UNSPECIFIED")))
}

func cgroupMode() *field { return linuxNodeConfig().Find("cgroupMode") }

func kernelModules() *field {
	return block("nodeKernelModuleLoading", 0, text("policy", 0).SameIf(emptyOr("POLICY_UNSPECIFIED")))
}

func computedLoggingVariant() *field {
	variant := loggingVariant().Or(nil)
	variant.Traits |= computed | sendParent
	return variant
}

// readOnlyPort is a switch that is written "TRUE" or "FALSE", so that it can be left unset.
func readOnlyPort() *field {
	return text("insecureKubeletReadonlyPortEnabled", computed).ElseSend(false).ElseRead("FALSE").
		Sending(func(word any) any { return word == "TRUE" }).
		Reading(func(held any) any {
			if held == true {
				return "TRUE"
			}
			return held
		})
}

// removedUnlessEnabled overlooks the evaluation mode, which is computed and so never counts as changed.
func removedUnlessEnabled(old, next any, _ jsontree.Object) bool {
	return next == nil && !jsontree.Bool(old, "enabled")
}

func namesNoFleet(old, next any, _ jsontree.Object) bool {
	return old == nil && jsontree.IsZero(jsontree.Get(next, "project"))
}

func sameDNSScope(old, next any, config jsontree.Object) bool {
	return jsontree.IsZero(old) && next == "DNS_SCOPE_UNSPECIFIED" || onAutopilot(old, next, config)
}

// autopilotDNS leaves Autopilot's DNS alone, but for the one setting that it offers.
func autopilotDNS(old, next any, config jsontree.Object) bool {
	const domain = "additiveVpcScopeDnsDomain"
	return onAutopilot(old, next, config) && jsontree.IsZero(jsontree.Get(old, domain)) && jsontree.IsZero(jsontree.Get(next, domain))
}

// sameEndpointSubnet also accepts the subnetwork that GKE makes of a control plane's range.
func sameEndpointSubnet(old, next any, config jsontree.Object) bool {
	return jsontree.IsZero(next) && !jsontree.IsZero(jsontree.Get(config, "privateClusterConfig.masterIpv4CidrBlock")) || sameLink(old, next, config)
}

func inCapitals(sent any) any { return strings.ToUpper(asText(sent)) }

func onlyFirst(sent any) any { return jsontree.List(sent, "")[:1] }

// withoutOverruledEnds drops the end time of an exclusion that runs until the end of support.
func withoutOverruledEnds(sent any) any {
	for _, exclusion := range jsontree.Child(sent, "") {
		if jsontree.String(exclusion, "maintenanceExclusionOptions.endTimeBehavior") != "" {
			delete(jsontree.Child(exclusion, ""), "endTime")
		}
	}
	return sent
}

func addLaterClusterRows(root *field) {
	for _, addon := range []string{"agentSandboxConfig", "highScaleCheckpointingConfig", "nodeReadinessConfig", "slurmOperatorConfig"} {
		add(root, "addonsConfig", explicit(addon, computed, "enabled"))
	}
	add(root, "", outputs("emulatedVersion")...)
	add(root, "",
		text("dataplaneOptimizationMode", immutable).At("networkConfig.dataplaneV2Config.scalabilityMode"),
		text("desiredEmulatedVersion", unread|unsent).At("currentEmulatedVersion"),
		flag("ignoreNodeCountChanges", unread).At(local),
		block("nodeCreationConfig", computed, text("nodeCreationMode", required)),
		block("rollbackSafeUpgrade", unread, text("controlPlaneSoakDuration", unread).At(local)).At(local),
		flag("skipNodePoolRefresh", unread).At(local))
	policy := root.Find("maintenancePolicy")
	policy.Needs = append(policy.Needs, "recurringMaintenanceWindow")
	add(policy, "", block("recurringMaintenanceWindow", 0,
		block("delayUntil", 0, rows(integer, required, "day", "month", "year")...),
		text("recurrence", required).SameIf(everyDay),
		text("windowDuration", required).Spelled(inSeconds),
		block("windowStartTime", required, rows(integer, required, "hours", "minutes", "seconds")...)))
}

func addLaterPoolRows(root *field) {
	add(root, "",
		flag("ignoreNodeCountChanges", unread).At(local),
		block("maintenancePolicy", 0, block("exclusionUntilEndOfSupport", 0, append(outputs("endTime", "startTime"), flag("enabled", 0))...)))
	add(root, "nodeDrainConfig", rows(text, 0, "graceTerminationDuration", "pdbTimeoutDuration")...)
	add(root, "nodeConfig",
		text("gpuDirectStrategy", computed).At("gpuDirectConfig.gpuDirectStrategy").SameIf(sameLetters),
		block("nodeImageConfig", computed, rows(text, computed, "image", "imageProject")...),
		block("taintConfig", 0, text("architectureTaintBehavior", required)))
	add(root, "nodeConfig.kubeletConfig", rows(integer, computed, "shutdownGracePeriodCriticalPodsSeconds", "shutdownGracePeriodSeconds")...)
	add(root, "nodeConfig.kubeletConfig", block("crashLoopBackOff", 0, text("maxContainerRestartPeriod", 0)))
	add(root, "nodeConfig.linuxNodeConfig", block("customNodeInit", 0,
		block("initScript", 0, text("gcpSecretManagerSecretUri", 0), integer("gcsGeneration", computed), text("gcsUri", 0))))
}

func ignoresNodeCount(config jsontree.Object) bool { return config["ignoreNodeCountChanges"] == true }

// inSeconds writes a duration such as 12h as the API does.
func inSeconds(declared any) any {
	duration, err := time.ParseDuration(asText(declared))
	if err != nil {
		return declared
	}
	return strconv.Itoa(int(duration.Seconds())) + "s"
}
