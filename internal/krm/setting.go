package krm

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Setting is a field whose value kpt's setters give.
type Setting struct {
	// Field is where the setter comment stands, and Pattern what it says, such as gke-${name}.
	Field, Pattern string
	IsList         bool
	Setters        []Setter
	text           string
}

// Setting returns the setters that give a field, or the list that it is in.
func (o *Object) Setting(field string) (Setting, bool) {
	for _, m := range o.marks {
		if len(m.setters) > 0 && jsontree.Within(field, m.field()) {
			return Setting{m.field(), m.pattern, m.isList, m.setters, m.text}, true
		}
	}
	return Setting{}, false
}

// Solve returns one of the setters with the value that makes a scalar read as want.
func (s Setting) Solve(want string) (Setter, bool) {
	values := current(s.Pattern, s.text)
	for _, setter := range s.Setters {
		values[setter.Name] = setter.Value
	}
	for _, setter := range s.Setters {
		pattern := s.Pattern
		for name, value := range values {
			if name != setter.Name {
				pattern = strings.ReplaceAll(pattern, "${"+name+"}", value)
			}
		}
		setter.Value = current(pattern, want)[setter.Name]
		if strings.ReplaceAll(pattern, "${"+setter.Name+"}", setter.Value) == want {
			return setter, true
		}
	}
	return Setter{}, false
}
