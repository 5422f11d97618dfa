package krm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// IgnoreComment starts a comment that accepts a finding.
const IgnoreComment = "gkeplan:ignore"

// attachComments works on lines, because the parser hands a comment to the node before it or the one
// after it depending on blank lines.
func (p *manifestParser) attachComments(lines []string) {
	subjects := subjectLines(lines)
	for i, line := range lines {
		before, text, found := strings.Cut(line, IgnoreComment)
		before = strings.TrimRight(before, " \t")
		if !found || !strings.HasSuffix(before, "#") {
			continue
		}
		subject, whole := cmp.Or(subjects[i], i+1), subjects[i] == 0
		next, _ := slices.BinarySearchFunc(p.starts, subject+1, func(s start, line int) int { return s.line - line })
		if next == 0 || p.starts[next-1].object == nil {
			continue
		}
		o := p.starts[next-1].object
		comment := Comment{Text: strings.TrimSpace(text), Position: plan.Position{File: p.display, Line: i + 1, Column: len(before)}}
		field := o.spots.FieldAt(subject)
		isHeader := slices.Contains([]string{"apiVersion", "kind", "metadata", "metadata.name"}, field)
		if !whole && !isHeader {
			comment.Field = field
		}
		o.Comments = append(o.Comments, comment)
	}
}

// subjectLines returns for each line the number of the one that a comment on it speaks of: its own, or the
// next with content. It is 0 for one that ends a document, and so speaks of the whole of it.
func subjectLines(lines []string) []int {
	isSeparator := func(line string) bool { return strings.HasPrefix(line, "---") }
	hasContent := func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#' && !isSeparator(line)
	}
	subjects, first, next := make([]int, len(lines)), slices.IndexFunc(lines, hasContent), 0
	for i, line := range slices.Backward(lines) {
		if hasContent(line) {
			next = i + 1
		}
		subjects[i] = next
		if i > first && isSeparator(line) {
			next = 0
		}
	}
	return subjects
}
