package edit

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

func TestEditsKeepEveryOtherByte(t *testing.T) {
	replace := func(value any) func(*YAML, Entry) ([]Splice, error) {
		return func(d *YAML, e Entry) ([]Splice, error) { return d.Replace(e.Value, value) }
	}
	remove := (*YAML).Remove
	add := func(d *YAML, e Entry) ([]Splice, error) { return d.Add(e.Value, jsontree.Object{"k": "true"}) }
	for _, c := range []struct {
		before, field string
		edit          func(*YAML, Entry) ([]Splice, error)
		after         string
	}{
		{"a:   x   # why\n", "a", replace("Y_Z"), "a:   Y_Z   # why\n"},
		{"a: 'it''s'\n", "a", replace("b"), "a: 'b'\n"},
		{`{"é": "\"", "a": "x"}`, "a", replace("b"), `{"é": "\"", "a": "b"}`},
		{"a: &n !!str x\nb: *n\n", "b", replace("z"), "a: &n !!str z\nb: *n\n"},
		{"a: \"3\"\n", "a", replace(3.0), "a: 3\n"},
		{"a: 1.30\n", "a", replace("1.3"), "a: \"1.30\"\n"},
		{"a: x\n", "a", replace("no"), "a: \"no\"\n"},
		{"a: [x, z]\n", "a[1]", replace("b"), "a: [x, b]\n"},
		{"a: 1\nb:\n  c: [1,\n    2]\n\n# next\nd: 2\n", "b", remove, "a: 1\n\n# next\nd: 2\n"},
		{"a: 1\nb: 2 # why\n", "b", remove, "a: 1\n# why\n"},
		{"a: 1\nb: 2", "b", remove, "a: 1"},
		{"a: # note\n  b: 2\nc: 3\n", "a.b", remove, "a: {} # note\nc: 3\n"},
		{"a:\n- b: 1\n  c: 2\n", "a[0].b", remove, "a:\n- c: 2\n"},
		{"a:\n- b: 1\n- c: 2\n", "a[0]", remove, "a:\n- c: 2\n"},
		{"a:\n- b: 1 # one\n  # two\n  c: 2\n", "a[0].b", remove, "a:\n- # one\n  # two\n  c: 2\n"},
		{"a: # one\n  # two\n  b: '#' # three\n  c: x#y # kpt-set: ${c}\nd: 1\n", "a", remove, "# one\n# two\n# three\nd: 1\n"},
		{"a: {b: 1, # one\n  c: 2}\n", "a.b", remove, "a: { # one\n  c: 2}\n"},
		{"a: {b: 1, # one\n  c: 2}\n", "a.c", remove, "a: {b: 1 # one\n      }\n"},
		{"a: {b: 1, c: {}}\n", "a.b", remove, "a: {c: {}}\n"},
		{"a: {b: 1, c: {}}\n", "a.c", remove, "a: {b: 1}\n"},
		{"a:\n   b: 1 # one\nc: 2\n", "a", add, "a:\n   b: 1 # one\n   k: \"true\"\nc: 2\n"},
		{"a:\n  b: |\n    text\n", "a", add, "a:\n  k: \"true\"\n  b: |\n    text\n"},
		{"a: {b: 1}\n", "a", add, "a: {b: 1, k: \"true\"}\n"},
		{"{\"a\": {\n\t\"b\": 1\n}}", "a", add, "{\"a\": {\n\t\"b\": 1,\n\t\"k\": \"true\"\n}}"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			before, want := strings.ReplaceAll(c.before, "\n", newline), strings.ReplaceAll(c.after, "\n", newline)
			d, err := ParseYAML(before)
			if err != nil {
				t.Fatal(err)
			}
			_, spots, _ := yamldoc.NewConverter(0).Convert(d.Roots[0])
			line, column, _ := spots.Find(c.field)
			found, _ := d.EntryAt(line, column, strings.HasSuffix(c.field, "]"))
			splices, err := c.edit(d, found)
			got := Apply(before, splices)
			if err != nil || got != want {
				t.Errorf("%q at %s: got %q, %v; want %q", before, c.field, got, err, want)
			}
		}
	}
}
