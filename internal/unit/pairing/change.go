package pairing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Change assembles what was rendered.
func (p *Paired) Change() *unit.Change {
	p.findings, p.unreadable = map[*unit.Revision][]plan.Finding{}, map[string]string{}
	p.unseen, p.unparsed = map[*unit.Revision][]string{}, map[*unit.Revision][]byte{}
	rendered := slices.DeleteFunc(slices.Clone(p.matches), func(m *match) bool { return !m.isRendered })
	p.reportBlindspots()
	for _, r := range p.Revisions() {
		p.reportUnreadable(r, rendered)
		for _, m := range rendered {
			p.reportObstacles(r, m)
			p.noteBlindness(r, m, rendered)
		}
		p.reportNotes(r)
	}
	p.regroup(rendered)

	var assembled []*assembly
	for _, m := range rendered {
		for _, part := range bySelector(m) {
			assembled = append(assembled, &assembly{match: part, Pair: p.assemble(part)})
		}
	}
	shareContext(assembled)

	change := &unit.Change{Base: p.BaseName, Partial: p.Partial, Failed: p.failed, Incomplete: p.gaps}
	change.Coverage.Unexamined = p.unexamined()
	for _, a := range assembled {
		if a.isWorthPlanning() {
			change.Units = append(change.Units, a.Pair)
		}
	}
	slices.SortStableFunc(change.Units, func(a, b *unit.Pair) int { return strings.Compare(a.Name, b.Name) })
	change.Findings = p.mergedFindings()
	return change
}

// assembly is a match as the controllers get it.
type assembly struct {
	*match
	*unit.Pair
}

func (a *assembly) isWorthPlanning() bool {
	isChecked := func(o *krm.Object) bool { return o.Interest().Checked }
	hidesGKE := a.head.result.Broken != nil && a.holds.Any(krm.GKE) ||
		slices.ContainsFunc(a.head.result.Skipped, func(o plan.Gap) bool { return o.SuggestsGKE })
	return a.isTerraform || hidesGKE || slices.ContainsFunc(a.Head, isChecked) || slices.ContainsFunc(a.Base, isChecked)
}

func (p *Paired) assemble(m *match) *unit.Pair {
	u := m.unit()
	pair := &unit.Pair{Name: m.name, Dir: u.Dir, Settings: p.settings(m), Unit: u, Touched: m.touched}
	pair.Applier = cmp.Or[unit.Applier](u.Applier, marks.Any{})
	pair.BaseApplier = cmp.Or[unit.Applier](cmp.Or(m.base.unit, u).Applier, marks.Any{})
	if m.head.unit == nil && u.WhenGone != nil {
		pair.Applier = u.WhenGone
	}
	if m.isTerraform {
		pair.BaseModule, pair.HeadModule = modules(m)
		return pair
	}
	p.pairObjects(m, pair)
	pair.ConcealMoved(m.base.result, m.head.result)
	p.noticePlaceholders(p.After, m, pair.Head)
	if p.Before != nil {
		p.noticePlaceholders(p.Before, m, pair.Base)
	}
	return pair
}

// modules returns a root module at both revisions. One that cannot be rendered is not compared.
func modules(m *match) (base, head *tfconfig.Config) {
	base, head = cmp.Or(m.base.result.Module, &tfconfig.Config{}), cmp.Or(m.head.result.Module, &tfconfig.Config{})
	if m.base.result.Broken != nil || m.head.result.Broken != nil {
		return head, head
	}
	return base, head
}

// pairObjects leaves out what is ambiguous. An object that did not change is the same pointer on both sides.
func (p *Paired) pairObjects(m *match, pair *unit.Pair) {
	old, current := krm.Index(m.base.objects), krm.Index(m.head.objects)
	ambiguous := p.reportDuplicates(p.After, m)
	wasAmbiguous := p.reportDuplicates(p.Before, m)
	for id, copies := range wasAmbiguous {
		survives := func(o *krm.Object) bool { return current[id] != nil && o.File() == current[id].File() }
		if i := slices.IndexFunc(copies, survives); i >= 0 {
			old[id] = copies[i]
		}
	}
	for _, o := range m.head.objects {
		id := o.Identity()
		if current[id] != o {
			continue
		}
		if ambiguous[id] != nil {
			if !slices.EqualFunc(ambiguous[id], wasAmbiguous[id], (*krm.Object).Same) {
				p.addGap(m, plan.Gap{Resource: o.ID(), Position: o.Position, Reason: "it is declared twice, so it is not planned", Remedy: "Remove or rename one."})
			}
			continue
		}
		pair.Head = append(pair.Head, o)
		if previous := p.previous(m, old[id], o); previous != nil {
			pair.Base = append(pair.Base, previous)
		}
	}
	for _, o := range m.base.objects {
		id := o.Identity()
		hasLeft := old[id] == o && current[id] == nil
		if hasLeft && !p.Partial && !p.mayHold(p.After, m, o) {
			pair.Base = append(pair.Base, o)
			p.noteDeparture(m, pair, o)
		}
	}
}

func (p *Paired) noteDeparture(m *match, pair *unit.Pair, o *krm.Object) {
	if p.Touches(o.File()) {
		return
	}
	if pair.Departures == nil {
		pair.Departures = map[string]string{}
	}
	pair.Departures[o.ID()] = "leaving it out of what is deployed"
	if m.head.unit == nil {
		pair.Departures[o.ID()] = "removing the unit " + m.name
	}
}

// previous returns what an object of the head is compared with, or nil for a new one. If the base is
// unreadable, the object is compared with itself so that the rules still run.
func (p *Paired) previous(m *match, old, o *krm.Object) *krm.Object {
	switch {
	case m.base.isBlind || m.head.isBlind:
		return o
	case old == nil && p.Before != nil && p.mayHold(p.Before, m, o):
		return o
	case old == nil:
		return nil
	case old.Same(o):
		return o
	}
	o.CompareWith(old)
	p.warnOfNewSelector(m, old, o)
	return old
}

// reportDuplicates returns the clusters and pools that a unit declares twice. The revision may be nil.
func (p *Paired) reportDuplicates(r *unit.Revision, m *match) map[krm.Identity][]*krm.Object {
	ambiguous := map[krm.Identity][]*krm.Object{}
	if r == nil {
		return ambiguous
	}
	own, _ := m.sides(r)
	if !slices.ContainsFunc(own.objects, (*krm.Object).IsGKE) {
		return ambiguous
	}
	for _, copies := range marks.Duplicates(own.objects) {
		first, second := copies[0], copies[1]
		finding := plan.Finding{
			Rule: ruleid.DuplicateIdentity, Severity: plan.Error, Unit: m.name, Resource: first.ID(), Position: second.Position,
			Message: fmt.Sprintf("%s is also declared in %s, and one sync can apply only one of them.", first.ID(), p.Label(first.File())),
		}
		if first.IsGKE() {
			ambiguous[first.Identity()] = copies
		} else if m.unit().Rank != unit.Package {
			finding.Severity = plan.Warning
		}
		p.report(r, finding)
	}
	return ambiguous
}
