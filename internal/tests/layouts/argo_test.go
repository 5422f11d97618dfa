package layouts

import (
	"strings"
	"testing"
)

func TestArgoCD(t *testing.T) {
	const prod, data = "apps/prod.yaml", "apps/data.yaml"
	dropBatch := replace(prod, "    kustomize:\n      components:\n      - ../batch\n", "")
	checkStories(t, "argo", []story{
		{"a kustomize source", nil, replace(baseApps, "nodeCount: 1", "nodeCount: 2"),
			"update acme-prod/apps SetNodePoolSize"},
		{"a file from $values", nil, replace("values/data.yaml", "nodes: 4", "nodes: 5"),
			"update acme-data/data-spark SetNodePoolSize"},
		{"a value that a parameter overrides", nil, replace("values/data.yaml", "nodes: 9", "nodes: 8"), ""},
		{"a parameter", nil, replace(data, `"3"`, `"4"`),
			"update acme-data/data-apps SetNodePoolSize"},
		{"a file of the Git generator", nil, replace("teams/web/team.yaml", "nodes: 2", "nodes: 3"),
			"update acme-web/web-eu-apps SetNodePoolSize; update acme-web/web-us-apps SetNodePoolSize"},
		{"an element leaves the matrix", nil, replace("apps/teams.yaml", "          - {place: us, region: us-central1}\n", ""),
			"delete acme-web/web-us DeleteCluster; delete acme-web/web-us-apps DeleteNodePool; " + chartDeletions},
		{"a new folder for the Git generator", nil, write("labs/speech/cluster.yaml", layouts["argo"]["labs/vision/cluster.yaml"]),
			"create acme-speech/vision CreateCluster?"},
		{"a component is dropped", nil, dropBatch,
			batchDeleted},
		{"prune is off", replace(prod, "prune: true", "prune: false"), dropBatch,
			"delete acme-prod/batch DeleteNodePool?; error deletion gke/batch/batch.yaml:1; warning calls-delayed apps/prod.yaml:15"},
		{"the object is protected", annotate("gke/batch/batch.yaml", "argocd.argoproj.io/sync-options: Prune=false"), dropBatch,
			"abandon acme-prod/batch; warning kept-by-sync gke/batch/batch.yaml:5"},
		{"an application with the finalizer is removed", nil, remove(prod),
			"delete acme-prod/apps DeleteNodePool; delete acme-prod/batch DeleteNodePool; delete acme-prod/main DeleteCluster; " +
				"error deletion gke/base/apps.yaml:1; error deletion gke/base/cluster.yaml:1; error deletion gke/batch/batch.yaml:1"},
		{"an application without it is removed", nil, remove(data),
			"abandon acme-data/data; abandon acme-data/data-apps; abandon acme-data/data-spark; warning kept-by-sync apps/data.yaml:4"},
		{"Force and Replace", annotate(baseCluster, "argocd.argoproj.io/sync-options: Force=true,Replace=true"), immutableEdit,
			"error deletion gke/base/cluster.yaml:1; error forced-sync gke/base/cluster.yaml:5; " + mainReplaced},
		{"an application's remote chart", nil, replace("apps/ingress.yaml", "4.1.0", "4.2.0"), ""},
	})
}

func TestArgoCDSources(t *testing.T) {
	const prod, data, teams, labs = "apps/prod.yaml", "apps/data.yaml", "apps/teams.yaml", "apps/labs.yaml"
	const vision = "labs/vision/cluster.yaml"
	moreSpark, sparkResized := replace("values/data.yaml", "nodes: 4", "nodes: 5"), "update acme-data/data-spark SetNodePoolSize"
	labPool := strings.NewReplacer("name: main", "name: vision", "europe-west1", "us-east1").Replace(layouts["argo"][baseApps])
	inLabs := func(options string) edit {
		return replace(labs, "path: \"{{path}}\"\n", "path: \"{{path}}\"\n        directory: "+options+"\n")
	}
	appsAsChart := all(
		write("apps/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n"), write("apps/values.yaml", "nodes: 3\n"),
		replace(data, `"3"`, `"{{ .Values.nodes }}"`), rename(data, "apps/templates/data.yaml"),
		rename(prod, "apps/templates/prod.yaml"), remove(teams), remove(labs), remove("labs"), remove("teams"), remove("apps/ingress.yaml"))
	checkStories(t, "argo", []story{
		{"valuesObject displaces values", replace(data, "      parameters:", "      values: 'pools: {spark: {nodes: 7}}'\n      valuesObject: {region: europe-west1}\n      parameters:"),
			moreSpark, sparkResized},
		{"a glob of values files", replace(data, "values/data.yaml", "values/*.yaml"), write("values/more.yaml", "pools: {spark: {nodes: 8}}\n"), sparkResized},
		{"a values file from the root", replace(data, "$values/values", "/values"), moreSpark, sparkResized},
		{"a values file from the chart", replace(data, "$values/values", "../../values"), moreSpark, sparkResized},
		{"an optional values file arrives", replace(data, "      parameters:", "      - $values/values/local.yaml\n      ignoreMissingValueFiles: true\n      parameters:"),
			write("values/local.yaml", "pools: {spark: {nodes: 8}}\n"), sparkResized},
		{"a file parameter", all(replace(data, "      parameters:", "      fileParameters: [{name: pools.spark.nodes, path: size.txt}]\n      parameters:"), write("charts/gke/size.txt", "6")),
			write("charts/gke/size.txt", "7"), sparkResized},
		{"an override beside the chart", nil, write("charts/gke/.argocd-source-data.yaml", "helm:\n  parameters:\n  - {name: pools.apps.nodes, value: '4'}\n"),
			"update acme-data/data-apps SetNodePoolSize"},
		{"the Applications come from a chart", appsAsChart, replace("apps/values.yaml", "3", "4"), "update acme-data/data-apps SetNodePoolSize"},
		{"a subfolder without recurse", nil, write("labs/vision/pools/apps.yaml", labPool), "gap labs/vision/pools/apps.yaml"},
		{"a subfolder with recurse", inLabs("{recurse: true}"), write("labs/vision/pools/apps.yaml", labPool), "create acme-vision/apps CreateNodePool?"},
		{"a file that asks to be skipped", nil, write("labs/vision/apps.yaml", "# +argocd:skip-file-rendering\n"+labPool), ""},
		{"a folder is excluded from the generator", nil, replace(labs, "      - path: labs/*\n", "      - path: labs/*\n      - {path: labs/vision, exclude: true}\n"),
			"delete acme-vision/vision DeleteCluster; error deletion " + vision + ":1"},
		{"a generated folder is removed", nil, remove("labs/vision"), "delete acme-vision/vision DeleteCluster; error deletion " + vision + ":1"},
		{"the set is removed", nil, remove(labs), "delete acme-vision/vision DeleteCluster; error deletion " + vision + ":1"},
		{"a generator's file in JSON", all(replace(teams, "team.yaml", "team.json"), remove("teams"), write("teams/web/team.json", `{"project": "acme-web", "nodes": 2}`)),
			replace("teams/web/team.json", "2", "3"), "update acme-web/web-eu-apps SetNodePoolSize; update acme-web/web-us-apps SetNodePoolSize"},
		{"a new file of the generator does not parse", remove("teams"), write("teams/ads/team.yaml", "project: [\n"), "error unrenderable-unit teams/ads/team.yaml:1; gap teams/ads/team.yaml"},
		{"an Application's file is renamed", nil, rename(prod, "apps/production.yaml"), ""},
		{"another destination cluster", replace(prod, "  destination:\n", "  destination:\n    name: admin\n"), replace(prod, "name: admin", "name: admin-2"),
			"gap apps/prod.yaml"},
		{"another branch", nil, replace(prod, "targetRevision: HEAD", "targetRevision: staging"), "gap apps/prod.yaml"},
		{"a tag is moved", replace(prod, "targetRevision: HEAD", "targetRevision: v1.2.0"), replace(prod, "v1.2.0", "v1.3.0"), "gap apps/prod.yaml"},
		{"a plugin's settings", replace(prod, "    kustomize:\n      components:\n      - ../batch\n", "    plugin: {env: [{name: NODES, value: '2'}]}\n"),
			replace(prod, "'2'", "'3'"), "gap apps/prod.yaml"},
		{"another name for Argo CD's own cluster", replace(prod, "  destination:\n", "  destination:\n    name: in-cluster\n"),
			replace(prod, "name: in-cluster", "server: https://kubernetes.default.svc"), ""},
	})
}
