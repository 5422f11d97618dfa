package fix

import (
	"maps"
	"strings"
	"testing"
)

func TestAValueThatAnythingElseReadsIsSkipped(t *testing.T) {
	job := func(image string) string {
		return "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: tidy\nspec:\n  image: " + image + "\n"
	}
	const chart = "apiVersion: v2\nname: gke\nversion: 1.0.0\n"
	helm := map[string]string{
		"gke/Chart.yaml": chart, "gke/values.yaml": "version: v1.33\n",
		"gke/templates/c.yaml": cluster + "  minMasterVersion: {{ .Values.version | quote }}\n",
	}
	const sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: gke}\nspec:\n  path: ./gke\n" +
		"  sourceRef: {kind: GitRepository, name: flux-system}\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}\n"
	const release = "releases:\n- {name: gke, chart: ./gke, values: [gke/values.yaml]}\n"
	for name, c := range map[string]struct{ alone, reader map[string]string }{
		"a template":  {helm, map[string]string{"gke/templates/j.yaml": job("kubectl:{{ .Values.version }}")}},
		"a ConfigMap": {helm, map[string]string{"gke/templates/m.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: 'is {{ .Values.version }}'}\n"}},
		"a remote release": {helm, map[string]string{
			"helmfile.yaml": release + "- {name: tools, chart: acme/tools, values: [gke/values.yaml]}\n",
		}},
		"Terraform": {helm, map[string]string{
			"main.tf": "resource \"google_container_cluster\" \"a\" {\nname = \"a\"\ndescription = yamldecode(file(\"gke/values.yaml\")).version\n}\n",
		}},
		"a setter": {map[string]string{
			"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\npipeline:\n  mutators:\n  - image: apply-setters:v0.2\n    configMap: {version: v1.33.1}\n",
			"c.yaml":  cluster + "  minMasterVersion: v1.33.1 # kpt-set: ${version}\n",
		}, map[string]string{"j.yaml": job("kubectl:v1.33.1 # kpt-set: kubectl:${version}")}},
		"a variable": {map[string]string{
			"sync.yaml":  sync + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: vars}\ndata: {version: v1.33.1}\n",
			"gke/c.yaml": cluster + "  minMasterVersion: ${version}\n",
		}, map[string]string{"gke/j.yaml": job("kubectl:${version}")}},
		"a replacement": {map[string]string{"c.yaml": cluster + "  minMasterVersion: v1.33\n"}, map[string]string{
			"j.yaml": job("none"),
			"kustomization.yaml": "resources: [c.yaml, j.yaml]\nreplacements:\n- source: {kind: ContainerCluster, fieldPath: spec.minMasterVersion}\n" +
				"  targets: [{select: {kind: Job}, fieldPaths: [spec.image]}]\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			find := func(texts map[string]string) *Result {
				head := files{}
				for name, text := range texts {
					head[name] = []byte(text)
				}
				_, result := mend(t, nil, head)
				return result
			}
			if result := find(c.alone); len(result.Files) != 1 {
				t.Errorf("with no other reader, it skips %+v", result.Skipped)
			}
			all := maps.Clone(c.alone)
			maps.Copy(all, c.reader)
			result := find(all)
			if len(result.Files) != 0 || len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, "reads the value too") {
				t.Errorf("it edits %d files, and skips %+v", len(result.Files), result.Skipped)
			}
		})
	}
}

func TestTerraformThatIsPlannedIsNotCalledUnread(t *testing.T) {
	const root = "resource \"google_container_cluster\" \"a\" {\nname = \"a\"\nlocation = \"us-east4\"\ninitial_node_count = 1\n}\n"
	if _, result := mend(t, files{}, files{"main.tf": []byte(root)}); len(result.Unexamined) > 0 {
		t.Errorf("%+v", result.Unexamined)
	}
}
