package module

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Values are one source of values for a root module's variables.
type Values struct {
	// File names a variable file in the repository. Where it is empty, Object holds the values.
	File   string
	Object cty.Value
	// Definitions say where Object is written, the strongest first.
	Definitions []expr.Definition
	// AsText means that they are passed as text, as -var and TF_VAR_name pass them.
	AsText bool
	// FromEnvironment puts them below the files that Terraform loads by itself.
	FromEnvironment bool

	attributes hclsyntax.Attributes
}

// GivenAt returns one variable's value, as a line of a pipeline passes it.
func GivenAt(name string, text cty.Value, at plan.Position) Values {
	start := hcl.Pos{Line: at.Line, Column: 1}
	place := hcl.Range{Filename: at.File, Start: start, End: start}
	attribute := &hclsyntax.Attribute{Name: name, Expr: &hclsyntax.LiteralValueExpr{Val: text, SrcRange: place}, NameRange: place, SrcRange: place}
	return Values{Object: cty.ObjectVal(map[string]cty.Value{name: text}), AsText: true, attributes: hclsyntax.Attributes{name: attribute}}
}

// LoadsItself reports whether Terraform reads a variable file in a root module without being told to.
func LoadsItself(name string) bool {
	base := strings.TrimSuffix(path.Base(name), ".json")
	return base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars")
}

// InLoadingOrder sorts such files as Terraform reads them.
func InLoadingOrder(names []string) []string {
	rank := func(name string) string {
		if strings.HasPrefix(path.Base(name), "terraform.tfvars") {
			return "0" + path.Base(name)
		}
		return "1" + path.Base(name)
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return strings.Compare(rank(a), rank(b)) })
}

// readValues reads the variable files, and puts those that a runner brings in their place.
func (e *Evaluation) readValues(at folder) *tfconfig.Fault {
	var environment, named []Values
	for _, values := range e.root.Values {
		if values.File != "" {
			e.Disk.Note(e.Disk.Repository(), values.File)
			file, fault := e.loader.Store.File(e.Disk.Repository(), values.File)
			if fault != nil {
				return fault
			}
			values = e.valuesIn(file)
		}
		if values.FromEnvironment {
			environment = append(environment, values)
		} else {
			named = append(named, values)
		}
	}
	brought, fault := e.runnersValues(at)
	e.root.Values = slices.Concat(environment, brought, named)
	return fault
}

// runnersValues reads the files that load themselves, where a runner has put the module together.
func (e *Evaluation) runnersValues(at folder) ([]Values, *tfconfig.Fault) {
	if e.root.Runner == nil {
		return nil, nil
	}
	files := map[string]*syntax.File{}
	for _, from := range []folder{at, {tree: e.Disk.Repository(), dir: e.root.Runner.Dir}} {
		for _, name := range selfLoading(from.tree, from.dir) {
			e.Disk.Note(from.tree, name)
			file, fault := e.loader.Store.File(from.tree, name)
			if fault != nil {
				return nil, fault
			}
			files[path.Base(name)] = file
		}
	}
	for _, generated := range e.root.Runner.Generated {
		if LoadsItself(generated.Name) && (files[generated.Name] == nil || !generated.Yields) {
			files[generated.Name] = generated.File
		}
	}
	var all []Values
	for _, name := range InLoadingOrder(slices.Collect(maps.Keys(files))) {
		all = append(all, e.valuesIn(files[name]))
	}
	return all, nil
}

func selfLoading(tree *source.Tree, dir string) []string {
	if tree == nil {
		return nil
	}
	var names []string
	isBelow := func(name string) bool { return !LoadsItself(name) }
	for _, file := range tree.Files(dir, isBelow) {
		if path.Dir(file.Name) == dir {
			names = append(names, file.Name)
		}
	}
	return names
}

func (e *Evaluation) valuesIn(file *syntax.File) Values {
	env := e.literals()
	attributes := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(file.Body.Attributes)) {
		attributes[name] = env.Value(file.Body.Attributes[name].Expr)
	}
	e.noteEncrypted(file)
	written := file.Body.Attributes
	if metadata, has := attributes[sops.MetadataKey]; has && sops.IsDocument(jsontree.Object{sops.MetadataKey: value.ToTree(metadata)}) {
		written = maps.Clone(written)
		delete(written, sops.MetadataKey)
		delete(attributes, sops.MetadataKey)
		return Values{Object: decrypted(cty.ObjectVal(attributes)), attributes: written}
	}
	return Values{Object: cty.ObjectVal(attributes), attributes: written}
}

// remarkUndeclared finds the values in variable files that the root module has no variable for.
func (e *Evaluation) remarkUndeclared() {
	for _, values := range e.root.Values {
		for _, name := range slices.Sorted(maps.Keys(values.attributes)) {
			if e.top.named["variable."+name] == nil && e.root.Runner == nil && !e.root.Guessed {
				e.remark(tfconfig.Remark{Kind: tfconfig.Dropped, Subject: "var." + name, Position: syntax.Position(values.attributes[name].NameRange),
					Message: fmt.Sprintf("the root module declares no variable %q, so Terraform passes over this value", name)})
			}
		}
	}
}

// argument is what a variable is given.
type argument struct {
	value       cty.Value
	definitions []expr.Definition
	given       bool
}

func (s *scope) argument(declared *block) argument {
	known, found := s.arguments[declared]
	if !found {
		known = s.findArgument(declared)
		s.arguments[declared] = known
	}
	return known
}

func (s *scope) findArgument(declared *block) argument {
	name := declared.Labels[0]
	if s.call != nil {
		attribute := s.call.Body.Attributes[name]
		return argument{s.call.env.Attribute(s.call.Body, name), expr.DefinitionsOf(attribute, s.call.env), attribute != nil}
	}
	for _, values := range slices.Backward(s.root.Values) {
		given, found := value.Member(values.Object, name)
		if value.IsUnknown(values.Object) {
			given, found = value.Derive("variable "+name, values.Object, s.env.Attribute(declared.Body, "default")), true
		}
		if !found {
			continue
		}
		definitions := expr.DefinitionsOf(values.attributes[name], s.literals())
		for _, whole := range values.Definitions {
			definitions = append(definitions, whole.Below(cty.StringVal(name)))
		}
		if values.AsText {
			given = s.throughText(given, declared)
		}
		return argument{given, definitions, true}
	}
	return argument{value: value.Null()}
}

// throughText gives what a value becomes when it is written out and read back. Terraform parses the text only
// for a variable whose type is not a primitive one.
func (s *scope) throughText(given cty.Value, declared *block) cty.Value {
	wanted, _ := typeOf(declared)
	text, isText := value.String(given)
	isParsed := declared.Body.Attributes["type"] != nil && !wanted.IsPrimitiveType()
	switch {
	case given.IsNull() || value.IsUnknown(given):
		return given
	case isParsed && isText:
		parsed, fault := syntax.Expression([]byte(text), declared.TypeRange.Filename, declared.TypeRange.Start)
		if fault != nil {
			return given
		}
		result, err := s.literals().Try(parsed)
		if err != nil {
			return given
		}
		return result.WithSameMarks(given)
	case isParsed || isText:
		return given
	}
	encoded, err := stdlib.JSONEncode(value.Settle(given))
	if err != nil {
		return given
	}
	return encoded
}

func typeOf(declared *block) (cty.Type, *typeexpr.Defaults) {
	constraint := declared.Body.Attributes["type"]
	if constraint == nil {
		return cty.DynamicPseudoType, nil
	}
	switch hcl.ExprAsKeyword(constraint.Expr) {
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(constraint.Expr)
	if diagnostics.HasErrors() {
		return cty.DynamicPseudoType, nil
	}
	return wanted, defaults
}

func (s *scope) variable(name string) (cty.Value, bool) {
	declared := s.named["variable."+name]
	if declared == nil {
		return value.Derive("undeclared var." + name), true
	}
	return s.values.Get(declared.key, func() cty.Value {
		result := s.variableValue(declared)
		if s.is(declared.Body, "sensitive", true) || s.is(declared.Body, "ephemeral", true) {
			return result.Mark(value.Sensitive{})
		}
		return result
	}), true
}

func (s *scope) variableValue(declared *block) cty.Value {
	name := declared.Labels[0]
	wanted, defaults := typeOf(declared)
	given := s.argument(declared)
	takesDefault := !given.given || given.value.IsNull() && s.is(declared.Body, "nullable", false)
	switch {
	case takesDefault && declared.Body.Attributes["default"] != nil:
		given = argument{value: s.env.Attribute(declared.Body, "default"), definitions: expr.DefinitionsOf(declared.Body.Attributes["default"], s.env)}
	case !given.given && wanted == cty.String:
		// Whoever runs Terraform gives it a value.
		given.value = value.Unknown(value.Text, s.prefix+"var."+name)
	case !given.given:
		given.value = value.Derive(s.prefix + "var." + name)
	}
	var conversion value.Conversion
	converted, err := conversion.Convert(given.value, wanted, defaults)
	if err != nil {
		message := fmt.Sprintf("the value of %svar.%s does not suit its type", s.prefix, name)
		if !s.is(declared.Body, "sensitive", true) && !given.value.HasMarkDeep(value.Sensitive{}) {
			message += ": " + err.Error()
		}
		s.remark(tfconfig.Remark{Kind: tfconfig.Failing, Subject: s.prefix + "var." + name, Message: message, Position: syntax.Position(s.placeOf(declared, given))})
		return value.Derive("mistyped", given.value)
	}
	if !s.is(declared.Body, "sensitive", true) && !given.value.HasMarkDeep(value.Sensitive{}) {
		s.remarkDropped(declared, given, conversion.Dropped)
	}
	return converted
}

// placeOf returns where a variable is given its value, or else where it is declared.
func (s *scope) placeOf(declared *block, given argument) hcl.Range {
	if len(given.definitions) == 0 || given.definitions[0].Env.Foreign {
		return s.own(declared.TypeRange)
	}
	return given.definitions[0].At
}

const maxDroppedRemarks = 20

func (s *scope) remarkDropped(declared *block, given argument, dropped [][]cty.Value) {
	for _, keys := range dropped[:min(len(dropped), maxDroppedRemarks)] {
		for _, definition := range given.definitions {
			origins := expr.Trace(definition.Below(keys...))
			// An object that comes through a reference may well be meant for other readers too.
			if len(origins) == 0 || !origins[0].Verbatim || len(origins[0].Way) > 0 {
				continue
			}
			field := "var." + declared.Labels[0]
			for _, key := range keys[:len(keys)-1] {
				field += "." + value.Show(key)
			}
			s.remark(tfconfig.Remark{Kind: tfconfig.Dropped, Subject: s.prefix + field, Position: origins[0].Position,
				Message: fmt.Sprintf("the type of %s has no attribute %q, so Terraform drops it without a word", field, value.Show(keys[len(keys)-1]))})
			break
		}
	}
}

func (s *scope) defineVariable(name string) ([]expr.Definition, string) {
	declared := s.named["variable."+name]
	if declared == nil {
		return nil, ""
	}
	definitions := slices.Clone(s.argument(declared).definitions)
	if len(definitions) == 0 {
		definitions = expr.DefinitionsOf(declared.Body.Attributes["default"], s.env)
	}
	for _, constraint := range expr.DefinitionsOf(declared.Body.Attributes["type"], s.env) {
		constraint.IsType = true
		definitions = append(definitions, constraint)
	}
	return definitions, "var." + name
}
