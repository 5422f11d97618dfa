package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// stated is a source that writes exactly what its object holds, under spec.
type stated jsontree.Object

func (s stated) Field(apiPath string) (string, bool) {
	return "spec." + apiPath, jsontree.Get(jsontree.Object(s), apiPath) != nil
}

func (stated) Locate(field string) plan.Position {
	return plan.Position{File: "a.yaml", Line: len(field)}
}

func resourceOf(spec jsontree.Object) *rulekit.Resource {
	r := &rulekit.Resource{
		Resource: &plan.Resource{ID: "main", Unit: "envs/prod", Action: plan.Create, Outcome: plan.OK},
		Address:  gke.Address{Project: "{project}", Location: "europe-west1", Cluster: "main"},
		Stated:   spec, After: spec, Input: jsontree.Object{"spec": spec}, Source: stated(spec),
	}
	r.Group = &rulekit.Group{Resources: []*rulekit.Resource{r}}
	return r
}

func faults(path string) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if fact := p.Own(path); fact.Value != nil {
			p.Report(path, "%s is %s", path, fact)
		}
	}
}

var testCatalogue = []rulekit.Rule{
	{Name: "odd-size", Severity: plan.Warning, Check: faults("size")},
	{Name: "bad-size", Severity: plan.Error, Remedy: "Fix it.", Check: faults("size")},
	{Name: "bad-mode", Severity: plan.Warning, Explains: []string{"update-loop"}, Check: faults("block.mode")},
	{Name: "loose-door", Set: "security", Severity: plan.Warning, Check: faults("door")},
	{Name: "update-loop", Severity: plan.Error},
	{Name: "invalid-ignore", Severity: plan.Warning},
	{Name: "unused-ignore", Severity: plan.Warning},
}

func parse(t *testing.T, text string) (*Policy, error) {
	t.Helper()
	cfg, err := config.Parse("c.yaml", []byte("apiVersion: gkeplan.dev/v1\nkind: Config\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return New(testCatalogue, cfg)
}

func judge(t *testing.T, text string, r *rulekit.Resource) []plan.Finding {
	t.Helper()
	p, err := parse(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return p.Judge(r.Group)
}

func expect(t *testing.T, findings []plan.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, finding := range findings {
		got = append(got, fmt.Sprint(finding.Rule.String(), " ", finding.Severity))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %q", findings, want)
	}
}

func TestFindingsAreCompleted(t *testing.T) {
	got := judge(t, "", resourceOf(jsontree.Object{"size": 3.0}))
	want := plan.Finding{Rule: ruleid.Named("bad-size"), Severity: plan.Error, Resource: "main", Unit: "envs/prod", Field: "spec.size",
		Position: plan.Position{File: "a.yaml", Line: 9}, Message: "size is 3", Remedy: "Fix it."}
	if len(got) != 1 || got[0] != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTrust(t *testing.T) {
	expect(t, judge(t, "", resourceOf(jsontree.Object{"size": jsontree.Unknown("${size}")})))

	r := resourceOf(jsontree.Object{})
	r.After = jsontree.Object{"size": 3.0}
	expect(t, judge(t, "severities: {odd-size: off}", r), "bad-size warning")
	r.Group.After = &gke.Cluster{Live: true}
	expect(t, judge(t, "", r), "bad-size error")

	r.Stated = nil
	expect(t, judge(t, "", r))
}

func TestSetsAndSeverities(t *testing.T) {
	r := resourceOf(jsontree.Object{"size": 3.0, "door": true})
	expect(t, judge(t, "severities: {bad-size: off}", r), "odd-size warning")
	expect(t, judge(t, "ruleSets: [security]", r), "bad-size error", "loose-door warning")
	expect(t, judge(t, "severities: {loose-door: error, odd-size: off, bad-size: info}", r), "bad-size info", "loose-door error")
}

func TestCauseReplacesSymptom(t *testing.T) {
	r := resourceOf(jsontree.Object{"block": jsontree.Object{"mode": "x"}})
	r.Findings = []plan.Finding{{Rule: ruleid.Named("update-loop"), Field: "spec.block.mode"}}
	expect(t, judge(t, "severities: {bad-mode: error}", r), "bad-mode error")
	expect(t, judge(t, "", r), "update-loop error")
	expect(t, judge(t, "severities: {update-loop: off}", r), "bad-mode warning")
	r.Findings[0].Field = "spec.block"
	expect(t, judge(t, "severities: {bad-mode: error}", r), "update-loop error", "bad-mode error")
}

func TestIgnores(t *testing.T) {
	for text, want := range map[string][]string{
		"bad-size: agreed":            nil,
		"bad-size agreed":             nil,
		" odd-size , bad-size -- why": nil,
		"bad-size: «да»":              nil,
		"bad-size":                    {"bad-size error", "invalid-ignore warning"},
		"bad-size: ":                  {"bad-size error", "invalid-ignore warning"},
		"bad-sise: agreed":            {"bad-size error", "invalid-ignore warning"},
		":":                           {"bad-size error", "invalid-ignore warning"},
		"odd-size: agreed":            {"bad-size error"},
		"bad-size, bad-mode: agreed":  {"unused-ignore warning"},
	} {
		r := resourceOf(jsontree.Object{"size": 3.0})
		r.Comments = []krm.Comment{{Text: text}}
		expect(t, judge(t, "", r), want...)

		r = resourceOf(jsontree.Object{"size": 3.0})
		r.Input["metadata"] = jsontree.Object{"annotations": jsontree.Object{ignoreAnnotation: "\r\n" + text + "\r\n"}}
		expect(t, judge(t, "", r), want...)
	}
}

func TestIgnoreCoversOnlyItsField(t *testing.T) {
	r := resourceOf(jsontree.Object{"block": jsontree.Object{"mode": "x"}})
	r.Comments = []krm.Comment{{Text: "bad-mode: agreed", Field: "spec.block"}}
	expect(t, judge(t, "", r))
	r.Comments[0].Field = "spec.blo"
	expect(t, judge(t, "", r), "bad-mode warning", "unused-ignore warning")
}

func TestOldIgnoreDoesNotExcuseDeletion(t *testing.T) {
	r := resourceOf(nil)
	r.Action, r.Findings = plan.Delete, []plan.Finding{{Rule: ruleid.Named("update-loop")}}
	r.Comments = []krm.Comment{{Text: "update-loop: agreed"}}
	expect(t, judge(t, "", r), "update-loop error")
}

func TestConfigErrors(t *testing.T) {
	for text, want := range map[string]string{
		"ruleSets: [securty]":                                `c.yaml:3: there is no rule set "securty"; did you mean security?`,
		"severities:\n  bad-sise: off":                       `c.yaml:4: there is no rule "bad-sise"; did you mean bad-size?`,
		"policies: [{name: bad-size, require: 'true'}]":      `c.yaml:3: there is already a rule named "bad-size"`,
		"policies: [{name: a b, require: 'true'}]":           "one word",
		"policies:\n- name: a\n  require: objekt.spec == 1":  "c.yaml:5: policy \"a\": require: undeclared reference to 'objekt'",
		"policies: [{name: a, require: '1 + 1'}]":            "not true or false",
		"policies: [{name: a, match: '(', require: 'true'}]": "match: Syntax error",
	} {
		if _, err := parse(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
