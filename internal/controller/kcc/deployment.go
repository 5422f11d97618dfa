package kcc

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// deployment is one unit at both revisions.
type deployment struct {
	*unit.Pair
	installation installation
	old, now     *scope
	// predecessors holds the base's manifest for each of the head's that has one in this unit.
	predecessors map[*manifest]*manifest
	// changed holds the objects that differ, but for manifests that are only edited. changedKinds holds their kinds.
	changed      map[identity]bool
	changedKinds map[string]bool

	basePolicies, headPolicies []orgpolicy.Policy
}

func newDeployment(pair *unit.Pair, live *gke.Live) *deployment {
	d := &deployment{Pair: pair, installation: findInstallation(pair)}
	parallel.Do(
		func() { d.old = newScope(pair, pair.Base, pair.BaseApplier, d.installation.old, live) },
		func() { d.now = newScope(pair, pair.Head, pair.Applier, d.installation.now, live) },
	)
	d.old.head, d.now.base = d.now, d.old
	d.matchManifests()
	d.locate(clusterKind)
	d.locate(poolKind)
	d.findChanges()
	d.basePolicies, d.headPolicies = d.old.policies(pair.Base), d.now.policies(pair.Head)
	return d
}

// matchManifests pairs the manifests of the two revisions.
func (d *deployment) matchManifests() {
	d.predecessors = make(map[*manifest]*manifest, len(d.old.manifests))
	var arrived, departed []*manifest
	for _, now := range d.now.manifests {
		old := d.old.managed[identify(now.Object)]
		if old != nil {
			d.predecessors[now] = old
		} else if len(d.old.manifests) > 0 {
			arrived = append(arrived, now)
		}
	}
	for _, old := range d.old.manifests {
		if d.now.managed[identify(old.Object)] == nil {
			departed = append(departed, old)
		}
	}
	for _, now := range arrived {
		index := slices.IndexFunc(departed, now.mayBeSameObject)
		if index >= 0 {
			d.predecessors[now] = departed[index]
			departed = slices.Delete(departed, index, index+1)
		}
	}
}

// mayBeSameObject reports whether two manifests of one file differ in identity only where one is unknown.
func (m *manifest) mayBeSameObject(other *manifest) bool {
	mayAgree := func(field string) bool {
		own, others := jsontree.Get(m.Value, field), jsontree.Get(other.Value, field)
		return jsontree.IsUnknown(own) || jsontree.IsUnknown(others) || jsontree.Equal(own, others)
	}
	isSameSpot := m.Kind == other.Kind && m.File() == other.File()
	return isSameSpot && mayAgree("metadata.name") && mayAgree("metadata.namespace")
}

// locate places the manifests of one kind, none of which depends on another.
func (d *deployment) locate(kind string) {
	for _, s := range []*scope{d.old, d.now} {
		parallel.Each(s.manifests, func(_ int, m *manifest) {
			if m.Kind != kind {
				return
			}
			m.parent = m.findParent()
			m.locate()
			if d.predecessors[m] != nil {
				pin(d.predecessors[m], m)
			}
		})
	}
}

// groups divides the unit's manifests by cluster.
func (d *deployment) groups(moves *moves) []*group {
	var groups []*group
	byCluster := map[gke.Address]*group{}
	add := func(m member) {
		home := m.latest().home
		if byCluster[home] == nil {
			byCluster[home] = &group{deployment: d}
			groups = append(groups, byCluster[home])
		}
		byCluster[home].members = append(byCluster[home].members, m)
	}
	succeeded := make(map[*manifest]bool, len(d.predecessors))
	for _, now := range d.now.manifests {
		old := cmp.Or(d.predecessors[now], moves.origins[now])
		succeeded[old] = true
		if old != nil && d.now.removed[namespaceID(old.Namespace)] {
			add(member{old: old, evicted: true})
		} else {
			add(member{old: old, now: now, forerunner: moves.forerunners[now], moveRisksPruning: moves.risky[now]})
		}
	}
	for _, old := range d.old.manifests {
		if !succeeded[old] && !moves.left[old] {
			add(member{old: old})
		}
	}
	return groups
}
