package simulate

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The edits that send nothing, and why.

const minimumVersion = "minMasterVersion"

// explainUnsent accounts for a difference that the controller sees and no call carries.
func (r *Resource) explainUnsent(change fieldengine.Change, before *gke.Cluster) (note string) {
	f := change.Field
	hasStep := r.Schema.StepFor(f) != nil
	switch {
	case hasStep && r.attempts[0].Failed:
		return "not sent"
	case f.Path == minimumVersion:
		return r.explainMinimumVersion(change, before)
	case f.Is(fieldengine.Unread):
		return "nothing is sent: GKE does not store this field"
	case jsontree.InDoubt(change.Before), jsontree.InDoubt(change.After):
		return "nothing is sent"
	case hasStep && !r.Traits.Plans:
		return "not sent"
	}
	kept := r.Shown(f, change.Before)
	var finding *plan.Finding
	if change.After == nil {
		finding = r.Report(ruleid.RemovedFieldKept, change.Source, "%s was removed, but no call carries that: nothing is sent, and GKE keeps %s", change.Source, kept)
		finding.Remedy = "Put the field back. If it should really change, change it with gcloud."
	} else {
		finding = r.Report(ruleid.EditDoesNothing, change.Source, "%s has no update call, so nothing is sent and GKE keeps %s", change.Source, kept)
		finding.Remedy = "The field counts only at creation. " + ReplaceRemedy(r.Schema.Kind, f)
	}
	if r.Traits.Plans {
		finding.Message += "; every later plan shows it again"
	}
	r.Quirks.Amend(finding, change)
	return "nothing is sent: the field has no update call"
}

const initialCount = "initialNodeCount"

// MigrateWrites ends a remedy whose steps gkeplan migrate can write.
const MigrateWrites = " gkeplan migrate writes those steps as patches."

// DeniedRemedy is ReplaceRemedy for an edit that is refused.
func DeniedRemedy(kind gke.Kind, f *fieldengine.Field) string {
	if kind != gke.PoolKind || f.Path == initialCount {
		return ReplaceRemedy(kind, f)
	}
	return ReplaceRemedy(kind, f) + MigrateWrites
}

// ReplaceRemedy says how to get a new value of a field that counts only at creation.
func ReplaceRemedy(kind gke.Kind, f *fieldengine.Field) string {
	switch {
	case f.Path == initialCount && kind == gke.PoolKind:
		return "Undo the edit, and leave " + f.Key + " as it was. To resize the pool in place, add nodeCount or autoscaling."
	case f.Path == initialCount:
		return "Undo the edit. To get more or fewer nodes, declare a node pool with nodeCount or autoscaling."
	case kind == gke.PoolKind:
		return "Undo the edit. To get the new value, add a pool with a new name, move the workloads, then remove this one."
	case jsontree.Within(f.Path, "nodeConfig"):
		return "Undo the edit. To get nodes with the new value, declare a node pool that has it."
	}
	return "Undo the edit. To get the new value, create another cluster and move the workloads."
}

func (r *Resource) explainMinimumVersion(change fieldengine.Change, before *gke.Cluster) (note string) {
	running := jsontree.Get(before.Get(r.From), "currentMasterVersion")
	was, wasVersion := gke.ParseVersion(jsontree.String(change.Before, ""))
	now, isVersion := gke.ParseVersion(jsontree.String(change.After, ""))
	if wasVersion && isVersion && now.Compare(was) < 0 {
		r.Report(ruleid.EditDoesNothing, change.Source, "%s is only a lower bound, so lowering it sends nothing and the control plane stays at %s",
			change.Source, jsontree.Format(running)).Remedy = "To go back to an earlier patch, use gcloud container clusters upgrade."
	}
	if running == nil || jsontree.IsUnknown(running) {
		return "nothing is sent: the control plane is not older than this"
	}
	return "nothing is sent: the control plane is already at " + jsontree.Format(running)
}

// explainIdle accounts for an edit in which the controller sees no difference. It returns "" for one
// that is not worth showing.
func (r *Resource) explainIdle(edit Edit, run *Run) (note string) {
	f, state := edit.Field, r.attempts[0].Diff.Before
	note, ignored := r.Quirks.Ignores(edit, state)
	held := jsontree.Get(state, f.Path)
	isConfirmed := r.IsLive() && !jsontree.InDoubt(edit.After) && edit.IsHeld(state)
	assumed := r.explainAssumed(edit, state)
	switch {
	case ignored && note != "":
		return note
	case assumed != "" && (ignored || edit.IsHeld(state)):
		return assumed
	case ignored:
		return ""
	case r.mayReplace(edit.asChange()) && !isConfirmed:
		return r.explainPossibleReplacement(edit.asChange())
	case edit.After == nil:
		return r.explainRemoval(edit, run)
	case edit.IsHeld(state) && !r.IsModelled():
		return r.harmless("nothing is sent: GKE has this value already")
	case edit.IsHeld(state):
		return r.harmless("nothing is sent: GKE is assumed to have this value already")
	case jsontree.IsZero(edit.After):
		finding := r.Report(ruleid.EditDoesNothing, f.Source, "an empty %s counts as left out, so nothing is sent and GKE keeps %s", f.Source, r.Shown(f, held))
		finding.Remedy = "Give another value, or clear it with gcloud."
		return "nothing is sent: an empty value counts as left out"
	}
	return r.harmless("nothing is sent: the controller sees no difference from " + r.Shown(f, held))
}

// harmless returns the note for an edit that needs no action. Where the controller shows a plan of
// its own, which is silent on such edits, so is this one.
func (r *Resource) harmless(note string) string {
	if r.Traits.Plans {
		return ""
	}
	return note
}
