package module

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// scope is one instance of a module. It evaluates only what is asked of it.
type scope struct {
	*Evaluation
	*module
	folder
	// prefix starts the addresses within it, key names it in .terraform/modules, and path is path.module.
	prefix, key, path string
	// call is the instance of the module block that made it, or nil for the root.
	call *instance

	env        *expr.Env
	values     expr.Memo
	arguments  map[*block]argument
	expansions map[*block]*expansion
	callees    map[*block]*callee
	providers  map[string]*provider
}

func (e *Evaluation) newScope(s *scope) *scope {
	s.Evaluation, s.values, s.arguments = e, expr.Memo{}, map[*block]argument{}
	s.expansions, s.callees, s.providers = map[*block]*expansion{}, map[*block]*callee{}, map[string]*provider{}
	context := &expr.Context{Root: s.namespace, Files: e.files, Meter: e.Meter, Foreign: s.foreign, OnError: s.remarkFailure, OnChoice: e.OnChoice}
	s.env = context.Env()
	e.scopes[s.prefix] = s
	s.noteBlocks()
	return s
}

// literals returns where expressions are evaluated that may refer to nothing.
func (e *Evaluation) literals() *expr.Env {
	if e.constants == nil {
		nothing := func(string) (cty.Value, error) { return cty.NilVal, errors.New("no reference is allowed here") }
		report := func(failure *expr.Error) {
			e.remark(tfconfig.Remark{Kind: tfconfig.Failing, Message: failure.Message, Position: syntax.Position(failure.At)})
		}
		e.constants = (&expr.Context{Root: nothing, Files: e.files, Meter: e.Meter, OnError: report}).Env()
	}
	return e.constants
}

// own returns the nearest place to a range that the user can edit: itself, or the call that leads to it.
func (s *scope) own(at hcl.Range) hcl.Range {
	switch {
	case !s.foreign:
		return at
	case s.call != nil:
		return s.call.scope.own(s.call.TypeRange)
	}
	return s.root.Runner.At
}

func (s *scope) remarkFailure(failure *expr.Error) {
	message := failure.Message
	if s.foreign {
		message += fmt.Sprintf(" (%s:%d)", failure.At.Filename, failure.At.Start.Line)
	}
	s.remark(tfconfig.Remark{Kind: tfconfig.Failing, Subject: s.name(), Message: message, Position: syntax.Position(s.own(failure.At))})
}

// name is the module instance's address, which is "" for the root.
func (s *scope) name() string { return strings.TrimSuffix(s.prefix, ".") }

// namespace returns what the first name of a reference stands for.
func (s *scope) namespace(name string) (cty.Value, error) {
	return s.values.Get(name, func() cty.Value {
		switch name {
		case "var":
			return value.Lazy(expr.Table{List: func() []string { return s.labelled("variable") }, Get: s.variable, Where: s.defineVariable})
		case "local":
			return value.Lazy(expr.Table{List: func() []string { return slices.Sorted(maps.Keys(s.locals)) }, Get: s.local, Where: s.defineLocal})
		case "module":
			return s.blocksBelow("module")
		case "data", "ephemeral", "resource":
			return value.Lazy(expr.Table{Get: func(kind string) (cty.Value, bool) { return s.blocksBelow(name + "." + kind), true }})
		case "path":
			return cty.ObjectVal(map[string]cty.Value{"module": cty.StringVal(s.path), "root": cty.StringVal("."), "cwd": cty.StringVal(s.files.WorkDir)})
		case "terraform", "tofu":
			return cty.ObjectVal(map[string]cty.Value{"workspace": s.workspace(), "env": s.workspace(), "applying": cty.False})
		}
		return s.blocksBelow("resource." + name)
	}), nil
}

// UnknownWorkspace is terraform.workspace where it is not known.
func UnknownWorkspace() cty.Value { return value.Unknown(value.Text|value.FromWorkspace, "workspace") }

func (e *Evaluation) workspace() cty.Value {
	if e.root.Workspace == "" {
		return UnknownWorkspace()
	}
	return cty.StringVal(e.root.Workspace)
}

// blocksBelow returns the resources of one type, or the module calls.
func (s *scope) blocksBelow(kind string) cty.Value {
	return value.Lazy(expr.Table{Get: func(name string) (cty.Value, bool) {
		b := s.named[kind+"."+name]
		if b == nil {
			// A tool may write the file that declares it.
			return value.Derive("undeclared " + kind + "." + name), true
		}
		return s.values.Get(b.key, func() cty.Value { return s.expand(b).value() }), true
	}})
}

func (s *scope) local(name string) (cty.Value, bool) {
	attribute := s.locals[name]
	if attribute == nil {
		return value.Derive("undeclared local." + name), true
	}
	return s.values.Get("local."+name, func() cty.Value { return s.env.Value(attribute.Expr) }), true
}

func (s *scope) defineLocal(name string) ([]expr.Definition, string) {
	return expr.DefinitionsOf(s.locals[name], s.env), "local." + name
}

// outputs returns the value that a caller sees.
func (s *scope) outputs() cty.Value {
	define := func(name string) ([]expr.Definition, string) {
		b := s.named["output."+name]
		if b == nil {
			return nil, ""
		}
		return expr.DefinitionsOf(b.Body.Attributes["value"], s.env), s.prefix + name
	}
	return value.Lazy(expr.Table{List: func() []string { return s.labelled("output") }, Get: s.output, Where: define})
}

func (s *scope) output(name string) (cty.Value, bool) {
	b := s.named["output."+name]
	if b == nil {
		return cty.NilVal, false
	}
	return s.values.Get(b.key, func() cty.Value {
		output := s.env.Attribute(b.Body, "value")
		if s.is(b.Body, "sensitive", true) {
			return output.Mark(value.Sensitive{})
		}
		return output
	}), true
}

// is reports whether a switch is written and has a value.
func (s *scope) is(body *hclsyntax.Body, name string, want bool) bool {
	return value.Same(s.env.Attribute(body, name), cty.BoolVal(want))
}
