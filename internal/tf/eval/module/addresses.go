package module

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// attributeStep is a name in an address, as opposed to a key in brackets.
type attributeStep string

// stepsOf takes an address apart without looking up what it names.
func stepsOf(expression hclsyntax.Expression, env *expr.Env) []any {
	var steps []any
	var traversal hcl.Traversal
	switch e := expression.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		return stepsOf(e.Wrapped, env)
	case *hclsyntax.TemplateWrapExpr:
		return stepsOf(e.Wrapped, env)
	case *hclsyntax.IndexExpr:
		return append(stepsOf(e.Collection, env), value.ToTree(env.Value(e.Key)))
	case *hclsyntax.RelativeTraversalExpr:
		steps, traversal = stepsOf(e.Source, env), e.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		traversal = e.Traversal
	case *hclsyntax.TemplateExpr: // Terraform 0.11 quoted them
		for name := range strings.SplitSeq(value.KnownString(env.Value(e)), ".") {
			steps = append(steps, attributeStep(name))
		}
	}
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseIndex:
			steps = append(steps, value.ToTree(step.Key))
		case hcl.TraverseRoot:
			steps = append(steps, attributeStep(step.Name))
		case hcl.TraverseAttr:
			steps = append(steps, attributeStep(step.Name))
		}
	}
	return steps
}

func addressOf(steps []any) string {
	var text strings.Builder
	for _, step := range steps {
		name, isName := step.(attributeStep)
		if isName {
			text.WriteString("." + string(name))
		} else {
			text.WriteString("[" + jsontree.Format(step) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// addressIn reads an attribute of a moved, removed or import block.
func (s *scope) addressIn(b *block, name string, env *expr.Env) string {
	if b.Body.Attributes[name] == nil {
		return ""
	}
	return s.prefix + addressOf(stepsOf(b.Body.Attributes[name].Expr, env))
}
