package simulate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// rounds is how often a controller works on a resource. The first round gives the calls, the second
// what follows from them, and whatever the third still sends is sent forever.
const rounds = 3

// Stage says between which revisions a run goes.
type Stage int

// The stages.
const (
	Seeding  Stage = iota // from nothing to the base, to build the prior state
	Resting               // from the base to itself, to tell what is not the change's doing
	Changing              // from the base to the head
)

// Run is one sync or apply of a group, and the rounds after it.
type Run struct {
	Stage Stage
	// Lint means that the declarations have no base, not that they are new.
	Lint bool
	// Before is GKE at the start, to which admission may add what it knows to exist. World is GKE now.
	Before, World World
	Resources     []*Resource
	// Lenient means that faults were overlooked in order to build the prior state.
	Lenient bool

	traits  *rulekit.Traits
	actor   Actor
	sources map[gke.Address]plan.Prior
	round   int
	// after is GKE once the change has taken effect.
	after             World
	admissionFindings int
	// baseIsSound means that seeding created the base with no fault.
	baseIsSound bool
	// quiet means that the last round sent nothing.
	quiet bool
}

// PriorAt says where the prior state of an address came from.
func (run *Run) PriorAt(address gke.Address) plan.Prior {
	return cmp.Or(run.sources[address.OfCluster()], plan.PriorModel)
}

// Add makes a resource part of the run.
func (run *Run) Add(r *Resource) { run.Resources = append(run.Resources, r) }

// Attempt returns the record of the present round's work on a resource. During admission, that is the first round's.
func (run *Run) Attempt(r *Resource) *Attempt {
	if r.attempts[run.round] == nil {
		r.attempts[run.round] = &Attempt{run: run, profile: r.Schema.Profile}
	}
	return r.attempts[run.round]
}

// play runs rounds until one sends nothing.
func (run *Run) play(limit int) {
	for run.round = 0; run.round < limit; run.round++ {
		run.actor.Round(run.round)
		// The later rounds of a controller that waits for someone to apply are only a forecast.
		if run.round == 0 || run.traits.Reconciles {
			run.after = maps.Clone(run.World)
		}
		run.quiet = !slices.ContainsFunc(run.Resources, func(r *Resource) bool { return len(r.sent(run.round)) > 0 })
		if run.quiet {
			return
		}
	}
}

func (run *Run) countFindings() (count int) {
	for _, r := range run.Resources {
		count += len(r.Findings)
	}
	return count
}

// cameToRest reports whether the rounds ended with nothing to send and nothing to say.
func (run *Run) cameToRest() bool {
	inTrouble := slices.ContainsFunc(run.Resources, func(r *Resource) bool { return r.Outcome != plan.OK })
	hasMoreToSay := run.Lenient || run.countFindings() > run.admissionFindings
	return run.quiet && !inTrouble && !hasMoreToSay
}

// forget turns a seeding run that came to rest into the resting run that would follow it.
func (run *Run) forget() {
	run.Stage, run.Before = Resting, run.after
	for _, r := range run.Resources {
		r.attempts = [rounds]*Attempt{}
		r.Action, r.Adopted, r.Unedited = plan.NoAction, false, true
		r.Old, r.OldInput, r.OldSubnet = r.New, r.Input, r.Subnet
	}
}

// conclude gives each resource its account of the rounds.
func (run *Run) conclude() {
	for _, r := range run.Resources {
		r.Calls = r.sent(0)
		r.observe(run.Before, run.after)
	}
	run.actor.Finish()
	for _, r := range run.Resources {
		r.Position = r.Source.Locate("")
		r.explainChanges(run)
		r.explainCreationFaults(run.baseIsSound)
		r.forecast()
		r.qualifyCalls(run.Lint)
		r.reportEmptyUpdates()
		r.settleAction()
	}
}

// Attempt is a controller's work on one resource in one round.
type Attempt struct {
	// Diff is the declaration compared with the state, or nil if the controller did not get that far.
	Diff *fieldengine.Diff
	// Calls holds what was sent, and Writes the reasons for each.
	Calls  []plan.Call
	Writes []fieldengine.Write
	// Failed means that the work ended in an error.
	Failed bool

	run     *Run
	profile *fieldengine.Profile
}

// Send sends writes to the model of the cluster that an address lies in. It returns the error with
// which GKE refuses one, after which no more are sent.
func (a *Attempt) Send(address gke.Address, writes ...fieldengine.Write) error {
	cluster, calls, err := a.profile.Run(a.run.World.Cluster(address), writes)
	a.run.World[address.OfCluster()] = cluster
	a.Calls = append(a.Calls, calls...)
	a.Writes = append(a.Writes, writes[:len(calls)]...)
	return err
}

// Changes returns the differences that the controller saw.
func (a *Attempt) Changes() []fieldengine.Change {
	if a == nil || a.Diff == nil {
		return nil
	}
	return a.Diff.Changes
}

// Replaces reports whether some difference cannot be fixed in place.
func (a *Attempt) Replaces() bool {
	return slices.ContainsFunc(a.Changes(), func(change fieldengine.Change) bool { return change.Replaces })
}

// Carrier returns the number, from 1, of the first call that carries a change, or 0.
func (a *Attempt) Carrier(change fieldengine.Change) int {
	return 1 + slices.IndexFunc(a.Writes, func(write fieldengine.Write) bool {
		return slices.ContainsFunc(write.Changes, func(carried fieldengine.Change) bool { return carried.Source == change.Source })
	})
}

// compared reports whether the declaration was compared with a resource that exists.
func (a *Attempt) compared() bool { return a != nil && a.Diff != nil && a.Diff.Before != nil }
