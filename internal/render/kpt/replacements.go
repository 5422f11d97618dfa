package kpt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// copying is one replacement, with the objects that may be its source as the replacements before it leave them.
type copying struct {
	types.Replacement
	sources []*krm.Object
	at      plan.Position
}

func (s *step) applyReplacements() mutation {
	c := s.config()
	var listed []types.Replacement
	text, _ := json.Marshal(c.value["replacements"])
	if !c.hasOnly("replacements") || yaml.UnmarshalStrict(text, &listed) != nil {
		return nil
	}
	var done []copying
	for i, r := range listed {
		if r.Source == nil {
			return nil
		}
		next := copying{Replacement: r, at: c.locate(fmt.Sprintf("replacements[%d]", i))}
		for _, o := range s.items(func(o *krm.Object) bool { return r.Source.Kind == "" || r.Source.Kind == o.Kind }) {
			if o, _ = copyAll(done, o); o != nil && (r.Source.Name == "" || r.Source.Name == o.Name) {
				next.sources = append(next.sources, o)
			}
		}
		done = append(done, next)
	}
	return func(o *krm.Object) (*krm.Object, *plan.Gap) { return copyAll(done, o) }
}

func copyAll(all []copying, o *krm.Object) (*krm.Object, *plan.Gap) {
	for _, c := range all {
		mayTake := func(target *types.TargetSelector) bool {
			return target == nil || target.Select == nil || target.Select.Kind == "" || target.Select.Kind == o.Kind
		}
		if o == nil || !slices.ContainsFunc(c.Targets, mayTake) {
			continue
		}
		value, err := c.into(o)
		if err != nil {
			return o, &plan.Gap{Position: c.at, Reason: fmt.Sprintf("apply-replacements fails: %.200s", firstLine(err))}
		}
		o = c.derive(o, value)
	}
	return o, nil
}

// firstLine leaves out the object that kustomize quotes.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// into runs kustomize's filter on one object and the sources.
func (c copying) into(o *krm.Object) (value jsontree.Object, err error) {
	defer func() {
		if recover() != nil { // it does on some malformed paths
			err = errors.New("kustomize crashed on it")
		}
	}()
	trees := []jsontree.Object{o.Value}
	for _, source := range c.sources {
		if source.File() != o.File() || source.Identity() != o.Identity() {
			trees = append(trees, concealed(source))
		}
	}
	nodes := make([]*kyaml.RNode, len(trees))
	for i, tree := range trees {
		text, _ := json.Marshal(tree)
		if nodes[i], err = kyaml.ConvertJSONToYamlNode(string(text)); err != nil {
			return nil, err
		}
	}
	if _, err = (replacement.Filter{Replacements: []types.Replacement{c.Replacement}}).Filter(nodes); err != nil {
		return nil, err
	}
	text, err := nodes[0].MarshalJSON()
	if err != nil {
		return nil, errors.New("the source's value does not fit the type of the field")
	}
	err = json.Unmarshal(text, &value)
	return value, err
}

// concealed returns a source with placeholders for the values of a Secret.
func concealed(source *krm.Object) jsontree.Object {
	if !source.Is("", "Secret") {
		return source.Value
	}
	value := jsontree.Clone(source.Value)
	for _, field := range []string{"data", "stringData"} {
		for key, secret := range jsontree.Child(value, field) {
			jsontree.Child(value, field)[key] = jsontree.SensitivePlaceholder("", secret)
		}
	}
	return value
}

// derive makes each field that changed point at the source.
func (c copying) derive(o *krm.Object, value jsontree.Object) *krm.Object {
	if jsontree.Equal(o.Value, value) {
		return o
	}
	origin, old := given{}, krm.Leaves(o.Value)
	for field, leaf := range krm.Leaves(value) {
		if !jsontree.Equal(old[field], leaf) {
			origin[field] = c.locateSource
		}
	}
	return o.Derive(value, origin)
}

func (c copying) locateSource() plan.Position {
	if len(c.sources) != 1 {
		return c.at
	}
	return c.sources[0].Locate(cmp.Or(c.Source.FieldPath, types.DefaultReplacementFieldPath))
}
