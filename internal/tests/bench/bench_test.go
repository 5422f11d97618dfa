//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

const fleetSize = 1000

// job is a command in a folder.
type job struct {
	dir  string
	args []string
}

// cost is the median wall time of a job, and the most memory that any of its runs took.
type cost struct{ seconds, mebibytes, processorSeconds float64 }

func (j job) once(b *testing.B) cost {
	command := exec.Command(j.args[0], j.args[1:]...)
	command.Dir = j.dir
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%v: %v", j.args, err)
	}
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	return cost{time.Since(start).Seconds(), peak, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()}
}

// inTurn runs two jobs alternately, after one run of each to warm the file cache.
func inTurn(b *testing.B, runs int, jobs ...job) (first, second cost) {
	var seconds, memory [2][]float64
	for run := range runs + 1 {
		for i, j := range jobs {
			if measured := j.once(b); run > 0 {
				seconds[i], memory[i] = append(seconds[i], measured.seconds), append(memory[i], measured.mebibytes)
			}
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	return cost{seconds: median(seconds[0]), mebibytes: slices.Max(memory[0])}, cost{seconds: median(seconds[1]), mebibytes: slices.Max(memory[1])}
}

func binary(b *testing.B) string {
	path := os.Getenv("GKEPLAN_BINARY")
	if path == "" {
		b.Skip("run make bench")
	}
	return path
}

func lintOf(b *testing.B, dir string) job {
	return job{dir, []string{binary(b), "lint", "--fail-on", "warning"}}
}
func planOf(b *testing.B, dir string) job {
	return job{dir, []string{binary(b), "plan", "--base", "HEAD"}}
}

// compare prints one row: both times, their ratio and its target, and gkeplan's peak memory.
func compare(b *testing.B, work, target string, runs int, ours, peer job) {
	own, other := inTurn(b, runs, ours, peer)
	const row = "%-44s %7.3f s against %7.3f s  ratio %5.2f  target %-5s %4.0f MiB\n"
	fmt.Printf(row, work, own.seconds, other.seconds, own.seconds/other.seconds, target, own.mebibytes)
}

func BenchmarkAgainstKubeconform(b *testing.B) {
	schemas := os.Getenv("GKEPLAN_SCHEMAS")
	if _, err := exec.LookPath("kubeconform"); err != nil {
		b.Skip("go install github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0")
	}
	if _, err := os.Stat(schemas); err != nil {
		b.Skipf("set SCHEMAS to a folder with containercluster.json and containernodepool.json: %v", err)
	}
	kubeconform := func(dir string) job {
		// The fleet's folders are named, so that kubeconform does not walk .git.
		teams, _ := filepath.Glob(filepath.Join(dir, "team-*"))
		return job{dir, append([]string{"kubeconform", "-strict", "-schema-location", schemas + "/{{.ResourceKind}}.json"}, teams...)}
	}

	all := fleet(fleetSize, 0)
	dir := all.commit(b)
	compare(b, "lint of the fleet", "1.15", 25, lintOf(b, dir), kubeconform(dir))
	files{"README.md": "# Fleet\n"}.writeTo(b, dir)
	compare(b, "plan, no GKE file edited", "0.2", 9, planOf(b, dir), kubeconform(dir))
	all.edited("team-0/c00000/pool-0.yaml", "maxNodeCount: 3", "maxNodeCount: 4").writeTo(b, dir)
	compare(b, "plan, one pool edited", "0.25", 9, planOf(b, dir), kubeconform(dir))
	files{"data/dashboards.json": largeJSON()}.writeTo(b, dir)
	compare(b, "the same, and 6 MB of unrelated JSON", "none", 9, planOf(b, dir), kubeconform(dir))
	if err := os.RemoveAll(filepath.Join(dir, "data")); err != nil {
		b.Fatal(err)
	}
	fleet(fleetSize, fleetSize*poolsPerCluster).writeTo(b, dir)
	compare(b, "plan, every pool edited", "2.5", 5, planOf(b, dir), kubeconform(dir))

	small := fleet(1, 0).commit(b)
	compare(b, "lint of one cluster", "none", 51, lintOf(b, small), kubeconform(small))

	all = withWorkloads(fleet(fleetSize, 0))
	dir = all.commit(b)
	peer := kubeconform(dir)
	peer.args = slices.Insert(peer.args, 1, "-ignore-missing-schemas")
	const pool, workload = "team-0/c00000/pool-0.yaml", "team-0/c00000/apps/app-0.yaml"
	for _, each := range []struct{ work, file, old, replacement string }{
		{"with workloads: one pool edited", pool, "maxNodeCount: 3", "maxNodeCount: 4"},
		{"with workloads: one selector edited", workload, "pool: c00000-p0", "pool: c00000-p9"},
		{"with workloads: one image edited", workload, ":1.0", ":1.1"},
	} {
		all.edited(each.file, each.old, each.replacement).writeTo(b, dir)
		compare(b, each.work, "0.25", 5, planOf(b, dir), peer)
		files{each.file: all[each.file]}.writeTo(b, dir)
	}
}

func BenchmarkAgainstLint(b *testing.B) {
	kustomize := overlays(1000)
	dir := kustomize.commit(b)
	kustomize.edited("envs/e0007/kustomization.yaml", "value: 40", "value: 41").writeTo(b, dir)
	compare(b, "plan, one of 1,000 overlays edited", "0.35", 3, planOf(b, dir), lintOf(b, dir))

	terraform := roots(400)
	dir = terraform.commit(b)
	terraform.edited("envs/e0007/main.tf", "web = 40", "web = 41").writeTo(b, dir)
	compare(b, "plan, one of 400 Terraform roots edited", "0.35", 5, planOf(b, dir), lintOf(b, dir))
}

func BenchmarkAgainstHelm(b *testing.B) {
	if _, err := exec.LookPath("helm"); err != nil {
		b.Skip(err)
	}
	chart := releases(300)
	dir := chart.commit(b)

	chart.edited(releaseValues(7), "ceiling: 40", "ceiling: 41").writeTo(b, dir)
	plan := exec.Command(binary(b), "plan", "--base", "HEAD")
	plan.Dir = dir
	if printed, err := plan.Output(); err != nil || !bytes.Contains(printed, []byte("299 units")) {
		b.Fatalf("more than one release was rendered: %v\n%s", err, printed)
	}
	compare(b, "plan, one of 300 releases edited, to lint", "none", 5, planOf(b, dir), lintOf(b, dir))

	chart.edited("chart/templates/pool-1.yaml", "maxUnavailable: 0", "maxUnavailable: 1").writeTo(b, dir)
	const eachAtBoth = `for revision in base head; do for values in chart/values-*.yaml; do helm template chart -f "$values" || exit; done; done`
	compare(b, "plan, their chart edited, to helm template", "1.0", 1, planOf(b, dir), job{dir, []string{"sh", "-c", eachAtBoth}})
}

// This one comes last, since the peak memory of a child process is never below its parent's.
func BenchmarkAgainstATenthOfTheFleet(b *testing.B) {
	compare(b, "lint of ten times the fleet", "11", 3, lintOf(b, fleet(10*fleetSize, 0).commit(b)), lintOf(b, fleet(fleetSize, 0).commit(b)))
}
