// Package tools holds small repositories that each show one thing that a tool does, with the plan that follows from it.
package tools

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

type files map[string]string

// with returns a copy that has more files, given as names and texts in turn.
func (f files) with(more ...string) files {
	all := maps.Clone(f)
	for pair := range slices.Chunk(more, 2) {
		all[pair[0]] = pair[1]
	}
	return all
}

// edited returns a copy in which a text is another, wherever it stands.
func (f files) edited(old, replacement string) files {
	all := files{}
	for name, text := range f {
		all[name] = strings.ReplaceAll(text, old, replacement)
	}
	return all
}

func (f files) bytes() map[string][]byte {
	data := map[string][]byte{}
	for name, text := range f {
		data[name] = []byte(text)
	}
	return data
}

// row is a change, and the texts that its outline holds. One that starts with ! it must not hold.
type row struct {
	name       string
	base, head files
	want       []string
}

// edit is the row of a change of one text.
func edit(name string, base files, old, replacement string, want ...string) row {
	return row{name, base, base.edited(old, replacement), want}
}

func check(t *testing.T, rows ...row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			result, err := run.Pair(context.Background(), source.Memory(r.base.bytes(), r.head.bytes()), &config.Config{}, run.Options{})
			if err != nil {
				t.Fatal(err)
			}
			got := outline(result)
			for _, want := range r.want {
				text, isBanned := strings.CutPrefix(want, "!")
				if strings.Contains(got, text) == isBanned {
					t.Errorf("want %q in:\n%s", want, got)
				}
			}
		})
	}
}

func outline(result *plan.Plan) string {
	var text strings.Builder
	for _, r := range result.Resources {
		if r.Action != plan.NoAction {
			fmt.Fprintf(&text, "does %s %s\n", r.Action, r.ID)
		}
		for _, call := range r.Calls {
			fmt.Fprintf(&text, "sends %s %s %s\n", call.Path, jsontree.Format(call.Body), call.Condition)
		}
	}
	for _, f := range result.Findings {
		if !f.Preexisting && f.Severity != plan.Info {
			fmt.Fprintf(&text, "%s %s in %s: %s\n", f.Severity, f.Rule, path.Base(f.File), f.Message)
		}
	}
	for _, gap := range result.Incomplete {
		fmt.Fprintf(&text, "gap: %s\n", gap.Reason)
	}
	return text.String()
}

const (
	cluster = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerCluster\nmetadata:\n  name: main\n  namespace: shop\n" +
		"spec:\n  location: europe-west1\n  initialNodeCount: 1\n"
	pool = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodePool\nmetadata:\n  name: apps\n  namespace: shop\n" +
		"spec:\n  location: europe-west1\n  clusterRef: {name: main}\n  nodeCount: 2\n"

	two, five = "nodeCount: 2", "nodeCount: 5"
	resized   = `{"nodeCount":5}`
	noCall    = "!sends"
	noGap     = "!gap:"
)

var (
	folder = files{"gke/cluster.yaml": cluster, "gke/pool.yaml": pool}
	chart  = files{
		"chart/Chart.yaml": "apiVersion: v2\nname: gke\nversion: 1.0.0\n", "chart/values.yaml": "nodeCount: 2\n",
		"chart/templates/cluster.yaml": cluster, "chart/templates/pool.yaml": strings.Replace(pool, two, "nodeCount: {{ .Values.nodeCount }}", 1),
	}
)

// annotated gives an object an annotation.
func annotated(object, annotation string) string {
	return strings.Replace(object, "metadata:\n", "metadata:\n  annotations: {"+annotation+"}\n", 1)
}

// Each of these writes a sync object, with more lines for its spec.

func fluxKustomization(more string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: gke, namespace: flux}\nspec:\n" +
		"  path: gke\n  prune: true\n  sourceRef: {kind: GitRepository, name: here}\n  " + more + "\n"
}

func gitRepository(more string) string {
	return "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: here, namespace: flux}\nspec:\n" +
		"  url: https://git.example.com/acme/platform.git\n  " + more + "\n"
}

func helmRelease(more string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: gke, namespace: flux}\nspec:\n" +
		"  chart: {spec: {chart: chart, reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: here}}}\n  " + more + "\n"
}

func application(more string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: gke}\nspec:\n" +
		"  source: {repoURL: 'https://git.example.com/acme/platform.git', path: gke}\n  " + more + "\n"
}

func applicationSet(generator, more string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: gke}\nspec:\n  generators: [" + generator + "]\n" +
		"  template: {metadata: {name: 'gke-{{a}}'}, spec: {source: {repoURL: 'https://git.example.com/acme/platform.git', path: chart}}}\n  " + more + "\n"
}

func rootSync(more string) string {
	return "apiVersion: configsync.gke.io/v1beta1\nkind: RootSync\nmetadata: {name: gke}\nspec:\n  sourceFormat: unstructured\n" +
		"  git: {repo: 'https://git.example.com/acme/platform.git', dir: gke}\n  " + more + "\n"
}

func helmfile(more string) string {
	return "releases:\n- name: gke\n  chart: ./chart\n  " + more + "\n"
}

const terraformPool = `resource "google_container_node_pool" "apps" {
  name       = "apps"
  cluster    = "projects/shop/locations/europe-west1/clusters/main"
  node_count = 2
}
`
