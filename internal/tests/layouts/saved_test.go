package layouts

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/unit"
)

func TestFilesAsWindowsSavesThemGiveTheSamePlan(t *testing.T) {
	for layout, files := range layouts {
		saved := repository{}
		for name, text := range files {
			saved[name] = "\ufeff" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
		}
		want := consequences(planOf(t, repository{}, files, run.Options{}))
		if diff := cmp.Diff(want, consequences(planOf(t, repository{}, saved, run.Options{}))); diff != "" {
			t.Errorf("%s:\n%s", layout, diff)
		}
	}
}

// harmlessWhenBroken holds parts of the names of files that decide nothing of a running cluster, or in which any text is valid.
var harmlessWhenBroken = []string{"README.md", "shop/", "old-cluster.yaml", "ingress.yaml", "ignore", ".env", ".tpl", "system/repo.yaml", "root/namespace.yaml", ".gkeplan.yaml", "dns/"}

func surelyChanges(r *plan.Resource) bool {
	return r.Action != plan.Update || slices.ContainsFunc(r.Calls, func(call plan.Call) bool { return call.Condition == "" })
}

func TestABrokenFileIsNeverSilentAndChangesNoResource(t *testing.T) {
	for layout, files := range layouts {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if slices.ContainsFunc(harmlessWhenBroken, func(part string) bool { return strings.Contains(name, part) }) {
				continue
			}
			broken := files.after(appendTo(name, "\tindented: with a tab\n"))
			changes := map[string][2]repository{"breaks": {files, broken}, "is fixed": {broken, files}}
			isSync := strings.Contains(files[name], "fluxcd.io/v") || strings.Contains(files[name], "argoproj.io/v") || strings.Contains(files[name], "configsync.gke.io/v")
			if isSync || path.Base(name) == "kustomization.yaml" {
				changes["arrives broken"] = [2]repository{files.after(remove(name)), broken}
			}
			for way, revisions := range changes {
				result := planOf(t, revisions[0], revisions[1], run.Options{Short: true})
				isSilent := len(result.Incomplete) == 0 && !slices.ContainsFunc(result.Findings, unit.FailsRun)
				changesResource := len(result.Touched()) > 0
				if path.Dir(name) == pipeline.WorkflowsDir {
					// The variables that a broken workflow gives are unknown, so what they set may change.
					changesResource = slices.ContainsFunc(result.Touched(), surelyChanges)
				}
				if isSilent || changesResource {
					t.Errorf("%s: %s %s, and the plan says %v", layout, name, way, outline(result))
				}
			}
		}
	}
}
