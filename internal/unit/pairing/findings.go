package pairing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/unit"
)

func (p *Paired) report(r *unit.Revision, findings ...plan.Finding) {
	p.findings[r] = append(p.findings[r], findings...)
}

// addGap records a gap of a unit, once for both revisions.
func (p *Paired) addGap(m *match, gap plan.Gap) {
	gap.SuggestsGKE = true
	gap.Unit, m.gap = m.name, cmp.Or(m.gap, gap.Reason)
	isSame := func(other plan.Gap) bool {
		return other.Unit == gap.Unit && other.Resource == gap.Resource && other.Reason == gap.Reason
	}
	if !slices.ContainsFunc(p.gaps, isSame) {
		p.gaps = append(p.gaps, gap)
	}
}

// mergedFindings returns the head's findings, marked where the base had them.
func (p *Paired) mergedFindings() []plan.Finding {
	key := func(f plan.Finding) [4]string { return [4]string{f.Rule.String(), f.Unit, f.Resource, f.Message} }
	had := map[[4]string]bool{}
	for _, f := range p.findings[p.Before] {
		had[key(f)] = true
	}
	findings := p.findings[p.After]
	for i, f := range findings {
		findings[i].Preexisting = f.Preexisting || had[key(f)] && !unit.FailsRun(f)
	}
	return findings
}

// reportNotes reports what the formats had to say of files that no unit reads.
func (p *Paired) reportNotes(r *unit.Revision) {
	read := sync.OnceValue(func() map[string]bool { return p.readAt(r) })
	p.report(r, r.Warnings(func(name string) bool { return read()[name] })...)
}

func (p *Paired) readAt(r *unit.Revision) map[string]bool {
	read := map[string]bool{}
	for _, m := range p.matches {
		if own, _ := m.sides(r); own.unit != nil {
			for _, name := range own.unit.Inputs {
				read[name] = true
			}
		}
	}
	return read
}

// noticePlaceholders gives one notice for all the placeholders in a unit's clusters and pools.
func (p *Paired) noticePlaceholders(r *unit.Revision, m *match, objects []*krm.Object) {
	notice := plan.Finding{Rule: ruleid.Placeholder, Severity: plan.Info, Unit: m.name}
	var all []string
	for _, o := range objects {
		if !o.IsGKE() {
			continue
		}
		fields := o.UnknownFields()
		if len(all) == 0 && len(fields) > 0 {
			notice.Position = o.Locate(fields[0])
		}
		all = append(all, fields...)
	}
	if len(all) == 0 {
		return
	}
	slices.Sort(all)
	all = slices.Compact(all)
	const shown = 3
	names := strings.Join(all[:min(len(all), shown)], ", ")
	if len(all) > shown {
		names += fmt.Sprintf(" and %d more", len(all)-shown)
	}
	notice.Message = fmt.Sprintf("Placeholders are left in %s, so these values are planned as unknown.", names)
	p.report(r, notice)
}
