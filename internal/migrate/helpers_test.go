package migrate

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tests/programs"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

type files = map[string][]byte

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, base, head files) *Migration {
	t.Helper()
	m, err := Find(t.Context(), source.Memory(base, head), run.Options{})
	must(t, err)
	return m
}

func planOf(t *testing.T, base, head files) *plan.Plan {
	t.Helper()
	pair := source.Memory(base, head)
	cfg, err := config.Find(pair, "")
	must(t, err)
	p, err := run.Pair(t.Context(), pair, cfg, run.Options{})
	must(t, err)
	return p
}

// merge applies each patch with Git, and plans it afresh. It returns the files and the plan after each.
func merge(t *testing.T, base files, m *Migration) (trees []files, plans []*plan.Plan) {
	t.Helper()
	programs.Need(t, "git")
	dir := t.TempDir()
	for name, data := range base {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	for _, step := range m.Steps {
		apply := exec.Command("git", "apply", "-")
		apply.Dir, apply.Stdin = dir, strings.NewReader(string(step.Patch))
		apply.Env = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
		if printed, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s\n%s", step.File, err, printed, step.Patch)
		}
		next := readAll(t, dir)
		p := planOf(t, base, next)
		isStranded := func(f plan.Finding) bool { return f.Rule == ruleid.WorkloadStranded }
		if p.Failed || p.Fails(plan.Error) || slices.ContainsFunc(p.Findings, isStranded) {
			t.Errorf("%s does not pass: %+v", step.File, p.Findings)
		}
		trees, plans, base = append(trees, next), append(plans, p), next
	}
	return trees, plans
}

func readAll(t *testing.T, dir string) files {
	all := files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return all
}

// callsOf lists a plan's calls, each with the name of what it acts on.
func callsOf(p *plan.Plan) []string {
	var calls []string
	for _, r := range p.Resources {
		for _, call := range r.Calls {
			calls = append(calls, call.RPC+" "+strings.TrimSuffix(r.Target.Cluster+"/"+r.Target.Pool, "/"))
		}
	}
	slices.Sort(calls)
	return calls
}

func mapped(all files, change func(string) string) files {
	changed := maps.Clone(all)
	for name, data := range all {
		changed[name] = []byte(change(string(data)))
	}
	return changed
}
