package plan

import "slices"

// Blocked reports whether the resource will be refused or get stuck.
func (r *Resource) Blocked() bool {
	return r.Outcome == Rejected || r.Outcome == Stuck
}

// AllCalls returns the writes of every reconcile, in order.
func (r *Resource) AllCalls() []Call {
	return slices.Concat(r.Calls, r.Then, r.Repeats)
}

// Disruption is the worst that any of the resource's calls does.
func (r *Resource) Disruption() Disruption {
	worst := NoDisruption
	for _, call := range r.AllCalls() {
		if call.Impact.Kind.WorseThan(worst) {
			worst = call.Impact.Kind
		}
	}
	return worst
}

// IsLint reports whether the files were judged as they stand, with nothing to compare them with.
// A lint holds only resources that are in trouble; a Terraform plan has no Base either, but holds others.
func (p *Plan) IsLint() bool {
	return p.Base == "" && p.Live == nil && !slices.ContainsFunc(p.Resources, func(r *Resource) bool {
		return r.Prior == PriorState || r.Outcome == OK && len(r.Repeats) == 0
	})
}

// HasChanges reports whether any resource is edited or will be written to, whether or not that succeeds.
func (p *Plan) HasChanges() bool {
	return !p.IsLint() && slices.ContainsFunc(p.Resources, func(r *Resource) bool {
		return r.Action != NoAction || len(r.Changes) > 0 || len(r.Calls) > len(r.Repeats) ||
			len(r.Calls) > 0 && r.Prior == PriorLive
	})
}

// IsDestructive reports whether a call deletes a cluster or a pool, or removes or recreates nodes.
func (p *Plan) IsDestructive() bool {
	return !p.IsLint() && slices.ContainsFunc(p.Resources, func(r *Resource) bool {
		return r.Disruption().WorseThan(ControlPlaneRestart)
	})
}

// IsQuiet reports whether the change gives a reviewer nothing to read.
func (p *Plan) IsQuiet() bool {
	return !p.Failed && len(p.Incomplete) == 0 && !p.HasChanges() &&
		!slices.ContainsFunc(p.Findings, func(f Finding) bool { return !f.Preexisting && f.Severity != Info })
}
