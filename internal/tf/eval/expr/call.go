package expr

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// FunctionNames lists the functions of Terraform and OpenTofu that are evaluated.
func FunctionNames() []string {
	return append(funcs.Names(), "can", "convert", "templatefile", "templatestring", "try")
}

func nameOf(node *hclsyntax.FunctionCallExpr) string { return strings.TrimPrefix(node.Name, "core::") }

func (e *Env) call(node *hclsyntax.FunctionCallExpr) (cty.Value, error) {
	name := nameOf(node)
	switch name {
	case "try":
		return e.try(node)
	case "can":
		return e.can(node)
	case "convert":
		return e.convert(node)
	}
	args, err := e.evalAll(node.Args)
	if err != nil {
		return cty.NilVal, err
	}
	if node.ExpandFinal {
		last := args[len(args)-1]
		if value.IsUnknown(last) {
			return value.Derive(name+"...", args...), nil
		}
		args = args[:len(args)-1]
		for _, entry := range value.Entries(last) {
			args = append(args, entry.Value)
		}
	}
	if len(args) >= 2 && (name == "lookup" || name == "contains") {
		e.noteChoice(args[1], args[0], name == "lookup" && len(args) == 2)
	}
	result, err := e.function(name)(args)
	if errors.Is(err, funcs.ErrTooLarge) {
		e.Meter.Stop(node.NameRange, "%s is not called: %v", name, err)
	}
	if err != nil {
		return cty.NilVal, callError(node, args, err)
	}
	return result, e.Meter.weigh(result, node.NameRange)
}

// callError leaves out the reason where it could quote a secret.
func callError(node *hclsyntax.FunctionCallExpr, args []cty.Value, err error) error {
	if cty.TupleVal(args).HasMarkDeep(value.Sensitive{}) {
		return errorAt(node.NameRange, "%s fails", node.Name)
	}
	return errorAt(node.NameRange, "%s fails: %s", node.Name, value.Show(cty.StringVal(err.Error())))
}

// function gives an unknown result for a name that it does not know, such as that of a provider's
// function. An error would make try take its fallback.
func (e *Env) function(name string) funcs.Func {
	switch {
	case e.Functions[name] != nil:
		return e.Functions[name]
	case name == "templatefile":
		return e.templateFile
	case name == "templatestring":
		return e.templateString
	}
	known := funcs.Lookup(name, e.Files)
	if known == nil {
		return funcs.NeverKnown(name)
	}
	return known
}

func (e *Env) try(node *hclsyntax.FunctionCallExpr) (cty.Value, error) {
	for i, attempt := range node.Args {
		result, err := e.eval(attempt)
		if err != nil {
			continue
		}
		if !value.MayBeAnything(result) || i == len(node.Args)-1 {
			return result, nil
		}
		// What is unknown may yet fail, so the fallbacks count too.
		inputs := []cty.Value{result}
		for _, fallback := range node.Args[i+1:] {
			inputs = append(inputs, e.orFailed(fallback))
		}
		return value.Derive("try", inputs...), e.Meter.weigh(cty.TupleVal(inputs), node.NameRange)
	}
	return cty.NilVal, errorAt(node.NameRange, "every argument of try fails")
}

// convert takes a type as its second argument, which is no expression.
func (e *Env) convert(node *hclsyntax.FunctionCallExpr) (cty.Value, error) {
	if len(node.Args) != 2 {
		return cty.NilVal, errorAt(node.NameRange, "convert takes a value and a type")
	}
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(node.Args[1])
	if diagnostics.HasErrors() {
		return cty.NilVal, errorAt(node.NameRange, "the second argument of convert is no type")
	}
	given, err := e.eval(node.Args[0])
	if err != nil {
		return cty.NilVal, err
	}
	result, err := new(value.Conversion).Convert(given, wanted, defaults)
	if err != nil {
		return cty.NilVal, callError(node, []cty.Value{given}, err)
	}
	return result, e.Meter.weigh(result, node.NameRange)
}

func (e *Env) can(node *hclsyntax.FunctionCallExpr) (cty.Value, error) {
	if len(node.Args) != 1 {
		return cty.NilVal, errorAt(node.NameRange, "can takes one argument")
	}
	result, err := e.eval(node.Args[0])
	if err == nil && value.MayBeAnything(result) {
		return value.Derive("can", result), nil
	}
	return cty.BoolVal(err == nil), nil
}

var errTemplateArguments = errors.New("it takes a template and a map of variables")

func (e *Env) templateFile(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 {
		return cty.NilVal, errTemplateArguments
	}
	text, shown, err := e.Files.Text(args[0])
	if errors.Is(err, funcs.ErrUnseen) {
		return e.Files.Unseen("templatefile", args), nil
	}
	if err != nil {
		return cty.NilVal, err
	}
	return e.render(text, shown, args)
}

func (e *Env) templateString(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 {
		return cty.NilVal, errTemplateArguments
	}
	if value.IsUnknown(args[0]) {
		return value.Derive("templatestring", args...), nil
	}
	return e.render([]byte(value.KnownString(args[0])), "template", args)
}

func (e *Env) render(text []byte, shown string, args []cty.Value) (cty.Value, error) {
	variables := value.Expand(args[1])
	if value.IsUnknown(variables) {
		return value.Derive("template", cty.StringVal(string(text)), variables), nil
	}
	err := e.Meter.Charge(len(text), hcl.Range{Filename: shown, Start: hcl.InitialPos})
	if err != nil {
		return cty.NilVal, err
	}
	template, fault := syntax.Template(text, shown, hcl.InitialPos)
	if fault != nil {
		return cty.NilVal, errors.New(fault.Message)
	}
	inner := *e.Context
	inner.Root = func(name string) (cty.Value, error) {
		variable, found := value.Member(variables, name)
		if !found {
			return cty.NilVal, errors.New("the template is given no variable " + name)
		}
		return variable, nil
	}
	result, err := inner.Env().eval(template)
	if err != nil {
		return cty.NilVal, err
	}
	return result.WithSameMarks(args[0]), nil
}
