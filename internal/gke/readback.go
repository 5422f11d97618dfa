package gke

import (
	"slices"
	"strings"
	"time"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// A rewrite is a way in which GKE returns something other than it was sent. It runs on the object
// at its path, if there is one.
type rewrite struct {
	path  string
	apply func(jsontree.Object)
}

var clusterRewrites = []rewrite{
	{"", func(cluster jsontree.Object) {
		cluster["currentMasterVersion"] = fullVersion(cluster["currentMasterVersion"])
		version, _ := ParseVersion(jsontree.String(cluster, "currentMasterVersion"))
		if encryption := jsontree.Child(cluster, "databaseEncryption"); version.Minor >= 35 && encryption["state"] == "ENCRYPTED" {
			encryption["state"] = "ALL_OBJECTS_ENCRYPTION_ENABLED"
		}
	}},
	{"addonsConfig.cloudRunConfig", fills("loadBalancerType", "LOAD_BALANCER_TYPE_EXTERNAL")},
	{"autoscaling.autoprovisioningNodePoolDefaults", drops("minCpuPlatform", "automatic")},
	{"autoscaling.autoprovisioningNodePoolDefaults", addMetricsScope},
	{"autoscaling.autoprovisioningNodePoolDefaults.upgradeSettings", func(settings jsontree.Object) {
		fill(settings, "strategy", "SURGE")
		if settings["strategy"] == "SURGE" {
			delete(settings, "blueGreenSettings")
		}
	}},
	{"confidentialNodes", defaultToSEV},
	{"databaseEncryption", func(encryption jsontree.Object) {
		if encryption["state"] == "DECRYPTED" {
			delete(encryption, "keyName")
		}
	}},
	{"maintenancePolicy.window.dailyMaintenanceWindow", fills("duration", "PT4H0M0S")},
	{"maintenancePolicy.window", func(window jsontree.Object) {
		inUTC(jsontree.Child(window, "recurringWindow.window"))
		for _, exclusion := range jsontree.Child(window, "maintenanceExclusions") {
			inUTC(jsontree.Child(exclusion, ""))
		}
	}},
	{"masterAuth", func(auth jsontree.Object) {
		if jsontree.Bool(auth, "clientCertificateConfig.issueClientCertificate") {
			auth["clientCertificate"] = jsontree.Secret("issued by GKE")
		}
	}},
	{"monitoringConfig.advancedDatapathObservabilityConfig", drops("relayMode", "DISABLED")},
	{"releaseChannel", drops("channel", "UNSPECIFIED")},
}

var poolRewrites = []rewrite{
	{"", func(pool jsontree.Object) { pool["version"] = fullVersion(pool["version"]) }},
	{"autoscaling", func(autoscaling jsontree.Object) {
		if autoscaling["enabled"] == true {
			fill(autoscaling, "locationPolicy", "BALANCED")
		}
	}},
	{"config", func(config jsontree.Object) {
		if image, ok := config["imageType"].(string); ok {
			config["imageType"] = strings.ToUpper(image)
		}
	}},
	{"config.confidentialNodes", defaultToSEV},
	{"networkConfig", func(network jsontree.Object) {
		delete(network, "createPodRange")
		if link, ok := network["subnetwork"].(string); ok {
			network["subnetwork"] = RelativeLink(link)
		}
	}},
}

// settle fills in defaults and applies rewrites around the path that was just written. The rest is
// left alone, since a real cluster may predate a default.
func settle(object jsontree.Object, kind Kind, written string) {
	for _, fact := range factsOf(kind) {
		if fact.initial != nil && jsontree.Within(fact.path, written) {
			fill(object, fact.path, fact.initial)
		}
	}
	rewrites := clusterRewrites
	if kind == PoolKind {
		rewrites = poolRewrites
	}
	for _, rewrite := range rewrites {
		if jsontree.Within(rewrite.path, written) || jsontree.Within(written, rewrite.path) {
			if target := jsontree.Child(object, rewrite.path); target != nil {
				rewrite.apply(target)
			}
		}
	}
}

func fill(object jsontree.Object, path string, value any) {
	held := jsontree.Get(object, path)
	if value == nil || !isUnset(held) {
		return
	}
	if child, isObject := value.(jsontree.Object); isObject {
		value = jsontree.Clone(child)
	}
	jsontree.Set(object, path, value)
}

func isUnset(value any) bool {
	if list, isList := value.([]any); isList {
		return len(list) == 0
	}
	return value == nil || value == ""
}

func fills(key, value string) func(jsontree.Object) {
	return func(object jsontree.Object) { fill(object, key, value) }
}

func drops(key, value string) func(jsontree.Object) {
	return func(object jsontree.Object) {
		if object[key] == value {
			delete(object, key)
		}
	}
}

// inUTC rewrites a time window as the API writes every timestamp.
func inUTC(window jsontree.Object) {
	for _, key := range []string{"startTime", "endTime"} {
		if moment, err := time.Parse(time.RFC3339, jsontree.String(window, key)); err == nil && moment.Nanosecond() == 0 {
			window[key] = moment.UTC().Format(time.RFC3339)
		}
	}
}

// addMetricsScope lets auto-provisioned nodes write metrics, where none of their scopes does.
func addMetricsScope(defaults jsontree.Object) {
	scopes := jsontree.List(defaults, "oauthScopes")
	covers := func(scope any) bool {
		name := strings.TrimPrefix(jsontree.String(scope, ""), ScopePrefix)
		return jsontree.IsUnknown(scope) || slices.Contains([]string{"cloud-platform", "monitoring", "monitoring.write"}, name)
	}
	if len(scopes) > 0 && !slices.ContainsFunc(scopes, covers) {
		defaults["oauthScopes"] = append(slices.Clone(scopes), ScopePrefix+"monitoring.write")
	}
}

func defaultToSEV(confidential jsontree.Object) {
	if confidential["enabled"] == true {
		fill(confidential, "confidentialInstanceType", "SEV")
	}
}

// fullVersion is the exact version that GKE picks for an alias such as 1.33 or latest.
func fullVersion(asked any) any {
	text, _ := asked.(string)
	version, ok := ParseVersion(text)
	switch {
	case jsontree.IsUnknown(asked), ok && strings.Contains(text, "-gke."):
		return asked
	case !ok:
		return chosen
	case version.Patch < 0:
		text += "." + unknownPart
	}
	return text + "-gke." + unknownPart
}

// RelativeLink strips the host and version from a Compute Engine self link.
func RelativeLink(link string) string {
	if start := strings.Index(link, "projects/"); start > 0 {
		return link[start:]
	}
	return link
}

// placeCluster sets what GKE decides once, at creation.
func placeCluster(cluster jsontree.Object, address Address) {
	cluster["location"] = address.Location
	cluster["currentMasterVersion"] = cluster["initialClusterVersion"]
	zones := jsontree.List(cluster, "locations")
	lacksOwnZone := IsZone(address.Location) && !slices.Contains(zones, any(address.Location))
	if lacksOwnZone && !jsontree.IsUnknown(cluster["locations"]) {
		cluster["locations"] = append(zones, address.Location)
	}
	fill(cluster, "locations", chosen)
	fill(cluster, "networkConfig.network", firstNonEmpty(cluster["network"], "projects/"+address.Project+"/global/networks/default"))
	fill(cluster, "networkConfig.subnetwork", firstNonEmpty(cluster["subnetwork"], chosen))

	ranges := jsontree.Ensure(cluster, "ipAllocationPolicy")
	ranges["useIpAliases"] = ranges["useRoutes"] != true
	fill(ranges, "clusterIpv4CidrBlock", firstNonEmpty(cluster["clusterIpv4Cidr"], chosen))
	if ranges["servicesSecondaryRangeName"] == nil {
		fill(ranges, "servicesIpv4CidrBlock", "34.118.224.0/20")
	}
	fill(ranges, "servicesIpv4CidrBlock", chosen)
	cluster["clusterIpv4Cidr"] = ranges["clusterIpv4CidrBlock"]
	if strings.HasPrefix(jsontree.String(cluster, "clusterIpv4Cidr"), "/") {
		cluster["clusterIpv4Cidr"] = chosen
	}
}
