package rules_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/rules"
)

func TestExamples(t *testing.T) {
	for _, rule := range rules.Catalogue() {
		t.Run(rule.Name, func(t *testing.T) {
			failing := findingsFor(t, rule.Failing)
			drawn := only(rule.Name, failing)
			if len(drawn) == 0 {
				t.Errorf("the failing example does not draw the rule: %+v", failing)
			}
			for _, finding := range drawn {
				if finding.Severity.Rank() > rule.Severity.Rank() || finding.Remedy == "" || strings.Contains(finding.Message, "%!") {
					t.Errorf("the finding is too severe or not complete: %+v", finding)
				}
			}
			for _, finding := range findingsFor(t, rule.Passing) {
				// An example that never reaches its rule would pass for the wrong reason.
				if finding.Rule.String() == rule.Name || finding.Severity == plan.Error && !finding.Preexisting {
					t.Errorf("the passing example draws %+v", finding)
				}
			}
		})
	}
}

func only(rule string, findings []plan.Finding) []plan.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(finding plan.Finding) bool { return finding.Rule.String() != rule })
}

// findingsFor plans an example as a user would, from files. A plan.json in the head is Terraform's plan.
func findingsFor(t *testing.T, example rulekit.Example) []plan.Finding {
	t.Helper()
	dir := t.TempDir()
	options := run.Options{Dir: dir, Paths: []string{"head"}, Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
	if slices.Contains(unpack(t, filepath.Join(dir, "head"), example.Head), "plan.json") {
		options.TerraformPlans = []string{filepath.Join(dir, "head", "plan.json")}
	}
	if example.Base != "" {
		options.Base = "base"
		unpack(t, filepath.Join(dir, "base"), example.Base)
	}
	if example.Earlier != "" {
		options.Dir, options.Paths, options.Base = commitAll(t, example), nil, "HEAD"
	}
	if example.Live != "" {
		options.LiveFile = filepath.Join(dir, "live.json")
		write(t, options.LiveFile, example.Live)
	}
	if example.Config != "" {
		write(t, filepath.Join(dir, "head", ".gkeplan.yaml"), "apiVersion: "+config.APIVersion+"\nkind: "+config.Kind+"\n"+example.Config)
	}
	result, err := run.Plan(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

// commitAll returns a repository whose commits are an example's earlier revisions, and whose files are its head.
func commitAll(t *testing.T, example rulekit.Example) (dir string) {
	t.Helper()
	dir = t.TempDir()
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args[0], err, output)
		}
	}
	git("init")
	for _, revision := range []string{example.Earlier, example.Base} {
		unpack(t, dir, revision)
		git("add", "--all")
		git("commit", "--message", "Edit")
	}
	unpack(t, dir, example.Head)
	return dir
}

func unpack(t *testing.T, dir, text string) (names []string) {
	t.Helper()
	files := txtar.Parse([]byte(text)).Files
	if len(files) == 0 && strings.Contains(text, `resource "`) {
		files = []txtar.File{{Name: "main.tf", Data: []byte(text)}}
	} else if len(files) == 0 {
		files = []txtar.File{{Name: "manifests.yaml", Data: []byte(text)}}
	}
	for _, file := range files {
		write(t, filepath.Join(dir, file.Name), string(file.Data))
		names = append(names, file.Name)
	}
	return names
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
