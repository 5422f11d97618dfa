package migrate

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite what the archives in testdata expect")

// load reads an archive. Files at its top are in both revisions, and each line of "edit", as FILE|OLD|NEW, makes the head.
func load(t *testing.T, file string) (archive *txtar.Archive, base, head files) {
	archive, err := txtar.ParseFile(file)
	must(t, err)
	base, head = files{}, files{}
	for _, f := range archive.Files {
		side, name, _ := strings.Cut(f.Name, "/")
		switch side {
		case "want":
		case "base":
			base[name] = f.Data
		case "head":
			head[name] = f.Data
		case "edit":
			for line := range strings.Lines(string(f.Data)) {
				parts := strings.Split(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), `\n`, "\n"), "|")
				head[parts[0]] = []byte(strings.Replace(string(head[parts[0]]), parts[1], parts[2], 1))
			}
		default:
			base[f.Name], head[f.Name] = f.Data, f.Data
		}
	}
	return archive, base, head
}

func eachArchive(t *testing.T, check func(t *testing.T, file string)) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("there are no archives")
	}
	for _, file := range names {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			check(t, file)
		})
	}
}

// TestLayouts holds each migration's patches, and the calls that each causes, to the last file of its archive.
func TestLayouts(t *testing.T) {
	eachArchive(t, func(t *testing.T, file string) {
		archive, base, head := load(t, file)
		m := find(t, base, head)
		_, plans := merge(t, base, m)
		var got strings.Builder
		for i, step := range m.Steps {
			fmt.Fprintf(&got, "== %s sends %q\n%s", step.File, callsOf(plans[i]), step.Patch)
		}
		for _, task := range m.ByHand {
			fmt.Fprintf(&got, "== by hand: %s: %s\n", task.Resource.ID, task.Reason)
		}
		want := &archive.Files[len(archive.Files)-1]
		if *update {
			want.Data = []byte(got.String())
			must(t, os.WriteFile(file, txtar.Format(archive), 0o644))
		}
		if diff := cmp.Diff(string(want.Data), got.String()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestFilesAsWindowsSavesThemGiveTheSameSteps(t *testing.T) {
	save := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	eachArchive(t, func(t *testing.T, file string) {
		_, base, head := load(t, file)
		plain, _ := merge(t, base, find(t, base, head))
		saved, _ := merge(t, mapped(base, save), find(t, mapped(base, save), mapped(head, save)))
		if len(saved) != len(plain) {
			t.Fatalf("there are %d steps, not %d", len(saved), len(plain))
		}
		for i := range plain {
			for name, data := range plain[i] {
				isNew := base[name] == nil && head[name] == nil
				if diff := cmp.Diff(save(string(data)), string(saved[i][name])); diff != "" && !isNew {
					t.Errorf("step %d, %s: %s", i+1, name, diff)
				}
			}
		}
	})
}

func TestTheReadmeSaysHowToGoOnAndBack(t *testing.T) {
	for file, wanted := range map[string][]string{
		"plain":              {"RUNNING", "kubectl cordon -l cloud.google.com/gke-nodepool=web\n", "kubectl drain", "Cost: $", "Quota: 48 N2 vCPUs", "To go back", "`app.yaml`"},
		"terraform-for-each": {"By hand", "for_each", "n2-standard-8", "kubectl drain", "To go back"},
	} {
		_, base, head := load(t, "testdata/"+file+".txtar")
		readme := string(find(t, base, head).Readme())
		for _, text := range wanted {
			if !strings.Contains(readme, text) {
				t.Errorf("%s lacks %q:\n%s", file, text, readme)
			}
		}
	}
}

func TestWriteOverwritesNothing(t *testing.T) {
	_, base, head := load(t, "testdata/plain.txtar")
	m := find(t, base, head)
	for _, name := range []string{ReadmeName, m.Steps[1].File, "07-older.patch"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o644))
		err := m.Write(dir)
		if left := readAll(t, dir); err == nil || len(left) != 1 || string(left[name]) != "mine" {
			t.Errorf("beside %s: %v, and the folder holds %v", name, err, slices.Collect(maps.Keys(left)))
		}
	}
	dir := filepath.Join(t.TempDir(), "new", "steps")
	must(t, m.Write(dir))
	if written := readAll(t, dir); len(written) != len(m.Steps)+1 {
		t.Errorf("it wrote %v", slices.Collect(maps.Keys(written)))
	}
}
