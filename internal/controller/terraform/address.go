package terraform

import (
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// placeholders names the parts of addresses that are unknown or secret, the same for the same value.
type placeholders map[string][]any

func (p placeholders) part(word string, value any) string {
	text := jsontree.String(value, "")
	if text != "" {
		// The same text may be a secret elsewhere.
		value = jsontree.Hidden(text)
	}
	index := slices.Index(p[word], value)
	if index < 0 && text != "" {
		return text
	}
	if index < 0 {
		index = len(p[word])
		p[word] = append(p[word], value)
	}
	if index == 0 {
		return "{" + word + "}"
	}
	return fmt.Sprintf("{%s-%d}", word, index+1)
}

// siting is what a resource's address is worked out from.
type siting struct {
	id     string
	kind   gke.Kind
	values jsontree.Object
	// project and location stand in for those that the values lack.
	project, location any
	// cluster is the address of the cluster that a pool refers to, or nil. byID means by its id.
	cluster *gke.Address
	byID    bool
}

// address places a resource by its values. A pool takes what they leave open from the cluster it refers to.
func (p placeholders) address(s siting) gke.Address {
	name := s.values["name"]
	if name == nil {
		name = jsontree.Unknown(s.id + jsontree.Format(s.values["namePrefix"]))
	}
	project, location := firstTextOrUnknown(s.values["project"], s.project), firstTextOrUnknown(s.values["location"], s.location)
	if s.kind == gke.ClusterKind {
		return p.cluster(project, location, name)
	}
	if s.cluster != nil && s.byID {
		return s.cluster.OfPool(p.part("pool", name))
	}
	clusterName := s.values["cluster"]
	full, isID := gke.ParseAddress(jsontree.String(clusterName, ""))
	if isID {
		project, location, clusterName = full.Project, full.Location, full.Cluster
	}
	address := p.cluster(project, location, clusterName)
	if s.cluster != nil {
		address.Project = agree(address.Project, s.cluster.Project)
		address.Location = agree(address.Location, s.cluster.Location)
		address.Cluster = agree(address.Cluster, s.cluster.Cluster)
	}
	return address.OfPool(p.part("pool", name))
}

func (p placeholders) cluster(project, location, name any) gke.Address {
	return gke.Address{Project: p.part("project", project), Location: p.part("location", location), Cluster: p.part("cluster", name)}
}

// agree takes a pool to mean its cluster's part of an address, unless both are known.
func agree(own, clusters string) string {
	if gke.Known(own) && gke.Known(clusters) {
		return own
	}
	return clusters
}

// firstTextOrUnknown returns the first value that is a string or unknown, and not empty.
func firstTextOrUnknown(values ...any) any {
	for _, value := range values {
		if jsontree.String(value, "") != "" || jsontree.IsUnknown(value) {
			return value
		}
	}
	return nil
}
