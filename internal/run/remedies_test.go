package run

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	shopCluster = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerCluster\nmetadata: {name: main, namespace: shop}\n" +
		"spec:\n  location: europe-west1\n  initialNodeCount: 1\n"
	shopPool = "---\napiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodePool\nmetadata: {name: web, namespace: shop}\n" +
		"spec:\n  location: europe-west1\n  clusterRef: {name: main}\n  initialNodeCount: 2\n"
	shopConfig = "apiVersion: gkeplan.dev/v1\nkind: Config\nproject: acme\n"
	shopHCL    = "resource \"google_container_cluster\" \"main\" {\nname = \"main\"\nlocation = \"europe-west1\"\ninitial_node_count = 1\n}\n"
)

// planTexts takes each revision as names and texts in turn.
func planTexts(t *testing.T, base, head []string) *plan.Plan {
	t.Helper()
	tree := func(texts []string) map[string][]byte {
		files := map[string][]byte{".gkeplan.yaml": []byte(shopConfig)}
		for i := 0; i < len(texts); i += 2 {
			files[texts[i]] = []byte(texts[i+1])
		}
		return files
	}
	pair := source.Memory(tree(base), tree(head))
	cfg, err := config.Find(pair, "")
	if err != nil {
		t.Fatal(err)
	}
	result, err := Pair(t.Context(), pair, cfg, Options{Short: true})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestWhatTheCommentSaysInTheOpen(t *testing.T) {
	one := func(text string) []string { return []string{"gke.yaml", text} }
	nodes := func(machine, tag string) string {
		return shopCluster + shopPool + "  nodeConfig: {machineType: " + machine + ", tags: [" + tag + "]}\n"
	}
	const upgrades = shopPool + "  management: {autoUpgrade: true}\n  version: "
	const noChannel = shopCluster + "  releaseChannel: {channel: UNSPECIFIED}\n"
	const stuck = "{name: web, namespace: shop, annotations: {cnrm.cloud.google.com/state-into-spec: Absent}}"
	namesake := "---\n" + strings.NewReplacer("shop", "trial", "europe-west1", "us-east4").Replace(shopCluster)
	for name, c := range map[string]struct {
		base, head   []string
		shows, omits string
	}{
		"the command":             {one(nodes("e2-small", "a")), one(nodes("e2-medium", "a")), "gkeplan migrate", ""},
		"the row that is denied":  {one(nodes("e2-small", "a")), one(nodes("e2-medium", "b")), "not sent until the marked edit is fixed", ""},
		"an upgrade on a channel": {one(shopCluster + upgrades + "'1.33'\n"), one(shopCluster + upgrades + "'1.34'\n"), "Git cannot pin", ""},
		"an upgrade on none":      {one(noChannel + upgrades + "'1.33'\n"), one(noChannel + upgrades + "'1.34'\n"), "autoUpgrade to false", ""},
		"several deletions": {one(shopCluster + shopPool + strings.Replace(shopPool, "web", "jobs", 1)), one(shopCluster),
			"ContainerNodePool/shop/web, ContainerNodePool/shop/jobs", ": ID"},
		"no state": {[]string{"main.tf", shopHCL}, []string{"main.tf", "\n"}, "is true at the base", "the state"},
		"an old reason": {one(strings.Replace(nodes("e2-small", "a"), "{name: web, namespace: shop}", stuck, 1)),
			one(strings.Replace(nodes("e2-small", "b"), "{name: web, namespace: shop}", stuck, 1)), "never reconciled", ""},
		"a namesake": {one(nodes("e2-small", "a") + namesake), one(nodes("e2-small", "b") + namesake), "ContainerNodePool/shop/web", ""},
	} {
		page := output.Markdown(planTexts(t, c.base, c.head), 1<<16)
		open, _, _ := strings.Cut(page, "<details><summary>API calls")
		open, _, _ = strings.Cut(open, "preexisting finding, failing nothing")
		if !strings.Contains(open, c.shows) || c.omits != "" && strings.Contains(page, c.omits) {
			t.Errorf("%s:\n%s", name, page)
		}
	}
}

// TestRemediesWork makes the edit that each remedy names.
func TestRemediesWork(t *testing.T) {
	const noChannel = shopCluster + "  releaseChannel: {channel: UNSPECIFIED}\n" + shopPool
	pool := func(count string) string {
		return shopHCL + "resource \"google_container_node_pool\" \"web\" {\nname = \"web\"\ncluster = google_container_cluster.main.id\n" + count + "\n}\n"
	}
	for _, c := range []struct{ file, base, head, rpc string }{
		{"gke.yaml", shopCluster + shopPool, shopCluster + shopPool + "  nodeCount: 4\n", "SetNodePoolSize"},
		{"main.tf", pool("initial_node_count = 2"), pool("node_count = 4"), "SetNodePoolSize"},
		{"gke.yaml", noChannel + "  management: {autoUpgrade: true}\n  version: 1.33.1-gke.1\n",
			noChannel + "  management: {autoUpgrade: false}\n  version: 1.34.1-gke.1\n", "UpdateNodePool"},
	} {
		p := planTexts(t, []string{c.file, c.base}, []string{c.file, c.head})
		if page := output.Markdown(p, 1<<16); p.Fails(plan.Error) || !strings.Contains(page, c.rpc) {
			t.Error(page)
		}
	}
}

func TestATemplateIsLintedAndNeverCompared(t *testing.T) {
	const declared = shopConfig + "units: [{path: catalog/*, template: true}]\n"
	const plain = shopConfig + "units: [{path: catalog/*}]\n"
	moved, faulty := strings.Replace(shopCluster, "europe-west1", "us-east4", 1), shopCluster+"  nonsense: 1\n"
	in := func(cfg string, texts ...string) []string { return append([]string{".gkeplan.yaml", cfg}, texts...) }
	const a, b = "catalog/a/gke.yaml", "catalog/b/main.tf"
	for name, c := range map[string]struct {
		base, head []string
		fails      bool
		resources  int
	}{
		"an immutable field":  {in(declared, a, shopCluster), in(declared, a, moved), false, 0},
		"a removal":           {in(declared, a, shopCluster, b, shopHCL), in(shopConfig), false, 0},
		"a replacement":       {in(declared, b, shopHCL), in(declared, b, strings.Replace(shopHCL, "europe-west1", "us-east4", 1)), false, 0},
		"a new fault":         {in(declared, a, shopCluster), in(declared, a, faulty), true, 0},
		"a new one with one":  {in(shopConfig), in(declared, a, faulty), true, 0},
		"an old fault":        {in(declared, a, faulty), in(declared, a, faulty+"  description: x\n"), false, 0},
		"declared at once":    {in(plain, a, shopCluster), in(declared, a, moved), true, 1},
		"removed as declared": {in(plain, a, shopCluster), in(declared), true, 1},
		"deployed from now":   {in(declared, a, shopCluster), in(plain, a, moved), false, 1},
	} {
		if p := planTexts(t, c.base, c.head); p.Fails(plan.Error) != c.fails || len(p.Resources) != c.resources {
			t.Errorf("%s:\n%s", name, output.Markdown(p, 1<<16))
		}
	}
}
