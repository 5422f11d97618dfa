package binding

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
)

// Declaration says that a unit declares a cluster, or only some of its pools.
type Declaration struct {
	Unit       string
	Address    gke.Address
	HasCluster bool
}

// Cluster is one cluster that the files declare.
type Cluster struct {
	// Parts are the units' declarations of it, that of the cluster itself first.
	Parts []Declaration
}

// Address returns what is known of the cluster's.
func (c *Cluster) Address() gke.Address { return c.Parts[0].Address }

// Clusters are those that the files declare.
type Clusters struct {
	byName map[string][]*Cluster
	// only is the one cluster that there is, or nil.
	only   *Cluster
	areAll bool
}

// NewClusters joins the declarations of each cluster. areAll is false where some files were left unread.
func NewClusters(declarations []Declaration, areAll bool) *Clusters {
	c := &Clusters{byName: map[string][]*Cluster{}, areAll: areAll}
	var all []*Cluster
	for _, clustersFirst := range []bool{true, false} {
		for _, d := range declarations {
			if d.HasCluster != clustersFirst {
				continue
			}
			owners := c.matching(d.Address, "")
			if len(owners) == 1 && (!d.HasCluster || d.Address.Complete() && d.Address == owners[0].Address()) {
				owners[0].Parts = append(owners[0].Parts, d)
				continue
			}
			cluster := &Cluster{Parts: []Declaration{d}}
			all, c.byName[d.Address.Cluster] = append(all, cluster), append(c.byName[d.Address.Cluster], cluster)
		}
	}
	if areAll && len(all) == 1 {
		c.only = all[0]
	}
	return c
}

// Of returns the cluster that a unit declares at an address, or nil.
func (c *Clusters) Of(unit string, address gke.Address) *Cluster {
	for _, cluster := range c.byName[address.Cluster] {
		if slices.ContainsFunc(cluster.Parts, func(d Declaration) bool { return d.Unit == unit && d.Address == address }) {
			return cluster
		}
	}
	return nil
}

// matching returns the clusters that an address may mean, which are those of a unit if it has any.
func (c *Clusters) matching(address gke.Address, unit string) []*Cluster {
	agree := func(a, b string) bool { return a == b || !gke.Known(a) || !gke.Known(b) }
	var anywhere, inUnit []*Cluster
	for _, cluster := range c.byName[address.Cluster] {
		// A cluster that leaves its location to Terraform's provider went to the zone before 5.0, and is planned in the region.
		mayBeThere := agree(cluster.Address().Location, address.Location) || cluster.Address().Location == gke.Region(address.Location)
		if !agree(cluster.Address().Project, address.Project) || !mayBeThere {
			continue
		}
		anywhere = append(anywhere, cluster)
		if cluster.Parts[0].Unit == unit {
			inUnit = append(inUnit, cluster)
		}
	}
	if len(inUnit) > 0 {
		return inUnit
	}
	return anywhere
}

// named returns the one cluster that a text means, or nil.
func (c *Clusters) named(text, unit string) *Cluster {
	if found := c.matching(addressIn(text), unit); len(found) == 1 {
		return found[0]
	}
	return nil
}

// addressIn reads a resource name, a context as gcloud names it, a fleet membership or a bare name.
func addressIn(text string) gke.Address {
	if address, isResourceName := gke.ParseAddress(text); isResourceName {
		return address.OfCluster()
	}
	parts := strings.Split(text, "_")
	switch {
	case len(parts) == 4 && parts[0] == "gke":
		return gke.Address{Project: parts[1], Location: parts[2], Cluster: parts[3]}
	case len(parts) == 4 && parts[0] == "connectgateway":
		return gke.Address{Cluster: parts[3]}
	}
	return gke.Address{Cluster: path.Base(text)}
}
