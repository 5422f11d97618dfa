package funcs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// call converts the arguments as HCL does, and calls a library's function.
func call(f function.Function, args []cty.Value) (cty.Value, error) {
	parameters := f.Params()
	converted := make([]cty.Value, len(args))
	for i, arg := range args {
		parameter := f.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil {
			return cty.NilVal, fmt.Errorf("it takes %d arguments", len(parameters))
		}
		var err error
		converted[i], err = new(value.Conversion).Convert(arg, parameter.Type, nil)
		if err == nil && parameter.Type != cty.DynamicPseudoType {
			converted[i], err = convert.Convert(converted[i], parameter.Type)
		}
		if err != nil {
			return cty.NilVal, fmt.Errorf("in argument %d, %w", i+1, err)
		}
	}
	result, err := f.Call(converted)
	_, panicked := errors.AsType[function.PanicError](err)
	switch {
	case panicked:
		return cty.NilVal, errArguments
	case err == nil && !result.IsWhollyKnown():
		// The library gives up on a null of no type.
		return value.Derive("untyped", args...), nil
	}
	return result, err
}

var errArguments = errors.New("the arguments do not suit it")

func allKnown(args []cty.Value) bool {
	return !slices.ContainsFunc(args, func(arg cty.Value) bool { return !value.IsKnown(arg) })
}

func mapped(args []cty.Value, change func(cty.Value) cty.Value) []cty.Value {
	changed := make([]cty.Value, len(args))
	for i, arg := range args {
		changed[i] = change(arg)
	}
	return changed
}

// needingAll is for a function whose result is unknown if any part of an argument is.
func needingAll(name string, f function.Function) Func {
	return func(args []cty.Value) (cty.Value, error) {
		args = mapped(args, value.Settle)
		if !allKnown(args) {
			return value.Derive(name, args...), nil
		}
		return call(f, args)
	}
}

// passing is for a function that unknowns can pass through, where passes says so of the arguments.
func passing(name string, f function.Function, passes func([]cty.Value) bool) Func {
	prepare := value.Expand
	if strings.HasSuffix(name, "encode") {
		prepare = value.Settle
	}
	return func(args []cty.Value) (cty.Value, error) {
		args = mapped(args, prepare)
		if isTooLarge(name, args) {
			return cty.NilVal, ErrTooLarge
		}
		mayPass := passes != nil && len(args) > 0 && passes(args)
		if !mayPass && !allKnown(args) {
			return value.Reword(name, args...), nil
		}
		result, err := call(f, args)
		if err != nil && !allKnown(args) {
			return value.Derive(name, args...), nil
		}
		return result, err
	}
}

// NeverKnown returns a function whose result the files do not give.
func NeverKnown(name string) Func {
	return func(args []cty.Value) (cty.Value, error) { return value.Derive(name, args...), nil }
}

func hasKnownShape(args []cty.Value) bool { return !slices.ContainsFunc(args, value.IsUnknown) }

func hasKnownKeys(args []cty.Value) bool { return hasKnownShape(args) && value.IsKnown(args[0]) }

func hasKnownLists(args []cty.Value) bool { return hasKnownShape(args[1:]) }

func hasKnownSyntax(args []cty.Value) bool { return !value.MayBeAnything(args[0]) }

// hasKnownNesting reports whether no unknown element can be a list, null or empty.
func hasKnownNesting(args []cty.Value) bool {
	return !slices.ContainsFunc(args, func(arg cty.Value) bool {
		return value.MayBeAnything(arg) || value.IsSequence(arg) && !hasKnownNesting(itemsOf(arg))
	})
}

func itemsOf(collection cty.Value) []cty.Value {
	var items []cty.Value
	for _, entry := range value.Entries(collection) {
		items = append(items, entry.Value)
	}
	return items
}

var (
	shapingVerb = lazyregexp.New(`%[^svd%]`)
	hugeWidth   = lazyregexp.New(`%[^a-zA-Z%]*\d{5}`)
)

func hasPlainVerbs(args []cty.Value) bool {
	format := value.KnownString(args[0])
	return format != "" && !shapingVerb().MatchString(format)
}

func formatsKnownLists(args []cty.Value) bool {
	return hasPlainVerbs(args) && !slices.ContainsFunc(args, value.MayBeAnything)
}

// isLink reports whether a string is a link to a resource, whose unknown parts hold no slash.
func isLink(args []cty.Value) bool {
	text, _ := value.String(args[0])
	return strings.HasPrefix(text, "projects/") || strings.HasPrefix(text, "https://www.googleapis.com/")
}

func splitsLink(args []cty.Value) bool {
	return len(args) == 2 && value.KnownString(args[0]) == "/" && isLink(args[1:])
}

// ErrTooLarge is why a function is not called whose result would not fit in memory.
var ErrTooLarge = errors.New("its result would be past the limit on size")

const maxResultWeight = 2_000_000

// isTooLarge guards the functions whose result can be far larger than their arguments.
func isTooLarge(name string, args []cty.Value) bool {
	if len(args) < 2 {
		return false
	}
	weight := func(i int) int { return value.Weigh(args[i], maxResultWeight) }
	first, _ := value.String(args[0])
	switch name {
	case "format", "formatlist":
		return hugeWidth().MatchString(first) || (weight(0)+strings.Count(first, "%"))*value.Weigh(cty.TupleVal(args[1:]), maxResultWeight) > maxResultWeight
	case "join":
		return weight(0)*value.Weigh(cty.TupleVal(args[1:]), maxResultWeight) > maxResultWeight
	case "replace":
		return len(first)*weight(len(args)-1) > 16*maxResultWeight
	case "indent":
		spaces, err := convert.Convert(args[0], cty.Number)
		if err != nil {
			return false
		}
		width, _ := value.ToTree(spaces).(float64)
		return width*float64(weight(1)) > maxResultWeight || spaces.IsMarked()
	case "setproduct":
		product := 1
		for _, arg := range args {
			product = min(product*len(value.Entries(arg)), maxResultWeight)
		}
		return product*len(args) >= maxResultWeight
	}
	return false
}
