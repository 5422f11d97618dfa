package fieldtables

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// What the provider refuses in a single value, besides its lists of values. The tables are keyed by paths
// of names, which serve a pool's resource and a cluster's node_pool blocks alike.

const provisionedUpgrades = provisionedNodes + ".upgradeSettings"

// growing holds the attributes to whose values later releases are likely to add.
var growing = map[string]bool{
	"binaryAuthorization.evaluationMode":                    true,
	provisionedNodes + ".diskType":                          true,
	provisionedNodes + ".imageType":                         true,
	"confidentialNodes.confidentialInstanceType":            true,
	"fleet.membershipType":                                  true,
	"ipAllocationPolicy.stackType":                          true,
	"loggingConfig.enableComponents":                        true,
	"managedOpentelemetryConfig.scope":                      true,
	"notificationConfig.pubsub.filter.eventType":            true,
	"nodeConfig.confidentialNodes.confidentialInstanceType": true,
	"nodeConfig.reservationAffinity.consumeReservationType": true,
	"nodeConfig.sandboxConfig.type":                         true,
	"nodeConfig.windowsNodeConfig.osVersion":                true,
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
