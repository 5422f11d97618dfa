package run_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const configHeader = "apiVersion: gkeplan.dev/v1\nkind: Config\n"

// planConfigured plans files in memory under the configs that they hold.
func planConfigured(t *testing.T, base, head files, options run.Options) *plan.Plan {
	t.Helper()
	pair := source.Memory(asBytes(base), asBytes(head))
	cfg, err := config.Find(pair, "")
	if err != nil {
		t.Fatal(err)
	}
	result, err := run.Pair(t.Context(), pair, cfg, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func sized(nodes int) string {
	return pool(fmt.Sprintf("nodeCount: %d, nodeConfig: {machineType: e2-standard-4}", nodes))
}

func TestALooserConfigWaitsForTheMerge(t *testing.T) {
	limit := func(require string) string {
		return "policies: [{name: small, match: \"resource.kind == 'NodePool'\", require: '" + require + "', message: too large}]"
	}
	const costly = "policies: [{name: cheap, require: 'totalFootprint.usdPerMonth.max < 2000', message: too dear}]\n"
	quota := func(limit int) string {
		return fmt.Sprintf("quotas: [{region: europe-west1, family: e2, limit: %d}]", limit)
	}
	for name, c := range map[string]struct{ strict, loose, head, rule string }{
		"a rule turned off":   {"", "severities: {deletion: off}", "", "deletion"},
		"a severity lowered":  {"", "severities: {deletion: info}", "", "deletion"},
		"a severity unstated": {"severities: {no-autoscaling: error}", "", strings.ReplaceAll(sized(2), "apps", "web"), "no-autoscaling"},
		"a set dropped":       {"ruleSets: [reliability]", "", strings.ReplaceAll(sized(2), "apps", "web"), "no-autoscaling"},
		"a policy dropped":    {limit("object.spec.nodeCount < 9"), "", sized(50), "small"},
		"a policy edited":     {limit("object.spec.nodeCount < 9"), limit("object.spec.nodeCount < 99"), sized(50), "small"},
		"a fault made old":    {limit("object.spec.nodeCount < 9"), limit("false"), sized(50), "small"},
		"a quota raised":      {quota(100), quota(1000), sized(50), "quota-exceeded"},
		"a quota dropped":     {quota(100), "", sized(50), "quota-exceeded"},
		"a discount":          {costly, costly + "prices: {discountPercent: 99}", sized(50), "cheap"},
	} {
		t.Run(name, func(t *testing.T) {
			alarms := func(before, after string) bool {
				result := planConfigured(t, files{"all.yaml": sized(2), ".gkeplan.yaml": configHeader + before},
					files{"all.yaml": c.head, ".gkeplan.yaml": configHeader + after}, run.Options{Short: true})
				found := strings.Join(newFindings(result), "\n") + "\n"
				if strings.Contains(found, "config-changed") != (before != after) {
					t.Errorf("from %q to %q:\n%s", before, after, found)
				}
				return strings.Contains(found, "error "+c.rule+"\n") || strings.Contains(found, "warning "+c.rule+"\n")
			}
			if !alarms(c.strict, c.loose) {
				t.Error("the change loosens its own check")
			}
			if alarms(c.loose, c.loose) {
				t.Error("the looser config does not count once it is merged")
			}
		})
	}
}

func TestAChangeCanMendTheBasesConfig(t *testing.T) {
	const faulty = "severities: {no-such-rule: off}\npolicies: [{name: a, require: '('}, {name: b, require: \"action != 'update'\"}]"
	result := planConfigured(t, files{"all.yaml": sized(2), ".gkeplan.yaml": configHeader + faulty}, files{"all.yaml": sized(3)}, run.Options{})
	wantText(t, result, "[b]", "policies loses a, b", "takes effect once it is merged")
}

func TestRequireCompleteWaitsForTheMerge(t *testing.T) {
	if !planConfigured(t, files{".gkeplan.yaml": configHeader + "requireComplete: true"}, files{}, run.Options{}).MustBeComplete {
		t.Error("removing the config lifts requireComplete at once")
	}
}

func TestExcludingWhatTheChangeRemovesFails(t *testing.T) {
	excluding := files{".gkeplan.yaml": configHeader + "exclude: [prod]"}
	base := files{"prod/all.yaml": sized(2)}
	if !planConfigured(t, base, excluding, run.Options{}).Fails(plan.Error) {
		t.Error("the deletion passes")
	}
	maps.Copy(excluding, base)
	if planConfigured(t, base, excluding, run.Options{}).Fails(plan.Error) {
		t.Error("exclude fails by itself")
	}
}

func TestAChangesOwnExceptionsAreNotFolded(t *testing.T) {
	base, head := files{"cluster.yaml": cluster("")}, files{"cluster.yaml": cluster("")}
	head[".gkeplan.yaml"] = configHeader + "allowDelete:\n"
	for i := range 8 {
		name := fmt.Sprint("pool-", i)
		text := strings.ReplaceAll(poolWith("", "location: europe-west1, nodeCount: 1"), "apps", name)
		base[name+".yaml"], base["kept-"+name+".yaml"] = text, strings.ReplaceAll(text, name, "kept-"+name)
		head["kept-"+name+".yaml"] = strings.Replace(base["kept-"+name+".yaml"], "---\n", "---\n# gkeplan:ignore drift: by hand\n", 1)
		head[".gkeplan.yaml"] += "- ContainerNodePool/acme/" + name + "\n"
	}
	result := planConfigured(t, base, head, run.Options{})
	if result.Fails(plan.Error) {
		t.Errorf("the allowances do not count: %v", newFindings(result))
	}
	for _, words := range []string{"(allowed)", "adds an ignore"} {
		_, line, _ := strings.Cut(output.Markdown(result, 0), words)
		line, _, _ = strings.Cut(line, "\n")
		if !strings.Contains(line, "pool-7") || strings.Contains(line, "<details>") {
			t.Errorf("%s%s", words, line)
		}
	}
}

func TestAShortPlanCountsEveryPoolOfTheQuota(t *testing.T) {
	base := files{"all.yaml": sized(2)}
	for i := range 150 {
		text := strings.NewReplacer("main", fmt.Sprint("c", i), "apps", fmt.Sprint("p", i)).Replace(sized(1))
		switch i % 3 {
		case 1:
			text = strings.ReplaceAll(text, "europe-west1", "us-east4")
		case 2:
			text = strings.ReplaceAll(text, "annotations: {}", "annotations: {cnrm.cloud.google.com/project-id: other}")
		}
		base[fmt.Sprintf("c%d.yaml", i)] = text
	}
	base["overlay/kustomization.yaml"] = "resources: [all.yaml]"
	base["overlay/all.yaml"] = strings.NewReplacer("main", "far", "apps", "large").Replace(sized(100))
	head := maps.Clone(base)
	head["all.yaml"] = sized(4)
	short, whole := planFiles(t, base, head, run.Options{Short: true}), planFiles(t, base, head, run.Options{})
	// 150 pools of one node and one of 100, in three zones, with each cluster's three e2-medium nodes.
	const others = 50*3*4 + 100*3*4 + 52*3
	if short.Unexamined.Files == 0 || short.Quotas[0].Others != others || whole.Quotas[0].Others != others {
		t.Errorf("short %+v, whole %+v, want %d for the others", short.Quotas, whole.Quotas, others)
	}
}

func TestAShortPlanFindsTheQuotasPoolsHoweverTheirProjectIsGiven(t *testing.T) {
	const annotation = "cnrm.cloud.google.com/project-id"
	inProject := func(project string, nodes int) string {
		return strings.ReplaceAll(sized(nodes), "annotations: {}", "annotations: {"+annotation+": '"+project+"'}")
	}
	rename := strings.NewReplacer("main", "far", "apps", "large").Replace
	const listing = "resources: [all.yaml]\n"
	for way, other := range map[string]files{
		"in full": {"b/kustomization.yaml": listing, "b/all.yaml": rename(inProject("shop-produs01", 9))},
		"by a template": {
			"b/Chart.yaml": "{apiVersion: v2, name: b, version: 1.0.0}", "b/values.yaml": "{stage: PROD, site: us, number: 1}",
			"b/templates/all.yaml": rename(inProject(`shop-{{ lower .Values.stage }}{{ .Values.site }}{{ printf "%02d" (int .Values.number) }}`, 9)),
		},
		"by its namespace's name": {"b/kustomization.yaml": listing + "namespace: shop-produs01\n", "b/all.yaml": rename(sized(9))},
		"by a Namespace in another unit": {
			"b/kustomization.yaml": listing + "namespace: team\n", "b/all.yaml": rename(sized(9)), "c/kustomization.yaml": listing,
			"c/all.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: team, annotations: {" + annotation + ": shop-produs01}}}",
		},
	} {
		base := files{"a/kustomization.yaml": listing, "a/all.yaml": inProject("shop-produs01", 2)}
		maps.Copy(base, other)
		head := maps.Clone(base)
		head["a/all.yaml"] = inProject("shop-produs01", 4)
		short, whole := planFiles(t, base, head, run.Options{Short: true}), planFiles(t, base, head, run.Options{})
		if others := whole.Quotas[0].Others; others < 9*3*4 || short.Quotas[0].Others != others {
			t.Errorf("%s: short %+v, whole %+v", way, short.Quotas, whole.Quotas)
		}
	}
}

func TestAFailingChangeShowsNoSaving(t *testing.T) {
	const inHCL = "resource \"google_container_cluster\" \"main\" {\nname = \"main\"\nlocation = \"europe-west1\"\ninitial_node_count = 1\n}\n"
	for name, c := range map[string]struct {
		base, head files
		saves      bool
	}{
		"it works":            {files{"a.yaml": sized(9)}, files{"a.yaml": sized(2)}, true},
		"a deletion":          {files{"a.yaml": sized(9)}, files{"a.yaml": cluster("")}, true},
		"GKE refuses it":      {files{"a.yaml": sized(9)}, files{"a.yaml": pool("autoscaling: {minNodeCount: 3, maxNodeCount: 2}, nodeConfig: {machineType: e2-standard-4}")}, false},
		"the heir is denied":  {files{"a.yaml": sized(9)}, files{"a.yaml": strings.NewReplacer("apps", "web", "nodeCount", "nodes").Replace(sized(9))}, false},
		"a protected cluster": {files{"main.tf": inHCL + hclPool(`name = "apps"`)}, files{"main.tf": ""}, false},
	} {
		if difference, _ := planFiles(t, c.base, c.head, run.Options{}).CostDifference(); (difference.Min < 0 || difference.Max < 0) != c.saves {
			t.Errorf("%s: %v", name, difference)
		}
	}
}

func TestAPolicyOnCostDoesNotTakeUnpricedMachinesForFree(t *testing.T) {
	base := files{".gkeplan.yaml": configHeader + "policies: [{name: cheap, require: 'totalFootprint.usdPerMonth.max < 5000'}]", "a.yaml": cluster("")}
	head := maps.Clone(base)
	head["a.yaml"] = strings.ReplaceAll(sized(16), "e2-standard-4", "ct5lp-hightpu-4t")
	wantText(t, planConfigured(t, base, head, run.Options{}), "machines that have no price", "[cheap]")
}

func TestAnEditInABranchThatIsNotTakenIsAGap(t *testing.T) {
	helmfile := func(nodes int) files {
		return files{
			"chart/Chart.yaml":       "apiVersion: v2\nname: gke\nversion: 1.0.0\n",
			"chart/templates/a.yaml": pool("nodeCount: {{ .Values.nodes }} "),
			"helmfile.yaml.gotmpl": "releases:\n- name: gke\n  chart: ./chart\n  values:\n" +
				fmt.Sprintf("  - nodes: {{ if eq (env \"STAGE\") \"prod\" }}%d{{ else }}1{{ end }}\n", nodes),
		}
	}
	wantText(t, planFiles(t, helmfile(9), helmfile(0), run.Options{}), "branches on a variable")
	wantText(t, planFiles(t, helmfile(9), helmfile(9), run.Options{}), "no changes")
}
