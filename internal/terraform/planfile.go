package terraform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/gkeplan/gkeplan/internal/controller"
	"github.com/gkeplan/gkeplan/internal/source"
	"github.com/gkeplan/gkeplan/internal/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree"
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
	return change != nil && change.Mode != tfjson.DataResourceMode && (change.Type == tfconfig.ClusterType || change.Type == tfconfig.PoolType)
}

func isBeta(change *tfjson.ResourceChange) bool {
	return path.Base(change.ProviderName) == "google-beta"
}

func hasMark(mask any) bool {
	return mask == true || slices.ContainsFunc(tree.List(mask, ""), hasMark) || slices.ContainsFunc(slices.Collect(maps.Values(tree.Child(mask, ""))), hasMark)
}

// mask rewrites the parts of a value at which a mask of the same shape is true.
func mask(value, marks any, hide func(any) any) any {
	switch marks := marks.(type) {
	case bool:
		if marks {
			return hide(value)
		}
	case tree.Object:
		if object, is := value.(tree.Object); is {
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
		if object := tree.Child(value, ""); object["effective_labels"] != nil {
			object = maps.Clone(object)
			object["resource_labels"], value = object["effective_labels"], object
		}
		return mask(mask(value, change.BeforeSensitive, tfconfig.Conceal), change.AfterSensitive, tfconfig.Conceal)
	}
	unknown := func(any) any { return tree.Unknown("at apply") }
	after = mask(side(change.After), change.AfterUnknown, unknown)
	if object := tree.Child(after, ""); tree.Get(change.AfterUnknown, "effective_labels") == true && object != nil {
		object["resource_labels"] = unknown(nil)
	}
	return side(change.Before), after
}

// tidy drops the zeros with which the state fills what is not set. It keeps those that differ from
// leaving the field out.
func tidy(block *controller.Field, values tree.Object) tree.Object {
	for _, f := range block.Fields {
		switch value := values[f.Name]; {
		case values == nil:
		case f.Type == controller.Block:
			tidy(f, tree.Child(value, ""))
		case f.Type == controller.Blocks:
			for _, item := range tree.List(value, "") {
				tidy(f, tree.Child(item, ""))
			}
		case tree.IsZero(value) && f.Default == nil && (f.Type == controller.String || !f.Is(controller.Computed|controller.Required)):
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
	e.expressions, e.source = tree.Get(e.expressions, name), tree.Get(e.source, name)
	return e
}

func (e evidence) item(n int) evidence {
	pick := func(list any) any {
		if items := tree.List(list, ""); n < len(items) {
			return items[n]
		}
		return tree.Get(list, "item")
	}
	e.expressions, e.source = pick(e.expressions), pick(e.source)
	return e
}

func (e evidence) written() bool {
	if e.hasSource {
		return e.source != nil && (!tree.IsUnknown(e.source) || e.expressions != nil)
	}
	return e.expressions != nil
}

// awaitsAnother reports whether an attribute is given a value that only the apply can supply.
func (e evidence) awaitsAnother() bool {
	if e.hasSource && tree.IsZero(e.source) {
		return false
	}
	return e.expressions == awaited || e.expressions == nil && e.hasSource && e.pending
}

// dropComputed removes the unknowns that stand for nothing but GKE's choice. The plan marks them
// as it does those that wait on another resource, but the provider sends nothing for them.
func dropComputed(block *controller.Field, values tree.Object, e evidence) {
	for _, f := range block.Fields {
		switch value := values[f.Name]; {
		case value == nil:
		case tree.IsUnknown(value):
			if f.Is(controller.Computed) && !isSecret(value) && !e.of(f.Name).awaitsAnother() {
				delete(values, f.Name)
			}
		case f.Type == controller.Block:
			dropComputed(f, tree.Child(value, ""), e.of(f.Name))
		case f.Type == controller.Blocks:
			for n, item := range tree.List(value, "") {
				dropComputed(f, tree.Child(item, ""), e.of(f.Name).item(n))
			}
		}
	}
}

// declaredIn returns the planned values less those that come from the state or from a default.
func declaredIn(block *controller.Field, planned, state tree.Object, e evidence) tree.Object {
	declared := tree.Object{}
	for _, f := range block.Fields {
		value, held, e := planned[f.Name], state[f.Name], e.of(f.Name)
		inherited := tree.Equal(value, held)
		if value == nil || !e.written() && (f.Is(controller.Computed) && inherited || f.Fields == nil && (tree.Equal(value, f.Default) || tree.IsZero(value))) {
			continue
		}
		switch typed := value.(type) {
		case tree.Object:
			if f.Type == controller.Block {
				if value = declaredIn(f, typed, tree.Child(held, ""), e); tree.IsZero(value) && inherited && !e.written() {
					continue
				}
			}
		case []any:
			if f.Type == controller.Blocks && !f.Is(controller.Unordered) {
				items := slices.Clone(typed)
				for n, item := range items {
					if object, known := item.(tree.Object); known {
						items[n] = declaredIn(f, object, tree.Child(evidence{source: held}.item(n).source, ""), e.item(n))
					}
				}
				value = items
			} else if f.Is(controller.Unordered) {
				value = inOrderOf(typed, tree.List(e.source, ""))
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
			if object, is := item.(tree.Object); is {
				return !slices.ContainsFunc(tree.Keys(object), func(key string) bool { return !tree.Equal(object[key], tree.Get(other, key)) })
			}
			return tree.Equal(item, other)
		})
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b any) int { return place(a) - place(b) })
}
