package yamldoc

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	maxDepth = 100
	tooDeep  = "it is nested deeper than the limit of %d levels"
	// Aliases may add this many values to a file and two more for each of its bytes, up to maxEntries.
	aliasAllowance = 10_000
	// A long text costs as much as one value for every so many bytes.
	bytesPerValue = 64
)

// Converter turns the documents of one file into trees.
type Converter struct {
	// Visit, if set, sees each key and value. The key is nil for a list item. Path holds keys and
	// indexes, and is valid only during the call.
	Visit func(path []any, key, value *yaml.Node)
	// KeepsWords leaves yes, no, on, off, y and n as text, as YAML 1.2 does.
	KeepsWords bool

	limit, allowance int
	inAlias          int
	path             []any
	spots            Spots
}

// NewConverter returns a converter for a file of the given size.
func NewConverter(size int) *Converter {
	limit := min(aliasAllowance+2*size, maxEntries)
	return &Converter{limit: limit, allowance: limit}
}

// Convert returns a node's value, with aliases and merge keys expanded, and where its parts were written.
func (c *Converter) Convert(root *yaml.Node) (any, Spots, error) {
	c.spots, c.path, c.inAlias = make(Spots, 0, countEntries(root)), c.path[:0], 0
	value, err := c.entry(root, "", root, 0)
	return value, c.spots, err
}

// countEntries counts a node and the values below it, leaving out what aliases add.
func countEntries(node *yaml.Node) int {
	count := 1
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			count += countEntries(child)
		}
	}
	return count
}

// entry converts a value and records it at the node that introduces it.
func (c *Converter) entry(at *yaml.Node, key string, node *yaml.Node, depth int) (any, error) {
	index := len(c.spots)
	c.spots = append(c.spots, spot{key: key, line: int32(at.Line), column: int32(at.Column)})
	value, err := c.value(node, depth)
	c.spots[index].end = int32(len(c.spots))
	c.spots[index].list = Deref(node).Kind == yaml.SequenceNode
	return value, err
}

// child converts the value at one more step of the path: a key, or the index if key is nil.
func (c *Converter) child(key *yaml.Node, name string, index int, node *yaml.Node, depth int) (any, error) {
	if c.Visit != nil {
		var step any = index
		if key != nil {
			step = name
		}
		c.path = append(c.path, step)
		defer func() { c.path = c.path[:len(c.path)-1] }()
		c.Visit(c.path, key, Deref(node))
	}
	if key == nil {
		key = node
	}
	return c.entry(key, name, node, depth+1)
}

// spend guards against input that is small to write and huge to expand.
func (c *Converter) spend(node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return Errorf(node, tooDeep, maxDepth)
	}
	if c.inAlias > 0 {
		if c.allowance -= 1 + len(node.Value)/bytesPerValue; c.allowance < 0 {
			return Errorf(node, "its aliases expand past the limit of %d values for a file of its size", c.limit)
		}
	}
	return nil
}

func (c *Converter) value(node *yaml.Node, depth int) (any, error) {
	if err := c.spend(node, depth); err != nil {
		return nil, err
	}
	switch node.Kind {
	case yaml.AliasNode:
		c.inAlias++
		defer func() { c.inAlias-- }()
		return c.value(node.Alias, depth)
	case yaml.MappingNode:
		object := make(jsontree.Object, len(node.Content)/2)
		return object, c.fill(object, node, depth, false)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if list[i], err = c.child(nil, "", i, item, depth); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return c.scalar(node), nil
}

func (c *Converter) scalar(node *yaml.Node) any {
	if Quoted(node) {
		return node.Value
	}
	value := Plain(node.Value)
	if _, isTruth := value.(bool); isTruth && c.KeepsWords && node.Tag != "!!bool" {
		return node.Value
	}
	return value
}

// fill adds a mapping's own keys to object, and then those that it merges in.
func (c *Converter) fill(object jsontree.Object, node *yaml.Node, depth int, merging bool) error {
	var merged []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Tag == "!!merge" {
			merged = append(merged, value)
			continue
		}
		if Deref(key).Kind != yaml.ScalarNode {
			return Errorf(key, "a key is a list or a mapping, as happens with an unquoted {{ template }}")
		}
		if err := c.spend(Deref(key), depth); err != nil {
			return err
		}
		name := c.keyName(Deref(key))
		if _, taken := object[name]; taken && merging {
			continue
		} else if taken {
			return Errorf(key, "the key %.60q is a duplicate: it is given twice in one mapping", name)
		}
		var err error
		if object[name], err = c.child(key, name, 0, value, depth); err != nil {
			return err
		}
	}
	for _, value := range merged {
		if err := c.merge(object, value, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *Converter) merge(object jsontree.Object, node *yaml.Node, depth int) error {
	if err := c.spend(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.AliasNode:
		c.inAlias++
		defer func() { c.inAlias-- }()
		return c.merge(object, node.Alias, depth)
	case yaml.MappingNode:
		return c.fill(object, node, depth, true)
	case yaml.SequenceNode:
		for _, item := range node.Content {
			if err := c.merge(object, item, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return Errorf(node, "the merge key << needs a mapping")
}

// keyName gives a key as JSON will have it, where an unquoted "on" has become "true".
func (c *Converter) keyName(key *yaml.Node) string {
	if len(key.Value) <= len("false") {
		if truth, ok := c.scalar(key).(bool); ok {
			return strconv.FormatBool(truth)
		}
	}
	return key.Value
}
