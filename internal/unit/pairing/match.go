// Package pairing matches each unit with itself at the other revision, renders those that are wanted, and
// decides what can be compared. What one revision may hold unseen is neither a creation nor a deletion.
package pairing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Found holds the units of each revision.
type Found struct {
	Kubernetes, Terraform map[*unit.Revision][]*unit.Unit
}

// match is one unit at both revisions.
type match struct {
	name        string
	isTerraform bool
	base, head  side
	touched     bool
	// holds is what it may hold at either revision, and is 0 for Terraform.
	holds      krm.Mentions
	isRendered bool
	// isLender means that another unit depends on one of its objects.
	isLender bool
	// gap is the first reason why its plan is incomplete, or "".
	gap string
}

// side is a unit at one revision.
type side struct {
	// unit is nil where the revision lacks it. The result is then empty.
	unit   *unit.Unit
	result *unit.Rendered
	// objects are those that matter, as they are planned.
	objects []*krm.Object
	// isBlind means that what it deploys rests on a file that could not be followed.
	isBlind bool
}

// unit returns the unit at head, or else at the base.
func (m *match) unit() *unit.Unit { return cmp.Or(m.head.unit, m.base.unit) }

func (m *match) mayBeGKE() bool {
	return m.isTerraform || m.holds.Any(krm.GKE) || m.unit().Rank == unit.Remaining
}

// sides returns the unit at a revision and at the other.
func (m *match) sides(r *unit.Revision) (own, other *side) {
	if r.IsBase {
		return &m.base, &m.head
	}
	return &m.head, &m.base
}

// inputs returns the files that it reads at either revision.
func (m *match) inputs() []string {
	var inputs []string
	for _, s := range []side{m.head, m.base} {
		if s.unit != nil {
			inputs = slices.Concat(inputs, s.unit.Inputs, s.result.Inputs)
		}
	}
	return inputs
}

// matchUp pairs units by their keys.
func matchUp(c *unit.Comparison, units map[*unit.Revision][]*unit.Unit) []*match {
	var matches []*match
	byKey := map[string]*match{}
	for _, r := range c.Revisions() {
		seen := map[string]bool{}
		for _, u := range units[r] {
			key := cmp.Or(u.Key, u.Name)
			for seen[key] {
				key += " " + u.Format
			}
			seen[key] = true
			if byKey[key] == nil {
				byKey[key] = &match{base: side{result: &unit.Rendered{}}, head: side{result: &unit.Rendered{}}}
				matches = append(matches, byKey[key])
			}
			own, _ := byKey[key].sides(r)
			own.unit = u
		}
	}
	for _, m := range matches {
		m.name, m.touched = m.unit().Name, c.Before != nil && c.Differs(m.base.unit, m.head.unit)
		m.tellUnits()
	}
	return matches
}

// tellUnits calls Paired, and only once, though a plan that reaches further matches the units again.
func (m *match) tellUnits() {
	base, head := m.base.unit, m.head.unit
	if !m.touched || base == nil || head == nil {
		return
	}
	for own, before := range map[*unit.Unit]*unit.Unit{base: nil, head: base} {
		if paired := own.Paired; paired != nil {
			own.Paired = nil
			paired(own, before)
		}
	}
}

// nameApart qualifies the names that several units of GKE objects have.
func nameApart(matches []*match) {
	byName := map[string][]*match{}
	for _, m := range matches {
		if m.holds.Any(krm.GKE) {
			byName[m.name] = append(byName[m.name], m)
		}
	}
	for name, namesakes := range byName {
		if len(namesakes) == 1 {
			continue
		}
		uses := map[string]int{}
		for _, m := range namesakes {
			if qualifier := m.unit().Qualifier; qualifier != "" {
				m.name = fmt.Sprintf("%s (%s)", name, qualifier)
			}
			uses[m.name]++
			if uses[m.name] > 1 {
				m.name += fmt.Sprint(" ", uses[m.name])
			}
		}
	}
}
