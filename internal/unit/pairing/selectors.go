package pairing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// bySelector splits a unit that holds one object in variants for several clusters. Each selector then has a
// unit, and what has none stays where it was.
func bySelector(m *match) []*match {
	if !hasVariants(m.head.objects) && !hasVariants(m.base.objects) {
		return []*match{m}
	}
	parts := map[string]*match{}
	partFor := func(o *krm.Object) *match {
		selector, _ := marks.ClusterSelector(o)
		if parts[selector] == nil {
			part := *m
			part.base.objects, part.head.objects = nil, nil
			if selector != "" {
				part.name = fmt.Sprintf("%s (on %s)", m.name, selector)
			}
			parts[selector] = &part
		}
		return parts[selector]
	}
	for _, o := range m.base.objects {
		part := partFor(o)
		part.base.objects = append(part.base.objects, o)
	}
	for _, o := range m.head.objects {
		part := partFor(o)
		part.head.objects = append(part.head.objects, o)
	}
	return slices.SortedFunc(maps.Values(parts), func(a, b *match) int { return strings.Compare(a.name, b.name) })
}

func hasVariants(objects []*krm.Object) bool {
	if krm.AreDistinct(objects) {
		return false
	}
	selectors := map[krm.Identity]string{}
	for _, o := range objects {
		selector, _ := marks.ClusterSelector(o)
		if selector == "" {
			continue
		}
		if earlier := selectors[o.Identity()]; earlier != "" && earlier != selector {
			return true
		}
		selectors[o.Identity()] = selector
	}
	return false
}

// warnOfNewSelector speaks of an object that some cluster stops selecting, and so prunes.
func (p *Paired) warnOfNewSelector(m *match, old, o *krm.Object) {
	was, _ := marks.ClusterSelector(old)
	is, field := marks.ClusterSelector(o)
	isDropped := func(cluster string) bool { return !slices.Contains(strings.Split(is, ","), cluster) }
	if !o.IsGKE() || is == "" || !slices.ContainsFunc(strings.Split(was, ","), isDropped) {
		return
	}
	p.report(p.After, plan.Finding{
		Rule: ruleid.MovedBetweenUnits, Severity: plan.Warning, Unit: m.name, Resource: o.ID(), Field: field, Position: o.Locate(field),
		Message: fmt.Sprintf("The cluster selector changes from %s to %s. Config Sync prunes the object wherever it no longer matches, which deletes the GKE resource.",
			cmp.Or(was, "all clusters"), is),
	})
}
