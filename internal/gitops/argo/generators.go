package argo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// maxElements bounds what one matrix multiplies to.
const maxElements = 10_000

// generate returns a generator's elements, or why the files cannot give them.
func (set *set) generate(generator jsontree.Object, field string) (elements []element, unknown string) {
	switch {
	case generator["list"] != nil:
		elements = set.list(generator["list"], field+".list")
	case generator["git"] != nil:
		elements, unknown = set.git(generator["git"])
	case generator["matrix"] != nil:
		elements, unknown = set.matrix(jsontree.List(generator, "matrix.generators"), field+".matrix.generators")
	case generator["merge"] != nil:
		elements, unknown = set.merge(generator["merge"], field+".merge.generators")
	default:
		kinds := slices.DeleteFunc(jsontree.Keys(generator), func(key string) bool { return key == "selector" })
		unknown = fmt.Sprintf("the ApplicationSet %s has a %s generator, whose elements are not in the repository", set.object.Name, strings.Join(kinds, " "))
	}
	return set.selected(elements, generator["selector"], field+".selector"), unknown
}

// shaped returns parameters in the form that the set's template syntax has.
func (set *set) shaped(params jsontree.Object) jsontree.Object {
	if set.usesGoTemplate() {
		return params
	}
	flat := jsontree.Object{}
	for field, leaf := range krm.Leaves(params) {
		flat[strings.NewReplacer("[", ".", "]", "").Replace(field)] = leaf
	}
	return flat
}

func (set *set) list(generator any, field string) []element {
	items := jsontree.List(generator, "elements")
	documents, err := yamldoc.Trees([]byte(jsontree.String(generator, "elementsYaml")))
	if err != nil {
		set.fail(field+".elementsYaml", err)
	}
	for _, document := range documents {
		items = slices.Concat(items, jsontree.List(document.Value, ""))
	}
	var elements []element
	for i, item := range items {
		locate := func(param string) (plan.Position, bool) {
			own := fmt.Sprintf("%s.elements[%d].%s", field, i, param)
			_, isGiven := set.object.At(own)
			return set.object.Locate(own), isGiven
		}
		elements = append(elements, element{set.shaped(jsontree.Child(item, "")), []func(string) (plan.Position, bool){locate}})
	}
	return elements
}

// matrix crosses two generators, of which the second can use the first's parameters.
func (set *set) matrix(generators []any, field string) (elements []element, unknown string) {
	if len(generators) != 2 {
		set.fail(field, errors.New("a matrix needs exactly two generators"))
		return nil, ""
	}
	firsts, unknown := set.generate(jsontree.Child(generators[0], ""), field+"[0]")
	for _, first := range firsts {
		seconds, why := set.generate(set.fillGenerator(generators[1], field+"[1]", first), field+"[1]")
		if why != "" {
			return nil, why
		}
		for _, second := range seconds {
			elements = append(elements, element{loader.MergeMaps(second.params, first.params), slices.Concat(first.places, second.places)})
		}
		if len(elements) > maxElements {
			set.fail(field, fmt.Errorf("it makes more than the limit of %d Applications", maxElements))
			return nil, ""
		}
	}
	return elements, unknown
}

// fillGenerator leaves out a generator's own values, which use that generator's parameters.
func (set *set) fillGenerator(generator any, field string, e element) jsontree.Object {
	bare := jsontree.Clone(jsontree.Child(generator, ""))
	values := jsontree.Get(bare, "git.values")
	jsontree.Delete(bare, "git.values")
	filled := jsontree.Child(set.fill(bare, field, e), "")
	if values != nil {
		jsontree.Set(filled, "git.values", values)
	}
	return filled
}

// merge lets later generators override the elements of the first that have the same keys.
func (set *set) merge(generator any, field string) (elements []element, unknown string) {
	keyOf := func(e element) string {
		var key []any
		for _, name := range jsontree.Strings(generator, "mergeKeys") {
			value, _ := krm.ValueAt(e.params, name)
			key = append(key, value)
		}
		return jsontree.Format(key)
	}
	for i, part := range jsontree.List(generator, "generators") {
		overrides, why := set.generate(jsontree.Child(part, ""), fmt.Sprintf("%s[%d]", field, i))
		if why != "" {
			return nil, why
		}
		if i == 0 {
			elements = overrides
			continue
		}
		for _, override := range overrides {
			if at := slices.IndexFunc(elements, func(e element) bool { return keyOf(e) == keyOf(override) }); at >= 0 {
				elements[at] = element{loader.MergeMaps(elements[at].params, override.params), slices.Concat(override.places, elements[at].places)}
			}
		}
	}
	return elements, ""
}

// selected keeps the elements that a generator's selector matches.
func (set *set) selected(elements []element, given any, field string) []element {
	if given == nil {
		return elements
	}
	matcher, err := gitops.Selector(given)
	if err != nil {
		set.fail(field, err)
		return nil
	}
	return slices.DeleteFunc(elements, func(e element) bool {
		return !matcher.Matches(labels.Set(gitops.StringMap(krm.Leaves(e.params), "")))
	})
}
