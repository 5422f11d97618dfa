package expr

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

func (e *Env) eval(expression hclsyntax.Expression) (cty.Value, error) {
	err := e.Meter.Charge(1, expression.Range())
	if err != nil {
		return cty.NilVal, err
	}
	e.Meter.depth++
	result, err := e.node(expression)
	e.Meter.depth--
	return result, err
}

func (e *Env) node(expression hclsyntax.Expression) (cty.Value, error) {
	switch node := expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return node.Val, e.Meter.weigh(node.Val, node.SrcRange)
	case *hclsyntax.ParenthesesExpr:
		return e.eval(node.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return e.eval(node.Wrapped)
	case *hclsyntax.TemplateExpr:
		return e.template(node)
	case *hclsyntax.TemplateJoinExpr:
		return e.templateLoop(node)
	case *hclsyntax.TupleConsExpr:
		items, err := e.evalAll(node.Exprs)
		return cty.TupleVal(items), err
	case *hclsyntax.ObjectConsExpr:
		return e.object(node)
	case *hclsyntax.ObjectConsKeyExpr:
		return e.objectKey(node)
	case *hclsyntax.ScopeTraversalExpr:
		return e.reference(node.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return e.relative(node)
	case *hclsyntax.IndexExpr:
		return e.indexed(node)
	case *hclsyntax.SplatExpr:
		return e.splat(node)
	case *hclsyntax.AnonSymbolExpr:
		return e.element(node).value, nil
	case *hclsyntax.ForExpr:
		return e.loop(node)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(node)
	case *hclsyntax.UnaryOpExpr:
		return e.operate(node.Op, node.SrcRange, node.Val)
	case *hclsyntax.BinaryOpExpr:
		return e.binary(node)
	case *hclsyntax.FunctionCallExpr:
		return e.call(node)
	}
	return cty.NilVal, errorAt(expression.Range(), "the expression is of a kind that is not known")
}

func (e *Env) evalAll(expressions []hclsyntax.Expression) ([]cty.Value, error) {
	values := make([]cty.Value, len(expressions))
	for i, expression := range expressions {
		var err error
		values[i], err = e.eval(expression)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// as converts a value that is not null to a primitive type. An unknown stays as it is.
func as(v cty.Value, wanted cty.Type, at hcl.Range) (cty.Value, error) {
	if value.IsUnknown(v) {
		return v, nil
	}
	if v.IsNull() {
		return cty.NilVal, errorAt(at, "a %s is required, and the value is null", wanted.FriendlyName())
	}
	converted, err := convert.Convert(v, wanted)
	if err != nil {
		return cty.NilVal, errorAt(at, "a %s is required", wanted.FriendlyName())
	}
	return converted, nil
}

func (e *Env) evalAs(expression hclsyntax.Expression, wanted cty.Type) (cty.Value, error) {
	result, err := e.eval(expression)
	if err != nil {
		return cty.NilVal, err
	}
	return as(result, wanted, expression.Range())
}

func (e *Env) template(node *hclsyntax.TemplateExpr) (cty.Value, error) {
	parts, err := e.evalAll(node.Parts)
	if err != nil {
		return cty.NilVal, err
	}
	return e.concatenate(parts, node.SrcRange)
}

func (e *Env) templateLoop(node *hclsyntax.TemplateJoinExpr) (cty.Value, error) {
	tuple, err := e.eval(node.Tuple)
	if err != nil || value.IsUnknown(tuple) {
		return tuple, err
	}
	tuple, marks := tuple.Unmark()
	text, err := e.concatenate(tuple.AsValueSlice(), node.Range())
	if err != nil {
		return cty.NilVal, err
	}
	return text.WithMarks(marks), nil
}

func (e *Env) concatenate(parts []cty.Value, at hcl.Range) (cty.Value, error) {
	var joined strings.Builder
	for _, part := range parts {
		converted, err := as(part, cty.String, at)
		if err != nil {
			return cty.NilVal, err
		}
		text, _ := value.String(converted)
		err = e.Meter.Charge(len(text)/16, at)
		if err != nil {
			return cty.NilVal, err
		}
		joined.WriteString(text)
	}
	return cty.StringVal(joined.String()).WithSameMarks(parts...), nil
}

func (e *Env) objectKey(node *hclsyntax.ObjectConsKeyExpr) (cty.Value, error) {
	name := hcl.ExprAsKeyword(node.Wrapped)
	if name != "" && !node.ForceNonLiteral {
		return cty.StringVal(name), nil
	}
	return e.eval(node.Wrapped)
}

func (e *Env) object(node *hclsyntax.ObjectConsExpr) (cty.Value, error) {
	attributes := make(map[string]cty.Value, len(node.Items))
	keys := make([]cty.Value, len(node.Items))
	for i, item := range node.Items {
		var err error
		keys[i], err = e.evalAs(item.KeyExpr, cty.String)
		if err != nil {
			return cty.NilVal, err
		}
		name, _ := value.String(keys[i])
		attributes[name], err = e.eval(item.ValueExpr)
		if err != nil {
			return cty.NilVal, err
		}
	}
	return withKeys(cty.ObjectVal(attributes), keys), nil
}

// withKeys makes an object unknown or sensitive if one of its keys is.
func withKeys(object cty.Value, keys []cty.Value) cty.Value {
	if cty.TupleVal(keys).HasMarkDeep(value.Sensitive{}) {
		object = object.Mark(value.Sensitive{})
	}
	if !value.IsKnown(cty.TupleVal(keys)) {
		return value.Derive("object", object)
	}
	return object
}
