package simulate

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// reportEmptyUpdates marks the calls that set nothing, which GKE refuses. The difference behind one stays, but that is no loop.
func (r *Resource) reportEmptyUpdates() {
	for _, calls := range [][]plan.Call{r.Calls, r.Then, r.Repeats} {
		for n, call := range calls {
			calls[n].Refusal = gke.RefusalOfEmpty(gke.RPC(call.RPC), call.Body)
		}
	}
	var reported []string
	for _, attempt := range r.attempts {
		if attempt == nil {
			continue
		}
		for n, call := range attempt.Calls {
			answer, changes := gke.RefusalOfEmpty(gke.RPC(call.RPC), call.Body), attempt.Writes[n].Changes
			if answer == "" || len(changes) == 0 || slices.Contains(reported, changes[0].Source) {
				continue
			}
			r.reportEmptyUpdate(call.RPC, answer, changes[0])
			for _, change := range changes {
				reported = append(reported, change.Source)
			}
		}
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(finding plan.Finding) bool {
		isSymptom := finding.Rule == ruleid.UpdateLoop || finding.Rule == ruleid.Drift
		return isSymptom && slices.Contains(reported, finding.Field)
	})
}

func (r *Resource) reportEmptyUpdate(rpc, answer string, change fieldengine.Change) {
	loop := slices.IndexFunc(r.Findings, func(finding plan.Finding) bool {
		return finding.Rule == ruleid.UpdateLoop && finding.Field == change.Source
	})
	what := "changing " + change.Source
	if r.New != nil && !r.Declares(r.New, change) {
		what = "leaving out " + change.Source
	}
	finding := r.Report(ruleid.EmptyUpdate, change.Source, "%s sends %s with no field set, so the %s fails: GKE answers %s, and keeps %s",
		what, rpc, r.Traits.Round, answer, cmp.Or(r.Shown(change.Field, change.Before), "its value"))
	if r.RestsOnGuess(change) {
		finding.Severity = plan.Warning
	}
	// Where GKE holds nothing, the declaration asks for what is never sent, and the loop's remedy is the right one.
	if loop >= 0 && change.Before == nil {
		finding.Remedy, finding.Fix = r.Findings[loop].Remedy, r.Findings[loop].Fix
	}
}
