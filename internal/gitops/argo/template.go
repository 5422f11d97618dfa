package argo

import (
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// element is the parameters of one Application.
type element struct {
	// params is nested under goTemplate, and else flat, with dots in its keys.
	params jsontree.Object
	// places locate a parameter such as apps.nodes, one for each generator that had a part.
	places []func(param string) (plan.Position, bool)
}

func (set *set) usesGoTemplate() bool { return jsontree.Bool(set.object.Value, "spec.goTemplate") }

// fill fills in each key and each text of a tree by itself.
func (set *set) fill(value any, field string, e element) any {
	switch value := value.(type) {
	case jsontree.Object:
		filled := make(jsontree.Object, len(value))
		for _, key := range jsontree.Keys(value) {
			filled[gitops.Text(set.fill(key, field, e))] = set.fill(value[key], jsontree.Join(field, key), e)
		}
		return filled
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = set.fill(item, fmt.Sprintf("%s[%d]", field, i), e)
		}
		return filled
	case string:
		return set.fillText(value, field, e)
	}
	return value
}

var tag = lazyregexp.New(`\{\{(.*?)\}\}`)

func (set *set) fillText(text, field string, e element) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	if !set.usesGoTemplate() {
		return tag().ReplaceAllStringFunc(text, func(whole string) string {
			if value, given := e.params[strings.TrimSpace(whole[2:len(whole)-2])]; given {
				return gitops.Text(value)
			}
			return whole
		})
	}
	missingKey := "default"
	for _, option := range jsontree.Strings(set.object.Value, "spec.goTemplateOptions") {
		if value, _ := strings.CutPrefix(option, "missingkey="); value == "error" || value == "zero" {
			missingKey = value
		}
	}
	filled, err := set.guard.Execute(text, jsontree.Clone(e.params), template.FuncMap{"normalize": normalize, "slugify": slugify}, missingKey)
	if err != nil {
		set.fail(field, err)
	}
	return filled
}

var notInNames = lazyregexp.New(`[^-a-z0-9.]`)

// normalize makes a text fit for the name of an object.
func normalize(text string) string {
	const longestName = 253
	name := notInNames().ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longestName)], "-.")
}

// slugify takes perhaps a length, perhaps whether to cut between words, and then a text.
func slugify(arguments ...any) (string, error) {
	given := []any{50, true, ""}
	if len(arguments) > 0 {
		copy(given[:2], arguments[:len(arguments)-1])
		given[2] = arguments[len(arguments)-1]
	}
	length, isLength := given[0].(int)
	betweenWords, isSwitch := given[1].(bool)
	text, isText := given[2].(string)
	if !isLength || !isSwitch || !isText || length < 0 {
		return "", errors.New("slugify takes a number, true or false, and a text")
	}
	text = normalize(text)
	if !betweenWords {
		text = text[:min(len(text), length)]
	}
	slug := strings.Join(strings.FieldsFunc(text, func(char rune) bool { return char == '-' || char == '.' }), "-")
	if length == 0 || len(slug) <= length {
		return slug, nil
	}
	if end := strings.LastIndexByte(slug[:length+1], '-'); end >= 0 {
		return slug[:end], nil
	}
	return slug[:length], nil
}

// generated is the origin of an Application that a set made.
type generated struct {
	set      *krm.Object
	template jsontree.Object
	element  element
}

var parameterName = lazyregexp.New(`\{\{[-\s]*\.?([\w.-]*\w)`)

// Locate prefers the generator's value to the template that uses it.
func (g generated) Locate(field string, line int) (plan.Position, bool) {
	value, _ := krm.ValueAt(g.template, field)
	text, _ := value.(string)
	if lines := strings.Split(text, "\n"); line > 0 && line <= len(lines) {
		text = lines[line-1]
	}
	for _, found := range parameterName().FindAllStringSubmatch(text, -1) {
		for _, locate := range g.element.places {
			if position, isGiven := locate(found[1]); isGiven {
				return position, true
			}
		}
	}
	return g.set.LocateLine(jsontree.Join("spec.template", field), line), true
}
