package run_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/gke/live/gketest"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

var takenAt = time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// takeSnapshot does what gkeplan snapshot --live does, and returns the file's path.
func takeSnapshot(t *testing.T, options run.Options) string {
	t.Helper()
	pair, err := source.Open(t.Context(), source.Options{Dir: options.Dir, Paths: options.Paths, Base: options.Base})
	if err != nil {
		t.Fatal(err)
	}
	defer pair.Close()
	options.Now = takenAt
	state, err := run.Snapshot(t.Context(), pair, &config.Config{}, options)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), live.SnapshotFile)
	if text, err := snapshot.File(live.SnapshotFile, live.SnapshotKind, state.WithoutSecrets()); err != nil || os.WriteFile(file, text, 0o644) != nil {
		t.Fatal("cannot write the snapshot: ", err)
	}
	return file
}

func jsonWithoutSource(t *testing.T, result *plan.Plan) string {
	t.Helper()
	result.Live = nil
	var text strings.Builder
	if err := output.JSON(&text, result); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestGKEAndItsSnapshotGiveTheLiveFilesPlan(t *testing.T) {
	eachCase(t, "expected.json", func(t *testing.T, dir string, recorded recording) {
		options := run.Options{Dir: dir, Paths: []string{"head"}, Base: "base", Settings: config.Settings{ApplyMode: recorded.ApplyMode}}
		fromFile, fromGKE, fromSnapshot := options, options, options
		fromFile.LiveFile = "live.json"
		fromGKE.Live = gketest.New(t, readFile(t, dir, "live.json")).Options()
		fromSnapshot.LiveFile = takeSnapshot(t, fromGKE)
		want := jsonWithoutSource(t, mustPlan(t, fromFile))
		for name, options := range map[string]run.Options{"GKE": fromGKE, "snapshot": fromSnapshot} {
			if diff := cmp.Diff(want, jsonWithoutSource(t, mustPlan(t, options))); diff != "" {
				t.Errorf("-file +%s:\n%s", name, diff)
			}
		}
	})
}

// running serves testdata/live, and makes a base and a head of the manifests that match it.
func running(t *testing.T, base, head func(manifests string) string) (run.Options, *gketest.Server) {
	dir := t.TempDir()
	manifests := string(readFile(t, "../../testdata/live/manifests.yaml"))
	for side, edit := range map[string]func(string) string{"base": base, "head": head} {
		if os.Mkdir(filepath.Join(dir, side), 0o755) != nil || os.WriteFile(filepath.Join(dir, side, "gke.yaml"), []byte(edit(manifests)), 0o644) != nil {
			t.Fatal("cannot write ", side)
		}
	}
	server := gketest.New(t, readFile(t, "../../testdata/live/gke.json"))
	return run.Options{Dir: dir, Paths: []string{"head"}, Base: "base", Live: server.Options()}, server
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func none(string) string { return "" }

func wantText(t *testing.T, result *plan.Plan, parts ...string) {
	t.Helper()
	var text strings.Builder
	if err := output.Text(&text, result, false); err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(text.String()), " ")
	for _, part := range parts {
		if sought, absent := strings.CutPrefix(part, "!"); strings.Contains(words, sought) == absent {
			t.Errorf("want %q in:\n%s", part, &text)
		}
	}
}

func TestAdoption(t *testing.T) {
	options, _ := running(t, none, replacing())
	wantText(t, mustPlan(t, options), "2 to adopt", "adopt what already runs in GKE", "!PUT", "!POST", "live state from GKE", "the pool by-hand, which nothing here declares")

	options, _ = running(t, none, replacing("maxNodeCount: 9", "maxNodeCount: 8"))
	wantText(t, mustPlan(t, options), "2 to adopt", "maxNodeCount: 9 → 8")

	options, _ = running(t, none, replacing("e2-standard-4", "e2-standard-8"))
	wantText(t, mustPlan(t, options), "1 to adopt, 1 blocked", "stuck", "immutable-in-gke")
}

func TestCallsAreAttributedAndCountRealNodes(t *testing.T) {
	drifted := []string{"maxNodeCount: 9", "maxNodeCount: 8"}
	options, _ := running(t, replacing(drifted...), replacing(append(drifted, "COS_CONTAINERD", "UBUNTU_CONTAINERD")...))
	calls := resourceOf(mustPlan(t, options), "ContainerNodePool/platform/apps").Calls
	if len(calls) != 2 || calls[0].Cause != plan.ByDrift || calls[1].Cause != plan.ByChange || calls[1].Impact.Nodes != 7 {
		t.Errorf("%+v", calls)
	}
}

func TestWhatOnlyLiveStateTells(t *testing.T) {
	options, _ := running(t, replacing(), replacing(`minMasterVersion: "1.33"`, "minMasterVersion: 1.34.9-gke.1"))
	result := mustPlan(t, options)
	wantText(t, result, "1.34.9-gke.1, which GKE does not offer in europe-west1", "UPGRADE_NODES on by-hand has not finished")
	if !result.Fails(plan.Error) {
		t.Error("a version that is not offered passes")
	}

	options.Base, options.Paths = "", []string{"base"}
	result = mustPlan(t, options)
	wantText(t, result, "the pool by-hand runs 1.32, 2 minor versions behind", "is 1.33, and the STABLE channel offers only")
	if result.Fails(plan.Error) {
		t.Error("a version that no call asks for fails the run")
	}
}

func TestFallbackIsSaidForEachResource(t *testing.T) {
	options, server := running(t, replacing(), replacing("maxNodeCount: 9", "maxNodeCount: 8"))
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool { gketest.Refuse(w, 403, "Denied."); return true })
	if _, err := run.Plan(t.Context(), options); err == nil {
		t.Error("403 gives a plan")
	}
	options.Live.Fallback = true
	result := mustPlan(t, options)
	wantText(t, result, "1 to update", "!create", "403 Denied; this needs the permission container.clusters.get", "planned against the base")
	if len(result.Resources) != 2 || slices.ContainsFunc(result.Resources, func(r *plan.Resource) bool { return r.Prior != plan.PriorFallback }) {
		t.Errorf("%+v", result.Resources)
	}
}

func TestASnapshotHoldsNoSecretsAndShowsItsAge(t *testing.T) {
	options, _ := running(t, none, replacing())
	file := takeSnapshot(t, options)
	if text := string(readFile(t, file)); strings.Contains(text, "SECRET") || text != string(readFile(t, "../../testdata/live/snapshot-v1.yaml")) {
		t.Errorf("the snapshot is not the stored sample:\n%s", text)
	}
	options.Live, options.LiveFile, options.Now = nil, file, takenAt.Add(75*time.Hour)
	wantText(t, mustPlan(t, options), "(snapshot: 3 days old)", "2 to adopt", "adopt what already runs in GKE", "!PUT", "!POST")

	edited, _ := running(t, none, replacing("SECRET-of-the-agent", "SECRET-rotated"))
	options.Dir = edited.Dir
	wantText(t, mustPlan(t, options), "1 to adopt, 1 blocked", "stuck", "!SECRET")

	edited, _ = running(t, none, replacing("name: main", "name: second"))
	options.Dir = edited.Dir
	wantText(t, mustPlan(t, options), "clusters/second is planned without live state: it is not in the live state")
}
