package gitops

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// Check holds the spec of the sync object, or of one that it refers to, to the table of its kind.
func (s *Scope) Check(table *settings.Table, o *krm.Object) {
	s.Unfollowed(table.Check(o.Value["spec"], "spec", o.Locate))
}

// Unfollowed records settings of the sync whose effect is not planned.
func (s *Scope) Unfollowed(gaps settings.Gaps) { s.node.unfollowed.Add(gaps) }

// inheritUnfollowed takes on the parent's gaps, since those may change or hide this sync. They count only where they
// are edited, unless the parent wrote this sync's whole object.
func (s *Scope) inheritUnfollowed() {
	parent := s.node.parent
	if parent == nil {
		return
	}
	inherited := parent.unfollowed
	if !parent.Generates {
		inherited = settings.Gaps{IfEdited: slices.Concat(inherited.Always, inherited.IfEdited)}
	}
	s.DependOn(inherited.Fingerprint())
	s.Unfollowed(inherited)
}

// Fail makes a rendering one that the tool refuses, so that it neither applies nor prunes.
func Fail(result *unit.Rendered, why plan.Gap) {
	if result.Broken != nil {
		return
	}
	why.Hides, why.SuggestsGKE = true, why.SuggestsGKE || result.HoldsGKE()
	if why.SuggestsGKE {
		result.Findings = append(result.Findings, plan.Finding{
			Rule: ruleid.SyncFails, Severity: plan.Error, Position: why.Position, Message: why.Reason + ", so nothing is applied.", Remedy: why.Remedy,
		})
	}
	result.Objects, result.Skipped = nil, append(result.Skipped, why)
}
