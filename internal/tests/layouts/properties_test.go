package layouts

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
)

// swaps are what an edit can make of a part of a line.
var swaps = []struct {
	pattern *regexp.Regexp
	choices []string
}{
	{regexp.MustCompile(`((?:odes|Count|value): "?)\d+`), []string{"${1}0", "${1}3", "${1}12"}},
	{regexp.MustCompile(`[en]2-\w+-\d`), []string{"e2-standard-16", "n2-standard-2"}},
	{regexp.MustCompile(`\b(true|false)\b`), []string{"true", "false"}},
	{regexp.MustCompile(`\b(europe|asia|us)-[a-z]+\d`), []string{"europe-west4", "us-east1"}},
	{regexp.MustCompile(`acme-\w+`), []string{"acme-prod", "acme-other"}},
	{regexp.MustCompile(`\b(apps|batch|spark|main)\b`), []string{"apps", "extra"}},
	{regexp.MustCompile(`.*\n`), []string{""}},
}

// drawEdit changes a value in some file, drops a line of it, or removes it.
func drawEdit(t *rapid.T, files repository) repository {
	var candidates []edit
	swap := rapid.SampledFrom(swaps).Draw(t, "swap")
	choice := rapid.SampledFrom(swap.choices).Draw(t, "choice")
	var names []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(name, ".gkeplan") || strings.HasPrefix(name, "fleet/") {
			continue
		}
		text := files[name]
		for _, at := range swap.pattern.FindAllStringIndex(text, -1) {
			swapped := swap.pattern.ReplaceAllString(text[at[0]:at[1]], choice)
			candidates = append(candidates, write(name, text[:at[0]]+swapped+text[at[1]:]))
			names = append(names, fmt.Sprintf("%s: %q becomes %q at %d", name, text[at[0]:at[1]], swapped, at[0]))
		}
		if choice == "" {
			candidates, names = append(candidates, remove(name)), append(names, name+" is removed")
		}
	}
	if len(candidates) == 0 {
		return files.after(nil)
	}
	// Rapid favours small numbers, and the product spreads them over the list.
	i := rapid.IntRange(0, 1<<20).Draw(t, "place") * 7919 % len(candidates)
	t.Log(names[i])
	return files.after(candidates[i])
}

func drawEdits(t *rapid.T, files repository, most int) repository {
	for range rapid.IntRange(1, most).Draw(t, "edits") {
		files = drawEdit(t, files)
	}
	return files
}

func TestWhatTheRealRendererChangesIsAChangeOrAGap(t *testing.T) {
	for layout := range realCommands {
		t.Run(layout, func(t *testing.T) {
			needPrograms(t, layout)
			t.Parallel()
			base := withoutClusterState(layout)
			before, _ := realObjects(t, layout, base)
			differing := 0
			rapid.Check(t, func(t *rapid.T) {
				head := drawEdits(t, base, 2)
				result := planOf(t, base, head, run.Options{Short: true})
				for _, gap := range result.Incomplete {
					if base[gap.File]+head[gap.File] == "" {
						t.Fatalf("the gap %+v names no file", gap)
					}
				}
				if len(result.Incomplete) > 0 {
					return
				}
				differing += len(result.Touched())
				after, rendered := realObjects(t, layout, head)
				if missed := unplanned(before, after, result); rendered && len(missed) > 0 {
					t.Fatalf("the plan says %v, and nothing of %v", outline(result), missed)
				}
			})
			if differing == 0 {
				t.Error("no edit changed anything")
			}
		})
	}
}

// unrelatedFiles feed no cluster, wherever they lie.
var unrelatedFiles = map[string]string{
	"README.md":          "# Runbook %d\nEach ContainerNodePool has a machineType.\n",
	"main.go":            "package main\n\nconst replicas = %d\n",
	"package.json":       `{"name": "shop", "version": "1.0.%d"}`,
	"deployment.yaml":    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\nspec: {replicas: %d}\n",
	"nginx.conf.j2":      "worker_processes {{ workers | default(%d) }};\n",
	"dashboard.jsonnet":  "{ title: 'Orders', panels: %d }\n",
	"kustomization.yaml": "resources:\n- missing-%d.yaml\n",
	"compose.yaml":       "services: {shop: {image: 'shop:%d'\n",
	"bucket.tf":          "resource \"google_storage_bucket\" \"logs\" {\n  name = \"logs-%d\"\n}\n",
}

func TestAnEditToUnrelatedFilesSaysNothing(t *testing.T) {
	for layout, files := range layouts {
		t.Run(layout, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) {
				base, head := files.after(nil), files.after(nil)
				for range rapid.IntRange(1, 4).Draw(t, "files") {
					kind := rapid.SampledFrom(slices.Sorted(maps.Keys(unrelatedFiles))).Draw(t, "kind")
					name := path.Join(rapid.SampledFrom([]string{"services/shop", "docs", "gke/tools"}).Draw(t, "folder"), kind)
					for i, revision := range []repository{base, head} {
						if rapid.Bool().Draw(t, "present") {
							revision[name] = fmt.Sprintf(unrelatedFiles[kind], i+1)
						}
					}
				}
				result := planOf(t, base, head, run.Options{Short: rapid.Bool().Draw(t, "short")})
				isGap := func(file plan.File) bool { return file.State == plan.InGap }
				if said := outline(result); len(said) > 0 || result.Failed || slices.ContainsFunc(result.Files, isGap) {
					t.Fatalf("the plan says %v\n%s", said, messages(result))
				}
			})
		})
	}
}

// withFleet adds so many loose manifests that a short plan leaves some unread.
func withFleet(r repository) {
	for i := range 60 {
		name := fmt.Sprintf("site-%d", i)
		rename := strings.NewReplacer("name: main", "name: "+name, "name: apps", "name: apps-"+name, "metadata:", "metadata:\n  namespace: acme-fleet")
		r["fleet/"+name+"/cluster.yaml"] = rename.Replace(layouts["kustomize"][baseCluster])
		r["fleet/"+name+"/apps.yaml"] = rename.Replace(layouts["kustomize"][baseApps])
	}
}

// consequences are a plan's calls, new findings and gaps, in full.
func consequences(result *plan.Plan) string {
	calls := map[string][]plan.Call{}
	for _, r := range result.Touched() {
		calls[r.Unit+" "+r.ID] = r.Calls
	}
	isOld := func(f plan.Finding) bool { return f.Preexisting }
	return string(must(json.MarshalIndent([]any{calls, slices.DeleteFunc(result.Findings, isOld), result.Incomplete}, "", " ")))
}

func TestTheShortWayAndTheCompleteWayAgree(t *testing.T) {
	for layout, files := range layouts {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			base := files.after(withFleet)
			shortened := 0
			rapid.Check(t, func(t *rapid.T) {
				head := drawEdits(t, base, 2)
				if rapid.Bool().Draw(t, "edit the fleet") {
					site := fmt.Sprintf("fleet/site-%d/apps.yaml", rapid.IntRange(0, 59).Draw(t, "site"))
					head[site] = drawEdit(t, repository{"site": base[site]})["site"]
				}
				short := planOf(t, base, head, run.Options{Short: true})
				if short.Unexamined != (plan.Unexamined{}) {
					shortened++
				}
				if diff := cmp.Diff(consequences(planOf(t, base, head, run.Options{})), consequences(short)); diff != "" {
					t.Fatalf("(-complete +short):\n%s", diff)
				}
			})
			if shortened == 0 {
				t.Error("no plan was short")
			}
		})
	}
}
