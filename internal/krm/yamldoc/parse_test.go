package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

func convert(text string) (any, Spots, error) {
	root, err := One([]byte(text))
	if err != nil {
		return nil, nil, err
	}
	return NewConverter(len(text)).Convert(root)
}

func TestValuesAreTypedAsTheAPIServerGetsThem(t *testing.T) {
	for text, want := range map[string]any{
		"1.30": 1.3, `"1.30"`: "1.30", "!!str 1.30": "1.30", "1.30.2": "1.30.2", "1e3": 1000.0, "1_000": 1000.0,
		"0x1F": 31.0, "0755": 493.0, "03:00": "03:00", "12:30:45": "12:30:45",
		"yes": true, "Off": false, "n": false, "'yes'": "yes", "~": nil, "": nil,
		"2026-01-02": "2026-01-02", "2026-01-02T03:04:05Z": "2026-01-02T03:04:05Z",
		"{on: 1}": jsontree.Object{"true": 1.0},
	} {
		value, _, err := convert("key: " + text)
		if diff := cmp.Diff(want, jsontree.Get(value, "key")); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
		written, _ := Marshal(Node(value))
		if again, _, err := convert(string(written)); err != nil || !jsontree.Equal(again, value) {
			t.Errorf("%s is written as %s, which reads as %v, %v", text, written, again, err)
		}
	}
}

func TestValuesKeepTheirPlace(t *testing.T) {
	value, spots, err := convert("base: &b {size: 1, kind: a}\nmore: &m {size: 2, disk: 3}\npool:\n  <<: [*b, *m]\n  kind: b\n  a.b/c: [x,\n    {y1: z}]\n")
	want := jsontree.Object{"size": 1.0, "disk": 3.0, "kind": "b", "a.b/c": []any{"x", jsontree.Object{"y1": "z"}}}
	if diff := cmp.Diff(want, jsontree.Get(value, "pool")); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	for field, want := range map[string]string{
		"pool.kind": "5:3 true", "pool.size": "1:11 true", "pool.disk": "2:20 true", "pool.a.b/c[1].y1": "7:6 true", "pool.absent": "3:1 false",
	} {
		line, column, found := spots.Find(field)
		if got := fmt.Sprintf("%d:%d %t", line, column, found); got != want {
			t.Errorf("%s is at %s, want %s", field, got, want)
		}
	}
}

func TestJSONEscapes(t *testing.T) {
	const text = `{"a": "\ud83d\ude80 \u00e9 \/ \\ud83d\\ude80", "b": 1}`
	value, spots, err := convert(text)
	if got := jsontree.String(value, "a"); err != nil || got != `🚀 é / \ud83d\ude80` {
		t.Fatalf("got %q, %v", got, err)
	}
	if _, column, _ := spots.Find("b"); column != 1+strings.Index(text, `"b"`) {
		t.Errorf("b is in column %d", column)
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"a:\n  b: 1\n\tc: 2\n", "line 3: the line is indented with a tab"},
		{"a: 1\nb: 2\na: 3\n", `line 3: the key "a" is a duplicate`},
		{"a:\n  b: 1\n  c: 2\n d: 3\n", "line 4: did not find expected key"},
		{"a: 1\nb:\u00a0x\nc: 2\n", "line 2: a no-break space"},
		{"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n", "merge conflict"},
		{"```yaml\na: 1\n```\n", "line 1: the line is a Markdown code fence"},
		{"a: 1\nb: *hunter2\n", "line 2: a value starts with *"},
		{"a: {{ b }}\n", "line 1: a key is a list or a mapping"},
		{"a: 1\nb: caf\xe9\n", "line 2: "},
		{"a: 1\n---\nb: 2\n", "line 3: a second document"},
		{"a: &a [*a]\n", "limit of 100 levels"},
		{"a: &a {<<: *a}\n", "limit of 100 levels"},
		{strings.Repeat("[", 102) + strings.Repeat("]", 102), "limit of 100 levels"},
		{strings.Repeat("[", 20_000), "limit of 100 levels"},
		{bomb, "aliases expand past the limit of 11"},
		{bomb + "#" + strings.Repeat("x", 600_000), "aliases expand past the limit of 1000000 "},
		{"[" + strings.Repeat("a,", maxEntries) + "]", "limit of 1000000 lines and list items"},
	} {
		if _, _, err := convert(c.text); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.50q: got %v, want %s", c.text, err, c.want)
		}
	}
}
