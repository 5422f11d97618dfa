package syntax

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// CheckBlock holds a block to a table.
func CheckBlock(table *settings.Table, b *hclsyntax.Block, place func(hcl.Range) plan.Position) settings.Gaps {
	return CheckBody(table, &hclsyntax.Body{Blocks: hclsyntax.Blocks{b}}, place)
}

// CheckBody holds the names in a body to a table. An attribute that is no literal counts as set.
func CheckBody(table *settings.Table, body *hclsyntax.Body, place func(hcl.Range) plan.Position) settings.Gaps {
	ranges := map[string]hcl.Range{}
	return table.Check(namesIn(body, "", ranges), "", func(field string) plan.Position { return place(ranges[field]) })
}

func namesIn(body *hclsyntax.Body, path string, ranges map[string]hcl.Range) jsontree.Object {
	names := jsontree.Object{}
	for name, attribute := range body.Attributes {
		names[name], ranges[jsontree.Join(path, name)] = literalOf(attribute.Expr), attribute.NameRange
	}
	for _, nested := range body.Blocks {
		field := jsontree.Join(path, nested.Type)
		earlier, _ := names[nested.Type].([]any)
		ranges[field] = nested.TypeRange
		names[nested.Type] = append(earlier, namesIn(nested.Body, fmt.Sprintf("%s[%d]", field, len(earlier)), ranges))
	}
	return names
}

func literalOf(expression hclsyntax.Expression) any {
	if template, isText := expression.(*hclsyntax.TemplateExpr); isText && template.IsStringLiteral() {
		expression = template.Parts[0]
	}
	literal, isLiteral := expression.(*hclsyntax.LiteralValueExpr)
	switch {
	case !isLiteral:
		return true
	case literal.Val.IsNull():
		return nil
	case literal.Val.Type() == cty.String:
		return literal.Val.AsString()
	}
	return !literal.Val.RawEquals(cty.False)
}
