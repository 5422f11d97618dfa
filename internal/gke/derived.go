package gke

import (
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// derivation is a value that GKE works out from other fields of the same object.
type derivation struct {
	path string
	// on is the path whose update makes GKE work it out again, or empty if only a creation does.
	on string
	// value returns nil where the row does not hold.
	value func(object jsontree.Object, address Address) any
	// overrules means that GKE does not keep another value that it is sent.
	overrules bool
	// because completes "reads back as X, because ...".
	because, source string
}

const (
	autopilotPage  = docs + "resources/autopilot-standard-feature-comparison"
	machinePath    = "config.machineType"
	ephemeralPath  = "config.ephemeralStorageLocalSsdConfig"
	stackTypePath  = "ipAllocationPolicy.stackType"
	givenAutopilot = "GKE gives that to every Autopilot cluster"
)

var clusterDerivations = []derivation{
	{path: "networkConfig.enableL4ilbSubsetting", on: stackTypePath, value: where(stackTypePath, "IPV4_IPV6", true), overrules: true,
		because: "GKE turns subsetting on for every dual-stack cluster", source: moduleIssues + "1674"},
	{path: privateNodesPath, value: where("privateClusterConfig.enablePrivateNodes", true, true),
		because: "GKE keeps the two spellings of private nodes alike", source: apiComments},

	onAutopilot("autoscaling.enableNodeAutoprovisioning", true).overruling(),
	onAutopilot("networkConfig.enableIntraNodeVisibility", true).overruling(),
	onAutopilot("networkConfig.datapathProvider", "ADVANCED_DATAPATH"),
	onAutopilot("verticalPodAutoscaling.enabled", true),
	onAutopilot(dnsPath+".clusterDns", "CLOUD_DNS"),
	onAutopilot(dnsPath+".clusterDnsScope", "CLUSTER_SCOPE"),
	onAutopilot(dnsPath+".clusterDnsDomain", "cluster.local"),
	{path: "workloadIdentityConfig.workloadPool", value: autopilotWorkloadPool, because: givenAutopilot, source: autopilotPage},
}

var poolDerivations = []derivation{
	{path: ephemeralPath + ".localSsdCount", on: machinePath, value: builtInSSDs,
		because: "the machine type comes with Local SSDs, and GKE lists them there", source: providerIssues + "17068"},
	{path: "config.diskType", value: onlyDiskType, because: "the machine type boots from nothing else", source: docs + "how-to/custom-boot-disks"},
	{path: "config.resourceLabels." + ProvisioningModelLabel, value: provisioningModel, overrules: true,
		because: "GKE labels every pool with its provisioning model", source: docs + "how-to/creating-managing-labels"},
}

func derivationsOf(kind Kind) []derivation {
	if kind == PoolKind {
		return poolDerivations
	}
	return clusterDerivations
}

func where(path string, is, value any) func(jsontree.Object, Address) any {
	return func(object jsontree.Object, _ Address) any {
		if jsontree.Get(object, path) != is {
			return nil
		}
		return value
	}
}

func onAutopilot(path string, value any) derivation {
	return derivation{path: path, value: where("autopilot.enabled", true, value), because: givenAutopilot, source: autopilotPage}
}

func (d derivation) overruling() derivation {
	d.overrules = true
	return d
}

func autopilotWorkloadPool(cluster jsontree.Object, address Address) any {
	switch {
	case !jsontree.Bool(cluster, "autopilot.enabled"):
		return nil
	case !Known(address.Project):
		return chosen
	}
	return address.Project + ".svc.id.goog"
}

// builtInSSDs counts the Local SSDs of a machine type, unless the pool asks for them in another role.
func builtInSSDs(pool jsontree.Object, _ Address) any {
	for _, role := range []string{"config.localNvmeSsdBlockConfig", "config.ephemeralStorageConfig", "config.localSsdCount", ephemeralPath + ".dataCacheCount"} {
		if !jsontree.IsZero(jsontree.Get(pool, role)) {
			return nil
		}
	}
	machineType, known := machine.Parse(jsontree.String(pool, machinePath))
	if !known || machineType.BuiltInSSDs() == 0 {
		return nil
	}
	return float64(machineType.BuiltInSSDs())
}

func onlyDiskType(pool jsontree.Object, _ Address) any {
	machineType, known := machine.Parse(jsontree.String(pool, machinePath))
	if !known || len(machineType.Series.Disks) != 1 {
		return nil
	}
	return machineType.Series.Disks[0]
}

func provisioningModel(pool jsontree.Object, _ Address) any {
	switch {
	case jsontree.Bool(pool, "config.spot"):
		return "spot"
	case jsontree.Bool(pool, "config.preemptible"):
		return "preemptible"
	}
	return "on-demand"
}

// derive fills in what follows from the path that was just written, which is empty for a creation.
func derive(object jsontree.Object, kind Kind, address Address, written string) {
	for _, row := range derivationsOf(kind) {
		if written != "" && written != row.on {
			continue
		}
		value := row.value(object, address)
		parent, _ := jsontree.Split(row.path)
		if value == nil || jsontree.IsUnknown(jsontree.Get(object, parent)) {
			continue
		}
		if row.overrules {
			jsontree.Set(object, row.path, value)
		} else {
			fill(object, row.path, value)
		}
	}
}

// WhyDerived says why GKE returns a value of its own at an API path of an object, or right below it, or returns "".
func WhyDerived(address Address, object jsontree.Object, path string) string {
	for _, row := range derivationsOf(address.Kind()) {
		value := row.value(object, address)
		parent, _ := jsontree.Split(row.path)
		isAtPath := row.path == path || parent == path
		if isAtPath && value != nil && jsontree.Equal(jsontree.Get(object, row.path), value) {
			return row.because + " (" + row.source + ")"
		}
	}
	return ""
}
