package gke

import (
	"slices"
	"strings"
	"time"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Live is state that GKE returned. A nil Live holds nothing.
type Live struct {
	Clusters map[Address]*Cluster
	// Absent holds the clusters that are known not to exist. Complete says that of all that are not in Clusters.
	Absent   map[Address]bool
	Complete bool
	// MissingZones are those that a list of clusters says it could not reach.
	MissingZones []string
	// Partial means that it was never meant to hold every cluster, as with the output of gcloud.
	Partial bool
	// Unread holds the clusters that could not be read, with the cause.
	Unread map[Address]string
	// ServerConfigs holds the answers of GetServerConfig, by Address.Parent.
	ServerConfigs map[string]jsontree.Object
	// Operations holds the unfinished operations of each cluster.
	Operations map[Address][]jsontree.Object
	// TakenAt is set for a snapshot.
	TakenAt time.Time
}

// Lacks reports whether a cluster is known not to exist.
func (l *Live) Lacks(address Address) bool {
	if l == nil {
		return false
	}
	wouldBeListed := l.Complete && address.Complete() && !l.missed(address.Location)
	return l.Absent[address] || wouldBeListed && l.Clusters[address] == nil
}

// missed reports whether the list could not reach a location, a zone of it, or its region.
func (l *Live) missed(location string) bool {
	return slices.ContainsFunc(l.MissingZones, func(missing string) bool {
		isUnnamed := missing == "" || missing == "-"
		return isUnnamed || strings.HasPrefix(missing+"-", location+"-") || strings.HasPrefix(location, missing+"-")
	})
}

// Gap says why a cluster is neither held nor known to be absent.
func (l *Live) Gap(address Address) string {
	switch {
	case l.Unread[address] != "":
		return l.Unread[address]
	case !address.Complete():
		return "its project, location or name is not known"
	case l.missed(address.Location):
		return "the list of clusters names its location among missingZones, so it may exist all the same"
	}
	return "it is not in the live state"
}

// Match finds a cluster's key. Where either side does not know the project, or it is only assumed,
// the one cluster of that name and location matches.
func (l *Live) Match(address Address, projectAssumed bool) (Address, bool) {
	if l == nil {
		return address, false
	}
	if l.Clusters[address] != nil {
		return address, true
	}
	var found []Address
	for other := range l.Clusters {
		if other.Cluster == address.Cluster && other.Location == address.Location &&
			(projectAssumed || !Known(address.Project) || !Known(other.Project)) {
			found = append(found, other)
		}
	}
	if len(found) != 1 {
		return address, false
	}
	return found[0], true
}
