package workloads

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Residents are the objects that one revision applies to one cluster.
type Residents struct {
	byKind map[string][]*krm.Object
	// running holds the workloads that ask for Pods.
	running []*workload
}

// NewResidents sorts a cluster's objects.
func NewResidents(objects []*krm.Object) *Residents {
	r := &Residents{byKind: map[string][]*krm.Object{}}
	for _, o := range objects {
		r.byKind[o.Kind] = append(r.byKind[o.Kind], o)
	}
	for _, o := range objects {
		if w := workloadOf(o); w != nil && (!w.isStopped() || r.autoscalerOf(w) != nil) {
			w.admit()
			r.running = append(r.running, w)
		}
	}
	return r
}

// Count returns the number of workloads that ask for Pods.
func (r *Residents) Count() int { return len(r.running) }

// find returns an object, or nil. A namespace that is not known is taken for any.
func (r *Residents) find(kind, namespace, name string) *krm.Object {
	for _, o := range r.byKind[kind] {
		if o.Name == name && mayBeIn(o, namespace) {
			return o
		}
	}
	return nil
}

func mayBeIn(o *krm.Object, namespace string) bool {
	return o.Namespace == namespace || o.Namespace == "" || namespace == ""
}

// copiesOf returns the running workloads that have another's identity.
func (r *Residents) copiesOf(w *workload) []*workload {
	var copies []*workload
	for _, other := range r.running {
		if other.Identity() == w.Identity() {
			copies = append(copies, other)
		}
	}
	return copies
}

func isAutoscaler(o *krm.Object) bool {
	return o.Kind == "HorizontalPodAutoscaler" || o.Kind == "ScaledObject"
}

func (r *Residents) autoscalerOf(w *workload) *krm.Object {
	for _, o := range slices.Concat(r.byKind["HorizontalPodAutoscaler"], r.byKind["ScaledObject"]) {
		kind := jsontree.String(o.Value, "spec.scaleTargetRef.kind")
		namesIt := jsontree.String(o.Value, "spec.scaleTargetRef.name") == w.Name && (kind == w.Kind || kind == "")
		if namesIt && mayBeIn(o, w.Namespace) {
			return o
		}
	}
	return nil
}
