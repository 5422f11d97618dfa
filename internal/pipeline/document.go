package pipeline

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// node is a value in a pipeline's YAML, with its place.
type node struct {
	value       any
	file, field string
	spots       yamldoc.Spots
}

// documents returns none for a file that does not parse.
func (r *reader) documents(name string) []node {
	text := r.text(name)
	converter := yamldoc.NewConverter(len(text))
	converter.KeepsWords = true
	trees, err := converter.Trees(text)
	if err != nil {
		r.faults[name] = err
	}
	nodes := make([]node, len(trees))
	for i, tree := range trees {
		nodes[i] = node{value: tree.Value, file: name, spots: tree.Spots}
	}
	return nodes
}

// document returns a file's last document, since GitLab puts a header before it.
func (r *reader) document(name string) node {
	documents := r.documents(name)
	if len(documents) == 0 {
		return node{file: name}
	}
	return documents[len(documents)-1]
}

func (n node) get(keys ...string) node {
	for _, key := range keys {
		object, _ := n.value.(jsontree.Object)
		n.value, n.field = object[key], jsontree.Join(n.field, key)
	}
	return n
}

// or returns the node, or another if it is absent.
func (n node) or(other node) node {
	if n.value == nil {
		return other
	}
	return n
}

func (n node) keys() []string {
	object, _ := n.value.(jsontree.Object)
	return jsontree.Keys(object)
}

// items takes a single value for a list of one.
func (n node) items() []node {
	list, isList := n.value.([]any)
	if !isList && n.value != nil {
		return []node{n}
	}
	items := make([]node, len(list))
	for i, item := range list {
		items[i] = node{item, n.file, fmt.Sprintf("%s[%d]", n.field, i), n.spots}
	}
	return items
}

func (n node) text() string { return textOf(n.value) }

func textOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return jsontree.Format(value)
}

// place is where the value starts. A text of several lines starts below its key.
func (n node) place() Place {
	line, _, _ := n.spots.Find(n.field)
	if text, _ := n.value.(string); strings.Contains(strings.TrimSpace(text), "\n") {
		line++
	}
	return Place{n.file, line}
}

// product returns each combination of a matrix's values, or none if there are too many.
func product(matrix node, keys []string) []jsontree.Object {
	legs := []jsontree.Object{{}}
	for _, key := range keys {
		var longer []jsontree.Object
		for _, leg := range legs {
			for _, item := range matrix.get(key).items() {
				next := jsontree.Clone(leg)
				next[key] = item.value
				longer = append(longer, next)
			}
		}
		if legs = longer; len(legs) > maxLegs {
			return nil
		}
	}
	return legs
}
