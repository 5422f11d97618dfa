package module

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// validate checks a variable's validation blocks.
func (s *scope) validate(declared *block) {
	name := declared.Labels[0]
	for _, rule := range syntax.BlocksOf(declared.Body, "validation") {
		remark, fails := s.check(rule, s.env)
		if !fails {
			continue
		}
		given := s.argument(declared)
		remark.Subject, remark.Position = s.prefix+"var."+name, syntax.Position(s.placeOf(declared, given))
		remark.Message = "the validation of var." + name + " fails: " + remark.Message
		// A default that fails is there to make whoever runs Terraform give a value.
		remark.Doubtful = s.call == nil && !given.given
		s.remark(remark)
	}
}

// checkPreconditions checks those of a cluster or a pool.
func (i *instance) checkPreconditions() {
	for _, rule := range syntax.BlocksOf(i.lifecycle(), "precondition") {
		remark, fails := i.scope.check(rule, i.env)
		if fails {
			remark.Subject, remark.Message = i.fullAddress(), "a precondition fails: "+remark.Message
			i.scope.remark(remark)
		}
	}
}

// check reports whether a rule's condition is known to be false.
func (s *scope) check(rule *hclsyntax.Block, env *expr.Env) (remark tfconfig.Remark, fails bool) {
	condition := rule.Body.Attributes["condition"]
	if condition == nil {
		return remark, false
	}
	holds, err := env.Try(condition.Expr)
	if err != nil || !value.Same(holds, cty.False) {
		return remark, false
	}
	message := strings.Join(strings.Fields(value.Show(env.Attribute(rule.Body, "error_message"))), " ")
	return tfconfig.Remark{
		Kind: tfconfig.Refused, Message: message, Position: syntax.Position(s.own(rule.TypeRange)),
		Origins: expr.Trace(expr.DefinitionOf(condition, env)),
	}, true
}
