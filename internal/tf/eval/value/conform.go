package value

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Conversion gives a value the type of a variable. It does what cty's conversion does, but lets an
// unknown stand for any type, and takes time in step with the value's size.
type Conversion struct {
	// Dropped holds the paths of the attributes that the type does not have.
	Dropped [][]cty.Value
	path    []cty.Value
}

// Convert returns the value as the type, with the defaults of its optional attributes, which may be nil.
func (c *Conversion) Convert(v cty.Value, wanted cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	if wanted == cty.DynamicPseudoType {
		return v, nil
	}
	v, marks := v.Unmark()
	converted, err := c.convert(v, wanted, defaults)
	if err != nil {
		return Null(), err
	}
	return converted.WithMarks(marks), nil
}

func (c *Conversion) convert(v cty.Value, wanted cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	if wanted.IsMapType() {
		v = Expand(v)
	}
	wantsSequence := wanted.IsListType() || wanted.IsSetType()
	switch {
	case v.IsNull():
		return cty.NullVal(wanted.WithoutOptionalAttributesDeep()), nil
	case IsUnknown(v) && defaults != nil:
		return Derive("defaults", v, defaultsValue(defaults)), nil
	case IsUnknown(v):
		return v, nil
	case wanted.IsObjectType() && (IsMapping(v) || IsLazy(v)):
		return c.object(v, wanted, defaults)
	case wanted.IsMapType() && IsMapping(v), wantsSequence && IsSequence(v):
		return c.collection(v, wanted, defaults)
	case wanted.IsTupleType() && IsSequence(v) && v.LengthInt() == wanted.Length():
		return c.tuple(v, wanted, defaults)
	}
	converted, err := convert.Convert(v, wanted)
	if err != nil {
		return v, c.errorf("%s is required", wanted.FriendlyNameForConstraint())
	}
	return converted, nil
}

func (c *Conversion) errorf(format string, args ...any) error {
	where := ""
	for _, step := range c.path {
		where += "[" + strconv.Quote(Show(step)) + "]"
	}
	if where != "" {
		where = "at " + where + ", "
	}
	return fmt.Errorf("%s%s", where, fmt.Sprintf(format, args...))
}

func (c *Conversion) element(key, v cty.Value, wanted cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	c.path = append(c.path, key)
	defer func() { c.path = c.path[:len(c.path)-1] }()
	return c.Convert(v, wanted, defaults)
}

func childOf(defaults *typeexpr.Defaults, key string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[key]
}

// defaultsValue puts all of a type's defaults into one value, for a fingerprint.
func defaultsValue(defaults *typeexpr.Defaults) cty.Value {
	children := map[string]cty.Value{}
	for key, child := range defaults.Children {
		children[key] = defaultsValue(child)
	}
	return cty.TupleVal([]cty.Value{cty.ObjectVal(defaults.DefaultValues), cty.ObjectVal(children)})
}

func (c *Conversion) object(v cty.Value, wanted cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	attributes := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(wanted.AttributeTypes())) {
		given, found := Member(v, name)
		if !found && !wanted.AttributeOptional(name) {
			return v, c.errorf("the attribute %q is required", name)
		}
		if given.IsNull() && defaults != nil {
			fallback, hasDefault := defaults.DefaultValues[name]
			if hasDefault {
				given = fallback
			}
		}
		converted, err := c.element(cty.StringVal(name), given, wanted.AttributeType(name), childOf(defaults, name))
		if err != nil {
			return v, err
		}
		attributes[name] = converted
	}
	for _, entry := range Entries(v) {
		if !wanted.HasAttribute(entry.Key.AsString()) {
			c.Dropped = append(c.Dropped, append(slices.Clone(c.path), entry.Key))
		}
	}
	return cty.ObjectVal(attributes), nil
}

func (c *Conversion) tuple(v cty.Value, wanted cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	var items []cty.Value
	for i, entry := range Entries(v) {
		item, err := c.element(entry.Key, entry.Value, wanted.TupleElementType(i), childOf(defaults, strconv.Itoa(i)))
		if err != nil {
			return v, err
		}
		items = append(items, item)
	}
	return cty.TupleVal(items), nil
}

func (c *Conversion) collection(v cty.Value, wanted cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	var items []cty.Value
	byKey := map[string]cty.Value{}
	for _, entry := range Entries(v) {
		item, err := c.element(entry.Key, entry.Value, wanted.ElementType(), childOf(defaults, ""))
		if err != nil {
			return v, err
		}
		items = append(items, item)
		if wanted.IsMapType() {
			byKey[entry.Key.AsString()] = item
		}
	}
	isMixed := slices.ContainsFunc(items, func(item cty.Value) bool { return !item.Type().Equals(items[0].Type()) })
	switch {
	case len(items) == 0 && wanted.ElementType() == cty.DynamicPseudoType:
		return c.unify(v, wanted)
	case (isMixed || len(items) == 0) && wanted.IsMapType():
		return c.unify(cty.ObjectVal(byKey), wanted)
	case isMixed || len(items) == 0:
		return c.unify(cty.TupleVal(items), wanted)
	case wanted.IsMapType():
		return cty.MapVal(byKey), nil
	case wanted.IsSetType():
		return cty.SetVal(items), nil
	}
	return cty.ListVal(items), nil
}

// MaxUnified is the most elements whose types are unified, which takes cty the square of their number.
// More stay a tuple or an object, which reads the same.
const MaxUnified = 200

// unify gives elements of different types one type. That cannot be done beside an unknown, whose type is open.
func (c *Conversion) unify(v cty.Value, wanted cty.Type) (cty.Value, error) {
	isLarge := v.LengthInt() > MaxUnified && !wanted.IsSetType()
	if isLarge || !IsKnown(v) {
		return withCommonText(v, wanted), nil
	}
	converted, err := convert.Convert(v, wanted.WithoutOptionalAttributesDeep())
	if err != nil {
		return v, c.errorf("all elements must have the same type")
	}
	return converted, nil
}

// withCommonText makes strings of the numbers and booleans of a collection of any type, where its other
// elements prove that to be its type. So a map(any) reads the same with an unknown in it as without.
func withCommonText(v cty.Value, wanted cty.Type) cty.Value {
	entries := Entries(v)
	holds := func(t cty.Type) bool {
		return slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Value.Type() == t && !MayBeAnything(entry.Value) })
	}
	isOfStrings := holds(cty.String) || holds(cty.Number) && holds(cty.Bool)
	if wanted.ElementType() != cty.DynamicPseudoType || !isOfStrings {
		return v
	}
	items, byKey := make([]cty.Value, len(entries)), map[string]cty.Value{}
	for i, entry := range entries {
		text, err := convert.Convert(entry.Value, cty.String)
		if err != nil {
			return v
		}
		items[i], byKey[KnownString(entry.Key)] = text, text
	}
	if wanted.IsMapType() {
		return cty.MapVal(byKey)
	}
	if wanted.IsSetType() {
		return cty.SetVal(items)
	}
	return cty.ListVal(items)
}
