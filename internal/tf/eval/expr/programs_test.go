package expr_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tests/programs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// documents are the files that expressions may read.
var documents = map[string]string{
	"pools/apps.yaml":    "size: 3\nzones: [b, c]\n",
	"pools/gpu/a100.csv": "name,count\na100,2\n",
	"name.tftpl":         "${prefix}%{ for zone in zones ~}-${zone}%{ endfor }",
}

// evaluate knows three names: open may be anything, text is an unknown string, and other is a second one.
func evaluate(t *testing.T, text string) (cty.Value, error) {
	t.Helper()
	parsed, fault := syntax.Expression([]byte(text), "main.tf", hcl.InitialPos)
	if fault != nil {
		t.Fatalf("%s: %s", text, fault.Message)
	}
	files := map[string][]byte{}
	for name, content := range documents {
		files[name] = []byte(content)
	}
	pair := source.Memory(nil, files)
	context := &expr.Context{
		Meter: &expr.Meter{},
		Files: &funcs.Files{Disk: funcs.NewDisk(syntax.NewStore(pair), pair.Head), WorkDir: value.Checkout},
		Root: func(name string) (cty.Value, error) {
			switch name {
			case "open":
				return value.Derive(name), nil
			case "text", "other":
				return value.Unknown(value.Text, name), nil
			}
			return cty.NilVal, errors.New("there is nothing named " + name)
		},
	}
	return context.Env().Try(parsed)
}

// runProgram runs Terraform or OpenTofu offline, in a folder that holds the documents and main.tf.
func runProgram(t *testing.T, program, main, stdin string, arguments ...string) []byte {
	t.Helper()
	programs.Need(t, program)
	dir := t.TempDir()
	put := func(name, content string) {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	put("main.tf", main)
	for name, content := range documents {
		put(name, content)
	}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir, command.Stdin, command.Stderr = dir, strings.NewReader(stdin), &complaints
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=-no-color")
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.3000s", program, err, complaints.String())
	}
	return output
}

func TestEveryFunctionIsAccountedFor(t *testing.T) {
	// Only the console has it.
	consoleOnly := []string{"type"}
	// Terraform has it from 1.15, and an older one may be on PATH.
	listed := []string{"convert"}
	for _, program := range []string{"terraform", "tofu"} {
		var metadata struct {
			Signatures map[string]any `json:"function_signatures"`
		}
		if err := json.Unmarshal(runProgram(t, program, "", "", "metadata", "functions", "-json"), &metadata); err != nil {
			t.Fatal(err)
		}
		for name := range metadata.Signatures {
			name = strings.TrimPrefix(name, "core::")
			listed = append(listed, name)
			if !slices.Contains(expr.FunctionNames(), name) && !slices.Contains(consoleOnly, name) {
				t.Errorf("%s has the function %s, which is not evaluated", program, name)
			}
		}
	}
	for _, name := range expr.FunctionNames() {
		if !slices.Contains(listed, name) {
			t.Errorf("neither program has the function %s", name)
		}
	}
}

// asJSON makes an expression that gives another's value as JSON, or "fails".
func asJSON(expression string) string { return "try(jsonencode(" + expression + `), "fails")` }

// compareWithConsole evaluates each expression here and in a program's console.
func compareWithConsole(t *testing.T, program string, expressions []string) (failing int) {
	t.Helper()
	var main strings.Builder
	main.WriteString("locals {\nresults = [\n")
	for _, expression := range expressions {
		main.WriteString(asJSON(expression) + ",\n")
	}
	main.WriteString("]\n}\n")
	// The console shows only its last line's result, and a text with line breaks on several lines.
	output := runProgram(t, program, main.String(), "[for result in local.results : base64encode(result)]\n", "console")
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if len(lines) != len(expressions)+2 {
		t.Fatalf("the console answers %.300s", output)
	}
	for i, expression := range expressions {
		wanted, err := base64.StdEncoding.DecodeString(strings.Trim(lines[i+1], "\", \r"))
		if err != nil {
			continue // "(known after apply)": the program gives up on a null of no type
		}
		result, err := evaluate(t, asJSON(expression))
		if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
		if value.Show(result) != string(wanted) {
			t.Errorf("%s is %s, and %s gives %s", expression, value.Show(result), program, wanted)
		}
		if string(wanted) == "fails" {
			failing++
		}
	}
	return failing
}
