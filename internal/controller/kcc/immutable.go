package kcc

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// admitEdit checks what only an update can be denied for. The webhook compares the two specs as
// written, so adding or removing an immutable field is denied whatever its value, while an edit
// inside a list of objects passes.
func (a *admitted) admitEdit(old *admitted) {
	if a.Same(old.Object) {
		a.forgetFixBeforeMerge()
		return
	}
	a.compareBlock(a.crd.Root, old, old.spec(), a.spec())
	a.compareProject(old)
	a.compareStateIntoSpec(old)
}

func (a *admitted) compareBlock(block *fieldengine.Field, old *admitted, before, after jsontree.Object) {
	for _, f := range block.Fields {
		was, now := before[f.Key], after[f.Key]
		if f.Path == "name" && was == nil && now != nil {
			// The controller has written the object's name there.
			was = jsontree.Get(old.Value, "metadata.name")
		}
		isInSpec := a.crd.keys[block][f.Key] != nil
		isComparable := !jsontree.IsUnknown(was) && !jsontree.IsUnknown(now)
		if isInSpec && isComparable && !jsontree.Equal(was, now) {
			a.compareField(f, old, was, now)
		}
	}
}

func (a *admitted) compareField(f *fieldengine.Field, old *admitted, was, now any) {
	isEmptied := isEmptyObject(now) && !jsontree.IsZero(was) && a.crd.References[f] == ""
	// Under merge the stored spec already holds GKE's values, which reconciling compares.
	wasFilledIn := was == nil && old.stateIntoSpec() == "merge"
	comesOrGoes := was == nil || now == nil
	surelyDiffers := f.Fields == nil && !jsontree.HasUnknown(was) && !jsontree.HasUnknown(now)
	isChanged := !wasFilledIn && (comesOrGoes || surelyDiffers)
	switch {
	case isEmptied && a.applyMode() != config.ClientSide:
		a.deny(ruleid.EmptiedObject, f.Source, "%s is emptied, which server-side apply turns into null and then refuses", f.Source)
	case isChanged && f.Is(fieldengine.Immutable):
		a.denyChange(f, was, now)
	case f.Type == fieldengine.Block:
		a.compareBlock(f, old, jsontree.Child(was, ""), jsontree.Child(now, ""))
	}
}

func isEmptyObject(value any) bool {
	object, isObject := value.(jsontree.Object)
	return isObject && len(object) == 0
}

func (a *admitted) denyChange(f *fieldengine.Field, was, now any) {
	var finding *plan.Finding
	switch {
	case was == nil:
		finding = a.deny(ruleid.ImmutableField, f.Source, "%s is immutable, so it cannot be added to an existing object", f.Source)
	case now == nil:
		finding = a.deny(ruleid.ImmutableField, f.Source, "%s is immutable, so it cannot be removed from an existing object", f.Source)
	default:
		was, now = secret.HideChange(f.Path, a.crd.Disclose(f, was), a.crd.Disclose(f, now))
		finding = a.deny(ruleid.ImmutableField, f.Source, "%s cannot change (%s → %s)", f.Source, jsontree.Format(was), jsontree.Format(now))
	}
	finding.Remedy = simulate.DeniedRemedy(a.crd.Kind, f)
}

func (a *admitted) compareProject(old *admitted) {
	was, now := annotation(old.Object, projectID), annotation(a.Object, projectID)
	if was == nil && now != nil {
		// A webhook wrote the project onto the object when it was created.
		if old.projectAssumed || !gke.Known(old.address.Project) {
			return
		}
		was = old.address.Project
	}
	if !jsontree.Equal(was, now) && !jsontree.IsUnknown(was) && !jsontree.IsUnknown(now) {
		a.deny(ruleid.ImmutableField, annotationField(projectID), "%s cannot change (%s → %s)", projectID, jsontree.Format(was), jsontree.Format(now)).
			Remedy = "Undo the edit. A resource cannot move between projects; declare a new object there."
	}
}

// stateIntoSpec is the annotation's value once the controller has defaulted it.
func (m *manifest) stateIntoSpec() any {
	own := annotation(m.Object, stateIntoSpec)
	operators, _ := m.scope.operatorSetting(m.Namespace, "stateIntoSpec")
	switch {
	case own != nil:
		return own
	case operators != "":
		return strings.ToLower(operators)
	case !m.scope.release.has(keepsStateOutOfSpec):
		return "merge"
	}
	return "absent"
}

func (a *admitted) compareStateIntoSpec(old *admitted) {
	was, now := old.stateIntoSpec(), annotation(a.Object, stateIntoSpec)
	neverWritten := now == nil && annotation(old.Object, stateIntoSpec) == nil
	if neverWritten || jsontree.IsUnknown(was) || jsontree.IsUnknown(now) {
		return
	}
	if was == now {
		a.forgetFixBeforeMerge()
		return
	}
	finding := a.deny(ruleid.ImmutableField, annotationField(stateIntoSpec), "%s cannot change (%s → %s)", stateIntoSpec, jsontree.Format(was), jsontree.Format(now))
	finding.Remedy = "Undo the edit. To change it, abandon the object in one change and declare it again in the next."
	if was != "absent" && was != "merge" {
		finding.Remedy = stateIntoSpecAfterMerge
	}
}

// forgetFixBeforeMerge swaps the remedy for a bad state-into-spec that is already applied.
func (a *admitted) forgetFixBeforeMerge() {
	for i, finding := range a.findings {
		if finding.Rule == ruleid.InvalidStateIntoSpec {
			a.findings[i].Remedy, a.findings[i].Fix = stateIntoSpecAfterMerge, nil
		}
	}
}
