package yamldoc

import (
	"errors"

	"go.yaml.in/yaml/v3"
)

// Tree is a document's value, with the places of its parts.
type Tree struct {
	Value any
	Spots Spots
}

// Trees returns the documents of a text that has been through Text.
func Trees(text []byte) ([]Tree, error) {
	var trees []Tree
	converter := NewConverter(len(text))
	err := Each(text, func(root *yaml.Node) error {
		value, spots, err := converter.Convert(root)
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
