package run_test

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/render"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/source"
)

// terraformSeeds returns the files of the cases that a pattern names.
func terraformSeeds(f *testing.F, pattern string) (seeds []map[string][]byte) {
	names, _ := filepath.Glob(terraformCases + pattern + ".txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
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
		if err := render.JSON(io.Discard, result); err != nil {
			t.Error(err)
		}
	})
}

// FuzzTerraformPlan wants that too, or else an error that names the input.
func FuzzTerraformPlan(f *testing.F) {
	for _, seed := range terraformSeeds(f, "recorded/*") {
		f.Add(seed["plan.json"])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := run.Pair(t.Context(), source.Memory(nil, map[string][]byte{}), &config.Config{},
			run.Options{TerraformPlans: []string{"-"}, Stdin: bytes.NewReader(data)})
		if err == nil {
			err = render.JSON(io.Discard, result)
		}
		if err != nil && !strings.HasPrefix(err.Error(), source.Stdin) {
			t.Error(err)
		}
	})
}
