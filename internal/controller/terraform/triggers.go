package terraform

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

const triggerField = "lifecycle.replace_triggered_by"

// watched returns a trigger's value at both revisions, and whether they differ. A resource that is only
// now created triggers nothing.
func (g *sourceGroup) watched(trigger tfconfig.Trigger) (before, after any, differs bool) {
	before, existed := g.base.Watched[trigger.Reference]
	after = g.head.Watched[trigger.Reference]
	return before, after, existed && !jsontree.Equal(before, after)
}

func (g *sourceGroup) mayBeTriggered() bool {
	return slices.ContainsFunc(g.head.declarations, func(declared *declaration) bool {
		return slices.ContainsFunc(declared.text.Lifecycle.Triggers, func(trigger tfconfig.Trigger) bool {
			_, _, differs := g.watched(trigger)
			return differs
		})
	})
}

// pullTriggers finds the entry of replace_triggered_by that replaces an instance, if one does.
func (p planning) pullTriggers(i *instance) {
	if !p.plansTheChange() || p.run.Lint {
		return
	}
	for _, trigger := range i.lifecycle().Triggers {
		before, after, differs := p.watched(trigger)
		planned := p.byAddress[trigger.Resource]
		switch {
		case planned != nil && trigger.Reference == trigger.Resource:
			differs = planned.Action == plan.Update || planned.Action == plan.Replace
		case planned != nil && planned.Action == plan.Replace && strings.HasSuffix(trigger.Reference, ".id"):
			differs = true
		case differs && !surelyDiffer(before, after):
			i.Gap(i.file(""), trigger.Reference+" cannot be evaluated, and replace_triggered_by replaces the "+i.Noun()+" if it has changed",
				"Check that its value stays the same, or give the value in the files.")
			continue
		}
		if differs {
			i.triggeredBy = trigger.Reference
		}
	}
}

// surelyDiffer reports whether two trees differ, whatever their unknowns turn out to be.
func surelyDiffer(before, after any) bool {
	if jsontree.IsUnknown(before) || jsontree.IsUnknown(after) {
		return tfconfig.SurelyDiffer(before, after)
	}
	switch before := before.(type) {
	case jsontree.Object:
		other := jsontree.Child(after, "")
		keys := slices.Concat(jsontree.Keys(before), jsontree.Keys(other))
		return slices.ContainsFunc(keys, func(key string) bool { return surelyDiffer(before[key], other[key]) })
	case []any:
		return !slices.EqualFunc(before, jsontree.List(after, ""), func(a, b any) bool { return !surelyDiffer(a, b) })
	}
	return !jsontree.Equal(before, after)
}
