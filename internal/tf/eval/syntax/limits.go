package syntax

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// HCL's parser recurses on brackets and operators, and cannot survive running out of stack.
const (
	maxNesting   = 100
	maxOperators = 5000
)

// mayBeDeep spares most files a second lexing, which would take as long as parsing them.
func mayBeDeep(text []byte) bool {
	depth, marks := 0, 0
	for _, char := range text {
		switch char {
		case '(', '[', '{':
			depth, marks = depth+1, marks+1
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case '!', '-', '+', '*', '/', '%', '?', '&', '|', '.', '<', '>', '=':
			marks++
		}
		if depth >= maxNesting || marks > maxOperators {
			return true
		}
	}
	return false
}

func checkDepth(tokens hclsyntax.Tokens) *tfconfig.Fault {
	// operators counts those of the expressions that are open, and open holds the count at each bracket.
	operators, open := 0, []int{0}
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			operators++
			open = append(open, operators)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			operators, open = open[len(open)-1], open[:max(len(open)-1, 1)]
			if token.Type == hclsyntax.TokenCBrace {
				operators--
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			operators = open[len(open)-1]
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenDot, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			operators++
		}
		if len(open) > maxNesting || operators > maxOperators {
			return Faultf(token.Range, "the expression is past the limit of %d levels or %d operators", maxNesting, maxOperators)
		}
	}
	return nil
}
