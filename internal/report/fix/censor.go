package fix

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/controller/kcc"
	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// censored is a version of a file as a diff may show it. Only in a cluster's or a pool's own manifest is it known
// where a value goes, so anywhere else only the edited values are shown.
type censored struct {
	// lines have their secrets hidden.
	lines []string
	// withheld holds the numbers, from 1, of the lines that are no context.
	withheld map[int]bool
}

func (f File) censor(data []byte) censored {
	text := string(source.Text(data))
	c := censored{lines: strings.Split(text, "\n"), withheld: map[int]bool{}}
	if f.isHCL {
		for i, line := range c.lines {
			c.lines[i], c.withheld[i+1] = f.censorHCL(line), true
		}
		return c
	}
	d, err := edit.ParseYAML(text)
	if f.isTemplate || err != nil { // only lines that hold one plain value are edited
		for i, line := range c.lines {
			c.withheld[i+1] = true
			if single, err := edit.ParseYAML(line); err == nil && !strings.Contains(line, "{{") {
				c.lines[i] = f.censorDocument(single).lines[0]
			}
		}
		return c
	}
	c = f.censorDocument(d)
	if bytes.HasPrefix(data, []byte("\ufeff")) {
		c.lines[0] = "\ufeff" + c.lines[0]
	}
	return c
}

// leaf is a node without children, in the order of the text.
type leaf struct {
	*yaml.Node
	// withheld means that its lines are no context, and hidden that its text is not shown at all.
	withheld, hidden bool
}

func (f File) censorDocument(d *edit.YAML) censored {
	var leaves []leaf
	for _, root := range d.Roots {
		isGKE := strings.HasPrefix(yamldoc.String(root, "apiVersion"), "container.cnrm.cloud.google.com/")
		leaves = f.appendLeaves(leaves, root, "", func(field string, value *yaml.Node) bool {
			return isGKE && value.Anchor == "" && secret.PlaceOf(field).IsOpen() && kcc.Reads(yamldoc.String(root, "kind"), field)
		})
	}
	c := censored{withheld: map[int]bool{}}
	var text strings.Builder
	written := 0
	for i, l := range leaves {
		lastLine := len(d.LineStarts)
		next := len(d.Text)
		if i+1 < len(leaves) { // what lies between may be a comment about it
			lastLine, next = max(l.Line, leaves[i+1].Line-1), d.Offset(leaves[i+1].Node)
		}
		for line := l.Line; l.withheld && line <= lastLine; line++ {
			c.withheld[line] = true
		}
		if start := d.Start(l.Node); l.hidden && start >= written && start < next {
			end, err := d.End(l.Node)
			shown := jsontree.SecretText
			if err != nil { // it takes several lines
				end = max(d.LineStart(next), start)
				shown = f.keepEdited(d.Text[start:end])
			} else {
				shown += strings.Repeat("\n", strings.Count(d.Text[start:end], "\n"))
			}
			text.WriteString(d.Text[written:start] + shown)
			written = end
		}
	}
	c.lines = strings.Split(text.String()+d.Text[written:], "\n")
	for i, line := range c.lines {
		c.lines[i] = secret.InText(line)
		c.withheld[i+1] = c.withheld[i+1] || c.lines[i] != line
	}
	return c
}

func (f File) appendLeaves(leaves []leaf, node *yaml.Node, field string, isShown func(field string, value *yaml.Node) bool) []leaf {
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, below := node.Content[i], jsontree.Join(field, node.Content[i].Value)
			leaves = append(leaves, leaf{Node: key, withheld: !secret.PlaceOf(below).IsOpen()})
			leaves = f.appendLeaves(leaves, node.Content[i+1], below, isShown)
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			leaves = f.appendLeaves(leaves, item, field, isShown)
		}
	case yaml.ScalarNode:
		withheld := node.Value != "" && !isShown(field, node)
		leaves = append(leaves, leaf{node, withheld, withheld && !slices.Contains(f.shown, node.Value)})
	default:
		leaves = append(leaves, leaf{Node: node})
	}
	return leaves
}

// valueWord matches a word that is no key.
var valueWord = lazyregexp.New(`[^\s"',\[\]{}]+"?:?`)

// keepEdited hides the words of a block of text, such as a patch, but for its keys and the edited values.
func (f File) keepEdited(block string) string {
	return valueWord().ReplaceAllStringFunc(block, func(word string) string {
		if word == "-" || strings.HasSuffix(word, ":") || slices.Contains(f.shown, strings.TrimSuffix(word, `"`)) {
			return word
		}
		return jsontree.SecretText
	})
}

var quotedText = lazyregexp.New(`"(?:[^"\\]|\\.)*"`)

// censorHCL hides each text on a line but the edited values.
func (f File) censorHCL(line string) string {
	return secret.InText(quotedText().ReplaceAllStringFunc(line, func(quoted string) string {
		if slices.Contains(f.shown, strings.Trim(quoted, `"`)) {
			return quoted
		}
		return `"` + jsontree.SecretText + `"`
	}))
}
