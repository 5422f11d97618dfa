package module

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// instanceSteps is what the meter is charged for making one instance or nested block.
const instanceSteps = 30

// instance is one repetition of a resource or a module call.
type instance struct {
	*block
	scope *scope
	// key is that of for_each, and suffix is what it or the count adds to the address.
	key, suffix string
	env         *expr.Env
	// child is the scope of a module call, once it has been made.
	child *scope
	// held is its value, once it has been asked for.
	held *cty.Value
}

func (i *instance) fullAddress() string { return i.scope.prefix + i.address() + i.suffix }

// expansion is all of a block's instances.
type expansion struct {
	// repeat is the count, for_each or enabled that decides them, or nil.
	repeat    *hclsyntax.Attribute
	instances []*instance
	// unknown is the value of repeat where that is not known. One instance then stands for them all.
	unknown *cty.Value
	// bySuffix is filled when it is first needed.
	bySuffix map[string]*instance
}

// withSuffix returns the instance that has a key such as [0], or nil.
func (x *expansion) withSuffix(suffix string) *instance {
	if x.bySuffix == nil {
		x.bySuffix = make(map[string]*instance, len(x.instances))
		for _, i := range x.instances {
			x.bySuffix[i.suffix] = i
		}
	}
	return x.bySuffix[suffix]
}

const unknownSuffix = "[?]"

// repeat returns the count, for_each or enabled of a block, or nil.
func (b *block) repeat() *hclsyntax.Attribute {
	return cmp.Or(b.Body.Attributes["count"], b.Body.Attributes["for_each"], b.lifecycle().Attributes["enabled"])
}

// anyInstance stands for whatever instances a value of the block's repeat makes.
func (s *scope) anyInstance(b *block, given cty.Value) *instance {
	env := s.env
	if b.repeat() != nil {
		env = withIndex(env, value.Derive("index")).BindPair("each", expr.AnyEntry(given), b.repeat().Expr)
	}
	return &instance{block: b, scope: s, suffix: unknownSuffix, env: env}
}

func withIndex(env *expr.Env, index cty.Value) *expr.Env {
	return env.Bind("count", cty.ObjectVal(map[string]cty.Value{"index": index}))
}

func (s *scope) expand(b *block) *expansion {
	if s.expansions[b] != nil {
		return s.expansions[b]
	}
	x := &expansion{repeat: b.repeat()}
	if x.repeat == nil {
		x.instances = []*instance{{block: b, scope: s, env: s.env}}
	} else {
		given := s.values.Get("repeat "+x.repeat.SrcRange.String(), func() cty.Value { return s.env.Value(x.repeat.Expr) })
		x.fill(&instance{block: b, scope: s, env: s.env}, given)
	}
	s.expansions[b] = x
	return x
}

func (x *expansion) fill(pattern *instance, given cty.Value) {
	add := func(key, suffix string, env *expr.Env) {
		x.instances = append(x.instances, &instance{block: pattern.block, scope: pattern.scope, key: key, suffix: suffix, env: env})
	}
	given = value.Expand(given)
	total, known := x.count(given)
	if !known || pattern.scope.Meter.Charge(instanceSteps*total, x.repeat.SrcRange) != nil {
		x.unknown, x.instances = &given, []*instance{pattern.scope.anyInstance(pattern.block, given)}
		return
	}
	if x.repeat.Name == "for_each" {
		for _, entry := range value.Entries(given) {
			key := value.KnownString(entry.Key)
			add(key, "["+strconv.Quote(key)+"]", pattern.env.BindPair("each", entry, x.repeat.Expr))
		}
		return
	}
	for i := range total {
		if x.repeat.Name == "enabled" {
			add("", "", pattern.env)
		} else {
			add("", "["+strconv.Itoa(i)+"]", withIndex(pattern.env, cty.NumberIntVal(int64(i))))
		}
	}
}

// maxCount is far past what the meter allows, and keeps the arithmetic from overflowing.
const maxCount = 1 << 24

// count says how many instances a value of the repeat asks for.
func (x *expansion) count(given cty.Value) (total int, known bool) {
	if x.repeat.Name == "for_each" {
		entries := value.Entries(given)
		for _, entry := range entries {
			_, isString := value.String(entry.Key)
			if !isString || value.IsUnknown(entry.Key) || entry.Key.HasMark(value.Sensitive{}) {
				return 0, false
			}
		}
		return len(entries), value.IsMapping(given) || value.IsSequence(given)
	}
	given, _ = given.Unmark()
	if x.repeat.Name == "enabled" {
		if value.Same(given, cty.True) {
			return 1, true
		}
		return 0, value.Same(given, cty.False)
	}
	number, err := convert.Convert(given, cty.Number)
	if err != nil || number.IsNull() {
		return 0, false
	}
	wanted, _ := number.AsBigFloat().Int64()
	return int(min(max(wanted, 0), maxCount)), wanted >= 0
}

// value gives the instances the shape that a reference to their block has.
func (x *expansion) value() cty.Value {
	switch {
	case x.unknown != nil:
		return value.Derive("instances", *x.unknown, x.instances[0].value())
	case x.repeat != nil && x.repeat.Name == "count":
		values := make([]cty.Value, len(x.instances))
		for n, i := range x.instances {
			values[n] = i.value()
		}
		return cty.TupleVal(values)
	case x.repeat != nil && x.repeat.Name == "for_each":
		values := make(map[string]cty.Value, len(x.instances))
		for _, i := range x.instances {
			values[i.key] = i.value()
		}
		return cty.ObjectVal(values)
	case len(x.instances) == 0:
		return value.Null()
	}
	return x.instances[0].value()
}

func (i *instance) value() cty.Value {
	if i.held == nil && i.Type == "module" {
		i.held = new(i.moduleValue())
	} else if i.held == nil {
		i.held = new(value.Lazy(newResource(i)))
	}
	return *i.held
}
