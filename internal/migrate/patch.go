package migrate

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// number gives each step its patch.
func (m *migrator) number(steps []*Step) []*Step {
	var before source.Overlay
	for i, step := range steps {
		step.File = fmt.Sprintf("%02d-%s.patch", i+1, step.stage)
		step.Patch = append([]byte(output.Line(step.Title)+"\n\n"), m.patch(before, step.files)...)
		before = step.files
	}
	return steps
}

// patch is the difference between two overlays in Git's format, with paths from the root.
func (m *migrator) patch(before, after source.Overlay) []byte {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	var patch []byte
	for _, name := range slices.Compact(names) {
		old, edited := m.content(before, name), m.content(after, name)
		if bytes.Equal(old, edited) && (old == nil) == (edited == nil) {
			continue
		}
		from, to := quotePath("a/"+name), quotePath("b/"+name)
		patch = fmt.Appendf(patch, "diff --git %s %s\n", from, to)
		if old == nil {
			patch, from = fmt.Appendf(patch, "new file mode %s\n", m.mode(name)), "/dev/null"
		}
		if edited == nil {
			patch, to = fmt.Appendf(patch, "deleted file mode %s\n", m.mode(name)), "/dev/null"
		}
		if _, hunks, differs := bytes.Cut(diff.Diff("a", old, "b", edited), []byte("\n+++ b\n")); differs {
			patch = fmt.Appendf(patch, "--- %s\n+++ %s\n%s", from, to, hunks)
		}
	}
	return patch
}

// content returns a file's bytes, or nil if there is no such file.
func (m *migrator) content(files source.Overlay, name string) []byte {
	if data, isOverlaid := files[name]; isOverlaid {
		return data
	}
	data, _ := readPlain(m.pair.Base, name) // a file that cannot be read is in no overlay
	return data
}

func (m *migrator) mode(name string) string {
	if info, err := os.Stat(m.pair.DiskPath(name)); err == nil && info.Mode()&0o100 != 0 {
		return "100755"
	}
	return "100644"
}

// quotePath writes a path as Git does.
func quotePath(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.String() == name && !strings.Contains(name, " ") {
		return name
	}
	return `"` + quoted.String() + `"`
}
