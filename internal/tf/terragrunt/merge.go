package terragrunt

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// inputs lays the file's inputs over those of each include in turn, from the last to the first.
func (c *config) inputs() cty.Value {
	return c.memo.Get("inputs", func() cty.Value {
		merged := value.Expand(c.env.Attribute(c.body, "inputs"))
		layers := c.layers()
		for _, included := range slices.Backward(layers[:len(layers)-1]) {
			merged = merge(included.inputs(), merged, included.strategy == "deep")
		}
		return merged
	})
}

func (c *config) inputDefinitions() []expr.Definition {
	var definitions []expr.Definition
	for _, layer := range slices.Backward(c.layers()) {
		definitions = append(definitions, expr.DefinitionsOf(layer.body.Attributes["inputs"], layer.env)...)
	}
	return definitions
}

// merge lays one map over another. A deep merge goes into maps at every depth, and appends lists.
func merge(weaker, stronger cty.Value, deep bool) cty.Value {
	weaker, stronger = value.Expand(weaker), value.Expand(stronger)
	switch {
	case weaker.IsNull():
		return stronger
	case stronger.IsNull():
		return weaker
	case value.IsUnknown(weaker) || value.IsUnknown(stronger):
		return value.Derive("merge", weaker, stronger)
	case value.IsSequence(weaker) && value.IsSequence(stronger):
		var items []cty.Value
		for _, entry := range slices.Concat(value.Entries(weaker), value.Entries(stronger)) {
			items = append(items, entry.Value)
		}
		return cty.TupleVal(items)
	case !value.IsMapping(weaker) || !value.IsMapping(stronger):
		return stronger
	}
	merged := map[string]cty.Value{}
	for _, entry := range slices.Concat(value.Entries(weaker), value.Entries(stronger)) {
		key, _ := value.String(entry.Key)
		under, isShared := merged[key]
		merged[key] = entry.Value
		if deep && isShared && isCollection(under) {
			merged[key] = merge(under, entry.Value, deep)
		}
	}
	return cty.ObjectVal(merged)
}

func isCollection(v cty.Value) bool {
	return value.IsMapping(v) || value.IsSequence(v) || value.IsLazy(v)
}

// generates returns the generate blocks by name, whether they are written as blocks or as one attribute.
func (c *config) generates() cty.Value {
	return c.memo.Get("generate", func() cty.Value {
		byName := map[string]cty.Value{}
		for _, layer := range c.layers() {
			for _, entry := range value.Entries(value.Expand(layer.env.Attribute(layer.body, "generate"))) {
				byName[value.KnownString(entry.Key)] = entry.Value
			}
			for _, block := range layer.body.Blocks {
				if block.Type == "generate" {
					byName[labelOf(block)] = attributesOf(setting{block, layer})
				}
			}
		}
		return cty.ObjectVal(byName)
	})
}
