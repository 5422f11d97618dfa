package terraform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// PlanFile is the output of terraform show -json for a plan.
type PlanFile struct {
	name string
	*tfjson.Plan
	errored bool
	// changes are those of clusters and pools, the clusters first.
	changes []*tfjson.ResourceChange
	// pending means that some other resource has values that only the apply will give.
	pending bool
}

// ParsePlan reads a plan. name is the file as the user knows it.
func ParsePlan(name string, data []byte) (*PlanFile, error) {
	const howTo = "write it with terraform show -json PLANFILE"
	if bytes.HasPrefix(data, []byte("PK")) {
		return nil, fmt.Errorf("%s: this is a binary plan; %s", name, howTo)
	}
	data = source.Text(data)
	var outline struct {
		Errored bool
		Planned json.RawMessage `json:"planned_values"`
		Changes json.RawMessage `json:"resource_changes"`
	}
	if err := json.Unmarshal(data, &outline); err != nil {
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			name += fmt.Sprint(":", 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")))
		}
		return nil, fmt.Errorf("%s: this is not one JSON object (%w); %s", name, err, howTo)
	}
	if outline.Planned == nil && outline.Changes == nil {
		return nil, fmt.Errorf("%s: this is not a Terraform plan, though it may be a state; %s", name, howTo)
	}
	p := &PlanFile{name: name, Plan: &tfjson.Plan{}, errored: outline.Errored}
	if err := json.Unmarshal(data, p.Plan); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, change := range p.ResourceChanges {
		switch {
		case change == nil || change.Change == nil:
			return nil, fmt.Errorf("%s: an entry of resource_changes has no change", name)
		case isGKE(change):
			if _, known := actionOf(change.Change); !known {
				return nil, fmt.Errorf("%s: %s has the actions %q with values that do not suit them", name, change.Address, change.Change.Actions)
			}
			p.changes = append(p.changes, change)
		default:
			p.pending = p.pending || hasMark(change.Change.AfterUnknown)
		}
	}
	slices.SortStableFunc(p.changes, func(a, b *tfjson.ResourceChange) int { return strings.Compare(a.Type, b.Type) })
	return p, nil
}

func isGKE(change *tfjson.ResourceChange) bool {
	return change != nil && change.Mode != tfjson.DataResourceMode && isGKEType(change.Type)
}

// releaseFor takes a resource's release from the root module. Without that, the plan has only the constraints.
func (p *PlanFile) releaseFor(change *tfjson.ResourceChange, root *tfconfig.Config) *tfconfig.Release {
	provider := releases.Google
	if path.Base(change.ProviderName) == releases.Beta {
		provider = releases.Beta
	}
	if root.Releases[provider] != nil {
		return root.Releases[provider]
	}
	var constraints []string
	if p.Config != nil {
		for _, key := range slices.Sorted(maps.Keys(p.Config.ProviderConfigs)) {
			settings := p.Config.ProviderConfigs[key]
			if settings != nil && path.Base(cmp.Or(settings.FullName, settings.Name)) == provider {
				constraints = append(constraints, settings.VersionConstraint)
			}
		}
	}
	return &tfconfig.Release{Choice: releases.Choose(provider, "", constraints)}
}

func hasMark(mask any) bool {
	return mask == true || slices.ContainsFunc(jsontree.List(mask, ""), hasMark) || slices.ContainsFunc(slices.Collect(maps.Values(jsontree.Child(mask, ""))), hasMark)
}

// mask rewrites the parts of a value at which a mask of the same shape is true.
func mask(value, marks any, hide func(any) any) any {
	switch marks := marks.(type) {
	case bool:
		if marks {
			return hide(value)
		}
	case jsontree.Object:
		if object, is := value.(jsontree.Object); is {
			object = maps.Clone(object)
			for key, mark := range marks {
				if masked := mask(object[key], mark, hide); masked != nil {
					object[key] = masked
				}
			}
			return object
		}
	case []any:
		if items, is := value.([]any); is {
			items = slices.Clone(items)
			for n := range min(len(items), len(marks)) {
				items[n] = mask(items[n], marks[n], hide)
			}
			return items
		}
	}
	return value
}

// attributesOf returns a change's two sides. A value that is sensitive on either is hidden on both.
func attributesOf(change *tfjson.Change) (before, after any) {
	side := func(value any) any {
		// The provider copies the labels into attributes that it does not mark.
		if object := jsontree.Child(value, ""); object["effective_labels"] != nil {
			object = maps.Clone(object)
			object["resource_labels"], value = object["effective_labels"], object
		}
		return mask(mask(value, change.BeforeSensitive, tfconfig.Conceal), change.AfterSensitive, tfconfig.Conceal)
	}
	unknown := func(any) any { return jsontree.Unknown("at apply") }
	after = mask(side(change.After), change.AfterUnknown, unknown)
	if object := jsontree.Child(after, ""); jsontree.Get(change.AfterUnknown, "effective_labels") == true && object != nil {
		object["resource_labels"] = unknown(nil)
	}
	return side(change.Before), after
}

// tidy drops the zeros with which the state fills what is not set. It keeps those that differ from
// leaving the field out.
func tidy(block *fieldengine.Field, values jsontree.Object) jsontree.Object {
	for _, f := range block.Fields {
		switch value := values[f.Name]; {
		case values == nil:
		case f.Type == fieldengine.Block:
			tidy(f, jsontree.Child(value, ""))
		case f.Type == fieldengine.Blocks && !jsontree.IsZero(value):
			for _, item := range jsontree.List(value, "") {
				tidy(f, jsontree.Child(item, ""))
			}
		case jsontree.IsZero(value) && f.Default == nil && (f.Type == fieldengine.String || !f.Is(fieldengine.Computed|fieldengine.Required)):
			delete(values, f.Name)
		}
	}
	return values
}

// evidence is what the plan's configuration and the source say of one block. Neither is enough:
// the first lacks dynamic blocks and locals, and the second may not be there.
type evidence struct {
	expressions, source any
	hasSource, pending  bool
}

func (e evidence) of(name string) evidence {
	e.expressions, e.source = jsontree.Get(e.expressions, name), jsontree.Get(e.source, name)
	return e
}

func (e evidence) item(n int) evidence {
	pick := func(list any) any {
		if items := jsontree.List(list, ""); n < len(items) {
			return items[n]
		}
		return jsontree.Get(list, "item")
	}
	e.expressions, e.source = pick(e.expressions), pick(e.source)
	return e
}

func (e evidence) written() bool {
	if e.hasSource {
		return e.source != nil && (!jsontree.IsUnknown(e.source) || e.expressions != nil)
	}
	return e.expressions != nil
}

// awaitsAnother reports whether an attribute is given a value that only the apply can supply.
func (e evidence) awaitsAnother() bool {
	if e.hasSource && jsontree.IsZero(e.source) {
		return false
	}
	return e.expressions == awaited || e.expressions == nil && e.hasSource && e.pending
}

// dropComputed removes the unknowns that stand for nothing but GKE's choice. The plan marks them
// as it does those that wait on another resource, but the provider sends nothing for them.
func dropComputed(block *fieldengine.Field, values jsontree.Object, e evidence) {
	for _, f := range block.Fields {
		switch value := values[f.Name]; {
		case value == nil:
		case jsontree.IsUnknown(value):
			if f.Is(fieldengine.Computed) && !jsontree.IsHidden(value) && !e.of(f.Name).awaitsAnother() {
				delete(values, f.Name)
			}
		case f.Type == fieldengine.Block:
			dropComputed(f, jsontree.Child(value, ""), e.of(f.Name))
		case f.Type == fieldengine.Blocks:
			for n, item := range jsontree.List(value, "") {
				dropComputed(f, jsontree.Child(item, ""), e.of(f.Name).item(n))
			}
		}
	}
}

// declaredIn returns the planned values less those that come from the state or from a default.
func declaredIn(block *fieldengine.Field, planned, state jsontree.Object, e evidence) jsontree.Object {
	declared := jsontree.Object{}
	for _, f := range block.Fields {
		value, held, e := planned[f.Name], state[f.Name], e.of(f.Name)
		inherited := jsontree.Equal(value, held)
		if value == nil || !e.written() && (f.Is(fieldengine.Computed) && inherited || f.Fields == nil && (jsontree.Equal(value, f.Default) || jsontree.IsZero(value))) {
			continue
		}
		switch typed := value.(type) {
		case jsontree.Object:
			if f.Type == fieldengine.Block {
				if value = declaredIn(f, typed, jsontree.Child(held, ""), e); jsontree.IsZero(value) && inherited && !e.written() {
					continue
				}
			}
		case []any:
			if f.Type == fieldengine.Blocks && !f.Is(fieldengine.Unordered) {
				items := slices.Clone(typed)
				for n, item := range items {
					if object, known := item.(jsontree.Object); known {
						items[n] = declaredIn(f, object, jsontree.Child(evidence{source: held}.item(n).source, ""), e.item(n))
					}
				}
				value = items
			} else if f.Is(fieldengine.Unordered) {
				value = inOrderOf(typed, jsontree.List(e.source, ""))
			}
		}
		declared[f.Name] = value
	}
	return declared
}

// inOrderOf puts a set's items in the order in which the source writes them, so that findings get their lines.
func inOrderOf(items, written []any) []any {
	place := func(item any) int {
		return slices.IndexFunc(written, func(other any) bool {
			if object, is := item.(jsontree.Object); is {
				return !slices.ContainsFunc(jsontree.Keys(object), func(key string) bool { return !jsontree.Equal(object[key], jsontree.Get(other, key)) })
			}
			return jsontree.Equal(item, other)
		})
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b any) int { return place(a) - place(b) })
}
