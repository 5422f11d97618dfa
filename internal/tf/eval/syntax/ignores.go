package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const ignoreDirective = "gkeplan:ignore"

// Ignore is a "# gkeplan:ignore" comment.
type Ignore struct {
	Text string
	At   hcl.Range
	// Target is the line that it stands above or beside.
	Target int
}

func ignoresIn(tokens hclsyntax.Tokens) []Ignore {
	var found []Ignore
	// placed counts the comments whose line is known, and line is that of the last code.
	placed, line := 0, 0
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenNewline {
			continue
		}
		if token.Type != hclsyntax.TokenComment {
			for line = token.Range.Start.Line; placed < len(found); placed++ {
				found[placed].Target = line
			}
			continue
		}
		comment := strings.TrimSuffix(strings.TrimLeft(string(token.Bytes), "#/* \t"), "*/")
		text, isDirective := strings.CutPrefix(comment, ignoreDirective)
		if !isDirective {
			continue
		}
		found = append(found, Ignore{strings.TrimSpace(text), token.Range, line})
		if token.Range.Start.Line == line {
			placed = len(found)
		}
	}
	return found
}
