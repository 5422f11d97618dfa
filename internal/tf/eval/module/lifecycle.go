package module

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

func (i *instance) readLifecycle() tfconfig.Lifecycle {
	settings := i.lifecycle()
	return tfconfig.Lifecycle{
		CreateBeforeDestroy: i.scope.is(settings, "create_before_destroy", true),
		PreventDestroy:      i.scope.is(settings, "prevent_destroy", true),
		Forget:              i.scope.is(settings, "destroy", false),
		IgnoreChanges:       i.ignoredPaths(),
		Triggers:            i.triggers(),
	}
}

func itemsOf(expression hclsyntax.Expression) []hclsyntax.Expression {
	list, isList := expression.(*hclsyntax.TupleConsExpr)
	if !isList {
		return nil // anything else is for Terraform to refuse
	}
	return list.Exprs
}

func isAll(ignored hclsyntax.Expression) bool {
	return ignored != nil && hcl.ExprAsKeyword(ignored) == "all"
}

func (i *instance) ignoredPaths() [][]any {
	ignored := expressionOf(i.lifecycle(), "ignore_changes")
	if isAll(ignored) {
		return [][]any{{}}
	}
	var paths [][]any
	for _, entry := range itemsOf(ignored) {
		steps := stepsOf(entry, i.env)
		for n, step := range steps {
			name, isName := step.(attributeStep)
			if isName {
				steps[n] = string(name)
			}
		}
		if len(steps) > 0 {
			paths = append(paths, steps)
		}
	}
	return paths
}

// watch is a trigger, taken apart so that the base can look it up too.
type watch struct {
	tfconfig.Trigger
	// below holds the steps from the resource to the attribute.
	below []any
}

func (i *instance) triggers() []tfconfig.Trigger {
	var triggers []tfconfig.Trigger
	for _, entry := range itemsOf(expressionOf(i.lifecycle(), "replace_triggered_by")) {
		steps := stepsOf(entry, i.env)
		if len(steps) < 2 {
			continue
		}
		target := i.scope.named["resource."+addressOf(steps[:2])]
		if target == nil {
			continue
		}
		x := i.scope.expand(target)
		instances, below := x.instances, steps[2:]
		if len(below) > 0 && x.repeat != nil && x.repeat.Name != "enabled" {
			named := x.withSuffix(addressOf(below[:1]))
			if named == nil {
				continue
			}
			instances, below = []*instance{named}, below[1:]
		}
		for _, watched := range instances {
			trigger := tfconfig.Trigger{Resource: watched.fullAddress(), Reference: jsontree.Join(watched.fullAddress(), addressOf(below))}
			if len(below) == 0 {
				trigger.Reference = trigger.Resource
			}
			triggers = append(triggers, trigger)
			i.scope.watches = append(i.scope.watches, watch{trigger, below})
		}
	}
	return triggers
}

// watchTriggers records the values of the head's triggers at this revision.
func (e *Evaluation) watchTriggers() {
	watches := e.watches
	if e.next != nil {
		watches = e.next.watches
	}
	if len(watches) == 0 {
		return
	}
	types := map[string]bool{}
	for _, w := range watches {
		types[tfconfig.TypeOf(w.Resource)] = true
	}
	instances := e.instancesOf(types)
	for _, w := range watches {
		if instances[w.Resource] != nil {
			e.config.Watched[w.Reference] = value.ToTree(instances[w.Resource].watchedValue(w.below))
		}
	}
}

// instancesOf finds the resources of some types in the modules that were entered, by their addresses at the head.
func (e *Evaluation) instancesOf(types map[string]bool) map[string]*instance {
	var scopes []*scope
	for _, s := range e.scopes {
		scopes = append(scopes, s)
	}
	instances := map[string]*instance{}
	for _, s := range scopes {
		for _, b := range s.ofType["resource"] {
			if !types[b.Labels[0]] {
				continue
			}
			for _, i := range s.expand(b).instances {
				instances[e.nextAddress(i.fullAddress())] = i
			}
		}
	}
	return instances
}

// watchedValue returns an attribute, or all that is written where no attribute is named.
func (i *instance) watchedValue(below []any) cty.Value {
	if len(below) == 0 {
		return i.body().whole("timeouts")
	}
	watched := i.value()
	for _, step := range below {
		entries := value.Entries(watched)
		switch step := step.(type) {
		case attributeStep:
			watched, _ = value.Member(watched, string(step))
		case string:
			watched, _ = value.Member(watched, step)
		case float64:
			if step >= 0 && int(step) < len(entries) {
				watched = entries[int(step)].Value
			}
		}
	}
	return watched
}
