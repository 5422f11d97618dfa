package layouts

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
)

const (
	defaults        = "charts/platform/values.yaml"
	prodValues      = "charts/platform/values-prod.yaml"
	clusterTemplate = "charts/platform/templates/cluster.yaml"
	poolTemplate    = "charts/pool/templates/pool.yaml"
	description     = "{{ tpl .Values.description . }}"
)

func TestHelm(t *testing.T) {
	fromLookup := replace(clusterTemplate, description, `{{ (lookup "v1" "ConfigMap" "ops" "site").data.name }}`)
	countFromFile := all(
		replace(poolTemplate, ".Values.nodes", `(.Files.Get "values/size.yaml" | fromYaml).nodes`), write("charts/pool/values/size.yaml", "nodes: 3\n"))
	declared := write(".gkeplan.yaml", configHeader+"units:\n- path: charts/platform\n  release: platform\n  namespace: ops\n  values: [sites/asia.yaml]\n")
	checkStories(t, "helm", []story{
		{"one environment's value", nil, replace(prodValues, "nodes: 5", "nodes: 6"),
			"update acme-prod/apps SetNodePoolSize"},
		{"a default that one environment overrides", nil, replace(defaults, "nodes: 2", "nodes: 3"),
			"update acme-dev/apps SetNodePoolSize"},
		{"a subchart's default", nil, replace("charts/pool/values.yaml", "nodes: 1", "nodes: 2"),
			"update acme-prod/batch SetNodePoolSize"},
		{"a condition turns a subchart on", nil, replace("charts/platform/values-dev.yaml", "false", "true"),
			"create acme-dev/batch CreateNodePool"},
		{"a condition turns a subchart off", nil, appendTo(prodValues, "batch:\n  enabled: false\n"),
			"delete acme-prod/batch DeleteNodePool; error deletion charts/pool/templates/pool.yaml:2"},
		{"resource-policy keeps it", replace("charts/pool/values.yaml", "keep: false", "keep: true"), appendTo(prodValues, "batch:\n  enabled: false\n"),
			"abandon acme-prod/batch; warning kept-by-sync charts/pool/templates/pool.yaml:5"},
		{"a fault is shown in the values file", nil, replace(prodValues, "e2-standard-8", "e2-standard-7"),
			"error immutable-field charts/platform/values-prod.yaml:6; update acme-prod/apps rejected"},
		{"a fault is shown in the template that writes it", nil, replace(poolTemplate, "diskSizeGb", "diskSize"),
			"error unknown-field charts/pool/templates/pool.yaml:17; update acme-dev/apps rejected; update acme-prod/apps rejected; update acme-prod/batch rejected"},
		{"a file that a template reads", nil, replace("charts/platform/offices/berlin.yaml", "198.51.100", "203.0.113"),
			"update acme-dev/main UpdateCluster; update acme-prod/main UpdateCluster"},
		{"a values file that a template reads", countFromFile, write("charts/pool/values/size.yaml", "nodes: 4\n"),
			"update acme-dev/apps SetNodePoolSize; update acme-prod/apps SetNodePoolSize; update acme-prod/batch SetNodePoolSize"},
		{"a template that .helmignore names", nil, replace("charts/platform/templates/old-cluster.yaml", "us-central1", "us-east1"), ""},
		{"an application's chart", nil, replace("charts/shop/values.yaml", "2", "3"), ""},
		{"an application's broken chart", nil, appendTo("charts/shop/templates/deployment.yaml", "{{ end }}"), ""},
		{"values with which another chart is tested", write("charts/shop/tests/values.yaml", "global: {project: acme-ci}\n"), replace(prodValues, "nodes: 5", "nodes: 6"),
			"update acme-prod/apps SetNodePoolSize"},
		{"values that lie away from the chart", write("sites/asia.yaml", "global: {project: acme-asia}\n"), replace(defaults, "nodes: 2", "nodes: 3"),
			"gap sites/asia.yaml; update acme-dev/apps SetNodePoolSize"},
		{"an edit to those values", write("sites/asia.yaml", "global: {project: acme-asia}\n"), appendTo("sites/asia.yaml", "apps: {nodes: 7}\n"),
			"gap sites/asia.yaml"},
		{"a renamed values file", nil, rename(prodValues, "charts/platform/values-production.yaml"), ""},
		{"a deleted values file", nil, remove("charts/platform/values-dev.yaml"),
			"abandon acme-dev/apps; abandon acme-dev/main; warning kept-by-sync charts/platform/values-dev.yaml:1"},
		{"a template that does not parse", nil, appendTo(poolTemplate, "{{ end }}"),
			"error unrenderable-unit charts/pool/templates/pool.yaml:24; gap charts/pool/templates/pool.yaml"},
		{"lookup is the same at both revisions", fromLookup, replace(prodValues, "nodes: 5", "nodes: 6"),
			"update acme-prod/apps SetNodePoolSize"},
		{"another lookup in an immutable field", fromLookup, replace(clusterTemplate, `"site"`, `"place"`),
			"gap charts/platform/templates/cluster.yaml; none acme-dev/main; none acme-prod/main"},
		{"a release that the config states", all(declared, write("sites/asia.yaml", "global: {project: acme-asia}\n")), appendTo("sites/asia.yaml", "apps: {nodes: 7}\n"),
			"update acme-asia/apps SetNodePoolSize"},
	})
}

const configHeader = "apiVersion: gkeplan.dev/v1\nkind: Config\n"

func TestHelmfile(t *testing.T) {
	checkStories(t, "helmfile", []story{
		{"one environment's value", nil, replace("envs/prod.yaml", "nodes: 6", "nodes: 7"),
			"update acme-prod/data-apps SetNodePoolSize; update acme-prod/web-apps SetNodePoolSize"},
		{"a value that one environment overrides", nil, replace("envs/common.yaml", "nodes: 2", "nodes: 3"),
			"update acme-dev/web-apps SetNodePoolSize"},
		{"one release's values", nil, replace("values/data.yaml", "nodes: 4", "nodes: 5"),
			"update acme-prod/data-spark SetNodePoolSize"},
		{"installed turns false", nil, replace("envs/prod.yaml", "data: true", "data: false"),
			"delete acme-prod/data DeleteCluster; delete acme-prod/data-apps DeleteNodePool; delete acme-prod/data-spark DeleteNodePool; " + chartDeletions},
		{"a default that set overrides in one release", nil, replace("charts/gke/values.yaml", "e2-standard-4", "e2-standard-8"),
			"error immutable-field charts/gke/values.yaml:6; update acme-prod/data-apps rejected"},
	})
}

func TestHelmfileFeatures(t *testing.T) {
	const helmfile, both = "helmfile.yaml.gotmpl", "update acme-prod/data-apps SetNodePoolSize; update acme-prod/web-apps SetNodePoolSize"
	const sparkResized = "update acme-prod/data-spark SetNodePoolSize"
	moreNodes, moreSpark := replace("envs/prod.yaml", "nodes: 6", "nodes: 7"), replace("values/data.yaml", "nodes: 4", "nodes: 5")
	withBases := func(r repository) {
		r["environments.yaml"], r[helmfile], _ = strings.Cut(r[helmfile], "---\n")
		r[helmfile] = "bases: [environments.yaml]\n---\n" + r[helmfile]
	}
	nested := all(rename(helmfile, "gke.yaml.gotmpl"), write("helmfile.yaml", "environments: {dev: {}, prod: {}}\n---\nhelmfiles: [gke.yaml.gotmpl]\n"))
	checkStories(t, "helmfile", []story{
		{"bases", withBases, moreNodes, both},
		{"a nested helmfile", nested, moreNodes, both},
		{"a file named after the release", replace(helmfile, "values/data.yaml", "values/{{`{{ .Release.Name }}`}}.yaml"), moreSpark, sparkResized},
		{"a file named after the environment", all(replace(helmfile, "  - region: europe-west4", "  - values/{{ .Environment.Name }}.yaml\n  missingFileHandler: Warn")),
			write("values/prod.yaml", "pools: {spark: {nodes: 9}}\n"), sparkResized},
		{"top-level values", replace(helmfile, "---\n", "values: [{extra: 1}]\n---\n"), moreNodes, both},
		{"a variable of the shell", replace("values/gke.yaml.gotmpl", "project: {{ .Values.project }}", `project: {{ .Values.project }}`+"\nowner: {{ requiredEnv \"OWNER\" }}"), moreNodes, both},
		{"a variable with a default", replace("values/gke.yaml.gotmpl", ".Values.nodes", `env "NODES" | default 3`), replace("values/gke.yaml.gotmpl", "default 3", "default 4"),
			"gap values/gke.yaml.gotmpl; update acme-dev/web-apps SetNodePoolSize?; update acme-prod/data-apps SetNodePoolSize?; update acme-prod/web-apps SetNodePoolSize?"},
		{"a program", replace("values/gke.yaml.gotmpl", ".Values.nodes", `exec "./size.sh" (list)`), moreSpark, "gap values/gke.yaml.gotmpl"},
		{"a value from a file", all(replace(helmfile, "  - region: europe-west4\n", "  - region: europe-west4\n  set: [{name: pools.spark.nodes, file: size.txt}]\n"), write("size.txt", "5")),
			write("size.txt", "6"), sparkResized},
		{"a release is removed", nil, func(r repository) { r[helmfile], _, _ = strings.Cut(r[helmfile], "- name: data") },
			"abandon acme-prod/data; abandon acme-prod/data-apps; abandon acme-prod/data-spark; warning kept-by-sync helmfile.yaml.gotmpl:24"},
	})
}

func TestKustomize(t *testing.T) {
	checkStories(t, "kustomize", []story{
		{"a replacement's source", nil, replace("envs/dev/settings.env", "e2-standard-2", "e2-standard-8"),
			"error immutable-field envs/dev/settings.env:1; update acme-dev/apps rejected"},
		{"a base under a patch", nil, replace("gke/base/apps.yaml", "nodeCount: 1", "nodeCount: 2"),
			"update acme-dev/apps SetNodePoolSize"},
		{"a chart's values file", nil, replace("envs/lab/values.yaml", "nodes: 2", "nodes: 3"),
			"update acme-lab/lab-apps SetNodePoolSize"},
		{"a project that is written for the first time", all(remove("envs"), remove("gke/batch")),
			replace(baseApps, "  name: apps\n", "  name: apps\n  annotations: {cnrm.cloud.google.com/project-id: acme-dev}\n"), "warning immutable-field gke/base/apps.yaml:5"},
		{"a value that valuesInline overrides", nil, replace("envs/lab/values.yaml", "acme-dev", "acme-test"), ""},
	})
}

func TestChanceAndTheClockGiveTheSameBytes(t *testing.T) {
	head := layouts["helm"].after(replace(clusterTemplate, description, `{{ randAlpha 8 }}-{{ now | unixEpoch }}-{{ uuidv4 }}`))
	first := string(must(json.Marshal(planOf(t, repository{}, head, run.Options{}))))
	second := string(must(json.Marshal(planOf(t, repository{}, head, run.Options{}))))
	if first != second {
		t.Error("two plans of one input differ")
	}
	if !strings.Contains(first, `"description":"(known at apply)"`) {
		t.Errorf("the description is not unknown in\n%s", first)
	}
}

func TestARunawayTemplateIsAnErrorThatNamesItsCause(t *testing.T) {
	for name, test := range map[string]struct{ template, want string }{
		"loops":        {`{{ range until 5000 }}{{ range until 5000 }}{{ end }}{{ end }}`, "limit"},
		"a long range": {`{{ range until 2000000000 }}{{ end }}`, "limit"},
		"a long text":  {`{{ repeat 2000000000 "x" }}`, "limit"},
		"recursion":    {`{{ define "again" }}{{ include "again" . }}{{ end }}{{ include "again" . }}`, "limit"},
		"tpl of tpl":   {`{{ tpl .Values.again . }}`, "limit"},
		"fail":         {`{{ fail "no such tier" }}`, "no such tier"},
	} {
		t.Run(name, func(t *testing.T) {
			base := layouts["kustomize"].after(appendTo("charts/gke/values.yaml", "again: '{{ tpl .Values.again . }}'\n"))
			result := planOf(t, base, base.after(write("charts/gke/templates/more.yaml", test.template)), run.Options{})
			isError := len(result.Findings) > 0 && result.Findings[0].Severity == plan.Error
			if !isError || !result.Failed || !strings.Contains(result.Findings[0].Message, test.want) {
				t.Errorf("want an error with %q, got %v\n%s", test.want, outline(result), messages(result))
			}
		})
	}
}
