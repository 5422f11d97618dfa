package expr

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// turn is what a for expression makes of one element that its condition lets through, or may.
type turn struct {
	env                   *Env
	condition, key, value cty.Value
}

func (e *Env) loop(node *hclsyntax.ForExpr) (cty.Value, error) {
	turns, certain, err := e.turns(node)
	if err != nil {
		return cty.NilVal, err
	}
	var conditions, keys, values []cty.Value
	for _, t := range turns {
		conditions, keys, values = append(conditions, t.condition), append(keys, t.key), append(values, t.value)
	}
	result := cty.TupleVal(values)
	err = e.Meter.weigh(result, node.SrcRange)
	switch {
	case err != nil:
		return cty.NilVal, err
	case !certain:
		return value.Derive("for", cty.TupleVal(conditions), cty.TupleVal(keys), result, cty.BoolVal(node.Group)), nil
	case node.KeyExpr == nil:
		return result.WithSameMarks(conditions...), nil
	}
	return objectOf(node, keys, values)
}

func objectOf(node *hclsyntax.ForExpr, keys, values []cty.Value) (cty.Value, error) {
	groups := map[string][]cty.Value{}
	for i, key := range keys {
		name, _ := value.String(key)
		if groups[name] != nil && !node.Group {
			return cty.NilVal, errorAt(node.KeyExpr.Range(), "two elements have the key %q", value.Show(key))
		}
		groups[name] = append(groups[name], values[i])
	}
	attributes := make(map[string]cty.Value, len(groups))
	for name, group := range groups {
		attributes[name] = group[0]
		if node.Group {
			attributes[name] = cty.TupleVal(group)
		}
	}
	return withKeys(cty.ObjectVal(attributes), keys), nil
}

// turns goes through the collection. They are not certain if it, or a condition, is unknown.
func (e *Env) turns(node *hclsyntax.ForExpr) (turns []turn, certain bool, err error) {
	collection, err := e.eval(node.CollExpr)
	if err != nil {
		return nil, false, err
	}
	collection = value.Expand(collection)
	entries := value.Entries(collection)
	certain = !value.IsUnknown(collection)
	if !certain {
		entries = []value.Entry{AnyEntry(collection)}
	} else if !value.IsMapping(collection) && !value.IsSequence(collection) {
		return nil, false, errorAt(node.CollExpr.Range(), "a for expression needs a collection, and this is null or a single value")
	}
	err = e.Meter.weigh(collection, node.SrcRange)
	if err != nil {
		return nil, false, err
	}
	for _, entry := range entries {
		t, err := e.turn(node, entry)
		if err != nil {
			return nil, false, err
		}
		if isFalse(t.condition) {
			continue
		}
		if value.IsUnknown(collection) {
			t.condition = value.Derive("any", collection, t.condition)
		}
		certain = certain && !value.IsUnknown(t.condition)
		turns = append(turns, t)
	}
	return turns, certain, nil
}

func (e *Env) turn(node *hclsyntax.ForExpr, entry value.Entry) (t turn, err error) {
	from := Definition{Expr: node.CollExpr, Env: e, Path: []cty.Value{entry.Key}}
	t = turn{env: e, condition: cty.True, key: value.Null()}
	if node.KeyVar != "" {
		t.env = t.env.Bind(node.KeyVar, entry.Key)
		t.env.from = from
	}
	t.env = t.env.Bind(node.ValVar, entry.Value)
	t.env.from = from
	if node.CondExpr != nil {
		t.condition, err = t.env.evalAs(node.CondExpr, cty.Bool)
		if err != nil || isFalse(t.condition) {
			return t, err
		}
	}
	if node.KeyExpr != nil {
		t.key, err = t.env.evalAs(node.KeyExpr, cty.String)
	}
	if err == nil {
		t.value, err = t.env.eval(node.ValExpr)
	}
	if err != nil && value.IsUnknown(t.condition) {
		// The condition may be there to keep this element out.
		t.key, t.value = value.Null(), t.env.failed(node.ValExpr, err)
		return t, nil
	}
	return t, err
}
