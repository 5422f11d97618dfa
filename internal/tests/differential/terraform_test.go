package differential

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tests/programs"
)

// actions holds what is done to each address, or only that the plan is refused.
type actions map[string]string

var refused = actions{"": "refused"}

func TestEachAddressGetsTheActionOfTheRealPlan(t *testing.T) {
	for program, extension := range map[string]string{"terraform": ".tf", "tofu": ".tofu"} {
		t.Run(program, func(t *testing.T) {
			programs.Need(t, program)
			t.Parallel()
			seen := map[string]int{}
			for seed, compared := *firstSeed, 0; compared < *draws; seed++ {
				want, isValid := compareOneEdit(t, program, extension, seed)
				if isValid {
					compared++
				}
				for _, action := range slices.Compact(slices.Sorted(maps.Values(want))) {
					seen[action]++
				}
			}
			t.Logf("%d edits; those with each action: %v", *draws, seen)
		})
	}
}

// compareOneEdit returns the real plan. The base has been edited too, so that it holds old moved and removed blocks.
func compareOneEdit(t *testing.T, program, extension string, seed uint64) (want actions, isValid bool) {
	t.Helper()
	drawn := drawModules(rand.New(rand.NewPCG(seed, 0)))
	for range drawn.random.IntN(5) {
		drawn.edit(false)
	}
	dir, base := t.TempDir(), drawn.files(asPools, extension)
	drawn.files(asData, extension).write(t, dir)
	if _, errors := realPlan(t, dir, program, "apply", "-auto-approve"); errors != "" {
		return nil, false
	}
	for range 1 + drawn.random.IntN(4) {
		drawn.edit(true)
	}
	head := drawn.files(asPools, extension)
	drawn.files(asData, extension).write(t, dir)
	want, errors := realPlan(t, dir, program, "plan")
	if diff := cmp.Diff(want, actionsIn(planFiles(t, base, head))); diff != "" {
		t.Errorf("-seed %d (-%s +gkeplan):\n%s%s\nbase: %s\nhead: %s", seed, program, diff, errors, base, head)
	}
	return want, true
}

var realActions = map[string]string{"create": "create", "update": "update", "replace": "replace", "delete": "delete", "remove": "abandon"}

// realPlan runs a command that plans, and returns the plan and its errors.
func realPlan(t *testing.T, dir, program string, arguments ...string) (planned actions, errors string) {
	t.Helper()
	if out, err := command(dir, program, "get", "-no-color").CombinedOutput(); err != nil {
		return refused, string(out)
	}
	out, err := command(dir, program, append(arguments, "-json", "-lock=false")...).Output()
	planned = actions{}
	for line := range bytes.Lines(out) {
		var event struct {
			Type       string
			Diagnostic struct{ Severity, Summary, Detail string }
			Change     struct {
				Action    string
				Resource  struct{ Addr string }
				Importing any
			}
		}
		if err := json.Unmarshal(line, &event); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		address := strings.Replace(event.Change.Resource.Addr, asData.resourceType, asPools.resourceType, 1)
		switch {
		case event.Diagnostic.Severity == "error":
			errors += fmt.Sprintln(event.Diagnostic.Summary, event.Diagnostic.Detail)
		case event.Type != "planned_change":
		case event.Change.Importing != nil:
			planned[address] = "import"
		case realActions[event.Change.Action] != "":
			planned[address] = realActions[event.Change.Action]
		}
	}
	if err != nil {
		return refused, errors + err.Error()
	}
	return planned, ""
}

func actionsIn(result *plan.Plan) actions {
	stopsThePlan := func(f plan.Finding) bool {
		return f.Unit == "." && f.Severity == plan.Error && (f.Rule == ruleid.TerraformInvalid || f.Field == "lifecycle.prevent_destroy")
	}
	if slices.ContainsFunc(result.Findings, stopsThePlan) {
		return refused
	}
	planned := actions{}
	for _, resource := range result.Resources {
		switch {
		case resource.Unit != ".": // a module that nothing calls
		case resource.Adopted:
			planned[resource.ID] = "import"
		case resource.Action != plan.NoAction:
			planned[resource.ID] = string(resource.Action)
		}
	}
	return planned
}
