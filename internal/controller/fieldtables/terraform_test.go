package fieldtables

import (
	"testing"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/discovery"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

func TestTerraformPathsAreInTheAPI(t *testing.T) {
	cluster, pool := Edition{releases.Google, releases.Newest()}.Profiles()
	betaCluster, betaPool := newestBeta.Profiles()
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

// Every argument that a release takes must have a field, or edits to it would be gaps.
func TestEachReleaseHasAFieldForEachOfItsRows(t *testing.T) {
	for _, provider := range []string{releases.Google, releases.Beta} {
		for _, release := range releases.Known() {
			cluster, pool := Edition{provider, release}.Profiles()
			roots := map[string]*field{releases.Cluster: cluster.Root, releases.Pool: pool.Root}
			for listed := range releases.Fields {
				listed.Provider = provider
				row := listed.Row()
				if !row.Holds(releases.Output, release) && row.Holds(releases.Exists, release) != (roots[listed.Resource].FindSource(listed.Path) != nil) {
					t.Fatalf("%s %s: the table and the fields disagree on the %s's %s", provider, release, listed.Resource, listed.Path)
				}
			}
		}
	}
}
