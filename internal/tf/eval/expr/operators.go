package expr

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

func isBool(v cty.Value, want bool) bool {
	v, _ = v.Unmark()
	return v.RawEquals(cty.BoolVal(want))
}

func isFalse(v cty.Value) bool { return isBool(v, false) }

func symbolOf(operation *hclsyntax.Operation) string {
	return map[*hclsyntax.Operation]string{
		hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
		hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
		hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
		hclsyntax.OpNegate: "negate",
	}[operation]
}

func (e *Env) binary(node *hclsyntax.BinaryOpExpr) (cty.Value, error) {
	switch node.Op {
	case hclsyntax.OpLogicalOr:
		return e.logical(node, true)
	case hclsyntax.OpLogicalAnd:
		return e.logical(node, false)
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		return e.equality(node)
	}
	return e.operate(node.Op, node.SrcRange, node.LHS, node.RHS)
}

func (e *Env) operate(operation *hclsyntax.Operation, at hcl.Range, expressions ...hclsyntax.Expression) (cty.Value, error) {
	operands := make([]cty.Value, len(expressions))
	for i, expression := range expressions {
		var err error
		operands[i], err = e.evalAs(expression, operation.Impl.Params()[i].Type)
		if err == nil {
			err = e.Meter.weigh(operands[i], at)
		}
		if err != nil {
			return cty.NilVal, err
		}
	}
	if value.IsUnknown(operands[0]) || value.IsUnknown(operands[len(operands)-1]) {
		return value.Derive(symbolOf(operation), operands...), nil
	}
	result, err := operation.Impl.Call(operands)
	if err != nil {
		return cty.NilVal, errorAt(at, "the operator %s cannot be applied to these values", symbolOf(operation))
	}
	return result, e.Meter.weigh(result, at)
}

// logical is && or ||. An operand that is decisive settles it, even if the other fails.
func (e *Env) logical(node *hclsyntax.BinaryOpExpr, decisive bool) (cty.Value, error) {
	left, leftErr := e.evalAs(node.LHS, cty.Bool)
	if leftErr == nil && isBool(left, decisive) {
		return left, nil
	}
	right, rightErr := e.evalAs(node.RHS, cty.Bool)
	switch {
	case rightErr == nil && isBool(right, decisive):
		return right, nil
	case leftErr != nil:
		return cty.NilVal, leftErr
	case !value.IsUnknown(left) && rightErr != nil:
		return cty.NilVal, rightErr
	case !value.IsUnknown(left):
		return right.WithSameMarks(left), nil
	case rightErr != nil:
		right = e.failed(node.RHS, rightErr)
	}
	return value.Derive(symbolOf(node.Op), left, right), nil
}

func (e *Env) equality(node *hclsyntax.BinaryOpExpr) (cty.Value, error) {
	operands, err := e.evalAll([]hclsyntax.Expression{node.LHS, node.RHS})
	if err != nil {
		return cty.NilVal, err
	}
	e.noteChoice(operands[0], cty.TupleVal(operands[1:]), false)
	e.noteChoice(operands[1], cty.TupleVal(operands[:1]), false)
	equal := funcs.Equal(operands[0], operands[1])
	switch {
	case node.Op == hclsyntax.OpEqual:
		return equal, nil
	case value.IsUnknown(equal):
		return value.Derive("!", equal), nil
	}
	return equal.Not(), nil
}

func (e *Env) conditional(node *hclsyntax.ConditionalExpr) (cty.Value, error) {
	condition, err := e.evalAs(node.Condition, cty.Bool)
	if err != nil {
		return cty.NilVal, err
	}
	if value.IsUnknown(condition) {
		branches := []cty.Value{e.orFailed(node.TrueResult), e.orFailed(node.FalseResult)}
		err = e.Meter.weigh(cty.TupleVal(branches), node.SrcRange)
		if err != nil {
			return cty.NilVal, err
		}
		return either(condition, branches[0], branches[1]), nil
	}
	taken, other := node.TrueResult, node.FalseResult
	if isFalse(condition) {
		taken, other = other, taken
	}
	result, err := e.eval(taken)
	if err != nil {
		return cty.NilVal, err
	}
	// The other branch counts only for its type.
	alternative, err := e.eval(other)
	if errors.Is(err, errStopped) {
		return cty.NilVal, err
	}
	if err == nil {
		result, err = funcs.Unified(result, alternative)
		if err != nil {
			return cty.NilVal, errorAt(node.SrcRange, "the two results of the conditional have no type in common")
		}
	}
	if condition.HasMark(value.Sensitive{}) {
		result = result.Mark(value.Sensitive{})
	}
	return result, nil
}

func (e *Env) orFailed(expression hclsyntax.Expression) cty.Value {
	result, err := e.eval(expression)
	if err != nil {
		return e.failed(expression, err)
	}
	return result
}

// either is a conditional whose condition is unknown. What the branches have in common stays known.
func either(condition, a, b cty.Value) cty.Value {
	if value.Same(a, b) {
		return a.WithSameMarks(b)
	}
	entries, others := value.Entries(a), value.Entries(b)
	attributes := map[string]cty.Value{}
	for _, entry := range entries {
		other, found := value.Member(b, value.KnownString(entry.Key))
		if found && value.IsMapping(a) {
			attributes[value.KnownString(entry.Key)] = either(condition, entry.Value, other)
		}
	}
	haveSameKeys := len(attributes) > 0 && len(attributes) == len(entries) && len(entries) == len(others)
	if haveSameKeys {
		return cty.ObjectVal(attributes).WithSameMarks(a, b)
	}
	if isText(a) && isText(b) {
		return value.Unknown(value.Text, "?", condition, a, b)
	}
	return value.Derive("?", condition, a, b)
}

func isText(v cty.Value) bool {
	text, _ := value.String(v)
	return text != "" && !value.MayBeAnything(v)
}
