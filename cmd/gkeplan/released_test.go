package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/fn"
	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/rules"
)

// TestReleasedInterfacesStillHold compares today's interface with the list of each release, in testdata/released.
// A list is never edited. To pin a release, copy next.txt, which make docs writes, to the name of its commit.
func TestReleasedInterfacesStillHold(t *testing.T) {
	today := slices.Concat(commandLines(newRootCommand()), ruleLines(), actionLines(t), jsonLines(), goLines())
	slices.Sort(today)
	today = slices.Compact(today)
	checkGenerated(t, "../../testdata/released/next.txt", strings.Join(today, "\n")+"\n")

	lists, _ := filepath.Glob("../../testdata/released/*.txt")
	if len(lists) < 2 {
		t.Fatal("no release is pinned")
	}
	for _, list := range lists {
		text, err := os.ReadFile(list)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if !slices.Contains(today, strings.TrimSpace(line)) {
				t.Errorf("%s had, and this release lacks: %s", filepath.Base(list), line)
			}
		}
	}
}

func commandLines(command *cobra.Command) []string {
	name := command.CommandPath()
	lines := []string{"command " + name}
	command.Flags().VisitAll(func(f *pflag.Flag) {
		for choice := range strings.SplitSeq(f.Value.Type(), "|") {
			lines = append(lines, fmt.Sprintf("flag %s --%s %s, default %q", name, f.Name, choice, f.DefValue))
		}
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("flag %s -%s is --%s", name, f.Shorthand, f.Name))
		}
	})
	for _, child := range command.Commands() {
		lines = append(lines, commandLines(child)...)
	}
	return lines
}

func ruleLines() []string {
	var lines []string
	for _, rule := range rules.Catalogue() {
		lines = append(lines, "rule "+rule.Name)
	}
	return lines
}

func actionLines(t *testing.T) []string {
	var action struct {
		Inputs, Outputs map[string]struct{ Default string }
	}
	text, err := os.ReadFile("../../action.yml")
	if err == nil {
		err = yaml.Unmarshal(text, &action)
	}
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for name, input := range action.Inputs {
		lines = append(lines, fmt.Sprintf("action input %s, default %q", name, input.Default))
	}
	for name := range action.Outputs {
		lines = append(lines, "action output "+name)
	}
	return lines
}

func jsonLines() []string {
	return slices.Concat(jsonFields("json plan", reflect.TypeFor[plan.Plan]()), jsonFields("json config", reflect.TypeFor[config.Config]()))
}

func jsonFields(path string, of reflect.Type) []string {
	switch {
	case of.Implements(reflect.TypeFor[interface{ MarshalText() ([]byte, error) }]()):
		return []string{path + " string"}
	case of.Kind() == reflect.Pointer:
		return jsonFields(path, of.Elem())
	case of.Kind() == reflect.Slice:
		return jsonFields(path+"[]", of.Elem())
	case of.Kind() != reflect.Struct:
		return []string{path + " " + of.Kind().String()}
	}
	var lines []string
	for _, field := range reflect.VisibleFields(of) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			lines = append(lines, jsonFields(path+"."+name, field.Type)...)
		}
	}
	return lines
}

func goLines() []string {
	lines := []string{fmt.Sprintf("go fn.Run %T", fn.Run)}
	return append(lines, goMembers("go rules.Catalogue()[]", reflect.TypeOf(rules.Catalogue()).Elem())...)
}

// goMembers lists what a program can select from a value whose type it cannot name.
func goMembers(path string, of reflect.Type) []string {
	lines := []string{path + " " + of.Kind().String()}
	for method := range of.Methods() {
		lines = append(lines, path+"."+method.Name+" method")
	}
	if of.Kind() != reflect.Struct {
		return lines
	}
	for _, field := range reflect.VisibleFields(of) {
		if field.IsExported() {
			lines = append(lines, goMembers(path+"."+field.Name, field.Type)...)
		}
	}
	return lines
}

func TestReleasedExitCodes(t *testing.T) {
	defer func(args []string) { os.Args = args }(os.Args)
	t.Chdir("../../examples/stuck-pool")
	for args, want := range map[string]int{
		"plan head --base head":                 0,
		"plan head --base base":                 1,
		"plan head --base base --fail-on never": 0,
		"plan head --base nowhere":              2,
		"plan --no-such-flag":                   2,
	} {
		os.Args = strings.Fields("gkeplan " + args)
		if got := execute(); got != want {
			t.Errorf("gkeplan %s exits with %d, want %d", args, got, want)
		}
	}
}
