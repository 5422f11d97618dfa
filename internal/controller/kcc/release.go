package kcc

import (
	"strconv"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
)

// release is a minor version of Config Connector 1.
type release int

// The releases that the tables describe.
const oldest, newest release = 110, 155

// parseRelease returns the known release that is nearest to a version. No version at all means the newest.
func parseRelease(text string) release {
	version, _ := gke.ParseVersion(text)
	if version.Major != 1 {
		return newest
	}
	return min(max(release(version.Minor), oldest), newest)
}

func (r release) String() string { return "1." + strconv.Itoa(int(r)) }

// has reports whether the release has what another brought.
func (r release) has(since release) bool { return r >= since }

// The releases that brought a habit.
const (
	hidesForeignTaints     release = 122
	keepsStateOutOfSpec    release = 123
	honoursAllowNodeConfig release = 152
	remembersOwnTaints     release = 154
)

// addedIn holds the release in which each recent field joined its CRD.
var addedIn = map[string]release{
	"nodeConfig.fastSocket":                                               111,
	"nodeConfig.linuxNodeConfig.cgroupMode":                               116,
	"controlPlaneEndpointsConfig":                                         134,
	"enableCiliumClusterwideNetworkPolicy":                                142,
	"nodeConfig.advancedMachineFeatures.enableNestedVirtualization":       142,
	"clusterAutoscaling.defaultComputeClassConfig":                        145,
	"controlPlaneEndpointsConfig.dnsEndpointConfig.enableK8sTokensViaDns": 146,
	"nodeConfig.ephemeralStorageLocalSsdConfig.dataCacheCount":            149,
	"ipAllocationPolicy.additionalIpRangesConfigs":                        150,
	"networkConfig.subnetwork":                                            150,
	"confidentialNodes.confidentialInstanceType":                          153,
	"nodeConfig.confidentialNodes.confidentialInstanceType":               153,
	"nodeConfig.windowsNodeConfig":                                        153,
	"addonsConfig.parallelstoreCsiDriverConfig":                           154,
	"queuedProvisioning":                                                  154,
	"disableL4LbFirewallReconciliation":                                   155,
	"inTransitEncryptionConfig":                                           155,
	"nodeConfig.containerdConfig":                                         155,
	"nodeConfig.kubeletConfig.imageGcHighThresholdPercent":                155,
	"nodeConfig.kubeletConfig.imageGcLowThresholdPercent":                 155,
	"nodeConfig.kubeletConfig.imageMaximumGcAge":                          155,
	"nodeConfig.kubeletConfig.imageMinimumGcAge":                          155,
	"nodeConfig.linuxNodeConfig.swapConfig":                               155,
	"nodeConfig.resourceManagerTags":                                      155,
	"nodePoolAutoConfig.resourceManagerTags":                              155,
}

// fixes are the changes to single rows, each with the way back to the older behaviour.
var fixes = []struct {
	since release
	path  string
	undo  func(*fieldengine.Field)
}{
	{122, "nodeConfig.taint", makeImmutable},
	{125, "nodeConfig.guestAccelerator.gpuDriverInstallationConfig", forgetGKEsValue},
	{125, "nodeConfig.kubeletConfig", forgetGKEsValue},
	{146, "clusterAutoscaling.autoProvisioningDefaults.bootDiskKmsKey", makeImmutable},
	{150, "databaseEncryption.state", func(f *fieldengine.Field) { f.Same = nil }},
}

func makeImmutable(f *fieldengine.Field) {
	f.Traits |= fieldengine.Immutable
	for child := range f.All {
		child.Traits |= fieldengine.Immutable
	}
}

func forgetGKEsValue(f *fieldengine.Field) { f.Traits &^= fieldengine.Computed }

// rewind takes a profile back to the release.
func (r release) rewind(profile *fieldengine.Profile) {
	for _, fix := range fixes {
		f := profile.Root.Find(fix.path)
		if f != nil && !r.has(fix.since) {
			fix.undo(f)
		}
	}
}
