package value

import (
	"math"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Sensitive marks a value that must not be shown.
type Sensitive struct{}

// Checkout stands for the folder of the repository in absolute paths. Its real name differs from one
// machine to the next, so an attribute that holds it is unknown.
const Checkout = "/gkeplan-checkout"

// Null is the null of no type.
func Null() cty.Value { return cty.NullVal(cty.DynamicPseudoType) }

// IsMapping reports whether a value is a map or an object, and not null.
func IsMapping(v cty.Value) bool {
	return (v.Type().IsMapType() || v.Type().IsObjectType()) && !v.IsNull()
}

// IsSequence reports whether a value is a list, a tuple or a set, and not null.
func IsSequence(v cty.Value) bool {
	t := v.Type()
	return (t.IsListType() || t.IsTupleType() || t.IsSetType()) && !v.IsNull()
}

// Entry is one element of a collection. In a set the key is the element itself.
type Entry struct{ Key, Value cty.Value }

// Entries returns the elements of a collection, each with the collection's marks, and nothing of any other value.
func Entries(v cty.Value) []Entry {
	if !IsMapping(v) && !IsSequence(v) {
		return nil
	}
	v, marks := v.Unmark()
	entries := make([]Entry, 0, v.LengthInt())
	for key, item := range v.Elements() {
		entries = append(entries, Entry{key.WithMarks(marks), item.WithMarks(marks)})
	}
	return entries
}

// Member returns what a map, an object or a lazy value holds under a name.
func Member(v cty.Value, name string) (member cty.Value, found bool) {
	v, marks := v.Unmark()
	switch {
	case IsLazy(v):
		attribute, err := ObjectIn(v).Attribute(name)
		if err != nil {
			return Null(), false
		}
		return attribute.WithMarks(marks), true
	case v.IsNull():
		return Null(), false
	case v.Type().IsObjectType() && v.Type().HasAttribute(name):
		return v.GetAttr(name).WithMarks(marks), true
	case v.Type().IsMapType() && v.HasIndex(cty.StringVal(name)).True():
		return v.Index(cty.StringVal(name)).WithMarks(marks), true
	}
	return Null(), false
}

// IsKnown reports whether a value holds nothing unknown or lazy, at any depth.
func IsKnown(v cty.Value) bool {
	v, _ = v.Unmark()
	if !IsMapping(v) && !IsSequence(v) {
		return !IsUnknown(v) && !IsLazy(v)
	}
	for _, item := range v.Elements() {
		if !IsKnown(item) {
			return false
		}
	}
	return true
}

// Weigh measures a value, at about one unit for each part or 16 bytes of text. It does not count far past
// the limit, since values share their parts.
func Weigh(v cty.Value, limit int) int {
	v, _ = v.Unmark()
	units := 1
	switch {
	case v.IsNull():
		return units
	case v.Type() == cty.String:
		units += len(v.AsString()) / 16
	case v.Type() == cty.Number:
		// Writing out 1e999999999 would take all memory.
		exponent := v.AsBigFloat().MantExp(nil)
		units += max(exponent, -exponent) / 64 * 1000
	case v.CanIterateElements():
		for items := v.ElementIterator(); units <= limit && items.Next(); {
			_, item := items.Element()
			units += Weigh(item, limit-units)
		}
	}
	return units
}

// ToTree turns a value into a JSON tree. It leaves out nulls, as Terraform takes them to be unset.
func ToTree(v cty.Value) any {
	v, marks := v.Unmark()
	if marks.Has(Sensitive{}) {
		return tfconfig.Conceal(ToTree(v))
	}
	switch {
	case v.IsNull():
		return nil
	case IsLazy(v):
		return ToTree(Settle(v))
	case v.Type() == cty.String:
		return textToTree(v.AsString())
	case v.Type() == cty.Bool:
		return v.True()
	case v.Type() == cty.Number:
		number, _ := v.AsBigFloat().Float64()
		if math.IsInf(number, 0) {
			return jsontree.Unknown("infinite")
		}
		return number
	case IsMapping(v):
		return mappingToTree(v)
	}
	list := []any{}
	for _, item := range v.Elements() {
		if !item.IsNull() {
			list = append(list, ToTree(item))
		}
	}
	return list
}

func mappingToTree(v cty.Value) any {
	object := jsontree.Object{}
	for key, item := range v.Elements() {
		if IsUnknown(key) {
			return ToTree(Derive("map", v))
		}
		if !item.IsNull() {
			object[key.AsString()] = ToTree(item)
		}
	}
	return object
}

func textToTree(text string) any {
	if strings.Contains(text, Checkout[1:]) {
		text = strings.ReplaceAll(text, Checkout[1:], token(Text, []byte(Checkout)))
	}
	if !HasUnknownText(text) {
		return text
	}
	var parts []tfconfig.Part
	for _, p := range piecesOf(text) {
		if p.unknown {
			parts = append(parts, tfconfig.Part{Hash: p.hash(), Generated: p.traits&Generated != 0})
		} else {
			parts = append(parts, tfconfig.Part{Text: p.text})
		}
	}
	return tfconfig.UnknownOf(parts)
}

// Show words a value for a message, with nothing that is secret.
func Show(v cty.Value) string {
	if v.ContainsMarked() && v.HasMarkDeep(Sensitive{}) {
		return jsontree.SecretText
	}
	text, isString := String(v)
	if !isString {
		return jsontree.Format(ToTree(v))
	}
	return ReplaceUnknown(text, func(string) string { return jsontree.UnknownText })
}
