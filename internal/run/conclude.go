package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge"
	"github.com/gkeplan/gkeplan/internal/judge/policy"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// revise lets Git's history correct what the base, or its absence, suggests.
func (in *job) revise(result *plan.Plan, live *gke.Live, rulesInForce *policy.Policy) {
	if in.isEvidence || in.pair == nil || !in.pair.HasHistory() {
		return
	}
	adjust := func(finding plan.Finding) []plan.Finding {
		return rulesInForce.Stricter(func(p *policy.Policy) []plan.Finding { return p.Adjust([]plan.Finding{finding}) })
	}
	switch {
	case in.pair.BaseCommit != "":
		(&lookBack{job: in, live: live, adjust: adjust, plans: map[[2]string]*plan.Plan{}}).replanDenied(result)
	case in.pair.Base == nil && !in.hasPriorState():
		in.softenCommitted(result, adjust)
	}
}

// conclude adds to a plan what only the run as a whole knows.
func (in *job) conclude(result *plan.Plan, rulesInForce *policy.Policy) {
	if in.pair == nil {
		return
	}
	if in.pair.MergeBase != nil && in.BaseLabel == "" {
		result.MergeBase = &plan.MergeBase{Commit: in.pair.MergeBase.Commit, Behind: in.pair.MergeBase.Behind}
	}
	if in.pair.Partial && !slices.ContainsFunc(in.change.Units, holdsGKE) {
		result.Incomplete = append(result.Incomplete, plan.Gap{
			Reason: "the piped input contains no cluster or node pool, and what it lacks is not taken as deleted",
			Remedy: "Check the program that writes it. To plan deletions, render the base too, and give that file as --base.",
		})
	}
	if in.seesEveryDeletion(result) {
		result.Findings = append(result.Findings, rulesInForce.Adjust(in.unusedAllowances(result))...)
		plan.SortFindings(result.Findings)
	}
}

func holdsGKE(deployed *unit.Pair) bool {
	return slices.ContainsFunc(deployed.Head, (*krm.Object).IsGKE)
}

// seesEveryDeletion reports whether the plan covers all that the config speaks for.
func (in *job) seesEveryDeletion(result *plan.Plan) bool {
	coversConfig := slices.ContainsFunc(in.pair.Head.Paths, func(root string) bool {
		return source.Within(cmp.Or(in.config.Dir, "."), root)
	})
	isWhole := !result.Failed && len(result.Incomplete) == 0
	return coversConfig && isWhole && len(in.TerraformPlans) == 0
}

func (in *job) unusedAllowances(result *plan.Plan) []plan.Finding {
	var findings []plan.Finding
	for i, entry := range in.config.AllowDelete {
		if judge.NamesDeletion(entry, result) {
			continue
		}
		findings = append(findings, plan.Finding{
			Rule: ruleid.UnusedAllowDelete, Position: in.config.Locate(fmt.Sprintf("allowDelete[%d]", i)),
			Message:     fmt.Sprintf("the allowDelete entry %s matches no deletion", entry),
			Preexisting: in.pair.Base != nil && slices.Contains(in.config.AtBase().AllowDelete, entry),
		})
	}
	return findings
}
