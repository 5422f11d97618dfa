package pairing

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// need is an object that a unit's clusters and pools can depend on. A reference does not say its kind.
type need struct{ namespace, name string }

// metBy returns the needs that an object answers.
func metBy(o *krm.Object) []need {
	met := []need{{o.Namespace, o.Name}}
	if knownAs := o.Interest().KnownAs; knownAs != nil {
		for _, name := range knownAs(o) {
			met = append(met, need{name: name})
		}
	}
	return met
}

// needsOf returns what the clusters and pools among some objects depend on, each with the interest that covers it.
func needsOf(objects []*krm.Object) map[need]*krm.Interest {
	needs := map[need]*krm.Interest{}
	if !slices.ContainsFunc(objects, (*krm.Object).IsGKE) {
		return needs
	}
	for _, o := range objects {
		if o.Interest().Needs == nil {
			continue
		}
		for _, ref := range o.Interest().Needs(o) {
			needs[need{ref.Namespace, ref.Name}] = ref.In
		}
	}
	return needs
}

// unmet returns what the clusters and pools among some objects need and the others do not give.
func unmet(objects []*krm.Object) map[need]*krm.Interest {
	needs := needsOf(objects)
	for _, o := range objects {
		if o.IsGKE() {
			continue
		}
		for _, met := range metBy(o) {
			delete(needs, met)
		}
	}
	return needs
}

// lackingContext returns the kinds of object for which other units must be rendered.
func (p *Paired) lackingContext() krm.Mentions {
	offersContext := func(m *match) bool { return !m.isRendered && m.holds.Any(krm.Context) }
	if !slices.ContainsFunc(p.matches, offersContext) {
		return 0
	}
	var lacking krm.Mentions
	for _, m := range p.matches {
		for _, interest := range unmet(slices.Concat(m.head.objects, m.base.objects)) {
			lacking |= p.Interests.Mention(interest)
		}
	}
	return lacking
}

// offer is an object of one unit that others can depend on.
type offer struct {
	*krm.Object
	owner *assembly
}

// shareContext gives each unit the objects of other units that its clusters and pools depend on.
func shareContext(assembled []*assembly) {
	before, after := map[need][]offer{}, map[need][]offer{}
	for _, a := range assembled {
		addOffers(before, a, a.Base)
		addOffers(after, a, a.Head)
	}
	if len(assembled) == 1 || len(before)+len(after) == 0 {
		return
	}
	for _, a := range assembled {
		a.borrow(before, after)
	}
}

func addOffers(offers map[need][]offer, owner *assembly, objects []*krm.Object) {
	for _, o := range objects {
		if o.IsGKE() {
			continue
		}
		for _, met := range metBy(o) {
			offers[met] = append(offers[met], offer{o, owner})
		}
	}
}

func (a *assembly) borrow(before, after map[need][]offer) {
	needs := needsOf(slices.Concat(a.Base, a.Head))
	ownBefore, ownAfter := krm.Index(a.Base), krm.Index(a.Head)
	owners, considered := map[krm.Identity]unit.Applier{}, map[krm.Identity]bool{}
	for _, n := range sortedNeeds(needs) {
		for _, id := range identities(slices.Concat(before[n], after[n])) {
			if considered[id] {
				continue // it answers two needs
			}
			considered[id] = true
			old, current := a.choose(before[n], id), a.choose(after[n], id)
			if ownBefore[id] != nil {
				old = offer{}
			}
			if ownAfter[id] != nil {
				current = offer{}
			}
			// Two that disagree are no removal.
			stillOffered := slices.ContainsFunc(after[n], func(o offer) bool { return o.Identity() == id && a.mayBorrowFrom(o.owner) })
			if current.Object == nil && ownAfter[id] == nil && stillOffered {
				current = old
			}
			a.take(old, current, owners)
		}
	}
	if len(owners) > 0 {
		a.Applier = borrowing{a.Applier, owners}
	}
}

func (a *assembly) take(old, current offer, owners map[krm.Identity]unit.Applier) {
	either := cmp.Or(old.Object, current.Object)
	if either == nil {
		return
	}
	if a.Borrowed == nil {
		a.Borrowed = map[string]bool{}
	}
	a.Borrowed[either.ID()] = true
	isSame := old.Object != nil && current.Object != nil && old.Same(current.Object)
	if isSame {
		old.Object = current.Object
	}
	if old.Object != nil {
		a.Base, owners[old.Identity()] = append(a.Base, old.Object), old.owner.ownApplier()
		old.owner.isLender = true
	}
	if current.Object != nil {
		a.Head, current.owner.isLender = append(a.Head, current.Object), true
	}
	a.Touched = a.Touched || !isSame && a.base.unit != nil
}

func sortedNeeds(needs map[need]*krm.Interest) []need {
	return slices.SortedFunc(maps.Keys(needs), func(a, b need) int {
		return cmp.Or(strings.Compare(a.namespace, b.namespace), strings.Compare(a.name, b.name))
	})
}

func identities(offers []offer) []krm.Identity {
	var ids []krm.Identity
	for _, o := range offers {
		if !slices.Contains(ids, o.Identity()) {
			ids = append(ids, o.Identity())
		}
	}
	return ids
}

// choose returns the offer of the unit that is nearest above, or else the one that all agree on, or none.
func (a *assembly) choose(offers []offer, id krm.Identity) offer {
	var above, agreed offer
	disagree := false
	for _, o := range offers {
		if o.Identity() != id || !a.mayBorrowFrom(o.owner) {
			continue
		}
		if a.liesBelow(o.owner) && (above.Object == nil || len(o.owner.Dir) > len(above.owner.Dir)) {
			above = o
		}
		if agreed.Object == nil {
			agreed = o
		}
		disagree = disagree || !agreed.Same(o.Object)
	}
	if above.Object != nil || disagree {
		return above
	}
	return agreed
}

// liesBelow reports whether the unit was split off another, by its folder or its cluster selector.
func (a *assembly) liesBelow(other *assembly) bool {
	bothLoose := a.Unit.Rank == unit.Remaining && other.Unit.Rank == unit.Remaining
	return a.Unit == other.Unit && strings.HasPrefix(a.Name, other.Name) || a.Unit != other.Unit && bothLoose && source.Within(a.Dir, other.Dir)
}

// mayBorrowFrom reports whether another unit can be applied to the same Kubernetes cluster. Without a sync to
// say so, one that has clusters or pools of its own is taken for another environment.
func (a *assembly) mayBorrowFrom(other *assembly) bool {
	switch {
	case other == a:
		return false
	case a.liesBelow(other):
		return true
	case a.Unit.Cluster != "" && other.Unit.Cluster != "":
		return a.Unit.Cluster == other.Unit.Cluster
	}
	return !other.head.result.HoldsGKE() && !other.base.result.HoldsGKE()
}

// borrowing is the applier of a unit with borrowed objects, whose removal is their owners' affair.
type borrowing struct {
	unit.Applier
	owners map[krm.Identity]unit.Applier
}

func (b borrowing) Removes(o *krm.Object) unit.Removal {
	return cmp.Or(b.owners[o.Identity()], b.Applier).Removes(o)
}

func (a *assembly) ownApplier() unit.Applier {
	if wrapped, isWrapped := a.Applier.(borrowing); isWrapped {
		return wrapped.Applier
	}
	return a.Applier
}
