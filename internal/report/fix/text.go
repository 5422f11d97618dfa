package fix

import (
	"errors"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
)

var errShape = errors.New("the value is written in a form that cannot be edited in place")

// splice replaces the bytes from start up to end.
type splice struct {
	start, end int
	text       string
}

// document is a file's text, with its own line endings, and the nodes parsed from it.
type document struct {
	text       string
	lineStarts []int
	roots      []*yaml.Node
	isJSON     bool
}

func parse(text string) (*document, error) {
	d := &document{text: text, lineStarts: []int{0}, isJSON: strings.HasPrefix(strings.TrimLeft(text, "[{ \t\r\n"), `"`)}
	if strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\u0085\u2028\u2029") {
		return nil, errors.New("the file has line breaks other than LF and CRLF")
	}
	for line := range strings.Lines(text) {
		d.lineStarts = append(d.lineStarts, d.lineStarts[len(d.lineStarts)-1]+len(line))
	}
	return d, yamldoc.Each(yamldoc.Text([]byte(text)), func(root *yaml.Node) error {
		d.roots = append(d.roots, root)
		return nil
	})
}

// entry is a key and its value, or a list item, whose key is nil.
type entry struct {
	key, value, parent *yaml.Node
	// index is that of value in the parent's content.
	index int
	// owner is the key under which the parent stands, or nil.
	owner *yaml.Node
}

// entryAt returns the entry that starts at a place. A list item and its first key start at the same one.
func (d *document) entryAt(line, column int, isItem bool) (entry, bool) {
	var search func(owner, node *yaml.Node) (entry, bool)
	search = func(owner, node *yaml.Node) (entry, bool) {
		for i, child := range node.Content {
			e, head := entry{value: child, parent: node, index: i, owner: owner}, child
			if node.Kind == yaml.MappingNode {
				if i%2 == 0 {
					continue
				}
				e.key, head = node.Content[i-1], node.Content[i-1]
			}
			if head.Line == line && head.Column == column && isItem == (e.key == nil) {
				return e, true
			}
			found, ok := search(e.key, child)
			if ok {
				return found, true
			}
		}
		return entry{}, false
	}
	return search(nil, &yaml.Node{Content: d.roots})
}

// offset returns where a node starts. The parser counts columns in characters.
func (d *document) offset(node *yaml.Node) int {
	at := d.lineStarts[min(node.Line, len(d.lineStarts))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at
}

// start returns where a node's own text starts, after any anchor and tag.
func (d *document) start(node *yaml.Node) int {
	at := d.offset(node)
	for at < len(d.text) && (d.text[at] == '&' || d.text[at] == '!') {
		length := strings.IndexAny(d.text[at:]+" ", " \t\r\n")
		at = len(d.text) - len(strings.TrimLeft(d.text[at+length:], " \t\r\n"))
	}
	return at
}

// end returns where a node's text ends.
func (d *document) end(node *yaml.Node) (int, error) {
	start := d.start(node)
	switch {
	case node.Kind == yaml.AliasNode:
		return start + len("*") + len(node.Value), nil
	case node.Kind == yaml.ScalarNode:
		return d.scalarEnd(node, start)
	case len(node.Content) == 0:
		return d.after(start, "]}")
	}
	end, err := d.end(node.Content[len(node.Content)-1])
	if err == nil && isFlow(node) {
		return d.after(end, "]}")
	}
	return end, err
}

func (d *document) scalarEnd(node *yaml.Node, start int) (int, error) {
	rest := d.text[start:]
	if node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) == 0 {
		if !strings.HasPrefix(rest, node.Value) || node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			return 0, errShape // it takes several lines
		}
		return start + len(node.Value), nil
	}
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[0] == '"' && rest[i] == '\\', rest[0] == '\'' && strings.HasPrefix(rest[i:], "''"):
			i++
		case rest[i] == rest[0]:
			return start + i + 1, nil
		}
	}
	return 0, errShape
}

// after returns the offset after the next of some characters that is in no comment.
func (d *document) after(at int, characters string) (int, error) {
	for ; at < len(d.text); at++ {
		if d.text[at] == '#' {
			at = d.lineEnd(at)
		} else if strings.IndexByte(characters, d.text[at]) >= 0 {
			return at + 1, nil
		}
	}
	return 0, errShape
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// lineEnd returns where the line's ending starts.
func (d *document) lineEnd(at int) int {
	length := strings.IndexAny(d.text[at:], "\r\n")
	if length >= 0 {
		return at + length
	}
	return len(d.text)
}

func (d *document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }
