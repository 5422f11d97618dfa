// Package discovery lets tests check API paths against GKE's discovery documents, which come with
// the module google.golang.org/api.
package discovery

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/gke"
)

// Schema describes a message or one of its fields.
type Schema struct {
	Ref                  string `json:"$ref"`
	Format               string
	Enum                 []string
	Items                *Schema
	AdditionalProperties *Schema
	Properties           map[string]*Schema
}

// Document is one version of the API.
type Document struct {
	Schemas map[string]*Schema
}

// Load reads the document of an API version, such as v1beta1.
func Load(t *testing.T, version string) *Document {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Module.Dir}}", "google.golang.org/api/googleapi").Output()
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "container", version, "container-api.json"))
	if err != nil {
		t.Fatal(err)
	}
	var document Document
	if err := json.Unmarshal(data, &document); err != nil {
		t.Fatal(err)
	}
	return &document
}

// Find returns the field at a path below a message, or nil. A list stands for its items.
func (d *Document) Find(message, path string) *Schema {
	schema := d.Schemas[message]
	for key := range strings.SplitSeq(path, ".") {
		if schema.AdditionalProperties != nil {
			schema = schema.AdditionalProperties
		} else if schema = schema.Properties[key]; schema == nil {
			return nil
		}
		if schema.Items != nil {
			schema = schema.Items
		}
		if schema.Ref != "" {
			schema = d.Schemas[schema.Ref]
		}
	}
	return schema
}

// Check fails the test unless a path exists, with the enum and integer size that gke.Describe gives.
func (d *Document) Check(t *testing.T, kind gke.Kind, path string) {
	t.Helper()
	schema, described := d.Find(string(kind), path), gke.Describe(kind, path)
	switch {
	case schema == nil:
		t.Errorf("%s has no %s", kind, path)
	case described.Int64 != (schema.Format == "int64"):
		t.Errorf("%s %s has the format %q, but Int64 is %v", kind, path, schema.Format, described.Int64)
	case !slices.Equal(slices.Sorted(slices.Values(schema.Enum)), slices.Sorted(slices.Values(described.Enum))):
		t.Errorf("%s %s has the values %v, not %v", kind, path, schema.Enum, described.Enum)
	}
}
