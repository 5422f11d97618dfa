package yamldoc

import (
	"encoding/json"
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Tree is a document's value, with the places of its parts.
type Tree struct {
	Value any
	Spots Spots
}

// Trees returns the documents of a text that has been through Text.
func Trees(text []byte) ([]Tree, error) { return NewConverter(len(text)).Trees(text) }

// Trees converts each document of a text.
func (c *Converter) Trees(text []byte) ([]Tree, error) {
	var trees []Tree
	err := Each(text, func(root *yaml.Node) error {
		value, spots, err := c.Convert(root)
		trees = append(trees, Tree{value, spots})
		return err
	})
	if err != nil {
		return nil, err
	}
	return trees, nil
}

// Cause separates the line of a fault, or 0, from what is wrong there.
func Cause(err error) (line int, message string) {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault.Line, fault.Message
	}
	return 0, err.Error()
}

// TopLevel returns the top-level keys of a text's documents, each with a text that stands for its value. It is
// far quicker than Trees on a large JSON file. What does not parse has none.
func TopLevel(text []byte) map[string]string {
	values := map[string]string{}
	if json.Valid(text) {
		var raw map[string]json.RawMessage
		_ = json.Unmarshal(text, &raw) // a list has no keys
		for key, value := range raw {
			values[key] = string(value)
		}
		return values
	}
	trees, _ := Trees(text)
	for _, tree := range trees {
		for key, value := range jsontree.Child(tree.Value, "") {
			values[key] += jsontree.Format(value)
		}
	}
	return values
}
