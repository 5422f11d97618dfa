package krm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

const (
	setterComment = "# kpt-set: "
	// maxReferences is the most setters that are read back from one value, which takes quadratic time.
	maxReferences = 20
)

// Setter is one value in the config of kpt's apply-setters.
type Setter struct {
	Name, Value string
	Position    plan.Position
}

// mark is a value under a "# kpt-set:" comment.
type mark struct {
	// path holds keys and list indexes.
	path    []any
	pattern string
	// text is a scalar as it now stands. If it was not quoted, the text decides its type.
	text           string
	quoted, isList bool
	// setters are those that gave the value.
	setters []Setter
}

var setterReference = lazyregexp.New(`\$\{([^}]*)\}`)

func setterPattern(comment string) string {
	if pattern, ok := strings.CutPrefix(comment, setterComment); ok {
		return strings.TrimSpace(pattern)
	}
	return ""
}

func (p *manifestParser) noteMark(path []any, key, value *yaml.Node) {
	isList, comment := value.Kind == yaml.SequenceNode, value.LineComment
	if isList && value.Style != yaml.FlowStyle && key != nil {
		comment = key.LineComment
	}
	pattern := setterPattern(comment)
	if pattern != "" && value.Kind != yaml.MappingNode {
		quoted := value.Style&^yaml.TaggedStyle != 0
		p.marks = append(p.marks, mark{path: slices.Clone(path), pattern: pattern, text: value.Value, quoted: quoted, isList: isList})
	}
}

func (m *mark) field() string {
	field := ""
	for _, step := range m.path {
		if key, ok := step.(string); ok {
			field = jsontree.Join(field, key)
		} else {
			field += fmt.Sprintf("[%d]", step)
		}
	}
	return field
}

// store puts a value at the mark, unless an array setter has since replaced the list that held it.
func (m *mark) store(root jsontree.Object, value any) {
	var at any = root
	for i, step := range m.path {
		object, _ := at.(jsontree.Object)
		list, _ := at.([]any)
		key, isKey := step.(string)
		index, isIndex := step.(int)
		last := i == len(m.path)-1
		switch {
		case isKey && object != nil && last:
			object[key] = value
		case isKey:
			at = object[key]
		case !isIndex || index >= len(list):
			return
		case last:
			list[index] = value
		default:
			at = list[index]
		}
	}
}

// current reads the value of each setter in a pattern back from the text, as kpt does for one it is not given.
func current(pattern, text string) map[string]string {
	references := setterReference().FindAllStringSubmatch(pattern, -1)
	values := map[string]string{}
	if len(references) > maxReferences {
		return values
	}
	literals := setterReference().Split(pattern, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	shape, err := regexp.Compile(strings.Join(literals, "(.*)"))
	if err != nil {
		return values
	}
	found := shape.FindStringSubmatch(text)
	for i := 1; i < len(found); i++ {
		values[references[i-1][1]] = found[i]
	}
	return values
}

// fill updates the text, and reports whether the pattern names any of the setters.
func (m *mark) fill(setters map[string]Setter, budget *Budget) bool {
	var used []Setter
	present := sync.OnceValue(func() map[string]string { return current(m.pattern, m.text) })
	text := setterReference().ReplaceAllStringFunc(m.pattern, func(reference string) string {
		name := reference[len("${") : len(reference)-len("}")]
		if setter, given := setters[name]; given {
			used = append(used, setter)
			return budget.Text(setter.Value)
		}
		if value, ok := present()[name]; ok {
			return budget.Text(value)
		}
		return reference
	})
	if len(used) == 0 {
		return false
	}
	for _, earlier := range m.setters {
		if _, replaced := setters[earlier.Name]; !replaced {
			used = append(used, earlier)
		}
	}
	m.text, m.setters = text, used
	return true
}

// SetterError is a setter whose value does not fit its place.
type SetterError struct {
	Setter
	Reason string
}

// WithSetters returns the object as apply-setters leaves it.
func (o *Object) WithSetters(setters map[string]Setter, budget *Budget) (*Object, *SetterError) {
	if len(o.marks) == 0 {
		return o, nil
	}
	set := o.clone()
	for i := range set.marks {
		m := &set.marks[i]
		if !m.fill(setters, budget) {
			continue
		}
		if !m.isList {
			m.store(set.Value, m.scalar())
			continue
		}
		if err := set.storeList(i, budget); err != nil {
			return o, &SetterError{m.setters[0], err.Error()}
		}
	}
	set.identify()
	return set, nil
}

func (m *mark) scalar() any {
	m.quoted = m.quoted || m.text == ""
	if m.quoted {
		return m.text
	}
	return yamldoc.Plain(m.text)
}

func (o *Object) storeList(index int, budget *Budget) error {
	m := &o.marks[index]
	list, err := parseList(m.text, budget)
	if err != nil || m.pattern != "${"+m.setters[0].Name+"}" {
		return fmt.Errorf("the setter %s stands on the list %s, so its value must be a YAML list", m.setters[0].Name, m.field())
	}
	if countValues(list) > maxGKEValues && o.IsGKE() {
		return errHugeObject
	}
	// The comments on the old items go with them.
	for j := index + 1; j < len(o.marks) && jsontree.Within(o.marks[j].field(), m.field()); j++ {
		o.marks[j].pattern, o.marks[j].setters = "", nil
	}
	m.store(o.Value, list)
	return nil
}

// Under returns a setter as other setters leave it, where its value stands under a setter comment of its own.
func (s Setter) Under(comment string, others map[string]Setter, budget *Budget) Setter {
	m := mark{pattern: setterPattern(comment), text: s.Value}
	if m.fill(others, budget) {
		s.Value, s.Position = m.text, m.setters[0].Position
	}
	return s
}

// SetFields returns the fields whose values setters gave.
func (o *Object) SetFields() []string {
	var fields []string
	for _, m := range o.marks {
		if len(m.setters) > 0 {
			fields = append(fields, m.field())
		}
	}
	return fields
}

func parseList(text string, budget *Budget) (any, error) {
	root, err := yamldoc.One([]byte(text))
	if err != nil || root == nil {
		return []any{}, err
	}
	if root.Kind != yaml.SequenceNode {
		return nil, yamldoc.Errorf(root, "not a list")
	}
	list, spots, err := yamldoc.NewConverter(len(text)).Convert(root)
	budget.values.Add(int64(len(spots)))
	return list, err
}

// blameChangedSetters makes Locate name the setter that the change edited, where several give one value.
func (o *Object) blameChangedSetters(old *Object) {
	before := map[string]string{}
	for _, m := range old.marks {
		for _, setter := range m.setters {
			before[setter.Name] = setter.Value
		}
	}
	for _, m := range o.marks {
		edited := slices.IndexFunc(m.setters, func(s Setter) bool { return before[s.Name] != s.Value })
		if edited > 0 {
			m.setters[0], m.setters[edited] = m.setters[edited], m.setters[0]
		}
	}
}
