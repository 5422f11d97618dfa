package edit

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// HCL is a file in Terraform's own syntax.
type HCL struct {
	Text string
	Body *hclsyntax.Body
}

// IsHCL reports whether a file is in that syntax.
func IsHCL(name string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, path.Ext(name))
}

// ParseHCL reads a text.
func ParseHCL(text string) (*HCL, error) {
	file, faults := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if faults.HasErrors() {
		return nil, errors.New("the file is not in Terraform's own syntax")
	}
	return &HCL{text, file.Body.(*hclsyntax.Body)}, nil
}

// formatLike aligns an edited text as terraform fmt does, if the original was so aligned.
func formatLike(original, edited string) string {
	if string(hclwrite.Format([]byte(original))) != original {
		return edited
	}
	return string(hclwrite.Format([]byte(edited)))
}

// Over returns the splice that replaces a range.
func Over(at hcl.Range, text string) Splice { return Splice{at.Start.Byte, at.End.Byte, text} }

// Source returns the text of a range.
func (f *HCL) Source(at hcl.Range) string { return f.Text[at.Start.Byte:at.End.Byte] }

// BlockAt returns the block of the file that starts on a line.
func (f *HCL) BlockAt(line int) (*hclsyntax.Block, error) {
	for _, block := range f.Body.Blocks {
		if block.TypeRange.Start.Line == line {
			return block, nil
		}
	}
	return nil, ErrShape
}

// SpanOf returns the lines of a block.
func (f *HCL) SpanOf(block *hclsyntax.Block) Span {
	return f.lines(block.Range()).withComments(f.Text)
}

func (f *HCL) lines(at hcl.Range) Span {
	return Span{lineStart(f.Text, at.Start.Byte), nextLine(f.Text, at.End.Byte)}
}

// Literal writes a JSON tree as an expression.
func Literal(value any) (string, error) {
	if jsontree.HasUnknown(value) || jsontree.InDoubt(value) {
		return "", errors.New("the value is secret, or known only at apply")
	}
	var typed ctyjson.SimpleJSONValue
	if err := json.Unmarshal([]byte(jsontree.Format(value)), &typed); err != nil {
		return "", err
	}
	return string(hclwrite.TokensForValue(typed.Value).Bytes()), nil
}

// Replace puts a value in the place of an expression.
func (f *HCL) Replace(expression hclsyntax.Expression, value any) ([]Splice, error) {
	text, err := Literal(value)
	return []Splice{Over(expression.Range(), WithNewlinesOf(f.Text, text))}, err
}

// replaceAt gives another value to the one literal that holds the old, in what starts on a line at or after a column.
func (f *HCL) replaceAt(line, column int, old, value any) ([]Splice, error) {
	var within hclsyntax.Node
	var found []hclsyntax.Expression
	_ = hclsyntax.VisitAll(f.Body, func(node hclsyntax.Node) hcl.Diagnostics {
		start := node.Range().Start
		expression, isExpression := node.(hclsyntax.Expression)
		if within == nil && isExpression && start.Line == line && start.Column >= column {
			if _, isKey := node.(*hclsyntax.ObjectConsKeyExpr); !isKey && len(expression.Variables()) == 0 {
				within = node
			}
		}
		return nil
	})
	if within == nil {
		return nil, ErrShape
	}
	_ = hclsyntax.VisitAll(within, func(node hclsyntax.Node) hcl.Diagnostics {
		expression, isExpression := node.(hclsyntax.Expression)
		isPart := len(found) > 0 && found[len(found)-1].Range().Overlaps(node.Range())
		if isExpression && !isPart && isLiteralOf(expression, old) {
			found = append(found, expression)
		}
		return nil
	})
	if len(found) != 1 {
		return nil, ErrShape
	}
	return f.Replace(found[0], value)
}

func isLiteralOf(expression hclsyntax.Expression, want any) bool {
	switch expression := expression.(type) {
	case *hclsyntax.TemplateExpr:
		return expression.IsStringLiteral() && isLiteralOf(expression.Parts[0], want)
	case *hclsyntax.LiteralValueExpr:
		value := expression.Val
		if value.Type() == cty.String {
			return value.AsString() == TextOf(want)
		}
		return string(hclwrite.TokensForValue(value).Bytes()) == TextOf(want)
	}
	return false
}

// Set gives a block's argument a value, and adds the argument if need be.
func (f *HCL) Set(block *hclsyntax.Block, name string, value any) ([]Splice, error) {
	if attribute := block.Body.Attributes[name]; attribute != nil {
		return f.Replace(attribute.Expr, value)
	}
	text, err := Literal(value)
	if err != nil {
		return nil, err
	}
	indent := f.Text[lineStart(f.Text, block.TypeRange.Start.Byte):block.TypeRange.Start.Byte]
	line := indent + "  " + name + " = " + text + "\n"
	if block.OpenBraceRange.Start.Line == block.CloseBraceRange.Start.Line {
		inside := hcl.Range{Start: block.OpenBraceRange.End, End: block.CloseBraceRange.Start}
		if only := strings.TrimSpace(f.Source(inside)); only != "" {
			line = indent + "  " + only + "\n" + line
		}
		return []Splice{Over(inside, WithNewlinesOf(f.Text, "\n"+line+indent))}, nil
	}
	last := block.OpenBraceRange.End.Byte
	for _, attribute := range block.Body.Attributes {
		last = max(last, attribute.SrcRange.End.Byte)
	}
	return []Splice{insertLines(f.Text, nextLine(f.Text, last), line)}, nil
}

// Find returns the argument or the block at a path such as node_config.taint[1].effect, or nil.
func Find(block *hclsyntax.Block, field string) hclsyntax.Node {
	step, rest, isDeeper := strings.Cut(field, ".")
	name, index, _ := strings.Cut(strings.TrimSuffix(step, "]"), "[")
	if attribute := block.Body.Attributes[name]; attribute != nil && field == name {
		return attribute
	}
	skip, _ := strconv.Atoi(index)
	for _, inner := range block.Body.Blocks {
		switch {
		case inner.Type != name:
		case skip > 0:
			skip--
		case isDeeper:
			return Find(inner, rest)
		default:
			return inner
		}
	}
	return nil
}

// Remove deletes an argument or a block. The comments in and beside it stay, each on a line of its own.
func (f *HCL) Remove(node hclsyntax.Node) []Splice {
	at, lines := node.Range(), f.lines(node.Range())
	indent := f.Text[lines.Start:at.Start.Byte]
	if strings.TrimSpace(indent) != "" { // its block is on one line
		return []Splice{Over(at, "")}
	}
	tokens, _ := hclsyntax.LexConfig([]byte(f.Text[lines.Start:lines.End]), "", hcl.InitialPos)
	var comments strings.Builder
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			comments.WriteString(indent + strings.TrimRight(string(token.Bytes), "\r\n") + Newline(f.Text))
		}
	}
	return []Splice{{lines.Start, lines.End, comments.String()}}
}

// Rename gives an argument or a block another name.
func Rename(node hclsyntax.Node, name string) []Splice {
	if block, isBlock := node.(*hclsyntax.Block); isBlock {
		return []Splice{Over(block.TypeRange, name)}
	}
	return []Splice{Over(node.(*hclsyntax.Attribute).NameRange, name)}
}

// Add puts scalars into an argument that is written as a map.
func (f *HCL) Add(node hclsyntax.Node, values jsontree.Object) ([]Splice, error) {
	attribute, isAttribute := node.(*hclsyntax.Attribute)
	if !isAttribute {
		return nil, ErrShape
	}
	object, isObject := attribute.Expr.(*hclsyntax.ObjectConsExpr)
	if !isObject || len(object.Items) == 0 {
		return nil, ErrShape
	}
	first := object.Items[0].KeyExpr.Range().Start.Byte
	separator := ", "
	if indent := f.Text[lineStart(f.Text, first):first]; strings.TrimSpace(indent) == "" {
		separator = Newline(f.Text) + indent
	}
	var text strings.Builder
	for _, key := range jsontree.Keys(values) {
		name, _ := Literal(key) // it is a plain text
		value, err := Literal(values[key])
		if err != nil {
			return nil, err
		}
		text.WriteString(name + " = " + value + separator)
	}
	return []Splice{Insert(first, text.String())}, nil
}

// InsertAfter puts an empty line and some more after a block.
func (f *HCL) InsertAfter(block *hclsyntax.Block, lines string) Splice {
	return insertLines(f.Text, f.lines(block.Range()).End, "\n"+lines)
}

// Moved writes a moved block.
func Moved(from, to string) string {
	return "moved {\n  from = " + from + "\n  to   = " + to + "\n}\n"
}
