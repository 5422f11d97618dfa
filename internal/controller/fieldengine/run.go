package fieldengine

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Run sends writes to the model of GKE. It returns the cluster afterwards and a call for each write
// up to and including the one that GKE refuses, if any.
func (p *Profile) Run(cluster *gke.Cluster, writes []Write) (*gke.Cluster, []plan.Call, error) {
	calls := make([]plan.Call, 0, len(writes))
	for _, write := range writes {
		after, err := cluster.Apply(write.Request)
		call := write.Call(p.APIVersion)
		call.Condition = write.Condition
		if write.Wire != nil {
			call.Body = write.Wire
		}
		call.Impact = gke.ImpactOf(write.Request, cluster, after)
		if len(calls) > 0 && writes[0].RPC == gke.CreateCluster {
			// Nothing runs yet on a cluster that is still being set up.
			call.Impact = calls[0].Impact
		}
		calls = append(calls, call)
		if err != nil {
			return cluster, calls, err
		}
		cluster = after
	}
	return cluster, calls, nil
}

// RidingAlong lists the paths in an update's body whose values the declaration does not give.
// stated is the declaration alone, in the API's shape.
func (w Write) RidingAlong(stated jsontree.Object) []string {
	_, key := gke.UpdateFor(w.Target.Kind(), w.Path)
	if w.RPC == gke.UpdateCluster {
		key = "update." + key
	}
	if w.Path == "" {
		return nil
	}
	return unstated(jsontree.Child(w.Body, key), jsontree.Child(stated, w.Path), key)
}

func unstated(sent, stated jsontree.Object, prefix string) []string {
	var paths []string
	for _, key := range jsontree.Keys(sent) {
		value, path := sent[key], prefix+"."+key
		if child, isObject := value.(jsontree.Object); isObject {
			paths = append(paths, unstated(child, jsontree.Child(stated[key], ""), path)...)
		} else if jsontree.IsZero(stated[key]) && !jsontree.Equal(value, stated[key]) && !jsontree.IsUnknown(value) {
			paths = append(paths, path)
		}
	}
	return paths
}
