// Package simulate works out what controllers will send to GKE. A controller says which declarations
// there are, what admission makes of them, and what one round of its work does. All else is here: the
// prior state, the rounds, tying changes to calls, conditions, edits that send nothing, loops, drift
// and capacity.
package simulate

import (
	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Controller turns declarations into calls.
type Controller interface {
	Traits() rulekit.Traits
	// Split finds the controller's declarations in a change. live may be nil.
	Split(change *unit.Change, live *gke.Live) Split
	// Fields describes every field that its declarations can have.
	Fields() []FieldFacts
}

// Split is a change as one controller sees it.
type Split struct {
	// Groups are independent of each other, and in a fixed order.
	Groups []*Group
	// Findings and Incomplete belong to no group.
	Findings   []plan.Finding
	Incomplete []plan.Gap
	// Failed means that some input could not be read.
	Failed bool
}

// Add appends another part of the change.
func (s *Split) Add(other Split) {
	s.Groups = append(s.Groups, other.Groups...)
	s.Findings = append(s.Findings, other.Findings...)
	s.Incomplete = append(s.Incomplete, other.Incomplete...)
	s.Failed = s.Failed || other.Failed
}

// Group is declarations of one unit that can be simulated apart from all others: as a rule, those of
// one cluster and its pools.
type Group struct {
	Unit     string
	Settings config.Settings
	// Compared means that there is a base. Otherwise the head is linted.
	Compared bool
	// Touched means that the change may reach the group. It may be true too often.
	Touched bool
	// Base and Head say what the declarations of each revision manage.
	Base, Head []Claim
	// BasePolicies and HeadPolicies are the organization policies that the unit knows of.
	BasePolicies, HeadPolicies []orgpolicy.Policy
	// Releases are those of the controller that the group is planned for. One may be listed twice.
	Releases []plan.Release
	// Recorded is the prior state, if the controller keeps a record of its own.
	Recorded     World
	Declarations Declarations
}

// Claim says that a declaration manages a resource of GKE.
type Claim struct {
	ID      string
	Address gke.Address
	// Cluster is the cluster with which it is simulated. A pool's own address may miss it.
	Cluster gke.Address
	// ProjectAssumed means that the address's project is a guess.
	ProjectAssumed bool
	// Indirect means that a pool's cluster may be created, or named otherwise, out of sight.
	Indirect bool
	// Stated gives a cluster's declaration in the API's shape, or nil. It is called only if a rule asks.
	Stated func() jsontree.Object
}

// Declarations are a group's declarations at both revisions.
type Declarations interface {
	// Admit adds a resource to a run for each declaration of its stage, clusters first, and decides
	// what can be decided before any call.
	Admit(*Run) Actor
}

// Actor is a controller at work on one run.
type Actor interface {
	// Round does one reconcile or apply of the run's resources, in the controller's order. It is
	// numbered from 0, and records its work with Run.Attempt.
	Round(number int)
	// Finish completes what rules read of each resource, once the rounds are over.
	Finish()
}

// Quirks adds what only one controller knows to the account of one resource.
type Quirks interface {
	// Ignores reports whether the controller has a reason of its own to see no difference in an edit.
	// The note may be empty if the edit is not worth showing.
	Ignores(edit Edit, state jsontree.Object) (note string, ignored bool)
	// Amend may reword a finding about a field.
	Amend(finding *plan.Finding, change fieldengine.Change)
}
