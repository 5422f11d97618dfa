package rules

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const flexPool = `resource "google_container_node_pool" "batch" {
  project  = "acme"
  location = "europe-west1"
  cluster  = "main"
  name     = "batch"
  autoscaling { total_max_node_count = 8 }
  queued_provisioning { enabled = true }
  node_config {
    machine_type = "g2-standard-8"
`

const (
	windowsNodes    = "  nodeConfig: {imageType: WINDOWS_LTSC_CONTAINERD, machineType: n2-standard-4}\n"
	twoMoreNetworks = "  networkConfig: {additionalNodeNetworkConfigs: [{networkRef: {external: storage}}, {networkRef: {external: data}}]}\n"
	tpuSlice        = poolHeader + `  location: europe-west4
  clusterRef: {name: main}
  nodeLocations: [europe-west4-b]
  nodeConfig: {machineType: ct5lp-hightpu-4t}
  placementPolicy: {type: COMPACT, tpuTopology: 4x4}
`
)

var nodeFeatureRules = []rulekit.Rule{
	{
		Name: "unsupported-machine-type", Severity: plan.Error,
		Summary:     "GKE does not run nodes of the machine type.",
		Explanation: "Compute Engine offers a few types that GKE refuses: the smallest, and most bare metal ones.",
		Remedy:      "Choose another machine type.",
		Evidence:    []string{machineSupportPage},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: f1-micro}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: e2-small}\n"},
		Check:       unsupportedMachines.check, Constraints: unsupportedMachines.list,
	},
	{
		Name: "machine-series-feature", Severity: plan.Error,
		Summary:     "The machine series does not offer a feature of the nodes.",
		Explanation: "Compact placement, 1 GB hugepages, nested virtualization and others each work on some series only. A series that gkeplan does not know passes.",
		Remedy:      "Choose a series that offers the feature, or do without it.",
		Evidence:    []string{machineSupportPage},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: e2-standard-4}\n  placementPolicy: {type: COMPACT}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: c2-standard-4}\n  placementPolicy: {type: COMPACT}\n"},
		Check:       seriesFeatures.check, Constraints: seriesFeatures.list,
	},
	{
		Name: "conflicting-node-options", Severity: plan.Error,
		Summary:     "Two options of the nodes do not go together.",
		Explanation: "It is a warning where only GKE's pages or Google's own tools rule the pair out.",
		Remedy:      "Keep one of the two.",
		Evidence:    []string{machinesPage, gcloudSource, "https://github.com/GoogleCloudPlatform/magic-modules/pull/1934"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {spot: true, preemptible: true}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {spot: true}\n"},
		Check:       nodeConflicts.check, Constraints: nodeConflicts.list,
	},
	{
		Name: "node-prerequisite", Severity: plan.Warning,
		Summary:     "A feature of the nodes is on, and one that it needs is not.",
		Explanation: "What it needs may be a setting of the pool or of the cluster.",
		Remedy:      "Turn on what the feature needs, or remove the feature.",
		Evidence:    []string{fastSocketPage, multiNetworkPage},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: g2-standard-8, fastSocket: {enabled: true}}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: g2-standard-8, fastSocket: {enabled: true}, gvnic: {enabled: true}}\n"},
		Check:       nodePrerequisites.check, Constraints: nodePrerequisites.list,
	},
	{
		Name: "provisioning-model", Severity: plan.Error,
		Summary:     "A pool with queued provisioning or flex-start has a setting that these rule out.",
		Explanation: "Such a pool starts empty, grows only through the autoscaler, and must opt out of reservations.",
		Remedy:      "Turn on autoscaling from 0 nodes, and set the reservation affinity to NO_RESERVATION.",
		Evidence:    []string{providerIssues + "18341", toolkitPool},
		Failing:     rulekit.Example{Head: flexPool + "  }\n}\n"},
		Passing:     rulekit.Example{Head: flexPool + "    reservation_affinity { consume_reservation_type = \"NO_RESERVATION\" }\n  }\n}\n"},
		Check:       provisioningNeeds.check, Constraints: provisioningNeeds.list,
	},
	{
		Name: "tpu-slice", Severity: plan.Error,
		Summary: "A TPU pool's topology does not fit its machine type or its size.",
		Explanation: "A slice of several hosts has exactly as many nodes as its chips need, and GKE compares that with the count or the maximum " +
			"per zone, never with a total. A pool of single hosts takes no topology.",
		Remedy:   "Make the node count, or the maximum per zone, the topology's chips divided by those of one machine.",
		Evidence: []string{tpuPage, gcloudSource, "https://github.com/vllm-project/ci-infra/pull/545"},
		Failing:  rulekit.Example{Head: tpuSlice + "  initialNodeCount: 2\n"},
		Passing:  rulekit.Example{Head: tpuSlice + "  initialNodeCount: 4\n"},
		Check:    onPools(checkSlice),
	},
	{
		Name: "hugepages-size", Severity: plan.Warning,
		Summary:     "Hugepages would take too much of a node's memory.",
		Explanation: "They may take 60% of a machine with under 30 GB, and 80% of a larger one.",
		Remedy:      "Ask for fewer hugepages, or choose a machine with more memory.",
		Evidence:    []string{systemConfigPage},
		Failing:     rulekit.Example{Head: hugepages + "3000 }\n    }\n  }\n}\n"},
		Passing:     rulekit.Example{Head: hugepages + "1000 }\n    }\n  }\n}\n"},
		Check:       onNodes(checkHugepages),
	},
	{
		Name: "too-many-interfaces", Severity: plan.Error,
		Summary:     "A pool's nodes are on more networks than they have vCPUs.",
		Explanation: "Each network takes an interface, and GKE answers \"Number of vCPUs must be greater than or equal to the number of node interfaces\".",
		Remedy:      "Choose a larger machine type, or fewer additional networks.",
		Evidence:    []string{multiNetworkPage},
		Failing:     rulekit.Example{Head: pool + twoMoreNetworks + "  nodeConfig: {machineType: n2-standard-2}\n"},
		Passing:     rulekit.Example{Head: pool + twoMoreNetworks + "  nodeConfig: {machineType: n2-standard-4}\n"},
		Check:       onPools(checkInterfaces),
	},
	{
		Name: "windows-conflict", Severity: plan.Error,
		Summary:     "Windows nodes are given a feature that only Linux nodes have.",
		Explanation: "GKE lists what Windows Server pools lack, among it the fourth generation of machines.",
		Remedy:      "Remove the feature from the pool, or use a Linux image.",
		Evidence:    []string{windowsPage},
		Failing:     rulekit.Example{Head: pool + windowsNodes + "  maxPodsPerNode: 200\n"},
		Passing:     rulekit.Example{Head: pool + windowsNodes},
		Check:       windowsConflicts.check, Constraints: windowsConflicts.list,
	},
	{
		Name: "no-linux-pool", Severity: plan.Error,
		Summary: "A cluster has only Windows pools.",
		Explanation: "GKE's own Pods need a Linux pool. Without live state, a pool that is declared elsewhere may be that one, " +
			"so this is then an error only for the pools of a new cluster's own resource.",
		Remedy:   "Add a Linux pool, and have it created first.",
		Evidence: []string{windowsPage, "https://github.com/GoogleCloudPlatform/gke-poc-toolkit/issues/106"},
		Failing:  rulekit.Example{Head: cluster + windowsNodes},
		Passing:  rulekit.Example{Head: cluster + next + pool + windowsNodes},
		Check:    checkLinuxPool,
	},
}

const hugepages = `resource "google_container_node_pool" "db" {
  project    = "acme"
  location   = "europe-west1"
  cluster    = "main"
  name       = "db"
  node_count = 1
  node_config {
    machine_type = "e2-standard-2"
    linux_node_config {
      hugepages_config { hugepage_size_2m = `

func checkSlice(p *rulekit.Pass, pool block) {
	const topologyPath = "placementPolicy.tpuTopology"
	topology := pool.text(topologyPath)
	if topology == "" || !p.IsNew() {
		return
	}
	path, name := pool.at(topologyPath), pool.text("config.machineType")
	chips, dimensions, valid := machine.ParseTopology(topology)
	tpu, known := machine.FindTPU(name)
	_, isOtherMachine := machine.Parse(name)
	switch {
	case !valid:
		p.Report(path, "%s is %q, and must be two or three numbers joined by x", p.Name(path), topology).Remedy("Write a topology such as 2x4 or 2x2x4.")
	case isOtherMachine && !machine.HasGPUTopology(name):
		p.Report(path, "%s is %s, and the machine type %s has no TPU", p.Name(path), topology, name).AtMost(plan.Warning).Remedy("Remove the topology.")
	case known && dimensions != tpu.Dimensions:
		p.Report(path, "%s is %s, and topologies of %s have %d dimensions", p.Name(path), topology, name, tpu.Dimensions).AtMost(plan.Warning).
			Remedy("Choose a topology that this TPU offers.")
	case known && chips > tpu.Chips:
		checkSliceSize(p, pool, topology, chips/tpu.Chips)
	case known:
		report := p.Report(path, "%s is %s, which is one %s, and a pool of single hosts takes no topology", p.Name(path), topology, name)
		report.Remedy("Remove the placement policy.").Given(rulekit.Fact{Assumed: tpu.Chips > 1}) // The refusal is quoted for one chip only.
	}
}

func checkSliceSize(p *rulekit.Pass, pool block, topology string, hosts int) {
	path := "initialNodeCount"
	if pool.get("autoscaling") != nil {
		path = maxNodes
	}
	size := pool.number(path)
	startsEmpty := path != maxNodes && size == 0
	if size == hosts || startsEmpty {
		return
	}
	report := p.Report(pool.at(path), "%s is %d, and the topology %s needs %d nodes", p.Name(pool.at(path)), size, topology, hosts)
	report.Given(rulekit.Fact{Value: pool.get(path)}).Remedy("Make it %d.", hosts)
	if pool.number(totalMaxNodes) > 0 {
		report.Remedy("Give a maximum of %d per zone in place of the total.", hosts)
	}
}

func checkInterfaces(p *rulekit.Pass, pool block) {
	const networksPath, fewestVCPUs = "networkConfig.additionalNodeNetworkConfigs", 2
	interfaces := 1 + len(jsontree.List(pool.object, networksPath))
	if interfaces <= fewestVCPUs || !p.IsNew() {
		return
	}
	_, name, _ := machineOf(p, block{jsontree.Child(pool.object, "config"), pool.at("config")})
	shape, known := machine.ShapeOf(name.Text())
	if vcpus := max(int(shape.VCPUs), fewestVCPUs); known && interfaces > vcpus {
		p.Report(pool.at(networksPath), "%s gives each node %d interfaces, and the machine type %s takes %d", p.Name(pool.at(networksPath)), interfaces, name, vcpus)
	}
}

func checkHugepages(p *rulekit.Pass, nodes block) {
	const path, mibPerGiB, largeMachineGiB = "linuxNodeConfig.hugepages", 1024, 30
	if nodes.get(path) == nil {
		return
	}
	_, name, _ := machineOf(p, nodes)
	shape, known := machine.ShapeOf(name.Text())
	askedGiB := float64(nodes.number(path+".hugepageSize1g")) + float64(nodes.number(path+".hugepageSize2m"))*2/mibPerGiB
	percent := 60.0
	if shape.MemoryGiB >= largeMachineGiB {
		percent = 80
	}
	if known && askedGiB > shape.MemoryGiB*percent/100 {
		p.Report(nodes.at(path), "%s takes %.1f GiB, and may take %.0f%% of the %g GiB of %s", p.Name(nodes.at(path)), askedGiB, percent, shape.MemoryGiB, name)
	}
}

func checkLinuxPool(p *rulekit.Pass) {
	if !p.IsNew() {
		return
	}
	var windows []site
	pools := 0
	forEachPool(p, func(s site) {
		pools++
		if isWindowsImage(jsontree.String(s.stated(imageType), "")) {
			windows = append(windows, s)
		}
	})
	if len(windows) == 0 || len(windows) < pools {
		return
	}
	ground := rulekit.Fact{}
	if p.Address.Kind() == gke.PoolKind {
		after := p.Group.After
		if after == nil || after.Object == nil || slices.ContainsFunc(after.Pools, runsLinux) {
			return
		}
		ground.Assumed = !after.Live
	}
	path := windows[0].pathOf(imageType)
	p.Report(path, "%s is a Windows image, and the cluster has no Linux pool for GKE's own Pods", p.Name(path)).Given(ground)
}

func runsLinux(pool *gke.Pool) bool {
	return !isWindowsImage(jsontree.String(pool.Object, imageType.path))
}
