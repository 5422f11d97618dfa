package main

import (
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// node is an attribute or a block in a real provider's schema.
type node struct {
	name, path                   string
	valueType                    cty.Type
	required, optional, computed bool
	// isBlock is false for a list of objects that is written as an argument.
	isBlock  bool
	children []*node
}

// The numbers of the protocol's fields, and its ways of nesting a block.
const (
	schemaBlock, blockAttributes, blockBlocks               = 2, 2, 3
	attributeName, attributeType                            = 1, 2
	attributeRequired, attributeOptional, attributeComputed = 4, 5, 6
	nestedName, nestedBlock, nestedMode, nestedMinimum      = 1, 2, 3, 4

	nestedAsList, nestedAsSet = 2, 3
)

func parseSchema(schema message) (*node, error) {
	root := &node{isBlock: true}
	return root, root.parseBlock(schema.one(schemaBlock))
}

func (n *node) parseBlock(block message) error {
	add := func(name message, child *node) {
		child.name, child.path = string(name), joinPath(n.path, string(name))
		n.children = append(n.children, child)
	}
	for _, attribute := range block.all(blockAttributes) {
		valueType, err := ctyjson.UnmarshalType(attribute.one(attributeType))
		if err != nil {
			return err
		}
		add(attribute.one(attributeName), &node{valueType: valueType, required: attribute.number(attributeRequired) != 0,
			optional: attribute.number(attributeOptional) != 0, computed: attribute.number(attributeComputed) != 0})
	}
	for _, nested := range block.all(blockBlocks) {
		child := &node{isBlock: true, required: nested.number(nestedMinimum) > 0}
		add(nested.one(nestedName), child)
		if err := child.parseBlock(nested.one(nestedBlock)); err != nil {
			return err
		}
		switch nested.number(nestedMode) {
		case nestedAsList:
			child.valueType = cty.List(child.valueType)
		case nestedAsSet:
			child.valueType = cty.Set(child.valueType)
		}
	}
	n.valueType = n.object(nothing).Type()
	return nil
}

func (n *node) isOutput() bool { return n.computed && !n.optional }

func (n *node) holdsObjects() bool {
	return n.valueType.IsCollectionType() && n.valueType.ElementType().IsObjectType()
}

// object makes one instance of a block.
func (n *node) object(valueOf func(*node) cty.Value) cty.Value {
	values := map[string]cty.Value{}
	for _, child := range n.children {
		values[child.name] = valueOf(child)
	}
	return cty.ObjectVal(values)
}

// nothing is the value of what is left out.
func nothing(n *node) cty.Value {
	switch {
	case n.isBlock && n.valueType.IsListType():
		return cty.ListValEmpty(n.valueType.ElementType())
	case n.isBlock && n.valueType.IsSetType():
		return cty.SetValEmpty(n.valueType.ElementType())
	}
	return cty.NullVal(n.valueType)
}

// holding returns a collection of the given type with one item.
func holding(collection cty.Type, item cty.Value) cty.Value {
	switch {
	case collection.IsSetType():
		return cty.SetVal([]cty.Value{item})
	case collection.IsMapType():
		return cty.MapVal(map[string]cty.Value{"key": item})
	}
	return cty.ListVal([]cty.Value{item})
}
