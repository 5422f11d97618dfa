// Package judge runs the controllers' tasks, judges the results and assembles the plan. It does
// no I/O and reads no clock.
package judge

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/judge/describe"
	"github.com/gkeplan/gkeplan/internal/judge/policy"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
)

// Options are what the engine needs besides the work.
type Options struct {
	Policy    *policy.Policy
	Describer *describe.Describer
	// Coverage is what reading the input looked at.
	Coverage plan.Coverage
	// Lint leaves out the resources that would simply be created.
	Lint bool
	// AllowDelete holds the resources, as ID or unit:ID, whose deletion is no error.
	AllowDelete []string
	// Revise, if not nil, may change what is said of the resources, before anything is added up.
	Revise func(*plan.Plan)
}

// Plan does the work on all cores. The result does not depend on their number.
func Plan(options Options, work rulekit.Work) *plan.Plan {
	result := &plan.Plan{FormatVersion: plan.FormatVersion, Incomplete: []plan.Gap{}, Resources: []*plan.Resource{}, Findings: []plan.Finding{}}
	result.Coverage = options.Coverage
	result.Unexamined.Resources += work.Unexamined
	result.Findings = append(result.Findings, options.adjust(work.Findings)...)
	result.AddGaps(work.Incomplete...)
	result.Failed, result.Releases = work.Failed, work.Releases

	verdicts := make([]verdict, len(work.Tasks))
	parallel.Each(work.Tasks, func(i int, task rulekit.Task) {
		for _, comparison := range task() {
			options.judge(comparison, &verdicts[i])
		}
	})

	for _, verdict := range verdicts {
		result.Checked += verdict.checked
		result.Resources = append(result.Resources, verdict.resources...)
		result.Findings = append(result.Findings, verdict.findings...)
		result.AddGaps(verdict.incomplete...)
	}
	if options.Revise != nil {
		options.Revise(result)
	}
	result.Findings = append(result.Findings, options.adjust(options.Describer.Plan(result))...)
	result.Findings = append(result.Findings, options.Policy.Stricter(func(p *policy.Policy) []plan.Finding { return p.JudgePlan(result) })...)
	noteSurroundings(result, work.Sites)
	allowDeletions(result, options.AllowDelete)
	slices.SortStableFunc(result.Resources, func(a, b *plan.Resource) int { return cmp.Compare(a.Unit, b.Unit) })
	plan.SortFindings(result.Findings)
	return result
}

func (o Options) adjust(findings []plan.Finding) []plan.Finding {
	return o.Policy.Stricter(func(p *policy.Policy) []plan.Finding { return p.Adjust(findings) })
}
