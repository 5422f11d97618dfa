package edit

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// scalar writes a value in the given quoting style where that keeps its type and text.
func (d *YAML) scalar(value any, style yaml.Style) string {
	text, isText := value.(string)
	switch {
	case !isText || d.isJSON || style&yaml.DoubleQuotedStyle != 0:
		return jsontree.Format(value)
	case style&yaml.SingleQuotedStyle != 0 && !strings.ContainsAny(text, "'\n"):
		return "'" + text + "'"
	case isPlainText(text):
		return text
	}
	return jsontree.Format(value)
}

func isPlainText(text string) bool {
	plain, _ := regexp.MatchString(`^\w([\w./@:-]*\w)?$`, text)
	return plain && yamldoc.Plain(text) == text
}

// Replace gives a scalar another value. One that only changes its type keeps its text, so 1.30 becomes "1.30".
func (d *YAML) Replace(node *yaml.Node, value any) ([]Splice, error) {
	node = yamldoc.Deref(node)
	end, err := d.End(node)
	if err != nil || node.Kind != yaml.ScalarNode || d.Start(node) == end {
		return nil, ErrShape
	}
	if !yamldoc.Quoted(node) && value == jsontree.Format(yamldoc.Plain(node.Value)) {
		value = node.Value
	}
	return []Splice{{d.Start(node), end, d.scalar(value, node.Style)}}, nil
}

// ReplaceWord swaps the only occurrence of a word in some lines, which hold YAML inside a string.
func (d *YAML) ReplaceWord(firstLine, lastLine int, old, word string) ([]Splice, error) {
	hasLine := firstLine >= 1 && firstLine < len(d.LineStarts)
	if old == "" || !isPlainText(word) || !hasLine {
		return nil, ErrShape
	}
	start, end := d.LineStarts[firstLine-1], d.LineStarts[min(lastLine, len(d.LineStarts)-1)]
	found := regexp.MustCompile(`(?m)(?:^|[\s"'\[,])(`+regexp.QuoteMeta(old)+`)(?:$|[\s"'\],}])`).FindAllStringSubmatchIndex(d.Text[start:end], 2)
	if len(found) != 1 {
		return nil, ErrShape
	}
	return []Splice{{start + found[0][2], start + found[0][3], word}}, nil
}

// Add appends scalars to a mapping.
func (d *YAML) Add(mapping *yaml.Node, values jsontree.Object) ([]Splice, error) {
	mapping = yamldoc.Deref(mapping)
	if mapping.Kind != yaml.MappingNode {
		return nil, ErrShape
	}
	var pairs []string
	for _, key := range jsontree.Keys(values) {
		pairs = append(pairs, d.scalar(key, 0)+": "+d.scalar(values[key], 0))
	}
	if len(mapping.Content) == 0 {
		inside := d.Start(mapping) + len("{")
		return []Splice{{inside, inside, strings.Join(pairs, ", ")}}, nil
	}
	lastKey, lastValue := mapping.Content[len(mapping.Content)-2], mapping.Content[len(mapping.Content)-1]
	indent := d.Text[d.LineStart(d.Offset(lastKey)):d.Offset(lastKey)]
	end, err := d.End(lastValue)
	separator := Newline(d.Text) + strings.Repeat(" ", lastKey.Column-1)
	switch {
	case err != nil && !isFlow(mapping): // it is a block of text, so go before it
		at := d.Offset(lastKey)
		return []Splice{{at, at, strings.Join(pairs, separator) + separator}}, nil
	case !isFlow(mapping):
		end = d.lineEnd(end)
	case strings.TrimSpace(indent) == "":
		separator = "," + Newline(d.Text) + indent
	default:
		separator = ", "
	}
	return []Splice{{end, end, separator + strings.Join(pairs, separator)}}, err
}
