package signs

import (
	"bytes"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// The remedies.
const (
	RenderYourself = "Plan the rendered output instead, as in gkeplan plan new.yaml --base old.yaml."
	ReviewByHand   = "Review it without gkeplan, and exclude it in .gkeplan.yaml if that is always so."
)

var (
	expression = lazyregexp.New

	yamlFile     = expression(`(?i)\.(ya?ml|json)$`)
	programFile  = expression(`\.(jsonnet|libsonnet|cue|k|pkl|dhall|ncl|nix|star)$`)
	codeFile     = expression(`\.(ts|js|mjs|cjs|py|go|cs|fs|java|kt|scala|rb)$`)
	templateFile = expression(`(?i)\.(j2|jinja2?|tpl|tmpl|gotmpl|template|tftpl|erb|ejs|mustache|hbs|liquid|in|envsubst|ya?ml\.\w+)$`)
	// variablesFile matches a dotenv file, and the places where Ansible keeps variables.
	variablesFile = expression(`(^|/)(\.env[^/]*|[^/]*\.env)$|(^|/)(group_vars|host_vars|vars|defaults|inventory|inventories)/`)

	// followedWrapper matches the documents in which an object is a patch, a value or the file's own.
	followedWrapper = expression(`^(\S*(toolkit\.fluxcd\.io|kustomize\.config\.k8s\.io|config(sync|management)\.gke\.io|cnrm\.cloud\.google\.com|gkeplan\.dev)/|` +
		`builtin |argoproj\.io/\S* Application)|List$`)

	kindNamedForGKE = krm.KindKey("GKE").Or(krm.KindKey("Gke")).Or(krm.KindKey("XGKE")).Or(krm.KindKey("XGke"))
	connectorKind   = krm.KindKey("ContainerCluster").Or(krm.KindKey("ContainerNodePool"))
	terraformType   = krm.Words("google_container_cluster", "google_container_node_pool")
	anyContainer    = krm.Words("ontainer", "GCPManaged")
)

const (
	connectorPool = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodePool\nspec: {}\n"
	inlinePool    = "{apiVersion: container.cnrm.cloud.google.com/v1beta1, kind: ContainerNodePool, spec: {}}"
	gkeInAProgram = `(?i)container_?(cluster|node_?pool)|container\.gcp[.-]|GCPManaged`
)

// Table holds every sign.
var Table = []*Sign{
	{
		In: Source, Name: expression(`(?i)(^|[^a-z])(gke|kcc|cnrm|node[-_]?pools?|container[-_]?clusters?|config-control)([^a-z]|$)`),
		Matches: []Example{{Name: "gke-cluster"}, {Name: "platform/node_pools"}},
		Misses:  []Example{{Name: "k8s-cluster"}, {Name: "ingress-nginx"}},
	},
	{
		In: Source, Marker: krm.Words("ContainerCluster", "ContainerNodePool", "container.cnrm.cloud.google.com/v"),
		Matches: []Example{{Text: "target: {kind: ContainerNodePool}"}},
		Misses:  []Example{{Text: "target: {kind: Deployment}"}},
	},
	{
		In: Source, Text: expression(`(?i)\b(machine_?type|(initial|min|max)_?node_?count|release_?channel|master_?authorized_?networks\w*|` +
			`master_?ipv4_?cidr_?block|min_?master_?version|node_?locations|node_?pools)["']?\s*[:=.\[]`),
		Matches: []Example{{Text: "machineType: e2-small"}, {Text: "'nodePools' : {}"}, {Text: "node_pools[0].size="}},
		Misses:  []Example{{Text: "nodeSelector: {pool: web}"}},
	},

	{
		In: Module, Name: expression(`(?i)gke|kubernetes-engine|node[-_]?pool`),
		Matches: []Example{
			{Name: "terraform-google-modules/kubernetes-engine/google//modules/workload-identity app"},
			{Name: "git::https://git.example.com/acme/modules.git//compute gke_workers"},
		},
		Misses: []Example{{Name: "terraform-google-modules/network/google vpc"}},
	},
	{
		// The last part of the address, which in a registry stands before the provider.
		In: Module, Name: expression(`(?i)(^|[^a-z])(kubernetes|k8s|kube|clusters?|pools?|autopilot)([^a-z/ ][^/ ]*)?(/google(-beta)?)? `),
		Matches: []Example{
			{Name: "git::https://git.example.com/acme/modules.git//worker-pool main"},
			{Name: "git::https://git.example.com/acme/modules.git//cluster-with-iam main"},
			{Name: "acme/cluster/google main"},
		},
		Misses: []Example{{Name: "git::https://git.example.com/acme/k8s.git//dns main"}, {Name: "acme/ecs-cluster/aws main"}},
	},
	{
		// A team's own module, which is named for where it is used, or is called so.
		In: Module, Name: expression(`(?i)^\S*[.:]\S*((\b|_)(platform|environment|infra|infrastructure|stack)([^a-z/ ][^/ ]*)? | (.*[^a-z])?(kubernetes|k8s|kube|clusters?|pools?|autopilot)([^a-z]|$))`),
		Matches: []Example{
			{Name: "git::https://git.example.com/acme/modules.git//platform main"},
			{Name: "git::https://git.example.com/acme/modules.git//compute main_cluster"},
		},
		Misses: []Example{{Name: "git::https://git.example.com/acme/platform.git//dns main"}, {Name: "terraform-google-modules/iam/google cluster_roles"}},
	},
	{
		In: Module, Text: expression(`(?m)^(node_?pools|ip_range_pods|master_ipv4_cidr_block|master_authorized_networks|release_channel|` +
			`enable_private_nodes|remove_default_node_pool|min_master_version|enable_autopilot|(initial|min|max)_node_count)$`),
		Matches: []Example{{Name: "acme/workers/aws iam", Text: "name\ninitial_node_count"}},
		Misses:  []Example{{Text: "name\nmachine_type"}},
	},

	{
		Name: yamlFile, Marker: krm.Words("container.gcp"), Object: expression(`^container\.gcp[\w.-]*\.(upbound|crossplane)\.io/`),
		Says: "declares GKE resources through Crossplane, which is not modelled", Remedy: ReviewByHand, EvenIfRead: true,
		Matches: []Example{
			{"pool.yaml", "apiVersion: 'container.gcp.upbound.io/v1beta1'\nkind: NodePool\nspec: {}"},
			{"pool.yaml", "apiVersion: container.gcp-beta.m.upbound.io/v1beta2\nkind: Cluster\nspec: {}"},
			{"composition.yaml", "kind: Composition\nspec: {resources: [base: {apiVersion: container.gcp.crossplane.io/v1, kind: Cluster, spec: {}}]}"},
			{"templates/pool.yaml", "apiVersion: container.gcp.upbound.io/v1beta1\n{{ end }}"},
		},
		Misses: []Example{{"role.yaml", "kind: ClusterRole\nrules: [apiGroups: [container.gcp.upbound.io]]"}},
	},
	{
		Name: yamlFile, Marker: kindNamedForGKE, Object: expression(`(?i) X?GKE(Cluster|NodePool|Autopilot|Platform|Claim)*$`),
		Says: "contains an object whose kind is named for GKE, and whose controller is not modelled", Remedy: ReviewByHand, EvenIfRead: true,
		Matches: []Example{{"prod.yaml", "apiVersion: example.com/v1\nkind: XGKE\nspec: {}"}, {"prod.yaml", "apiVersion: kro.run/v1\nkind: GkeCluster\nspec: {}"}},
		Misses:  []Example{{"hub.yaml", "apiVersion: gkehub.cnrm.cloud.google.com/v1beta1\nkind: GKEHubMembership\nspec: {}"}, {"templates/disk.yaml", "# For GKE\napiVersion: v1\n{{ end }}"}},
	},
	{
		Name: yamlFile, Marker: krm.Words("pkg.crossplane.io").And(krm.Words("gke", "gcp-container", "ref-gcp")), Object: expression(`^pkg\.crossplane\.io/\S* (Configuration|Provider)$`),
		Says: "installs a Crossplane package that makes GKE resources, which is not modelled", Remedy: ReviewByHand, EvenIfRead: true,
		Matches: []Example{{"package.yaml", "apiVersion: pkg.crossplane.io/v1\nkind: Configuration\nspec: {package: acme/configuration-gcp-gke}"}},
		Misses:  []Example{{"package.yaml", "apiVersion: pkg.crossplane.io/v1\nkind: Configuration\nspec: {package: acme/configuration-dns}"}},
	},
	{
		Name: yamlFile, Marker: krm.Words("GCPManaged"), Object: expression(` GCPManaged(Cluster|ControlPlane|MachinePool)(Template)?$`),
		Says: "declares GKE resources through Cluster API, which is not modelled", Remedy: ReviewByHand, EvenIfRead: true,
		Matches: []Example{{"pool.yaml", `{"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "GCPManagedMachinePool", "spec": {}}`}},
		Misses:  []Example{{"notes.yaml", "about: GCPManagedMachinePool"}},
	},
	{
		Name: yamlFile, Marker: krm.Words(":container"), Text: expression(`(gcp|native):container[\w/]*:(Cluster|NodePool)`),
		Says: "declares GKE resources through Pulumi, which is not modelled", Remedy: ReviewByHand, EvenIfRead: true, Project: pulumiProject,
		Matches: []Example{{"Pulumi.yaml", "resources: {main: {type: 'gcp:container:Cluster'}}"}},
		Misses:  []Example{{"Pulumi.yaml", "resources: {main: {type: 'gcp:container:Registry'}}"}},
	},
	{
		Name: expression(`\.(ya?ml|jinja|py)$`), Marker: krm.Words("container.v1.", "gcp-types/container-"),
		Text: expression(`type["']?\s*:\s*["']?(container\.v1\.(cluster|nodePool)|gcp-types/container-)`),
		Says: "declares GKE resources through Deployment Manager, which is not modelled", Remedy: ReviewByHand, EvenIfRead: true,
		Matches: []Example{{"gke.jinja", "- type: 'container.v1.cluster'"}},
		Misses:  []Example{{"vm.yaml", "- type: compute.v1.instance"}},
	},
	{
		Name: yamlFile, Marker: krm.Words("gcp_container_"), Text: expression(`gcp_container_(cluster|node_pool)["']?\s*:`),
		Says: "declares GKE resources through Ansible, which is not modelled", Remedy: ReviewByHand, EvenIfRead: true, Values: variablesFile,
		Matches: []Example{{"tasks/main.yml", "- google.cloud.gcp_container_node_pool: {name: apps}"}},
		Misses:  []Example{{"tasks/main.yml", "- google.cloud.gcp_container_cluster_info: {}"}},
	},
	{
		Name: yamlFile, Marker: krm.Words("#@").And(krm.Words("ContainerCluster", "ContainerNodePool")), Text: expression(`(?m)^\s*#@(overlay/| load\()`),
		Says: "is an input from which ytt makes GKE objects, and ytt is not run", Remedy: RenderYourself, EvenIfRead: true,
		Matches: []Example{{"prod.yml", `#@overlay/match by=overlay.subset({"kind": "ContainerNodePool"})`}},
		Misses:  []Example{{"prod.yml", `#@overlay/match by=overlay.subset({"kind": "Deployment"})`}},
	},
	{
		Name: yamlFile, Marker: connectorKind.And(namesKindWithin), Object: expression(` Container(Cluster|NodePool)$`), IsWrapped: true,
		Says: "makes GKE objects from a template inside another object, which is not run", Remedy: RenderYourself, EvenIfRead: true,
		Matches: []Example{{"graph.yaml", "apiVersion: kro.run/v1alpha1\nkind: ResourceGraphDefinition\nspec: {resources: [template: " + inlinePool + "]}"}},
		Misses: []Example{
			{"pool.yaml", connectorPool},
			{"sync.yaml", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {patches: [patch: '" + inlinePool + "']}"},
		},
	},
	{
		Name: yamlFile, Marker: connectorKind.And(krm.Words("$", "{{", "{%", "<%")), Text: expression(`\$[{(A-Z]|\{[{%]|<%`),
		Says: "is a template of a GKE object, and what fills it in is not known", Remedy: RenderYourself, Values: variablesFile,
		Matches: []Example{{"pool.yaml", connectorPool + "size: $NODES"}},
		Misses:  []Example{{"pool.yaml", connectorPool}},
	},
	{
		Name: programFile, Text: expression(gkeInAProgram),
		Says: "declares GKE resources in a configuration language, which is not evaluated", Remedy: RenderYourself,
		Project: []string{"jsonnetfile.json", "cue.mod", "kcl.mod", "PklProject"}, Related: programFile,
		Matches: []Example{{"main.jsonnet", "{kind: 'ContainerNodePool'}"}, {"gke.cue", "resource: google_container_cluster: {}"}},
		Misses:  []Example{{"dashboard.jsonnet", "{title: 'Containers in the cluster'}"}},
	},
	{
		Name: codeFile, Marker: krm.Words("pulumi", "Pulumi").And(anyContainer),
		Text: expression(`[cC]ontainer(\.[vV]1\w*)?\.(New)?(Cluster|NodePool)|[/.]container\b(?s:.*)\b(new |New)?(Cluster|NodePool)(Args)?\s*\(|Container(Cluster|NodePool)`),
		Says: "declares GKE resources in a Pulumi program, which is never run", Remedy: "Review pulumi preview, or exclude the project in .gkeplan.yaml.",
		Project: pulumiProject, Related: codeFile,
		Matches: []Example{{"index.ts", `import * as gcp from "@pulumi/gcp"; new gcp.container.Cluster("main")`}},
		Misses:  []Example{{"index.ts", `import * as gcp from "@pulumi/gcp"; new gcp.container.Registry("main")`}},
	},
	{
		Name: codeFile, Marker: krm.Words("cdktf", "Cdktf").And(anyContainer), Text: expression(gkeInAProgram),
		Says: "declares GKE resources in a CDKTF program, which is never run", Remedy: "Give its plan with --terraform-plan.",
		Project: []string{"cdktf.json"}, Related: codeFile,
		Matches: []Example{{"main.py", "from cdktf_cdktf_provider_google.container_cluster import ContainerCluster"}},
		Misses:  []Example{{"main.py", "from cdktf import App"}},
	},
	{
		Name: codeFile, Marker: krm.Words("cdk8s", "container.cnrm.cloud.google.com/"), Text: expression(gkeInAProgram),
		Says: "is a program that makes GKE manifests, and is never run", Remedy: RenderYourself, Project: []string{"cdk8s.yaml"}, Related: codeFile,
		Matches: []Example{{"main.ts", `import { Chart } from "cdk8s"; new ContainerNodePool(this, "apps")`}, {"make.py", connectorPool}},
		Misses:  []Example{{"main.ts", `import { Chart } from "cdk8s"; new KubeDeployment(this, "shop")`}},
	},
	{
		Name: codeFile, Marker: krm.Words("gcloud"), Text: expression(`\bcontainer\W{1,9}(clusters|node-pools)\W{1,9}(create|update|upgrade|resize|delete)\b`),
		Says: "is a program that changes a cluster or a pool with gcloud, and is never run", Remedy: ReviewByHand,
		Matches: []Example{{"resize.py", `run(["gcloud", "container", "clusters", "resize", name])`}},
		Misses:  []Example{{"login.py", `run(["gcloud", "container", "clusters", "get-credentials", name])`}},
	},
	{
		Name: templateFile, Marker: connectorKind.Or(krm.Words("container.cnrm.cloud.google.com/", "container.gcp", "GCPManaged")),
		Says: "is a template of a GKE object, and what fills it in is not known", Remedy: RenderYourself, Values: variablesFile,
		Matches: []Example{{"pool.yaml.j2", connectorPool}},
		Misses:  []Example{{"README.md", connectorPool}, {"nginx.conf.j2", "worker_processes {{ workers }};"}},
	},
	{
		Name: expression(`(?i)\.(tf|tofu|hcl|json|j2|jinja2?|tpl|tmpl|template|tftpl|erb|in|tf\.\w+)$`), Marker: terraformType,
		Text: expression(`resource["']?[\s:{]+["']?google_container_(cluster|node_pool)\b`),
		Says: "declares GKE resources, but no Terraform root module reads it", Remedy: "Declare its root under units in .gkeplan.yaml, or give a plan with --terraform-plan.",
		Values:  variablesFile,
		Matches: []Example{{"gke.tf.j2", `resource "google_container_cluster" "main" {}`}},
		Misses:  []Example{{"gke.tf", `data "google_container_cluster" "main" {}`}},
	},
}

var pulumiProject = []string{"Pulumi.yaml", "Pulumi.yml"}

// Interests marks the manifests in which another tool may declare clusters and pools, so that units list them as inputs.
var Interests = []*krm.Interest{{Role: krm.Foreign, Marker: krm.Words("container.gcp", "GCPManaged", "compositeTypeRef", "claimNames", "ResourceGraphDefinition").Or(krm.KindKey("XGKE"))}}

// namesKindWithin spares a plain manifest from being parsed again: it names the kinds only at the start of a line.
func namesKindWithin(text []byte) bool {
	count := func(word string) int { return bytes.Count(text, []byte(word)) }
	return count("ContainerCluster")+count("ContainerNodePool") > count("\nkind: ContainerCluster")+count("\nkind: ContainerNodePool")
}
