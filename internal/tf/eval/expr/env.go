// Package expr evaluates HCL expressions over the values of package value, and traces a result back to
// the places where it is written.
//
// HCL's own evaluator wants every name's value in advance, and cannot say what an unknown came from. This
// one asks for names as it meets them, and leaves operators, conversions and indexing to HCL and cty.
package expr

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// Context is what the expressions of one module instance or one file share.
type Context struct {
	// Root returns the value of a reference's first name.
	Root func(name string) (cty.Value, error)
	// Functions go over Terraform's own.
	Functions map[string]funcs.Func
	Files     *funcs.Files
	Meter     *Meter
	// Foreign means that the source is outside the repository, where the user edits nothing.
	Foreign bool
	// OnError, if set, is told why an expression fails.
	OnError func(*Error)
	// OnChoice, if set, is told of the known strings that an unknown one is looked up among. They are
	// exhaustive if any other makes the expression fail.
	OnChoice func(unknown cty.Value, choices []string, exhaustive bool)

	// traced holds what tracing has evaluated, since each instance of a for_each leads back to the same large expressions.
	traced map[site]*evaluated
}

// Env is a context, and the names that the expressions around a place have bound.
type Env struct {
	*Context
	outer *Env
	name  string
	// symbol is set in place of name for the element of a splat.
	symbol *hclsyntax.AnonSymbolExpr
	value  cty.Value
	// from is the element that the name stands for. With isPair it holds a key and a value, as each does.
	from   Definition
	isPair bool
}

// Env returns the context with nothing bound.
func (c *Context) Env() *Env { return &Env{Context: c} }

// Bind adds a name.
func (e *Env) Bind(name string, v cty.Value) *Env {
	return &Env{Context: e.Context, outer: e, name: name, value: v}
}

// BindPair adds a name for one element of a for_each, which has a key and a value.
func (e *Env) BindPair(name string, entry value.Entry, collection hclsyntax.Expression) *Env {
	bound := e.Bind(name, cty.ObjectVal(map[string]cty.Value{"key": entry.Key, "value": entry.Value}))
	bound.from, bound.isPair = Definition{Expr: collection, Env: e, Path: []cty.Value{entry.Key}}, true
	return bound
}

func (e *Env) binding(name string) *Env {
	for ; e != nil; e = e.outer {
		if e.name == name {
			return e
		}
	}
	return nil
}

// AnyEntry stands for each element of an unknown collection.
func AnyEntry(collection cty.Value) value.Entry {
	return value.Entry{Key: value.Derive("key", collection), Value: value.Derive("value", collection)}
}

// Error is why Terraform would refuse an expression.
type Error struct {
	At      hcl.Range
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorAt(at hcl.Range, format string, args ...any) error {
	return &Error{At: at, Message: fmt.Sprintf(format, args...)}
}

// Value evaluates an expression and never fails. What Terraform would refuse is reported, and is unknown.
func (e *Env) Value(expression hclsyntax.Expression) cty.Value {
	result, err := e.Try(expression)
	if err == nil {
		return result
	}
	failure, isFailure := errors.AsType[*Error](err)
	if isFailure && e.OnError != nil {
		e.OnError(failure)
	}
	return e.failed(expression, err)
}

// Try evaluates an expression, and reports nothing.
func (e *Env) Try(expression hclsyntax.Expression) (result cty.Value, err error) {
	depth := e.Meter.depth
	// cty reports misuse, such as a set of values that differ in type, by panicking.
	defer func() {
		if recover() != nil {
			e.Meter.depth = depth
			result, err = cty.NilVal, errorAt(expression.Range(), "the expression cannot be evaluated")
		}
	}()
	result, err = e.eval(expression)
	if err != nil {
		return cty.NilVal, err
	}
	return result, e.Meter.weigh(result, expression.Range())
}

// failed returns the unknown for an expression that fails. The fault may be this package's own, so the
// fingerprint still holds all that the expression reads.
func (e *Env) failed(expression hclsyntax.Expression, err error) cty.Value {
	var inputs []cty.Value
	for _, reference := range expression.Variables() {
		input, err := e.reference(reference)
		if err == nil {
			inputs = append(inputs, input)
		}
	}
	_ = hclsyntax.VisitAll(expression, func(node hclsyntax.Node) hcl.Diagnostics {
		literal, isLiteral := node.(*hclsyntax.LiteralValueExpr)
		if isLiteral {
			inputs = append(inputs, literal.Val)
		}
		return nil
	})
	if e.Meter.weigh(cty.TupleVal(inputs), expression.Range()) != nil {
		return value.Derive("limit")
	}
	return value.Derive(err.Error(), inputs...)
}

// Memo holds named values, each of which is worked out once.
type Memo map[string]cty.Value

// Get returns a value. Inside a cycle it is unknown.
func (m Memo) Get(name string, compute func() cty.Value) cty.Value {
	known, found := m[name]
	if !found {
		m[name] = cty.NilVal
		known = compute()
		m[name] = known
	}
	if known.Type() == cty.NilType {
		return value.Derive("cycle through " + name)
	}
	return known
}
