package expr

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Definition is a part of the value of an expression.
type Definition struct {
	Expr hclsyntax.Expression
	Env  *Env
	// Path holds the keys that lead to the part.
	Path []cty.Value
	// At is where the name or key stands that the expression is given to, if there is one.
	At hcl.Range
	// IsType means that Expr is a type constraint, in which only the defaults give values.
	IsType bool
}

// DefinitionOf returns an attribute's.
func DefinitionOf(attribute *hclsyntax.Attribute, env *Env) Definition {
	return Definition{Expr: attribute.Expr, Env: env, At: attribute.NameRange}
}

// Below returns a part of the definition.
func (d Definition) Below(keys ...cty.Value) Definition {
	d.Path = slices.Concat(d.Path, keys)
	return d
}

// Definer is a lazy object that knows where its attributes are written.
type Definer interface {
	// Define returns the definitions of an attribute, the strongest first, and how a message refers to it.
	Define(name string) (definitions []Definition, reference string)
}

// Value evaluates the part, and reports whether it is there.
func (d Definition) Value() (cty.Value, bool) {
	whole := d.Env.remembered(d.Expr)
	part, err := whole.value, whole.err
	for _, key := range d.Path {
		if err == nil {
			part, err = d.Env.part(part, key)
		}
	}
	return part, err == nil && !part.IsNull()
}

// site is an expression in one environment.
type site struct {
	expression hclsyntax.Expression
	env        *Env
}

type evaluated struct {
	value cty.Value
	err   error
	// members holds the definitions of an object's or a loop's elements by key, once they have been asked for.
	members map[string]Definition
	// document is the parsed file that it reads, likewise.
	document *yaml.Node
}

func (e *Env) remembered(expression hclsyntax.Expression) *evaluated {
	if e.traced == nil {
		e.traced = map[site]*evaluated{}
	}
	at := site{expression, e}
	if e.traced[at] == nil {
		result, err := e.Try(expression)
		e.traced[at] = &evaluated{value: result, err: err}
	}
	return e.traced[at]
}

// recall is the value of an expression for tracing, which is null where that fails.
func (e *Env) recall(expression hclsyntax.Expression) cty.Value {
	result := e.remembered(expression)
	if result.err != nil {
		return value.Null()
	}
	return result.value
}

// member traces the element that a path starts with. list gives the definitions of them all.
func (t *tracer) member(d Definition, via trail, list func(add func(key cty.Value, member Definition))) {
	whole := d.Env.remembered(d.Expr)
	if whole.members == nil {
		whole.members = map[string]Definition{}
		list(func(key cty.Value, member Definition) { whole.members[value.Show(key)] = member })
	}
	member, found := whole.members[value.Show(d.Path[0])]
	if found {
		t.trace(member.Below(d.Path[1:]...), via)
	}
}

// part is index, but for sets too, whose keys are their elements.
func (e *Env) part(collection, key cty.Value) (cty.Value, error) {
	if collection.Type().IsSetType() {
		return key, nil
	}
	return e.index(collection, key, hcl.Range{})
}

// maxTraced bounds the expressions that one trace visits.
const maxTraced = 500

type tracer struct {
	origins []tfconfig.Origin
	visited int
}

// trail is how a trace came to an expression.
type trail struct {
	// verbatim means that the value has only been passed on, and not computed with.
	verbatim bool
	way      []string
}

func (t trail) indirect() trail { return trail{way: t.way} }

// Trace returns the literals in the user's own files that a definition's value is made from.
func Trace(d Definition) []tfconfig.Origin {
	t := &tracer{}
	t.trace(d, trail{verbatim: true})
	return t.origins
}

func (t *tracer) add(d Definition, text string, via trail) {
	at := d.At
	if at.Filename == "" {
		at = d.Expr.Range()
	}
	if !d.Env.Foreign {
		t.origins = append(t.origins, tfconfig.Origin{Position: syntax.Position(at), Text: text, Verbatim: via.verbatim, Way: via.way})
	}
}

// within returns a definition by another expression in the same place.
func (d Definition) within(expression hclsyntax.Expression, path ...cty.Value) Definition {
	inner := Definition{Expr: expression, Env: d.Env, Path: path}
	if expression.Range().Start.Line == d.At.Start.Line {
		inner.At = d.At
	}
	return inner
}

func (t *tracer) operands(d Definition, via trail, operands ...hclsyntax.Expression) {
	for _, operand := range operands {
		t.trace(d.within(operand), via.indirect())
	}
}

func (t *tracer) trace(d Definition, via trail) {
	t.visited++
	if t.visited > maxTraced {
		return
	}
	if d.IsType {
		t.typeDefault(d, via)
		return
	}
	switch node := d.Expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		t.add(d, tfconfig.Fingerprint(value.ToTree(node.Val)), via)
	case *hclsyntax.ParenthesesExpr:
		t.trace(d.within(node.Expression, d.Path...), via)
	case *hclsyntax.TemplateWrapExpr:
		t.trace(d.within(node.Wrapped, d.Path...), via)
	case *hclsyntax.TemplateExpr:
		t.template(d, node, via)
	case *hclsyntax.TupleConsExpr:
		t.tuple(d, node, via)
	case *hclsyntax.ObjectConsExpr:
		t.object(d, node, via)
	case *hclsyntax.ScopeTraversalExpr:
		t.reference(d, node.Traversal, via)
	case *hclsyntax.RelativeTraversalExpr:
		t.trace(d.within(node.Source, slices.Concat(keysOf(node.Traversal), d.Path)...), via)
	case *hclsyntax.IndexExpr:
		t.trace(d.within(node.Collection, d.Env.recall(node.Key)).Below(d.Path...), via)
		t.operands(d, via, node.Key)
	case *hclsyntax.ConditionalExpr:
		t.conditional(d, node, via)
	case *hclsyntax.ForExpr:
		t.loop(d, node, via)
	case *hclsyntax.FunctionCallExpr:
		t.call(d, node, via)
	case *hclsyntax.BinaryOpExpr:
		t.operands(d, via, node.LHS, node.RHS)
	case *hclsyntax.UnaryOpExpr:
		t.operands(d, via, node.Val)
	case *hclsyntax.SplatExpr:
		t.operands(d, via, node.Source)
	}
}

func keysOf(steps hcl.Traversal) []cty.Value {
	keys := make([]cty.Value, len(steps))
	for i, step := range steps {
		keys[i] = keyOf(step)
	}
	return keys
}

func (t *tracer) template(d Definition, node *hclsyntax.TemplateExpr, via trail) {
	if len(node.Parts) == 1 {
		t.trace(d.within(node.Parts[0]), via)
		return
	}
	t.add(d, "template", via)
	t.operands(d, via, node.Parts...)
}

func (t *tracer) tuple(d Definition, node *hclsyntax.TupleConsExpr, via trail) {
	if len(d.Path) == 0 {
		t.add(d, "list", via)
		t.operands(d, via, node.Exprs...)
		return
	}
	t.member(d, via, func(add func(cty.Value, Definition)) {
		for i, item := range node.Exprs {
			// The tuple may have become a set, whose keys are its elements.
			add(d.Env.recall(item), Definition{Expr: item, Env: d.Env})
			add(cty.NumberIntVal(int64(i)), Definition{Expr: item, Env: d.Env})
		}
	})
}

func (t *tracer) object(d Definition, node *hclsyntax.ObjectConsExpr, via trail) {
	definitionOf := func(item hclsyntax.ObjectConsItem) Definition {
		return Definition{Expr: item.ValueExpr, Env: d.Env, At: item.KeyExpr.Range()}
	}
	if len(d.Path) == 0 {
		t.add(d, "object", via)
		for _, item := range node.Items {
			t.trace(definitionOf(item), via.indirect())
		}
		return
	}
	t.member(d, via, func(add func(cty.Value, Definition)) {
		for _, item := range node.Items {
			add(d.Env.recall(item.KeyExpr), definitionOf(item))
		}
	})
}

func (t *tracer) reference(d Definition, traversal hcl.Traversal, via trail) {
	path := slices.Concat(keysOf(traversal[1:]), d.Path)
	v, err := d.Env.root(traversal)
	if err != nil || t.definer(d.Env, v, path, via) {
		return
	}
	bound := d.Env.binding(traversal.RootName())
	if bound == nil || bound.from.Expr == nil {
		return
	}
	if bound.isPair && len(path) > 0 {
		path = path[1:]
	}
	t.trace(bound.from.Below(path...), via)
}

// definer follows a path through a value, and traces on from the last object on it that knows its definitions.
func (t *tracer) definer(env *Env, v cty.Value, path []cty.Value, via trail) (found bool) {
	var definitions []Definition
	var reference string
	for i, key := range path {
		object, defines := value.ObjectIn(v).(Definer)
		if defines {
			definitions, reference = object.Define(value.KnownString(key))
			for n, definition := range definitions {
				definitions[n] = definition.Below(path[i+1:]...)
			}
		}
		var err error
		v, err = env.part(v, key)
		if err != nil {
			break
		}
	}
	if reference != "" {
		via.way = append(slices.Clone(via.way), reference)
	}
	giving := slices.IndexFunc(definitions, Definition.gives)
	if giving >= 0 {
		definitions = definitions[giving : giving+1]
	}
	for _, definition := range definitions {
		t.trace(definition, via)
	}
	return len(definitions) > 0
}

func (d Definition) gives() bool {
	if d.IsType {
		return false
	}
	_, found := d.Value()
	return found
}

func (t *tracer) conditional(d Definition, node *hclsyntax.ConditionalExpr, via trail) {
	taken := node.TrueResult
	if value.Same(d.Env.recall(node.Condition), cty.False) {
		taken = node.FalseResult
	}
	t.trace(d.within(taken, d.Path...), via)
	t.operands(d, via, node.Condition)
}

func (t *tracer) loop(d Definition, node *hclsyntax.ForExpr, via trail) {
	if len(d.Path) == 0 {
		t.operands(d, via, node.CollExpr)
		return
	}
	t.member(d, via, func(add func(cty.Value, Definition)) {
		turns, _, _ := d.Env.turns(node) // a loop that fails has no turns
		for i, turn := range turns {
			key := turn.key
			if node.KeyExpr == nil {
				key = cty.NumberIntVal(int64(i))
			}
			add(key, Definition{Expr: node.ValExpr, Env: turn.env})
		}
	})
}

// typeDefault follows a path through a type constraint, to the default of an optional attribute.
func (t *tracer) typeDefault(d Definition, via trail) {
	call, isCall := d.Expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || len(call.Args) == 0 {
		return
	}
	inner := Definition{Expr: call.Args[0], Env: d.Env, Path: d.Path, IsType: true}
	attributes, isObject := call.Args[0].(*hclsyntax.ObjectConsExpr)
	switch {
	case call.Name == "optional" && len(call.Args) == 2 && d.within(call.Args[1], d.Path...).gives():
		t.trace(d.within(call.Args[1], d.Path...), via)
	case call.Name == "optional":
		t.trace(inner, via)
	case len(d.Path) == 0:
		return
	case isObject:
		for _, item := range attributes.Items {
			if hcl.ExprAsKeyword(item.KeyExpr) == value.KnownString(d.Path[0]) {
				t.trace(Definition{Expr: item.ValueExpr, Env: d.Env, Path: d.Path[1:], At: item.KeyExpr.Range(), IsType: true}, via)
			}
		}
	default:
		inner.Path = d.Path[1:]
		t.trace(inner, via)
	}
}
