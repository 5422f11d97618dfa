package value

import (
	"reflect"

	"github.com/zclconf/go-cty/cty"
)

// Object works out its attributes when they are asked for, as a resource or a module does.
type Object interface {
	Attribute(name string) (cty.Value, error)
	// Names lists the attributes. Open means that there are more, which only a provider knows.
	Names() (names []string, open bool)
}

type lazy struct {
	Object
	// settled is what Settle returns. It is unknown while it is being made, which ends a cycle.
	settled *cty.Value
}

var lazyType = cty.Capsule("object", reflect.TypeFor[lazy]())

// maxSettledWeight keeps objects that hold each other many times over from growing without end.
const maxSettledWeight = 1_000_000

// Lazy makes a value of an Object. It is not safe for concurrent use.
func Lazy(object Object) cty.Value { return cty.CapsuleVal(lazyType, &lazy{Object: object}) }

// IsLazy reports whether a value was made by Lazy.
func IsLazy(v cty.Value) bool { return v.Type().IsCapsuleType() && !v.IsNull() }

// ObjectIn returns the Object behind a lazy value, or nil.
func ObjectIn(v cty.Value) Object {
	if !IsLazy(v) {
		return nil
	}
	v, _ = v.Unmark()
	return v.EncapsulatedValue().(*lazy).Object
}

// Expand turns a lazy value into an object of its listed attributes, and returns any other as it is.
func Expand(v cty.Value) cty.Value {
	object := ObjectIn(v)
	if object == nil {
		return v
	}
	names, _ := object.Names()
	attributes := make(map[string]cty.Value, len(names))
	for _, name := range names {
		attribute, err := object.Attribute(name)
		if err != nil {
			attribute = Derive("failed " + name)
		}
		attributes[name] = attribute
	}
	return cty.ObjectVal(attributes).WithSameMarks(v)
}

// Settle replaces the lazy values at every depth. An open object becomes unknown.
func Settle(v cty.Value) cty.Value {
	if !holdsLazy(v.Type()) || v.IsNull() {
		return v
	}
	v, marks := v.Unmark()
	if IsLazy(v) {
		return settleLazy(v).WithMarks(marks)
	}
	if IsMapping(v) {
		attributes := map[string]cty.Value{}
		for key, item := range v.Elements() {
			attributes[key.AsString()] = Settle(item)
		}
		return cty.ObjectVal(attributes).WithMarks(marks)
	}
	var items []cty.Value
	for _, item := range v.Elements() {
		items = append(items, Settle(item))
	}
	return cty.TupleVal(items).WithMarks(marks)
}

func settleLazy(v cty.Value) cty.Value {
	held := v.EncapsulatedValue().(*lazy)
	if held.settled != nil {
		return *held.settled
	}
	held.settled = new(Derive("cycle"))
	settled := Settle(Expand(v))
	_, open := held.Names()
	if open || Weigh(settled, maxSettledWeight) > maxSettledWeight {
		settled = Derive("object", settled)
	}
	held.settled = &settled
	return settled
}

func holdsLazy(t cty.Type) bool {
	switch {
	case t.IsCollectionType():
		return holdsLazy(t.ElementType())
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			if holdsLazy(attribute) {
				return true
			}
		}
	case t.IsTupleType():
		for _, item := range t.TupleElementTypes() {
			if holdsLazy(item) {
				return true
			}
		}
	}
	return t.IsCapsuleType()
}
