package run_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

type recordedCall struct {
	Method, Path string
	Body         any
}

type recording struct {
	ApplyMode        config.ApplyMode
	NeedsLive, Clean bool
	Resources        map[string]struct {
		Outcome        plan.Outcome
		Calls, Repeats []recordedCall
		Alarm          bool
	}
}

// eachCase unpacks the cases that have a JSON file of some name, and decodes it.
func eachCase[T any](t *testing.T, answers string, test func(t *testing.T, dir string, want T)) {
	files, _ := filepath.Glob("../../testdata/cases/*/*.txtar")
	files = slices.DeleteFunc(files, func(file string) bool {
		text, _ := os.ReadFile(file)
		return !strings.Contains(string(text), "\n-- "+answers+" --\n")
	})
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			archive.Files = append(archive.Files, txtar.File{Name: "base/.keep"}, txtar.File{Name: "head/.keep"})
			dir := t.TempDir()
			var want T
			index := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == answers })
			if index < 0 {
				return // it is of another kind
			}
			if err := json.Unmarshal(archive.Files[index].Data, &want); err != nil {
				t.Fatal(err)
			}
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			test(t, dir, want)
		})
	}
}

func mustPlan(t *testing.T, options run.Options) *plan.Plan {
	t.Helper()
	result, err := run.Plan(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRecordedCalls(t *testing.T) {
	eachCase(t, "expected.json", func(t *testing.T, dir string, want recording) {
		options := run.Options{Dir: dir, Paths: []string{"head"}, Base: "base", Settings: config.Settings{ApplyMode: want.ApplyMode}}
		if !want.NeedsLive {
			checkRecording(t, mustPlan(t, options), want)
		}
		options.LiveFile = "live.json"
		checkRecording(t, mustPlan(t, options), want)
	})
}

func checkRecording(t *testing.T, result *plan.Plan, want recording) {
	t.Helper()
	if want.Clean && slices.ContainsFunc(result.Findings, func(f plan.Finding) bool { return f.Severity == plan.Error }) {
		t.Errorf("false error in %+v", result.Findings)
	}
	for id, wanted := range want.Resources {
		got := resourceOf(result, id)
		alarmed := slices.ContainsFunc(result.Findings, func(f plan.Finding) bool { return f.Resource == id && f.Severity != plan.Info })
		if (wanted.Outcome != plan.OK || wanted.Repeats != nil || wanted.Alarm) && !alarmed {
			t.Errorf("%s: no warning or error", id)
		}
		if wanted.Outcome == plan.Waiting {
			continue
		}
		if got.Outcome != wanted.Outcome {
			t.Errorf("%s: outcome %s, want %s", id, got.Outcome, wanted.Outcome)
		}
		checkCalls(t, id, wanted.Calls, got.Calls, result.Live == nil)
		if wanted.Outcome == plan.OK {
			checkCalls(t, id+" repeats", wanted.Repeats, got.Repeats, true)
		}
	}
}

func resourceOf(result *plan.Plan, id string) *plan.Resource {
	if i := slices.IndexFunc(result.Resources, func(r *plan.Resource) bool { return r.ID == id }); i >= 0 {
		return result.Resources[i]
	}
	return &plan.Resource{Action: plan.NoAction, Outcome: plan.OK}
}

func checkCalls(t *testing.T, who string, want []recordedCall, calls []plan.Call, mayBeUnknown bool) {
	t.Helper()
	var got []recordedCall
	if data, err := json.Marshal(calls); err != nil || json.Unmarshal(data, &got) != nil {
		t.Fatalf("%s: the calls are not JSON: %v", who, err)
	}
	unknown := cmp.FilterValues(func(a, b any) bool { return mayBeUnknown && (a == jsontree.UnknownText || b == jsontree.UnknownText) }, cmp.Ignore())
	for i := range want {
		text, _ := json.Marshal(secret.Hide("", want[i].Body))
		if err := json.Unmarshal(text, &want[i].Body); err != nil {
			t.Fatal(err)
		}
	}
	// The client holds some lists as sets, so their order on the wire is a hash's.
	sets := cmp.FilterPath(func(path cmp.Path) bool {
		return slices.ContainsFunc([]string{"Scopes", "ocations", "cidrBlocks", "Affinities", "enabledApis", "podRangeNames", "values"},
			func(name string) bool { return strings.Contains(path.Index(-2).String(), name) })
	}, cmp.Transformer("set", func(list []any) (items []string) {
		for _, item := range list {
			items = append(items, jsontree.Format(item))
		}
		slices.Sort(items)
		return items
	}))
	if diff := cmp.Diff(want, got, unknown, sets); diff != "" && len(want)+len(got) > 0 {
		t.Errorf("%s (-want +got):\n%s", who, diff)
	}
}
