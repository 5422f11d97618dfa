package run_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/run"
)

const heronCluster = `
provider "google" { project = "otter" }
resource "google_container_cluster" "heron" {
  name                     = "heron"
  location                 = "europe-west4-a"
  remove_default_node_pool = true
  initial_node_count       = 1
}
`

func heronPool(name, config string) string {
	const form = "resource \"google_container_node_pool\" %[1]q {\n name = %[1]q\n cluster = \"heron\"\n project = \"otter\"\n" +
		" location = \"europe-west4-a\"\n node_count = 1\n node_config {\n %[2]s\n }\n}\n"
	return fmt.Sprintf(form, name, config)
}

func deployment(podSpec string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop, namespace: apps}\nspec:\n  template:\n    spec:\n" +
		"      containers: [{name: shop, image: 'shop:1'}]\n      " + podSpec + "\n"
}

var webShop = deployment("nodeSelector: {team: web}")

func beside(f, more files) files {
	joined := maps.Clone(f)
	maps.Copy(joined, more)
	return joined
}

// relabelled plans a change of the one pool's label, beside some files that stay as they are.
func relabelled(t *testing.T, others files, options run.Options) *plan.Plan {
	t.Helper()
	labelled := func(team string) files {
		return beside(others, files{"tf/gke.tf": heronCluster + heronPool("web", `labels = { team = "`+team+`" }`)})
	}
	return planConfigured(t, labelled("web"), labelled("shop"), options)
}

// strandings gives the severity of each finding of a stranded workload.
func strandings(result *plan.Plan) string {
	var severities []string
	for _, finding := range result.Findings {
		if finding.Rule == ruleid.WorkloadStranded && !finding.Preexisting {
			severities = append(severities, string(finding.Severity))
		}
	}
	return strings.Join(severities, " ")
}

func TestEvidenceThatBindsAWorkload(t *testing.T) {
	const (
		config   = "apiVersion: gkeplan.dev/v1\nkind: Config\n"
		manifest = `resource "kubernetes_manifest" "shop" { manifest = yamldecode(file("${path.module}/shop.yaml")) }`
		endpoint = `"https://${google_container_cluster.heron.endpoint}"`
		release  = "resource \"helm_release\" \"shop\" {\n name = \"shop\"\n chart = \"${path.module}/../chart\"\n set {\n name = \"team\"\n value = \"web\"\n }\n}\n"
		delivery = "apiVersion: deploy.cloud.google.com/v1\nkind: DeliveryPipeline\nmetadata: {name: p}\n" +
			"serialPipeline: {stages: [{targetId: prod, profiles: [prod]}]}\n---\napiVersion: deploy.cloud.google.com/v1\nkind: Target\n" +
			"metadata: {name: prod}\ngke: {cluster: projects/%s/locations/europe-west4-a/clusters/heron}\n"
		skaffold = "apiVersion: skaffold/v4beta1\nkind: Config\nprofiles: [{name: prod, manifests: {rawYaml: ['k8s/*.yaml']}}]\n"
		fleet    = "apiVersion: gkehub.cnrm.cloud.google.com/v1beta1\nkind: GKEHubFeatureMembership\nmetadata: {name: sync}\n" +
			"spec: {membershipRef: {name: member}, configmanagement: {configSync: {git: {policyDir: k8s}}}}\n---\n" +
			"apiVersion: gkehub.cnrm.cloud.google.com/v1beta1\nkind: GKEHubMembership\nmetadata: {name: member}\n" +
			"spec: {endpoint: {gkeCluster: {resourceRef: {name: heron}}}}\n"
	)
	chart := files{
		"chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n", "chart/values.yaml": "team: web\n",
		"chart/templates/shop.yaml": deployment("nodeSelector:\n        team: {{ .Values.team }}"),
	}
	helmfile := func(context string) files {
		return beside(chart, files{"helmfile.yaml": "environments: {prod: {kubeContext: " + context + "}}\n---\nreleases: [{name: shop, chart: ./chart}]\n"})
	}
	deployed := func(project string) files {
		return files{"k8s/shop.yaml": webShop, "skaffold.yaml": skaffold, "deploy.yaml": fmt.Sprintf(delivery, project)}
	}
	for name, each := range map[string]struct {
		files files
		want  string
	}{
		"the only cluster":       {files{"k8s/shop.yaml": webShop}, "info"},
		"one of two clusters":    {files{"k8s/shop.yaml": webShop, "other/gke.tf": strings.ReplaceAll(heronCluster, "heron", "egret")}, ""},
		"a name that two have":   {files{"heron/shop.yaml": webShop, "other/gke.tf": strings.ReplaceAll(heronCluster, "otter", "mink")}, ""},
		"the config":             {files{"k8s/shop.yaml": webShop, ".gkeplan.yaml": config + "units: [{path: k8s, cluster: heron}]"}, "warning"},
		"the config over a name": {files{"heron/shop.yaml": webShop, ".gkeplan.yaml": config + "units: [{path: heron, cluster: egret}]"}, ""},
		"an environment":         {helmfile("gke_otter_europe-west4-a_heron"), "warning"},
		"a file that values read": {beside(helmfile("heron"), files{
			"helmfile.yaml":          "releases: [{name: shop, chart: ./chart, kubeContext: heron, values: [env/values.yaml.gotmpl]}]\n",
			"env/values.yaml.gotmpl": `team: {{ readFile "team.txt" }}`, "env/team.txt": "web",
		}), "warning"},
		"a chart that looks for its operator": {beside(helmfile("heron"), files{
			"chart/templates/check.yaml": `{{ if not (lookup "apps/v1" "Deployment" "" "").absent }}{{ fail "no operator" }}{{ end }}`,
		}), "warning"},
		"another project":         {helmfile("gke_mink_europe-west4-a_heron"), ""},
		"a chart's bare defaults": {chart, ""},
		"a values file":           {beside(chart, files{"chart/values-heron.yaml": "team: web\n"}), "warning"},
		"Cloud Deploy":            {deployed("otter"), "warning"},
		"Cloud Deploy elsewhere":  {deployed("mink"), ""},
		"a fleet":                 {files{"k8s/shop.yaml": webShop, "fleet.yaml": fleet}, "warning"},
		"a manifest in a module": {files{
			"tf/apps.tf":      "provider \"kubernetes\" {\n alias = \"a\"\n host = " + endpoint + "\n}\nmodule \"apps\" {\n source = \"./apps\"\n providers = { kubernetes = kubernetes.a }\n}\n",
			"tf/apps/main.tf": manifest, "tf/apps/shop.yaml": webShop,
		}, "warning"},
		"a release":             {beside(chart, files{"tf/apps.tf": "provider \"helm\" {\n kubernetes {\n host = " + endpoint + "\n }\n}\n" + release}), "warning"},
		"a release, provider 3": {beside(chart, files{"tf/apps.tf": "provider \"helm\" {\n kubernetes = { host = " + endpoint + " }\n}\n" + release}), "warning"},
		"an ignore":             {files{"heron/shop.yaml": "# gkeplan:ignore workload-stranded: it is retired\n" + webShop}, ""},
		"one that is broken":    {files{"heron/shop.yaml": webShop + "\t- {", "heron/cart.yaml": strings.ReplaceAll(webShop, "shop", "cart")}, "warning"},
	} {
		for _, short := range []bool{false, true} {
			result := relabelled(t, each.files, run.Options{Short: short})
			if got := strandings(result); got != each.want || result.Failed || len(result.Incomplete) > 0 {
				t.Errorf("%s (short %v): got %q, want %q: %+v %+v", name, short, got, each.want, result.Findings, result.Incomplete)
			}
		}
	}
}

func TestWhatKeepsAWorkloadFromBeingStranded(t *testing.T) {
	const autoscaler = "---\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: shop, namespace: apps}\n" +
		"spec: {scaleTargetRef: {kind: Deployment, name: shop}}\n"
	stopped := strings.Replace(webShop, "spec:\n", "spec:\n  replicas: 0\n", 1)
	for name, each := range map[string]struct {
		files files
		want  string
	}{
		"no replicas":            {files{"heron/shop.yaml": stopped}, ""},
		"but an autoscaler":      {files{"heron/shop.yaml": stopped + autoscaler}, "warning"},
		"a DaemonSet":            {files{"heron/shop.yaml": strings.Replace(webShop, "Deployment", "DaemonSet", 1)}, ""},
		"an unknown value":       {files{"heron/shop.yaml": deployment("nodeSelector: {team: '${TEAM}'}")}, ""},
		"an unknown class":       {files{"heron/shop.yaml": deployment("nodeSelector: {team: web, cloud.google.com/compute-class: big}")}, ""},
		"a pool in another unit": {files{"heron/shop.yaml": webShop, "pools/main.tf": "provider \"google\" {}\n" + heronPool("more", `labels = { team = "web" }`)}, ""},
		"but not one that fits":  {files{"heron/shop.yaml": webShop, "pools/main.tf": "provider \"google\" {}\n" + heronPool("more", "")}, "warning"},
		"pools that are not seen": {files{
			"heron/shop.yaml": webShop, "tf/more.tf": "module \"pools\" { source = \"acme/gke-node-pool/google\" }\n",
		}, ""},
	} {
		if got := strandings(relabelled(t, each.files, run.Options{Short: true})); got != each.want {
			t.Errorf("%s: got %q, want %q", name, got, each.want)
		}
	}
}

func TestAnEditedWorkloadReadsItsClusterOnlyIfItMust(t *testing.T) {
	base := files{"tf/gke.tf": heronCluster + heronPool("web", `labels = { team = "web" }`), "heron/shop.yaml": webShop}
	edited := func(old, replacement string) *plan.Plan {
		return planConfigured(t, base, beside(base, files{"heron/shop.yaml": strings.Replace(webShop, old, replacement, 1)}), run.Options{Short: true})
	}
	if image := edited("shop:1", "shop:2"); image.Checked > 0 || image.Unexamined.Units != 1 || image.Workloads.Checked > 0 || len(image.Findings) > 0 {
		t.Errorf("an image: %+v", image)
	}
	if unmodelled := edited("team: web", "cloud.google.com/gke-cpu-scaling-level: '4'"); strandings(unmodelled) != "" || unmodelled.Workloads.Checked != 1 {
		t.Errorf("a label that is not modelled: %+v", unmodelled)
	}
	selector := edited("team: web", "team: wbe")
	if strandings(selector) != "warning" || len(selector.Findings) != 1 || selector.Findings[0].Line != 8 {
		t.Errorf("a selector: %+v", selector.Findings)
	}
}

func TestAPolicyReadsTheWorkloads(t *testing.T) {
	const config = "apiVersion: gkeplan.dev/v1\nkind: Config\npolicies:\n- {name: no-stranding, require: '!workloads.exists(w, w.stranded)', message: stranded}\n"
	result := relabelled(t, files{"heron/shop.yaml": webShop, ".gkeplan.yaml": config}, run.Options{})
	if !result.Fails(plan.Error) || result.Findings[0].Rule.String() != "no-stranding" {
		t.Errorf("%+v", result.Findings)
	}
}
