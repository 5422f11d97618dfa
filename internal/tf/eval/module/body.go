package module

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// metaArguments are Terraform's own, and no provider sees them.
var metaArguments = []string{"connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"}

// body is the content of a resource or of a nested block, whose parts are evaluated on demand.
type body struct {
	*hclsyntax.Body
	env *expr.Env
	// at is where it starts, and isTop means that it is a top-level block's.
	at    hcl.Range
	isTop bool
	// from is the element of a dynamic block's for_each that it stands for, if any.
	from   *expr.Definition
	values expr.Memo
}

func newBody(content *hclsyntax.Body, env *expr.Env, at hcl.Range) *body {
	return &body{Body: content, env: env, at: at, values: expr.Memo{}}
}

func (i *instance) body() *body {
	b := newBody(i.Body, i.env, i.TypeRange)
	b.isTop = true
	return b
}

// written lists its attributes and the types of its nested blocks.
func (b *body) written() []string {
	names := slices.Collect(maps.Keys(b.Attributes))
	for _, nested := range b.Blocks {
		names = append(names, nestedType(nested))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return b.isTop && slices.Contains(metaArguments, name) })
}

// nested returns the blocks of one type. Where a dynamic block's collection is unknown, it returns a
// value that stands for them all instead.
func (b *body) nested(name string) (blocks []*body, unknown *cty.Value) {
	var open []cty.Value
	for _, nested := range b.Blocks {
		if nestedType(nested) != name {
			continue
		}
		each := nested.Body.Attributes["for_each"]
		if nested.Type == name || each == nil {
			blocks = append(blocks, newBody(nested.Body, b.env, nested.TypeRange))
			continue
		}
		collection := value.Expand(b.env.Value(each.Expr))
		entries := value.Entries(collection)
		if value.IsUnknown(collection) {
			entries, open = []value.Entry{expr.AnyEntry(collection)}, append(open, collection)
		}
		blocks = append(blocks, b.repeated(nested, each, entries)...)
	}
	if open == nil {
		return blocks, nil
	}
	for _, block := range blocks {
		open = append(open, block.whole())
	}
	return nil, new(value.Derive("blocks", open...))
}

func (b *body) repeated(dynamic *hclsyntax.Block, each *hclsyntax.Attribute, entries []value.Entry) []*body {
	iterator := dynamic.Labels[0]
	named := dynamic.Body.Attributes["iterator"]
	if named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	if b.env.Meter.Charge(instanceSteps*len(entries), dynamic.TypeRange) != nil {
		return nil
	}
	var blocks []*body
	for _, content := range syntax.BlocksOf(dynamic.Body, "content") {
		for _, entry := range entries {
			block := newBody(content.Body, b.env.BindPair(iterator, entry, each.Expr), dynamic.TypeRange)
			block.from = new(expr.DefinitionOf(each, b.env).Below(entry.Key))
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// member evaluates an attribute, or the blocks of one type as a list. It is null if neither is written.
func (b *body) member(name string) cty.Value {
	if b.isTop && slices.Contains(metaArguments, name) {
		return value.Null()
	}
	return b.values.Get(name, func() cty.Value {
		if b.Attributes[name] != nil {
			return b.env.Attribute(b.Body, name)
		}
		blocks, unknown := b.nested(name)
		if unknown != nil {
			return *unknown
		}
		if len(blocks) == 0 {
			return value.Null()
		}
		items := make([]cty.Value, len(blocks))
		for i, block := range blocks {
			items[i] = value.Lazy(block)
		}
		return cty.TupleVal(items)
	})
}

// noteForms records how each name is written, in this body and in those nested in it.
func (b *body) noteForms(path string, forms map[string]tfconfig.Form) {
	for _, name := range b.written() {
		at, attribute := jsontree.Join(path, name), b.Attributes[name]
		switch {
		case strings.HasSuffix(b.at.Filename, ".json"):
			forms[at] = tfconfig.AsJSON
		case attribute != nil:
			forms[at] = tfconfig.AsArgument
		default:
			forms[at] = tfconfig.AsBlock
		}
		if attribute != nil || value.IsUnknown(b.member(name)) {
			continue
		}
		for n, entry := range value.Entries(b.member(name)) {
			value.ObjectIn(entry.Value).(*body).noteForms(at+"["+strconv.Itoa(n)+"]", forms)
		}
	}
}

// whole evaluates all that is written and not null, but for some names.
func (b *body) whole(except ...string) cty.Value {
	members := map[string]cty.Value{}
	for _, name := range b.written() {
		if !slices.Contains(except, name) && !b.member(name).IsNull() {
			members[name] = b.member(name)
		}
	}
	return cty.ObjectVal(members)
}

// Names implements value.Object.
func (b *body) Names() ([]string, bool) { return b.written(), true }

// Attribute implements value.Object. The provider fills in what a nested block leaves out.
func (b *body) Attribute(name string) (cty.Value, error) {
	member := b.member(name)
	if isLeftToProvider(member) {
		return value.Derive("computed "+name, b.whole()), nil
	}
	return member, nil
}

// isLeftToProvider reports whether an argument is as good as unset. Modules pass "" to have a value chosen for them.
func isLeftToProvider(argument cty.Value) bool {
	text, isString := value.String(argument)
	return argument.IsNull() || isString && text == ""
}

// Define implements expr.Definer.
func (b *body) Define(name string) ([]expr.Definition, string) {
	return expr.DefinitionsOf(b.Attributes[name], b.env), ""
}
