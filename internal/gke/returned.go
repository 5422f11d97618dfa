package gke

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Returned makes a live cluster of what GKE returned, and takes that object over. sizes holds the
// target sizes of instance groups, by relative link.
func Returned(address Address, object jsontree.Object, sizes map[string]float64) *Cluster {
	c := &Cluster{Address: address, Object: object, Live: true, V1: !strings.Contains(jsontree.String(object, "selfLink"), "/v1beta1/")}
	for _, pool := range jsontree.List(object, "nodePools") {
		c.Pools = append(c.Pools, &Pool{Name: jsontree.String(pool, "name"), Object: jsontree.Child(pool, ""), PerZone: meanSize(pool, sizes)})
	}
	delete(object, "nodePools")

	// Older answers and trimmed files lack fields that GKE now always returns.
	fill(object, "networkConfig.network", firstNonEmpty(object["network"], "default"))
	fill(object, "networkConfig.subnetwork", object["subnetwork"])
	fill(object, "autoscaling.autoscalingProfile", "BALANCED")
	if object["controlPlaneEndpointsConfig"] == nil {
		private := object["privateClusterConfig"]
		object["controlPlaneEndpointsConfig"] = jsontree.Object{"dnsEndpointConfig": jsontree.Object{}, "ipEndpointsConfig": jsontree.Object{
			"enabled": true, "enablePublicEndpoint": !jsontree.Bool(private, "enablePrivateEndpoint"),
			"globalAccess":              jsontree.Bool(private, "masterGlobalAccessConfig.enabled"),
			"privateEndpointSubnetwork": jsontree.Get(private, "privateEndpointSubnetwork"),
			"authorizedNetworksConfig":  object["masterAuthorizedNetworksConfig"],
		}}
		fill(object, "networkConfig.defaultEnablePrivateNodes", jsontree.Get(private, "enablePrivateNodes"))
	}
	return c
}

func meanSize(pool any, sizes map[string]float64) any {
	var total, groups float64
	for _, link := range jsontree.Strings(pool, "instanceGroupUrls") {
		if size, known := sizes[RelativeLink(link)]; known {
			total, groups = total+size, groups+1
		}
	}
	if groups == 0 {
		return jsontree.Unknown("size not read")
	}
	return total / groups
}
