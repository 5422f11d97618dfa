package fix

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const cluster = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  annotations:
    cnrm.cloud.google.com/project-id: acme
spec:
  location: europe-west1
  initialNodeCount: 1
`

type files = map[string][]byte

func one(text string) files { return files{"c.yaml": []byte(text)} }

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// mend returns the fixed files, and checks that a second run changes nothing.
func mend(t *testing.T, base, head files) (files, *Result) {
	t.Helper()
	find := func() *Result {
		result, err := Find(t.Context(), source.Memory(base, head), &config.Config{}, run.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	result := find()
	head = maps.Clone(head)
	for _, file := range result.Files {
		head[file.Path] = file.After
	}
	if again := find(); len(again.Files) > 0 {
		t.Errorf("a second run changes:\n%s", again.Files[0].Diff())
	}
	return head, result
}

func TestMendsFaultsThatHideEachOther(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16":       utf16,
	} {
		got, result := mend(t, nil, one(save(cluster+"\n  release_channel: {channel: 'regular'}  # für alle\n  enableShieldedNodes: \"true\"\n")))
		want := save(cluster + "\n  releaseChannel: {channel: 'REGULAR'}  # für alle\n  enableShieldedNodes: true\n")
		if string(got["c.yaml"]) != want {
			t.Errorf("%s: got %q; skipped %v", name, got["c.yaml"], result.Skipped)
		}
	}
}

func TestMakesNoEditThatAdmissionDenies(t *testing.T) {
	for name, c := range map[string]struct{ base, head string }{
		"a merged immutable value":      {cluster + "  networkingMode: vpc_native\n", cluster + "  networkingMode: vpc_native\n"},
		"a key that would be immutable": {cluster, cluster + "  Description: x\n"},
		"the same behind another fault": {cluster, cluster + "  Description: x\n  nonsense: 1\n"},
	} {
		got, result := mend(t, one(c.base), one(c.head))
		if string(got["c.yaml"]) != c.head || len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, "admission") {
			t.Errorf("%s: got %s, skipped %+v", name, got["c.yaml"], result.Skipped)
		}
		if got, _ := mend(t, nil, one(c.head)); string(got["c.yaml"]) == c.head {
			t.Errorf("%s: a new object is not fixed", name)
		}
	}
}

func TestMendsAtTheSetter(t *testing.T) {
	const setters = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: s}\ndata:\n  channel: regular # ours\n  logs: |\n    - SYSTEM_COMPONENTS\n    - workloads\n"
	const manifest = cluster + "  releaseChannel:\n    channel: RAPID # kpt-set: ${channel}\n  loggingConfig:\n    enableComponents: [] # kpt-set: ${logs}\n"
	got, result := mend(t, nil, files{
		"Kptfile":      []byte("kind: Kptfile\npipeline:\n  mutators: [{image: 'apply-setters:v0.2', configPath: setters.yaml}]\n"),
		"setters.yaml": []byte(setters), "c.yaml": []byte(manifest),
	})
	want := strings.NewReplacer("regular", "REGULAR", "workloads", "WORKLOADS").Replace(setters)
	if string(got["setters.yaml"]) != want || string(got["c.yaml"]) != manifest {
		t.Errorf("got %s\n%s\nskipped %v", got["setters.yaml"], got["c.yaml"], result.Skipped)
	}
}

func TestASharedBaseIsMendedOnlyIfNoOverlayIsHarmed(t *testing.T) {
	base := files{
		"base/kustomization.yaml": []byte("resources: [c.yaml]\n"), "base/c.yaml": []byte(cluster + "  networkingMode: routes\n"),
		"prod/kustomization.yaml": []byte("namespace: prod\nresources: [../base]\n"),
	}
	head := maps.Clone(base)
	head["dev/kustomization.yaml"] = []byte("namespace: dev\nresources: [../base]\n")
	if _, result := mend(t, base, head); len(result.Files) > 0 || len(result.Skipped) != 2 {
		t.Errorf("edited %d files, skipped %+v", len(result.Files), result.Skipped)
	}
	if got, _ := mend(t, nil, head); !strings.Contains(string(got["base/c.yaml"]), "ROUTES") {
		t.Errorf("got %s", got["base/c.yaml"])
	}
}

func TestADenialIsBlamedOnItsOwnEdit(t *testing.T) {
	got, _ := mend(t, one(cluster), one(cluster+"  Description: x\n  release_channel: {channel: STABLE}\n"))
	if want := cluster + "  Description: x\n  releaseChannel: {channel: STABLE}\n"; string(got["c.yaml"]) != want {
		t.Errorf("got %s", got["c.yaml"])
	}
}

func TestRemedies(t *testing.T) {
	const stateIntoSpec = "  annotations:\n    cnrm.cloud.google.com/state-into-spec: "
	const observability = "  datapathProvider: ADVANCED_DATAPATH\n  monitoringConfig:\n    advancedDatapathObservabilityConfig:\n    - enableMetrics: true\n"
	for name, c := range map[string]struct{ before, after string }{
		"an annotation's case": {strings.Replace(cluster, "  annotations:\n", stateIntoSpec+"Absent\n", 1), strings.Replace(cluster, "  annotations:\n", stateIntoSpec+"absent\n", 1)},
		"a value that loops":   {cluster + observability + "      relayMode: DISABLED\n", cluster + observability},
		"a version's v":        {cluster + "  minMasterVersion: v1.33\n", cluster + "  minMasterVersion: \"1.33\"\n"},
		"a path as a name":     {cluster + "  networkRef:\n    name: projects/p/global/networks/n\n", cluster + "  networkRef:\n    external: projects/p/global/networks/n\n"},
		"a guess is no fix":    {cluster + "  descriptin: x\n", cluster + "  descriptin: x\n"},
		"an ignored finding":   {cluster + "  networkingMode: routes # gkeplan:ignore enum-value: a test\n", cluster + "  networkingMode: routes # gkeplan:ignore enum-value: a test\n"},
	} {
		if got, result := mend(t, nil, one(c.before)); string(got["c.yaml"]) != c.after {
			t.Errorf("%s: got %s\n%+v", name, got["c.yaml"], result.Plan.Findings)
		}
	}
}

func TestSkipsWhatWouldChangeSomethingElse(t *testing.T) {
	for text, reason := range map[string]string{
		cluster + "  description: &c regular\n  releaseChannel: {channel: *c}\n": "also change spec.description",
		utf16(cluster+"  networkingMode: routes\n#") + "\x00\xd8":                "not valid in its encoding",
		"# a\u2028\n" + cluster + "  networkingMode: routes\n":                   "line breaks",
	} {
		if _, result := mend(t, nil, one(text)); len(result.Files) > 0 || len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, reason) {
			t.Errorf("%q: edited %d files, skipped %+v", text, len(result.Files), result.Skipped)
		}
	}
}

func TestMendsAtThePatch(t *testing.T) {
	const inline = "resources: [c.yaml]\npatches:\n- path: p.yaml\n- target: {kind: ContainerCluster}\n  patch: |\n    - {op: add, path: /spec/networkingMode, value: routes}\n"
	patch := cluster + "  releaseChannel:\n    channel: stable\n"
	got, result := mend(t, nil, files{"kustomization.yaml": []byte(inline), "c.yaml": []byte(cluster), "p.yaml": []byte(patch)})
	want := strings.NewReplacer("routes", "ROUTES", "stable", "STABLE")
	if string(got["kustomization.yaml"]) != want.Replace(inline) || string(got["p.yaml"]) != want.Replace(patch) || string(got["c.yaml"]) != cluster {
		t.Errorf("got %s\nskipped %+v", got, result.Skipped)
	}
}

func TestTheDiffShowsNoSecret(t *testing.T) {
	_, result := mend(t, nil, one(cluster+"  masterAuth: {password: {value: hunter2hunter2}}\n  networkingMode: routes\n---\nkind: Secret\nstringData: {a: opensesame}\n"))
	got := string(result.Files[0].Diff())
	if !strings.Contains(got, "+  networkingMode: ROUTES\n") || strings.Contains(got, "hunter2") || strings.Contains(got, "sesame") {
		t.Errorf("got:\n%s", got)
	}
}

func FuzzFix(f *testing.F) {
	f.Add([]byte(cluster + "  release_channel: {channel: 'regular'} # x\r\n  enableShieldedNodes: \"true\"\n  masterAuth:\n    clientKey: &a x\n"))
	f.Add([]byte(`{"apiVersion": "container.cnrm.cloud.google.com/v1", "kind": "ContainerCluster", "metadata": {"name": "a"}, "spec": {"Location": "us-east4", "initialNodeCount": "1"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, result := mend(t, one(cluster), files{"c.yaml": data})
		for _, file := range result.Files {
			if _, err := edit.ParseYAML(string(source.Text(file.After))); err != nil {
				t.Errorf("%v after:\n%s", err, file.Diff())
			}
		}
	})
}
