package kcc

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// member is one object at base and head. Either may be nil.
type member struct {
	old, now *manifest
	// evicted means that the manifest stays, but Kubernetes deletes the object with its Namespace.
	evicted bool
	// moveRisksPruning means that it comes from a unit whose sync would prune it.
	moveRisksPruning bool
	// forerunner is an object of another unit that left the same resource running, or nil.
	forerunner *manifest
}

func (m member) latest() *manifest { return cmp.Or(m.now, m.old) }

func (m member) isRemoved() bool { return m.now == nil }

// group is the objects of one unit that manage one cluster and its pools.
type group struct {
	*deployment
	members []member
}

func (g *group) outline(compared bool) *simulate.Group {
	slices.SortStableFunc(g.members, func(a, b member) int {
		first, second := a.latest(), b.latest()
		return cmp.Or(cmp.Compare(first.Kind, second.Kind), cmp.Compare(first.Name, second.Name), cmp.Compare(first.Namespace, second.Namespace))
	})
	outline := &simulate.Group{Unit: g.Name, Settings: g.Settings, Compared: compared, Declarations: g,
		Touched: slices.ContainsFunc(g.members, g.reaches), Releases: g.installation.described(),
		BasePolicies: g.basePolicies, HeadPolicies: g.headPolicies}
	outline.Settings.KCCVersion = g.installation.now
	for _, m := range g.members {
		old := cmp.Or(m.old, m.forerunner)
		if old != nil {
			outline.Base = append(outline.Base, old.claim())
		}
		if m.now != nil && m.now.mayBeRecreated() {
			outline.Head = append(outline.Head, m.now.asNew().claim())
		} else if m.now != nil {
			outline.Head = append(outline.Head, m.now.claim())
		}
	}
	return outline
}

func (m *manifest) claim() simulate.Claim {
	claim := simulate.Claim{ID: m.ID(), Address: m.address, Cluster: m.home, ProjectAssumed: m.projectAssumed, Indirect: m.clusterRef()["name"] != nil}
	if !m.isPool() {
		claim.Stated = func() jsontree.Object { return m.admit().stated() }
	}
	return claim
}

// Admit implements simulate.Declarations. It does what the sync, the API server and the webhooks do.
func (g *group) Admit(run *simulate.Run) simulate.Actor {
	r := &reconciler{group: g, run: run}
	for _, m := range g.members {
		switch run.Stage {
		case simulate.Seeding:
			r.admitSeed(m)
		case simulate.Resting:
			r.admitUnedited(m)
		case simulate.Changing:
			r.admitChange(m)
		}
	}
	return r
}
