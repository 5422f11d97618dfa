package run_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// terraformSeeds returns the files of the cases that a pattern names.
func terraformSeeds(t testing.TB, pattern string) (seeds []map[string][]byte) {
	names, _ := filepath.Glob(terraformCases + pattern + ".txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		seed := map[string][]byte{}
		for _, file := range archive.Files {
			seed[file.Name] = file.Data
		}
		seeds = append(seeds, seed)
	}
	return seeds
}

// FuzzTerraformSource wants a plan that can be written out for any source, with its faults as findings.
func FuzzTerraformSource(f *testing.F) {
	for _, seed := range terraformSeeds(f, "*/*") {
		f.Add(seed["base/main.tf"], seed["head/main.tf"], seed["head/terraform.tfvars"])
	}
	f.Fuzz(func(t *testing.T, base, head, variables []byte) {
		result := planFiles(t, files{"main.tf": string(base)}, files{"main.tf": string(head), "terraform.tfvars": string(variables)}, run.Options{})
		if err := output.JSON(io.Discard, result); err != nil {
			t.Error(err)
		}
	})
}

// FuzzTerraformPlan wants that too, or else an error that names the input.
func FuzzTerraformPlan(f *testing.F) {
	for _, seed := range terraformSeeds(f, "recorded/*") {
		f.Add(seed["plan.json"])
	}
	f.Fuzz(func(t *testing.T, data []byte) { plansOrNamesTheInput(t, data) })
}

// Changing bytes seldom leaves valid JSON, so this swaps whole values of real plans for others.
func TestAMisshapenTerraformPlanNeverPanics(t *testing.T) {
	seeds := terraformSeeds(t, "recorded/*")
	strangers := rapid.SampledFrom([]any{nil, true, "", "x", -1.0, []any{}, []any{nil}, []any{"x"}, []any{jsontree.Object{}}, jsontree.Object{}})
	rapid.Check(t, func(t *rapid.T) {
		var document jsontree.Object
		if err := json.Unmarshal(seeds[rapid.IntRange(0, len(seeds)-1).Draw(t, "seed")]["plan.json"], &document); err != nil {
			t.Fatal(err)
		}
		var swap func(value any) any
		swap = func(value any) any {
			if rapid.Uint32().Draw(t, "dice")%37 == 17 {
				return jsontree.Clone(strangers.Draw(t, "stranger"))
			}
			for _, key := range jsontree.Keys(jsontree.Child(value, "")) {
				value.(jsontree.Object)[key] = swap(value.(jsontree.Object)[key])
			}
			for i, item := range jsontree.List(value, "") {
				value.([]any)[i] = swap(item)
			}
			return value
		}
		for _, resource := range jsontree.List(document, "resource_changes") {
			for _, part := range []string{"before", "after", "after_unknown", "after_sensitive"} {
				jsontree.Child(resource, "change")[part] = swap(jsontree.Child(resource, "change")[part])
			}
		}
		plansOrNamesTheInput(t, []byte(jsontree.Format(document)))
	})
}

func plansOrNamesTheInput(t rapid.TB, data []byte) {
	result, err := run.Pair(context.Background(), source.Memory(nil, map[string][]byte{}), &config.Config{},
		run.Options{TerraformPlans: []string{"-"}, Stdin: bytes.NewReader(data)})
	if err == nil {
		err = output.JSON(io.Discard, result)
	}
	if err != nil && !strings.HasPrefix(err.Error(), source.Stdin) {
		t.Error(err)
	}
}
