package output

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

func updating(id string, impacts ...plan.Impact) *plan.Resource {
	r := &plan.Resource{ID: id, Action: plan.Update, Outcome: plan.OK}
	for _, impact := range impacts {
		r.Calls = append(r.Calls, plan.Call{Impact: impact})
	}
	return r
}

func planOf(resources ...*plan.Resource) *plan.Plan {
	return &plan.Plan{Base: "main", Checked: max(len(resources), 1), Resources: resources}
}

func costing(before, after plan.Footprint) *plan.Resource {
	r := updating("a", plan.Impact{Kind: plan.NoDisruption})
	r.Footprint = &plan.Footprints{Before: before, After: after}
	return r
}

func TestVerdict(t *testing.T) {
	recreate := func(nodes, elastic int) plan.Impact {
		return plan.Impact{Kind: plan.NodesRecreated, Nodes: nodes, Elastic: elastic}
	}
	harmless := plan.Impact{Kind: plan.NoDisruption}
	drifted := &plan.Resource{Action: plan.NoAction, Outcome: plan.OK, Calls: []plan.Call{{Cause: plan.ByDrift, Impact: harmless}}}
	priced := func(floor, ceiling float64) plan.Footprint {
		return plan.Footprint{VCPUs: plan.Range{Max: 1}, USDPerMonth: plan.Range{Min: floor, Max: ceiling}}
	}
	unpriced := plan.Footprint{Unpriced: []string{"x9-standard-4"}, MachinesUnpriced: true}
	cluster, pool := updating("cluster", recreate(9, 0)), updating("pool", recreate(6, 0))
	cluster.Target, pool.Target = plan.Target{Cluster: "main"}, plan.Target{Cluster: "main", Pool: "apps"}
	pool.Calls[0].Path = "/clusters/main/nodePools/apps"

	for _, test := range []struct {
		want string
		plan *plan.Plan
	}{
		{"✅ GKE plan: no changes", planOf()},
		{"✅ GKE plan: no changes", &plan.Plan{Base: "main", Coverage: plan.Coverage{Unexamined: plan.Unexamined{Units: 2}}}},
		{"⚠️ GKE plan: no GKE resource found", &plan.Plan{Base: "main"}},
		{"✅ GKE plan: 1 to update · no disruption", planOf(updating("a", harmless))},
		{"✅ GKE plan: 1 to update · no disruption expected", planOf(updating("a", plan.Impact{Kind: plan.NoDisruption, Grade: plan.Expected}))},
		{"✅ GKE plan: 1 edited with no call · no disruption", planOf(updating("a"))},
		{"✅ GKE plan: 1 drifted · no disruption", planOf(drifted)},
		{"⚠️ GKE plan: 2 to update · recreates 5–9 nodes", planOf(updating("a", recreate(6, 4), recreate(6, 4)), updating("b", recreate(3, 0)))},
		{"⚠️ GKE plan: 2 to update · recreates 9 nodes", planOf(cluster, pool)},
		{"⚠️ GKE plan: 2 to update · recreates nodes", planOf(updating("a", recreate(6, 0)), updating("b", recreate(0, 0)))},
		{"⚠️ GKE plan: 1 to update · unknown impact on 1 resource", planOf(updating("a", plan.Impact{Kind: plan.UnknownDisruption}))},
		{"⚠️ GKE plan: 1 blocked", planOf(&plan.Resource{Action: plan.Update, Outcome: plan.Stuck})},
		{"⚠️ GKE plan: 1 waiting", planOf(&plan.Resource{Action: plan.Create, Outcome: plan.Waiting})},
		{"✅ GKE plan: 1 to update · restarts the control plane, with no outage", planOf(updating("a", plan.Impact{Kind: plan.ControlPlaneRestart}))},
		{"⚠️ GKE plan: 1 to update · restarts the control plane, with an API outage",
			planOf(updating("a", plan.Impact{Kind: plan.ControlPlaneRestart, Outage: true}))},
		{"✅ GKE plan: 1 to update · no disruption · −$0.50 to +$1,200 a month", planOf(costing(priced(100, 200), priced(99.5, 1400)))},
		{"✅ GKE plan: 1 to update · no disruption · an unpriced change in cost", planOf(costing(priced(100, 200), unpriced))},
		{"✅ GKE plan: no changes · 1 preexisting finding", &plan.Plan{Base: "main", Findings: []plan.Finding{{Severity: plan.Error, Preexisting: true}}}},
		{"✅ GKE lint: no problems · 3 resources checked", &plan.Plan{Checked: 3}},
		{"❌ GKE lint: 1 error · 1 resource checked", &plan.Plan{Checked: 1, Findings: []plan.Finding{{Severity: plan.Error}}}},
		{"⚠️ GKE plan: not everything could be checked · incomplete: 1 gap", &plan.Plan{Base: "main", Incomplete: []plan.Gap{{}}}},
		{"❌ GKE plan: not everything could be checked · incomplete: 1 gap",
			&plan.Plan{Base: "main", Incomplete: []plan.Gap{{}}, Coverage: plan.Coverage{MustBeComplete: true}}},
		{"❌ GKE plan: not everything could be checked · failed: some input could not be read", &plan.Plan{Base: "main", Failed: true}},
	} {
		v := judge(test.plan)
		got := v.tone.icon("✅ ") + strings.Join(append(append([]string{v.headline}, v.alarms...), v.notes...), " · ")
		if got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

// wantInBoth checks the text and the Markdown, less its markup. A word that starts with "!" must be absent.
func wantInBoth(t *testing.T, p *plan.Plan, words ...string) {
	t.Helper()
	markup := strings.NewReplacer("`", "", "**", "", "<sub>", "", "</sub>", "")
	for _, got := range []string{asText(p), markup.Replace(unfolded(Markdown(p, 0)))} {
		for _, word := range words {
			absent, negated := strings.CutPrefix(word, "!")
			if strings.Contains(strings.ToLower(got), strings.ToLower(absent)) == negated {
				t.Errorf("want %q in\n%s", word, got)
			}
		}
	}
}

func TestWhatWasNotSeenIsSaid(t *testing.T) {
	gap := plan.Gap{Position: plan.InFile("gke/main.jsonnet"), Reason: "Jsonnet is not read", Remedy: "Commit what it renders."}
	wantInBoth(t, &plan.Plan{Base: "main", Incomplete: []plan.Gap{gap}}, gap.File, gap.Reason, gap.Remedy, "!no changes", "!✅")
	call := plan.Gap{Position: plan.InFile("main.tf"), Resource: "module.gke", Reason: "module.gke is not planned"}
	wantInBoth(t, &plan.Plan{Base: "main", Incomplete: []plan.Gap{call}}, "main.tf: module.gke is not planned")
	wantInBoth(t, &plan.Plan{Base: "main"}, "gkeplan units")
	short := planOf()
	short.Unexamined = plan.Unexamined{Units: 999, Resources: 1}
	wantInBoth(t, short, "not examined", "999 units, 1 resource", "!gkeplan units")
}

func TestOneGapInManyFilesNamesAFew(t *testing.T) {
	p := &plan.Plan{Base: "main"}
	for i := range 30 {
		p.Incomplete = append(p.Incomplete, plan.Gap{Position: plan.InFile(fmt.Sprintf("env%02d.jsonnet", i)), Reason: "Jsonnet is not read"})
	}
	wantInBoth(t, p, "env00.jsonnet", "and 27 more")
	unfolded, folded, _ := strings.Cut(Markdown(p, 0), "<details>")
	if strings.Contains(unfolded, "env29") || !strings.Contains(folded, "env29") {
		t.Errorf("the last file is not folded:\n%s", Markdown(p, 0))
	}
}

func TestTheMergeBaseAndTheLabelAreNamed(t *testing.T) {
	p := sample()
	p.MergeBase = &plan.MergeBase{Commit: strings.Repeat("abc1234", 6)[:40], Behind: 3}
	p.Deletions = &plan.Deletions{Label: "allow-delete"}
	wantInBoth(t, p, "origin/main at the merge base abc1234", "3 commits ago", "!allow-delete")
	p.Findings = append(p.Findings, plan.Finding{Rule: ruleid.Deletion, Severity: plan.Error, Message: "it goes"})
	wantInBoth(t, p, "add the label allow-delete")
	p.Deletions.AllowedBy, p.Findings[len(p.Findings)-1].Severity = "octocat", plan.Info
	wantInBoth(t, p, "octocat allowed", "!add the label", "!again.")
}

func TestWhatWasNotReadQualifiesTheHeading(t *testing.T) {
	p := &plan.Plan{Base: "main", Checked: 1}
	p.AddGaps(plan.Gap{Kind: plan.NotRead, Position: plan.InFile("apps/shop.yaml"), Reason: "the chart shop is not in this repository"})
	p.Resolved = []plan.Resolved{{Source: "acme/gke/google", Asked: "~> 2.0", Version: "2.1.0"}}
	wantInBoth(t, p, "no changes in what was read", "Not read: 1 input", "apps/shop.yaml", "acme/gke/google at 2.1.0", "!✅", "!⚠️", "!incomplete")
	if !p.IsQuiet() {
		t.Error("it would start a comment")
	}
}
