package layouts

import (
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
)

func poolWithCount(count string) string {
	return strings.Replace(layouts["kustomize"][baseApps], "nodeCount: 1", "nodeCount: "+count, 1)
}

// raise turns the 3 in a file into a 4.
func raise(name string) edit { return replace(name, "3", "4") }

// unreadLayouts are ways to deploy a pool that gkeplan does not follow, each with an edit that resizes it.
var unreadLayouts = map[string]struct {
	files  repository
	change edit
}{
	"envsubst with an env file": {repository{"gke/pool.yaml": poolWithCount("${NODES}"), "envs/prod.env": "NODES=3\n"}, raise("envs/prod.env")},
	"envsubst in a script": {
		repository{"gke/pool.yaml": poolWithCount("${NODES}"), "deploy.sh": "export NODES=3\nenvsubst < gke/pool.yaml | kubectl apply -f -\n"}, raise("deploy.sh")},
	"envsubst in a workflow": {
		repository{"gke/pool.yaml": poolWithCount("$NODES"), ".github/workflows/cd.yml": "env:\n  NODES: 3\njobs: {cd: {steps: [run: envsubst < gke/pool.yaml]}}\n"},
		raise(".github/workflows/cd.yml")},
	"sed in a Makefile": {
		repository{"gke/pool.yaml.in": poolWithCount("@NODES@"), "Makefile": "NODES = 3\npool:\n\tsed s/@NODES@/$(NODES)/ gke/pool.yaml.in\n"}, raise("Makefile")},
	"a manifest in a script": {repository{"deploy.sh": "kubectl apply -f - <<EOF\n" + poolWithCount("3") + "EOF\n"}, raise("deploy.sh")},
	"Jinja with group variables": {
		repository{"roles/gke/templates/pool.yaml.j2": poolWithCount("{{ gke_nodes }}"), "group_vars/prod.yml": "gke_nodes: 3\n"}, raise("group_vars/prod.yml")},
	"ytt's data values": {
		repository{"config/pool.yml": "#@ load(\"@ytt:data\", \"data\")\n" + poolWithCount("#@ data.values.nodes"), "config/values.yml": "#@data/values\n---\nnodes: 3\n"},
		raise("config/values.yml")},
	"ytt's overlay": {
		repository{"config/pool.yml": poolWithCount("1"), "config/prod.yml": "#@overlay/match by=overlay.subset({\"kind\": \"ContainerNodePool\"})\n---\nspec:\n  nodeCount: 3\n"},
		raise("config/prod.yml")},
	"Tanka's environment": {repository{
		"lib/gke.libsonnet":              "{ pool(n): { apiVersion: 'container.cnrm.cloud.google.com/v1beta1', kind: 'ContainerNodePool', spec: { nodeCount: n } } }\n",
		"environments/prod/main.jsonnet": "(import 'gke.libsonnet').pool(3)\n"}, raise("environments/prod/main.jsonnet")},
	"Skaffold's setValues": {
		load("chart").after(write("skaffold.yaml", "apiVersion: skaffold/v4beta9\nkind: Config\nmanifests:\n  helm:\n    releases:\n    - {name: prod, chartPath: charts/gke, setValues: {pools.apps.nodes: 3}}\n")),
		raise("skaffold.yaml")},
	"Rancher Fleet's values": {
		load("chart").after(write("charts/gke/fleet.yaml", "helm:\n  values:\n    pools: {apps: {nodes: 3}}\n")), raise("charts/gke/fleet.yaml")},
	"Terraform's helm_release": {
		load("chart").after(write("infra/main.tf", "resource \"helm_release\" \"gke\" {\n  chart = \"../charts/gke\"\n  set {\n    name = \"pools.apps.nodes\"\n    value = 3\n  }\n}\n")),
		raise("infra/main.tf")},
	"Terraform's kubernetes_manifest": {repository{"main.tf": "resource \"kubernetes_manifest\" \"pool\" {\n  manifest = {\n    apiVersion = \"container.cnrm.cloud.google.com/v1beta1\"\n" +
		"    kind = \"ContainerNodePool\"\n    spec = { nodeCount = var.nodes }\n  }\n}\nvariable \"nodes\" {}\n", "terraform.tfvars": "nodes = 3\n"}, raise("terraform.tfvars")},
	"Terramate's globals": {repository{
		"gke.tm.hcl":          "generate_hcl \"pool.tf\" {\n  content {\n    resource \"google_container_node_pool\" \"apps\" {\n      node_count = global.nodes\n    }\n  }\n}\n",
		"prod/globals.tm.hcl": "globals {\n  nodes = 3\n}\n"}, raise("prod/globals.tm.hcl")},
	"a Pulumi stack's settings": {repository{"gke/Pulumi.yaml": "runtime: nodejs\n", "gke/Pulumi.prod.yaml": "config: {nodes: 3}\n",
		"gke/index.ts": "import * as gcp from '@pulumi/gcp'\nnew gcp.container.NodePool('apps')\n"}, raise("gke/Pulumi.prod.yaml")},
	"a CUE package": {repository{"gke/pool.cue": "pool: {kind: \"ContainerNodePool\", nodeCount: nodes}\n", "gke/size.cue": "nodes: 3\n"}, raise("gke/size.cue")},
	"an instance for kro": {repository{
		"graph.yaml": "apiVersion: kro.run/v1alpha1\nkind: ResourceGraphDefinition\nspec:\n  schema: {kind: Workers}\n  resources:\n" +
			"  - template: {apiVersion: container.cnrm.cloud.google.com/v1beta1, kind: ContainerNodePool, spec: {}}\n",
		"web.yaml": "apiVersion: kro.run/v1alpha1\nkind: Workers\nspec: {size: 3}\n"}, raise("web.yaml")},
	"gcloud in CircleCI": {repository{".circleci/config.yml": "jobs:\n  a:\n    environment: {N: 3}\n    steps: [run: gcloud container clusters resize main --num-nodes $N]\n"},
		raise(".circleci/config.yml")},
	"gcloud in a provisioner": {repository{"main.tf": "locals {\n  n = 3\n}\nresource \"terraform_data\" \"a\" {\n  provisioner \"local-exec\" {\n" +
		"    command = \"gcloud container clusters resize main --num-nodes ${local.n}\"\n  }\n}\n"}, raise("main.tf")},
	"gcloud in a script": {repository{"resize.sh": "gcloud container clusters resize main --node-pool apps --num-nodes 3\n"}, raise("resize.sh")},
	"a kustomize edit in a script": {
		load("base").after(write("deploy.sh", "cd gke/base && kustomize edit set namespace acme-3 && kubectl apply -k .\n")), raise("deploy.sh")},
}

func TestAnEditInAnUnreadLayoutIsNeverSilent(t *testing.T) {
	for name, layout := range unreadLayouts {
		result := planOf(t, layout.files, layout.files.after(layout.change), run.Options{Short: true})
		edited := result.Files[0]
		if want := []string{"gap " + edited.File}; !slices.Equal(outline(result), want) || edited.State != plan.InGap {
			t.Errorf("%s: the plan says %v, want %v", name, outline(result), want)
		}
	}
}

func TestAnotherEditToAScriptOrAPipelineSaysNothing(t *testing.T) {
	const workflow = `env: {GO: 1.23}
jobs:
  cd:
    steps:
    - uses: actions/checkout@v5
    - run: helm lint charts/gke --strict
    - run: |
        gcloud container clusters get-credentials main-7
        helm upgrade gke ./charts/gke --set pools.apps.nodes=9
        helm upgrade shop ./charts/shop --set region=europe-west8
`
	const skaffold = "manifests:\n  helm:\n    releases:\n    - {chartPath: charts/gke}\n    - {chartPath: charts/shop, setValues: {replicas: 2}}\n"
	const terraform = "resource \"helm_release\" \"gke\" {\n  chart = \"./charts/gke\"\n  name = var.name\n}\n\nresource \"google_storage_bucket\" \"logs\" {\n  name = \"logs-1\"\n}\n"
	base := load("chart").after(all(
		write("charts/shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
		write(".github/workflows/cd.yml", workflow), write("skaffold.yaml", skaffold), write("main.tf", terraform),
		write("terraform.tfvars", "name = \"prod\"\nbucket = \"a\"\n"),
		write("deploy.sh", "# Deploys it.\nkubectl apply -f k8s/shop.yaml\nhelm upgrade gke charts/gke\n")))
	for name, change := range map[string]edit{
		"an action's version":     replace(".github/workflows/cd.yml", "@v5", "@v6"),
		"a step before it":        replace(".github/workflows/cd.yml", "    steps:\n", "    steps:\n    - run: make test\n"),
		"a variable of its own":   replace(".github/workflows/cd.yml", "1.23", "1.26"),
		"a check of the chart":    replace(".github/workflows/cd.yml", " --strict", ""),
		"credentials":             replace(".github/workflows/cd.yml", "main-7", "main-8"),
		"another chart's release": replace(".github/workflows/cd.yml", "west8", "west9"),
		"another chart's values":  replace("skaffold.yaml", "replicas: 2", "replicas: 5"),
		"another resource":        replace("main.tf", "logs-1", "logs-2"),
		"another variable":        replace("terraform.tfvars", `"a"`, `"b"`),
		"a comment":               replace("deploy.sh", "Deploys it", "helm upgrade gke charts/gke"),
		"a broken line":           replace("deploy.sh", "gke charts/gke", "gke \\\n  charts/gke"),
		"an application":          replace("deploy.sh", "shop.yaml", "cart.yaml"),
	} {
		result := planOf(t, base, base.after(change), run.Options{Short: true})
		if said := outline(result); len(said) > 0 {
			t.Errorf("%s: the plan says %v\n%s", name, said, messages(result))
		}
	}
}

func TestDataNearAProgramIsUnread(t *testing.T) {
	base := repository{"gke/main.jsonnet": "{kind: 'ContainerNodePool'}\n", "gke/owners.yaml": "count: 3\n", "shop/owners.yaml": "count: 3\n"}
	result := planOf(t, base, base.after(all(raise("gke/owners.yaml"), raise("shop/owners.yaml"))), run.Options{})
	if len(outline(result)) > 0 || len(result.Unread) != 1 || result.Files[0].State != plan.Unread || result.Files[1].State != plan.Irrelevant {
		t.Errorf("the plan says %v of %+v", outline(result), result.Files)
	}
}
