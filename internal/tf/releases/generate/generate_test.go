package main

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

func minors(count int) (known []releases.Release) {
	first, _ := releases.Parse("6.0")
	second, _ := releases.Parse("6.1")
	for n := range count {
		known = append(known, first+releases.Release(n)*(second-first))
	}
	return known
}

// The source misses that an edit stops replacing in 6.21, and one release has no build.
func TestRunsOverruleTheSource(t *testing.T) {
	known := minors(40)
	exists, replaces := subject{releases.Pool, "size", releases.Exists}, subject{releases.Pool, "size", releases.Replaces}
	read := history{known, map[subject][]string{}}
	for index := range known {
		read.set(exists, index, yes)
	}
	for _, test := range []struct {
		runnable []releases.Release
		want     string
	}{
		{known, "size: exists; replaces until 6.21\n"},
		{append(known[:20:20], known[21:]...), "size: exists; replaces until 6.21*\n"},
	} {
		runs := &search{source: read, seen: map[releases.Release]statements{}, observe: func(release releases.Release) (statements, error) {
			return statements{exists: yes, replaces: answer(release < known[21])}, nil
		}}
		if err := runs.byHalves(test.runnable); err != nil {
			t.Fatal(err)
		}
		corrected := read.correctedBy(runs.seen)
		table := writeTable(corrected, read.following(read, corrected), runs.seen)
		if _, rows, _ := strings.Cut(table, "[google pool]\n"); !strings.HasPrefix(rows, test.want) || len(runs.seen) > 8 {
			t.Errorf("after %d runs, want %q in:\n%s", len(runs.seen), test.want, rows)
		}
	}
}

func TestSourceIsFollowedThroughVariablesAndCalls(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package example
var shared = map[string]*schema.Schema{"box": schemaBox(true)}
func schemaBox(fixed bool) *schema.Schema {
	inner := map[string]*schema.Schema{"colour": {Default: "red", ValidateFunc: validation.StringInSlice([]string{"red", "blue"}, false)}}
	return &schema.Schema{ForceNew: fixed, Elem: &schema.Resource{Schema: inner}}
}
func ResourceContainerCluster() *schema.Resource { return &schema.Resource{Schema: shared} }
func resourceContainerNodePool() *schema.Resource {
	return &schema.Resource{Schema: mergeSchemas(shared, map[string]*schema.Schema{"link": {Computed: true}})}
}`, 0)
	if err != nil {
		t.Fatal(err)
	}
	code := newDeclarations()
	code.add(file)
	said, err := code.statements()
	if err != nil {
		t.Fatal(err)
	}
	for s, want := range (statements{
		{releases.Cluster, "box", releases.Replaces}:     yes,
		{releases.Cluster, "link", releases.Exists}:      no,
		{releases.Pool, "link", releases.Output}:         yes,
		{releases.Pool, "box.colour", releases.Default}:  "red",
		{releases.Pool, "box.colour", releases.Takes}:    "red|blue",
		{releases.Pool, "box.colour", releases.Replaces}: no,
	}) {
		if said[s] != want {
			t.Errorf("%v is %q, want %q", s, said[s], want)
		}
	}
}
