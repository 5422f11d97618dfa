package run

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/kcc"
	"github.com/gkeplan/gkeplan/internal/judge"
	"github.com/gkeplan/gkeplan/internal/judge/describe"
	"github.com/gkeplan/gkeplan/internal/judge/policy"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// isTemplate reports whether a unit runs nowhere. What the base deploys is not made a template by the head's word alone.
func (in *job) isTemplate(u *unit.Pair) bool {
	wasTemplate := in.config.AtBase().IsTemplate(u.Dir)
	if in.config.IsTemplate(u.Dir) {
		return wasTemplate || !declares(u.Base, u.BaseModule)
	}
	return wasTemplate && !declares(u.Head, u.HeadModule)
}

func declares(objects []*krm.Object, module *tfconfig.Config) bool {
	return slices.ContainsFunc(objects, (*krm.Object).IsGKE) || module != nil && len(module.Resources)+len(module.Opaque) > 0
}

// deployed returns the change without its templates. A unit that ceases to be one is new.
func (in *job) deployed() *unit.Change {
	change := *in.change
	change.Units = nil
	for _, u := range in.change.Units {
		switch {
		case in.isTemplate(u):
		case in.config.AtBase().IsTemplate(u.Dir):
			change.Units = append(change.Units, asNew(u, u.Head, u.HeadModule))
		default:
			change.Units = append(change.Units, u)
		}
	}
	return &change
}

// asNew returns a unit that declares one of its revisions for the first time.
func asNew(u *unit.Pair, objects []*krm.Object, module *tfconfig.Config) *unit.Pair {
	fresh := *u
	fresh.Touched, fresh.Base, fresh.Head, fresh.HeadModule = true, nil, objects, module
	if module != nil {
		fresh.BaseModule = &tfconfig.Config{}
	}
	return &fresh
}

// lintTemplates adds each template's findings to a plan. Each is judged by itself, since copies of them all never meet.
func (in *job) lintTemplates(result *plan.Plan, rulesInForce *policy.Policy) error {
	terraformSource := in.terraform
	terraformSource.Plans = nil
	for _, u := range in.change.Units {
		if !in.isTemplate(u) {
			continue
		}
		describer, err := describe.New(in.config, in.pair)
		if err != nil {
			return err
		}
		lint := func(objects []*krm.Object, module *tfconfig.Config) *plan.Plan {
			alone := &unit.Change{Units: []*unit.Pair{asNew(u, objects, module)}}
			return judge.Plan(judge.Options{Policy: rulesInForce, Describer: describer, Lint: true}, simulate.Work(alone, nil, kcc.Controller{}, terraformSource))
		}
		head := lint(u.Head, u.HeadModule)
		if in.change.Base != "" && len(head.Findings) > 0 {
			judge.MarkPreexisting(head.Findings, lint(u.Base, u.BaseModule).Findings)
		}
		result.Findings = append(result.Findings, head.Findings...)
		result.Checked, result.Units = result.Checked+head.Checked, result.Units+head.Units
		result.Failed = result.Failed || head.Failed
		if u.Touched || in.change.Base == "" {
			result.AddGaps(head.Incomplete...)
		}
	}
	plan.SortFindings(result.Findings)
	return nil
}
