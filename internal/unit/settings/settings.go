// Package settings holds the closed tables of what a tool can be told. Each field of a sync object, a helmfile or
// Terraform's own blocks is followed, irrelevant for a reason, or a gap. So is a field that no row names.
package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

type treatment int

const (
	followed treatment = iota
	irrelevant
	gap
	gapIfEdited
)

// Row says how some fields are treated. A field is a path such as upgrade.force, without the indexes of
// lists, and in which * is any other key. It covers all below it.
type Row struct {
	treatment treatment
	fields    []string
	why       string
	// harmless are the values with which a gap's field is as good as unset.
	harmless []any
}

// Followed is the row of fields whose effect is planned.
func Followed(fields ...string) Row { return Row{treatment: followed, fields: fields} }

// Irrelevant is the row of fields that cannot change a call to GKE.
func Irrelevant(why string, fields ...string) Row {
	return Row{treatment: irrelevant, fields: fields, why: why}
}

// Gap is the row of fields whose effect is not planned. The effect completes "FIELD is not followed: it ".
func Gap(effect string, fields ...string) Row {
	return Row{treatment: gap, fields: fields, why: effect}
}

// GapIfEdited is Gap for fields that matter only where the two revisions give them different values.
func GapIfEdited(effect string, fields ...string) Row {
	return Row{treatment: gapIfEdited, fields: fields, why: effect}
}

// Unless returns the row with values that make no gap, such as the field's default.
func (r Row) Unless(values ...any) Row {
	r.harmless = values
	return r
}

// Below returns rows as they stand within a field.
func Below(parent string, rows ...Row) []Row {
	moved := slices.Clone(rows)
	for i, row := range rows {
		moved[i].fields = make([]string, len(row.fields))
		for j, field := range row.fields {
			moved[i].fields[j] = parent + "." + field
		}
	}
	return moved
}

// Table is the rows of one kind of object.
type Table struct {
	// of names the kind, as in "Flux's Kustomization".
	of   string
	root *node
}

// node is a field that has either a row or fields below it.
type node struct {
	row   *Row
	below map[string]*node
}

// NewTable makes a table. It panics if two rows speak of one field.
func NewTable(of string, rows ...Row) *Table {
	t := &Table{of: of, root: &node{}}
	for _, row := range rows {
		for _, field := range row.fields {
			n := t.root
			for key := range strings.SplitSeq(field, ".") {
				n = n.child(key, field)
			}
			if n.row != nil || n.below != nil {
				panic("two rows speak of " + field)
			}
			n.row = &row
		}
	}
	return t
}

func (n *node) child(key, field string) *node {
	if n.row != nil {
		panic("two rows speak of " + field)
	}
	if n.below == nil {
		n.below = map[string]*node{}
	}
	if n.below[key] == nil {
		n.below[key] = &node{}
	}
	return n.below[key]
}

// Gaps are what a check finds.
type Gaps struct {
	// Always count whenever the change touches the unit, and IfEdited only where the other revision lacks the same.
	Always, IfEdited []plan.Gap
}

// Add takes in those of another check.
func (g *Gaps) Add(other Gaps) {
	g.Always, g.IfEdited = append(g.Always, other.Always...), append(g.IfEdited, other.IfEdited...)
}

// Fingerprint returns a text that changes with the gaps, so that a unit can be told to differ.
func (g Gaps) Fingerprint() string {
	var text strings.Builder
	for _, gap := range slices.Concat(g.Always, g.IfEdited) {
		fmt.Fprintln(&text, gap.Reason, gap.Fingerprint)
	}
	return text.String()
}

// EditedSince returns those of IfEdited that only one of two revisions has.
func (g Gaps) EditedSince(base Gaps) []plan.Gap {
	return slices.DeleteFunc(slices.Concat(g.IfEdited, base.IfEdited), func(gap plan.Gap) bool {
		return slices.ContainsFunc(g.IfEdited, gap.Same) && slices.ContainsFunc(base.IfEdited, gap.Same)
	})
}

// Check returns a gap for each field of a tree that is set and is not followed. The tree stands at a path, which
// starts the fields that locate is given.
func (t *Table) Check(value any, path string, locate func(field string) plan.Position) Gaps {
	c := checker{Table: t, locate: locate}
	c.walk(t.root, value, path)
	return c.gaps
}

type checker struct {
	*Table
	locate func(field string) plan.Position
	gaps   Gaps
}

func (c *checker) walk(n *node, value any, field string) {
	switch {
	case value == nil:
	case n == nil:
		// Even false may turn off what a newer release does by default.
		unknown := c.gap(field, value, "is unknown to gkeplan, and may change what is applied")
		unknown.Remedy = "Correct the name, or use a newer gkeplan."
		c.gaps.Always = append(c.gaps.Always, unknown)
	case n.row == nil:
		c.walkBelow(n, value, field)
	case n.row.treatment == gap && n.row.isSet(value):
		c.gaps.Always = append(c.gaps.Always, c.gap(field, value, "is not followed: it "+n.row.why))
	case n.row.treatment == gapIfEdited && n.row.isSet(value):
		edited := c.gap(field, value, "changes, which is not followed: it "+n.row.why)
		edited.Kind = plan.MattersIfEdited
		c.gaps.IfEdited = append(c.gaps.IfEdited, edited)
	}
}

func (c *checker) walkBelow(n *node, value any, field string) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			c.walk(n, item, fmt.Sprintf("%s[%d]", field, i))
		}
	case jsontree.Object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			below := n.below[key]
			if below == nil {
				below = n.below["*"]
			}
			c.walk(below, value[key], jsontree.Join(field, key))
		}
	}
}

func (c *checker) gap(field string, value any, says string) plan.Gap {
	return plan.Gap{
		Position: c.locate(field), Fingerprint: jsontree.Format(value), Remedy: "Review its effect by hand.",
		Reason: fmt.Sprintf("%s in %s %s", jsontree.WithoutIndexes(field), c.of, says),
	}
}

func (r *Row) isSet(value any) bool {
	isValue := func(other any) bool { return jsontree.Equal(value, other) }
	if r.harmless != nil {
		return !slices.ContainsFunc(r.harmless, isValue)
	}
	return !slices.ContainsFunc([]any{false, "", []any{}, jsontree.Object{}}, isValue)
}
