package funcs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// These are Terraform's own, or differ there from cty's functions of the same names.

func coalesce(args []cty.Value) (cty.Value, error) {
	for i, arg := range args {
		text, isString := value.String(arg)
		if value.MayBeAnything(arg) {
			return value.Derive("coalesce", args[i:]...), nil
		}
		if arg.IsNull() || isString && text == "" {
			continue
		}
		return Unified(arg, args...)
	}
	return cty.NilVal, errors.New("every argument is null or empty")
}

// Unified gives a value the one type that it and its alternatives convert to. It fails only where the
// types are known, and have none in common.
func Unified(chosen cty.Value, alternatives ...cty.Value) (cty.Value, error) {
	types := []cty.Type{chosen.Type()}
	for _, other := range alternatives {
		if other.Type() == cty.DynamicPseudoType || other.Type().Equals(chosen.Type()) {
			continue
		}
		if !isSmallAndKnown(other) {
			return chosen, nil
		}
		types = append(types, other.Type())
	}
	if len(types) == 1 || !isSmallAndKnown(chosen) {
		return chosen, nil
	}
	if chosen.Type() == cty.DynamicPseudoType {
		return cty.NullVal(types[1]).WithSameMarks(chosen), nil
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return cty.NilVal, errNoCommonType
	}
	converted, err := convert.Convert(chosen, common)
	if err != nil {
		return cty.NilVal, errNoCommonType
	}
	return converted, nil
}

var errNoCommonType = errors.New("the alternatives have no type in common")

func isSmallAndKnown(v cty.Value) bool {
	return value.Weigh(v, value.MaxUnified) <= value.MaxUnified && value.IsKnown(v)
}

func length(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	v, marks := value.Expand(args[0]).Unmark()
	switch {
	case value.IsUnknown(v):
		return value.Derive("length", args...), nil
	case value.IsMapping(v) || value.IsSequence(v):
		return cty.NumberIntVal(int64(v.LengthInt())).WithMarks(marks), nil
	case v.Type() == cty.String:
		return stdlib.Strlen(args[0])
	}
	return cty.NilVal, errors.New("the argument must be a string or a collection")
}

func lookup(args []cty.Value) (cty.Value, error) {
	if len(args) < 2 || len(args) > 3 {
		return cty.NilVal, errArguments
	}
	if value.IsUnknown(args[0]) || value.IsUnknown(args[1]) {
		return value.Derive("lookup", args...), nil
	}
	key, err := convert.Convert(args[1], cty.String)
	hasKeys := value.IsMapping(args[0]) || value.IsLazy(args[0])
	if err != nil || key.IsNull() || !hasKeys {
		return cty.NilVal, errors.New("it needs a map and a key")
	}
	fallback, err := fallbackOf(args)
	if err != nil {
		return cty.NilVal, err
	}
	member, found := value.Member(args[0], value.KnownString(key))
	if found {
		return member.WithSameMarks(key), nil
	}
	if len(args) == 2 {
		return cty.NilVal, fmt.Errorf("the map has no key %q", value.Show(key))
	}
	return fallback.WithSameMarks(args[0], key), nil
}

// fallbackOf gives the default of a lookup the type of the map's elements.
func fallbackOf(args []cty.Value) (cty.Value, error) {
	if len(args) == 2 {
		return value.Null(), nil
	}
	if !args[0].Type().IsMapType() || !value.IsKnown(args[2]) {
		return args[2], nil
	}
	converted, err := convert.Convert(args[2], args[0].Type().ElementType())
	switch {
	case err == nil:
		return converted, nil
	case !value.IsKnown(args[0]):
		// A map that holds an unknown may be of any type.
		return args[2], nil
	}
	return cty.NilVal, errors.New("the default must have the type of the map's elements")
}

func one(args []cty.Value) (cty.Value, error) {
	if len(args) == 1 && value.IsUnknown(args[0]) {
		return value.Derive("one", args...), nil
	}
	if len(args) != 1 || !value.IsSequence(args[0]) {
		return cty.NilVal, errArguments
	}
	items := itemsOf(args[0])
	switch len(items) {
	case 0:
		return value.Null(), nil
	case 1:
		return items[0], nil
	}
	return cty.NilVal, errors.New("the list has more than one element")
}

func contains(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 || args[1].IsNull() {
		return cty.NilVal, errArguments
	}
	if value.IsUnknown(args[0]) {
		return value.Derive("contains", args...), nil
	}
	if !value.IsSequence(args[0]) {
		return cty.NilVal, errors.New("the first argument must be a list or a set")
	}
	var matches []cty.Value
	for _, item := range itemsOf(args[0]) {
		matches = append(matches, Equal(item, args[1]))
	}
	return truth("contains", true)([]cty.Value{cty.TupleVal(matches)})
}

// Equal is the operator ==.
func Equal(a, b cty.Value) cty.Value {
	eitherIsNull := a.IsNull() || b.IsNull()
	eitherIsOpen := value.MayBeAnything(a) || value.MayBeAnything(b)
	if eitherIsNull && !eitherIsOpen {
		return cty.BoolVal(a.IsNull() == b.IsNull())
	}
	a, b = value.Settle(a), value.Settle(b)
	switch {
	case value.IsKnown(a) && value.IsKnown(b):
		return a.Equals(b)
	case value.Same(a, b):
		return cty.True
	case cannotBe(a, b) || cannotBe(b, a):
		return cty.False
	}
	return value.Derive("==", a, b)
}

// cannotBe reports whether what is known of an unknown string rules out another value.
func cannotBe(unknown, other cty.Value) bool {
	isText := value.IsUnknown(unknown) && !value.MayBeAnything(unknown)
	if !isText || value.IsUnknown(other) {
		return false
	}
	text, _ := value.String(unknown)
	pattern, err := value.Pattern(text)
	return value.KnownString(other) == "" || err == nil && !pattern.MatchString(value.KnownString(other))
}

// truth returns a function whose result is decisive if one element is, and else the opposite.
func truth(name string, decisive bool) Func {
	return func(args []cty.Value) (cty.Value, error) {
		if len(args) == 1 && value.IsUnknown(args[0]) {
			return value.Derive(name, args...), nil
		}
		if len(args) != 1 || !value.IsSequence(args[0]) {
			return cty.NilVal, errArguments
		}
		list, err := new(value.Conversion).Convert(args[0], cty.List(cty.Bool), nil)
		if err != nil {
			return cty.NilVal, err
		}
		var open []cty.Value
		result := cty.BoolVal(!decisive)
		for _, item := range itemsOf(list) {
			if value.IsUnknown(item) {
				open = append(open, item)
				continue
			}
			converted, marks := item.Unmark()
			if converted.RawEquals(cty.True) == decisive {
				return cty.BoolVal(decisive).WithMarks(marks), nil
			}
			result = result.WithMarks(marks)
		}
		if len(open) > 0 {
			return value.Derive(name, open...), nil
		}
		return result, nil
	}
}

func toString(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	return convert.Convert(args[0], cty.String)
}

func toCollection(name string, collectionOf func(cty.Type) cty.Type) Func {
	return func(args []cty.Value) (cty.Value, error) {
		if len(args) != 1 {
			return cty.NilVal, errArguments
		}
		if value.IsUnknown(args[0]) {
			return value.Derive(name, args...), nil
		}
		return new(value.Conversion).Convert(args[0], collectionOf(cty.DynamicPseudoType), nil)
	}
}

func identity(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	return args[0], nil
}

func sensitive(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	return args[0].Mark(value.Sensitive{}), nil
}

func nonsensitive(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	plain, marks := args[0].Unmark()
	marks = maps.Clone(marks)
	delete(marks, value.Sensitive{})
	return plain.WithMarks(marks), nil
}

func isSensitive(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	return cty.BoolVal(args[0].HasMark(value.Sensitive{})), nil
}

// define makes a function of known arguments, which cty unmarks.
func define(call func(args []cty.Value) (cty.Value, error), types ...cty.Type) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	}
	for _, t := range types {
		spec.Params = append(spec.Params, function.Parameter{Type: t})
	}
	return function.New(spec)
}

func sumFunc() function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		if args[0].LengthInt() == 0 {
			return cty.NilVal, errors.New("the list is empty")
		}
		total := cty.Zero
		for _, item := range itemsOf(args[0]) {
			total = total.Add(item)
		}
		return total, nil
	}, cty.List(cty.Number))
}

func indexFunc() function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		if !value.IsSequence(args[0]) || args[0].Type().IsSetType() {
			return cty.NilVal, errors.New("the first argument must be a list")
		}
		index := slices.IndexFunc(itemsOf(args[0]), func(item cty.Value) bool { return item.Equals(args[1]).True() })
		if index < 0 {
			return cty.NilVal, errors.New("the list does not hold the value")
		}
		return cty.NumberIntVal(int64(index)), nil
	}, cty.DynamicPseudoType, cty.DynamicPseudoType)
}

func matchKeysFunc() function.Function {
	anyList := cty.List(cty.DynamicPseudoType)
	return define(func(args []cty.Value) (cty.Value, error) {
		values, keys, wanted := itemsOf(args[0]), itemsOf(args[1]), itemsOf(args[2])
		if len(values) != len(keys) {
			return cty.NilVal, errors.New("there must be as many keys as values")
		}
		var matches []cty.Value
		for i, key := range keys {
			if slices.ContainsFunc(wanted, func(other cty.Value) bool { return value.Same(key, other) }) {
				matches = append(matches, values[i])
			}
		}
		if matches == nil {
			return cty.ListValEmpty(args[0].Type().ElementType()), nil
		}
		return cty.ListVal(matches), nil
	}, anyList, anyList, anyList)
}

func transposeFunc() function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		keysOf := map[string][]cty.Value{}
		for key, list := range args[0].Elements() {
			for _, item := range list.Elements() {
				keysOf[item.AsString()] = append(keysOf[item.AsString()], key)
			}
		}
		if len(keysOf) == 0 {
			return cty.MapValEmpty(cty.List(cty.String)), nil
		}
		lists := map[string]cty.Value{}
		for item, keys := range keysOf {
			lists[item] = cty.ListVal(keys)
		}
		return cty.MapVal(lists), nil
	}, cty.Map(cty.List(cty.String)))
}
