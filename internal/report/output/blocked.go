package output

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Why a resource is blocked, and by which of its edits.

func isAbout(f plan.Finding, r *plan.Resource) bool { return f.Unit == r.Unit && f.Resource == r.ID }

// liftReasons takes out of the folds what blocks a resource of which no new error speaks: its worst findings or, if it
// has none, the errors of its unit.
func liftReasons(resources []*plan.Resource, fresh, old []plan.Finding) (stillFresh, stillOld, reasons []plan.Finding) {
	for _, r := range resources {
		if !r.Blocked() {
			continue
		}
		isReason := reasonTest(r, slices.Concat(fresh, reasons, old))
		if slices.ContainsFunc(reasons, isReason) || slices.ContainsFunc(fresh, func(f plan.Finding) bool { return isReason(f) && f.Severity != plan.Info }) {
			continue
		}
		for _, f := range slices.Concat(fresh, old) {
			if isReason(f) {
				f.Message += unless(!f.Preexisting, " (the base has this too, so it does not fail the check)")
				reasons = append(reasons, f)
			}
		}
		fresh, old = slices.DeleteFunc(fresh, isReason), slices.DeleteFunc(old, isReason)
	}
	return fresh, old, reasons
}

func reasonTest(r *plan.Resource, findings []plan.Finding) func(plan.Finding) bool {
	var worst plan.Severity
	unitHasError := false
	for _, f := range findings {
		if isAbout(f, r) && f.Severity.Rank() > worst.Rank() {
			worst = f.Severity
		}
		unitHasError = unitHasError || f.Unit == r.Unit && f.Severity == plan.Error
	}
	if worst != plan.Error && unitHasError {
		return func(f plan.Finding) bool { return f.Unit == r.Unit && f.Severity == plan.Error }
	}
	return func(f plan.Finding) bool { return isAbout(f, r) && f.Severity == worst }
}

// markBlocked leaves the mark on the edits that are refused, where a finding says which. The others only wait for them.
func markBlocked(entries []entry, findings []plan.Finding) {
	r := entries[0].resource
	if !slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Unit == r.Unit }) {
		entries[0].effect.caveats = append(entries[0].effect.caveats, "the finding that says why is ignored or turned off")
	}
	isRefused := func(e entry) bool {
		return e.field != "" && slices.ContainsFunc(findings, func(f plan.Finding) bool {
			refuses := r.Outcome == plan.Rejected && f.Severity == plan.Error || f.Rule == ruleid.ImmutableInGKE
			named, edited := jsontree.WithoutIndexes(f.Field), jsontree.WithoutIndexes(e.field)
			return isAbout(f, r) && refuses && named != "" && (jsontree.Within(named, edited) || jsontree.Within(edited, named))
		})
	}
	if len(r.Calls) > 0 || !slices.ContainsFunc(entries, isRefused) {
		return
	}
	for i, e := range entries {
		if e.field != "" && !isRefused(e) {
			entries[i].effect = effect{words: "not sent until the marked edit is fixed"}
		}
	}
}
