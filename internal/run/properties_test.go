package run_test

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller/kcc"
	"github.com/gkeplan/gkeplan/internal/input"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// TestMain seeds the property tests. -rapid.seed and -rapid.checks still apply.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "150", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type files = map[string]string

func asBytes(texts files) map[string][]byte {
	if texts == nil {
		return nil
	}
	data := map[string][]byte{}
	for name, text := range texts {
		data[name] = []byte(text)
	}
	return data
}

// planFiles plans files in memory. A nil base lints.
func planFiles(t rapid.TB, base, head files, options run.Options) *plan.Plan {
	t.Helper()
	result, err := run.Pair(context.Background(), source.Memory(asBytes(base), asBytes(head)), &config.Config{}, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// generator draws manifests from the field tables.
type generator struct {
	*rapid.T
	fields []kcc.FieldFacts
	// wild lets any value stand anywhere.
	wild bool
}

func (g generator) chance(percent int) bool {
	return rapid.IntRange(0, 99).Draw(g.T, "chance") >= 100-percent
}

func pick[T any](g generator, values ...T) T { return rapid.SampledFrom(values).Draw(g.T, "value") }

func (g generator) block(kind, path string, percent int) jsontree.Object {
	object := jsontree.Object{}
	for _, f := range g.fields {
		if parent, key := jsontree.Split(f.Field); f.Kind == kind && parent == path && (strings.HasSuffix(f.Type, "required") || g.chance(percent)) {
			object[key] = g.value(f)
		}
	}
	return object
}

func (g generator) value(f kcc.FieldFacts) any {
	if g.wild && g.chance(15) {
		return pick[any](g, nil, "${placeholder}", "", -1.0, 1e30, true, []any{}, []any{nil}, []any{"${item}"}, jsontree.Object{}, jsontree.Object{"name": "${name}"})
	}
	text := func() any { return pick(g, append([]string{"a", "1.33", "/20", "europe-west1-b", ""}, f.Values...)...) }
	switch kind, _, _ := strings.Cut(f.Type, ","); kind {
	case "string":
		return text()
	case "boolean":
		return g.chance(50)
	case "integer", "number":
		return pick(g, 0.0, 1.0, 3.0)
	case "list of strings":
		return []any{text(), text()}[:pick(g, 0, 1, 2)]
	case "map of strings":
		return jsontree.Object{"team": text()}
	case "object":
		return g.block(f.Kind, f.Field, 40)
	case "list of objects":
		return []any{g.block(f.Kind, f.Field, 40)}
	case "value or Secret key":
		return jsontree.Object{"value": password}
	}
	return jsontree.Object{pick(g, "name", "external"): "other"}
}

const password = "correct-horse"

// revision draws a cluster and a pool. Given an earlier revision, it edits some of their fields.
func (g generator) revision(earlier []jsontree.Object) []jsontree.Object {
	var objects []jsontree.Object
	for i, kind := range []string{"ContainerCluster", "ContainerNodePool"} {
		spec := g.block(kind, "spec", 12)
		if earlier != nil {
			for _, key := range jsontree.Keys(jsontree.Child(earlier[i], "spec")) {
				if g.chance(90) {
					spec[key] = jsontree.Child(earlier[i], "spec")[key]
				}
			}
		}
		spec["location"] = "europe-west1"
		if kind == "ContainerNodePool" {
			spec["clusterRef"] = jsontree.Object{"name": "main"}
		}
		objects = append(objects, jsontree.Object{"apiVersion": "container.cnrm.cloud.google.com/v1beta1", "kind": kind,
			"metadata": jsontree.Object{"name": "main", "namespace": "acme"}, "spec": spec})
	}
	return objects
}

func inOneFile(objects []jsontree.Object) files {
	var text string
	for _, object := range objects {
		text += "---\n" + jsontree.Format(object) + "\n"
	}
	return files{"all.yaml": text}
}

// scattered writes each object to a file of its own, with shuffled keys and with comments.
func (g generator) scattered(objects []jsontree.Object) files {
	var write func(value any, indent string) string
	write = func(value any, indent string) string {
		object := jsontree.Child(value, "")
		if len(object) == 0 {
			return " " + jsontree.Format(value) + " # a value\n"
		}
		text := "\n"
		for _, key := range rapid.Permutation(jsontree.Keys(object)).Draw(g.T, "order") {
			text += indent + "# a key\n" + indent + key + ":" + write(object[key], indent+"  ")
		}
		return text
	}
	return files{"z/cluster.yml": write(objects[0], ""), "a/pool.yaml": write(objects[1], "")}
}

func forManifests(t *testing.T, wild bool, property func(g generator, options run.Options)) {
	fields := kcc.Fields()
	rapid.Check(t, func(t *rapid.T) {
		g := generator{t, fields, wild}
		property(g, run.Options{Settings: config.Settings{ApplyMode: pick(g, "", config.ServerSide, config.ClientSide)}})
	})
}

// substance is a plan without its files and positions.
func substance(t rapid.TB, result *plan.Plan) string {
	result.Files = nil
	for _, r := range result.Resources {
		r.Position = plan.Position{}
		for i := range r.Changes {
			r.Changes[i].Position = plan.Position{}
		}
	}
	for i := range result.Findings {
		result.Findings[i].Position = plan.Position{}
	}
	plan.SortFindings(result.Findings)
	return asJSON(t, result)
}

func asJSON(t rapid.TB, result *plan.Plan) string {
	data, err := json.MarshalIndent(result, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestLayoutNeverChangesAPlan(t *testing.T) {
	forManifests(t, false, func(g generator, options run.Options) {
		base := g.revision(nil)
		head := g.revision(base)
		want := substance(g, planFiles(g, inOneFile(base), inOneFile(head), options))
		if diff := cmp.Diff(want, substance(g, planFiles(g, inOneFile(base), g.scattered(head), options))); diff != "" {
			g.Fatal(diff)
		}
	})
}

func TestARevisionAgainstItselfSendsOnlyRepeats(t *testing.T) {
	forManifests(t, false, func(g generator, options run.Options) {
		objects := g.revision(nil)
		result := planFiles(g, inOneFile(objects), g.scattered(objects), options)
		for _, r := range result.Resources {
			// What is stuck on a call that GKE refuses repeats that call too.
			if len(r.Calls) > 0 && len(r.Repeats) == 0 {
				g.Fatalf("%s is %s and sends %+v for\n%s", r.ID, r.Outcome, r.Calls, inOneFile(objects))
			}
		}
		if i := slices.IndexFunc(result.Findings, func(f plan.Finding) bool { return !f.Preexisting }); i >= 0 {
			g.Fatalf("a new finding: %+v", result.Findings[i])
		}
	})
}

func TestAnyInputGivesTheSameBytesOnAnyCoresAndNoSecret(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	forManifests(t, true, func(g generator, options run.Options) {
		g.wild = g.chance(70)
		base := g.revision(nil)
		head := g.revision(base)
		var outputs []string
		for _, cores := range []int{1, 4} {
			runtime.GOMAXPROCS(cores)
			outputs = append(outputs, asJSON(g, planFiles(g, inOneFile(base), inOneFile(head), options)))
		}
		if diff := cmp.Diff(outputs[0], outputs[1]); diff != "" || strings.Contains(outputs[0], password) {
			g.Fatalf("the plans differ, or show the password:\n%s\n%s", diff, outputs[0])
		}
	})
}

// Objects share their parts, so a change to one would show in others.
func TestPlanningChangesNoManifest(t *testing.T) {
	forManifests(t, false, func(g generator, options run.Options) {
		base := g.revision(nil)
		change, err := input.Files(asBytes(inOneFile(base)), asBytes(inOneFile(g.revision(base))), nil)
		if err != nil {
			g.Fatal(err)
		}
		before := map[*krm.Object]string{}
		for _, unit := range change.Units {
			for _, o := range slices.Concat(unit.Base, unit.Head) {
				before[o] = jsontree.Format(o.Value)
			}
		}
		if _, err := run.Change(change, &config.Config{}, nil, options); err != nil {
			g.Fatal(err)
		}
		for o, want := range before {
			if got := jsontree.Format(o.Value); got != want {
				g.Fatalf("%s\nbecame\n%s", want, got)
			}
		}
	})
}
