package pipeline

import (
	"path"
	"slices"
	"strings"

	shellwords "mvdan.cc/sh/v3/shell"

	"github.com/gkeplan/gkeplan/internal/krm"
)

// Tool is a program that deploys, with the meaning of its arguments.
type Tool struct {
	Names []string
	// changes are the subcommands that can change what runs.
	changes []string
	// takeValue are the flags whose value may be the next word.
	takeValue []string
	// harmless are the flags that have no say in what is deployed.
	harmless []string
}

// The tools.
var (
	Terraform = &Tool{
		Names:     []string{"terraform", "tofu"},
		changes:   []string{"apply", "destroy", "import", "init", "plan", "taint", "rm", "mv", "push", "select", "new"},
		takeValue: []string{"var", "var-file", "out", "target", "replace", "backend-config", "state"},
		harmless:  []string{"auto-approve", "no-color", "input", "lock", "lock-timeout", "parallelism", "compact-warnings", "detailed-exitcode", "json"},
	}
	Terragrunt = &Tool{
		Names: []string{"terragrunt"}, changes: []string{"apply", "destroy", "import", "taint", "rm", "mv"},
		takeValue: slices.Concat(Terraform.takeValue, []string{"working-dir", "terragrunt-working-dir"}),
		harmless:  slices.Concat(Terraform.harmless, []string{"non-interactive", "terragrunt-non-interactive"}),
	}
	Helm = &Tool{
		Names: []string{"helm"}, changes: []string{"upgrade", "install", "uninstall", "delete", "rollback"},
		takeValue: []string{
			"f", "values", "set", "set-string", "set-file", "set-json", "n", "namespace", "version", "repo", "timeout", "kube-context", "kubeconfig",
			"description", "history-max", "post-renderer",
		},
		harmless: []string{"install", "i", "wait", "timeout", "atomic", "debug", "create-namespace", "description", "history-max", "cleanup-on-fail"},
	}
	Kubectl = &Tool{
		Names: []string{"kubectl"}, changes: []string{"apply", "create", "replace", "delete", "patch", "edit", "annotate", "label"},
		takeValue: []string{"f", "filename", "k", "kustomize", "n", "namespace", "context", "kubeconfig", "p", "patch", "l", "selector", "o", "timeout"},
		harmless:  []string{"wait", "timeout", "v", "o", "output", "ignore-not-found"},
	}
	Gcloud = &Tool{
		Names: []string{"gcloud"}, changes: []string{"create", "create-auto", "update", "upgrade", "resize", "delete", "rollback"},
		harmless: []string{"quiet", "q", "async", "verbosity"},
	}
	// InPlace edit or apply the sources in their folder, or those that they name.
	InPlace = &Tool{
		Names: []string{"kustomize", "kpt", "helmfile"}, changes: []string{"edit", "apply", "destroy", "sync", "eval"},
		takeValue: []string{"f", "file", "e", "environment"},
	}
)

var tools = []*Tool{Terraform, Terragrunt, Helm, Kubectl, Gcloud, InPlace}

// NamesTool is the marker of a text that may run one of the tools.
var NamesTool = krm.Words(toolNames()...)

func toolNames() (names []string) {
	for _, tool := range tools {
		names = append(names, tool.Names...)
	}
	return names
}

// Call is a command that runs a tool.
type Call struct {
	*Command
	Tool *Tool
	// Operands are the words that are no flags. The subcommand is among them.
	Operands []string
	// Flags are in their order, and leave out the harmless ones.
	Flags []Flag
}

// Flag is an option without its dashes.
type Flag struct{ Name, Value string }

// Call finds the tool that a command runs, also behind a wrapper such as timeout or docker run. It is nil if there is none.
func (c *Command) Call() *Call {
	if c.Words[0] == "echo" || c.Words[0] == "printf" || c.Words[0] == Uses {
		return nil
	}
	for i, word := range c.Words {
		program, _, _ := strings.Cut(strings.TrimSuffix(path.Base(word), ".exe"), ":")
		if t := slices.IndexFunc(tools, func(tool *Tool) bool { return slices.Contains(tool.Names, program) }); t >= 0 {
			return tools[t].parse(c, c.Words[i+1:])
		}
	}
	return nil
}

func (t *Tool) parse(c *Command, words []string) *Call {
	call := &Call{Command: c, Tool: t}
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i], "-") || words[i] == "-" {
			call.Operands = append(call.Operands, words[i])
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if !hasValue && slices.Contains(t.takeValue, name) && i+1 < len(words) {
			i, value = i+1, words[i+1]
		}
		if !slices.Contains(t.harmless, name) {
			call.Flags = append(call.Flags, Flag{name, value})
		}
	}
	return call
}

// WithArguments returns the call with more words before its own, as TF_CLI_ARGS adds them.
func (c *Call) WithArguments(text string) *Call {
	words, err := shellwords.Fields(text, func(name string) string { return unknown(name) })
	if err != nil {
		words = []string{unknown(text)}
	}
	more := c.Tool.parse(c.Command, words)
	return &Call{Command: c.Command, Tool: c.Tool, Operands: slices.Concat(c.Operands, more.Operands), Flags: slices.Concat(more.Flags, c.Flags)}
}

// Values returns those of the flags with one of some names.
func (c *Call) Values(names ...string) (values []string) {
	for _, flag := range c.Flags {
		if slices.Contains(names, flag.Name) {
			values = append(values, flag.Value)
		}
	}
	return values
}

// Value returns the last of them, or "".
func (c *Call) Value(names ...string) string {
	values := c.Values(names...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Operand returns one by its index, or "".
func (c *Call) Operand(index int) string {
	if index >= len(c.Operands) {
		return ""
	}
	return c.Operands[index]
}

// Dir returns the folder that the tool works in.
func (c *Call) Dir() string { return c.Path(c.Value("chdir", "working-dir", "terragrunt-working-dir")) }

// MayChange reports whether the call can change what runs. An unknown subcommand may.
func (c *Call) MayChange() bool {
	if c.Values("dry-run") != nil && c.Value("dry-run") != "none" {
		return false
	}
	switch {
	case c.Tool == Terraform && c.Operand(0) == "plan":
		return c.Values("out") != nil
	case c.Tool == Terraform && c.Operand(0) == "init":
		return c.Values("backend-config") != nil
	}
	isChange := func(operand string) bool { return slices.Contains(c.Tool.changes, Likely(operand)) }
	return !IsKnown(c.Operand(0)) || slices.ContainsFunc(c.Operands, isChange)
}

// Rest returns what the call says besides its first operands and some flags, with the conditions that it runs under.
func (c *Call) Rest(operands int, flags ...string) []string {
	rest := slices.Clone(c.Operands[min(operands, len(c.Operands)):])
	for _, flag := range c.Flags {
		if !slices.Contains(flags, flag.Name) {
			rest = append(rest, flag.Name+"="+flag.Value)
		}
	}
	if c.Conditions != "" {
		rest = append(rest, c.Conditions)
	}
	return rest
}

// Before returns the calls of the same tool that come earlier in the job.
func (c *Call) Before() (calls []*Call) {
	for _, command := range c.job.commands[:slices.Index(c.job.commands, c.Command)] {
		if call := command.Call(); call != nil && call.Tool == c.Tool {
			calls = append(calls, call)
		}
	}
	return calls
}

// Calls returns those of one tool that can declare a deployment.
func (p *Pipelines) Calls(tool *Tool) (calls []*Call) {
	for _, command := range p.Commands {
		if call := command.Call(); call != nil && call.Tool == tool && !command.IsLoose {
			calls = append(calls, call)
		}
	}
	return calls
}
