package simulate

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// A controller makes some checks only when it creates a resource. Edits and imports lead past them, so a
// base that fails one is taken to run.

// Unchecked returns the profile without the controller's own checks, with which the base is created.
func (s *Schema) Unchecked() *fieldengine.Profile {
	lenient := *s.Profile
	lenient.Validate = nil
	return &lenient
}

// creationFault returns the check that a declaration would fail if it were new, or nil.
func (s *Schema) creationFault(declaration jsontree.Object, address gke.Address) *fieldengine.Failure {
	if s.Validate == nil || declaration == nil {
		return nil
	}
	return s.Validate(&fieldengine.Job{Diff: s.Compare(nil, declaration), Address: address})
}

// explainCreationFaults says what the checks at creation mean for a resource that is not being created.
func (r *Resource) explainCreationFaults(baseIsSound bool) {
	first := r.attempts[0]
	if !first.compared() || first.Failed || r.IsCreated() || r.Unedited && baseIsSound {
		return
	}
	fault := r.Schema.creationFault(r.New, r.To)
	if fault != nil {
		field := r.Schema.Root.Find(fault.Field).Source
		r.Report(ruleid.FailsIfRecreated, field, "%s %s; that is checked only at creation, so it fails if the %s is ever replaced, or does not run yet",
			field, fault.Message, r.Noun()).Remedy = fault.Remedy
		return
	}
	if r.Unedited || baseIsSound || !r.IsModelled() {
		return
	}
	if mended := r.Schema.creationFault(r.Old, r.From); mended != nil {
		r.explainMended(r.Schema.Root.Find(mended.Field).Source)
	}
}

// explainMended shows the other reading of a change that fixes a fault: that the fault kept the resource from existing.
func (r *Resource) explainMended(field string) {
	if len(r.Changes) == 0 {
		for _, edit := range r.Edits() {
			r.show(edit.asChange()).Note = "nothing is sent"
		}
	}
	for n := range r.Changes {
		r.Changes[n].Note = joinNotes(r.Changes[n].Note, "if the base's "+field+" kept the "+r.Noun()+" from being created, it is created now")
	}
}
