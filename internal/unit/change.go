package unit

import (
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Change is everything that was read.
type Change struct {
	// Base names the base for the reader. It is empty when there is none, and objects are linted.
	Base string
	// Partial means that the head is a stream and the base a whole revision, so that absence is no deletion.
	Partial bool
	// Short means that only what the change reaches is to be simulated. Units may then lack what it
	// cannot reach.
	Short bool
	// Sharing are the quotas whose pools a short change holds too. Widen reads it again with more, and is nil unless
	// the change is short.
	Sharing []plan.Quota
	Widen   func(Reach) (*Change, error)
	// Units are in order of name.
	Units    []*Pair
	Findings []plan.Finding
	// Incomplete also holds what is only unread.
	Incomplete []plan.Gap
	Coverage   plan.Coverage
	// PassedOver holds the head's files that look as if they concern GKE and that no unit reads. It is
	// filled only on request.
	PassedOver []plan.File
	// Failed means that a file that matters could not be read. What it may have held is in no unit,
	// at either revision, so that it looks like neither a deletion nor a creation.
	Failed bool
}

// Pair is one unit at both revisions.
type Pair struct {
	Name, Dir string
	Settings  config.Settings
	// Unit is the unit at head, or else at the base.
	Unit *Unit
	// Touched means that one of its inputs differs between the revisions.
	Touched bool

	// Base and Head are its Kubernetes objects, with those of other units that they can refer to.
	// Identities are unique on each side. krm.Object.Same tells whether one changed.
	Base, Head []*krm.Object
	// Borrowed holds the IDs of the objects that belong to other units. For these the appliers answer
	// as the owner's would.
	Borrowed map[string]bool
	// BaseApplier applied Base. Applier applies Head, and removes what only Base holds. Neither is nil.
	BaseApplier, Applier Applier
	// Departures says, by ID, what takes an object away whose own file the change leaves alone, as in
	// "removing the unit prod".
	Departures map[string]string

	// BaseModule and HeadModule are its Terraform root module, which is empty where it is not deployed.
	// Both are nil for a unit of Kubernetes objects.
	BaseModule, HeadModule *tfconfig.Config
}

// Fault returns the first reason why reading failed, or nil, for a command that prints no plan.
func (c *Change) Fault() error {
	if !c.Failed {
		return nil
	}
	plan.SortFindings(c.Findings)
	first := c.Findings[max(slices.IndexFunc(c.Findings, FailsRun), 0)]
	return fmt.Errorf("%s:%d: %s", first.File, first.Line, first.Message)
}

// FailsRun reports whether a finding says that input which matters could not be read.
func FailsRun(f plan.Finding) bool {
	aboutInput := f.Rule == ruleid.UnreadableFile || f.Rule == ruleid.UnrenderableUnit
	return aboutInput && f.Severity == plan.Error
}

// Gaps returns what makes the plan incomplete.
func (c *Change) Gaps() []plan.Gap {
	return slices.DeleteFunc(slices.Clone(c.Incomplete), plan.Gap.IsUnread)
}
