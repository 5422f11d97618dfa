// Package gke holds what is known about GKE itself, whichever controller calls it: facts keyed by
// API path, the requests that change a resource, and a model that answers them.
package gke

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Kind is one of the two GKE resources.
type Kind string

// The kinds, named as in the API.
const (
	ClusterKind Kind = "Cluster"
	PoolKind    Kind = "NodePool"
)

// DefaultPool is the pool that GKE makes for a cluster that is created without any.
const DefaultPool = "default-pool"

// Address names a cluster, or a pool if Pool is set. A part that is not known is a word in
// braces, such as {project}.
type Address struct {
	Project, Location, Cluster, Pool string
}

// Known reports whether one part of an address is known.
func Known(part string) bool { return part != "" && !strings.HasPrefix(part, "{") }

// Kind says what the address names.
func (a Address) Kind() Kind {
	if a.Pool != "" {
		return PoolKind
	}
	return ClusterKind
}

// OfCluster drops the pool.
func (a Address) OfCluster() Address { return a.OfPool("") }

// OfPool names a pool of the same cluster.
func (a Address) OfPool(name string) Address {
	a.Pool = name
	return a
}

// Complete reports whether the cluster's project, location and name are all known.
func (a Address) Complete() bool { return Known(a.Project) && Known(a.Location) && Known(a.Cluster) }

// Parent is projects/P/locations/L.
func (a Address) Parent() string { return "projects/" + a.Project + "/locations/" + a.Location }

// String is the full resource name.
func (a Address) String() string {
	name := a.Parent() + "/clusters/" + a.Cluster
	if a.Pool != "" {
		name += "/nodePools/" + a.Pool
	}
	return name
}

// ParseAddress reads a resource name or a self link.
func ParseAddress(name string) (Address, bool) {
	_, rest, found := strings.Cut(name, "projects/")
	parts := strings.Split(rest, "/")
	if !found || len(parts) < 5 || parts[3] != "clusters" {
		return Address{}, false
	}
	address := Address{Project: parts[0], Location: parts[2], Cluster: parts[4]}
	if len(parts) == 7 {
		address.Pool = parts[6]
	}
	return address, true
}

// IsZone reports whether a location is a zone, not a region.
func IsZone(location string) bool { return strings.Count(location, "-") == 2 }

// Region returns the region of a zone or a region.
func Region(location string) string {
	if IsZone(location) {
		return location[:strings.LastIndexByte(location, '-')]
	}
	return location
}

// Cluster is a cluster and its pools at one moment. It never changes: Apply returns a new one.
type Cluster struct {
	Address Address
	// Object is the cluster as the API returns it, less nodePools. It is nil for a cluster that is
	// taken to exist, because a pool refers to it, but of which nothing is known.
	Object jsontree.Object
	Pools  []*Pool
	// Live means that the state started from what GKE returned, not from the model's defaults.
	Live bool
	// V1 means that GKE returned it through API v1, which hides the fields that only v1beta1 has.
	V1 bool
	// places holds the index of each of the first pools, by name. It is never changed, so copies share it.
	places map[string]int
	// filled counts how much of the array behind Pools any copy uses. It may be nil.
	filled *atomic.Int64
}

// Pool is a node pool at one moment.
type Pool struct {
	Name string
	// Object is the pool as the API returns it.
	Object jsontree.Object
	// PerZone is the mean size of its instance groups: a number, or unknown.
	PerZone any
}

// Pool finds a pool by name. It returns nil if the pool or the cluster does not exist.
func (c *Cluster) Pool(name string) *Pool {
	if c == nil {
		return nil
	}
	if i := c.placeOf(name); i >= 0 {
		return c.Pools[i]
	}
	return nil
}

func (c *Cluster) placeOf(name string) int {
	if i, isIndexed := c.places[name]; isIndexed {
		return i
	}
	i := slices.IndexFunc(c.Pools[len(c.places):], func(p *Pool) bool { return p.Name == name })
	if i < 0 {
		return -1
	}
	return len(c.places) + i
}

// maxUnindexed is how many pools are looked through one by one.
const maxUnindexed = 128

// index keeps a look-up quick in a cluster with very many pools.
func (c *Cluster) index() {
	if len(c.Pools)-len(c.places) <= maxUnindexed {
		return
	}
	c.places = make(map[string]int, len(c.Pools))
	for i, pool := range slices.Backward(c.Pools) {
		c.places[pool.Name] = i
	}
}

// With joins two views of one cluster, either of which may be nil.
func (c *Cluster) With(other *Cluster) *Cluster {
	if c == nil || other == nil {
		return cmp.Or(c, other)
	}
	joined := *c
	if c.Object == nil {
		joined.Object = other.Object
	}
	isKnown := func(p *Pool) bool { return c.Pool(p.Name) != nil }
	joined.Pools = slices.Concat(c.Pools, slices.DeleteFunc(slices.Clone(other.Pools), isKnown))
	return &joined
}

// Get returns the cluster's or the pool's object, or nil.
func (c *Cluster) Get(address Address) jsontree.Object {
	if pool := c.Pool(address.Pool); pool != nil {
		return pool.Object
	}
	if c == nil || address.Pool != "" {
		return nil
	}
	return c.Object
}
