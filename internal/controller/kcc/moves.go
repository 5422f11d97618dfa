package kcc

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
)

// moves is what passes from one unit to another.
type moves struct {
	// origins holds the base's manifest for each that arrives from another unit, and left the same from the other end.
	origins map[*manifest]*manifest
	left    map[*manifest]bool
	// risky holds the arrivals that their old sync would prune.
	risky map[*manifest]bool
	// forerunners holds, for a new manifest, another object that leaves the same resource running.
	forerunners map[*manifest]*manifest

	arrivals map[identity][]*deployment
}

// followMoves pairs what leaves one unit with what arrives in another, and records in each unit what
// leaves Kubernetes.
func followMoves(units []*deployment) *moves {
	m := &moves{origins: map[*manifest]*manifest{}, left: map[*manifest]bool{}, risky: map[*manifest]bool{},
		forerunners: map[*manifest]*manifest{}, arrivals: map[identity][]*deployment{}}
	if !slices.ContainsFunc(units, (*deployment).losesObjects) {
		return m
	}
	for _, d := range units {
		for _, object := range d.Head {
			id := identify(object)
			if d.old.objects[id] == nil && !d.Borrowed[object.ID()] {
				m.arrivals[id] = append(m.arrivals[id], d)
			}
		}
	}
	for _, d := range units {
		d.now.removed = map[identity]bool{}
		for _, object := range d.Base {
			id := identify(object)
			if d.now.objects[id] == nil && !m.follow(object, d, units) {
				d.now.removed[id] = d.Applier.Removes(object).Kept == nil
			}
		}
	}
	m.findForerunners(units)
	return m
}

func (d *deployment) losesObjects() bool {
	return slices.ContainsFunc(d.Base, func(object *krm.Object) bool { return d.now.objects[identify(object)] == nil })
}

// follow reports whether an object that a unit no longer holds lives on in another.
func (m *moves) follow(object *krm.Object, from *deployment, units []*deployment) bool {
	id := identify(object)
	if from.Borrowed[object.ID()] {
		return slices.ContainsFunc(units, func(d *deployment) bool { return d.now.objects[id] != nil })
	}
	old := from.old.managed[id]
	if old == nil {
		return len(m.arrivals[id]) > 0
	}
	for _, to := range m.arrivals[id] {
		now := to.now.managed[id]
		if now != nil && m.origins[now] == nil && old.isSameResource(now) {
			m.origins[now], m.left[old] = old, true
			m.risky[now] = from.Applier.Removes(object).Kept == nil && !old.isAbandoned()
			old.place = now.place
			return true
		}
	}
	return false
}

// isSameResource reports whether two manifests address one resource, as far as their projects are known.
func (m *manifest) isSameResource(other *manifest) bool {
	address := other.address
	if m.projectAssumed || other.projectAssumed {
		address.Project = m.address.Project
	}
	return m.address == address
}

// findForerunners finds the resources that one unit lets go of and another declares under a new name.
func (m *moves) findForerunners(units []*deployment) {
	released := map[gke.Address]*manifest{}
	for _, d := range units {
		for _, old := range d.old.manifests {
			id := identify(old.Object)
			leaves := d.now.objects[id] == nil && !m.left[old]
			keepsRunning := old.isAbandoned() || !d.now.removed[id]
			if leaves && keepsRunning && old.address.Complete() {
				released[old.address] = old
			}
		}
	}
	for _, d := range units {
		for _, now := range d.now.manifests {
			old := released[now.address]
			isNew := d.predecessors[now] == nil && m.origins[now] == nil
			if old != nil && isNew && old.scope.unit != d.Name {
				m.forerunners[now] = old
			}
		}
	}
}
