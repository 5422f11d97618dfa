package provider

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/tree"
)

// The quirks of a cluster as a whole, where one API value follows from several fields.

func finishCluster(cluster, config tree.Object, address gke.Address) {
	autopilot := config["enableAutopilot"] == true
	if autopilot {
		tree.Set(cluster, "networkConfig.enableIntraNodeVisibility", true)
	} else if cluster["autoscaling"] == nil {
		cluster["autoscaling"] = tree.Object{"enableNodeAutoprovisioning": false}
	}
	if cluster["binaryAuthorization"] == nil {
		cluster["binaryAuthorization"] = tree.Object{"enabled": firstOf(config["enableBinaryAuthorization"], false)}
	}
	if zones := tree.List(cluster, "locations"); zones != nil {
		cluster["locations"] = withOwnZone(zones, address)
	}
	if name, ok := cluster["network"].(string); ok {
		cluster["network"] = networkLink(name, address)
	}
	if name, ok := cluster["subnetwork"].(string); ok {
		cluster["subnetwork"] = subnetworkLink(name, address)
	}
	if private := tree.Child(cluster, "privateClusterConfig"); private != nil && tree.Bool(config, "privateClusterConfig.enablePrivateNodes") {
		private["enablePrivateNodes"] = true
	}
	finishEndpoints(cluster)
	finishAddressing(cluster, config, autopilot)
	finishMaintenance(cluster, config)
}

func firstOf(value, fallback any) any {
	if value == nil {
		return fallback
	}
	return value
}

// withOwnZone adds the zone of a zonal cluster, which nodeLocations must leave out.
func withOwnZone(zones []any, address gke.Address) []any {
	if gke.IsZone(address.Location) && !slices.Contains(zones, any(address.Location)) {
		return append(slices.Clone(zones), address.Location)
	}
	return zones
}

func networkLink(name string, address gke.Address) string {
	if strings.Contains(name, "projects/") {
		return gke.RelativeLink(name)
	}
	return "projects/" + address.Project + "/global/networks/" + path.Base(name)
}

func subnetworkLink(name string, address gke.Address) string {
	switch {
	case strings.Contains(name, "projects/"):
		return gke.RelativeLink(name)
	case strings.HasPrefix(name, "regions/"):
		return "projects/" + address.Project + "/" + name
	}
	return "projects/" + address.Project + "/regions/" + gke.Region(address.Location) + "/subnetworks/" + path.Base(name)
}

// finishEndpoints always sends both endpoints, and no setting of an IP endpoint that is off.
func finishEndpoints(cluster tree.Object) {
	endpoints := tree.Ensure(cluster, "controlPlaneEndpointsConfig")
	if endpoints["dnsEndpointConfig"] == nil {
		endpoints["dnsEndpointConfig"] = tree.Object{"allowExternalTraffic": false, "enableK8sTokensViaDns": false}
	}
	ip := tree.Ensure(endpoints, "ipEndpointsConfig")
	ip["enabled"] = firstOf(ip["enabled"], true)
	bareWhenOff(ip)
}

func finishAddressing(cluster, config tree.Object, autopilot bool) {
	mode := config["networkingMode"]
	if autopilot {
		mode = "VPC_NATIVE"
	}
	policy := tree.Child(cluster, "ipAllocationPolicy")
	switch {
	case policy != nil && tree.IsUnknown(mode):
		policy["useIpAliases"] = mode
	case policy != nil:
		policy["useIpAliases"] = mode == "VPC_NATIVE" || tree.IsZero(mode)
	case mode == "VPC_NATIVE", cluster["ipAllocationPolicy"] != nil:
		return
	default:
		policy = tree.Object{"useIpAliases": false, "stackType": "IPV4"}
		cluster["ipAllocationPolicy"] = policy
	}
	if mode == "ROUTES" {
		policy["useRoutes"] = true
	}
}

// finishMaintenance sends one window, and no policy at all if the declared one has no window.
func finishMaintenance(cluster, config tree.Object) {
	window := tree.Child(cluster, "maintenancePolicy.window")
	if window["dailyMaintenanceWindow"] != nil {
		delete(window, "recurringWindow")
	} else if window != nil && window["recurringWindow"] == nil && config["maintenancePolicy"] != nil {
		delete(cluster, "maintenancePolicy")
	}
}

func observeCluster(state, cluster tree.Object, address gke.Address) {
	if state["networkingMode"] = "ROUTES"; state["ipAllocationPolicy"] != nil {
		state["networkingMode"] = "VPC_NATIVE"
	}
	if zones := tree.List(state, "nodeLocations"); zones != nil {
		state["nodeLocations"] = slices.DeleteFunc(slices.Clone(zones), func(zone any) bool { return zone == address.Location })
	}
	if auth := tree.Child(state, "masterAuth"); auth != nil {
		issued := !tree.IsZero(tree.Get(cluster, "masterAuth.clientCertificate"))
		auth["clientCertificateConfig"] = tree.Object{"issueClientCertificate": issued}
	}
}

func validateCluster(job *controller.Job) *controller.Failure {
	config := job.After
	const provisioned = "clusterAutoscaling.autoProvisioningDefaults.upgradeSettings"
	if strategy := tree.String(config, provisioned+".strategy"); strategy != "" && strategy != "SURGE" {
		for _, name := range []string{".maxSurge", ".maxUnavailable"} {
			if tree.Int(config, provisioned+name) != 0 {
				return surgeNeedsItsStrategy(provisioned + name)
			}
		}
	}
	if job.Before != nil {
		return nil
	}
	release := func(name string) string {
		version, _, _ := strings.Cut(tree.String(config, name), "-")
		return version
	}
	autopilot := config["enableAutopilot"] == true
	switch {
	case release("nodeVersion") != "" && config["removeDefaultNodePool"] == true:
		return &controller.Failure{Field: "nodeVersion", Message: "cannot be set while the default pool is removed",
			Remedy: "Set the version on the node pools instead."}
	case config["networkingMode"] == "VPC_NATIVE" && config["ipAllocationPolicy"] == nil && !autopilot:
		return &controller.Failure{Field: "networkingMode", Message: "is VPC_NATIVE, which needs an IP allocation policy",
			Remedy: "Add an IP allocation policy that names or sizes the Pod and Service ranges."}
	case release("nodeVersion") != "" && release("nodeVersion") != release("minMasterVersion") && !tree.IsUnknown(config["minMasterVersion"]):
		return &controller.Failure{Field: "nodeVersion", Message: "must equal the minimum control plane version when the cluster is created",
			Remedy: "Give both the same version, or leave the node version out."}
	case slices.Contains(tree.List(config, "nodeLocations"), any(job.Address.Location)):
		return ownZoneListed()
	case len(tree.List(config, "nodePoolAutoConfig.networkTags.tags")) > 0 && tree.IsZero(config["enableAutopilot"]) &&
		tree.IsZero(tree.Get(config, "clusterAutoscaling.enabled")):
		return &controller.Failure{Field: "nodePoolAutoConfig.networkTags.tags", Message: "needs Autopilot or node auto-provisioning",
			Remedy: "Turn on node auto-provisioning, or put the tags on the node pools."}
	}
	return nil
}

func ownZoneListed() *controller.Failure {
	return &controller.Failure{Field: "nodeLocations", Message: "must not list the cluster's own zone",
		Remedy: "List only the additional zones; the cluster's own is always used."}
}

func surgeNeedsItsStrategy(field string) *controller.Failure {
	return &controller.Failure{Field: field, Message: "can only be set with the SURGE strategy",
		Remedy: "Remove the surge settings, or use the SURGE strategy."}
}
