package config

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const header = "apiVersion: gkeplan.dev/v1\nkind: Config\n"

// everything is what the stored sample says.
var everything = &Config{
	Settings:   Settings{ApplyMode: ServerSide, KCCVersion: "1.150", Project: "acme-dev", Namespace: "platform"},
	RuleSets:   []string{"security", "reliability"},
	Severities: map[string]plan.Severity{"public-nodes": plan.Error, "no-boot-disk-key": "off"},
	Exclude:    []string{"vendor", "**/testdata"},
	Units: []Unit{
		{Path: "envs/*"},
		{Path: "envs/prod", Settings: Settings{ApplyMode: ClientSide, KCCVersion: "1.140", Project: "acme-prod", Namespace: "prod"}},
	},
	AllowDelete: []string{"ContainerNodePool/prod/old"},
	Policies: []Policy{{
		Name: "no-recreation", Match: "resource.unit.contains('prod')", Require: "calls.all(call, call.impact.kind != 'nodes-recreated')",
		Severity: plan.Warning, Message: "this recreates nodes", Remedy: "Add a new pool.",
	}},
	Function: Function{Base: "origin/main", Path: "clusters", FailOn: plan.Warning, WritePlan: true},
}

func sample(t testing.TB) string {
	text, err := os.ReadFile("../../testdata/formats/config-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantConfig(t *testing.T, name string, want, got *Config, err error) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Config{})); err != nil || diff != "" {
		t.Errorf("%s: %v\n%s", name, err, diff)
	}
}

func forFunction(text string) (*Config, error) {
	root, err := yamldoc.One([]byte(text))
	if err != nil {
		return nil, err
	}
	return ForFunction(root)
}

func TestVersion1HoweverItIsSaved(t *testing.T) {
	text := sample(t)
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, saved := range map[string]string{
		"as it is": text, "CRLF": crlf, "BOM": "\ufeff" + text, "UTF-16": utf16, "no final newline": strings.TrimSpace(text),
		"empty documents": "# ours\n---\n--- # the config\n" + text + "---\n# the end\n",
		"a merge key":     strings.Replace(text, "project: acme-dev\n", "<<: {project: acme-dev, namespace: other}\n", 1),
	} {
		got, err := Parse("c.yaml", []byte(saved))
		wantConfig(t, name, everything, got, err)
	}
	got, err := forFunction(text)
	wantConfig(t, "as the function's", everything, got, err)
}

func TestNothingStated(t *testing.T) {
	for _, text := range []string{"", "# later\n", header, header + "units:\nseverities: null\n"} {
		got, err := Parse("c.yaml", []byte(text))
		wantConfig(t, text, &Config{}, got, err)
	}
}

func TestFaults(t *testing.T) {
	for body, want := range map[string]string{
		"rulesets: [security]\n":                           `c.yaml:3: unknown key "rulesets"; did you mean "ruleSets"?`,
		"colour: blue\n":                                   `c.yaml:3: unknown key "colour"; the keys here are allowDelete,`,
		"units:\n- path: a\n  projct: b\n":                 `c.yaml:5: unknown key "projct"; did you mean "project"?`,
		"policies:\n- {name: a, requires: b}\n":            `c.yaml:4: unknown key "requires"`,
		"policies:\n- name: a\n":                           "c.yaml:4: policies[0] needs a require",
		"units:\n- project: a\n":                           "c.yaml:4: units[0] needs a path",
		"units: [envs]\n":                                  "c.yaml:3: units[0] must be a mapping",
		"ruleSets: security\n":                             "c.yaml:3: ruleSets must be a list",
		"applyMode: serverside\n":                          `c.yaml:3: applyMode must be server-side or client-side, not "serverside"`,
		"kccVersion: latest\n":                             "c.yaml:3: kccVersion must be a Config Connector release",
		"severities: {a: fatal}\n":                         "c.yaml:3: severities.a must be error, warning, info or off",
		"writePlan: maybe\n":                               "c.yaml:3: writePlan must be true or false",
		"exclude: ['../a']\n":                              "c.yaml:3: exclude[0] must be a glob below",
		"exclude: ['a\\b']\n":                              "with forward slashes",
		"exclude: ['" + strings.Repeat("{a,b}", 10) + "']": "limit of 1000 alternatives",
		"project: a\nproject: b\n":                         `c.yaml:4: the key "project" is a duplicate`,
		"units:\n\t- path: a\n":                            "c.yaml:4: the line is indented with a tab",
		"---\nproject: a\n":                                "c.yaml:4: a second document",
	} {
		if _, err := Parse("c.yaml", []byte(header+body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", body, err, want)
		}
	}
	if _, err := Parse("c.yaml", []byte("apiVersion: gkeplan.dev/v2\nkind: Config\n")); err == nil || !strings.Contains(err.Error(), APIVersion) {
		t.Errorf("another version: %v", err)
	}
}

func TestConfigMap(t *testing.T) {
	const configMap = "kind: ConfigMap\ndata:\n"
	got, err := forFunction(configMap + "  fail-on: never\n  writePlan: 'true'\n  rule-sets: security, reliability\n  exclude: '[a, b]'\n  units: |\n    - path: envs/*\n")
	want := &Config{
		RuleSets: everything.RuleSets, Exclude: []string{"a", "b"}, Units: everything.Units[:1], Function: Function{FailOn: "never", WritePlan: true},
	}
	wantConfig(t, "strings", want, got, err)
	got, err = forFunction(configMap)
	wantConfig(t, "empty", &Config{}, got, err)
	for text, want := range map[string]string{
		configMap + "  bsae: main\n":                        `functionConfig: unknown key "bsae"; did you mean "base"?`,
		configMap + "  failOn: never\n  fail-on: warning\n": "duplicate",
		"kind: ConfigMap\ndata: [base]\n":                   "data must be a mapping",
		"kind: Secret\n":                                    "a config must start with",
	} {
		if _, err := forFunction(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestTheNearestConfigCountsFromItsOwnFolder(t *testing.T) {
	pair := source.Memory(nil, map[string][]byte{
		".gkeplan.yaml": []byte(header + "project: outer\n"), "gke/.gkeplan.yml": []byte(sample(t)), "gke/envs/prod/c.yaml": nil,
	})
	c, err := Find(pair.Narrowed("gke/envs/prod/c.yaml"), "")
	if err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]Settings{
		"gke/envs/prod": everything.Units[1].Settings, "gke/envs/prod/eu": everything.Units[1].Settings, "gke/envs/dev": everything.Settings,
	} {
		if got := c.SettingsFor(dir); got != want {
			t.Errorf("%s: got %+v", dir, got)
		}
	}
	for name, want := range map[string]bool{"gke/vendor/a.yaml": true, "gke/a/b/testdata/c.yaml": true, "vendor/a.yaml": false, "gke/a/vendor": false} {
		if c.Excludes(name) != want {
			t.Errorf("%s: excluded is not %t", name, want)
		}
	}
	for dir, want := range map[string]bool{"gke/envs/dev": true, "gke/envs": false, "gke/envs/dev/eu": false, "envs/dev": false} {
		if c.Declares(dir) != want {
			t.Errorf("%s: declared is not %t", dir, want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sample(f))
	f.Add("kind: ConfigMap\ndata:\n  rule-sets: a, b\n  units: '[{path: \"{a,b}/**\"}]'\n  severities: &s 'a: off'\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("c.yaml", []byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), "c.yaml:") {
			t.Errorf("the error names no file: %v", err)
		}
		asFunction, functionErr := forFunction(text)
		if err == nil && len(text) < 1000 && !strings.Contains(text, "ConfigMap") {
			wantConfig(t, "as the function's", c, asFunction, functionErr)
		}
		if functionErr == nil {
			asFunction.Excludes("a/b/c.yaml")
			asFunction.SettingsFor("a/b")
		}
	})
}
