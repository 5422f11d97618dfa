package edit

import (
	"errors"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
)

// YAML is a file's text, with its own line endings, and the nodes parsed from it.
type YAML struct {
	Text       string
	LineStarts []int
	Roots      []*yaml.Node
	isJSON     bool
}

// ParseYAML reads every document of a text.
func ParseYAML(text string) (*YAML, error) {
	d := &YAML{Text: text, LineStarts: []int{0}, isJSON: strings.HasPrefix(strings.TrimLeft(text, "[{ \t\r\n"), `"`)}
	if strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\u0085\u2028\u2029") {
		return nil, errors.New("the file has line breaks other than LF and CRLF")
	}
	for line := range strings.Lines(text) {
		d.LineStarts = append(d.LineStarts, d.LineStarts[len(d.LineStarts)-1]+len(line))
	}
	return d, yamldoc.Each(yamldoc.Text([]byte(text)), func(root *yaml.Node) error {
		d.Roots = append(d.Roots, root)
		return nil
	})
}

// Entry is a key and its value, or a list item, whose key is nil.
type Entry struct {
	Key, Value *yaml.Node
	parent     *yaml.Node
	// index is that of value in the parent's content.
	index int
	// owner is the key under which the parent stands, or nil.
	owner *yaml.Node
}

// EntryAt returns the entry that starts at a place. A list item and its first key start at the same one.
func (d *YAML) EntryAt(line, column int, isItem bool) (Entry, bool) {
	var search func(owner, node *yaml.Node) (Entry, bool)
	search = func(owner, node *yaml.Node) (Entry, bool) {
		for i, child := range node.Content {
			e, head := Entry{Value: child, parent: node, index: i, owner: owner}, child
			if node.Kind == yaml.MappingNode {
				if i%2 == 0 {
					continue
				}
				e.Key, head = node.Content[i-1], node.Content[i-1]
			}
			if head.Line == line && head.Column == column && isItem == (e.Key == nil) {
				return e, true
			}
			found, ok := search(e.Key, child)
			if ok {
				return found, true
			}
		}
		return Entry{}, false
	}
	return search(nil, &yaml.Node{Content: d.Roots})
}

// Offset returns where a node starts. The parser counts columns in characters.
func (d *YAML) Offset(node *yaml.Node) int {
	at := d.LineStarts[min(node.Line, len(d.LineStarts))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.Text[at:])
		at += size
	}
	return at
}

// Start returns where a node's own text starts, after any anchor and tag.
func (d *YAML) Start(node *yaml.Node) int {
	at := d.Offset(node)
	for at < len(d.Text) && (d.Text[at] == '&' || d.Text[at] == '!') {
		length := strings.IndexAny(d.Text[at:]+" ", " \t\r\n")
		at = len(d.Text) - len(strings.TrimLeft(d.Text[at+length:], " \t\r\n"))
	}
	return at
}

// End returns where a node's text ends.
func (d *YAML) End(node *yaml.Node) (int, error) {
	start := d.Start(node)
	switch {
	case node.Kind == yaml.AliasNode:
		return start + len("*") + len(node.Value), nil
	case node.Kind == yaml.ScalarNode:
		return d.scalarEnd(node, start)
	case len(node.Content) == 0:
		return d.after(start, "]}")
	}
	end, err := d.End(node.Content[len(node.Content)-1])
	if err == nil && isFlow(node) {
		return d.after(end, "]}")
	}
	return end, err
}

func (d *YAML) scalarEnd(node *yaml.Node, start int) (int, error) {
	rest := d.Text[start:]
	if node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) == 0 {
		if !strings.HasPrefix(rest, node.Value) || node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			return 0, ErrShape // it takes several lines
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
	return 0, ErrShape
}

// after returns the offset after the next of some characters that is in no comment.
func (d *YAML) after(at int, characters string) (int, error) {
	for ; at < len(d.Text); at++ {
		if d.Text[at] == '#' {
			at = d.lineEnd(at)
		} else if strings.IndexByte(characters, d.Text[at]) >= 0 {
			return at + 1, nil
		}
	}
	return 0, ErrShape
}

// LineStart returns where the line of an offset starts.
func (d *YAML) LineStart(at int) int { return strings.LastIndexByte(d.Text[:at], '\n') + 1 }

// lineEnd returns where the line's ending starts.
func (d *YAML) lineEnd(at int) int {
	length := strings.IndexAny(d.Text[at:], "\r\n")
	if length >= 0 {
		return at + length
	}
	return len(d.Text)
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }
