package edit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// Holds reports whether a node is the value itself, and no variable or part from which it is made.
func Holds(node *yaml.Node, value any) bool {
	node = yamldoc.Deref(node)
	want := TextOf(value)
	return node.Kind == yaml.ScalarNode && (node.Value == want || TextOf(yamldoc.Plain(node.Value)) == want)
}

// replaceAt gives another value to the entry that starts at a place, if it holds the old one. A column of 0 stands
// for a line of YAML inside a string.
func (d *YAML) replaceAt(line, column int, old, value any) ([]Splice, error) {
	for _, isItem := range []bool{false, true} {
		if found, isFound := d.EntryAt(line, column, isItem); isFound && Holds(found.Value, old) {
			return d.Replace(found.Value, value)
		}
	}
	return d.ReplaceWord(line, line, TextOf(old), TextOf(value))
}

// Set gives a value to the scalar below a chain of keys, adds the keys that are missing, and frees it of its setter.
func (d *YAML) Set(mapping *yaml.Node, keys []string, value any) ([]Splice, error) {
	child := yamldoc.Get(mapping, keys[0])
	switch {
	case child != nil && len(keys) > 1:
		return d.Set(child, keys[1:], value)
	case child != nil:
		splices, err := d.Replace(child, value)
		return append(splices, d.DropSetter(child.Line)...), err
	case len(keys) == 1:
		return d.Add(mapping, jsontree.Object{keys[0]: value})
	case len(keys) > 2:
		return nil, ErrShape
	}
	nested := jsontree.Object{keys[1]: value}
	splices, err := d.Add(mapping, jsontree.Object{keys[0]: nested})
	if err == nil && !isFlow(mapping) {
		below := Newline(d.Text) + strings.Repeat(" ", mapping.Content[0].Column+1) + d.scalar(keys[1], 0) + ": " + d.scalar(value, 0)
		splices[0].Text = strings.Replace(splices[0].Text, " "+jsontree.Format(nested), below, 1)
	}
	return splices, err
}

var setterComment = lazyregexp.New(`[ \t]+# *kpt-set: *([^\r\n]*?)[ \t]*\r?\n?$`)

// Setter returns the pattern of the kpt setter on a line, as a splice that changes nothing.
func (d *YAML) Setter(line int) (pattern Splice, isFound bool) {
	start := d.LineStarts[line-1]
	found := setterComment().FindStringSubmatchIndex(d.Text[start:d.LineStarts[line]])
	if found == nil {
		return pattern, false
	}
	return Splice{start + found[2], start + found[3], d.Text[start+found[2] : start+found[3]]}, true
}

// DropSetter removes the kpt setter from a line, if it has one.
func (d *YAML) DropSetter(line int) []Splice {
	start := d.LineStarts[line-1]
	found := setterComment().FindStringIndex(d.Text[start:d.LineStarts[line]])
	if found == nil {
		return nil
	}
	return []Splice{{start + found[0], d.lineEnd(start), ""}}
}

// DocumentSpan returns the lines of a document, without its markers.
func (d *YAML) DocumentSpan(root *yaml.Node) (Span, error) {
	if d.isJSON || root.Column != 1 {
		return Span{}, ErrShape
	}
	start := d.LineStarts[root.Line-1]
	end := start
	for line := range strings.Lines(d.Text[start:]) {
		if strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...") {
			break
		}
		end += len(line)
	}
	return Span{start, end}.withComments(d.Text), nil
}

// ItemSpan returns the lines of an item of a list that is written with dashes.
func (d *YAML) ItemSpan(list, item *yaml.Node) (Span, error) {
	dash := strings.LastIndexByte(d.Text[:d.Offset(item)], '-')
	if isFlow(list) || dash < 0 {
		return Span{}, ErrShape
	}
	start, end := d.LineStart(dash), nextLine(d.Text, dash)
	at := end
	for line := range strings.Lines(d.Text[end:]) {
		at += len(line)
		if strings.TrimSpace(line) == "" {
			continue
		}
		if indent := len(line) - len(strings.TrimLeft(line, " ")); indent > dash-start {
			end = at
		} else if !strings.HasPrefix(line[indent:], "#") {
			break
		}
	}
	return Span{start, end}, nil
}

// AppendItem adds a value to the list under a key of a document that is alone in its file, and starts the list if need be.
func (d *YAML) AppendItem(key string, value any) (Splice, error) {
	if len(d.Roots) != 1 || isFlow(d.Roots[0]) {
		return Splice{}, ErrShape
	}
	list, lines := yamldoc.Get(d.Roots[0], key), MarshalYAML([]any{value})
	switch {
	case list == nil:
		return Append(d.Text, key+":\n"+lines), nil
	case list.Kind != yaml.SequenceNode:
		return Splice{}, ErrShape
	case len(list.Content) == 0:
		return Insert(d.Start(list)+len("["), d.scalar(value, 0)), nil
	}
	last := list.Content[len(list.Content)-1]
	if isFlow(list) {
		end, err := d.End(last)
		return Insert(end, ", "+d.scalar(value, 0)), err
	}
	span, err := d.ItemSpan(list, last)
	if err != nil {
		return Splice{}, err
	}
	indent, _, _ := strings.Cut(d.Text[span.Start:], "-")
	var indented strings.Builder
	for line := range strings.Lines(lines) {
		indented.WriteString(indent + line)
	}
	return insertLines(d.Text, span.End, indented.String()), nil
}

// MarshalYAML writes a JSON tree in the style of Kubernetes' tools.
func MarshalYAML(value any) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(value) // any JSON tree can be written
	return text.String()
}
