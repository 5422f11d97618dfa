package layouts

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/input"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tests/programs"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// The real renderers are the reference for what a layout deploys.

// realCommands print all the clusters and pools of a layout.
var realCommands = map[string][]string{
	"helm": {
		"helm dependency build charts/platform --skip-refresh",
		"helm template charts/platform -f charts/platform/values-dev.yaml",
		"helm template charts/platform -f charts/platform/values-prod.yaml",
	},
	"helmfile": {
		"helmfile template --environment dev --skip-deps",
		"helmfile template --environment prod --skip-deps",
	},
	"kustomize": {
		"kustomize build envs/dev",
		"kustomize build envs/prod",
		"kustomize build envs/lab --enable-helm --load-restrictor LoadRestrictionsNone",
	},
	"flux": {
		"flux build kustomization prod --dry-run --kustomization-file clusters/admin/prod.yaml --path gke/base",
		"flux build kustomization edge --dry-run --kustomization-file clusters/admin/edge.yaml --path gke/edge",
	},
}

// withoutClusterState returns a layout without what its real renderer would ask a cluster for.
func withoutClusterState(layout string) repository {
	if layout != "flux" {
		return layouts[layout]
	}
	return layouts[layout].after(all(
		remove("teams/data"), remove("charts"),
		replace("clusters/admin/edge.yaml", "    substituteFrom:\n    - kind: ConfigMap\n      name: settings\n", "      edge_nodes: \"2\"\n"),
	))
}

func needPrograms(t *testing.T, layout string) {
	for _, command := range append(slices.Clone(realCommands[layout]), "helm") {
		programs.Need(t, strings.Fields(command)[0])
	}
}

// realObjects returns what the real renderer prints, or false if it fails.
func realObjects(t rapid.TB, layout string, files repository) ([]string, bool) {
	home := must(os.MkdirTemp("", "layout"))
	defer os.RemoveAll(home)
	dir := filepath.Join(home, "repository")
	files.writeTo(dir)
	var objects []jsontree.Object
	for _, command := range realCommands[layout] {
		var stderr bytes.Buffer
		words := strings.Fields(command)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Stderr = dir, &stderr
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "HELMFILE_UPGRADE_NOTICE_DISABLED=1"}
		printed, err := cmd.Output()
		if err != nil {
			t.Logf("%s: %v\n%s", command, err, &stderr)
			return nil, false
		}
		objects = append(objects, objectsIn(printed)...)
	}
	return clustersAndPools(objects), true
}

func objectsIn(printed []byte) (objects []jsontree.Object) {
	for document := range strings.SplitSeq(string(printed), "\n---") {
		var object jsontree.Object
		if yaml.Unmarshal([]byte(document), &object) == nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// unplanned returns the objects that the real renderer prints at only one revision, and that the plan neither lists nor
// warns of. A gap or a failure speaks for them all.
func unplanned(before, after []string, result *plan.Plan) []string {
	before, after = withoutKeepMark(before), withoutKeepMark(after)
	var named []string
	for _, r := range result.Resources {
		named = append(named, r.ID)
	}
	for _, f := range result.Findings {
		if !f.Preexisting && f.Severity != plan.Info {
			named = append(named, f.Resource)
		}
	}
	return slices.DeleteFunc(slices.Concat(before, after), func(text string) bool {
		isItsID := func(id string) bool {
			kind, _, _ := strings.Cut(id, "/")
			return strings.HasPrefix(text, fmt.Sprintf("[%q,%q,", kind, path.Base(id)))
		}
		isInBoth := slices.Contains(before, text) && slices.Contains(after, text)
		return isInBoth || len(result.Incomplete) > 0 || slices.ContainsFunc(named, isItsID)
	})
}

// withoutKeepMark drops Helm's annotation, which does nothing until the object is removed.
func withoutKeepMark(texts []string) (stripped []string) {
	for _, text := range texts {
		stripped = append(stripped, strings.ReplaceAll(text, `,"helm.sh/resource-policy":"keep"`, ""))
	}
	return stripped
}

func ownObjects(files repository) []string {
	pair := source.Memory(nil, files.bytes())
	var objects []jsontree.Object
	for _, deployed := range must(input.Read(pair, input.Options{Config: must(config.Find(pair, ""))})).Units {
		for _, o := range deployed.Head {
			if !deployed.Borrowed[o.ID()] {
				objects = append(objects, o.Value)
			}
		}
	}
	return clustersAndPools(objects)
}

// clustersAndPools returns their texts in order. It leaves out the namespace, which Helm gives only when it
// installs, and the labels by which Flux finds its objects again.
func clustersAndPools(objects []jsontree.Object) []string {
	var texts []string
	for _, object := range objects {
		if !strings.HasPrefix(jsontree.String(object, "apiVersion"), "container.cnrm.") {
			continue
		}
		labels := jsontree.Object{}
		for key, value := range jsontree.Child(object, "metadata.labels") {
			if !strings.Contains(key, "toolkit.fluxcd.io/") {
				labels[key] = value
			}
		}
		texts = append(texts, jsontree.Format([]any{
			object["kind"], jsontree.Get(object, "metadata.name"), jsontree.Get(object, "metadata.annotations"), labels, object["spec"],
		}))
	}
	slices.Sort(texts)
	return texts
}

func TestObjectsAreThoseOfTheRealRenderers(t *testing.T) {
	for layout := range realCommands {
		t.Run(layout, func(t *testing.T) {
			needPrograms(t, layout)
			want, rendered := realObjects(t, layout, withoutClusterState(layout))
			if !rendered || len(want) < 4 {
				t.Fatalf("the real renderer gave %d objects", len(want))
			}
			if diff := cmp.Diff(want, ownObjects(withoutClusterState(layout))); diff != "" {
				t.Errorf("(-real +gkeplan):\n%s", diff)
			}
		})
	}
}
