package output

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const commentSize = 65536

var folds = regexp.MustCompile(`(?s)</summary>.*?</details>`)

func unfolded(markdown string) string { return folds.ReplaceAllString(markdown, "") }

// fleet makes one edit, which recreates nodes, to pools of several sizes, five to a cluster.
func fleet(pools int, edit func(i int) (before, after any)) *plan.Plan {
	p := planOf()
	p.Links = &plan.Links{Head: "https://github.com/acme/infrastructure/blob/" + strings.Repeat("a", 40) + "/"}
	for i := range pools {
		target := plan.Target{Project: "acme-prod", Location: "europe-west1", Cluster: fmt.Sprintf("c%05d", i/5), Pool: fmt.Sprintf("pool-%d", i%5)}
		at := plan.Position{File: "team-0/" + target.Cluster + "/" + target.Pool + ".yaml", Line: 27}
		size := &plan.Size{Min: 3, Max: 6 + 3*(i%2)}
		impact := plan.Impact{Kind: plan.NodesRecreated, Nodes: size.Max, Elastic: size.Max - 3, Summary: fmt.Sprintf("recreates up to %d nodes", size.Max)}
		before, after := edit(i)
		r := &plan.Resource{
			ID: "ContainerNodePool/team-0/" + target.Cluster + "-" + target.Pool, Unit: ".", Position: at, Target: target, Action: plan.Update, Outcome: plan.OK,
			Capacity: &plan.Capacity{Before: size, After: size},
			Changes:  []plan.Change{{Field: "spec.nodeConfig.diskSizeGb", Position: at, Before: before, After: after, Call: 1}},
			Calls: []plan.Call{{RPC: "UpdateNodePool", Method: "PUT", Impact: impact, Body: jsontree.Object{"diskSizeGb": after},
				Path: "/v1beta1/projects/acme-prod/locations/europe-west1/clusters/" + target.Cluster + "/nodePools/" + target.Pool}},
		}
		p.Resources = append(p.Resources, r)
		p.Findings = append(p.Findings, plan.Finding{Rule: ruleid.Named("disruptive-update"), Severity: plan.Warning,
			Resource: r.ID, Unit: ".", Position: at, Message: "it " + impact.Summary, Remedy: "Take care.", Nodes: impact.NodeCount()})
	}
	return p
}

func sameEdit(int) (before, after any) { return 100.0, 200.0 }

func TestOneEditToManyPoolsIsSaidOnce(t *testing.T) {
	p := fleet(150, sameEdit)
	wantInBoth(t, p, "recreates 450–1,125 nodes", "150 pools in 30 clusters", "up to 9 nodes each", "diskSizeGb: 100 → 200", "!c00029")
	whole := Markdown(p, 0)
	open := strings.Count(unfolded(whole), "\n") + strings.Count(unfolded(whole), "<br>")
	if open > 40 || Markdown(p, commentSize) != whole || strings.Count(asText(p), "\n") > 40 {
		t.Errorf("%d open lines and %d bytes:\n%s", open, len(whole), unfolded(whole))
	}
	verbose := written(func(w io.Writer) error { return TextOptions{Verbose: true}.Write(w, p) })
	for _, r := range p.Resources {
		call := r.Calls[0].Method + " " + r.Calls[0].Path + "\n"
		if !strings.Contains(whole, call) || !strings.Contains(verbose, call) || !strings.Contains(whole, "("+p.Links.Head+r.File+"#L27)") {
			t.Fatalf("%s lacks its call or its link", r.ID)
		}
	}
}

func TestTheOddOneOutStandsApart(t *testing.T) {
	wantInBoth(t, fleet(150, func(i int) (before, after any) {
		if i == 77 {
			return float64(50 + i), 5000.0
		}
		return float64(50 + i), 500.0
	}), "149 pools in 30 clusters", "50–199 → 500", "c00015 / pool-2", "127 → 5000", "unlike 149 others")
}

func TestEditsThatAllDifferShareARow(t *testing.T) {
	p := fleet(150, func(i int) (before, after any) { return float64(50 + i), float64(60 + i) })
	wantInBoth(t, p, "50–199 → 60–209")
	if got := Markdown(p, 0); !strings.Contains(got, "`127` → `137`") {
		t.Errorf("the folded places do not give each edit:\n%s", got)
	}
}

func TestAUnitIsNamedOnlyAmongSeveral(t *testing.T) {
	p := fleet(1, sameEdit)
	p.Resources[0].Unit, p.Findings, p.Units = "envs/prod", nil, 1
	wantInBoth(t, p, "!envs/prod")
	p.Units = 2
	wantInBoth(t, p, "c00000 / pool-0 in envs/prod")
}

func TestAUnitThatIsNamedAfterItsFileIsNamedOnce(t *testing.T) {
	at := place{name: "main", unit: "prod.tfvars", position: plan.Position{File: "prod.tfvars", Line: 3}}
	if got := at.titleBesideLine().String(); got != "main" {
		t.Errorf("got %q", got)
	}
	at.position.File = "main.tf"
	if got := at.titleBesideLine().String(); got != "main in prod.tfvars" {
		t.Errorf("got %q", got)
	}
}

func TestADifferenceInCostSaysWhichEndMoves(t *testing.T) {
	for difference, want := range map[plan.Range]string{
		{Min: 50, Max: 50}:  "+$50",
		{Max: -50}:          "up to −$50",
		{Min: 1048}:         "at minimum size +$1,048",
		{Min: -50, Max: 20}: "−$50 to +$20",
	} {
		if got := dollarRange(difference); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyWhatDiffersIsShown(t *testing.T) {
	tree := func(text string) any { return decoded(text) }
	for _, test := range [][3]string{
		{`{"a": "1", "b": "x"}`, `{"a": "1", "b": "y", "c": "z"}`, `f.b: x → y; f.c: (unset) → z`},
		{`null`, `{"a": {"b": true}}`, `f.a.b: (unset) → true`},
		{`{"a": "1"}`, `null`, `f: {a: "1"} → (unset)`},
		{`["a", "b", "c"]`, `["b", "c", "d"]`, `f loses a; f gains d`},
		{`["a", "a"]`, `["a"]`, `f loses a`},
		{`["a", "b"]`, `["b", "a"]`, `f: [a, b] → [b, a]`},
		{`[{"key": "k", "effect": "A"}, {"key": "l"}]`, `[{"key": "l"}, {"key": "k", "effect": "B"}]`, `f[k].effect: A → B`},
		{`[{"key": "k", "effect": "A"}]`, `[{"key": "l", "effect": "A"}]`, `f loses {effect: A, key: k}; f gains {effect: A, key: l}`},
		{`""`, `"true"`, `f: "" → "true"`},
		{`"` + strings.Repeat("x", 500) + `a"`, `"` + strings.Repeat("x", 500) + `b"`, "f: …" + strings.Repeat("x", 40) + "a → …" + strings.Repeat("x", 40) + "b"},
	} {
		var lines []phrase
		for _, d := range differences("f", tree(test[0]), tree(test[1])) {
			lines = append(lines, d.words(false, false))
		}
		if got := join("; ", lines...).String(); got != test[2] {
			t.Errorf("%s to %s: got %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func TestLinks(t *testing.T) {
	const root = "https://github.com/acme/infra/blob/abc/"
	for _, test := range []struct {
		root string
		at   plan.Position
		want string
	}{
		{root, plan.Position{File: "envs/a (b).yaml", Line: 3}, root + "envs/a%20%28b%29.yaml#L3"},
		{root, plan.Position{File: "a.yaml"}, root + "a.yaml"},
		{root, plan.Position{File: "x/../../a.yaml"}, ""},
		{"javascript:alert(1)//", plan.Position{File: "a.yaml"}, ""},
		{"https://example.com/) [x](", plan.Position{File: "a.yaml"}, ""},
	} {
		if got := linkTo(test.root, test.at); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

// crowd is a fleet in which every pool has a change and a finding of its own, and the very last is deleted.
func crowd(pools int) *plan.Plan {
	p := fleet(pools, sameEdit)
	for i, r := range p.Resources {
		r.Changes[0].Field += fmt.Sprint(i)
		p.Findings[i].Message += fmt.Sprintf(" (%d)", i)
	}
	p.Resources = append(p.Resources, sample().Resources[4])
	p.Incomplete = []plan.Gap{{Position: plan.InFile("main.jsonnet"), Reason: "it is not read"}}
	return p
}

func TestWhatIsCutToFit(t *testing.T) {
	for _, test := range []struct {
		plan    *plan.Plan
		wantCut string
	}{
		{crowd(5), ``},
		{fleet(250, sameEdit), ``},
		{fleet(600, sameEdit), `\d+ API calls`},
		{fleet(5000, sameEdit), `lists of places, 5,000 API calls`},
		{crowd(1000), `\d+ findings, \d+ changes, 1,001 API calls`},
	} {
		got := Markdown(test.plan, commentSize)
		cut := regexp.MustCompile(`Cut to fit: ([^.]*)`).FindStringSubmatch(got + "Cut to fit: ")[1]
		if len(got) > commentSize || !regexp.MustCompile("^"+test.wantCut+"$").MatchString(cut) {
			t.Errorf("%d resources: %d bytes, cutting %q; want %q", len(test.plan.Resources), len(got), cut, test.wantCut)
		}
		keepsTheWorst := strings.Contains(got, "platform/old") && strings.Contains(got, "main.jsonnet")
		if len(test.plan.Incomplete) > 0 && !keepsTheWorst {
			t.Errorf("%d resources: the deletion or the gap is missing", len(test.plan.Resources))
		}
	}
}

func TestEveryLimitHolds(t *testing.T) {
	p := sample()
	whole := Markdown(p, 0)
	for limit := 600; limit <= len(whole); limit += 37 {
		got := Markdown(p, limit)
		if len(got) > limit || got != whole && !strings.Contains(got, "Cut to fit") {
			t.Fatalf("limit %d gave %d bytes:\n%s", limit, len(got), got)
		}
	}
	if Markdown(p, len(whole)) != whole {
		t.Error("a plan that fits was cut")
	}
}

func TestCodeQuality(t *testing.T) {
	report := func(p *plan.Plan) []any {
		return decoded(written(func(w io.Writer) error { return CodeQuality(w, p) })).([]any)
	}
	if empty := report(planOf()); len(empty) != 0 {
		t.Errorf("got %v", empty)
	}
	p := sample()
	p.Findings = append(p.Findings, p.Findings[0])
	issues, fingerprints := report(p), map[string]bool{}
	for _, issue := range issues {
		fingerprints[jsontree.String(issue, "fingerprint")] = true
		if jsontree.String(issue, "location.path") == "" || jsontree.Int(issue, "location.lines.begin") < 1 {
			t.Errorf("GitLab would refuse %v", issue)
		}
	}
	if want := len(p.Findings) + len(p.Incomplete); len(issues) != want || len(fingerprints) != want {
		t.Errorf("got %d issues with %d fingerprints, want %d", len(issues), len(fingerprints), want)
	}
	p.Findings[0].Line += 10
	moved := report(p)[0]
	if jsontree.Get(moved, "fingerprint") != jsontree.Get(issues[0], "fingerprint") || jsontree.String(moved, "severity") != "critical" {
		t.Errorf("a finding that moved became %v", moved)
	}
}

func BenchmarkRender5000(b *testing.B) {
	p := fleet(5000, sameEdit)
	for name, render := range map[string]func(){
		"text": func() { asText(p) }, "json": func() { asJSON(p) },
		"markdown": func() { Markdown(p, 0) }, "comment": func() { Markdown(p, commentSize) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				render()
			}
		})
	}
}
