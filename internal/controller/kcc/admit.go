package kcc

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// object is one Kubernetes object as a run goes along.
type object struct {
	*simulate.Resource
	member member
	// old and now are its manifests around the change. Either may be nil.
	old, now *admitted
	parent   *object
	// applied is the config of its last successful reconcile.
	applied jsontree.Object
	// idle means that it is not reconciled again; ready, that objects referring to it can proceed.
	idle, ready bool
	// deleted means that Kubernetes deletes the object, and the controller the resource.
	deleted bool
	// delays are the settings that hold its calls back.
	delays []*unit.Cause
}

// stop ends an object's reconciles.
func (o *object) stop(outcome plan.Outcome) {
	o.Outcome, o.idle, o.ready = outcome, true, false
}

// admitSeed creates the base's object, in order to build the prior state.
func (r *reconciler) admitSeed(m member) {
	old := cmp.Or(m.old, m.forerunner)
	if old == nil {
		return
	}
	now := old.admit()
	old.seeded.Store(now)
	if now.outcome != plan.OK && r.runsDespiteFault(m, now) {
		now, r.run.Lenient = now.salvaged(), true
	}
	if m.old == nil {
		r.run.Lenient = true // the forerunner is no part of this unit's base
	}
	r.apply(r.add(m, nil, now))
}

// admitUnedited applies the base's object over itself.
func (r *reconciler) admitUnedited(m member) {
	if m.old != nil {
		same := m.old.admit()
		r.admitPair(m, same, same)
	}
}

// admitChange applies the head's object over the base's, or removes the base's.
func (r *reconciler) admitChange(m member) {
	var old, now *admitted
	if m.now != nil {
		now = m.now.admit()
	}
	if m.old != nil {
		old = m.old.admitAgain()
	}
	r.admitPair(m, old, now)
}

// admitAgain takes over the admission that seeding made, if there was one.
func (m *manifest) admitAgain() *admitted {
	if seeded := m.seeded.Swap(nil); seeded != nil {
		return seeded
	}
	return m.admit()
}

func (r *reconciler) admitPair(m member, old, now *admitted) {
	if old != nil && old.outcome == plan.Rejected {
		r.admitOverFault(m, old, now)
		return
	}
	if now == nil {
		r.remove(r.add(m, old, nil))
		return
	}
	if old != nil && now.config != nil {
		now.admitEdit(old)
	}
	cause := recreation(old, now)
	if cause != nil {
		r.recreate(m, old, now, cause)
		return
	}
	r.apply(r.add(m, old, now))
}

// add makes an object part of the run.
func (r *reconciler) add(m member, old, now *admitted) *object {
	latest := cmp.Or(now, old)
	o := &object{Resource: simulate.NewResource(r.Name, latest.ID(), latest.crd.Schema), member: m, old: old, now: now}
	o.Quirks, o.Source, o.Controller, o.Traits = o, latest, rulekit.ConfigConnector, traits
	o.Traits.CopiesState = latest.stateIntoSpec() == "merge"
	o.ApplyMode, o.Removal, o.HowToKeep = latest.applyMode(), "removing the manifest", traits.HowToKeep
	o.Address, o.From, o.To = latest.address, cmp.Or(old, now).modelAddress(), latest.modelAddress()
	o.Prior = r.run.PriorAt(cmp.Or(old, now).home)
	if old != nil {
		o.Old, o.OldInput, o.OldSubnet = old.config, old.Value, old.subnet()
		o.applied, o.ready = old.config, old.outcome == plan.OK
	}
	if now != nil {
		o.New, o.Input, o.Subnet = now.config, now.Value, now.subnet()
		o.CustomNetwork = now.onCustomNetwork()
		o.Comments, o.Findings = now.Comments, slices.Clone(now.findings)
		o.Unedited = old != nil && jsontree.Equal(old.Value, now.Value)
	}
	r.linkToParent(o, latest.parent)
	r.objects = append(r.objects, o)
	r.run.Add(o.Resource)
	return o
}

func (r *reconciler) linkToParent(o *object, parent *manifest) {
	if parent == nil {
		return
	}
	index := slices.IndexFunc(r.objects, func(other *object) bool { return identify(other.latest().Object) == identify(parent.Object) })
	if index >= 0 {
		o.parent = r.objects[index]
		o.Parent = o.parent.Resource
	}
}

func (o *object) latest() *admitted { return cmp.Or(o.now, o.old) }

// apply decides what applying an object's manifest sets off.
func (r *reconciler) apply(o *object) {
	o.Action = r.actionOf(o)
	switch {
	case o.old != nil:
		r.reportUnseenEdits(o)
	case o.Action == plan.NoAction && r.run.Lint:
		o.applied = o.now.config // whatever runs is taken to come from this manifest
	case o.Action == plan.NoAction:
		o.Adopted = true
	}
	if r.withhold(o) {
		return
	}
	o.delay(o.now.application.Delayed, r.pause(o))
	r.followReplacedCluster(o)
	o.checkReadiness()
}

func (r *reconciler) actionOf(o *object) plan.Action {
	exists := r.run.Before.Get(o.To) != nil
	isDeniedEdit := o.old != nil && o.now.outcome == plan.Rejected
	switch {
	case isDeniedEdit:
		return plan.Update
	case !exists:
		return plan.Create
	}
	return plan.NoAction
}

// checkReadiness keeps an object from being reconciled where admission or its interval says so.
func (o *object) checkReadiness() {
	switch {
	case o.now.outcome == plan.Rejected:
		o.Outcome, o.idle = plan.Rejected, true // the object that Kubernetes has stays as ready as it was
	case o.now.outcome != plan.OK:
		o.stop(o.now.outcome)
	case o.editsLegacyWorkloadPool():
		o.Report(ruleid.ReconcileFails, "spec."+legacyWorkloadPool,
			"the controller has copied the old identityNamespace into workloadPool, so the two now differ and every reconcile fails").
			Remedy = "Replace identityNamespace with workloadPool."
		o.stop(plan.Stuck)
	case o.restsOnItsGeneration():
		o.idle = true
		o.reportUnreconciled()
	}
}

// editsLegacyWorkloadPool reports whether identityNamespace changes while workloadPool is left out.
func (o *object) editsLegacyWorkloadPool() bool {
	if o.old == nil || jsontree.Get(o.now.spec(), workloadPool) != nil {
		return false
	}
	was, wasKnown := jsontree.Get(o.old.spec(), legacyWorkloadPool).(string)
	now, isKnown := jsontree.Get(o.now.spec(), legacyWorkloadPool).(string)
	return wasKnown && isKnown && was != now
}

// restsOnItsGeneration reports whether the object is reconciled only for a new spec, and has none.
func (o *object) restsOnItsGeneration() bool {
	if o.old == nil || o.Action == plan.Create || o.now.correctsDrift() {
		return false
	}
	if o.now.badInterval() {
		return len(o.Edits()) == 0
	}
	return jsontree.Equal(o.old.spec(), o.now.spec())
}

func (o *object) reportUnreconciled() {
	o.Withheld = "nothing is sent until the spec changes"
	for _, edit := range o.Edits() {
		o.Report(ruleid.EditDoesNothing, edit.Field.Source, "with a reconcile interval of 0 only a new spec is reconciled, so nothing is sent for %s", edit.Field.Source).
			Remedy = "Make the edit together with one to the spec, or raise " + reconcileInterval + "."
	}
}
