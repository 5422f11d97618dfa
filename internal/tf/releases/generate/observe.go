package main

import (
	"context"
	"errors"
	"log"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

var resourceTypes = map[string]string{releases.Cluster: "google_container_cluster", releases.Pool: "google_container_node_pool"}

// observe asks a real provider for its schema, and for the plans that show what a schema does not.
func observe(ctx context.Context, provider *plugin) (statements, error) {
	schemas, err := provider.configure(ctx)
	if err != nil {
		return nil, err
	}
	said := statements{}
	for resource, resourceType := range resourceTypes {
		root, err := parseSchema(schemas[resourceType])
		if err != nil {
			return nil, err
		}
		o := observer{provider: provider, resource: resource, root: root, said: said}
		o.noteSchema(root)
		if err := o.planAll(ctx); err != nil {
			return nil, err
		}
	}
	return said, nil
}

// observer looks at one resource type.
type observer struct {
	provider *plugin
	resource string
	root     *node
	said     statements
}

func (o observer) state(n *node, fact releases.Fact, value string) {
	o.said[subject{o.resource, n.path, fact}] = value
}

func (o observer) noteSchema(block *node) {
	for _, n := range block.children {
		if isTerraforms(n) {
			continue
		}
		o.state(n, releases.Exists, yes)
		o.state(n, releases.Output, answer(n.isOutput()))
		if n.isOutput() {
			continue
		}
		o.state(n, releases.Required, answer(n.required))
		o.state(n, releases.Set, answer(n.valueType.IsSetType()))
		o.state(n, releases.Argument, answer(n.holdsObjects() && !n.isBlock))
		if !n.isBlock {
			o.state(n, releases.Computed, answer(n.computed))
		}
		o.noteSchema(n)
	}
}

// isTerraforms reports whether a field is one that every resource has.
func isTerraforms(n *node) bool { return n.path == "id" || n.path == "timeouts" }

// planAll goes down the schema level by level. It edits all the attributes of a level in one plan,
// and adds all its blocks in another. What is in a set is left out, since a plan names only the set.
func (o observer) planAll(ctx context.Context) error {
	for parents := []*node{o.root}; len(parents) > 0; {
		var attributes, blocks []*node
		for _, parent := range parents {
			for _, n := range parent.children {
				switch {
				case isTerraforms(n) || n.isOutput():
				case n.isBlock && n.valueType.IsListType():
					blocks = append(blocks, n)
				case !n.holdsObjects():
					attributes = append(attributes, n)
				}
			}
		}
		err := errors.Join(splitting(ctx, attributes, o.planEdits), splitting(ctx, attributes, o.planDefaults), splitting(ctx, blocks, o.planAdditions))
		if err != nil {
			return err
		}
		parents = blocks
	}
	return nil
}

// splitting plans some fields together, and in halves where the provider refuses that.
func splitting(ctx context.Context, fields []*node, plan func(context.Context, []*node) error) error {
	if len(fields) == 0 {
		return nil
	}
	err := plan(ctx, fields)
	if !errors.Is(err, errRefused) {
		return err
	}
	if len(fields) == 1 {
		log.Printf("%s is left to the source: %v", fields[0].path, err)
		return nil
	}
	half := len(fields) / 2
	return errors.Join(splitting(ctx, fields[:half], plan), splitting(ctx, fields[half:], plan))
}

func (o observer) planEdits(ctx context.Context, attributes []*node) error {
	return o.planChange(ctx, attributes, sample(1), sample(2))
}

func (o observer) planAdditions(ctx context.Context, blocks []*node) error {
	return o.planChange(ctx, blocks, nothing, func(n *node) cty.Value { return holding(n.valueType, n.object(onlyRequired)) })
}

func (o observer) planChange(ctx context.Context, fields []*node, before, after func(*node) cty.Value) error {
	prior := o.resourceWith(fields, before).AsValueMap()
	prior["id"] = cty.StringVal("id")
	_, forcing, err := o.provider.plan(ctx, resourceTypes[o.resource], cty.ObjectVal(prior), o.resourceWith(fields, after))
	if err != nil {
		return err
	}
	for _, n := range fields {
		o.state(n, releases.Replaces, answer(forcing[n.path]))
	}
	return nil
}

// planDefaults plans a new resource that leaves the attributes out.
func (o observer) planDefaults(ctx context.Context, attributes []*node) error {
	config := o.resourceWith(attributes, onlyRequired)
	planned, _, err := o.provider.plan(ctx, resourceTypes[o.resource], cty.NullVal(config.Type()), config)
	if err != nil {
		return err
	}
	for _, n := range attributes {
		if value, isPlanned := valueAt(planned, n.path); isPlanned && !n.required {
			o.state(n, releases.Default, unlessZero(primitiveText(value)))
		}
	}
	return nil
}

// resourceWith makes a resource of some fields, the blocks around them, and what those require.
func (o observer) resourceWith(fields []*node, valueOf func(*node) cty.Value) cty.Value {
	var build func(*node) cty.Value
	build = func(n *node) cty.Value {
		isInside := func(field *node) bool { return strings.HasPrefix(field.path, n.path+".") }
		switch {
		case slices.Contains(fields, n):
			return valueOf(n)
		case slices.ContainsFunc(fields, isInside):
			return holding(n.valueType, n.object(build))
		}
		return onlyRequired(n)
	}
	return o.root.object(build)
}

func onlyRequired(n *node) cty.Value {
	switch {
	case !n.required:
		return nothing(n)
	case n.isBlock:
		return holding(n.valueType, n.object(onlyRequired))
	}
	return sample(1)(n)
}

// sample gives each attribute its first or its second value. A switch goes from off to on.
func sample(number int) func(*node) cty.Value {
	var of func(cty.Type) cty.Value
	of = func(t cty.Type) cty.Value {
		switch {
		case t == cty.Bool:
			return cty.BoolVal(number > 1)
		case t == cty.Number:
			return cty.NumberIntVal(int64(number))
		case t.IsCollectionType():
			return holding(t, of(t.ElementType()))
		}
		return cty.StringVal("value" + strconv.Itoa(number))
	}
	return func(n *node) cty.Value { return of(n.valueType) }
}

func valueAt(value cty.Value, path string) (found cty.Value, isPlanned bool) {
	for name := range strings.SplitSeq(path, ".") {
		if value.Type().IsListType() {
			if !value.IsKnown() || value.IsNull() || value.LengthInt() == 0 {
				return cty.NilVal, false
			}
			value = value.Index(cty.Zero)
		}
		value = value.GetAttr(name)
	}
	return value, true
}

func primitiveText(value cty.Value) string {
	switch {
	case !value.IsKnown() || value.IsNull():
		return no
	case value.Type() == cty.Bool:
		return strconv.FormatBool(value.True())
	case value.Type() == cty.Number:
		return value.AsBigFloat().String()
	case value.Type() == cty.String:
		return value.AsString()
	}
	return no
}

// isMisleading picks out what the made-up plans get wrong.
func isMisleading(s subject, value string) bool {
	// A plan lacks a default whose difference the provider overlooks, and takes the project from the environment.
	isNoDefault := s.Fact == releases.Default && (value == no || s.Path == "project")
	// The made-up edit drops an item from this list, which replaces. Adding one does not.
	isOneWay := s.Fact == releases.Replaces && s.Path == "enable_k8s_beta_apis.enabled_apis"
	return isNoDefault || isOneWay
}
