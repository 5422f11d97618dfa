package yamldoc

import (
	"bytes"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Node returns a tree as nodes that read back as the same tree, with keys in order.
func Node(value any) *yaml.Node {
	switch value := value.(type) {
	case jsontree.Object:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range jsontree.Keys(value) {
			node.Content = append(node.Content, Node(key), Node(value[key]))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			node.Content = append(node.Content, Node(item))
		}
		return node
	case string:
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
		if Plain(value) != value || value == "<<" {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: jsontree.Format(value)}
}

// Marshal writes a node in the layout of kpt and kustomize.
func Marshal(node *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return text.Bytes(), err
}

// Set gives a mapping's key a value, in place or at the end.
func Set(mapping *yaml.Node, key string, value *yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			mapping.Content[i+1] = value
			return
		}
	}
	mapping.Content = append(mapping.Content, Node(key), value)
}

// Expanded returns a copy of a node without aliases. A Converter must have accepted the node.
func Expanded(node *yaml.Node) *yaml.Node {
	copied := *Deref(node)
	copied.Anchor, copied.Content = "", make([]*yaml.Node, len(copied.Content))
	for i, child := range Deref(node).Content {
		copied.Content[i] = Expanded(child)
	}
	return &copied
}
