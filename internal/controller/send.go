package controller

import (
	"strconv"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/tree"
)

// Encode turns a declaration into the API object that a create request carries.
func (p *Profile) Encode(config tree.Object, address gke.Address) tree.Object {
	object := make(tree.Object, len(config))
	encodeFields(p.Root.Fields, config, object, object)
	p.Finish(object, config, address)
	return object
}

func encodeFields(fields []*Field, config, into, root tree.Object) {
	for _, f := range fields {
		declared := config[f.Name]
		if f.API == Local || f.Is(Output|Unsent) || declared == nil && f.Absent == nil && f.API != Inline && !f.Is(SendZero|SendParent) {
			continue
		}
		if f.API == Inline {
			encodeFields(f.Fields, tree.Child(declared, ""), into, root)
			continue
		}
		holder, path := into, f.API
		if path[0] == '/' {
			holder, path = root, path[1:]
		}
		value := f.encode(declared, root)
		if value == nil {
			value = tree.Clone(f.Absent)
		}
		if value != nil {
			merge(holder, path, value)
		} else if f.Is(SendParent) {
			parent, _ := tree.Split(path)
			tree.Ensure(holder, parent)
		}
	}
}

// merge stores a value beside what other rows have put into the same API object.
func merge(object tree.Object, path string, value any) {
	held, added := tree.Child(object, path), tree.Child(value, "")
	if held == nil || added == nil {
		tree.Set(object, path, value)
		return
	}
	for key, child := range added {
		held[key] = child
	}
}

// encode returns a field's value in the API's shape, or nil if nothing is sent.
func (f *Field) encode(declared any, root tree.Object) any {
	if tree.IsUnknown(declared) {
		return declared
	}
	var value any
	switch f.Type {
	case Block:
		if block, ok := declared.(tree.Object); ok {
			value = f.encodeBlock(block, root)
		}
	case Blocks:
		value = f.encodeBlocks(tree.List(declared, ""), root)
	default:
		value = f.encodeScalar(declared)
	}
	if value != nil && f.Send != nil {
		return f.Send(value)
	}
	return value
}

func (f *Field) encodeScalar(declared any) any {
	if f.Is(Negated) {
		declared = declared != true
	}
	if tree.IsZero(declared) {
		if !f.Is(SendZero) && (!f.Is(SendIfSet) || declared == nil) {
			return nil
		}
		declared = f.zero()
	}
	if number, ok := declared.(float64); ok && f.int64 {
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	return tree.Clone(declared)
}

func (f *Field) encodeBlock(block, root tree.Object) tree.Object {
	object := make(tree.Object, len(block))
	if f.Is(Switched) {
		object["enabled"] = true
	}
	encodeFields(f.Fields, block, object, root)
	return object
}

func (f *Field) encodeBlocks(items []any, root tree.Object) any {
	if len(items) == 0 {
		return nil
	}
	encoded := make([]any, len(items))
	for i, item := range items {
		if encoded[i] = item; !tree.IsUnknown(item) {
			encoded[i] = f.encodeBlock(tree.Child(item, ""), root)
		}
	}
	switch {
	case f.Is(Single):
		return encoded[0]
	case f.KeyedBy != "":
		keyed := tree.Object{}
		for i, item := range items {
			key, known := tree.Get(item, f.KeyedBy).(string)
			if !known {
				key = tree.UnknownText
			}
			keyed[key] = encoded[i]
		}
		return keyed
	}
	return encoded
}
