// Package layouts plans edits to whole repositories, one for each tool, which lie in testdata/layouts.
package layouts

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// TestMain seeds the property tests, and gives them an empty cache of remote sources.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		must(0, flag.Set(name, value))
	}
	cache := must(os.MkdirTemp("", "layouts"))
	defer os.RemoveAll(cache)
	must(0, os.Setenv("GKEPLAN_CACHE", cache))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// repository holds the text of each file.
type repository map[string]string

var layouts = map[string]repository{
	"pipelines":  load("pipelines"),
	"helm":       load("helm"),
	"helmfile":   load("helmfile", "chart"),
	"kustomize":  load("kustomize", "base", "chart"),
	"flux":       load("flux", "base", "chart"),
	"argo":       load("argo", "base", "chart"),
	"configsync": load("configsync", "base"),
}

func load(archives ...string) repository {
	files := repository{}
	for _, name := range archives {
		for _, file := range must(txtar.ParseFile("../../../testdata/layouts/" + name + ".txtar")).Files {
			files[file.Name] = string(file.Data)
		}
	}
	return files
}

// edit changes a repository in place.
type edit func(repository)

func replace(name, old, replacement string) edit {
	return func(r repository) {
		if !strings.Contains(r[name], old) {
			panic(fmt.Sprintf("%s lacks %q", name, old))
		}
		r[name] = strings.Replace(r[name], old, replacement, 1)
	}
}

func write(name, text string) edit    { return func(r repository) { r[name] = text } }
func appendTo(name, text string) edit { return func(r repository) { r[name] += text } }

// remove takes away a file or a folder.
func remove(name string) edit {
	return func(r repository) {
		maps.DeleteFunc(r, func(file, _ string) bool { return source.Within(file, name) })
	}
}

func rename(old, name string) edit {
	return func(r repository) {
		r[name] = r[old]
		delete(r, old)
	}
}

func all(edits ...edit) edit {
	return func(r repository) {
		for _, change := range edits {
			change(r)
		}
	}
}

// after returns an edited copy. A nil edit changes nothing.
func (r repository) after(change edit) repository {
	edited := maps.Clone(r)
	if change != nil {
		change(edited)
	}
	return edited
}

func (r repository) bytes() map[string][]byte {
	if r == nil {
		return nil
	}
	data := map[string][]byte{}
	for name, text := range r {
		data[name] = []byte(text)
	}
	return data
}

func (r repository) writeTo(dir string) {
	for name, text := range r {
		file := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(file), 0o755))
		must(0, os.WriteFile(file, []byte(text), 0o644))
	}
}

// planOf plans a change. A nil base lints.
func planOf(t rapid.TB, base, head repository, options run.Options) *plan.Plan {
	t.Helper()
	pair := source.Memory(base.bytes(), head.bytes())
	result, err := run.Pair(context.Background(), pair, must(config.Find(pair, "")), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outline has a line for each resource that changes, with its calls, and for each gap and each new warning or
// error. A call that has a condition ends in a question mark.
func outline(result *plan.Plan) []string {
	var lines []string
	for _, r := range result.Touched() {
		line := fmt.Sprintf("%s %s/%s", r.Action, r.Target.Project, path.Base(r.ID))
		if r.Outcome != plan.OK {
			line += " " + string(r.Outcome)
		}
		for _, call := range r.Calls {
			line += " " + call.RPC
			if call.Condition != "" {
				line += "?"
			}
		}
		lines = append(lines, line)
	}
	for _, f := range result.Findings {
		if !f.Preexisting && f.Severity != plan.Info {
			lines = append(lines, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule.String(), f.File, f.Line))
		}
	}
	for _, gap := range result.Incomplete {
		lines = append(lines, "gap "+gap.File)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// story is an edit and the outline of its plan, with semicolons between the lines.
type story struct {
	name string
	// setup is made at both revisions, and change at the head alone.
	setup, change edit
	want          string
}

func checkStories(t *testing.T, layout string, stories []story) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			base := layouts[layout].after(s.setup)
			head := base.after(s.change)
			complete := planOf(t, base, head, run.Options{})
			if got := strings.Join(outline(complete), "; "); got != s.want {
				t.Errorf("\n got %s\nwant %s\n%s", got, s.want, messages(complete))
			}
			short := planOf(t, base, head, run.Options{Short: true})
			if diff := cmp.Diff(outline(complete), outline(short)); diff != "" {
				t.Errorf("the short plan differs:\n%s", diff)
			}
		})
	}
}

// messages is what a plan says of new findings and gaps.
func messages(result *plan.Plan) string {
	var text strings.Builder
	for _, f := range result.Findings {
		if !f.Preexisting && f.Severity != plan.Info {
			fmt.Fprintln(&text, " ", f.Message)
		}
	}
	for _, gap := range result.Incomplete {
		fmt.Fprintln(&text, " ", gap.Reason, gap.Remedy)
	}
	return text.String()
}
