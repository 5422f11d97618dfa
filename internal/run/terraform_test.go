package run_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const terraformCases = "../../testdata/terraform/"

func unpackTerraform(t *testing.T, file string) (dir string) {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	archive.Files = append(archive.Files, txtar.File{Name: "base/.keep"}, txtar.File{Name: "head/.keep"})
	dir = t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func eachTerraformCase(t *testing.T, folder string, test func(t *testing.T, dir string)) {
	files, _ := filepath.Glob(terraformCases + folder + "/*.txtar")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			test(t, unpackTerraform(t, file))
		})
	}
}

func caseFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// fromTerraformSource and fromTerraformPlan are the two ways to plan a case.
func fromTerraformSource(dir string) run.Options {
	return run.Options{Dir: dir, Paths: []string{"head"}, Base: "base", Settings: config.Settings{Project: "acme-prod"}}
}

func fromTerraformPlan(dir string) run.Options {
	options := fromTerraformSource(dir)
	options.Base, options.TerraformPlans = "", []string{"plan.json"}
	return options
}

// terraformOutline writes a plan with one line for each resource, change, call, new finding and gap.
func terraformOutline(result *plan.Plan) string {
	var text strings.Builder
	for _, r := range result.Resources {
		if r.Action == plan.NoAction && r.Outcome == plan.OK && len(r.Changes) == 0 {
			continue
		}
		fmt.Fprintf(&text, "%s %s in %s: %s\n", r.Action, r.ID, r.Unit, r.Outcome)
		for _, change := range r.Changes {
			fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("  %s: %s -> %s  %s", change.Field, jsontree.Format(change.Before), jsontree.Format(change.After), change.Note), " "))
		}
		for _, call := range r.Calls {
			fmt.Fprintf(&text, "  %s %s (%s)", call.RPC, call.Path, call.Impact.Kind)
			if call.Body != nil && !slices.Contains([]gke.RPC{gke.CreateCluster, gke.CreateNodePool}, gke.RPC(call.RPC)) {
				fmt.Fprint(&text, " ", jsontree.Format(call.Body))
			}
			fmt.Fprintln(&text, strings.TrimRight(" "+call.Condition, " "))
		}
	}
	for _, f := range result.Findings {
		if !f.Preexisting {
			fmt.Fprintf(&text, "%s %s %s:%d %s\n", f.Severity, f.Rule.String(), f.File, f.Line, f.Message)
		}
	}
	for _, gap := range result.Incomplete {
		fmt.Fprintln(&text, "incomplete:", gap.Reason)
	}
	return text.String()
}

func wantTerraformOutline(t *testing.T, dir string, result *plan.Plan) {
	t.Helper()
	if diff := cmp.Diff(string(caseFile(t, dir, "want")), terraformOutline(result)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTerraformSource(t *testing.T) {
	eachTerraformCase(t, "source", func(t *testing.T, dir string) {
		wantTerraformOutline(t, dir, mustPlan(t, fromTerraformSource(dir)))
	})
}

// beyondSource are the recordings for which a plan from source must say that it cannot tell.
var beyondSource = []string{}

func TestTerraformRecordings(t *testing.T) {
	eachTerraformCase(t, "recorded", func(t *testing.T, dir string) {
		var want struct {
			Calls []recordedCall
			Error string
		}
		if err := json.Unmarshal(caseFile(t, dir, "expected.json"), &want); err != nil {
			t.Fatal(err)
		}
		withSource, alone := fromTerraformPlan(dir), fromTerraformPlan(dir)
		alone.Paths = []string{t.TempDir()}
		wantTerraformOutline(t, dir, mustPlan(t, withSource))
		for name, options := range map[string]run.Options{"plan": withSource, "plan alone": alone, "source": fromTerraformSource(dir)} {
			result := mustPlan(t, options)
			isBeyondSource := options.Base != "" && slices.Contains(beyondSource, path.Base(t.Name()))
			if isBeyondSource != (len(result.Incomplete) > 0) {
				t.Errorf("%s: the gaps are %+v", name, result.Incomplete)
			}
			if isBeyondSource {
				continue
			}
			if fails := slices.ContainsFunc(result.Resources, func(r *plan.Resource) bool { return r.Outcome != plan.OK }); fails != (want.Error != "") {
				t.Errorf("%s: the apply fails: %v, but its recorded error is %q", name, fails, want.Error)
			}
			checkTerraformCalls(t, name, want.Calls, result)
		}
	})
}

// checkTerraformCalls finds each resource's calls among the recorded ones, in order. Terraform takes
// resources that do not depend on each other in any order.
func checkTerraformCalls(t *testing.T, who string, recorded []recordedCall, result *plan.Plan) {
	t.Helper()
	rest := slices.Clone(recorded)
	for _, r := range result.Resources {
		start := 0
		for _, call := range r.Calls {
			name := jsontree.String(call.Body, "nodePool.name")
			n := slices.IndexFunc(rest[start:], func(c recordedCall) bool {
				return c.Method == call.Method && c.Path == call.Path && (name == "" || name == jsontree.String(c.Body, "nodePool.name"))
			})
			if n < 0 {
				t.Fatalf("%s: %s %s is not sent at this point", who, call.Method, call.Path)
			}
			start += n
			if !strings.Contains(jsontree.Format(call.Body), jsontree.SecretText) {
				checkCalls(t, who, rest[start:start+1], []plan.Call{call}, true)
			}
			rest = slices.Delete(rest, start, start+1)
		}
	}
	if len(rest) > 0 {
		t.Errorf("%s: missing %+v", who, rest)
	}
}
