package pairing

import (
	"bytes"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// What could not be read at one revision is neither a deletion nor a creation.

// mayHold reports whether a revision may hold an object that the other has in a unit, for all that could be read of it.
func (p *Paired) mayHold(r *unit.Revision, m *match, o *krm.Object) bool {
	own, other := m.sides(r)
	if own.isBlind || own.result.Hiding(other.result) != nil {
		return true
	}
	isNamed := o.Name != "" && bytes.Contains(p.unparsed[r], []byte(o.Name))
	return isNamed || slices.ContainsFunc(p.unseen[r], func(name string) bool { return source.Within(o.File(), name) })
}

// noteBlindness marks a unit of which a revision cannot tell what it deploys, because a file that decided
// that at the other revision cannot be followed here.
func (p *Paired) noteBlindness(r *unit.Revision, m *match, rendered []*match) {
	own, other := m.sides(r)
	if !m.touched || other.unit == nil || !other.result.HoldsGKE() {
		return
	}
	for _, name := range p.Touched(other.unit.DeclaredIn) {
		givesValues := r.Other().File(name).Mentions.Any(krm.Data) && r.Other().ParseFault(name) == nil
		if err := r.ParseFault(name); givesValues && err != nil {
			_, cause := yamldoc.Cause(err)
			own.isBlind = true
			p.addFileGap(name, "the file cannot be read at one revision, and it affects what is deployed: "+cause, "Fix the file.")
		}
	}
	if own.unit == nil {
		own.isBlind = own.isBlind || slices.ContainsFunc(rendered, func(another *match) bool { return another.standsForUnseen(r, other.unit) })
	}
}

// standsForUnseen reports whether a unit is what is left of the file that declares another, which was not followed.
func (m *match) standsForUnseen(r *unit.Revision, missing *unit.Unit) bool {
	own, other := m.sides(r)
	declares := func(name string) bool { return slices.Contains(missing.DeclaredIn, name) }
	return own.unit != nil && other.unit == nil && own.result.Hiding(other.result) != nil && slices.ContainsFunc(own.unit.Inputs, declares)
}
