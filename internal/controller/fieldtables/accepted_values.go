package fieldtables

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// What release 7.45 refuses in a single value, before it plans. The tables are keyed by paths of
// names, which serve a pool's resource and a cluster's node_pool blocks alike.

const provisionedUpgrades = provisionedNodes + ".upgradeSettings"

// choice is the values that an attribute takes.
type choice struct {
	// values are separated by spaces. empty means that "" is taken too.
	values string
	empty  bool
	// grows means that later releases are likely to take more.
	grows bool
}

func closed(values string) choice  { return choice{values: values} }
func growing(values string) choice { return choice{values: values, grows: true} }
func orNone(values string) choice  { return choice{values: values, empty: true} }

var choices = sync.OnceValue(func() map[string]choice {
	cgroups := closed("CGROUP_MODE_UNSPECIFIED CGROUP_MODE_V1 CGROUP_MODE_V2")
	modules := closed("POLICY_UNSPECIFIED ENFORCE_SIGNED_MODULES DO_NOT_ENFORCE_SIGNED_MODULES")
	port, logs, confidential := closed("FALSE TRUE"), closed("DEFAULT MAX_THROUGHPUT"), growing("SEV SEV_SNP TDX")
	const always, defrag = "TRANSPARENT_HUGEPAGE_ENABLED_", "TRANSPARENT_HUGEPAGE_DEFRAG_"
	return map[string]choice{
		"addonsConfig.cloudrunConfig.loadBalancerType": closed("LOAD_BALANCER_TYPE_INTERNAL"),
		"addonsConfig.istioConfig.auth":                closed("AUTH_NONE AUTH_MUTUAL_TLS"),
		"anonymousAuthenticationConfig.mode":           closed("ENABLED LIMITED"),
		"binaryAuthorization.evaluationMode":           growing("DISABLED PROJECT_SINGLETON_POLICY_ENFORCE"),
		"clusterAutoscaling.autoscalingProfile":        closed("BALANCED OPTIMIZE_UTILIZATION"),
		provisionedNodes + ".diskType":                 growing("pd-standard pd-ssd pd-balanced hyperdisk-balanced"),
		provisionedNodes + ".imageType":                growing("COS_CONTAINERD COS UBUNTU_CONTAINERD UBUNTU"),
		provisionedUpgrades + ".strategy":              closed("NODE_POOL_UPDATE_STRATEGY_UNSPECIFIED BLUE_GREEN SURGE"),
		"clusterTelemetry.type":                        closed("DISABLED ENABLED SYSTEM_ONLY"),
		"confidentialNodes.confidentialInstanceType":   confidential,
		"databaseEncryption.state":                     closed("ENCRYPTED ALL_OBJECTS_ENCRYPTION_ENABLED DECRYPTED"),
		"datapathProvider":                             closed("DATAPATH_PROVIDER_UNSPECIFIED LEGACY_DATAPATH ADVANCED_DATAPATH"),
		"dnsConfig.clusterDns":                         closed("PROVIDER_UNSPECIFIED PLATFORM_DEFAULT CLOUD_DNS KUBE_DNS"),
		"dnsConfig.clusterDnsScope":                    closed("DNS_SCOPE_UNSPECIFIED CLUSTER_SCOPE VPC_SCOPE"),
		"enterpriseConfig.desiredTier":                 closed("STANDARD ENTERPRISE"),
		"fleet.membershipType":                         growing("LIGHTWEIGHT"),
		"gatewayApiConfig.channel":                     closed("CHANNEL_DISABLED CHANNEL_EXPERIMENTAL CHANNEL_STANDARD"),
		"inTransitEncryptionConfig":                    closed("IN_TRANSIT_ENCRYPTION_CONFIG_UNSPECIFIED IN_TRANSIT_ENCRYPTION_DISABLED IN_TRANSIT_ENCRYPTION_INTER_NODE_TRANSPARENT"),
		"ipAllocationPolicy.stackType":                 growing("IPV4 IPV4_IPV6"),
		"loggingConfig.enableComponents":               growing("SYSTEM_COMPONENTS APISERVER CONTROLLER_MANAGER KCP_CONNECTION KCP_SSHD KCP_HPA KCP_VPA SCHEDULER WORKLOADS"),
		"loggingService":                               closed("logging.googleapis.com logging.googleapis.com/kubernetes none"),
		"maintenancePolicy.maintenanceExclusion.exclusionOptions.endTimeBehavior": closed("UNTIL_END_OF_SUPPORT"),
		"maintenancePolicy.maintenanceExclusion.exclusionOptions.scope":           closed("NO_UPGRADES NO_MINOR_UPGRADES NO_MINOR_OR_NODE_UPGRADES"),
		"managedOpentelemetryConfig.scope":                                        growing("SCOPE_UNSPECIFIED NONE COLLECTION_AND_INSTRUMENTATION_COMPONENTS"),
		"monitoringConfig.managedPrometheus.autoMonitoringConfig.scope":           closed("ALL NONE"),
		"monitoringService":                                  closed("monitoring.googleapis.com monitoring.googleapis.com/kubernetes none"),
		"networkPolicy.provider":                             closed("PROVIDER_UNSPECIFIED CALICO"),
		"networkingMode":                                     closed("VPC_NATIVE ROUTES"),
		"nodeCreationConfig.nodeCreationMode":                closed("VIA_KUBELET VIA_CONTROL_PLANE"),
		provisionedLinux + ".cgroupMode":                     cgroups,
		provisionedLinux + ".nodeKernelModuleLoading.policy": modules,
		"nodePoolAutoConfig.nodeKubeletConfig.insecureKubeletReadonlyPortEnabled": port,
		poolDefaults + "insecureKubeletReadonlyPortEnabled":                       port,
		poolDefaults + "loggingVariant":                                           logs,
		"notificationConfig.pubsub.filter.eventType":                              growing("UPGRADE_AVAILABLE_EVENT UPGRADE_EVENT SECURITY_BULLETIN_EVENT UPGRADE_INFO_EVENT"),
		"podAutoscaling.hpaProfile":                                               closed("NONE PERFORMANCE"),
		"releaseChannel.channel":                                                  closed("UNSPECIFIED RAPID REGULAR STABLE EXTENDED"),
		"securityPostureConfig.mode":                                              closed("DISABLED BASIC ENTERPRISE MODE_UNSPECIFIED"),
		"securityPostureConfig.vulnerabilityMode":                                 closed("VULNERABILITY_DISABLED VULNERABILITY_BASIC VULNERABILITY_ENTERPRISE VULNERABILITY_MODE_UNSPECIFIED"),

		"autoscaling.locationPolicy":                                               closed("BALANCED ANY"),
		"upgradeSettings.strategy":                                                 closed("SURGE BLUE_GREEN"),
		"nodeConfig.advancedMachineFeatures.performanceMonitoringUnit":             orNone("ARCHITECTURAL STANDARD ENHANCED"),
		"nodeConfig.confidentialNodes.confidentialInstanceType":                    confidential,
		"nodeConfig.guestAccelerator.gpuDriverInstallationConfig.gpuDriverVersion": closed("GPU_DRIVER_VERSION_UNSPECIFIED INSTALLATION_DISABLED DEFAULT LATEST"),
		"nodeConfig.hostMaintenancePolicy.maintenanceInterval":                     closed("MAINTENANCE_INTERVAL_UNSPECIFIED AS_NEEDED PERIODIC"),
		"nodeConfig.kubeletConfig.cpuManagerPolicy":                                orNone("static none"),
		"nodeConfig.kubeletConfig.insecureKubeletReadonlyPortEnabled":              port,
		"nodeConfig.kubeletConfig.memoryManager.policy":                            orNone("None Static"),
		"nodeConfig.kubeletConfig.topologyManager.policy":                          orNone("none restricted single-numa-node best-effort"),
		"nodeConfig.kubeletConfig.topologyManager.scope":                           orNone("container pod"),
		"nodeConfig.linuxNodeConfig.cgroupMode":                                    cgroups,
		"nodeConfig.linuxNodeConfig.nodeKernelModuleLoading.policy":                modules,
		"nodeConfig.linuxNodeConfig.transparentHugepageDefrag":                     closed(prefixed(defrag, "ALWAYS DEFER DEFER_WITH_MADVISE MADVISE NEVER UNSPECIFIED")),
		"nodeConfig.linuxNodeConfig.transparentHugepageEnabled":                    closed(prefixed(always, "ALWAYS MADVISE NEVER UNSPECIFIED")),
		"nodeConfig.localSsdEncryptionMode":                                        closed("STANDARD_ENCRYPTION EPHEMERAL_KEY_ENCRYPTION"),
		"nodeConfig.loggingVariant":                                                logs,
		"nodeConfig.reservationAffinity.consumeReservationType":                    growing("UNSPECIFIED NO_RESERVATION ANY_RESERVATION SPECIFIC_RESERVATION ANY_RESERVATION_THEN_FAIL"),
		"nodeConfig.sandboxConfig.type":                                            growing("GVISOR"),
		"nodeConfig.soleTenantConfig.nodeAffinity.operator":                        closed("IN NOT_IN"),
		"nodeConfig.taint.effect":                                                  closed("NO_SCHEDULE PREFER_NO_SCHEDULE NO_EXECUTE"),
		"nodeConfig.taintConfig.architectureTaintBehavior":                         closed("ARCHITECTURE_TAINT_BEHAVIOR_UNSPECIFIED NONE ARM"),
		"nodeConfig.windowsNodeConfig.osVersion":                                   growing("OS_VERSION_UNSPECIFIED OS_VERSION_LTSC2019 OS_VERSION_LTSC2022"),
		"nodeConfig.workloadMetadataConfig.mode":                                   closed("MODE_UNSPECIFIED GCE_METADATA GKE_METADATA"),
	}
})

func prefixed(prefix, values string) string {
	return prefix + strings.ReplaceAll(values, " ", " "+prefix)
}

// form is a test of a value, and the words for what passes it.
type form struct {
	wanted string
	fits   func(value any) bool
}

var forms = sync.OnceValue(func() map[string]form {
	share := form{"from 0 to 1", func(value any) bool { return asNumber(value) >= 0 && asNumber(value) <= 1 }}
	timestamp := form{"an RFC 3339 time, such as 2027-01-01T00:00:00Z", func(value any) bool {
		_, err := time.Parse(time.RFC3339, asText(value))
		return err == nil
	}}
	const rollout = ".blueGreenSettings.standardRolloutPolicy.batchPercentage"
	table := map[string]form{
		"autopilotPrivilegedAdmission":                                matching("a path that starts with gke:// or gs://", `^((gke|gs)://.+)?$`),
		"clusterAutoscaling.resourceLimits.maximum":                   atLeast(1),
		"clusterIpv4Cidr":                                             {"a private (RFC 1918) range of /8 or smaller", isPrivateRange},
		"desiredEmulatedVersion":                                      matching("a minor version, such as 1.34", `^\d+\.\d+$`),
		"maintenancePolicy.dailyMaintenanceWindow.startTime":          matching("a time of day, as HH:MM", `^([01]\d|2[0-3]):[0-5]\d$`),
		"maintenancePolicy.maintenanceExclusion.endTime":              timestamp,
		"maintenancePolicy.maintenanceExclusion.startTime":            timestamp,
		"maintenancePolicy.recurringMaintenanceWindow.windowDuration": {"a duration, such as 4h", isDuration},
		"maintenancePolicy.recurringWindow.endTime":                   timestamp,
		"maintenancePolicy.recurringWindow.startTime":                 timestamp,
		"masterAuthorizedNetworksConfig.cidrBlocks.cidrBlock":         {"a range in CIDR notation with no host bits set", isNetwork},
		"privateClusterConfig.masterIpv4CidrBlock":                    {"a /28 range with no host bits set", isControlPlaneRange},
		provisionedNodes + ".diskSize":                                atLeast(10),
		provisionedUpgrades + rollout:                                 share,
		"upgradeSettings" + rollout:                                   share,
		"nodeConfig.bootDisk.sizeGb":                                  atLeast(10),
		"nodeConfig.diskSizeGb":                                       atLeast(10),
	}
	for _, count := range []string{
		"autoscaling.maxNodeCount", "autoscaling.minNodeCount", "autoscaling.totalMaxNodeCount", "autoscaling.totalMinNodeCount",
		"nodeCount", "upgradeSettings.maxSurge", "upgradeSettings.maxUnavailable", "nodeConfig.localSsdCount",
		"nodeConfig.ephemeralStorageConfig.localSsdCount", "nodeConfig.ephemeralStorageLocalSsdConfig.dataCacheCount",
		"nodeConfig.ephemeralStorageLocalSsdConfig.localSsdCount", "nodeConfig.localNvmeSsdBlockConfig.localSsdCount",
	} {
		table[count] = atLeast(0)
	}
	return table
})

func asNumber(value any) float64 {
	number, _ := value.(float64)
	return number
}

func atLeast(least int) form {
	return form{"at least " + strconv.Itoa(least), func(value any) bool { return asNumber(value) >= float64(least) }}
}

func matching(wanted, pattern string) form {
	expression := regexp.MustCompile(pattern)
	return form{wanted, func(value any) bool { return expression.MatchString(asText(value)) }}
}

func isDuration(value any) bool {
	_, err := time.ParseDuration(asText(value))
	return err == nil
}

func isNetwork(value any) bool {
	prefix, err := netip.ParsePrefix(asText(value))
	return err == nil && prefix == prefix.Masked() && prefix.Bits() <= 32
}

func isControlPlaneRange(value any) bool {
	return value == "" || isNetwork(value) && strings.HasSuffix(asText(value), "/28")
}

func isPrivateRange(value any) bool {
	prefix, err := netip.ParsePrefix(asText(value))
	isPrivate := err == nil && prefix.Addr().IsPrivate() && isNetwork(value)
	return value == "" || isPrivate
}
