package fix

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// scalar writes a value in the given quoting style where that keeps its type and text.
func (d *document) scalar(value any, style yaml.Style) string {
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

// replace gives a scalar another value. One that only changes its type keeps its text, so 1.30 becomes "1.30".
func (d *document) replace(node *yaml.Node, value any) ([]splice, error) {
	node = yamldoc.Deref(node)
	end, err := d.end(node)
	if err != nil || node.Kind != yaml.ScalarNode || d.start(node) == end {
		return nil, errShape
	}
	if !yamldoc.Quoted(node) && value == jsontree.Format(yamldoc.Plain(node.Value)) {
		value = node.Value
	}
	return []splice{{d.start(node), end, d.scalar(value, node.Style)}}, nil
}

// replaceWord swaps the only occurrence of a word in some lines, which hold YAML inside a string.
func (d *document) replaceWord(firstLine, lastLine int, old, word string) ([]splice, error) {
	hasLine := firstLine >= 1 && firstLine < len(d.lineStarts)
	if old == "" || !isPlainText(word) || !hasLine {
		return nil, errShape
	}
	start, end := d.lineStarts[firstLine-1], d.lineStarts[min(lastLine, len(d.lineStarts)-1)]
	found := regexp.MustCompile(`(?m)(?:^|[\s"'\[,])(`+regexp.QuoteMeta(old)+`)(?:$|[\s"'\],}])`).FindAllStringSubmatchIndex(d.text[start:end], 2)
	if len(found) != 1 {
		return nil, errShape
	}
	return []splice{{start + found[0][2], start + found[0][3], word}}, nil
}

// add appends scalars to a mapping.
func (d *document) add(mapping *yaml.Node, values jsontree.Object) ([]splice, error) {
	mapping = yamldoc.Deref(mapping)
	if mapping.Kind != yaml.MappingNode {
		return nil, errShape
	}
	var pairs []string
	for _, key := range jsontree.Keys(values) {
		pairs = append(pairs, d.scalar(key, 0)+": "+d.scalar(values[key], 0))
	}
	if len(mapping.Content) == 0 {
		inside := d.start(mapping) + len("{")
		return []splice{{inside, inside, strings.Join(pairs, ", ")}}, nil
	}
	lastKey, lastValue := mapping.Content[len(mapping.Content)-2], mapping.Content[len(mapping.Content)-1]
	indent := d.text[d.lineStart(d.offset(lastKey)):d.offset(lastKey)]
	end, err := d.end(lastValue)
	separator := d.newline() + strings.Repeat(" ", lastKey.Column-1)
	switch {
	case err != nil && !isFlow(mapping): // it is a block of text, so go before it
		at := d.offset(lastKey)
		return []splice{{at, at, strings.Join(pairs, separator) + separator}}, nil
	case !isFlow(mapping):
		end = d.lineEnd(end)
	case strings.TrimSpace(indent) == "":
		separator = "," + d.newline() + indent
	default:
		separator = ", "
	}
	return []splice{{end, end, separator + strings.Join(pairs, separator)}}, err
}
