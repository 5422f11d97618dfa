//go:build unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// files holds the text of each file of a repository.
type files map[string]string

func (f files) writeTo(b *testing.B, dir string) {
	for name, text := range f {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

// commit returns the folder of a new repository that holds the files.
func (f files) commit(b *testing.B) string {
	dir := b.TempDir()
	f.writeTo(b, dir)
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Add the files"}, {"gc", "-q"}} {
		git := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
		if output, err := git.CombinedOutput(); err != nil {
			b.Fatalf("git %s: %v\n%s", args[0], err, output)
		}
	}
	return dir
}

// edited returns one of the files with a replacement made in it.
func (f files) edited(name, old, replacement string) files {
	return files{name: strings.Replace(f[name], old, replacement, 1)}
}

// overlays are kustomizations of one base, each with a namespace and a patch of its own.
func overlays(count int) files {
	all := files{}
	var listed []string
	withoutProject := strings.NewReplacer(
		"    cnrm.cloud.google.com/project-id: acme-0\n", "", "  workloadIdentityConfig:\n    workloadPool: acme-0.svc.id.goog\n", "",
		"    workloadMetadataConfig:\n      mode: GKE_METADATA\n", "")
	for name, text := range fleet(1, 0) {
		all["base/"+filepath.Base(name)] = withoutProject.Replace(text)
		listed = append(listed, filepath.Base(name))
	}
	all["base/kustomization.yaml"] = "resources: [" + strings.Join(listed, ", ") + "]\n"
	for i := range count {
		all[fmt.Sprintf("envs/e%04d/kustomization.yaml", i)] = fmt.Sprintf(overlay, i)
	}
	return all
}

const overlay = `namespace: acme-%d
resources: [../../base]
patches:
- target: {name: c00000-p0}
  patch: |-
    - {op: replace, path: /spec/autoscaling/maxNodeCount, value: 40}
`

// roots are Terraform root modules that call one module, for a cluster with five pools.
func roots(count int) files {
	all := files{"modules/gke/main.tf": module, "README.md": "# Clusters\n"}
	for i := range count {
		all[fmt.Sprintf("envs/e%04d/main.tf", i)] = fmt.Sprintf(root, i)
	}
	return all
}

const root = `provider "google" {
  project = "acme-%d"
}

module "gke" {
  source   = "../../modules/gke"
  ceilings = { web = 40, api = 10, jobs = 10, cache = 5, tools = 3 }
}
`

const module = `variable "ceilings" {
  type = map(number)
}

resource "google_container_cluster" "main" {
  name                     = "main"
  location                 = "europe-west1"
  initial_node_count       = 1
  remove_default_node_pool = true
  release_channel {
    channel = "REGULAR"
  }
}

resource "google_container_node_pool" "pools" {
  for_each           = var.ceilings
  name               = each.key
  cluster            = google_container_cluster.main.id
  initial_node_count = 1
  autoscaling {
    min_node_count = 1
    max_node_count = each.value
  }
  node_config {
    machine_type = "n2-standard-4"
    labels       = { pool = each.key }
  }
}
`

// releases are the values files of one chart, which holds a cluster with five pools.
func releases(count int) files {
	all := files{"chart/Chart.yaml": "apiVersion: v2\nname: gke\nversion: 1.0.0\n", "chart/values.yaml": "surge: 1\n"}
	placeholders := strings.NewReplacer(
		"acme-0", "{{ .Values.project }}", "maxSurge: 1", "maxSurge: {{ .Values.surge }}", "maxNodeCount: 3\n", "maxNodeCount: {{ .Values.ceiling }}\n")
	for name, text := range fleet(1, 0) {
		all["chart/templates/"+filepath.Base(name)] = placeholders.Replace(text)
	}
	for i := range count {
		all[releaseValues(i)] = fmt.Sprintf("project: acme-%d\nceiling: 40\n", i)
	}
	return all
}

func releaseValues(number int) string { return fmt.Sprintf("chart/values-e%04d.yaml", number) }
