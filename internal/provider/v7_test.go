package provider

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/controller"
	"github.com/gkeplan/gkeplan/internal/gke"
)

// v1Schema is a type in the discovery document of API v1.
type v1Schema struct {
	Ref                         string `json:"$ref"`
	Properties                  map[string]*v1Schema
	Items, AdditionalProperties *v1Schema
}

type v1Schemas map[string]*v1Schema

func readV1Schemas(t *testing.T) v1Schemas {
	t.Helper()
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "container", "v1", "container-api.json"))
	if err != nil {
		t.Fatal(err)
	}
	var document struct{ Schemas v1Schemas }
	if err := json.Unmarshal(data, &document); err != nil {
		t.Fatal(err)
	}
	return document.Schemas
}

func (all v1Schemas) has(root, path string) bool {
	schema := all[root]
	for key := range strings.SplitSeq(path, ".") {
		if schema.Items != nil {
			schema = schema.Items
		}
		if schema.Ref != "" {
			schema = all[schema.Ref]
		}
		if key == "*" {
			schema = schema.AdditionalProperties
		} else {
			schema = schema.Properties[key]
		}
		if schema == nil {
			return false
		}
	}
	return true
}

func TestV7PathsAreInAPIV1(t *testing.T) {
	schemas := readV1Schemas(t)
	cluster, pool := V7()
	for _, profile := range []*controller.Profile{cluster, pool} {
		for f := range profile.Root.All {
			if f.APIPath != "" && !schemas.has(string(profile.Kind), f.APIPath) {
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
				if path != "version" && (rpc == "" || !schemas.has(request, key)) {
					t.Errorf("%s is updated by %s.%s, which the API lacks", path, request, key)
				}
			}
		}
	}
}
