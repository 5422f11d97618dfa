package gke

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Label is a Kubernetes label of a pool's nodes.
type Label struct{ Key, Value string }

func (l Label) String() string { return l.Key + "=" + l.Value }

// Labels lists the known labels of the pool's nodes.
func (p *Pool) Labels() []Label {
	var labels []Label
	held := jsontree.Child(p.Object, "config.labels")
	for _, key := range jsontree.Keys(held) {
		if value, known := held[key].(string); known {
			labels = append(labels, Label{key, value})
		}
	}
	return labels
}

// LostLabels lists the labels that one pool's nodes have and the other's are known not to.
func LostLabels(before, after *Pool) []Label {
	held := jsontree.Get(after.Object, "config.labels")
	if jsontree.IsUnknown(held) {
		return nil
	}
	return slices.DeleteFunc(before.Labels(), func(label Label) bool {
		now := jsontree.Child(held, "")[label.Key]
		return now == label.Value || jsontree.IsUnknown(now)
	})
}

// ServesMetadata reports whether the nodes of a config run GKE's metadata server, which gives Pods their own identities.
func ServesMetadata(config any) bool {
	setting := jsontree.Get(config, "workloadMetadataConfig")
	return jsontree.String(setting, "mode") == "GKE_METADATA" || jsontree.String(setting, "nodeMetadata") == "GKE_METADATA_SERVER"
}
