package run

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// A lint judges each resource as new. One that is committed probably runs, so an error that only its creation
// would meet is a warning. Planning the files against the last commit tells which errors those are.

func (in *job) softenCommitted(result *plan.Plan, adjust adjuster) {
	isErrorOnResource := func(f plan.Finding) bool { return f.Severity == plan.Error && f.Resource != "" }
	if !slices.ContainsFunc(result.Findings, isErrorOnResource) {
		return
	}
	running := in.between("HEAD", "", false, nil)
	if running == nil {
		return
	}
	var softened []resourceKey
	for n, finding := range result.Findings {
		key := resourceKey{finding.Unit, finding.Resource}
		if !isErrorOnResource(finding) || hasAlike(running.Findings, finding) || !key.runsIn(running) {
			continue
		}
		finding.Severity, finding.Message = plan.Warning, "if it is ever created again, or does not run yet: "+finding.Message
		for _, adjusted := range adjust(finding) {
			result.Findings[n], softened = adjusted, append(softened, key)
		}
	}
	for _, key := range softened {
		takeAsRunning(key.unit, result, running)
	}
}

func hasAlike(findings []plan.Finding, finding plan.Finding) bool {
	return slices.ContainsFunc(findings, func(other plan.Finding) bool {
		samePlace := other.Unit == finding.Unit && other.Resource == finding.Resource && other.Field == finding.Field
		return samePlace && other.Rule == finding.Rule && other.Fault == finding.Fault
	})
}

// runsIn reports whether a plan saw the resource's unit, and neither creates the resource nor fails on it.
func (k resourceKey) runsIn(p *plan.Plan) bool {
	if slices.ContainsFunc(p.Incomplete, func(gap plan.Gap) bool { return gap.Unit == k.unit }) {
		return false
	}
	index := k.in(p)
	if index < 0 {
		return true
	}
	r := p.Resources[index]
	return r.Outcome == plan.OK && r.Action != plan.Create && r.Action != plan.Replace
}

// takeAsRunning drops what followed in a unit from a creation that fails, and adds the errors which that had hidden.
func takeAsRunning(unit string, lint, running *plan.Plan) {
	lint.Resources = slices.DeleteFunc(lint.Resources, func(r *plan.Resource) bool {
		return r.Unit == unit && r.Outcome != plan.OK && resourceKey{r.Unit, r.ID}.runsIn(running)
	})
	lint.Findings = slices.DeleteFunc(lint.Findings, func(f plan.Finding) bool {
		return f.Unit == unit && f.Rule == ruleid.ClusterNotReady && !hasAlike(running.Findings, f)
	})
	for _, finding := range running.Findings {
		isHidden := finding.Preexisting && finding.Severity == plan.Error && !hasAlike(lint.Findings, finding)
		if finding.Unit == unit && isHidden {
			finding.Preexisting = false
			lint.Findings = append(lint.Findings, finding)
		}
	}
}
