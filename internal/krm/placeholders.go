package krm

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/sops"
)

// substitution matches ${name} as kpt, envsubst and Flux write it, also with "?" or a default; $NAME and
// $(NAME); and a quoted {{ template }}.
var substitution = lazyregexp.New(`\$\{[A-Za-z_][\w.-]*([?:=-][^{}]*)?\}|\$\(?[A-Z][A-Z0-9_]{2,}\b|\{\{.+\}\}`)

// mayHoldPlaceholders is the quick test, of a whole file, for substitution and for setter comments.
func mayHoldPlaceholders(text []byte) bool {
	return bytes.ContainsRune(text, '$') || bytes.Contains(text, []byte("{{")) || sops.IsIn(text)
}

// WithUnknowns returns the object with its placeholders unknown.
func (o *Object) WithUnknowns() *Object {
	if !o.templated {
		return o
	}
	copied := o.clone()
	for _, m := range o.marks {
		written, _ := o.At(m.field())
		if written == m.text && m.isPlaceholder(o.interest) {
			m.store(copied.Value, jsontree.Unknown(m.text))
		}
	}
	hideSubstitutions(copied.Value)
	if jsontree.Equal(copied.Value, o.Value) {
		return o
	}
	return copied
}

// isPlaceholder reports whether the text only stands in for a value, as LOCATION does under ${location}.
func (m *mark) isPlaceholder(interest *Interest) bool {
	field := jsontree.WithoutIndexes(m.field())
	takesCapitals := interest.TakesCapitals != nil && interest.TakesCapitals(field)
	for name, value := range current(m.pattern, m.text) {
		given := slices.ContainsFunc(m.setters, func(s Setter) bool { return s.Name == name })
		repeatsName := value == name && !given && (strings.Contains(name, "-") || isPlaceField(field))
		isShouted := shouted().MatchString(value) && !takesCapitals
		if spells(value, name) || repeatsName || isShouted {
			return true
		}
	}
	return false
}

// spells reports whether a value is a setter's name in capitals, as <YOUR_PROJECT_ID> is project-id.
func spells(value, name string) bool {
	underscored := strings.NewReplacer("-", "_", ".", "_")
	bare := strings.TrimPrefix(underscored.Replace(strings.Trim(value, "<>")), "YOUR_")
	return bare == strings.ToUpper(underscored.Replace(name))
}

func isPlaceField(field string) bool {
	return field == "spec.location" || field == "spec.nodeLocations"
}

// shouted matches a word in capitals or in angle brackets, unless it is in a sentence or beside a number.
var shouted = lazyregexp.New(`^[^\s\d]*([A-Z]{3}|<[\w-]+>)[^\s\d]*$`)

func hideSubstitutions(value any) any {
	switch value := value.(type) {
	case jsontree.Object:
		for key, child := range value {
			if key != "kubectl.kubernetes.io/last-applied-configuration" {
				value[key] = hideSubstitutions(child)
			}
		}
	case []any:
		for i, item := range value {
			value[i] = hideSubstitutions(item)
		}
	case string:
		isScript := strings.Contains(value, "\n") // whose variables are its own
		if strings.ContainsAny(value, "${") && !isScript && substitution().MatchString(value) {
			return jsontree.Unknown(value)
		}
	}
	return value
}

// UnknownFields returns the fields whose values are unknown, in order.
func (o *Object) UnknownFields() []string {
	if !o.templated || !jsontree.HasUnknown(o.Value) {
		return nil
	}
	var fields []string
	MapLeaves(o.Value, "", func(field string, leaf any) any {
		if jsontree.IsUnknown(leaf) {
			fields = append(fields, field)
		}
		return nil
	})
	return fields
}
