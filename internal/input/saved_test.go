package input_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// The tests in this package follow files through to their plan.

const cluster = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  namespace: acme
spec:
  location: europe-west1
  initialNodeCount: 1
  releaseChannel:
    channel: REGULAR
`

var stable = strings.Replace(cluster, "REGULAR", "STABLE", 1)

const toStable = `UpdateCluster {"update":{"desiredReleaseChannel":{"channel":"STABLE"}}}`

type files = map[string][]byte

func planOf(t *testing.T, base, head files) *plan.Plan {
	t.Helper()
	result, err := run.Pair(t.Context(), source.Memory(base, head), &config.Config{}, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outline lists a plan's calls, findings and gaps.
func outline(result *plan.Plan) string {
	var lines []string
	for _, resource := range result.Resources {
		for _, call := range resource.Calls {
			body, _ := json.Marshal(call.Body)
			lines = append(lines, call.RPC+" "+string(body))
		}
	}
	for _, f := range result.Findings {
		lines = append(lines, fmt.Sprintf("%s:%d: %s [%s]", f.File, f.Line, f.Message, f.Rule.String()))
	}
	for _, gap := range result.Incomplete {
		lines = append(lines, gap.Reason)
	}
	return strings.Join(lines, "\n")
}

func TestAManifestHoweverItIsSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		}
	}
	asJSON := func(text string) string {
		encoded, _ := yaml.MustParse(text).MarshalJSON()
		return string(encoded)
	}
	around := func(before, after string) func(string) string {
		return func(text string) string { return before + text + after }
	}
	fromKubectl := strings.NewReplacer("  namespace: acme\n", `  namespace: acme
  creationTimestamp: 2026-01-02T03:04:05Z
  finalizers: [cnrm.cloud.google.com/finalizer]
  generation: 2
  resourceVersion: "123"
  uid: 0b0e5c1e-0000-4000-8000-000000000000
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"kind":"ContainerCluster"}
  managedFields:
  - {manager: kubectl, operation: Apply, fieldsV1: {f:spec: {.: {}, f:location: {}}}}
`, "spec:\n", "status:\n  conditions: [{type: Ready, status: 'True'}]\nspec:\n")
	for name, save := range map[string]func(string) string{
		"crlf.yaml":              strings.NewReplacer("\n", "\r\n").Replace,
		"bom.yaml":               around("\ufeff", ""),
		"powershell.yaml":        utf16(unicode.LittleEndian),
		"big-endian.yaml":        utf16(unicode.BigEndian),
		"short.yml":              around("", ""),
		"UPPER.YAML":             around("", ""),
		"équipe réseau/a b.yaml": around("", ""),
		"empty documents.yaml":   around("---\n# nothing\n---\n--- # the cluster\n", "---\n---\n# the end"),
		"directive.yaml":         around("%YAML 1.1\n---\n", "...\n"),
		"beside others.yaml":     around("on: push\n---\n- a list\n---\napiVersion: apps/v1\nkind: Deployment\n---\n", ""),
		"no final newline.yaml":  strings.TrimSpace,
		"null blocks.yaml":       around("", "  addonsConfig:\n  nodeConfig: null\n  nodeLocations: ~\n"),
		"tab in a line.yaml":     strings.NewReplacer("location: ", "location:\t").Replace,
		"flow.yaml":              func(text string) string { return strings.NewReplacer(`":`, ": ", `"`, "").Replace(asJSON(text)) },
		"merge key.yaml":         strings.NewReplacer("  location: europe-west1\n", "  <<: &where {location: europe-west1}\n").Replace,
		"kubectl get.yaml":       fromKubectl.Replace,
		"object.json":            asJSON,
		"tabs.JSON":              func(text string) string { return strings.ReplaceAll(asJSON(text), `,"`, ",\n\t\"") },
		"list.json": func(text string) string {
			return `{"apiVersion": "v1", "kind": "List", "items": [` + asJSON(text) + "]}"
		},
		"array.json": func(text string) string { return "[" + asJSON(text) + "]" },
	} {
		for side, result := range map[string]*plan.Plan{
			"head": planOf(t, files{"c.yaml": []byte(cluster)}, files{name: []byte(save(stable))}),
			"base": planOf(t, files{name: []byte(save(cluster))}, files{"c.yaml": []byte(stable)}),
		} {
			if got := outline(result); got != toStable {
				t.Errorf("%s at the %s:\n%s", name, side, got)
			}
		}
	}
}

func TestWhatIsAmbiguousNamesItsCause(t *testing.T) {
	const window = "  maintenancePolicy:\n    "
	for added, want := range map[string]string{
		"  location: us-east4\n":                                `c.yaml:11: The file cannot be read: the key "location" is a duplicate`,
		"\tdescription: a\n":                                    "c.yaml:11: The file cannot be read: the line is indented with a tab",
		"  minMasterVersion: 1.30\n":                            "c.yaml:11: spec.minMasterVersion must be of type string, but YAML reads it as a number",
		"  description: yes\n":                                  "c.yaml:11: spec.description must be of type string, but YAML reads it as a boolean",
		"---\nkind: List\nitems: [{kind: List, items: [{}]}]\n": "c.yaml:13: The file cannot be read: a List stands inside another",

		"  enableShieldedNodes: yes\n":                          `"shieldedNodes":{"enabled":true}`,
		"  description: 2026-01-02T03:04:05Z\n":                 `"description":"2026-01-02T03:04:05Z"`,
		window + "dailyMaintenanceWindow: {startTime: 03:00}\n": `"startTime":"03:00"`,
	} {
		if got := outline(planOf(t, files{}, files{"c.yaml": []byte(cluster + added)})); !strings.Contains(got, want) {
			t.Errorf("%q: want %s in:\n%s", added, want, got)
		}
	}
}

func TestRenderedOutputOnBothSides(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"old.yaml": cluster, "new.yaml": stable} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("---\n# Source: chart/templates/c.yaml\n"+text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"new.yaml", "-"} {
		result, err := run.Plan(t.Context(), run.Options{Dir: dir, Paths: []string{path}, Stdin: strings.NewReader(stable), Base: "old.yaml"})
		if err != nil {
			t.Fatal(err)
		}
		if got := outline(result); got != toStable {
			t.Errorf("%s:\n%s", path, got)
		}
	}
}

func TestEditingOnlyASetterIsPlannedAndBlamed(t *testing.T) {
	withChannel := func(channel string) files {
		return files{
			"Kptfile":      []byte("kind: Kptfile\npipeline:\n  mutators: [{image: 'apply-setters:v0.2', configPath: setters.yaml}]\n"),
			"setters.yaml": []byte("kind: ConfigMap\ndata:\n  channel: " + channel),
			"c.yaml":       []byte(strings.Replace(cluster, "REGULAR", "RAPID # kpt-set: ${channel}", 1)),
		}
	}
	if got := outline(planOf(t, withChannel("REGULAR"), withChannel("STABLE"))); got != toStable {
		t.Error(got)
	}
	if got := outline(planOf(t, withChannel("REGULAR"), withChannel("stable"))); !strings.Contains(got, "setters.yaml:3: spec.releaseChannel.channel") {
		t.Error(got)
	}
}
