package gke_test

import (
	"testing"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/discovery"
)

func TestEveryFactIsInTheDiscoveryDocument(t *testing.T) {
	document := discovery.Load(t, "v1beta1")
	for _, kind := range []gke.Kind{gke.ClusterKind, gke.PoolKind} {
		for _, row := range gke.Rows(kind) {
			if row.Path != gke.SizePath && document.Find(string(kind), row.Path) == nil {
				t.Errorf("%s has no %s", kind, row.Path)
			}
			request := string(row.RPC) + "Request"
			if row.RPC == gke.UpdateCluster {
				request = "ClusterUpdate"
			}
			if row.RPC != "" && document.Find(request, row.Key) == nil {
				t.Errorf("%s has no %s", request, row.Key)
			}
		}
	}
}
