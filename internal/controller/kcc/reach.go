package kcc

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// What a change reaches, besides the manifests that it edits.

// findChanges lists the objects that manifests could refer to and that differ.
func (d *deployment) findChanges() {
	d.changed, d.changedKinds = map[identity]bool{}, map[string]bool{}
	if len(d.old.manifests) == 0 {
		return // every manifest is new
	}
	note := func(id identity) { d.changed[id], d.changedKinds[id.kind] = true, true }
	for id, now := range d.now.objects {
		old := d.old.objects[id]
		if old == nil || !isManifest(now) && !now.Same(old) {
			note(id)
		}
	}
	for id := range d.old.objects {
		if d.now.objects[id] == nil {
			note(id)
		}
	}
}

// reaches reports whether the change may alter what a member's manifest leads to.
func (d *deployment) reaches(m member) bool {
	if m.old == nil || m.now == nil || m.old.scope.unit != d.Name || d.installation.old != d.installation.now {
		return true
	}
	isHeldAlike := m.old.isSkipped() == m.now.isSkipped() && m.old.isDelayed() == m.now.isDelayed()
	isAppliedAlike := isHeldAlike && m.old.applyMode() == m.now.applyMode()
	return !isAppliedAlike || !m.now.Same(m.old.Object) || d.changesContextOf(m.now)
}

func (d *deployment) changesContextOf(m *manifest) bool {
	if len(d.changed) == 0 {
		return false
	}
	if d.changed[connectorID] || d.changed[contextID(m.Namespace)] || d.changed[namespaceID(m.Namespace)] {
		return true
	}
	return slices.ContainsFunc(m.targets(m.crd.Root, m.spec()), d.changesTarget)
}

// changesTarget reports whether the change alters what a reference stands for, or what is said of one that leads nowhere.
func (d *deployment) changesTarget(id identity) bool {
	if d.now.objects[id] == nil {
		return d.changedKinds[id.kind]
	}
	changesRing := id.kind == "KMSCryptoKey" && (d.changedKinds["KMSKeyRing"] || d.changedKinds["Namespace"])
	return d.changed[id] || d.changed[namespaceID(id.namespace)] || changesRing
}

// targets lists what the references in a part of the spec name.
func (m *manifest) targets(block *fieldengine.Field, value any) []identity {
	var ids []identity
	for _, item := range jsontree.List(value, "") {
		ids = append(ids, m.targets(block, item)...)
	}
	for key, child := range jsontree.Child(value, "") {
		f := m.crd.keys[block][key]
		if f == nil {
			continue
		}
		ref := jsontree.Child(child, "")
		if m.crd.References[f] != "" && ref["name"] != nil {
			ids = append(ids, target(m.crd.References[f], ref, m.Object))
		} else if f.Fields != nil {
			ids = append(ids, m.targets(f, child)...)
		}
	}
	return ids
}
