package krm

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Origin is one step of rendering, such as a patch or a chart's values. It knows the values that it gave.
type Origin interface {
	// Locate returns the place that a person would edit to change a field. A line above 0 asks for that
	// line of the field's text.
	Locate(field string, line int) (plan.Position, bool)
}

// Blamer is an origin that does better for knowing what the change edited.
type Blamer interface {
	// Blame is given the same step at the base.
	Blame(previous Origin)
}

// Derive returns the object that a step of rendering makes of this one, or nil if that is not kept.
// Fields that the origin does not know are located as before. The origin may be nil.
func (o *Object) Derive(value jsontree.Object, origin Origin) *Object {
	derived := o.interests.NewObject(value, o.file, o.Position)
	if derived != nil {
		derived.Comments, derived.spots, derived.marks = slices.Clone(o.Comments), o.spots, o.marks
		derived.origin, derived.from = origin, o
	}
	return derived
}

// IsDerived reports whether a step of rendering made the object out of another.
func (o *Object) IsDerived() bool { return o.from != nil }

// Moved returns the object as if it stood whole at one place, where its own file is in another repository.
// Values that were given in this one are still found.
func (o *Object) Moved(file string, at plan.Position) *Object {
	moved := *o
	moved.file, moved.Position, moved.spots, moved.marks, moved.Comments = file, at, nil, nil, nil
	if o.from != nil {
		moved.from = o.from.Moved(file, at)
	}
	return &moved
}

// Locate returns where a field such as spec.nodeConfig.taint[0].key or
// metadata.annotations.cnrm.cloud.google.com/project-id was written: at its setter, patch or variable if one
// gave the value, and at its nearest parent if it is absent.
func (o *Object) Locate(field string) plan.Position { return o.LocateLine(field, 0) }

// LocateLine is Locate for one line, from 1, of a field that holds a text of several.
func (o *Object) LocateLine(field string, line int) plan.Position {
	if o.origin != nil {
		if position, found := o.origin.Locate(field, line); found {
			return position
		}
	}
	if o.from != nil {
		return o.from.LocateLine(field, line)
	}
	if setting, found := o.Setting(field); found {
		return setting.Setters[0].Position
	}
	return Below(o.Written(field), line)
}

// Below returns the place of a line of the block of text that a key introduces.
func Below(key plan.Position, line int) plan.Position {
	if line == 0 {
		return key
	}
	return plan.Position{File: key.File, Line: key.Line + line}
}

// Written returns where a field, or its nearest parent, stands in the object's own manifest.
func (o *Object) Written(field string) plan.Position {
	position := o.Position
	if len(o.spots) > 0 {
		position.Line, position.Column, _ = o.spots.Find(field)
	}
	return position
}

// CompareWith makes Locate name what the change edited, where several inputs give one value.
func (o *Object) CompareWith(previous *Object) {
	o.blameChangedSetters(previous)
	for ; o != nil && previous != nil; o, previous = o.from, previous.from {
		if blamer, can := o.origin.(Blamer); can {
			blamer.Blame(previous.origin)
		}
	}
}

// At returns the value of a field as Locate names it.
func (o *Object) At(field string) (value any, found bool) {
	return ValueAt(o.Value, field)
}

// ValueAt returns the value of a field that may have list indexes, and keys that hold dots.
func ValueAt(value any, field string) (any, bool) {
	field = strings.TrimPrefix(field, ".")
	if field == "" {
		return value, true
	}
	switch value := value.(type) {
	case []any:
		number, rest, _ := strings.Cut(strings.TrimPrefix(field, "["), "]")
		i, err := strconv.Atoi(number)
		if err == nil && i >= 0 && i < len(value) {
			return ValueAt(value[i], rest)
		}
	case jsontree.Object:
		for _, key := range slices.Backward(jsontree.Keys(value)) {
			if key != "" && jsontree.Within(field, key) {
				return ValueAt(value[key], field[len(key):])
			}
		}
	}
	return nil, false
}

// MapLeaves returns a copy of a tree in which each value that is neither a mapping nor a list is replaced.
// It visits them in order of their fields.
func MapLeaves(value any, field string, replace func(field string, leaf any) any) any {
	switch value := value.(type) {
	case jsontree.Object:
		mapped := make(jsontree.Object, len(value))
		for _, key := range jsontree.Keys(value) {
			mapped[key] = MapLeaves(value[key], jsontree.Join(field, key), replace)
		}
		return mapped
	case []any:
		mapped := make([]any, len(value))
		for i, item := range value {
			mapped[i] = MapLeaves(item, field+"["+strconv.Itoa(i)+"]", replace)
		}
		return mapped
	}
	return replace(field, value)
}

// Leaves returns the values of a tree that are neither mappings nor lists, by field.
func Leaves(value any) map[string]any {
	leaves := map[string]any{}
	MapLeaves(value, "", func(field string, leaf any) any {
		leaves[field] = leaf
		return nil
	})
	return leaves
}

// DifferingLeaves returns, in order, the fields in which two trees differ, or that only one has.
func DifferingLeaves(a, b any) []string {
	ours, theirs := Leaves(a), Leaves(b)
	either := maps.Clone(ours)
	maps.Copy(either, theirs)
	return slices.DeleteFunc(jsontree.Keys(either), func(field string) bool { return jsontree.Equal(ours[field], theirs[field]) })
}
