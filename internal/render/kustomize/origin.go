package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// patched is the origin of a built object.
type patched struct {
	value jsontree.Object
	// patches are those that may have changed it, in the order applied.
	patches []*patch
}

// Locate returns where the last patch stands that gives a field the value that it has.
func (o *patched) Locate(field string, line int) (plan.Position, bool) {
	// Every patch repeats these, to say what it is for.
	if slices.Contains([]string{"", "apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace", "spec"}, field) {
		return plan.Position{}, false
	}
	for _, p := range slices.Backward(o.patches) {
		if own, found := p.fieldGiving(field, o.value); found {
			at, column, _ := p.Spots.Find(own)
			return krm.Below(p.at(at, column), line), true
		}
	}
	return plan.Position{}, false
}

// fieldGiving returns the patch's own field that gives a field of the built object its value.
func (p *patch) fieldGiving(field string, built jsontree.Object) (string, bool) {
	final, _ := krm.ValueAt(built, field)
	operations, isJSONPatch := p.Value.([]any)
	if !isJSONPatch {
		return field, p.gives(field, final)
	}
	for i, operation := range slices.Backward(operations) {
		target, verb := pointerField(jsontree.String(operation, "path"), built), jsontree.String(operation, "op")
		if !jsontree.Within(field, target) || verb == "test" {
			continue
		}
		if own := fmt.Sprintf("[%d].value%s", i, field[len(target):]); p.gives(own, final) {
			return own, true
		}
		if verb == "remove" && final == nil {
			return fmt.Sprintf("[%d].path", i), true
		}
	}
	return "", false
}

func (p *patch) gives(field string, final any) bool {
	given, found := krm.ValueAt(p.Value, field)
	if _, merges := given.(jsontree.Object); merges {
		return final != nil
	}
	return found && jsontree.Equal(given, final)
}

// pointerField turns a JSON pointer into a field. "-" appended an item, which is taken to be the last.
func pointerField(pointer string, built jsontree.Object) string {
	field := ""
	for _, step := range strings.Split(pointer, "/")[1:] {
		parent, _ := krm.ValueAt(built, field)
		list, isList := parent.([]any)
		switch {
		case isList && step == "-":
			field += fmt.Sprintf("[%d]", len(list)-1)
		case isList:
			field += "[" + step + "]"
		default:
			field = jsontree.Join(field, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return field
}
