// Package hosts runs the built program as kpt, kustomize, GitHub Actions and pre-commit do.
package hosts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tests/programs"
)

var (
	project = must(filepath.Abs("../../.."))
	// binary is built once, by the action's own step.
	binary string
)

func TestMain(m *testing.M) {
	// These tests may themselves run in a workflow or a hook, and must not reach its GitHub or its repository.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.ContainsFunc([]string{"GIT", "GH_", "CI_", "GKEPLAN_FETCH", "INPUT_", "RUNNER_", "PRE_COMMIT"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			os.Unsetenv(name)
		}
	}
	temp := must(os.MkdirTemp("", "hosttest"))
	defer os.RemoveAll(temp)
	// The job's own settings for Go would break this build, if they reached it.
	built := build(temp, "GOFLAGS=-mod=vendor", "GOOS=plan9", "GOARCH=mips", "GOTOOLCHAIN=go1.2.3")
	if built.code != 0 {
		panic(built.output)
	}
	binary = filepath.Join(temp, "gkeplan-bin", "gkeplan")
	os.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	m.Run()
}

// build runs the action's step, with this machine's caches where the action restores its own.
func build(temp string, env ...string) result {
	caches := filepath.Join(temp, "gkeplan-go")
	must(0, os.Mkdir(caches, 0o755))
	for name, variable := range map[string]string{"build": "GOCACHE", "modules": "GOMODCACHE"} {
		must(0, os.Symlink(strings.TrimSpace(execute("", nil, "go", "env", variable).output), filepath.Join(caches, name)))
	}
	return readAction().step("Build gkeplan").run(temp, nil, append(env, "RUNNER_TEMP="+temp)...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type result struct {
	output string
	code   int
}

// watchSources lets go test's cache see the files that the binary was built from. It records only
// what the running tests themselves touch.
var watchSources = sync.OnceValue(func() error {
	return filepath.WalkDir(project, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != project && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
})

func execute(dir string, env []string, program string, args ...string) result {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		panic(err)
	}
	return result{string(output), cmd.ProcessState.ExitCode()}
}

func (r result) want(t testing.TB, code int, parts ...string) {
	t.Helper()
	if r.code != code {
		t.Fatalf("exit status %d, want %d:\n%s", r.code, code, r.output)
	}
	wantText(t, r.output, parts...)
}

// wantText checks that text holds each part, and none of those that start with "!".
func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if sought, absent := strings.CutPrefix(part, "!"); strings.Contains(text, sought) == absent {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func lookPath(t testing.TB, program string) string {
	t.Helper()
	programs.Need(t, program)
	return must(exec.LookPath(program))
}

// repository is a Git work tree.
type repository string

func newRepository(t testing.TB) repository {
	must(0, watchSources())
	r := repository(t.TempDir())
	r.git("init", "--initial-branch=main")
	r.git("config", "user.name", "test")
	r.git("config", "user.email", "test@example.com")
	return r
}

func (r repository) git(args ...string) string {
	done := execute(string(r), nil, "git", args...)
	if done.code != 0 {
		panic(done.output)
	}
	return strings.TrimSpace(done.output)
}

func (r repository) write(name, content string) {
	path := filepath.Join(string(r), name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, []byte(content), 0o644))
}

// commit writes one file, commits everything and returns the commit's ID.
func (r repository) commit(name, content string) string {
	r.write(name, content)
	r.git("add", "--all")
	r.git("commit", "--no-verify", "--message", "Edit "+name)
	return r.git("rev-parse", "HEAD")
}

const cluster = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  namespace: acme-prod
spec:
  location: europe-west1
  initialNodeCount: 1
`

func pool(name string, nodes int) string {
	return fmt.Sprintf(`apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: %s
  namespace: acme-prod
spec:
  location: europe-west1
  clusterRef: {name: main}
  nodeCount: %d
`, name, nodes)
}

// misspelt is an error on line 10 of a pool.
const misspelt = "  nodeConfg: {}\n"

// platform is a repository with a cluster and two pools.
func platform(t testing.TB) repository {
	r := newRepository(t)
	r.write("gke/cluster.yaml", cluster)
	r.write("gke/batch.yaml", pool("batch", 1))
	r.commit("gke/apps.yaml", pool("apps", 2))
	return r
}
