package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

var machineRules = []rulekit.Rule{
	{
		Name: "unknown-machine-type", Severity: plan.Warning,
		Summary:     "gkeplan does not know the machine type.",
		Explanation: "It is a misspelling, a size that its series lacks, or newer than gkeplan. No rule checks disks, GPUs or platforms against an unknown series.",
		Remedy:      "Check the name with `gcloud compute machine-types list`.",
		Evidence:    []string{machinesPage},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: e2-standard-6}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: c4-standard-8-lssd}\n"},
		Check:       onNodes(checkMachineType),
	},
	{
		Name: "machine-not-in-region", Severity: plan.Warning,
		Summary: "A machine type is probably not offered in the region.",
		Explanation: "The built-in price list has the type in other regions, and not in this one. The list knows no zones, and Google " +
			"may have added the type since. It is checked where a plan chooses a type, and not by lint.",
		Remedy:   "Check with `gcloud compute machine-types list --filter=name=TYPE`, and choose another type or region.",
		Evidence: []string{computeDocs + "regions-zones"},
		Failing:  rulekit.Example{Base: cluster, Head: cluster + next + pool + "  nodeConfig: {machineType: t2a-standard-4}\n"},
		Passing:  rulekit.Example{Base: cluster, Head: cluster + next + pool + "  nodeConfig: {machineType: t2d-standard-4}\n"},
		Check:    onNodes(checkMachineRegion),
	},
	{
		Name: "hardware-not-in-zone", Severity: plan.Warning,
		Summary: "A machine type or a GPU is not offered in one of the pool's zones.",
		Explanation: "A pool has nodes in all its cluster's zones unless it names its own, and GKE refuses it if one of them lacks the hardware. " +
			"The built-in list is that of " + machine.ZonesDate + ". Nothing is said of a zone or of hardware that it lacks.",
		Remedy:   "Give the pool node locations that have the hardware. `gcloud compute machine-types list` and `accelerator-types list` show today's.",
		Evidence: []string{computeDocs + "regions-zones", computeDocs + "regions-zones/gpu-regions-zones", moduleIssues + "263"},
		Failing:  rulekit.Example{Head: cluster + next + pool + "  nodeConfig: {machineType: g2-standard-8}\n"},
		Passing:  rulekit.Example{Head: cluster + next + pool + twoZones + "  nodeConfig: {machineType: g2-standard-8}\n"},
		Check:    func(p *rulekit.Pass) { forEachPool(p, site.checkZones) },
	},
	{
		Name: "custom-machine-type", Severity: plan.Error,
		Summary:     "A custom machine type has a shape that its series does not offer.",
		Explanation: "Each series bounds the number of vCPUs and the memory per vCPU. Memory is in MiB, in steps of 256.",
		Remedy:      "Choose vCPUs and memory within the bounds of the series.",
		Evidence:    []string{computeDocs + "instances/creating-instance-with-custom-machine-type"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: e2-custom-8-12000}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: e2-custom-8-12288}\n"},
		Check: onNodes(func(p *rulekit.Pass, nodes block) {
			name := nodes.text("machineType")
			if machineType, known := machine.Parse(name); known && machineType.CustomFault() != "" {
				p.Report(nodes.at("machineType"), "the machine type %s cannot be made: %s", name, machineType.CustomFault())
			}
		}),
	},
	{
		Name: "boot-disk-type", Severity: plan.Error,
		Summary: "The machine series cannot boot from the disk type.",
		Explanation: "The newest series take only Hyperdisk, and several refuse pd-standard. Provisioned IOPS and throughput need hyperdisk-balanced. " +
			"G2 with pd-standard is only a warning: the documentation rules it out, but a test of Google's own Terraform module runs it on GKE.",
		Remedy:   "Choose a disk type that the series takes, or leave the type to GKE.",
		Evidence: []string{gkeDocs + "how-to/custom-boot-disks", machinesPage},
		Failing:  rulekit.Example{Head: pool + "  nodeConfig: {machineType: n4-standard-4, diskType: pd-ssd}\n"},
		Passing:  rulekit.Example{Head: pool + "  nodeConfig: {machineType: n4-standard-4}\n"},
		Check:    onNodesAsTheyWillBe(checkBootDisk),
	},
	{
		Name: "local-ssd", Severity: plan.Error,
		Summary:     "The machine type cannot have that many Local SSDs.",
		Explanation: "Some series have none, some have them only as -lssd types, and the others allow certain counts for each size.",
		Remedy:      "Choose a count that the machine type allows, or another machine type.",
		Evidence:    []string{gkeDocs + "concepts/local-ssd", computeDocs + "disks/local-ssd"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: n2-standard-32, localSsdCount: 1}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: n2-standard-32, localSsdCount: 4}\n"},
		Check:       onNodesAsTheyWillBe(checkLocalSSD),
	},
	{
		Name: "gpu-machine-type", Severity: plan.Error,
		Summary: "The GPU does not go with the machine type or the image.",
		Explanation: "Each GPU model is attached to one series: T4 to N1, L4 to G2, A100 to A2, and so on. Windows nodes take none. " +
			"An unknown name, a count that the machine type does not have, and a way of sharing that the GPU lacks are warnings.",
		Remedy:   "Choose a Linux image and a machine type of the GPU's series.",
		Evidence: []string{gkeDocs + "how-to/gpus", computeDocs + "gpus", providerIssues + "8387"},
		Failing:  rulekit.Example{Head: pool + "  nodeConfig: {machineType: n2-standard-8, guestAccelerator: [{type: nvidia-l4, count: 1}]}\n"},
		Passing:  rulekit.Example{Head: pool + "  nodeConfig: {machineType: g2-standard-8, guestAccelerator: [{type: nvidia-l4, count: 1}]}\n"},
		Check:    onNodesAsTheyWillBe(checkGPUs),
	},
	{
		Name: "cpu-platform", Severity: plan.Error,
		Summary: "The machine series does not run on the minimum CPU platform.",
		Explanation: "No instance can start, and GKE shows the error on the pool while the controller may report success. " +
			"E2 takes no minimum at all.",
		Remedy:   "Leave the minimum CPU platform out, or name one of the series.",
		Evidence: []string{computeDocs + "instances/specify-min-cpu-platform", connectorIssues + "619"},
		Failing:  rulekit.Example{Head: pool + "  nodeConfig: {machineType: n2-standard-4, minCpuPlatform: Intel Skylake}\n"},
		Passing:  rulekit.Example{Head: pool + "  nodeConfig: {machineType: n2-standard-4, minCpuPlatform: Intel Ice Lake}\n"},
		Check:    onNodesAsTheyWillBe(checkPlatform),
	},
	{
		Name: "confidential-nodes", Severity: plan.Error,
		Summary:     "The machine series cannot run confidential nodes of that kind.",
		Explanation: "SEV, SEV-SNP and TDX each run on a few series. Confidential nodes on a cluster bind every one of its pools.",
		Remedy:      "Choose a series that supports the technology, such as N2D for SEV.",
		Evidence:    []string{confidentialPage, machinesPage, providerIssues + "13871"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: n2-standard-4, confidentialNodes: {enabled: true}}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {machineType: n2d-standard-4, confidentialNodes: {enabled: true}}\n"},
		Check:       onNodesAsTheyWillBe(checkConfidential),
	},
}

func checkMachineType(p *rulekit.Pass, nodes block) {
	name, path := nodes.text("machineType"), nodes.at("machineType")
	parsed, knownSeries := machine.Parse(name)
	plausible := knownSeries && parsed.Plausible()
	if name == "" || plausible || machine.IsTPU(name) {
		return
	}
	if prior := p.Prior(path); prior.Sure() && prior.Value == name {
		return
	}
	report := p.Report(path, "%q is not a machine type that gkeplan knows", name)
	if closest := machine.Closest(name); closest != nil {
		report.Remedy("Did you mean %s?", alternatives(closest))
	}
}

func checkBootDisk(p *rulekit.Pass, nodes block) {
	const hyperdisk = "hyperdisk-balanced"
	path := "diskType"
	if nodes.text(path) == "" {
		path = "bootDisk.diskType"
	}
	disk := nodes.text(path)
	if !slices.Contains(machine.DiskTypes, disk) {
		return
	}
	machineType, name, known := machineOf(p, nodes)
	unlisted := known && machineType.Series.Disks != nil && !slices.Contains(machineType.Series.Disks, disk)
	// Confidential storage is a mode of Hyperdisk, which it brings to N2D.
	confidential := disk == hyperdisk && !jsontree.IsZero(nodes.get("enableConfidentialStorage"))
	runsUnsupported := unlisted && slices.Contains(machineType.Series.ToleratedDisks, disk)
	if runsUnsupported {
		p.Report(nodes.at(path), "the machine type %s does not support %s, by GKE's documentation: %s takes %s",
			name, disk, machineType.Series, alternatives(machineType.Series.Disks)).AtMost(plan.Warning)
	} else if unlisted && !confidential && !p.Written(nodes.at(path)) {
		p.Report(nodes.at(path), "the nodes keep their disk type, %s, from which the machine type %s cannot boot: %s takes %s",
			disk, name, machineType.Series, alternatives(machineType.Series.Disks)).Remedy("Write a disk type that the series takes, in the same change.")
	} else if unlisted && !confidential {
		report := p.Report(nodes.at(path), "the machine type %s cannot boot from %s: %s takes %s",
			name, disk, machineType.Series, alternatives(machineType.Series.Disks))
		if disk == hyperdisk {
			report.AtMost(plan.Warning) // Google keeps bringing Hyperdisk to older series.
		}
	}
	for _, path := range [...]string{"bootDisk.provisionedIops", "bootDisk.provisionedThroughput"} {
		if disk != hyperdisk && nodes.number(path) > 0 {
			p.Report(nodes.at(path), "%s needs %s, and the disk is %s", p.Name(nodes.at(path)), hyperdisk, disk)
		}
	}
}

func checkLocalSSD(p *rulekit.Pass, nodes block) {
	path, count, fields := "", 0, 0
	for _, candidate := range [...]string{
		"ephemeralStorageLocalSsdConfig.dataCacheCount", "ephemeralStorageLocalSsdConfig.localSsdCount",
		"ephemeralStorageConfig.localSsdCount", "localNvmeSsdBlockConfig.localSsdCount", "localSsdCount",
	} {
		if value := nodes.get(candidate); jsontree.IsUnknown(value) {
			return
		} else if number := jsontree.Int(value, ""); number > 0 {
			path, count, fields = nodes.at(candidate), count+number, fields+1
		}
	}
	if count == 0 {
		return
	}
	machineType, name, known := machineOf(p, nodes)
	if !known {
		return
	}
	counts, builtIn := machineType.SSDCounts(), machineType.BuiltInSSDs()
	if slices.ContainsFunc(jsontree.List(nodes.object, "accelerators"), func(gpu any) bool { return jsontree.String(gpu, "acceleratorType") == "nvidia-tesla-t4" }) {
		counts = slices.DeleteFunc(slices.Clone(counts), func(count int) bool { return count == 24 })
	}
	switch {
	case machineType.Series.SSD == machine.NoSSD:
		p.Report(path, "the machine type %s takes no Local SSD", name)
	case machineType.Series.SSD == machine.BundledSSD && !machineType.BundledSSD:
		p.Report(path, "the machine type %s takes no Local SSD: %s has them only as -lssd types", name, machineType.Series)
	case builtIn > 0 && count != builtIn && fields == 1:
		p.Report(path, "the machine type %s comes with %d Local SSDs, not %d", name, builtIn, count).AtMost(plan.Warning).Remedy("Make it %d.", builtIn)
	case len(counts) > 0 && !slices.Contains(counts, count):
		p.Report(path, "the machine type %s takes %s Local SSDs, not %d", name, alternatives(counts), count).
			Given(rulekit.Fact{Assumed: fields > 1}) // That GKE adds the counts of several fields is unconfirmed.
	}
}

func checkPlatform(p *rulekit.Pass, nodes block) {
	platform := nodes.text("minCpuPlatform")
	if platform == "" || strings.EqualFold(platform, "automatic") {
		return
	}
	path := nodes.at("minCpuPlatform")
	machineType, name, known := machineOf(p, nodes)
	sameName := func(candidate string) bool { return strings.EqualFold(candidate, platform) }
	switch {
	case known && machineType.Series.Name == "e2":
		p.Report(path, "the machine type %s takes no minimum CPU platform", name).Remedy("Leave it out, or choose another series.")
	case !slices.ContainsFunc(machine.Platforms, sameName):
		report := p.Report(path, "%q is not a CPU platform that gkeplan knows", platform).AtMost(plan.Warning)
		if closest := hint.Closest(platform, machine.Platforms); closest != "" {
			report.Remedy("Did you mean %s?", closest)
		}
	case known && machineType.Series.Platforms != nil && !slices.ContainsFunc(machineType.Series.Platforms, sameName):
		offered := machineType.Series.Platforms
		report := p.Report(path, "the machine type %s runs on %s, not on %s", name, alternatives(offered), platform)
		// A series may gain a newer platform of its own maker, but never an older one.
		maker, _, _ := strings.Cut(offered[0], " ")
		i := slices.IndexFunc(machine.Platforms, sameName)
		if strings.HasPrefix(machine.Platforms[i], maker) && i > slices.Index(machine.Platforms, offered[0]) {
			report.AtMost(plan.Warning)
		}
	}
}

func checkConfidential(p *rulekit.Pass, nodes block) {
	const enabledPath, kindPath = "confidentialNodes.enabled", "confidentialNodes.confidentialInstanceType"
	enabled, kind := rulekit.Fact{Value: nodes.get(enabledPath)}, rulekit.Fact{Value: nodes.get(kindPath)}
	path := enabledPath
	if !enabled.True() {
		enabled, kind, path = p.OfCluster(enabledPath), p.OfCluster(kindPath), "machineType"
	}
	if !enabled.True() || jsontree.Bool(p.Stated, autopilotPath) {
		return
	}
	if nodes.get("machineType") == nil {
		if p.IsNew() {
			// Whether GKE has since learnt to choose a type that fits is unconfirmed.
			p.Report(nodes.at("machineType"), "confidential nodes are on, and without %s these nodes are e2-medium, which cannot be confidential",
				p.Name(nodes.at("machineType"))).AtMost(plan.Warning).
				Remedy("Give a machine type of N2D or another series that supports it, even for a default pool that is then removed.")
		}
		return
	}
	machineType, name, known := machineOf(p, nodes)
	if !known || machineType.Series.Disks == nil {
		return
	}
	offered, technology := machineType.Series.Confidential, cmp.Or(kind.Text(), "SEV")
	if offered == nil {
		p.Report(nodes.at(path), "the machine type %s cannot run confidential nodes", name).Given(enabled)
	} else if slices.Contains([]string{"SEV", "SEV_SNP", "TDX"}, technology) && !slices.Contains(offered, technology) {
		kind.Assumed = kind.Assumed || kind.Value == nil
		p.Report(nodes.at(path), "the machine type %s runs confidential nodes with %s, not %s", name, alternatives(offered), technology).Given(enabled, kind)
	}
}
