package gitops

import (
	"cmp"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// HeldBack returns an applier that does what another does, but only once someone acts. why may be nil.
func HeldBack(applier unit.Applier, why *unit.Cause) unit.Applier {
	if why == nil {
		return applier
	}
	return heldBack{applier, why}
}

type heldBack struct {
	unit.Applier
	why *unit.Cause
}

func (h heldBack) Applies(o *krm.Object) unit.Application {
	application := h.Applier.Applies(o)
	application.Delayed = cmp.Or(application.Delayed, h.why)
	return application
}

func (h heldBack) Removes(o *krm.Object) unit.Removal {
	removal := h.Applier.Removes(o)
	if removal.Kept == nil {
		removal.Delayed = cmp.Or(removal.Delayed, h.why)
	}
	return removal
}

// Amend adds a step to the rendering of a sync that may have been rendered already.
func (s *Sync) Amend(step func(*unit.Rendered)) {
	u := s.Unit
	s.Unit = &unit.Unit{
		Dir: u.Dir, Format: u.Format, Anchor: u.Anchor, Inputs: u.Inputs, MayRead: u.MayRead, Hints: u.Hints, Elsewhere: u.Elsewhere,
		Declaration: []any{u.Declaration}, DeclaredIn: u.DeclaredIn, // what is amended differs from the base
		Applier: u.Applier, WhenGone: u.WhenGone, AppliedBy: u.AppliedBy, Paired: u.Paired, Render: u.Result,
	}
	s.Then(step)
}

// Resumed marks a sync that was held back at the base and no longer is.
func (s *Sync) Resumed(at plan.Position) {
	s.Amend(func(result *unit.Rendered) {
		result.Assumed = append(result.Assumed, plan.Gap{
			Position: at, Reason: "the sync resumes, and applies all that was merged while it was suspended",
			Remedy: "Plan against the commit that suspended it, or with --live.",
		})
	})
}
