package rulekit

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Fact is a value of a GKE object, and how far it can be trusted.
type Fact struct {
	Value any
	// Assumed means that the value, or its absence, is the model's: neither written nor live.
	Assumed bool
	// A controller adds defaults of its own to Stated. Asking the source whether it writes the path
	// is slow, so it waits until a finding needs the answer.
	source Source
	path   string
}

// Sure reports whether an error may rest on the value.
func (f Fact) Sure() bool {
	if f.source == nil {
		return !f.Assumed
	}
	_, written := f.source.Field(f.path)
	return written && !f.Assumed
}

// Unknown reports whether nothing can be said of the value.
func (f Fact) Unknown() bool { return jsontree.IsUnknown(f.Value) }

// True reports whether the value is true.
func (f Fact) True() bool { return f.Value == true }

// Text returns the value if it is a known string, or "".
func (f Fact) Text() string { return jsontree.String(f.Value, "") }

// Int returns the value if it is a known number, or 0.
func (f Fact) Int() int { return jsontree.Int(f.Value, "") }

// String is the value as a message shows it.
func (f Fact) String() string { return jsontree.Format(f.Value) }

var unknownFact = Fact{Value: jsontree.Unknown(""), Assumed: true}

// Own returns what the resource will have at an API path without list indexes: what is written, or
// else what GKE holds after the change.
func (p *Pass) Own(apiPath string) Fact {
	return p.effective(apiPath)
}

// Prior returns what the resource had before the change. It is unknown for a new resource.
func (p *Pass) Prior(apiPath string) Fact {
	if p.Before == nil {
		return unknownFact
	}
	return Fact{Value: jsontree.Get(p.Before, apiPath), Assumed: !isLive(p.Group.Before)}
}

// OfCluster is Own for the resource's cluster. It is unknown if nothing is known of the cluster.
func (p *Pass) OfCluster(apiPath string) Fact {
	// An edit that admission denies never reaches the cluster that its pools run in.
	editDenied := p.cluster != nil && p.cluster.Outcome == plan.Rejected && p.cluster.Before != nil
	if p.cluster == p.Resource || p.cluster != nil && !editDenied {
		return p.cluster.effective(apiPath)
	}
	if p.Group.After == nil || p.Group.After.Object == nil {
		return unknownFact
	}
	return Fact{Value: jsontree.Get(p.Group.After.Object, apiPath), Assumed: !p.Group.After.Live}
}

// Cluster returns the resource that declares the group's cluster, or nil.
func (p *Pass) Cluster() *Resource { return p.cluster }

// Sibling looks at another resource of the group. Findings must still be reported through p.
func (p *Pass) Sibling(resource *Resource) *Pass {
	return &Pass{Resource: resource, cluster: p.cluster}
}

func (r *Resource) effective(apiPath string) Fact {
	object, state := r.After, r.Group.After
	if object == nil {
		object, state = r.Before, r.Group.Before
	}
	stated, held := jsontree.Get(r.Stated, apiPath), jsontree.Get(object, apiPath)
	if stated == nil {
		// What a create request leaves out, and GKE does not fill in, is known to be absent.
		absent := held == nil && r.IsNew() && r.Stated != nil
		return Fact{Value: held, Assumed: !absent && (object == nil || !isLive(state))}
	}
	if r.IsNew() {
		return Fact{Value: stated}
	}
	if !jsontree.Equal(stated, held) {
		if _, written := r.Source.Field(apiPath); written {
			return Fact{Value: stated}
		}
		return Fact{Value: held, Assumed: !isLive(state)}
	}
	if isLive(state) {
		return Fact{Value: stated}
	}
	return Fact{Value: stated, source: r.Source, path: apiPath}
}

func (g *Group) declaredCluster() *Resource {
	for _, resource := range g.Resources {
		if resource.Address.Kind() == gke.ClusterKind && resource.Stated != nil {
			return resource
		}
	}
	return nil
}

func isLive(cluster *gke.Cluster) bool { return cluster != nil && cluster.Live }
