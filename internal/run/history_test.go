package run_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tests/programs"
)

func gitIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v: %s", args[0], err, output)
	}
}

// withHistory returns a repository that has a commit for each text of a file but the last, which is on disk.
func withHistory(t *testing.T, name string, texts ...string) (dir string) {
	t.Helper()
	programs.Need(t, "git")
	dir = t.TempDir()
	gitIn(t, dir, "init")
	for n, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if n < len(texts)-1 {
			gitIn(t, dir, "add", "--all")
			gitIn(t, dir, "commit", "--message", "Edit")
		}
	}
	return dir
}

// accountOf lists a run's calls and its new findings, less those about disruption.
func accountOf(t *testing.T, options run.Options) (string, *plan.Plan) {
	t.Helper()
	result, err := run.Plan(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var said []string
	for _, r := range result.Resources {
		for _, call := range r.Calls {
			said = append(said, call.RPC)
		}
	}
	for _, finding := range result.Findings {
		if !finding.Preexisting && finding.Rule.String() != "disruptive-update" {
			said = append(said, fmt.Sprint(finding.Severity, " ", finding.Rule))
		}
	}
	return strings.Join(said, "; "), result
}

func poolOf(cpus, nodes int) string {
	return pool(fmt.Sprintf("nodeCount: %d, nodeConfig: {machineType: e2-standard-%d}", nodes, cpus))
}

func clusterIn(location, body string) string {
	return fmt.Sprintf("resource \"google_container_cluster\" \"main\" {\nproject = \"acme\"\nname = \"main\"\nlocation = %q\ninitial_node_count = 1\n%s\n}\n", location, body)
}

func TestHistoryTellsWhatADeniedEditLeftRunning(t *testing.T) {
	const undone, denied = "info denied-edit-undone", "error immutable-field"
	const kept = "lifecycle {\nprevent_destroy = true\n}"
	var long []string
	for nodes := range 12 {
		long = append(long, poolOf(8, nodes+1))
	}
	for name, c := range map[string]struct {
		file  string
		texts []string
		want  string
	}{
		"a revert":                      {"a.yaml", []string{poolOf(4, 1), poolOf(8, 1), poolOf(4, 1)}, undone},
		"what waited behind it is sent": {"a.yaml", []string{poolOf(4, 1), poolOf(8, 1), poolOf(8, 3), poolOf(4, 3)}, "SetNodePoolSize; " + undone},
		"a third value":                 {"a.yaml", []string{poolOf(4, 1), poolOf(8, 1), poolOf(16, 1)}, denied},
		"the denied edit once more":     {"a.yaml", []string{poolOf(4, 1), poolOf(8, 1), poolOf(4, 1), poolOf(8, 1)}, denied},
		"a pool that was made anew":     {"a.yaml", []string{poolOf(4, 1), "", poolOf(8, 1), poolOf(4, 1)}, denied},
		"past the limit":                {"a.yaml", slices.Concat([]string{poolOf(4, 1)}, long, []string{poolOf(4, 12)}), denied},
		"a refused replacement": {"main.tf",
			[]string{clusterIn("europe-west1", kept), clusterIn("europe-west4", kept), clusterIn("europe-west1", kept)}, undone},
	} {
		t.Run(name, func(t *testing.T) {
			got, result := accountOf(t, run.Options{Dir: withHistory(t, c.file, c.texts...), Base: "HEAD", Short: true})
			if got != c.want || !result.HasChanges() {
				t.Errorf("got %q, want %q and a row", got, c.want)
			}
		})
	}
}

func TestAShallowCloneSaysThatItCouldNotLook(t *testing.T) {
	origin, clone := withHistory(t, "a.yaml", poolOf(4, 1), poolOf(8, 1), ""), t.TempDir()
	gitIn(t, clone, "clone", "--depth", "1", "file://"+filepath.ToSlash(origin), ".")
	if err := os.WriteFile(filepath.Join(clone, "a.yaml"), []byte(poolOf(4, 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	got, result := accountOf(t, run.Options{Dir: clone, Base: "HEAD"})
	if got != "error immutable-field" || !strings.Contains(result.Findings[0].Remedy, "shallow") {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestLintSoftensOnlyWhatCreationAloneWouldMeet(t *testing.T) {
	uncreatable := pool("initialNodeCount: 1, nodeCount: 2")
	badDisk := pool("nodeCount: 1, nodeConfig: {machineType: n4-standard-4, diskType: pd-ssd}")
	for name, c := range map[string]struct{ committed, onDisk, want string }{
		"committed":               {uncreatable, uncreatable, "warning reconcile-fails"},
		"new in a tracked file":   {"", uncreatable, "error reconcile-fails"},
		"wrong while it runs too": {badDisk, badDisk, "error boot-disk-type"},
	} {
		if got, _ := accountOf(t, run.Options{Dir: withHistory(t, "a.yaml", c.committed, c.onDisk)}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnEditThatRestsOnAGuessGetsARow(t *testing.T) {
	const otherZones = `node_locations = ["europe-west1-b", "europe-west1-c"]`
	for name, c := range map[string]struct{ base, head, want string }{
		"an update":     {"", "monitoring_config {\nmanaged_prometheus {\nenabled = true\n}\n}", "if it has another, UpdateCluster is sent"},
		"a replacement": {"", "default_max_pods_per_node = 110", "if it has another, the cluster is replaced"},
		"no guess":      {"", "enable_legacy_abac = false", ""},
		"a fixed fault": {otherZones, `node_locations = ["europe-west1-c"]`, "it is created now"},
	} {
		result := planConfigured(t, files{"main.tf": clusterIn("europe-west1-b", c.base)}, files{"main.tf": clusterIn("europe-west1-b", c.head)}, run.Options{})
		var notes string
		for _, r := range result.Resources {
			for _, change := range r.Changes {
				notes += change.Note
			}
		}
		if result.HasChanges() != (c.want != "") || !strings.Contains(notes, c.want) {
			t.Errorf("%s: got %q, want %q", name, notes, c.want)
		}
	}
}

func TestLintOnlyWarnsOfExamplesThatShareAFolder(t *testing.T) {
	for dir, fails := range map[string]bool{"examples": false, "prod": true} {
		result := planConfigured(t, nil, files{dir + "/a.tf": clusterIn("europe-west1", ""), dir + "/b.tf": clusterIn("europe-west4", "")}, run.Options{})
		if result.Failed != fails || !fails && len(result.Incomplete) == 0 {
			t.Errorf("%s: got %+v and the gaps %+v", dir, result.Findings, result.Incomplete)
		}
	}
}
