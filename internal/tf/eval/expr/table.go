package expr

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// Table makes a value.Object and a Definer of functions. Only Get is needed.
type Table struct {
	List  func() []string
	Get   func(name string) (cty.Value, bool)
	Where func(name string) ([]Definition, string)
}

// Names implements value.Object.
func (t Table) Names() ([]string, bool) {
	if t.List == nil {
		return nil, false
	}
	return t.List(), false
}

// Attribute implements value.Object.
func (t Table) Attribute(name string) (cty.Value, error) {
	attribute, found := t.Get(name)
	if !found {
		return cty.NilVal, fmt.Errorf("%s is not declared", name)
	}
	return attribute, nil
}

// Define implements Definer.
func (t Table) Define(name string) ([]Definition, string) {
	if t.Where == nil {
		return nil, ""
	}
	return t.Where(name)
}

// Attribute evaluates an attribute of a body, which is null if it is not written.
func (e *Env) Attribute(body *hclsyntax.Body, name string) cty.Value {
	if body.Attributes[name] == nil {
		return value.Null()
	}
	return e.Value(body.Attributes[name].Expr)
}

// DefinitionsOf returns the definition of an attribute, or none for a nil one.
func DefinitionsOf(attribute *hclsyntax.Attribute, env *Env) []Definition {
	if attribute == nil {
		return nil
	}
	return []Definition{DefinitionOf(attribute, env)}
}
