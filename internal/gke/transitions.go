package gke

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Transition is a change that GKE refuses, although it takes both values in a new cluster and a controller sends it.
type Transition struct {
	// Path is the API path of the cluster's value that changes.
	Path string
	// Reason is a whole clause.
	Reason string
	// Answer is a part of GKE's refusal, as it has been quoted in public, or empty.
	Answer string
	// IsSure means that GKE's own pages rule it out, and that it has been seen to be refused.
	IsSure bool
	Source string

	// holds is given the whole cluster around the change, once the value at Path is known to differ.
	holds func(before, after jsontree.Object) bool
}

const (
	dnsPath      = "networkConfig.dnsConfig"
	dnsScopePath = dnsPath + ".clusterDnsScope"
	cloudDNSPage = docs + "how-to/cloud-dns"
	scopeAnswer  = "Cluster DNS Scope cannot be toggled"
)

// Transitions is the one table of them. For each path, the first row that holds counts.
var Transitions = slices.Concat([]Transition{
	{Path: dnsScopePath, Reason: "a cluster keeps the DNS scope that it was given", Answer: scopeAnswer, IsSure: true, Source: cloudDNSPage,
		holds: both(usesCloudDNS, either(hasVPCScope))},
	{Path: dnsScopePath, Reason: "GKE has refused to fill in the DNS scope of a cluster that already uses Cloud DNS", Answer: scopeAnswer,
		Source: moduleIssues + "2307", holds: both(usesCloudDNS, isSetAfter(dnsScopePath))},
	{Path: dnsScopePath, Reason: "GKE's pages ask for a new cluster to go from Cloud DNS with VPC scope back to kube-dns", Source: cloudDNSPage,
		holds: func(before, _ jsontree.Object) bool { return hasVPCScope(before) }},
	setOnce(dnsPath+".additiveVpcScopeDnsDomain", "the domain cannot change once it is set", cloudDNSPage),
	{Path: "controlPlaneEndpointsConfig.ipEndpointsConfig.enablePublicEndpoint", Reason: "this cluster reaches its control plane by VPC peering",
		Answer: "Updating private endpoint on vpc peering private clusters is not supported", Source: moduleIssues + "1919",
		holds: func(before, _ jsontree.Object) bool {
			return jsontree.String(before, "privateClusterConfig.peeringName") != ""
		}},
}, authorities("clusterCa", "etcdApiCa", "etcdPeerCa", "aggregationCa"))

type transitionTest = func(before, after jsontree.Object) bool

func usesCloudDNS(cluster jsontree.Object) bool {
	return jsontree.Get(cluster, dnsPath+".clusterDns") == "CLOUD_DNS"
}

func hasVPCScope(cluster jsontree.Object) bool {
	return jsontree.Get(cluster, dnsScopePath) == "VPC_SCOPE"
}

func always(_, _ jsontree.Object) bool { return true }

func either(holds func(jsontree.Object) bool) transitionTest {
	return func(before, after jsontree.Object) bool { return holds(before) || holds(after) }
}

func both(holds func(jsontree.Object) bool, also transitionTest) transitionTest {
	return func(before, after jsontree.Object) bool { return holds(before) && holds(after) && also(before, after) }
}

func isSetAfter(path string) transitionTest {
	return func(_, after jsontree.Object) bool { return jsontree.String(after, path) != "" }
}

func setOnce(path, reason, source string) Transition {
	isSet := func(cluster jsontree.Object) bool { return jsontree.String(cluster, path) != "" }
	return Transition{Path: path, Reason: reason, Source: source, holds: both(isSet, always)}
}

func authorities(keys ...string) (rows []Transition) {
	for _, key := range keys {
		rows = append(rows, Transition{Path: "userManagedKeysConfig." + key, Reason: "a cluster's certificate authorities are chosen when it is created",
			Source: providerIssues + "20301", holds: always})
	}
	return rows
}

// RefusedTransitions returns the rows that an update of a cluster meets.
func RefusedTransitions(before, after jsontree.Object) (met []Transition) {
	for _, row := range Transitions {
		was, now := jsontree.Get(before, row.Path), jsontree.Get(after, row.Path)
		isKnown := !jsontree.HasUnknown(was) && !jsontree.HasUnknown(now)
		isSame := jsontree.Equal(was, now) || jsontree.IsZero(was) && jsontree.IsZero(now)
		isMet := slices.ContainsFunc(met, func(earlier Transition) bool { return earlier.Path == row.Path })
		if isKnown && !isSame && !isMet && row.holds(before, after) {
			met = append(met, row)
		}
	}
	return met
}

// RefusalOfEmpty returns GKE's answer to an update that sets nothing, or "" for any other request.
func RefusalOfEmpty(rpc RPC, body jsontree.Object) string {
	setsNothing := func(fields jsontree.Object, naming ...string) bool {
		return !slices.ContainsFunc(jsontree.Keys(fields), func(key string) bool { return !slices.Contains(naming, key) })
	}
	switch {
	case rpc == UpdateCluster && setsNothing(jsontree.Child(body, "update"), "desiredNodePoolId"):
		return "400: Must specify a field to update"
	case rpc == UpdateNodePool && setsNothing(body, "name", "nodePoolId"):
		return "400: At least one of [its fields] must be specified"
	}
	return ""
}
