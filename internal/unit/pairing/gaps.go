package pairing

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/unit"
)

func (p *Paired) reportBlindspots() {
	for _, spot := range p.Blindspots() {
		name := spot.MayList[0]
		if p.After.Config.Excludes(name) {
			continue
		}
		p.unreadable[name], p.gaps = spot.Reason, append(p.gaps, spot)
		for _, r := range p.Revisions() {
			p.unseen[r] = append(p.unseen[r], name)
		}
	}
}

// concernsGKE reports whether a unit holds clusters or pools, or looks as if it does, at either revision.
func (p *Paired) concernsGKE(m *match) bool {
	suggestsGKE := func(s side) bool { return m.isTerraform && s.unit != nil && s.unit.Hinted().Any(krm.GKE) }
	return m.holds.Any(krm.GKE) || m.head.result.HoldsGKE() || m.base.result.HoldsGKE() || suggestsGKE(m.head) || suggestsGKE(m.base)
}

// reportObstacles speaks of a unit that could not be rendered in full.
func (p *Paired) reportObstacles(r *unit.Revision, m *match) {
	own, other := m.sides(r)
	isLint, concernsGKE := p.Before == nil, sync.OnceValue(func() bool { return p.concernsGKE(m) })
	for _, f := range own.result.Findings {
		f.Unit = m.name
		// A guess bears on every change that is planned with it.
		if !r.IsBase || !m.touched || f.Rule != ruleid.GuessedRelease {
			p.report(r, f)
		}
	}
	if !m.touched && !isLint {
		p.reportBroken(r, m, concernsGKE)
		return
	}
	for _, step := range own.result.Skipped {
		// A step that is skipped in the same way at both revisions cannot cause a difference.
		isInert := step.Hides && slices.ContainsFunc(other.result.Skipped, step.Same)
		switch {
		case step.SuggestsGKE || step.Kind == plan.FetchFailed || !isInert && concernsGKE():
			p.addGap(m, step)
		case (step.Kind == plan.NotRead || step.Hides && !concernsGKE()) && !isLint:
			step.Kind, step.Unit = plan.NotRead, m.name
			p.gaps = append(p.gaps, step)
		}
	}
	for _, assumed := range own.result.Assumed {
		isCompared := other.unit != nil
		if isCompared && !slices.ContainsFunc(other.result.Assumed, assumed.Same) && concernsGKE() {
			p.addGap(m, assumed)
		}
	}
	p.reportBroken(r, m, concernsGKE)
}

func (p *Paired) reportBroken(r *unit.Revision, m *match, concernsGKE func() bool) {
	own, _ := m.sides(r)
	broken := own.result.Broken
	if broken == nil || !broken.SuggestsGKE && !concernsGKE() {
		return
	}
	cause, counts := strings.TrimSuffix(broken.Reason, "."), m.touched || p.Before == nil
	if counts {
		p.unseen[r] = slices.Concat(p.unseen[r], m.inputs(), broken.MayList)
	}
	hidden := slices.IndexFunc(own.result.Skipped, func(step plan.Gap) bool { return step.Hides })
	finding := plan.Finding{Rule: ruleid.UnrenderableUnit, Severity: plan.Warning, Unit: m.name, Position: broken.Position}
	finding.Message = fmt.Sprintf("The unit cannot be rendered: %s.", cause)
	switch {
	case hidden >= 0: // it may well render with what was left out
		if counts {
			p.addGap(m, own.result.Skipped[hidden])
		}
	case !counts:
		p.report(r, finding)
	case r.IsBase && m.head.result.Broken == nil:
		p.addGap(m, plan.Gap{
			Position: broken.Position, Reason: "the unit cannot be rendered at the base, so there is nothing to compare with: " + cause,
			Remedy: "Plan against a commit from before the fault, or with --live.",
		})
	case !r.IsBase:
		p.failed, finding.Severity = true, plan.Error
		p.addGap(m, plan.Gap{Position: broken.Position, Reason: "the unit cannot be rendered, so it is not planned", Remedy: broken.Remedy})
		isReported := func(f plan.Finding) bool { return unit.FailsRun(f) && f.Position == broken.Position && f.Unit == "" }
		if !slices.ContainsFunc(p.findings[r], isReported) {
			p.report(r, finding)
		}
	}
}
