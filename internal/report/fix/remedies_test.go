package fix

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/rules"
)

// faults holds a manifest for each mechanical remedy that the rules' own examples may not draw.
var faults = map[string]string{
	"a value's case":     cluster + "  networkingMode: routes\n",
	"a key's case":       cluster + "  release_channel: {channel: STABLE}\n",
	"text for a boolean": cluster + "  enableShieldedNodes: \"true\"\n",
	"a number for text":  cluster + "  minMasterVersion: 1.33\n",
	"an old apiVersion":  strings.Replace(cluster, "v1beta1", "v1alpha2", 1),
	"a version's v":      cluster + "  minMasterVersion: v1.33\n",
	"a path as a name":   cluster + "  networkRef: {name: projects/p/global/networks/n}\n",
}

// TestEveryRemedyMendsItsFinding applies each fix that the rules' examples and the recorded cases draw.
func TestEveryRemedyMendsItsFinding(t *testing.T) {
	heads := map[string]files{}
	for name, text := range faults {
		heads[name] = one(text)
	}
	for _, rule := range rules.Catalogue() {
		heads[rule.Name] = unpack(rule.Failing.Head, "")
	}
	cases, _ := filepath.Glob("../../../testdata/cases/*/*.txtar")
	for _, name := range cases {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		heads[filepath.Base(name)] = unpack(string(text), "head/")
	}
	mendedRules := map[string]bool{}
	for name, head := range heads {
		t.Run(name, func(t *testing.T) {
			for _, finding := range checkRemedies(t, head) {
				mendedRules[finding.Rule.String()] = true
			}
		})
	}
	if len(mendedRules) < 6 {
		t.Errorf("only these rules drew a fix: %v", mendedRules)
	}
}

func checkRemedies(t *testing.T, head files) (fixed []plan.Finding) {
	before := lint(t, head)
	if !slices.ContainsFunc(before.Findings, func(f plan.Finding) bool { return f.Fix != nil }) {
		return nil
	}
	mended, result := mend(t, nil, head)
	for _, skip := range result.Skipped {
		t.Errorf("the fix of %s at %s is skipped: %s", skip.Rule, skip.Field, skip.Reason)
	}
	// Admission stops at an object's first fault, so mending that may rightly uncover another.
	wasRejected := slices.ContainsFunc(before.Resources, func(r *plan.Resource) bool { return r.Outcome == plan.Rejected })
	for _, finding := range lint(t, mended).Findings {
		isSame := func(other plan.Finding) bool { return keyOf(other) == keyOf(finding) }
		isOnMendedField := slices.ContainsFunc(result.Fixed, func(fixed plan.Finding) bool { return fixed.Field == finding.Field })
		isNewError := finding.Severity == plan.Error && !slices.ContainsFunc(before.Findings, isSame)
		if slices.ContainsFunc(result.Fixed, isSame) || isNewError && (isOnMendedField || !wasRejected) {
			t.Errorf("after the fixes there is %+v", finding)
		}
	}
	return result.Fixed
}

func lint(t *testing.T, head files) *plan.Plan {
	t.Helper()
	result, err := run.Pair(t.Context(), source.Memory(nil, head), &config.Config{}, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// unpack returns the files below a folder of an archive, or else its text as one manifest or one file of Terraform.
func unpack(text, dir string) files {
	archive := txtar.Parse([]byte(text))
	if len(archive.Files) == 0 && strings.Contains(text, `resource "`) {
		return files{"main.tf": []byte(text)}
	}
	if len(archive.Files) == 0 {
		return one(text)
	}
	unpacked := files{}
	for _, file := range archive.Files {
		name, isBelow := strings.CutPrefix(file.Name, dir)
		if isBelow {
			unpacked[name] = file.Data
		}
	}
	return unpacked
}

func TestAChartIsMendedWhereTheValueIsWritten(t *testing.T) {
	const channel = "  releaseChannel:\n    channel: "
	for name, test := range map[string]struct{ template, values, mendedTemplate, mendedValues string }{
		"in the values":          {template: channel + "{{ .Values.channel }}\n", values: "channel: regular # ours\n", mendedValues: "channel: REGULAR # ours\n"},
		"quoted":                 {template: channel + "{{ .Values.channel | quote }}\n", values: "channel: regular\n", mendedValues: "channel: REGULAR\n"},
		"passed on whole":        {template: "  {{- toYaml .Values.spec | nindent 2 }}\n", values: "spec:\n  networkingMode: routes\n", mendedValues: "spec:\n  networkingMode: ROUTES\n"},
		"in the template":        {template: "  {{- if true }}\n  networkingMode: routes\n  {{- end }}\n", mendedTemplate: "  {{- if true }}\n  networkingMode: ROUTES\n  {{- end }}\n"},
		"changed on the way":     {template: channel + "{{ .Values.channel | lower }}\n", values: "channel: REGULAR\n"},
		"made of parts":          {template: channel + "\"{{ .Values.channel }}ar\"\n", values: "channel: regul\n"},
		"a default":              {template: channel + "{{ .Values.channel | default \"regular\" }}\n"},
		"quoted by the template": {template: "  enableShieldedNodes: \"{{ .Values.shielded }}\"\n", values: "shielded: true\n"},
		"a key of the template":  {template: "  networking_mode: {{ .Values.networking_mode }}\n", values: "networking_mode: ROUTES\n"},
	} {
		got, result := mend(t, nil, files{
			"gke/Chart.yaml":  []byte("apiVersion: v2\nname: gke\nversion: 1.0.0\n"),
			"gke/values.yaml": []byte(test.values), "gke/templates/c.yaml": []byte(cluster + test.template),
		})
		template, values := strings.TrimPrefix(string(got["gke/templates/c.yaml"]), cluster), string(got["gke/values.yaml"])
		if template != cmp.Or(test.mendedTemplate, test.template) || values != cmp.Or(test.mendedValues, test.values) {
			t.Errorf("%s: got\n%s%s", name, template, values)
		}
		if len(result.Fixed)+len(result.Skipped) != 1 {
			t.Errorf("%s: fixed %+v, skipped %+v, left %+v", name, result.Fixed, result.Skipped, result.Left)
		}
	}
}

func TestASubstitutedValueKeepsItsVariable(t *testing.T) {
	const sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: gke, namespace: flux-system}\n" +
		"spec:\n  path: ./gke\n  sourceRef: {kind: GitRepository, name: flux-system}\n  postBuild:\n    substitute:\n      mode: routes\n"
	const manifest = cluster + "  networkingMode: ${mode}\n"
	got, result := mend(t, nil, files{"flux/sync.yaml": []byte(sync), "gke/c.yaml": []byte(manifest)})
	if string(got["gke/c.yaml"]) != manifest || string(got["flux/sync.yaml"]) != strings.Replace(sync, "routes", "ROUTES", 1) {
		t.Errorf("got %s\nskipped %+v", got, result.Skipped)
	}
}
