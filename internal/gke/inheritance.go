package gke

import "github.com/gkeplan/gkeplan/internal/support/jsontree"

// Reach says which pools take a new value of their cluster's.
type Reach int

// The reaches.
const (
	// NewPools take the value when they are created, and keep it.
	NewPools Reach = iota
	// AllPools follow the cluster, at once or with their next upgrade.
	AllPools
)

// Inherited is a value that a pool gets without asking for it: from its cluster, or else from GKE.
type Inherited struct {
	// Pool is its API path. It is empty for a setting that the nodes hold, and the pool's object does not show.
	Pool string
	// Cluster is the API path of the setting that supplies it, or empty.
	Cluster string
	Reach   Reach
	// Standard is the value where the cluster has none. A row without it is copied to the pool as it stands.
	Standard any
	// Overridden says what it means for a pool to be sent another value than this. It is empty where that is harmless.
	Overridden string
	// OffIfOmitted means that a switch is off where a request has the object around it, and leaves it out.
	OffIfOmitted bool
	// Source is a public page that says so.
	Source string

	// from makes the pool's value of the cluster's, where the two differ.
	from func(any) any
}

// Inheritance is the one table of what pools inherit.
var Inheritance = []Inherited{
	{Pool: "locations", Cluster: "locations", Reach: AllPools, Source: apiComments},
	{Pool: "version", Cluster: "currentMasterVersion", Reach: AllPools, Source: apiComments},
	{Pool: "maxPodsConstraint.maxPodsPerNode", Cluster: "defaultMaxPodsConstraint.maxPodsPerNode", Source: docs + "how-to/flexible-pod-cidr"},
	{Pool: "networkConfig.podIpv4CidrBlock", Cluster: "clusterIpv4Cidr", Source: apiComments},
	{Pool: "networkConfig.podRange", Cluster: "ipAllocationPolicy.clusterSecondaryRangeName", Source: apiComments},
	{Pool: "networkConfig.subnetwork", Cluster: "networkConfig.subnetwork", Source: apiComments},
	{Pool: "networkConfig.enablePrivateNodes", Cluster: privateNodesPath, Source: providerIssues + "25389",
		Overridden: "the nodes of a private cluster get public addresses, unless GKE refuses the pool"},
	{Pool: "config.workloadMetadataConfig.mode", Cluster: "workloadIdentityConfig.workloadPool", from: metadataMode,
		Source: docs + "how-to/workload-identity"},
	{Pool: "config.kubeletConfig.insecureKubeletReadonlyPortEnabled", Cluster: nodeDefaultsPath + ".nodeKubeletConfig.insecureKubeletReadonlyPortEnabled",
		Standard: false, Overridden: "what reads the kubelet's read-only port finds it closed on these nodes", Source: providerIssues + "19520"},
	{Pool: "config.loggingConfig.variantConfig.variant", Cluster: nodeDefaultsPath + ".loggingConfig.variantConfig.variant",
		Standard: "DEFAULT", Overridden: "these nodes get the slower logging agent", Source: providerDocs},
	{Pool: "config.gcfsConfig.enabled", Cluster: nodeDefaultsPath + ".gcfsConfig.enabled", Reach: AllPools, Standard: false, Source: lifecyclePage},
	{Cluster: dnsPath + ".clusterDns", from: dnsProvider, Standard: "KUBE_DNS", Source: cloudDNSPage},

	{Pool: "config.kubeletConfig.cpuCfsQuota", Standard: true, Overridden: "the nodes do not enforce CPU limits", Source: apiComments},
	{Pool: "management.autoUpgrade", Standard: true, OffIfOmitted: true, Overridden: "GKE does not upgrade the nodes", Source: apiComments},
	{Pool: "management.autoRepair", Standard: true, OffIfOmitted: true, Overridden: "GKE does not repair the nodes", Source: apiComments},
}

func metadataMode(workloadPool any) any {
	if jsontree.IsZero(workloadPool) {
		return nil
	}
	return "GKE_METADATA"
}

// dnsProvider has one name for the three that stand for kube-dns on a Standard cluster.
func dnsProvider(provider any) any {
	if provider == "CLOUD_DNS" || jsontree.IsUnknown(provider) {
		return provider
	}
	return nil
}

// Given returns what a cluster gives to a new pool, or nil. cluster is nil where nothing is known of it.
func (row Inherited) Given(cluster jsontree.Object) any {
	if row.Cluster == "" {
		return row.Standard
	}
	if cluster == nil {
		return chosen
	}
	value := jsontree.Get(cluster, row.Cluster)
	if row.from != nil {
		value = row.from(value)
	}
	return firstNonEmpty(value, row.Standard)
}

// Held returns what a pool's object, or a request that creates it, makes of the value. It is nil where that is
// left to the cluster or to GKE.
func (row Inherited) Held(pool jsontree.Object) any {
	value := jsontree.Get(pool, row.Pool)
	parent, _ := jsontree.Split(row.Pool)
	if value == nil && row.OffIfOmitted && jsontree.Child(pool, parent) != nil {
		return false
	}
	return value
}

// inherit gives a new pool what it takes from its cluster.
func (c *Cluster) inherit(pool jsontree.Object) {
	for _, row := range Inheritance {
		value := row.Given(c.Object)
		// GKE leaves a standard value out of its answer, and the model assumes it where the cluster's is not known.
		isStandard := row.Standard != nil && (value == row.Standard || jsontree.IsUnknown(value))
		parent, _ := jsontree.Split(row.Pool)
		switch {
		case row.Pool == "", isStandard:
		case row.from != nil && c.Object == nil:
			fill(pool, parent, chosen) // even the object around it may be missing
		case row.from != nil && jsontree.Get(pool, parent) != nil:
			// The pool has asked for it, perhaps under an older name.
		default:
			fill(pool, row.Pool, value)
		}
	}
}
