package terragrunt

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// functions returns Terragrunt's own. Those that are not here, such as get_aws_account_id,
// are unknown as any function is that is not known.
func (c *config) functions() map[string]funcs.Func {
	text := func(get func() string) funcs.Func {
		return func([]cty.Value) (cty.Value, error) { return cty.StringVal(get()), nil }
	}
	ofInclude := func(get func(includeDir string) string) funcs.Func {
		return func(args []cty.Value) (cty.Value, error) { return cty.StringVal(get(c.includeDir(args))), nil }
	}
	return map[string]funcs.Func{
		"get_terragrunt_dir":          text(func() string { return c.dir }),
		"get_original_terragrunt_dir": text(func() string { return c.original }),
		"get_working_dir":             text(func() string { return c.original }),
		"get_repo_root":               text(func() string { return value.Checkout }),
		"get_path_from_repo_root":     text(func() string { return relative(value.Checkout, c.dir) }),
		"get_path_to_repo_root":       text(func() string { return relative(c.dir, value.Checkout) }),
		"get_terraform_command":       text(func() string { return "apply" }),

		"get_terragrunt_source_cli_flag": text(func() string { return "" }),

		"get_parent_terragrunt_dir":  ofInclude(func(dir string) string { return dir }),
		"path_relative_to_include":   ofInclude(func(dir string) string { return relative(dir, c.dir) }),
		"path_relative_from_include": ofInclude(func(dir string) string { return relative(c.dir, dir) }),

		"get_terraform_commands_that_need_vars":        deployingCommands,
		"get_terraform_commands_that_need_input":       deployingCommands,
		"get_terraform_commands_that_need_locking":     deployingCommands,
		"get_terraform_commands_that_need_parallelism": deployingCommands,

		"find_in_parent_folders": c.findInParents,
		"read_terragrunt_config": c.readConfig,
		"read_tfvars_file":       c.readVarFile,
		"sops_decrypt_file":      c.decrypt,
		"run_cmd":                c.command,
		"get_env":                c.getEnv,
		"mark_as_read":           first,
		"deep_merge":             deepMerge,
	}
}

var errNoPath = errors.New("it needs a path")

func deployingCommands([]cty.Value) (cty.Value, error) {
	return cty.TupleVal([]cty.Value{cty.StringVal("plan"), cty.StringVal("apply")}), nil
}

func first(args []cty.Value) (cty.Value, error) {
	if len(args) == 0 {
		return cty.NilVal, errNoPath
	}
	return args[0], nil
}

func deepMerge(args []cty.Value) (cty.Value, error) {
	merged := cty.EmptyObjectVal
	for _, arg := range args {
		merged = merge(merged, arg, true)
	}
	return merged, nil
}

// getEnv is unknown even with a default, since the pipeline's environment is not in the files.
func (c *config) getEnv(args []cty.Value) (cty.Value, error) {
	if len(args) == 2 {
		c.Defaults = append(c.Defaults, tfconfig.Default{
			Variable: value.KnownString(args[0]), Value: tfconfig.Fingerprint(value.ToTree(args[1])), Position: syntax.Position(c.body.SrcRange),
		})
	}
	if len(args) == 2 && value.KnownString(args[1]) == "" {
		return value.Derive("get_env", args...), nil
	}
	return value.Unknown(value.Text, "get_env", args...), nil
}

// includeDir returns the folder of the included file that a function speaks of.
func (c *config) includeDir(args []cty.Value) string {
	if c.includer != nil {
		return path.Dir(c.file)
	}
	i := slices.IndexFunc(c.included, func(included *config) bool { return len(args) == 0 || included.label == value.KnownString(args[0]) })
	if i < 0 {
		return c.dir
	}
	return path.Dir(c.included[i].file)
}

func (c *config) findInParents(args []cty.Value) (cty.Value, error) {
	wanted := unitFile
	if len(args) > 0 {
		wanted = value.KnownString(args[0])
	}
	if wanted == "" {
		return value.Derive("find_in_parent_folders", args...), nil
	}
	for dir := path.Dir(c.dir); dir != "/"; dir = path.Dir(dir) {
		tree, name := c.Disk.Locate(path.Join(dir, wanted))
		if tree != nil && tree.IsDir(name) {
			return cty.StringVal(path.Join(dir, wanted)), nil
		}
		c.Disk.Note(tree, name)
		if tree != nil && tree.IsFile(name) {
			return cty.StringVal(path.Join(dir, wanted)), nil
		}
	}
	if len(args) > 1 {
		return args[1], nil
	}
	return cty.NilVal, fmt.Errorf("no folder above holds %s", wanted)
}

// named returns the absolute path in a function's first argument.
func (c *config) named(args []cty.Value) (string, error) {
	argument, err := first(args)
	if err != nil {
		return "", err
	}
	name, _ := value.String(argument)
	if value.MayBeAnything(argument) {
		return name, nil
	}
	return c.resolve(name), nil
}

func (c *config) readConfig(args []cty.Value) (cty.Value, error) {
	file, err := c.named(args)
	if err != nil {
		return cty.NilVal, err
	}
	if value.HasUnknownText(file) {
		return c.env.Files.Unseen("read_terragrunt_config", append([]cty.Value{cty.StringVal(file)}, args[1:]...)), nil
	}
	read := c.values.Get(file+" for "+c.original, func() cty.Value {
		includes := c.includes
		other := c.load(file, place{dir: path.Dir(file), original: c.original, given: c.given})
		c.includes = includes
		if other == nil {
			return value.Null()
		}
		return other.exposed()
	})
	switch {
	case !read.IsNull():
		return read, nil
	case len(args) > 1:
		return args[1], nil
	}
	return cty.NilVal, errors.New("the file cannot be read")
}

// readVarFile returns a variable file as JSON.
func (c *config) readVarFile(args []cty.Value) (cty.Value, error) {
	file, err := c.named(args)
	if err != nil {
		return cty.NilVal, err
	}
	if value.HasUnknownText(file) {
		return c.env.Files.Unseen("read_tfvars_file", []cty.Value{cty.StringVal(file)}), nil
	}
	other := c.open(file, c.place)
	if other == nil {
		return cty.NilVal, errors.New("the file cannot be read")
	}
	values := map[string]cty.Value{}
	for name := range other.body.Attributes {
		values[name] = other.env.Attribute(other.body, name)
	}
	return stdlib.JSONEncode(value.Settle(cty.ObjectVal(values)))
}

// command runs nothing. It gives an unknown that changes with the scripts and documents that it names.
func (c *config) command(args []cty.Value) (cty.Value, error) {
	inUnit := &funcs.Files{Disk: c.Disk, WorkDir: c.dir}
	return value.Derive("run_cmd", cty.TupleVal(args), inUnit.Named(cty.TupleVal(args)), c.env.Files.Named(cty.TupleVal(args))), nil
}

// decrypt gives an unknown that changes with the encrypted file.
func (c *config) decrypt(args []cty.Value) (cty.Value, error) {
	file, err := c.named(args)
	if err != nil {
		return cty.NilVal, err
	}
	text, _, err := c.env.Files.Text(cty.StringVal(file))
	if errors.Is(err, funcs.ErrUnseen) {
		return c.env.Files.Unseen("sops_decrypt_file", []cty.Value{cty.StringVal(file)}), nil
	}
	return value.Derive("sops_decrypt_file", cty.StringVal(string(text))).Mark(value.Sensitive{}), err
}
