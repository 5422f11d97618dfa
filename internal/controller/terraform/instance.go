package terraform

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// instance is one cluster or pool in one apply.
type instance struct {
	*simulate.Resource
	profile *fieldengine.Profile
	release *tfconfig.Release
	// text is its source, or nil, and oldText is that at the base.
	text, oldText *tfconfig.Resource
	// triggeredBy is the entry of replace_triggered_by that replaces it, or "".
	triggeredBy string
	// state is nil for what does not exist, and wanted for what goes away.
	state, wanted jsontree.Object
	// declared is the part of wanted that the user wrote, and unmodelled the attributes that have no field, by path.
	declared, unmodelled jsontree.Object
	// diff compares state with wanted, where there are both.
	diff *fieldengine.Diff
	// cluster is the instance that a pool depends on, or nil. byID means that a new one replaces the pool.
	cluster *instance
	byID    bool
	// createFirst is create_before_destroy, and forget drops the old object without destroying it.
	createFirst, forget bool
	// unchecked means that it is created without the provider's own checks.
	unchecked bool
	attempt   *simulate.Attempt
}

func newInstance(unit, id string, schema *simulate.Schema, text *tfconfig.Resource) *instance {
	i := &instance{Resource: simulate.NewResource(unit, id, schema), profile: schema.Profile, text: text}
	if text != nil {
		i.release = text.Release
	}
	i.Quirks, i.Controller, i.Traits = i, rulekit.Terraform, traits
	i.Removal, i.HowToKeep = "removing the resource", traits.HowToKeep
	return i
}

func (i *instance) lifecycle() tfconfig.Lifecycle {
	if i.text == nil {
		return tfconfig.Lifecycle{}
	}
	return i.text.Lifecycle
}

// file returns the file that declares the instance, or the fallback if it has no source.
func (i *instance) file(fallback string) string {
	if i.text == nil {
		return fallback
	}
	return i.text.Positions[""].File
}

// compare works out what Terraform would plan for a state.
func (i *instance) compare(state jsontree.Object) *fieldengine.Diff {
	var config any = fieldtables.KeepOwnLabels(state, i.wanted)
	for _, ignored := range i.lifecycle().IgnoreChanges {
		keys, _ := resolve(i.profile.Root, ignored)
		config = keep(state, config, keys)
	}
	diff := i.profile.Compare(state, jsontree.Child(config, ""))
	// What the state itself holds differs from it only where a default fills a gap.
	diff.Changes = slices.DeleteFunc(diff.Changes, func(c fieldengine.Change) bool {
		return i.ignores(c.Source) || tfconfig.NamesTheSame(c.Before, c.After)
	})
	for n, change := range diff.Changes {
		diff.Changes[n].Replaces = change.Replaces || i.surelyReplaces(change)
	}
	return diff
}

// surelyReplaces finds the replacements that the field table alone does not.
func (i *instance) surelyReplaces(change fieldengine.Change) bool {
	f := change.Field
	if !f.Is(fieldengine.Immutable) {
		return false
	}
	isKnown := !jsontree.InDoubt(change.Before) && !jsontree.InDoubt(change.After)
	// Blocks that come or go force a replacement whatever is unknown inside them.
	isCounted := f.Fields != nil && !f.Is(fieldengine.Unordered)
	countIsKnown := !jsontree.IsUnknown(change.Before) && !jsontree.IsUnknown(change.After)
	return isKnown || isCounted && countIsKnown || tfconfig.SurelyDiffer(change.Before, change.After)
}

// ignores reports whether ignore_changes covers a field.
func (i *instance) ignores(field string) bool {
	return slices.ContainsFunc(i.lifecycle().IgnoreChanges, func(ignored []any) bool {
		_, parent := resolve(i.profile.Root, ignored)
		return jsontree.Within(field, parent)
	})
}

// keep returns a declaration that has the state's value at a path of keys and indexes.
func keep(state, config any, keys []any) any {
	if len(keys) == 0 {
		return state
	}
	switch key := keys[0].(type) {
	case string:
		object := maps.Clone(jsontree.Child(config, ""))
		if object == nil {
			return config
		}
		object[key] = keep(jsontree.Child(state, "")[key], object[key], keys[1:])
		if object[key] == nil {
			delete(object, key)
		}
		return object
	case int:
		held, items := jsontree.List(state, ""), slices.Clone(jsontree.List(config, ""))
		if key >= 0 && key < min(len(held), len(items)) {
			items[key] = keep(held[key], items[key], keys[1:])
			return items
		}
	}
	return config
}

// decide chooses the action for a state and a declaration, as Terraform's plan would.
func (i *instance) decide() {
	if i.state == nil {
		i.Action = plan.Create
		return
	}
	if i.diff == nil {
		i.diff = i.compare(i.state)
	}
	if i.getsNewClusterID() {
		f := i.profile.Root.Find("cluster")
		i.diff.Changes = append(i.diff.Changes, fieldengine.Change{Field: f, Source: f.Source, Before: i.state[f.Name], After: jsontree.Unknown("id"), Replaces: true})
	}
	if len(i.forcing()) > 0 || i.triggeredBy != "" {
		i.Action = plan.Replace
		return
	}
	if len(i.diff.Changes) > 0 {
		i.Action = plan.Update
	}
	i.To = i.From
}

// getsNewClusterID reports whether a pool is replaced only because its cluster is, under the same name.
func (i *instance) getsNewClusterID() bool {
	clusterIsReplaced := i.cluster != nil && i.cluster.Action == plan.Replace
	return i.byID && clusterIsReplaced && !i.diff.Changed("cluster") && !i.ignores("cluster")
}

func (i *instance) changes() []fieldengine.Change {
	if i.diff == nil {
		return nil
	}
	return i.diff.Changes
}

// forcing lists the fields that force a replacement.
func (i *instance) forcing() (fields []string) {
	for _, change := range i.changes() {
		if change.Replaces {
			fields = append(fields, change.Source)
		}
	}
	return fields
}

// noteUnmodelled lists the attributes that differ and have no field, so that silence still means no
// call. file stands in for an instance that has no source.
func (i *instance) noteUnmodelled(old jsontree.Object, file string) {
	both := jsontree.Object{}
	maps.Copy(both, i.unmodelled)
	maps.Copy(both, old)
	for _, path := range jsontree.Keys(both) {
		isIgnored := i.state != nil && i.ignores(path)
		if isIgnored || jsontree.Equal(old[path], i.unmodelled[path]) {
			continue
		}
		note := "not modelled"
		mayBeSet := i.unmodelled[path] != nil && i.mayAccept(i.text, path)
		mayHaveBeenSet := old[path] != nil && i.mayAccept(i.oldText, path)
		switch {
		case i.Prior == plan.PriorState, mayBeSet, mayHaveBeenSet:
			i.Gap(i.file(file), path+" is not modelled, so the calls that it causes are not shown", "Check what Terraform's own plan says of it.")
		case i.unmodelled[path] != nil:
			note = "the provider refuses it"
		default:
			continue // the base could never be applied with it
		}
		if i.state == nil {
			continue
		}
		i.Changes = append(i.Changes, plan.Change{Field: path, Note: note, Before: old[path], After: i.unmodelled[path]})
		if i.Action == plan.NoAction {
			i.Action = plan.Update
		}
	}
}
