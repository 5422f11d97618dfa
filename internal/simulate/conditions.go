package simulate

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The conditions of a call that rests on a value which the plan cannot see.
const (
	ifDifferent = "only if the value, once known, differs from GKE's"
	unlessHeld  = "only if GKE does not have this value already"
)

// DoubtThatItRuns holds back the calls about a resource whose declaration at the base admission refuses or holds up.
func (r *Resource) DoubtThatItRuns() {
	r.MayNotRun = true
	r.Condition = BothConditions("only if it is running, although the base could not have created it as it stands", r.Condition)
}

// qualifyCalls says on what each of the first round's calls rests.
func (r *Resource) qualifyCalls(lint bool) {
	first := r.attempts[0]
	isUpdate := first.compared() && r.Action != plan.Replace
	for n := range r.Calls {
		call := &r.Calls[n]
		if isUpdate {
			r.qualifyUpdate(call, first.Writes[n], lint)
		}
		call.Condition = BothConditions(r.Condition, call.Condition)
	}
}

func (r *Resource) qualifyUpdate(call *plan.Call, write fieldengine.Write, lint bool) {
	if call.Condition == "" {
		call.Condition = r.conditionOf(*call, write.Changes)
	}
	if r.IsModelled() && write.Target.Pool == r.To.Pool {
		call.Assumed = write.RidingAlong(r.Stated)
	}
	if r.IsLive() && lint {
		call.Cause = plan.ByDrift
	}
}

func (r *Resource) conditionOf(call plan.Call, changes []fieldengine.Change) string {
	newIsUnknown := func(change fieldengine.Change) bool { return jsontree.InDoubt(change.After) }
	oldIsUnsure := func(change fieldengine.Change) bool { return jsontree.InDoubt(change.Before) || r.assumes(change) }
	eitherIsUnsure := func(change fieldengine.Change) bool { return newIsUnknown(change) || oldIsUnsure(change) }
	switch {
	case len(changes) == 0:
		return ""
	case all(changes, newIsUnknown):
		return ifDifferent
	case all(changes, eitherIsUnsure) && !r.isRepeated(call): // GKE never holds a value that loops
		return unlessHeld
	}
	return ""
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// BothConditions joins two conditions of a call, of which either may be empty.
func BothConditions(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + ", and " + second
}
