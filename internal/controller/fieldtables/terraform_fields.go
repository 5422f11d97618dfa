package fieldtables

import (
	"strconv"
	"strings"
	"time"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The fields that any release of Terraform's provider has, as changes to the fork's. Package releases
// says which of them a release has, which are required, computed, immutable or sets, and their defaults.

// InlinePools is the name of a cluster's node_pool blocks.
const InlinePools = "nodePool"

const provisionedNodes = "clusterAutoscaling.autoProvisioningDefaults"

func patchCluster(root *field) {
	add(root, "", resourceFields()...)
	add(root, "", outputs("effectiveLabels", "endpoint", "labelFingerprint", "masterVersion", "selfLink", "servicesIpv4Cidr",
		"terraformLabels", "tpuIpv4CidrBlock")...)
	add(root, "",
		block("anonymousAuthenticationConfig", 0, text("mode", 0)),
		block("autopilotClusterPolicyConfig", 0,
			rows(flag, 0, "noStandardNodePools", "noSystemImpersonation", "noSystemMutation", "noUnsafeWebhooks")...,
		).At("autopilot.clusterPolicyConfig"),
		texts("autopilotPrivilegedAdmission", 0).At("autopilot.privilegedAdmissionConfig.allowlistPaths"),
		flag("deletionProtection", unread).At(local),
		block("enterpriseConfig", 0, text("clusterTier", output), text("desiredTier", 0).SameIf(emptyOr("CLUSTER_TIER_UNSPECIFIED"))),
		block("fleet", 0, append(outputs("membership", "membershipId", "membershipLocation", "preRegistered"),
			text("membershipType", 0), text("project", 0))...).Needing("project").SameIf(namesNoFleet),
		block("gkeAutoUpgradeConfig", 0, text("patchMode", 0)),
		text("location", unread|unsent),
		networkPerformance().At("networkConfig.networkPerformanceConfig"),
		block("podAutoscaling", 0, text("hpaProfile", 0)),
		block("rbacBindingConfig", 0,
			rows(flag, sendZero, "enableInsecureBindingSystemAuthenticated", "enableInsecureBindingSystemUnauthenticated")...),
		secretAddon("secretManagerConfig"),
		secretAddon("secretSyncConfig"),
		block("userManagedKeysConfig", 0, append(rows(text, 0, "aggregationCa", "clusterCa", "etcdApiCa", "etcdPeerCa"),
			text("controlPlaneDiskEncryptionKey", 0),
			texts("controlPlaneDiskEncryptionKeyVersions", output),
			text("gkeopsEtcdBackupEncryptionKey", 0),
			texts("serviceAccountSigningKeys", 0),
			texts("serviceAccountVerificationKeys", 0))...))
	root.Find("binaryAuthorization").SameIf(removedUnlessEnabled)
	// Terraform tells an empty list from none, and plans to empty what GKE holds.
	gain(root, fieldengine.Clearable, "monitoringConfig.enableComponents", "nodeLocations", provisionedNodes+".oauthScopes")
	add(root, "monitoringConfig",
		block("advancedDatapathObservabilityConfig", 0, flag("enableMetrics", 0), flag("enableRelay", sendZero),
			text("relayMode", unread)))
	add(root, "monitoringConfig.managedPrometheus", block("autoMonitoringConfig", 0, text("scope", 0)).Sending(nothingIfEmpty))
	patchAddons(root)
	patchNetwork(root)
	patchProvisioning(root)
	patchMaintenance(root.Find("maintenancePolicy"))
	addLaterClusterRows(root)
}

func secretAddon(name string) *field {
	return block(name, alwaysRead,
		flag("enabled", sendZero),
		block("rotationConfig", 0, flag("enabled", 0), text("rotationInterval", 0)),
	).SameIf(removedWhileOff)
}

func networkPerformance() *field {
	return block("networkPerformanceConfig", 0, text("totalEgressBandwidthTier", 0))
}

func patchAddons(root *field) {
	on := func(name string) *field { return explicit(name, 0, "enabled") }
	add(root, "addonsConfig",
		block("lustreCsiDriverConfig", 0,
			flag("disableMultiNic", sendZero), flag("enabled", sendZero), flag("enableLegacyLustrePort", sendZero)),
		on("podSnapshotConfig"),
		block("rayOperatorConfig", 0, flag("enabled", sendZero), on("rayClusterLoggingConfig"), on("rayClusterMonitoringConfig")),
		on("sliceControllerConfig"),
		on("statefulHaConfig"))
}

func patchNetwork(root *field) {
	add(root, "", block("dnsConfig", 0,
		text("additiveVpcScopeDnsDomain", 0),
		text("clusterDns", 0).SameIf(onAutopilot),
		text("clusterDnsDomain", 0).SameIf(onAutopilot),
		text("clusterDnsScope", 0).SameIf(sameDNSScope),
	).At("networkConfig.dnsConfig").SameIf(autopilotDNS))
	root.Find("dnsConfig.additiveVpcScopeDnsDomain").ImmutableIf = isAutopilot
	add(root, "controlPlaneEndpointsConfig.dnsEndpointConfig", flag("enableK8sCertsViaDns", sendZero), text("endpoint", output))
	add(root, "ipAllocationPolicy", toggle("autoIpamConfig", 0), block("networkTierConfig", 0, text("networkTier", 0)))
	add(root, "masterAuthorizedNetworksConfig", flag("privateEndpointEnforcementEnabled", sendIfSet))
	root.Find("privateClusterConfig.privateEndpointSubnetwork").SameIf(sameEndpointSubnet)
}

func patchProvisioning(root *field) {
	add(root, "clusterAutoscaling",
		texts("autoProvisioningLocations", fieldengine.Clearable).At("autoprovisioningLocations"),
		flag("defaultComputeClassEnabled", sendParent).At("defaultComputeClassConfig.enabled"))
	root.Find("clusterAutoscaling").Reading(nil)
	add(root, provisionedNodes, text("diskType", 0).SameIf(onAutopilot))
	add(root, "nodePoolAutoConfig",
		block("linuxNodeConfig", 0, cgroupMode(), kernelModules()),
		block("nodeKubeletConfig", 0, readOnlyPort()))
	add(root, "nodePoolDefaults.nodeConfigDefaults",
		containerdConfig(), loggingVariantWithParent(),
		readOnlyPort().At("nodeKubeletConfig.insecureKubeletReadonlyPortEnabled"))
}

func patchMaintenance(policy *field) {
	add(policy, "", block("disruptionBudget", 0, append(outputs("lastDisruptionTime", "lastMinorVersionDisruptionTime"),
		text("minorVersionDisruptionInterval", 0), text("patchVersionDisruptionInterval", 0))...,
	).At("/maintenancePolicy.disruptionBudget").Needing("minorVersionDisruptionInterval", "patchVersionDisruptionInterval"))
	add(policy, "maintenanceExclusion.exclusionOptions", text("endTimeBehavior", 0))
	policy.Find("maintenanceExclusion").Sending(withoutOverruledEnds)
}

// terraformPoolRoot holds what a pool's resource and a cluster's node_pool block have in common.
func terraformPoolRoot() *field {
	root := Pool().Root
	remove(root, "cluster", "location")
	add(root, "", outputs("instanceGroupUrls", "managedInstanceGroupUrls")...)
	add(root, "", terraformNodeConfig().At("config"), block("nodeDrainConfig", 0, flag("respectPdbDuringNodePoolDeletion", 0)))
	add(root, "networkConfig", text("acceleratorNetworkProfile", 0), networkPerformance())
	root.Find("networkConfig.podIpv4CidrBlock").SameIf(sameRangeSize)
	gain(root, fieldengine.Clearable, extraNetworks, "nodeLocations")
	addLaterPoolRows(root)
	return root
}

func terraformNodeConfig() *field {
	config := nodeConfig()
	gain(config, fieldengine.Clearable, "labels", "metadata", "oauthScopes")
	gain(config, unread, "hostMaintenancePolicy") // only google-beta sends it
	config.Find("hostMaintenancePolicy").At(local).Find("maintenanceInterval").At(local)
	add(config, "",
		block("bootDisk", 0, append(rows(integer, 0, "provisionedIops", "provisionedThroughput", "sizeGb"), text("diskType", 0))...),
		text("effectiveTaints", output).At(local),
		flag("enableConfidentialStorage", 0),
		flag("flexStart", 0),
		text("localSsdEncryptionMode", 0),
		loggingVariantWithParent(),
		text("maxRunDuration", 0),
		block("sandboxConfig", 0, text("sandboxType", unread).At("type").Sending(inCapitals), text("type", 0).SameIf(sameLetters)),
		blocks("secondaryBootDisks", 0, text("diskImage", 0), text("mode", 0)).Sending(onlyFirst),
		texts("storagePools", 0),
		block("windowsNodeConfig", 0, text("osVersion", 0)),
		block("workloadMetadataConfig", 0, text("mode", 0)))
	add(config, "advancedMachineFeatures", text("performanceMonitoringUnit", 0))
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
		flag("cpuCfsQuota", sendIfSet),
		integer("evictionMaxPodGracePeriodSeconds", 0),
		signals("evictionMinimumReclaim"),
		signals("evictionSoft"),
		signals("evictionSoftGracePeriod"),
		readOnlyPort(),
		integer("maxParallelImagePulls", 0),
		block("memoryManager", 0, text("policy", 0)),
		flag("singleProcessOomKill", 0),
		block("topologyManager", 0, text("policy", 0), text("scope", 0)))
}

func patchLinux(linux *field) {
	linux.Find("swapConfig").Sending(nil)
	add(linux, "",
		block("accurateTimeConfig", 0, flag("enablePtpKvmTimeSync", 0)),
		block("hugepagesConfig", 0, integer("hugepageSize1g", 0), integer("hugepageSize2m", 0)).At("hugepages"),
		kernelModules(),
		text("transparentHugepageDefrag", 0).SameIf(emptyOr("TRANSPARENT_HUGEPAGE_DEFRAG_UNSPECIFIED")),
		text("transparentHugepageEnabled", 0).SameIf(emptyOr("TRANSPARENT_HUGEPAGE_ENABLED_UNSPECIFIED")))
}

func cgroupMode() *field { return linuxNodeConfig().Find("cgroupMode") }

func kernelModules() *field {
	return block("nodeKernelModuleLoading", 0, text("policy", 0).SameIf(emptyOr("POLICY_UNSPECIFIED")))
}

func loggingVariantWithParent() *field {
	variant := loggingVariant()
	variant.Traits |= sendParent
	return variant
}

// readOnlyPort is a switch that is written "TRUE" or "FALSE", so that it can be left unset.
func readOnlyPort() *field {
	return text("insecureKubeletReadonlyPortEnabled", 0).ElseSend(false).ElseRead("FALSE").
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
		add(root, "addonsConfig", explicit(addon, 0, "enabled"))
	}
	add(root, "", outputs("emulatedVersion")...)
	add(root, "",
		text("dataplaneOptimizationMode", 0).At("networkConfig.dataplaneV2Config.scalabilityMode"),
		text("desiredEmulatedVersion", unread|unsent).At("currentEmulatedVersion"),
		flag("ignoreNodeCountChanges", unread).At(local),
		block("nodeCreationConfig", 0, text("nodeCreationMode", 0)),
		block("rollbackSafeUpgrade", unread, text("controlPlaneSoakDuration", unread).At(local)).At(local),
		flag("skipNodePoolRefresh", unread).At(local))
	policy := root.Find("maintenancePolicy")
	policy.Needs = append(policy.Needs, "recurringMaintenanceWindow")
	add(policy, "", block("recurringMaintenanceWindow", 0,
		block("delayUntil", 0, rows(integer, 0, "day", "month", "year")...),
		text("recurrence", 0).SameIf(everyDay),
		text("windowDuration", 0).Spelled(inSeconds),
		block("windowStartTime", 0, rows(integer, 0, "hours", "minutes", "seconds")...)))
}

func addLaterPoolRows(root *field) {
	add(root, "",
		flag("ignoreNodeCountChanges", unread).At(local),
		block("maintenancePolicy", 0, block("exclusionUntilEndOfSupport", 0, append(outputs("endTime", "startTime"), flag("enabled", 0))...)))
	add(root, "nodeDrainConfig", rows(text, 0, "graceTerminationDuration", "pdbTimeoutDuration")...)
	add(root, "nodeConfig",
		text("gpuDirectStrategy", 0).At("gpuDirectConfig.gpuDirectStrategy").SameIf(sameLetters),
		block("nodeImageConfig", 0, rows(text, 0, "image", "imageProject")...),
		block("taintConfig", 0, text("architectureTaintBehavior", 0)))
	add(root, "nodeConfig.kubeletConfig", rows(integer, 0, "shutdownGracePeriodCriticalPodsSeconds", "shutdownGracePeriodSeconds")...)
	add(root, "nodeConfig.kubeletConfig", block("crashLoopBackOff", 0, text("maxContainerRestartPeriod", 0)))
	add(root, "nodeConfig.linuxNodeConfig", block("customNodeInit", 0,
		block("initScript", 0, text("gcpSecretManagerSecretUri", 0), integer("gcsGeneration", 0), text("gcsUri", 0))))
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
