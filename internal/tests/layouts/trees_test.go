package layouts

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tests/programs"
)

// kustomizeFolders are a tree in which each folder may list its own pool, and the folders directly below it.
var kustomizeFolders = []string{".", "a", "a/b", "a/b/c", "d"}

var kustomizeExtras = []string{
	"", "namePrefix: x-\n", "namespace: other\n", "commonAnnotations: {cnrm.cloud.google.com/project-id: acme-other}\n",
	"patches:\n- target: {kind: ContainerNodePool}\n  patch: '- {op: replace, path: /spec/nodeCount, value: 7}'\n",
}

func kustomization(dir string, unlisted []string, extra string) string {
	listed := []string{"keep.yaml"}
	for _, entry := range append([]string{path.Join(dir, "pool.yaml")}, kustomizeFolders[1:]...) {
		if path.Dir(entry) == dir && !slices.Contains(unlisted, entry) {
			listed = append(listed, path.Base(entry))
		}
	}
	return "resources: [" + strings.Join(listed, ", ") + "]\n" + extra
}

func kustomizeTree(unlisted []string, extras map[string]string) repository {
	files := repository{}
	for i, dir := range kustomizeFolders {
		files[path.Join(dir, "pool.yaml")] = strings.Replace(poolWithCount("1"), "name: apps", fmt.Sprint("name: pool", i), 1)
		files[path.Join(dir, "keep.yaml")] = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: keep%d}}", i)
		files[path.Join(dir, "kustomization.yaml")] = kustomization(dir, unlisted, extras[dir])
	}
	return files
}

func buildTop(t rapid.TB, files repository) []string {
	dir := must(os.MkdirTemp("", "tree"))
	defer os.RemoveAll(dir)
	files.writeTo(dir)
	printed, err := exec.Command("kustomize", "build", dir).Output()
	if err != nil {
		t.Fatal(err)
	}
	return clustersAndPools(objectsIn(printed))
}

func TestWhatKustomizeBuildChangesIsNeverSilent(t *testing.T) {
	programs.Need(t, "kustomize")
	base := kustomizeTree(nil, nil)
	before := buildTop(t, base)
	entries := slices.Concat(kustomizeFolders[1:], []string{"pool.yaml", "a/pool.yaml", "a/b/c/pool.yaml"})
	rapid.Check(t, func(t *rapid.T) {
		unlisted := rapid.SliceOfN(rapid.SampledFrom(entries), 0, 2).Draw(t, "unlisted")
		extras := rapid.MapOfN(rapid.SampledFrom(kustomizeFolders), rapid.SampledFrom(kustomizeExtras), 0, 2).Draw(t, "extras")
		head := kustomizeTree(unlisted, extras)
		result := planOf(t, base, head, run.Options{Short: rapid.Bool().Draw(t, "short")})
		if missed := unplanned(before, buildTop(t, head), result); len(missed) > 0 {
			t.Fatalf("the plan says %v, and nothing of %v", outline(result), missed)
		}
	})
}
