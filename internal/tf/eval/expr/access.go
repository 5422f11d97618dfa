package expr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

func (e *Env) reference(traversal hcl.Traversal) (cty.Value, error) {
	root, err := e.root(traversal)
	if err != nil {
		return cty.NilVal, err
	}
	return e.traverse(root, traversal[1:])
}

func (e *Env) root(traversal hcl.Traversal) (cty.Value, error) {
	bound := e.binding(traversal.RootName())
	if bound != nil {
		return bound.value, nil
	}
	root, err := e.Root(traversal.RootName())
	if err != nil {
		return cty.NilVal, errorAt(traversal.SourceRange(), "%v", err)
	}
	return root, nil
}

// keyOf returns the name or index that a step of a traversal takes.
func keyOf(step hcl.Traverser) cty.Value {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return cty.StringVal(step.Name)
	case hcl.TraverseIndex:
		return step.Key
	}
	return value.Null()
}

func (e *Env) traverse(v cty.Value, steps hcl.Traversal) (cty.Value, error) {
	for _, step := range steps {
		var err error
		v, err = e.index(v, keyOf(step), step.SourceRange())
		if err != nil {
			return cty.NilVal, err
		}
	}
	return v, nil
}

func (e *Env) relative(node *hclsyntax.RelativeTraversalExpr) (cty.Value, error) {
	source, err := e.eval(node.Source)
	if err != nil {
		return cty.NilVal, err
	}
	return e.traverse(source, node.Traversal)
}

func (e *Env) indexed(node *hclsyntax.IndexExpr) (cty.Value, error) {
	operands, err := e.evalAll([]hclsyntax.Expression{node.Collection, node.Key})
	if err != nil {
		return cty.NilVal, err
	}
	return e.index(operands[0], operands[1], node.BracketRange)
}

func (e *Env) index(collection, key cty.Value, at hcl.Range) (cty.Value, error) {
	if value.IsUnknown(collection) || value.IsUnknown(key) {
		e.noteChoice(key, collection, true)
		return value.Derive("index", collection, key), e.Meter.weigh(collection, at)
	}
	if collection.IsNull() {
		return cty.NilVal, errorAt(at, "the value is null, and has no %q", value.Show(key))
	}
	if value.IsSequence(collection) {
		item, diagnostics := hcl.Index(collection, key, &at)
		if diagnostics.HasErrors() {
			return cty.NilVal, errorAt(at, "the %s has no element %q", collection.Type().FriendlyName(), value.Show(key))
		}
		return item, nil
	}
	name, err := as(key, cty.String, at)
	if err != nil {
		return cty.NilVal, err
	}
	member, found := value.Member(collection, value.KnownString(name))
	if !found {
		return cty.NilVal, errorAt(at, "the value has no key or attribute %q", value.Show(key))
	}
	return member.WithSameMarks(key), nil
}

// noteChoice reports the keys of a map, or the strings of a list, that an unknown is compared with.
func (e *Env) noteChoice(unknown, collection cty.Value, exhaustive bool) {
	if e.OnChoice == nil || !value.IsUnknown(unknown) {
		return
	}
	var choices []string
	for _, entry := range value.Entries(value.Expand(collection)) {
		choice := value.KnownString(entry.Key)
		if value.IsSequence(collection) {
			choice = value.KnownString(entry.Value)
		}
		if choice != "" && !entry.Key.HasMark(value.Sensitive{}) {
			choices = append(choices, choice)
		}
	}
	e.OnChoice(unknown, choices, exhaustive)
}

func (e *Env) element(symbol *hclsyntax.AnonSymbolExpr) *Env {
	for e.symbol != symbol {
		e = e.outer
	}
	return e
}

func (e *Env) bindElement(node *hclsyntax.SplatExpr, item cty.Value, path ...cty.Value) *Env {
	return &Env{Context: e.Context, outer: e, symbol: node.Item, value: item, from: Definition{Expr: node.Source, Env: e, Path: path}}
}

func (e *Env) splat(node *hclsyntax.SplatExpr) (cty.Value, error) {
	source, err := e.eval(node.Source)
	switch {
	case err != nil:
		return cty.NilVal, err
	case source.IsNull():
		return cty.EmptyTupleVal, nil
	case value.MayBeAnything(source):
		return value.Derive("splat", e.bindElement(node, AnyEntry(source).Value).Value(node.Each)), nil
	case !value.IsSequence(source):
		source = cty.TupleVal([]cty.Value{source})
	}
	var items []cty.Value
	for _, entry := range value.Entries(source) {
		item, err := e.bindElement(node, entry.Value).eval(node.Each)
		if err != nil {
			return cty.NilVal, err
		}
		items = append(items, item)
	}
	if !source.Type().IsTupleType() && len(items) > 0 && cty.CanListVal(items) {
		return cty.ListVal(items), nil
	}
	return cty.TupleVal(items), nil
}
