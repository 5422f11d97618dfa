package fn_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/fn"
)

const cluster = `
- apiVersion: container.cnrm.cloud.google.com/v1beta1
  kind: ContainerCluster
  metadata:
    name: main
    namespace: acme-prod
    annotations:
      internal.config.kubernetes.io/path: cluster.yaml
  spec:
    location: &zone europe-west1-b # kpt-set: ${zone}
    description: *zone
    initialNodeCount: 1`

func pool(spec string) string {
	return `
- apiVersion: container.cnrm.cloud.google.com/v1beta1
  kind: ContainerNodePool
  metadata:
    name: apps
    namespace: acme-prod
    annotations:
      internal.config.kubernetes.io/path: pools/apps.yaml
      internal.config.kubernetes.io/index: '1'
  spec: {location: europe-west1-b, clusterRef: {name: main}, ` + spec + `}`
}

// stored returns a file as an item.
func stored(t testing.TB, file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return "\n- " + strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", "\n  ")
}

const baselineV1 = "../testdata/formats/baseline-v1.yaml"

func list(data string, items ...string) string {
	return "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:" + strings.Join(items, "") +
		"\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {" + data + "}}\n"
}

type result struct {
	Severity, Message string
	ResourceRef       struct{ Kind, Namespace, Name string } `yaml:"resourceRef"`
	Field             struct{ Path string }
	File              struct {
		Path  string
		Index int
	}
}

type output struct {
	text, log string
	passed    bool
	err       error
	Items     []any
	Results   []result
}

func run(t *testing.T, input string) (o output) {
	t.Helper()
	t.Chdir(t.TempDir())
	var out, log bytes.Buffer
	o.passed, o.err = fn.Run(t.Context(), strings.NewReader(input), &out, &log)
	o.text, o.log = out.String(), log.String()
	if err := yaml.Unmarshal(out.Bytes(), &o); err != nil {
		t.Fatalf("%v in:\n%s", err, o.text)
	}
	return o
}

// wantResults compares the start of each result's severity and message.
func (o output) wantResults(t *testing.T, passed bool, starts ...string) {
	t.Helper()
	same := slices.EqualFunc(o.Results, starts, func(r result, start string) bool {
		return strings.HasPrefix(r.Severity+": "+r.Message, start)
	})
	if !same || o.passed != passed {
		t.Errorf("want passed=%t and %q, got passed=%t, error %v and:\n%s", passed, starts, o.passed, o.err, o.text)
	}
}

func TestItemsComeBackUnchangedAndInOrder(t *testing.T) {
	input := list("", pool("nodeCount: 2"), "\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {version: 1.30, enabled: yes}}", cluster)
	o := run(t, input)
	if !strings.HasPrefix(o.text, input) {
		t.Errorf("the input was not echoed:\n%s", cmp.Diff(input, o.text))
	}
	o.wantResults(t, true, "info: GKE lint: no problems", "info: There is no baseline")
	if o.log != "" {
		t.Errorf("kpt shows the results, so nothing should be logged: %s", o.log)
	}
}

func TestAResultNamesResourceFieldAndFile(t *testing.T) {
	o := run(t, list("", cluster, pool("nodeCount: 2, nodeConfg: {}")))
	o.wantResults(t, false, "error: [unknown-field]", "info: GKE lint", "info: There is no baseline")
	first := o.Results[0]
	if got := fmt.Sprint(first.ResourceRef, first.Field, first.File); got != "{ContainerNodePool acme-prod apps} {spec.nodeConfg} {pools/apps.yaml 1}" {
		t.Error(got)
	}
}

func TestFailOn(t *testing.T) {
	const warning, fault = "autoscaling: {minNodeCount: 1, maxNodeCount: 3}", "nodeConfg: {}"
	for _, test := range []struct {
		spec, data string
		passed     bool
	}{
		{warning, "", true}, {warning, "fail-on: warning", false}, {fault, "", false}, {fault, "failOn: never", true},
	} {
		if o := run(t, list(test.data, cluster, pool(test.spec))); o.passed != test.passed || o.err != nil {
			t.Errorf("%+v: %v\n%s", test, o.err, o.text)
		}
	}
}

func TestBaselineVersion1(t *testing.T) {
	baseline := stored(t, baselineV1)
	password := func(text string) string {
		return cluster + "\n    masterAuth: {username: admin, password: {value: " + text + "}}"
	}
	same := password("the-old-long-password")
	run(t, list("", same, pool("nodeCount: 2"), baseline)).wantResults(t, true,
		"info: GKE plan: no changes", "info: Already in the base: [removed-feature]")
	run(t, list("", same, pool("nodeCount: 4"), baseline)).wantResults(t, true,
		"info: GKE plan: 1 to update", "info: [plan] update (spec.nodeCount): SetNodePoolSize", "info: Already")
	run(t, list("", same, baseline)).wantResults(t, false,
		"error: [deletion]", "info: GKE plan: 1 to delete", "info: [plan] delete: DeleteNodePool", "info: Already")

	edited := run(t, list("", password("the-new-long-password"), pool("nodeCount: 2"), baseline))
	if results := fmt.Sprint(edited.Results); !strings.Contains(results, "spec.masterAuth.password") || strings.Contains(results, "long-password") {
		t.Errorf("an edited password must show, and stay hidden: %s", results)
	}
	run(t, list("", same, strings.Replace(baseline, "gkeplan.dev/v1", "gkeplan.dev/v2", 1))).wantResults(t, false, "error: the baseline is gkeplan.dev/v2")
}

func TestWritingThePlanIsIdempotent(t *testing.T) {
	first := run(t, list("writePlan: 'true'", cluster, pool("nodeCount: 2")))
	input, _, _ := strings.Cut(first.text, "\nresults:")
	if second := run(t, input); len(first.Items) != 3 || second.text != first.text {
		t.Errorf("%d items, and then:\n%s", len(first.Items), cmp.Diff(first.text, second.text))
	}
}

func TestAPlanObjectOfVersion1IsReplaced(t *testing.T) {
	o := run(t, list("writePlan: 'true'", stored(t, "../testdata/formats/plan-object-v1.yaml"), cluster))
	if len(o.Items) != 2 || strings.Contains(o.text, "ContainerNodePool/") || !o.passed {
		t.Error(o.text)
	}
}

func TestKustomizeGetsThePlanOnStandardError(t *testing.T) {
	item := strings.Replace(pool("nodeConfg: {}"), "internal.config.kubernetes.io/path: pools/apps.yaml", "kustomize.config.k8s.io/id: x", 1)
	if o := run(t, list("", item)); !strings.Contains(o.log, "[unknown-field]") || o.passed {
		t.Error(o.log)
	}
}

func TestFaultsOfTheInput(t *testing.T) {
	for input, want := range map[string]string{
		"":                                  "not a ResourceList",
		"kind: ContainerCluster":            "gkeplan lint -",
		"kind: ResourceList\nitems: {a: b}": "not a list",
		"kind: ResourceList\nitems: [":      "cannot read the function's input",
		list("fail_on: never", cluster):     `did you mean "failOn"`,
		list("base: origin/main", cluster):  "run gkeplan snapshot",
		list("", cluster+"\n  spec: {}"):    "cluster.yaml",
	} {
		t.Chdir(t.TempDir())
		var out bytes.Buffer
		if passed, err := fn.Run(t.Context(), strings.NewReader(input), &out, &out); passed || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %t, %v for:\n%s", want, passed, err, input)
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add(list("writePlan: 'true'", cluster, pool("nodeCount: 4"), stored(f, baselineV1)))
	f.Add(list("ruleSets: security", cluster, stored(f, "../testdata/live/snapshot-v1.yaml")))
	f.Add(`{"kind": "ResourceList", "items": [{"kind": "Kptfile", "pipeline": {"mutators": [{"image": "apply-setters", "configMap": {"a": "b"}}]}}, null], "results": [1]}`)
	empty := f.TempDir()
	f.Fuzz(func(t *testing.T, input string) {
		t.Chdir(empty)
		if strings.Contains(input, "path:") && strings.Contains(input, "functionConfig") && strings.Contains(input, "..") {
			t.Skip("the config could name a folder outside the test's")
		}
		var out, log bytes.Buffer
		passed, err := fn.Run(t.Context(), strings.NewReader(input), &out, &log)
		if passed && err == nil && out.Len() == 0 {
			t.Error("it passed without output")
		}
		var echoed yaml.Node
		if err := yaml.Unmarshal(out.Bytes(), &echoed); err != nil || !utf8.Valid(out.Bytes()) {
			t.Errorf("the output is not YAML: %v\n%s", err, &out)
		}
	})
}
