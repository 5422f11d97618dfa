package edit

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Remove deletes an entry. The comments in and beside it stay, each on a line of its own.
func (d *YAML) Remove(e Entry) ([]Splice, error) {
	end, err := d.End(e.Value)
	if err != nil {
		return nil, err
	}
	start := d.entryStart(e)
	sharesLine := strings.TrimSpace(d.Text[d.LineStart(start):start]) != ""
	// The first key of a list item stands behind the dash, where the next key must move up.
	followsDash := sharesLine && e.Key != nil
	isOnlyEntry := e.isFirst() && e.isLast()
	switch {
	case !e.isLast() && (isFlow(e.parent) || followsDash):
		return d.cut(e, start, d.Offset(e.parent.Content[e.index+1]))
	case isFlow(e.parent) && !e.isFirst():
		previous, err := d.End(e.parent.Content[e.index-e.width()])
		if err != nil {
			return nil, err
		}
		return d.cut(e, previous, end)
	case isFlow(e.parent):
		return d.cut(e, start, end)
	case sharesLine, isOnlyEntry && e.owner == nil:
		return nil, ErrShape
	}
	lines, err := d.removeLines(e, start, end)
	if err != nil || !isOnlyEntry {
		return []Splice{lines}, err
	}
	// The block would otherwise become null.
	colon, err := d.after(d.Offset(e.owner)+len(e.owner.Value), ":")
	empty := map[yaml.Kind]string{yaml.MappingNode: " {}", yaml.SequenceNode: " []"}[e.parent.Kind]
	return []Splice{lines, {colon, colon, empty}}, err
}

// width is how many of its parent's nodes an entry takes.
func (e Entry) width() int {
	if e.Key == nil {
		return 1
	}
	return 2
}

func (e Entry) isFirst() bool { return e.index < e.width() }

func (e Entry) isLast() bool { return e.index == len(e.parent.Content)-1 }

func (d *YAML) entryStart(e Entry) int {
	switch {
	case e.Key != nil:
		return d.Offset(e.Key)
	case isFlow(e.parent):
		return d.Offset(e.Value)
	}
	return strings.LastIndexByte(d.Text[:d.Offset(e.Value)], '-')
}

// cut removes a stretch that holds an entry. What follows it keeps its column if comments remain.
func (d *YAML) cut(e Entry, start, end int) ([]Splice, error) {
	comments, err := d.commentsIn(e, start, end)
	text := d.commentLines(comments, end)
	if text != "" && !strings.ContainsRune(" \t\n", rune(d.Text[start-1])) {
		text = " " + text
	}
	return []Splice{{start, end, text}}, err
}

func (d *YAML) removeLines(e Entry, start, end int) (Splice, error) {
	lineEnd := d.lineEnd(end)
	comments, err := d.commentsIn(e, start, lineEnd)
	switch {
	case len(comments) > 0:
		return Splice{start, lineEnd, strings.TrimRight(d.commentLines(comments, start), " \r\n")}, err
	case lineEnd == len(d.Text):
		return Splice{max(d.LineStart(start)-len(Newline(d.Text)), 0), lineEnd, ""}, err
	}
	return Splice{d.LineStart(start), lineEnd + strings.IndexByte(d.Text[lineEnd:], '\n') + 1, ""}, err
}

// commentLines ends each comment with a new line, indented to the column of an offset.
func (d *YAML) commentLines(comments []string, at int) string {
	indent := strings.Repeat(" ", utf8.RuneCountInString(d.Text[d.LineStart(at):at]))
	var text strings.Builder
	for _, comment := range comments {
		text.WriteString(comment + Newline(d.Text) + indent)
	}
	return text.String()
}

// commentsIn returns the comments in a stretch that holds no scalars but an entry's. A setter's goes with its field.
func (d *YAML) commentsIn(e Entry, start, end int) ([]string, error) {
	scalarEnds := map[int]int{}
	if err := cmp.Or(d.findScalars(e.Key, scalarEnds), d.findScalars(e.Value, scalarEnds)); err != nil {
		return nil, err
	}
	var comments []string
	for at := start; at < end; {
		switch {
		case scalarEnds[at] > at:
			at = scalarEnds[at]
		case d.Text[at] == '#':
			comment := d.Text[at:d.lineEnd(at)]
			if !strings.HasPrefix(comment, "# kpt-set:") {
				comments = append(comments, comment)
			}
			at += len(comment)
		default:
			at++
		}
	}
	return comments, nil
}

// findScalars records where each scalar at or below a node ends, by where it starts.
func (d *YAML) findScalars(node *yaml.Node, ends map[int]int) (err error) {
	if node == nil {
		return nil
	}
	if node.Kind == yaml.ScalarNode {
		ends[d.Start(node)], err = d.End(node)
	}
	for _, child := range node.Content {
		err = cmp.Or(err, d.findScalars(child, ends))
	}
	return err
}
