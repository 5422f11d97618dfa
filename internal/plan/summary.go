package plan

import "slices"

// Blocked reports whether the resource will be refused or get stuck.
func (r *Resource) Blocked() bool {
	return r.Outcome == Rejected || r.Outcome == Stuck
}

// AllCalls returns the writes of every reconcile, in order. The caller must not change them.
func (r *Resource) AllCalls() []Call {
	if len(r.Then)+len(r.Repeats) == 0 {
		return r.Calls
	}
	return slices.Concat(r.Calls, r.Then, r.Repeats)
}

// OnlyDrift reports whether the resource has calls, and all would be sent without this change.
func (r *Resource) OnlyDrift() bool {
	return len(r.Calls) > 0 && !slices.ContainsFunc(r.Calls, func(call Call) bool { return call.Cause != ByDrift })
}

// edited reports whether anything happens to the resource, other than a loop that it was already in.
func (r *Resource) edited() bool {
	return r.Action != NoAction || r.Adopted || len(r.Changes) > 0 || len(r.Calls) > len(r.Repeats)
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

// Touched leaves out the resources that only go on looping or being blocked as they did at the base,
// which their preexisting findings tell. Real drift stays.
func (p *Plan) Touched() []*Resource {
	faulted := map[[2]string]bool{}
	for _, finding := range p.Findings {
		key := [2]string{finding.Unit, finding.Resource}
		faulted[key] = faulted[key] || !finding.Preexisting
	}
	return slices.DeleteFunc(slices.Clone(p.Resources), func(r *Resource) bool {
		fresh, hasFindings := faulted[[2]string{r.Unit, r.ID}]
		return r.Prior == PriorModel && r.Unedited && hasFindings && !fresh && (len(r.Calls) == 0 || r.OnlyDrift())
	})
}

// HasChanges reports whether any resource is edited or has drifted, whether or not its calls succeed.
func (p *Plan) HasChanges() bool {
	return !p.IsLint() && slices.ContainsFunc(p.Touched(), (*Resource).edited)
}

// IsDestructive reports whether a call deletes a cluster or a pool, or removes or recreates nodes.
func (p *Plan) IsDestructive() bool {
	return !p.IsLint() && slices.ContainsFunc(p.Touched(), func(r *Resource) bool {
		return r.Disruption().WorseThan(ControlPlaneRestart)
	})
}

// IsQuiet reports whether the change gives a reviewer nothing to read. What the base already had,
// drift included, is no part of the change.
func (p *Plan) IsQuiet() bool {
	touched := func(r *Resource) bool { return r.edited() && (p.Base == "" || !r.OnlyDrift()) }
	return !p.Failed && len(p.Incomplete) == 0 && !slices.ContainsFunc(p.Resources, touched) &&
		!slices.ContainsFunc(p.Findings, func(f Finding) bool { return !f.Preexisting && f.Severity != Info })
}
