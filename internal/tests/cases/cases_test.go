// Package cases runs the built program on the situations, reports and scripts in testdata/cases, whose README
// describes them.
package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tests/programs"

	// The binary is built from these. Importing them lets go test's cache see an edit.
	_ "github.com/gkeplan/gkeplan/fn"
	_ "github.com/gkeplan/gkeplan/internal/migrate"
	_ "github.com/gkeplan/gkeplan/internal/report/fix"
)

const folder = "../../../testdata/cases"

// disputed holds the cases that are wrong, each with the reason. They must go on failing.
var disputed = map[string]string{}

var binary string

func TestMain(m *testing.M) {
	temp, err := os.MkdirTemp("", "cases")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(temp)
	binary = filepath.Join(temp, "gkeplan")
	if output, err := exec.Command("go", "build", "-o", binary, "../../../cmd/gkeplan").CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, output)
	}
	// These tests may themselves run in a workflow or a hook, and must not reach its repository.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("GKEPLAN_CACHE", filepath.Join(temp, "cache"))
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		os.Setenv("GIT_"+role+"_NAME", "case")
		os.Setenv("GIT_"+role+"_EMAIL", "case@example.com")
	}
	m.Run()
}

// each runs a check on every case that a glob finds. The check returns how the result differs from what is wanted.
func each(t *testing.T, glob string, applies func(file string) bool, check func(t *testing.T, file string) error) {
	programs.Need(t, "git")
	files, _ := filepath.Glob(filepath.Join(folder, glob))
	count := 0
	for _, file := range files {
		if !applies(file) {
			continue
		}
		count++
		name := filepath.Base(filepath.Dir(file)) + "/" + filepath.Base(file)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := check(t, file)
			switch isDisputed := disputed[name] != ""; {
			case err != nil && !isDisputed:
				t.Error(err)
			case err == nil && isDisputed:
				t.Error("it passes, so take it off the disputed cases")
			}
		})
	}
	if count == 0 {
		t.Error("there are no cases")
	}
}

// holding returns the test for an archive with a file of some name.
func holding(name string) func(file string) bool {
	return func(file string) bool {
		text, _ := os.ReadFile(file)
		return bytes.Contains(text, []byte("\n-- "+name+" --\n"))
	}
}

// unpack writes an archive's files to a new folder, and decodes the one that says what is wanted.
func unpack(t *testing.T, file, answer string, want any) (dir string) {
	dir = t.TempDir()
	archive, err := txtar.ParseFile(file)
	must(t, err)
	must(t, txtar.Write(archive, dir))
	must(t, os.MkdirAll(filepath.Join(dir, "base"), 0o755))
	text, err := os.ReadFile(filepath.Join(dir, answer))
	must(t, err)
	must(t, json.Unmarshal(text, want))
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// output returns what a program prints. Exit status 1 is no failure, since it only says that there are findings.
func output(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = dir
	text, err := command.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && (exit.ExitCode() != 1 || program != binary) {
		t.Fatalf("%v: %v\n%s%s", args, err, text, exit.Stderr)
	}
	return text
}

func planIn(t *testing.T, dir string, args ...string) *plan.Plan {
	t.Helper()
	result := &plan.Plan{}
	must(t, json.Unmarshal(output(t, dir, binary, append([]string{"plan", "--output", "json"}, args...)...), result))
	return result
}
