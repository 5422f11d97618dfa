package argo

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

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
	return flattened(params)
}

func flattened(params jsontree.Object) jsontree.Object {
	flat := jsontree.Object{}
	for field, leaf := range krm.Leaves(params) {
		flat[strings.NewReplacer("[", ".", "]", "").Replace(field)] = leaf
	}
	return flat
}

func (set *set) list(generator any, field string) []element {
	items := jsontree.List(generator, "elements")
	for i, item := range items {
		set.checkTexts(jsontree.Child(item, ""), fmt.Sprintf("%s.elements[%d]", field, i))
	}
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

// checkTexts fails a set without goTemplate whose list has anything but texts, which may stand below values.
func (set *set) checkTexts(item jsontree.Object, field string) {
	if set.usesGoTemplate() {
		return
	}
	for _, key := range jsontree.Keys(item) {
		_, isText := item[key].(string)
		if values := jsontree.Child(item[key], ""); values != nil && key == "values" && !strings.HasSuffix(field, ".values") {
			set.checkTexts(values, field+".values")
		} else if !isText {
			set.refuse(field+"."+key, "without goTemplate a list generator takes only texts, and %.60s is none", key)
		}
	}
}

// checkClash fails a set without goTemplate whose matrix gives one parameter two values.
func (set *set) checkClash(first, second element, field string) {
	if set.usesGoTemplate() {
		return
	}
	for _, key := range jsontree.Keys(second.params) {
		if other, isGiven := first.params[key]; isGiven && gitops.Text(other) != gitops.Text(second.params[key]) {
			set.refuse(field, "both generators of the matrix give %.60s, with different values", key)
		}
	}
}

// matrix crosses two generators, of which the second can use the first's parameters.
func (set *set) matrix(generators []any, field string) (elements []element, unknown string) {
	if len(generators) != 2 {
		set.refuse(field, "a matrix needs exactly two generators")
		return nil, ""
	}
	firsts, unknown := set.generate(jsontree.Child(generators[0], ""), field+"[0]")
	for _, first := range firsts {
		seconds, why := set.generate(set.fillGenerator(generators[1], field+"[1]", first), field+"[1]")
		if why != "" {
			return nil, why
		}
		for _, second := range seconds {
			set.checkClash(first, second, field)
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
	parts := jsontree.List(generator, "generators")
	if len(parts) < 2 || len(jsontree.List(generator, "mergeKeys")) == 0 {
		set.refuse(field, "a merge needs mergeKeys, and at least two generators")
	}
	var places map[string]int
	for i, part := range parts {
		overrides, why := set.generate(jsontree.Child(part, ""), fmt.Sprintf("%s[%d]", field, i))
		if why != "" {
			return nil, why
		}
		byKey := make(map[string]int, len(overrides))
		for at, e := range overrides {
			byKey[keyOf(e)] = at
		}
		if len(byKey) < len(overrides) {
			set.refuse(fmt.Sprintf("%s[%d]", field, i), "two elements of one generator have the same mergeKeys")
		}
		if i == 0 {
			elements, places = overrides, byKey
			continue
		}
		for _, override := range overrides {
			if at, isKnown := places[keyOf(override)]; isKnown {
				elements[at] = element{loader.MergeMaps(elements[at].params, override.params), slices.Concat(override.places, elements[at].places)}
			}
		}
	}
	return elements, ""
}
