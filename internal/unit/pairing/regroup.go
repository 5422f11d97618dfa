package pairing

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// stray is an object that its unit holds at only one revision.
type stray struct {
	*krm.Object
	home *match
}

// strays returns those of one revision. A sync's are left out, since it prunes what leaves it.
func (p *Paired) strays(r *unit.Revision, matches []*match) []stray {
	var found []stray
	for _, m := range matches {
		own, other := m.sides(r)
		if !m.touched || m.unit().Rank >= unit.Sync {
			continue
		}
		opposite := krm.Index(other.objects)
		for _, o := range own.objects {
			if o.IsGKE() && opposite[o.Identity()] == nil && !p.mayHold(r.Other(), m, o) {
				found = append(found, stray{o, m})
			}
		}
	}
	return found
}

type move struct{ from, to stray }

// regroup moves base objects to the unit that holds them at head, where only the drawing of units changed.
// Moves from one sync to another are left as they are.
func (p *Paired) regroup(matches []*match) {
	if p.Before == nil {
		return
	}
	moves := p.findMoves(matches)
	moved, carried := map[stray]bool{}, map[[2]*match]bool{}
	for _, step := range moves {
		from, to := step.from.home, step.to.home
		to.base.objects, moved[step.from] = append(to.base.objects, step.from.Object), true
		if !carried[[2]*match{from, to}] {
			carried[[2]*match{from, to}] = true
			carryContext(from, to)
		}
	}
	for route := range carried {
		from := route[0]
		from.base.objects = slices.DeleteFunc(from.base.objects, func(o *krm.Object) bool { return moved[stray{o, from}] })
	}
}

// findMoves pairs the strays, the most alike first.
func (p *Paired) findMoves(matches []*match) []move {
	left := p.strays(p.Before, matches)
	if len(left) == 0 {
		return nil
	}
	arrived := map[krm.Identity][]stray{}
	for _, s := range p.strays(p.After, matches) {
		arrived[s.Identity()] = append(arrived[s.Identity()], s)
	}
	var moves []move
	for _, alike := range []func(a, b stray) bool{
		func(a, b stray) bool { return a.File() == b.File() && a.Same(b.Object) },
		func(a, b stray) bool { return a.File() == b.File() },
		func(a, b stray) bool { return a.Same(b.Object) },
		func(a, _ stray) bool { return len(arrived[a.Identity()]) == 1 },
	} {
		left = slices.DeleteFunc(left, func(from stray) bool {
			id := from.Identity()
			i := slices.IndexFunc(arrived[id], func(to stray) bool { return alike(from, to) && p.isRedrawn(from, to) })
			if i >= 0 {
				moves = append(moves, move{from, arrived[id][i]})
				arrived[id] = slices.Delete(arrived[id], i, i+1)
			}
			return i >= 0
		})
	}
	return moves
}

// isRedrawn reports whether an object is in another unit only because units were declared, split or joined.
func (p *Paired) isRedrawn(from, to stray) bool {
	isEmpty := func(s side) bool { return !slices.ContainsFunc(s.objects, (*krm.Object).IsGKE) }
	gone, fresh := isEmpty(from.home.head), isEmpty(to.home.base)
	wasLoose, isLoose := from.home.base.unit.Rank == unit.Remaining, to.home.head.unit.Rank == unit.Remaining
	sameFile := from.File() == to.File()
	switch {
	case wasLoose || isLoose:
		return sameFile || gone && isLoose || fresh && wasLoose
	case from.home.base.unit.Format == "helm" && to.home.head.unit.Format == "helm":
		return gone && fresh // a guessed release whose chart or values were renamed
	}
	keepsFolder, hadFolder := p.After.IsDir(from.home.base.unit.Dir), p.Before.IsDir(to.home.head.unit.Dir)
	return sameFile && keepsFolder && (gone || fresh && hadFolder)
}

// carryContext brings along the objects of the old unit that the new one also has at head.
func carryContext(from, to *match) {
	has, wants := krm.Index(to.base.objects), krm.Index(to.head.objects)
	for _, o := range from.base.objects {
		id := o.Identity()
		if !o.IsGKE() && has[id] == nil && wants[id] != nil {
			to.base.objects = append(to.base.objects, o)
		}
	}
}
