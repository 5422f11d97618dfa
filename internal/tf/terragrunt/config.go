package terragrunt

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// config is one file, as it is evaluated for one unit. Its paths are absolute.
type config struct {
	*reader
	place
	file   string
	body   *hclsyntax.Body
	locals hclsyntax.Attributes
	env    *expr.Env
	memo   expr.Memo
	// includer is the file that includes it, or nil. strategy and label are those of that include block.
	includer        *config
	label, strategy string
	included        []*config
}

// place is whom a file is evaluated for.
type place struct {
	// dir is get_terragrunt_dir(), and original get_original_terragrunt_dir().
	dir, original string
	// given is what a stack gives the unit as values, or nil.
	given *expr.Definition
}

// open parses a file, but not what it includes. It returns nil for one that cannot be read.
func (r *reader) open(file string, at place) *config {
	tree, name := r.Disk.Locate(file)
	if tree == nil {
		return nil
	}
	r.Disk.Note(tree, name)
	if !tree.IsFile(name) {
		return nil
	}
	parsed, fault := r.loader.Store.File(tree, name)
	if fault != nil {
		r.fault = cmp.Or(r.fault, fault)
		return nil
	}
	c := &config{reader: r, place: at, file: file, body: parsed.Body, locals: hclsyntax.Attributes{}, memo: expr.Memo{}}
	for _, block := range syntax.BlocksOf(c.body, "locals") {
		maps.Copy(c.locals, block.Body.Attributes)
	}
	context := &expr.Context{
		Root: c.namespace, Functions: c.functions(), Meter: r.Meter, Foreign: tree != r.tree,
		Files: &funcs.Files{Disk: r.Disk, WorkDir: path.Dir(file)},
	}
	c.env = context.Env()
	return c
}

// load is open for a file with its includes.
func (r *reader) load(file string, at place) *config {
	c := r.open(file, at)
	if c == nil {
		return nil
	}
	for _, block := range syntax.BlocksOf(c.body, "include") {
		file := c.resolve(value.KnownString(c.env.Attribute(block.Body, "path")))
		included := r.open(file, at)
		if included == nil {
			r.fault = cmp.Or(r.fault, syntax.Faultf(block.TypeRange, "the file to include cannot be found"))
			continue
		}
		included.includer, included.label = c, labelOf(block)
		included.strategy = value.KnownString(c.env.Attribute(block.Body, "merge_strategy"))
		c.included = append(c.included, included)
		_, name := r.Disk.Locate(file)
		r.includes = append(r.includes, name)
	}
	// The locals that the paths needed were worked out before any include was known.
	clear(c.memo)
	return c
}

func labelOf(block *hclsyntax.Block) string {
	if len(block.Labels) == 0 {
		return ""
	}
	return block.Labels[0]
}

// resolve makes a path absolute as Terragrunt's own settings and functions do: from the unit.
func (c *config) resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(c.dir, name)
}

// layers returns the files that are merged into one configuration, the weakest first.
func (c *config) layers() []*config {
	merged := slices.DeleteFunc(slices.Clone(c.included), func(included *config) bool { return included.strategy == "no_merge" })
	return append(merged, c)
}

// setting is a block, and the file that it stands in.
type setting struct {
	*hclsyntax.Block
	in *config
}

func (c *config) settings(blockType string) []setting {
	var all []setting
	for _, layer := range c.layers() {
		for _, block := range syntax.BlocksOf(layer.body, blockType) {
			all = append(all, setting{block, layer})
		}
	}
	return all
}

func (s setting) get(name string) cty.Value { return s.in.env.Attribute(s.Body, name) }

// strongest returns the last of some blocks that states an attribute.
func strongest(settings []setting, name string) (setting, bool) {
	for _, s := range slices.Backward(settings) {
		if s.Body.Attributes[name] != nil {
			return s, true
		}
	}
	return setting{}, false
}

// stated evaluates an attribute where it is strongest. It is null where none of the blocks states it.
func stated(settings []setting, name string) cty.Value {
	s, found := strongest(settings, name)
	if !found {
		return value.Null()
	}
	return s.get(name)
}

func labelled(settings []setting, label string) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return labelOf(s.Block) != label })
}

func labelsOf(settings []setting) []string {
	var labels []string
	for _, s := range settings {
		if !slices.Contains(labels, labelOf(s.Block)) {
			labels = append(labels, labelOf(s.Block))
		}
	}
	return labels
}

func (c *config) namespace(name string) (cty.Value, error) {
	switch name {
	case "local":
		return c.localTable(), nil
	case "include":
		return c.includeTable(), nil
	case "dependency":
		return c.blockTable("dependency", dependencyOf), nil
	case "feature":
		return c.blockTable("feature", featureOf), nil
	case "values":
		return c.givenValues(), nil
	}
	return cty.NilVal, errors.New("there is nothing named " + name)
}

func (c *config) localTable() cty.Value {
	return value.Lazy(expr.Table{
		List: func() []string { return slices.Sorted(maps.Keys(c.locals)) },
		Get: func(name string) (cty.Value, bool) {
			if c.locals[name] == nil {
				return cty.NilVal, false
			}
			return c.memo.Get("local."+name, func() cty.Value { return c.env.Value(c.locals[name].Expr) }), true
		},
		Where: func(name string) ([]expr.Definition, string) {
			return expr.DefinitionsOf(c.locals[name], c.env), "local." + name
		},
	})
}

func (c *config) includeTable() cty.Value {
	exposed := map[string]cty.Value{}
	for _, included := range c.included {
		if included.label == "" {
			return included.exposed()
		}
		exposed[included.label] = included.exposed()
	}
	return cty.ObjectVal(exposed)
}

// blockTable holds the labelled blocks of a type. An included file sees those of its includer too.
func (c *config) blockTable(blockType string, valueOf func([]setting) cty.Value) cty.Value {
	all := c.settings(blockType)
	if c.includer != nil {
		all = append(all, c.includer.settings(blockType)...)
	}
	return value.Lazy(expr.Table{
		List: func() []string { return labelsOf(all) },
		Get: func(label string) (cty.Value, bool) {
			blocks := labelled(all, label)
			if len(blocks) == 0 {
				return cty.NilVal, false
			}
			return c.memo.Get(blockType+"."+label, func() cty.Value { return valueOf(blocks) }), true
		},
	})
}

func featureOf(blocks []setting) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"value": stated(blocks, "default")})
}

// dependencyOf uses mock outputs only where Terragrunt would for a dependency that has been applied.
func dependencyOf(blocks []setting) cty.Value {
	mocks := func() cty.Value { return stated(blocks, "mock_outputs") }
	outputs := func() cty.Value {
		isSkipped := value.Same(stated(blocks, "skip_outputs"), cty.True) || value.Same(stated(blocks, "enabled"), cty.False)
		at, hasPath := strongest(blocks, "config_path")
		if isSkipped || !hasPath {
			return mocks()
		}
		dir, _ := value.String(at.get("config_path"))
		if path.Base(dir) == unitFile {
			dir = path.Dir(dir)
		}
		applied := at.in.outputsOf(at.in.resolve(dir))
		strategy := value.KnownString(stated(blocks, "mock_outputs_merge_strategy_with_state"))
		if strategy == "" && value.Same(stated(blocks, "mock_outputs_merge_with_state"), cty.True) {
			strategy = "shallow"
		}
		if strategy == "" || strategy == "no_merge" || value.IsUnknown(applied) {
			return applied
		}
		return value.Lazy(expr.Table{Get: func(name string) (cty.Value, bool) {
			output, found := value.Member(applied, name)
			if found {
				return output, true
			}
			return value.Member(mocks(), name)
		}})
	}
	return value.Lazy(expr.Table{
		List: func() []string { return []string{"outputs"} },
		Get: func(name string) (cty.Value, bool) {
			if name == "outputs" {
				return outputs(), true
			}
			return stated(blocks, name), true
		},
	})
}

// givenValues returns what a stack gives the unit, or else what terragrunt.values.hcl holds.
func (c *config) givenValues() cty.Value {
	given := c.given
	if given == nil {
		file := c.open(path.Join(c.original, "terragrunt.values.hcl"), c.place)
		if file == nil {
			return value.Derive("values")
		}
		return file.exposed()
	}
	whole := c.memo.Get("values", func() cty.Value { return given.Env.Value(given.Expr) })
	if !value.IsMapping(whole) {
		return whole
	}
	return value.Lazy(expr.Table{
		List: func() []string { return keysOf(whole) },
		Get:  func(name string) (cty.Value, bool) { return value.Member(whole, name) },
		Where: func(name string) ([]expr.Definition, string) {
			return []expr.Definition{given.Below(cty.StringVal(name))}, "values." + name
		},
	})
}

func keysOf(mapping cty.Value) []string {
	var keys []string
	for _, entry := range value.Entries(mapping) {
		keys = append(keys, value.KnownString(entry.Key))
	}
	return keys
}

// exposed is the file as read_terragrunt_config and an exposed include give it.
func (c *config) exposed() cty.Value {
	get := func(name string) (cty.Value, bool) {
		switch name {
		case "locals":
			return c.localTable(), true
		case "inputs":
			return c.inputs(), true
		case "dependency":
			return c.blockTable(name, dependencyOf), true
		case "feature":
			return c.blockTable(name, featureOf), true
		case "generate":
			return c.generates(), true
		}
		blocks := c.settings(name)
		if len(blocks) > 0 {
			return attributesOf(blocks[len(blocks)-1]), true
		}
		return c.memo.Get(name, func() cty.Value { return c.env.Attribute(c.body, name) }), c.body.Attributes[name] != nil
	}
	where := func(name string) ([]expr.Definition, string) {
		if name == "inputs" {
			return c.inputDefinitions(), ""
		}
		return expr.DefinitionsOf(c.body.Attributes[name], c.env), ""
	}
	return value.Lazy(expr.Table{List: func() []string { return []string{"inputs", "locals"} }, Get: get, Where: where})
}

func attributesOf(s setting) cty.Value {
	return value.Lazy(expr.Table{
		List: func() []string { return slices.Sorted(maps.Keys(s.Body.Attributes)) },
		Get:  func(name string) (cty.Value, bool) { return s.get(name), s.Body.Attributes[name] != nil },
	})
}
