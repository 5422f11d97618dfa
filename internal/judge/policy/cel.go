package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

const (
	// teamSet marks the rules that come from the config.
	teamSet = "(policies)"
	// costLimit bounds one evaluation; it is the limit that Kubernetes sets for one expression.
	costLimit = 1_000_000
)

// teamRule is a policy, ready to run. match is nil if it applies to every resource.
type teamRule struct {
	config.Policy
	match, require *expression
}

type expression struct {
	program cel.Program
	// names are those that it refers to, its variables among them.
	names []string
}

// reads reports whether either expression refers to one of some variables.
func (r *teamRule) reads(variables []string) bool {
	names := r.require.names
	if r.match != nil {
		names = slices.Concat(names, r.match.names)
	}
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(variables, name) })
}

// compile turns policies into rules. Those on the whole plan have no Check, and are also returned by themselves.
func compile(cfg *config.Config) (rules []rulekit.Rule, onPlan []*teamRule, err error) {
	if len(cfg.Policies) == 0 {
		return nil, nil, nil
	}
	env, err := cel.NewEnv(append(declarations(),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Sets(), ext.Lists())...)
	if err != nil {
		return nil, nil, fmt.Errorf("starting CEL: %w", err)
	}
	rules = make([]rulekit.Rule, len(cfg.Policies))
	for i, policy := range cfg.Policies {
		rule, key, err := newTeamRule(env, policy)
		if err != nil {
			return nil, nil, cfg.Errorf(fmt.Sprintf("policies[%d].%s", i, key), "policy %q: %s: %w", policy.Name, key, err)
		}
		rules[i] = rulekit.Rule{
			Name: policy.Name, Set: teamSet, Severity: rule.Severity, Remedy: policy.Remedy,
			AboutController: true,
		}
		if rule.reads(planVariables) {
			onPlan = append(onPlan, rule)
		} else {
			rules[i].Check = rule.check
		}
	}
	return rules, onPlan, nil
}

// newTeamRule also returns the key that an error is about.
func newTeamRule(env *cel.Env, policy config.Policy) (rule *teamRule, key string, err error) {
	rule = &teamRule{Policy: policy}
	rule.Severity = cmp.Or(policy.Severity, plan.Error)
	rule.Message = cmp.Or(oneLine(policy.Message), "the policy requires "+oneLine(policy.Require))
	switch {
	case policy.Name == "" || strings.ContainsAny(policy.Name, " \t\r\n,:="):
		return nil, "name", errors.New("it must be one word, such as no-spot-nodes")
	case strings.TrimSpace(policy.Require) == "":
		return nil, "require", errors.New("it is missing")
	case policy.Match != "":
		if rule.match, err = newExpression(env, policy.Match); err != nil {
			return nil, "match", err
		}
	}
	rule.require, err = newExpression(env, policy.Require)
	if err == nil && rule.reads(planVariables) && rule.reads(resourceVariables) {
		err = errors.New("a policy that reads a total is checked once for the plan, and cannot also read one resource")
	}
	return rule, "require", err
}

func newExpression(env *cel.Env, text string) (*expression, error) {
	ast, issues := env.Compile(text)
	if faults := issues.Errors(); len(faults) > 0 {
		at := faults[0].Location
		return nil, fmt.Errorf("%s (at %d:%d of the expression)", faults[0].Message, at.Line(), at.Column()+1)
	}
	if result := ast.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("the expression gives %s, not true or false", result)
	}
	compiled := &expression{}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		compiled.names = append(compiled.names, reference.Name)
	}
	var err error
	compiled.program, err = env.Program(ast, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize))
	return compiled, err
}

func (r *teamRule) check(p *rulekit.Pass) {
	if p.Stated == nil && p.Input != nil && p.Outcome == plan.Rejected {
		return // It fails its schema, which is the cause to report.
	}
	if r.match != nil && r.evaluate(p, r.match) != types.True {
		return
	}
	if r.evaluate(p, r.require) != types.False {
		if p.Footprint != nil && r.overlooksUnpriced(*p.Footprint) {
			p.ReportField("", "%s", unpricedMessage).AtMost(plan.Warning).Remedy(unpricedRemedy)
		}
		return
	}
	// The base is judged as new objects. Naming the action keeps a fault of this change from being
	// taken for one that the base had.
	unlikeTheBase := p.Action != plan.Create && p.Action != plan.NoAction
	if unlikeTheBase && r.reads(changeVariables) {
		p.ReportField("", "%s (on %s)", r.Message, p.Action)
	} else {
		p.ReportField("", "%s", r.Message)
	}
}

// evaluate returns true, false, or something else if the answer is unknown or has been reported.
func (r *teamRule) evaluate(p *rulekit.Pass, e *expression) ref.Val {
	result, _, err := e.program.Eval(variables(p, types.NullValue))
	if _, tooCostly := errors.AsType[interpreter.EvalCancelledError](err); tooCostly {
		p.ReportField("", "the policy could not be evaluated within the cost limit of %d", costLimit).Remedy("Nest fewer loops, or narrow the policy's match.")
		return result
	}
	if err != nil {
		// A policy that reads into an object that does not exist has nothing to say about the resource.
		result, _, err = e.program.Eval(variables(p, unknown()))
	}
	if err == nil && !types.IsBool(result) && !types.IsUnknown(result) {
		err = fmt.Errorf("it gives %s, not true or false", result.Type().TypeName())
	}
	if err != nil {
		p.ReportField("", "the policy could not be evaluated: %s", oneLine(withoutSecrets(err, p))).
			Remedy("Guard a field that may be absent with has(a.b) or a.?b.orValue(default), or narrow the policy's match.")
	}
	return result
}

const (
	unpricedMessage = "the policy reads the cost, and the change alters machines that have no price, so it may not hold"
	unpricedRemedy  = "Check their cost by hand, or give their price in a price file."
)

// overlooksUnpriced reports whether a policy on cost has taken machines without a price to be free.
func (r *teamRule) overlooksUnpriced(f plan.Footprints) bool {
	text := r.Match + r.Require
	readsOnlyTheFigure := strings.Contains(text, "usdPerMonth") && !strings.Contains(strings.ToLower(text), "unpriced")
	return readsOnlyTheFigure && f.After.MachinesUnpriced && f.Differ()
}

// withoutSecrets words an error of CEL's, which quotes a key that it cannot find or a text that it cannot convert.
func withoutSecrets(err error, p *rulekit.Pass) string {
	var secrets []any
	for _, object := range []jsontree.Object{p.Input, p.OldInput, p.After, p.Before} {
		if spec := jsontree.Child(object, "spec"); spec != nil {
			object = spec
		}
		secrets = append(secrets, secret.Within("", object)...)
	}
	return secret.Unquoted(err.Error(), secrets, "")
}

// JudgePlan returns the findings of the policies that read the whole plan's footprint.
func (p *Policy) JudgePlan(result *plan.Plan) []plan.Finding {
	var findings []plan.Finding
	for _, rule := range p.onPlan {
		fault := rule.checkPlan(totals(result))
		if fault != "" {
			findings = append(findings, plan.Finding{Rule: ruleid.Named(rule.Name), Message: fault})
		} else if changed, _ := result.ChangedFootprint(); rule.overlooksUnpriced(changed) {
			findings = append(findings, plan.Finding{Rule: ruleid.Named(rule.Name), Severity: plan.Warning, Message: unpricedMessage, Remedy: unpricedRemedy})
		}
	}
	return p.Adjust(findings)
}

// checkPlan returns a finding's message, or "".
func (r *teamRule) checkPlan(variables map[string]any) string {
	var err error
	matched, required := true, true
	if r.match != nil {
		matched, err = r.match.holds(variables)
	}
	if matched {
		required, err = r.require.holds(variables)
	}
	switch {
	case err != nil:
		return "the policy could not be evaluated: " + oneLine(err.Error())
	case !required:
		return r.Message
	}
	return ""
}

// holds evaluates an expression whose variables are all known.
func (e *expression) holds(variables map[string]any) (bool, error) {
	result, _, err := e.program.Eval(variables)
	if err == nil && !types.IsBool(result) {
		err = fmt.Errorf("it gives %s, not true or false", result.Type().TypeName())
	}
	return result == types.True, err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
