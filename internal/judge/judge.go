package judge

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/judge/describe"
	"github.com/gkeplan/gkeplan/internal/judge/policy"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// verdict is all that is kept of a group, so that GKE's objects can be freed.
type verdict struct {
	checked    int
	resources  []*plan.Resource
	findings   []plan.Finding
	incomplete []plan.Gap
}

// judge adds a group to a verdict.
func (o Options) judge(comparison rulekit.Comparison, into *verdict) {
	change := comparison.Change
	if comparison.ForWorkloads {
		o.Describer.Workloads(change)
		findings := o.Policy.Stricter(func(p *policy.Policy) []plan.Finding { return p.Judge(change) })
		into.findings = append(into.findings, slices.DeleteFunc(findings, func(f plan.Finding) bool { return !ruleid.IsAboutWorkloads(f.Rule) })...)
		return
	}
	o.Describer.Change(change, o.worthShowing)
	into.checked += len(change.Resources)
	findings := o.Policy.Stricter(func(p *policy.Policy) []plan.Finding { return o.findingsOf(comparison, p) })
	describe.Withhold(change, slices.ContainsFunc(change.Resources, isHeldUp) || slices.ContainsFunc(findings, o.Policy.PredictsFailure))
	into.findings = append(into.findings, findings...)
	into.incomplete = append(into.incomplete, change.Incomplete...)
	for _, resource := range change.Resources {
		if !o.worthShowing(resource.Resource) {
			continue
		}
		attribute(resource, comparison.Baseline)
		for i, edit := range resource.Changes {
			resource.Changes[i].Position = resource.Source.Locate(edit.Field)
		}
		resource.Calls, resource.Then, resource.Repeats = own(resource.Calls), own(resource.Then), own(resource.Repeats)
		into.resources = append(into.resources, resource.Resource)
	}
}

func isHeldUp(r *rulekit.Resource) bool { return r.Outcome != plan.OK && !r.Unedited }

// findingsOf judges the change, and marks what the base alone would have drawn too.
func (o Options) findingsOf(comparison rulekit.Comparison, p *policy.Policy) []plan.Finding {
	findings := p.Judge(comparison.Change)
	if comparison.Untouched {
		MarkPreexisting(findings, findings)
	} else if comparison.Baseline != nil && len(findings) > 0 {
		o.Describer.Baseline(comparison.Baseline)
		MarkPreexisting(findings, p.Judge(comparison.Baseline))
		markRefusedEdits(findings, comparison)
	}
	return findings
}

// markRefusedEdits keeps an old failure from excusing a new call that fails in the same words.
func markRefusedEdits(findings []plan.Finding, comparison rulekit.Comparison) {
	for _, resource := range comparison.Change.Resources {
		if resource.Outcome != plan.Stuck || len(resource.Calls) == 0 {
			continue
		}
		refused := resource.Calls[len(resource.Calls)-1]
		if hasCall(callsOf(resource.ID, comparison.Baseline), refused) {
			continue
		}
		for i, finding := range findings {
			if finding.Resource == resource.ID && finding.Rule == ruleid.ReconcileFails {
				findings[i].Preexisting = false
			}
		}
	}
}

func hasCall(calls []plan.Call, call plan.Call) bool {
	return slices.ContainsFunc(calls, func(other plan.Call) bool {
		return other.Method == call.Method && other.Path == call.Path && jsontree.Equal(other.Body, call.Body)
	})
}

// own copies calls for the plan, which edits them and lists none as null.
func own(calls []plan.Call) []plan.Call { return append([]plan.Call{}, calls...) }

func (o Options) worthShowing(r *plan.Resource) bool {
	if r.Outcome != plan.OK || len(r.Repeats) > 0 {
		return true
	}
	if o.Lint && r.Prior != plan.PriorLive && r.Prior != plan.PriorState {
		return false
	}
	changes := r.Action != plan.NoAction || len(r.Changes) > 0
	return changes || r.Adopted || r.Prior == plan.PriorFallback
}

// MarkPreexisting marks the findings that are among the known ones.
func MarkPreexisting(findings, known []plan.Finding) {
	for i, finding := range findings {
		findings[i].Preexisting = !ruleid.IsAboutWorkloads(finding.Rule) && slices.ContainsFunc(known, func(old plan.Finding) bool {
			samePlace := old.Resource == finding.Resource && old.Field == finding.Field
			sameFault := old.Rule == finding.Rule && cmp.Or(old.Fault, old.Message) == cmp.Or(finding.Fault, finding.Message)
			return samePlace && sameFault && old.Severity.Rank() >= finding.Severity.Rank()
		})
	}
}

// attribute marks the calls that would have been sent without the change as drift.
func attribute(resource *rulekit.Resource, baseline *rulekit.Group) {
	anyway := callsOf(resource.ID, baseline)
	for i, call := range resource.Calls {
		if hasCall(anyway, call) {
			resource.Calls[i].Cause = plan.ByDrift
		} else if call.Cause == "" {
			resource.Calls[i].Cause = plan.ByChange
		}
	}
}

func callsOf(id string, group *rulekit.Group) []plan.Call {
	if group == nil {
		return nil
	}
	for _, resource := range group.Resources {
		if resource.ID == id {
			return resource.Calls
		}
	}
	return nil
}
