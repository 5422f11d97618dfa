package pairing

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/plain"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Paired is the units of a comparison, with those rendered that the plan needs.
type Paired struct {
	*unit.Comparison
	matches []*match
	// narrow means that the units which the change does not touch are left out.
	narrow bool
	// leftOut counts the loose manifests that were not parsed.
	leftOut int

	findings map[*unit.Revision][]plan.Finding
	// unseen holds the files and folders whose objects a revision may deploy unseen, and unparsed the text of its
	// files that do not parse.
	unseen   map[*unit.Revision][]string
	unparsed map[*unit.Revision][]byte
	gaps     []plan.Gap
	// unreadable holds the files that are gaps of their own, with the reason.
	unreadable map[string]string
	failed     bool
}

// Render renders the units that may hold GKE objects, and those that these depend on. If narrow, it leaves
// out the ones that the change does not touch.
func Render(c *unit.Comparison, found Found, narrow bool) *Paired {
	remainder := plain.Read(c, narrow)
	kubernetes := map[*unit.Revision][]*unit.Unit{}
	for _, r := range c.Revisions() {
		kubernetes[r] = slices.Concat(found.Kubernetes[r], remainder.Units[r])
	}
	p := &Paired{Comparison: c, matches: matchUp(c, kubernetes), narrow: narrow, leftOut: remainder.LeftOut}
	parallel.Each(p.matches, func(_ int, m *match) { m.holds = p.holds(m) })
	nameApart(p.matches)
	for _, m := range matchUp(c, found.Terraform) {
		m.isTerraform, p.matches = true, append(p.matches, m)
	}

	p.render(func(m *match) bool {
		mayChangeGKE := m.mayBeGKE() || m.holds.Any(krm.Context) || m.unit().Elsewhere || p.hasUnseenInput(m)
		return m.mayBeGKE() && (!narrow || c.Also.Units) || mayChangeGKE && m.touched
	})
	if len(c.Also.Sharing) > 0 {
		p.renderSharing()
	}
	lacking := p.lackingContext()
	p.render(func(m *match) bool { return m.holds.Any(lacking) })
	return p
}

func (p *Paired) holds(m *match) krm.Mentions {
	var found krm.Mentions
	if m.head.unit != nil {
		found = p.After.Holds(m.head.unit)
	}
	if m.base.unit != nil && m.touched {
		found |= p.Before.Holds(m.base.unit)
	}
	return found
}

// hasUnseenInput reports whether a unit reads a manifest of which nothing can be told.
func (p *Paired) hasUnseenInput(m *match) bool {
	isUnseen := func(name string) bool { return krm.IsManifest(name) && p.After.File(name).ReadErr != nil }
	return m.touched && m.head.unit != nil && slices.ContainsFunc(m.head.unit.Inputs, isUnseen)
}

func (p *Paired) render(wanted func(*match) bool) {
	chosen := slices.DeleteFunc(slices.Clone(p.matches), func(m *match) bool { return m.isRendered || !wanted(m) })
	type job struct {
		*side
		namespace string
	}
	var jobs []job
	for _, m := range chosen {
		namespace := p.settings(m).Namespace
		jobs = append(jobs, job{&m.head, namespace})
		if m.touched {
			jobs = append(jobs, job{&m.base, namespace})
		}
	}
	parallel.Each(jobs, func(_ int, j job) {
		if j.unit != nil && p.Budget().Stopped() == nil {
			j.render(j.namespace)
		}
	})
	for _, m := range chosen {
		m.isRendered = true
		if m.touched && m.unit().RecordsReads {
			m.touched = p.SurelyDiffers(m.base.unit, m.head.unit) || slices.ContainsFunc(m.inputs(), p.Touches)
			m.isRendered = m.touched || !p.narrow || p.Also.Units || len(p.Also.Sharing) > 0
		}
		if !m.touched && m.base.unit != nil {
			m.base.result, m.base.objects = m.head.result, m.head.objects
		}
	}
}

func (s *side) render(namespace string) {
	s.result = s.unit.Result()
	if s.result.Broken != nil {
		return
	}
	for _, o := range s.result.Objects {
		if o.Matters() {
			s.objects = append(s.objects, o.WithUnknowns().InNamespace(namespace))
		}
	}
}

func (p *Paired) settings(m *match) config.Settings {
	return m.unit().Settings.Over(p.After.Config.SettingsFor(m.unit().Dir))
}

// ReachesFurther reports whether what a narrow rendering left out may be concerned after all. An edit stays
// within its cluster. Something that comes, goes or moves can clash with anything, and anything can depend
// on a Namespace or a network.
func (p *Paired) ReachesFurther() bool {
	if p.unexamined() == (plan.Unexamined{}) {
		return false
	}
	return slices.ContainsFunc(p.matches, func(m *match) bool {
		return m.touched && !maps.Equal(m.base.outline(), m.head.outline())
	})
}

// outline returns, by ID, all of a unit that others can notice.
func (s *side) outline() map[string]string {
	outline := map[string]string{}
	for _, o := range s.objects {
		var noticeable any = o.Value
		if o.IsGKE() {
			noticeable = o.Interest().Outline(o)
		}
		outline[o.ID()] += jsontree.Format(noticeable)
	}
	if s.result.Module != nil {
		for _, resource := range s.result.Module.Resources {
			given := resource.Attributes
			outline[resource.Address] = jsontree.Format([]any{given["name"], given["location"], given["project"], given["cluster"]})
		}
	}
	return outline
}

func (p *Paired) unexamined() plan.Unexamined {
	count := plan.Unexamined{Files: p.leftOut}
	for _, m := range p.matches {
		if !m.isRendered && (m.isTerraform || m.holds.Any(krm.GKE)) {
			count.Units++
		}
	}
	return count
}
