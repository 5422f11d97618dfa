package rules

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// What GKE asks of a pool's features. Each row also holds for inline pools and for the default pool.

const armSeries = machine.ArmSeries

var (
	imageType       = subject{path: "config.imageType", ofPool: true}
	spot            = subject{path: "config.spot", ofPool: true}
	preemptible     = subject{path: "config.preemptible", ofPool: true}
	accelerators    = subject{path: "config.accelerators", ofPool: true}
	sandbox         = subject{path: "config.sandboxConfig", ofPool: true}
	reservationType = subject{path: "config.reservationAffinity.consumeReservationType", ofPool: true}
	placement       = subject{path: "placementPolicy.type", ofPool: true}
	nestedVMs       = subject{path: "config.advancedMachineFeatures.enableNestedVirtualization", ofPool: true}
	threadsPerCore  = subject{path: "config.advancedMachineFeatures.threadsPerCore", ofPool: true}
	imageStreaming  = subject{path: "config.gcfsConfig.enabled", ofPool: true}
	fastSocket      = subject{path: "config.fastSocket.enabled", ofPool: true}
	ephemeralSSDs   = subject{path: "config.ephemeralStorageLocalSsdConfig.localSsdCount", ofPool: true}
	upgradeStrategy = subject{path: "upgradeSettings.strategy", ofPool: true}
)

func onWindows() condition { return imageType.text("a Windows image", isWindowsImage) }
func onTPU() condition     { return machineType.text("a TPU", machine.IsTPU) }

func notOnTPU() condition {
	return machineType.text("no TPU", func(name string) bool { return !machine.IsTPU(name) })
}

var nodeConflicts = newTable(func() []constraint {
	names := ofNodes("reservationAffinity.values")
	gVisor := sandbox.that("gVisor", func(value any) bool { return !jsontree.IsZero(value) && jsontree.Get(value, "type") != "MICROVM" })
	needsGVNIC := machineType.text("of a series without VirtIO", func(name string) bool {
		parsed, known := machine.Parse(name)
		return known && parsed.Series.NeedsGVNIC
	})
	manyZones := ofPool("locations").that("several zones", func(value any) bool { return len(jsontree.List(value, "")) > 1 })
	script := func(name string) subject { return ofNodes("linuxNodeConfig.customNodeInit.initScript." + name) }
	ssdTwice := quoted("https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/pull/902",
		"Can not use local SSDs as volumes when using ephemeral storage backed by local SSDs")
	rollout := func(name string) condition { return ofPool("upgradeSettings." + rolloutPath + "." + name).set() }
	return []constraint{
		preemptible.on().excludes(spot.on(), advised(gcloudSource)).fix("Keep Spot, which succeeds preemptible VMs."),
		ofNodes("gvnic.enabled").off().excludes(needsGVNIC, advised(machinesPage)).fix("Turn gVNIC on, or leave it to GKE."),
		reservationType.is("SPECIFIC_RESERVATION").needs(names.set(), advised(gcloudSource)).
			fix("Give the key compute.googleapis.com/reservation-name, and the reservation's name as its value."),
		names.set().excludes(reservationType.is("NO_RESERVATION", "ANY_RESERVATION"), advised(gcloudSource)),
		reservationType.is("SPECIFIC_RESERVATION").excludes(spot.on(), advised(toolkitPool)),
		reservationType.is("SPECIFIC_RESERVATION").excludes(preemptible.on(), advised(toolkitPool)),
		imageType.image("an Ubuntu or Windows image", "UBUNTU", "WINDOWS").excludes(gVisor, advised(sandboxPage)).fix("Use COS_CONTAINERD."),
		imageType.image("an Ubuntu image", "UBUNTU").excludes(onTPU(), advised(tpuPage)).fix("Use COS_CONTAINERD."),
		ofNodes("localNvmeSsdBlockConfig.localSsdCount").above(0).excludes(ephemeralSSDs.above(0), advised(toolkitPool)),
		ofNodes("localSsdCount").above(0).excludes(ephemeralSSDs.above(0), ssdTwice),
		ofNodes("localSsdCount").above(0).excludes(ofNodes("ephemeralStorageConfig.localSsdCount").above(0), ssdTwice),
		ofNodes("localSsdCount").above(0).excludes(ofNodes("localNvmeSsdBlockConfig.localSsdCount").above(0), advised(gcloudSource)),
		placement.is("COMPACT").excludes(manyZones, advised(placementPage)).fix("Give the pool one zone."),
		placement.is("COMPACT").excludes(upgradeStrategy.is("BLUE_GREEN"), advised(toolkitPool)),
		rollout("batchNodeCount").excludes(rollout("batchPercentage"), advised(gcloudSource)).atCreation(),
		script("gcsUri").set().excludes(script("gcpSecretManagerSecretUri").set(), advised(apiDefinition)),
	}
})

var nodePrerequisites = newTable(func() []constraint {
	const drainTimeouts = "GKE refuses that unless Google has turned on drain timeouts for the project"
	hasGPU := accelerators.set()
	shutdown := ofNodes("kubeletConfig.shutdownGracePeriodSeconds")
	confidentialDisk := ofNodes("enableConfidentialStorage").on()
	script := func(name string) subject { return ofNodes("linuxNodeConfig.customNodeInit.initScript." + name) }
	return []constraint{
		fastSocket.on().needs(ofNodes("gvnic.enabled").on(), advised(fastSocketPage)),
		fastSocket.on().needs(hasGPU, advised(fastSocketPage)).when(onSeries("n1 n2 n2d e2 c2 c2d c3 c3d n4 c4")),
		fastSocket.on().needs(imageType.image("Container-Optimized OS", "COS"), advised(fastSocketPage)),
		ofNodes("secondaryBootDisks").set().needs(imageStreaming.on(), advised(providerDocs)).
			when(ofCluster("nodePoolDefaults.nodeConfigDefaults.gcfsConfig.enabled").off()),
		ofPool("networkConfig.additionalPodNetworkConfigs").set().needs(multiNetwork.on(), advised(multiNetworkPage)),
		ofPool(poolBlockPath).set().needs(ofPool("networkConfig.createPodRange").on(), advised(apiDefinition)).when(ofPool(poolRangeNamePath).off()).atCreation(),
		ofNodes("sandboxConfig.type").is("MICROVM").needs(nestedVMs.on(), advised(sandboxPage)),
		shutdown.set().needs(spot.on(), advised(apiDefinition)).when(preemptible.off()),
		ofNodes("kubeletConfig.shutdownGracePeriodCriticalPodsSeconds").set().needs(shutdown.set(), advised(apiDefinition)),
		script("gcsUri").set().needs(script("gcsGeneration").set(), advised(providerDocs)),
		confidentialDisk.needs(ofNodes("bootDiskKmsKey").set(), advised(providerTests)),
		ofPool("nodeDrainConfig.pdbTimeoutDuration").set().refused(drainTimeouts, advised(providerTests)),
		ofPool("nodeDrainConfig.graceTerminationDuration").set().refused(drainTimeouts, advised(providerTests)),
		ofNodes("storagePools").set().excludes(ofNodes("diskType").is("pd-standard", "pd-ssd"), advised(providerTests)),
		ofPool("maintenancePolicy.exclusionUntilEndOfSupport.enabled").on().excludes(channel.is("UNSPECIFIED"), advised(gkeDocs+"concepts/maintenance-windows-and-exclusions")),
	}
})

var seriesFeatures = newTable(func() []constraint {
	largePages := ofNodes("linuxNodeConfig.hugepages.hugepageSize1g").above(0)
	onE2 := onSeries("e2")
	notE2 := machineType.that("of another series than E2", func(value any) bool { return !onE2.holds(value) })
	return []constraint{
		placement.is("COMPACT").needs(onlySeries("a2 a3 a4 a4x c2 c2d c3 c3d c4 c4d g2 g4 h3 h4d n2 n2d"), advised(placementPage)),
		largePages.excludes(onE2, quoted("https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/pull/2223",
			"1G hugepages was set but the nodepool machine type(e2-medium) does not support this configuration")),
		largePages.needs(onlySeries("a3 a4 a4x c2d c3 c3d c4 c4a c4d c4n h3 m2 m3 m4 z3 z4d"), advised(systemConfigPage)).when(notE2),
		ofNodes("kubeletConfig.topologyManager.policy").is("best-effort", "restricted", "single-numa-node").
			needs(onlySeries("a2 a3 a4 a4x c3 c4 c4a c4n g2 g4 m3 n4"), advised(systemConfigPage)),
		nestedVMs.on().excludes(onSeries("e2 "+armSeries), advised(gkeDocs+"how-to/nested-virtualization")),
		threadsPerCore.above(1).excludes(onSeries(armSeries), advised(armPage)),
		threadsPerCore.above(1).excludes(machineType.is("ct6e-standard-8t"), advised(tpuPage)),
		fastSocket.on().excludes(onSeries("m1 m2 m3 m4"), advised(fastSocketPage)),
	}
})

var unsupportedMachines = newTable(func() []constraint {
	const another = "Choose another machine type."
	bareMetal := func(series ...string) condition {
		return machineType.text("bare metal of "+strings.ToUpper(alternatives(series)), func(name string) bool {
			prefix, _, _ := strings.Cut(name, "-")
			return strings.HasSuffix(name, "-metal") && slices.Contains(series, prefix)
		})
	}
	unsupported := func(types condition) constraint {
		return types.refused("GKE does not run nodes of this type", advised(machineSupportPage)).fix(another)
	}
	return []constraint{
		machineType.is("f1-micro").refused("it has too little memory for a node",
			quoted("https://github.com/nkoson/gke-tutorial/issues/7", "Node pools of f1-micro machines are not supported")).fix("Use e2-small or larger."),
		bareMetal("c3").refused("GKE does not run nodes of this type", quoted(machineSupportPage, "C3 Bare Metal machine type is not supported")).fix(another),
		unsupported(bareMetal("c4", "c4d", "z3", "z4d")),
		unsupported(machineType.text("of X4 or M4 hypermem", func(name string) bool {
			return strings.HasPrefix(name, "x4-") || strings.HasPrefix(name, "m4-hypermem-")
		})),
	}
})

var provisioningNeeds = newTable(func() []constraint {
	queued, flexStart := ofPool("queuedProvisioning.enabled").on(), ofNodes("flexStart").on()
	autoscaled, noReservation := ofPool("autoscaling.enabled").on(), reservationType.is("NO_RESERVATION")
	startsEmpty := ofPool("initialNodeCount").zero()
	return []constraint{
		queued.needs(noReservation, quoted(providerIssues+"18341", "Queued_provisioning requires reservation affinity to be set to none")),
		queued.needs(autoscaled, advised(apiDefinition)),
		queued.needs(startsEmpty, advised(toolkitPool)).atCreation(),
		queued.excludes(ofPool(totalMinNodes).above(0), advised(toolkitPool)),
		queued.excludes(ofPool(minNodes).above(0), advised(toolkitPool)),
		queued.excludes(spot.on(), advised(toolkitPool)),
		queued.excludes(placement.is("COMPACT"), advised(toolkitPool)).when(notOnTPU()),
		queued.excludes(onTPU(), quoted(tpuPage, "Queued_provisioning doesn't support TPUs")).when(ofNodes("flexStart").off()),
		flexStart.needs(autoscaled, quoted(toolkitPool, "Flex start node pools require autoscaling enabled")),
		flexStart.needs(startsEmpty, quoted(toolkitPool, "Flex start node pools require initial node count to be set to 0")).atCreation(),
		flexStart.needs(noReservation, quoted(toolkitPool, "Flex start node pools don't support reservations")),
		flexStart.excludes(spot.on(), advised(toolkitPool)),
		flexStart.excludes(preemptible.on(), advised(toolkitPool)),
	}
})

var windowsConflicts = newTable(func() (rows []constraint) {
	lateSeries := onSeries("c4 c4a c4d c4n n4 n4a n4d m4 m4n h4d t2a z3 z4d")
	for _, feature := range []condition{
		lateSeries, onTPU(), imageStreaming.on(), nestedVMs.on(), ephemeralSSDs.above(0), ofNodes("linuxNodeConfig.sysctls").set(),
		ofNodes("confidentialNodes.enabled").on(), ofPool("maxPodsConstraint.maxPodsPerNode").above(110),
		alphaCluster.on(), ofCluster("confidentialNodes.enabled").on(),
	} {
		rows = append(rows, onWindows().excludes(feature, advised(windowsPage)))
	}
	return append(rows,
		onWindows().excludes(ofNodes("workloadMetadataConfig.nodeMetadata").is("SECURE"),
			quoted(providerIssues+"6678", "WINDOWS image families do not support metadata concealment")))
})
