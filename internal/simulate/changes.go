package simulate

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// explainChanges ties the first round's calls to the fields that cause them, and accounts for every
// edit that causes none.
func (r *Resource) explainChanges(run *Run) {
	first, edits := r.attempts[0], r.Edits()
	if !first.compared() {
		r.listUncompared(edits)
		return
	}
	for _, change := range first.Changes() {
		r.explainChange(change, IsEdited(edits, change), run.Before.Cluster(r.From))
	}
	if r.Action == plan.Replace {
		return
	}
	for _, edit := range edits {
		if slices.ContainsFunc(first.Changes(), edit.Touches) {
			continue
		}
		note := r.explainIdle(edit, run)
		if note != "" {
			r.show(edit.asChange()).Note = note
		}
	}
}

// listUncompared shows the edits that the controller never compares with GKE.
func (r *Resource) listUncompared(edits []Edit) {
	if r.Action == plan.Create && r.Withheld == "" {
		return
	}
	for _, edit := range edits {
		r.show(edit.asChange()).Note = r.Withheld
	}
}

// show adds a change to the plan. The caller may refine it until the next is added.
func (r *Resource) show(change fieldengine.Change) *plan.Change {
	r.Changes = append(r.Changes, plan.Change{
		Field:  change.Source,
		Before: r.disclose(change.Field, change.Before),
		After:  r.disclose(change.Field, change.After),
	})
	return &r.Changes[len(r.Changes)-1]
}

func (r *Resource) explainChange(change fieldengine.Change, edited bool, before *gke.Cluster) {
	first, call := r.attempts[0], 0
	if r.Action != plan.Replace {
		call = first.Carrier(change)
	}
	hasEffect := call > 0 || change.Replaces
	if !hasEffect && !edited && !r.Traits.Plans {
		return // nobody will ever see this difference
	}
	shown := r.show(change)
	shown.Call, shown.Assumed = call, r.assumes(change)
	switch {
	case change.Replaces && r.Traits.Replaces:
		shown.Note = "forces replacement"
	case change.Replaces:
		shown.Note = "immutable"
	case r.Action == plan.Replace:
		shown.Note = "set on the new " + r.Noun()
	case r.mayReplace(change):
		shown.Note = r.explainPossibleReplacement(change)
	case call == 0:
		shown.Note = r.explainUnsent(change, before)
	case r.IsLive() && !edited:
		r.reportDrift(change, first.Calls[call-1].RPC)
	}
	shown.Note = joinNotes(shown.Note, r.Caveats[change.Source])
}

// joinNotes joins two notes, of which either may be empty.
func joinNotes(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}

func (r *Resource) reportDrift(change fieldengine.Change, rpc string) {
	if jsontree.InDoubt(change.Before) || jsontree.InDoubt(change.After) {
		return
	}
	held, wanted := r.Shown(change.Field, change.Before), r.Shown(change.Field, change.After)
	if differsOnlyInOrder(change) {
		r.Report(ruleid.ListOrder, change.Source, "%s differs from GKE's %s only in order, so %s is sent again whenever GKE reorders it",
			change.Source, held, rpc).Remedy = "List the items in the order in which GKE returns them."
		return
	}
	finding := r.Report(ruleid.Drift, change.Source, "%s is %s in GKE but %s in the %s, so the next %s sends %s",
		change.Source, held, wanted, r.Traits.Source, r.Traits.Round, rpc)
	finding.Remedy = "If GKE's value is the right one, write it into the " + r.Traits.Source + r.orLeaveOut(change.Field) + "."
}

func differsOnlyInOrder(change fieldengine.Change) bool {
	held, wanted := jsontree.Strings(change.Before, ""), jsontree.Strings(change.After, "")
	slices.Sort(held)
	slices.Sort(wanted)
	return len(held) > 0 && slices.Equal(held, wanted)
}

// orLeaveOut ends a remedy with the advice to leave a field to GKE, if the schema and the controller allow that.
func (r *Resource) orLeaveOut(f *fieldengine.Field) string {
	isLeftToGKE := r.Traits.KeepsOmitted || f.Is(fieldengine.Computed)
	if !isLeftToGKE || f.Is(fieldengine.Required|fieldengine.Immutable) {
		return ""
	}
	return ", or leave " + f.Key + " out"
}
