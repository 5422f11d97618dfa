package kcc

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// A manifest of the base that admission refuses may still be running: its fault may have come later,
// or be a field that is newer than the model.

// runsDespiteFault reports whether a faulty manifest of the base is taken to run. It is, unless the
// change fixes it, which suggests that it never got through.
func (r *reconciler) runsDespiteFault(m member, old *admitted) bool {
	if old.hasFinding(ruleid.InvalidStateIntoSpec) {
		return false // the annotation is immutable, so the object was never reconciled
	}
	if r.removesAny() {
		return true
	}
	return old.outcome == plan.Rejected && m.now.admit().outcome == plan.Rejected
}

// removesAny reports whether the change removes one of the group's objects. No fault may hide that.
func (g *group) removesAny() bool { return slices.ContainsFunc(g.members, member.isRemoved) }

// salvaged returns the manifest as it would be admitted without its faults.
func (a *admitted) salvaged() *admitted {
	sound := &admitted{manifest: a.manifest, config: a.config}
	if sound.config == nil {
		sound.resolve(a.soundPart(a.crd.Root, a.spec()))
	}
	sound.outcome, sound.findings = plan.OK, nil
	return sound
}

// soundPart returns the fields of a block that pass the schema.
func (m *manifest) soundPart(block *fieldengine.Field, object jsontree.Object) jsontree.Object {
	sound := jsontree.Object{}
	for key, value := range object {
		f := m.crd.keys[block][key]
		if f == nil || value == nil {
			continue
		}
		trial := &admitted{manifest: m, outcome: plan.OK}
		trial.checkValue(f, value, func() string { return f.Source })
		inner, isObject := value.(jsontree.Object)
		if trial.outcome == plan.OK {
			sound[key] = value
		} else if isObject && f.Type == fieldengine.Block {
			sound[key] = m.soundPart(f, inner)
		}
	}
	return sound
}

// admitOverFault admits a change to an object whose base admission refuses. now may be nil.
func (r *reconciler) admitOverFault(m member, old, now *admitted) {
	runs := r.run.Before.Get(old.modelAddress()) != nil
	sound := old.salvaged()
	switch {
	case runs && now == nil:
		o := r.add(m, sound, nil)
		if o.IsModelled() {
			o.DoubtThatItRuns()
		}
		r.remove(o)
	case runs:
		o := r.add(m, sound, now)
		o.New = now.salvaged().config
		r.apply(o)
		if o.IsModelled() || o.Outcome == plan.Rejected {
			o.reportImmutableEdits()
		}
	case now != nil:
		r.admitMended(m, sound, now)
	}
}

// admitMended creates an object that the base's fault is taken to have kept from existing.
func (r *reconciler) admitMended(m member, old, now *admitted) {
	o := r.add(m, nil, now)
	o.Unedited = jsontree.Equal(old.Value, now.Value)
	r.apply(o)
	if !o.IsModelled() || now.config == nil {
		return
	}
	o.Old, o.Withheld = old.config, "the base's manifest was refused, so this is planned as a creation"
	o.Condition = simulate.BothConditions(o.Condition, "only if it is not running already")
	o.reportImmutableEdits()
}

// reportImmutableEdits warns of the edits that admission denies if a faulty base is running. A field
// that comes or goes may be the fault itself.
func (o *object) reportImmutableEdits() {
	for _, edit := range o.Edits() {
		f := edit.Field
		isSure := func(value any) bool { return value != nil && !jsontree.HasUnknown(value) }
		isReplaced := f.Fields == nil && isSure(edit.Before) && isSure(edit.After)
		if f.Is(fieldengine.Immutable) && isReplaced {
			finding := o.Report(ruleid.ImmutableField, f.Source, "%s cannot change (%s → %s) if the %s is running, which the base's fault leaves open",
				f.Source, o.Shown(f, edit.Before), o.Shown(f, edit.After), o.Noun())
			finding.Severity, finding.Remedy = plan.Warning, simulate.ReplaceRemedy(o.Schema.Kind, f)
		}
	}
}
