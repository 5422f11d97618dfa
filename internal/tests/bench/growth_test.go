package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// maxGrowth is how many times the processor time and the memory ten times the input may take.
const maxGrowth = 12

// Each layout makes a repository with so many of something, in which every pool has some nodes.
var growingLayouts = []struct {
	what    string
	largest int
	files   func(count, nodes int) files
}{
	{"pools of one Terraform cluster", 4990, terraformPools},
	{"helmfile environments", 1000, helmfileEnvironments},
	{"Applications of a matrix", 2000, matrixApplications},
	{"Applications in files", 2000, listedApplications},
}

func terraformPools(count, nodes int) files {
	return files{"main.tf": fmt.Sprintf(`
resource "google_container_cluster" "main" {
  name               = "main"
  project            = "shop-prod"
  location           = "europe-west1"
  initial_node_count = 1
}

resource "google_container_node_pool" "each" {
  count      = %d
  name       = "p${count.index}"
  cluster    = google_container_cluster.main.id
  node_count = %d
}
`, count, nodes)}
}

func withChart(nodes int, more files) files {
	more["chart/Chart.yaml"], more["chart/values.yaml"] = "apiVersion: v2\nname: fleet\nversion: 1.0.0\n", fmt.Sprintf("nodes: %d\n", nodes)
	more["chart/templates/all.yaml"] = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata: {name: {{ .Values.name }}, namespace: shop-prod}
spec: {location: europe-west1, initialNodeCount: 1}
---
apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata: {name: {{ .Values.name }}-apps, namespace: shop-prod}
spec: {location: europe-west1, clusterRef: {name: {{ .Values.name }}}, nodeCount: {{ .Values.nodes }}}
`
	return more
}

// numbered repeats a text with each number in the place of NUMBER.
func numbered(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "NUMBER", fmt.Sprint(i)))
	}
	return all.String()
}

func helmfileEnvironments(count, nodes int) files {
	return withChart(nodes, files{"helmfile.yaml.gotmpl": "environments:\n" + numbered(count, "  cNUMBER:\n    values: [{name: cNUMBER}]\n") +
		"---\nreleases:\n- name: fleet\n  chart: ./chart\n  values:\n  - name: {{ .Values.name }}\n"})
}

// applicationSpec deploys the chart, for a cluster with a name.
func applicationSpec(name string) string {
	return `{project: default, destination: {server: "https://kubernetes.default.svc"}, syncPolicy: {automated: {}}, ` +
		`source: {repoURL: "https://git.example.com/acme/platform.git", path: chart, helm: {parameters: [{name: name, value: "` + name + `"}]}}}`
}

func matrixApplications(count, nodes int) files {
	const teams = 20
	return withChart(nodes, files{"set.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: fleet}\nspec:\n  goTemplate: true\n" +
		"  generators:\n  - matrix:\n      generators:\n" +
		"      - list: {elements: [" + numbered(teams, "{team: tNUMBER}, ") + "]}\n" +
		"      - list: {elements: [" + numbered(count/teams, "{site: sNUMBER}, ") + "]}\n" +
		"  template:\n    metadata: {name: '{{.team}}-{{.site}}'}\n    spec: " + applicationSpec("{{.team}}-{{.site}}") + "\n"})
}

func listedApplications(count, nodes int) files {
	all := files{}
	for i := range count {
		name := fmt.Sprint("c", i)
		all["apps/"+name+".yaml"] = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + "}\nspec: " + applicationSpec(name) + "\n"
	}
	return withChart(nodes, all)
}

// BenchmarkGrowth plans an edit to every pool at two sizes. It takes processor time, which other work on the machine changes little.
func BenchmarkGrowth(b *testing.B) {
	for _, layout := range growingLayouts {
		b.Run(layout.what, func(b *testing.B) {
			var seconds, mebibytes [2]float64
			for i, count := range []int{layout.largest / 10, layout.largest} {
				dir := layout.files(count, 1).commit(b)
				layout.files(count, 2).writeTo(b, dir)
				plan := planOf(b, dir)
				plan.args = append(plan.args, "--fail-on", "never")
				var times []float64
				for range 3 {
					measured := plan.once(b)
					times, mebibytes[i] = append(times, measured.processorSeconds), max(mebibytes[i], measured.mebibytes)
				}
				seconds[i] = slices.Sorted(slices.Values(times))[1]
			}
			timeGrowth, memoryGrowth := seconds[1]/seconds[0], mebibytes[1]/mebibytes[0]
			fmt.Printf("%5d %-32s %6.2f s (%4.1f times a tenth's) %5.0f MiB (%4.1f times)  target %d\n",
				layout.largest, layout.what, seconds[1], timeGrowth, mebibytes[1], memoryGrowth, maxGrowth)
		})
	}
}
