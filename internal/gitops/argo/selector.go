package argo

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// selected keeps the elements that a generator's selector matches. Unlike a label's, a value may be any text.
func (set *set) selected(elements []element, selector any, field string) []element {
	if selector == nil {
		return elements
	}
	requirements := slices.Clone(jsontree.List(selector, "matchExpressions"))
	for key, value := range jsontree.Child(selector, "matchLabels") {
		requirements = append(requirements, jsontree.Object{"key": key, "operator": "In", "values": []any{gitops.Text(value)}})
	}
	return slices.DeleteFunc(elements, func(e element) bool {
		params := gitops.StringMap(flattened(e.params), "")
		return slices.ContainsFunc(requirements, func(requirement any) bool { return !set.meets(params, requirement, field) })
	})
}

func (set *set) meets(params map[string]string, requirement any, field string) bool {
	value, exists := params[jsontree.String(requirement, "key")]
	isListed := exists && slices.Contains(jsontree.Strings(requirement, "values"), value)
	switch operator := jsontree.String(requirement, "operator"); operator {
	case "In":
		return isListed
	case "NotIn":
		return !isListed
	case "Exists":
		return exists
	case "DoesNotExist":
		return !exists
	default:
		set.refuse(field, "a selector has no operator %.30q", operator)
		return false
	}
}
