package terragrunt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// root works out what Terragrunt hands to Terraform for a unit.
func (r *reader) root(u *Unit) (module.Root, *tfconfig.Fault) {
	dir := funcs.Absolute(u.Dir)
	at := place{dir: dir, original: dir}
	var ofStack settings.Gaps
	if u.Stack != "" {
		copied := r.follow(u)
		if copied.unread != nil || r.fault != nil {
			return copied.asRoot(u), r.fault
		}
		at.given, ofStack = copied.given, syntax.CheckBlock(partTable, copied.Block, syntax.Position)
	}
	c := r.load(path.Join(dir, unitFile), at)
	if c == nil && r.fault == nil {
		c = r.load(path.Join(dir, unitFile+".json"), at)
	}
	if c == nil {
		missing := &tfconfig.Fault{Position: plan.Position{File: r.tree.Display(cmp.Or(u.Stack, u.Dir))}, Message: "the unit " + u.Dir + " has no " + unitFile}
		return module.Root{}, cmp.Or(r.fault, missing)
	}
	root := module.Root{InstallDir: u.Dir, Workspace: "default", Runner: &module.Runner{Dir: u.Dir, At: c.body.SrcRange}}
	tree, own := r.Disk.Locate(dir)
	if tree == r.tree {
		root.Runner.Dir = own
	}
	c.setSource(&root)
	root.Values = []module.Values{{Object: c.inputs(), Definitions: c.inputDefinitions(), AsText: true, FromEnvironment: true}}
	c.addExtraArguments(&root)
	root.Runner.Generated = c.generatedFiles()
	root.Runner.Unfollowed, root.Runner.State = c.unfollowed(), c.state()
	root.Runner.Unfollowed.Add(ofStack)
	r.excluded = c.isExcluded()
	return root, cmp.Or(r.fault, r.Meter.Fault)
}

func (c *config) setSource(root *module.Root) {
	root.Dir = root.Runner.Dir
	block, hasSource := strongest(c.settings("terraform"), "source")
	if !hasSource {
		return
	}
	if block.in == c && !c.env.Foreign {
		root.Runner.At = block.Body.Attributes["source"].NameRange
	}
	address, _ := value.String(block.get("source"))
	if address == "" {
		return
	}
	if !isPath(address) || value.HasUnknownText(address) {
		root.Remote = address
		return
	}
	address, _, _ = strings.Cut(strings.TrimPrefix(address, "file://"), "?")
	tree, dir := c.Disk.Locate(c.resolve(address))
	root.Dir = dir
	if tree != c.tree {
		root.Remote = address
	}
}

// isPath reports whether a source is a folder on disk. Unlike Terraform, Terragrunt needs no "./" before one.
func isPath(address string) bool {
	first, _, _ := strings.Cut(address, "/")
	namesHost := strings.ContainsAny(strings.Trim(first, "."), ".:@")
	return !namesHost || strings.HasPrefix(address, "file://") || strings.HasPrefix(first, ".")
}

func textsOf(list cty.Value) []string {
	var texts []string
	for _, entry := range value.Entries(list) {
		text, _ := value.String(entry.Value)
		texts = append(texts, text)
	}
	return texts
}

// extraArguments returns the extra_arguments blocks that apply to a plan or an apply. One takes the place
// of another of its name.
func (c *config) extraArguments() []setting {
	var all []setting
	for _, terraform := range c.settings("terraform") {
		for _, block := range syntax.BlocksOf(terraform.Body, "extra_arguments") {
			i := slices.IndexFunc(all, func(other setting) bool { return labelOf(other.Block) == labelOf(block) })
			if i < 0 {
				i, all = len(all), append(all, setting{})
			}
			all[i] = setting{block, terraform.in}
		}
	}
	return slices.DeleteFunc(all, func(extra setting) bool {
		commands := textsOf(extra.get("commands"))
		return !slices.Contains(commands, "plan") && !slices.Contains(commands, "apply")
	})
}

func (c *config) addExtraArguments(root *module.Root) {
	locate := func(file string) string {
		tree, name := c.Disk.Locate(c.resolve(file))
		if tree != c.tree {
			return ""
		}
		// A relative path starts at the copy of the module, where the unit's files lie over the module's.
		inModule := path.Join(root.Dir, file)
		c.Disk.Note(tree, name)
		if !path.IsAbs(file) && !tree.IsFile(name) && tree.IsFile(inModule) {
			return inModule
		}
		return name
	}
	for _, extra := range c.extraArguments() {
		arguments := textsOf(extra.get("arguments"))
		for _, file := range textsOf(extra.get("required_var_files")) {
			arguments = append(arguments, "-var-file="+file)
		}
		for _, file := range textsOf(extra.get("optional_var_files")) {
			if value.HasUnknownText(file) || c.tree.IsFile(locate(file)) {
				arguments = append(arguments, "-var-file="+file)
			}
		}
		values, complete := module.FromArguments(arguments, locate)
		root.Values, root.Guessed = append(root.Values, values...), root.Guessed || !complete
		setEnvironment(root, extra.get("env_vars"))
	}
}

func setEnvironment(root *module.Root, variables cty.Value) {
	given := map[string]cty.Value{}
	for _, entry := range value.Entries(variables) {
		name, isVariable := strings.CutPrefix(value.KnownString(entry.Key), "TF_VAR_")
		if isVariable {
			given[name] = entry.Value
		}
		if name == "TF_WORKSPACE" {
			root.Workspace = value.KnownString(entry.Value)
		}
	}
	root.Values = append(root.Values, module.Values{Object: cty.ObjectVal(given), AsText: true, FromEnvironment: true})
}

// generatedFiles parses what the generate blocks write into the module.
func (c *config) generatedFiles() []module.Generated {
	var files []module.Generated
	for _, entry := range value.Entries(c.generates()) {
		get := func(name string) cty.Value {
			attribute, _ := value.Member(entry.Value, name)
			return attribute
		}
		name := path.Clean(value.KnownString(get("path")))
		isRead := path.Dir(name) == "." && (syntax.IsSource(name) || module.LoadsItself(name))
		if !isRead || value.Same(get("disable"), cty.True) {
			continue
		}
		text, _ := value.String(get("contents"))
		parsed, fault := c.parseGenerated(value.KnownString(entry.Key), name, text)
		if fault != nil {
			// What cannot be evaluated may be what keeps it from parsing.
			if !value.HasUnknownText(text) || strings.Contains(text, "google_container_") {
				c.fault = cmp.Or(c.fault, fault)
			}
			continue
		}
		files = append(files, module.Generated{Name: name, File: parsed, Text: text, Yields: value.KnownString(get("if_exists")) == "skip"})
	}
	return files
}

// parseGenerated gives generated text the lines of its template, which are right where that is a heredoc.
func (c *config) parseGenerated(label, name, text string) (*syntax.File, *tfconfig.Fault) {
	at := c.body.SrcRange
	block, isBlock := strongest(labelled(c.settings("generate"), label), "contents")
	if isBlock {
		at = block.Body.Attributes["contents"].NameRange
	}
	start := hcl.Range{Filename: at.Filename, Start: hcl.Pos{Line: at.Start.Line + 1, Column: 1}}
	parsed, fault := syntax.ParseAt([]byte(text), name, start)
	if fault != nil && value.HasUnknownText(text) {
		return syntax.ParseAt([]byte(quoteBareUnknowns(text)), name, start)
	}
	return parsed, fault
}

// quoteBareUnknowns makes a string of each unknown that stands for a whole expression.
func quoteBareUnknowns(text string) string {
	var quoted strings.Builder
	for line := range strings.Lines(text) {
		if !strings.Contains(line, `"`) {
			line = value.ReplaceUnknown(line, func(token string) string { return `"` + token + `"` })
		}
		quoted.WriteString(line)
	}
	return quoted.String()
}

func (c *config) isExcluded() bool {
	blocks := c.settings("exclude")
	actions := textsOf(stated(blocks, "actions"))
	coversApply := slices.ContainsFunc(actions, func(action string) bool { return action == "apply" || strings.HasPrefix(action, "all") })
	return coversApply && value.Same(stated(blocks, "if"), cty.True) || value.Same(c.env.Attribute(c.body, "skip"), cty.True)
}

// relative returns the path from one absolute folder to another.
func relative(from, to string) string {
	return source.Relative(path.Clean("./"+from), path.Clean("./"+to))
}
