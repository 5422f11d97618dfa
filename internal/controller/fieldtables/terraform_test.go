package fieldtables

import (
	"testing"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/discovery"
)

func TestTerraformPathsAreInTheAPI(t *testing.T) {
	cluster, pool := V7()
	betaCluster, betaPool := V7Beta()
	for _, profile := range []*fieldengine.Profile{cluster, pool, betaCluster, betaPool} {
		api := discovery.Load(t, profile.APIVersion)
		for f := range profile.Root.All {
			if f.APIPath != "" && api.Find(string(profile.Kind), f.APIPath) == nil {
				t.Errorf("%s: %s has no %s", f.Source, profile.Kind, f.APIPath)
			}
		}
		for _, step := range append(profile.Steps, profile.AfterCreate...) {
			for _, path := range step.On {
				if profile.Root.Find(path) == nil {
					t.Errorf("a step of %s watches %s, which is no field", profile.Kind, path)
				}
			}
			for _, path := range step.Paths {
				rpc, key := gke.UpdateFor(profile.Kind, path)
				request := string(rpc) + "Request"
				if rpc == gke.UpdateCluster {
					request = "ClusterUpdate"
				}
				// The step for node_version builds its own request.
				if path != "version" && (rpc == "" || api.Find(request, key) == nil) {
					t.Errorf("%s is updated by %s.%s, which the API lacks", path, request, key)
				}
			}
		}
	}
}
