package releases

import "strings"

// Fact is something that a release says of a field.
type Fact string

// The facts. The head of table.txt explains them.
const (
	Exists    Fact = "exists"
	Required  Fact = "required"
	Computed  Fact = "computed"
	Output    Fact = "output"
	Replaces  Fact = "replaces"
	Set       Fact = "set"
	Argument  Fact = "argument"
	Default   Fact = "default"
	Overlooks Fact = "overlooks"
	Takes     Fact = "takes"
	AnyCase   Fact = "any-case"
	Conflicts Fact = "conflicts"
)

// Never is the text of a row for a field that no release has.
const Never = "never"

// Row is all that is known of one field. It is nil for a field that no release has.
type Row []clause

// clause is a fact, with its values if it has any, and the releases in which it holds.
type clause struct {
	fact   Fact
	values []string
	span   Span
}

func parseRow(text string) Row {
	if text == Never {
		return nil
	}
	var row Row
	for part := range strings.SplitSeq(text, "; ") {
		statement, span, _ := strings.Cut(part, " ")
		fact, values, hasValues := strings.Cut(statement, "=")
		next := clause{fact: Fact(fact), span: In(span)}
		if hasValues {
			next.values = strings.Split(values, "|")
		}
		row = append(row, next)
	}
	return row
}

// Holds reports whether a release has the field, and says this of it.
func (r Row) Holds(fact Fact, release Release) bool {
	return r.states(Exists, release) && r.states(fact, release)
}

func (r Row) states(fact Fact, release Release) bool {
	for _, clause := range r {
		if clause.fact == fact && clause.span.Has(release) {
			return true
		}
	}
	return false
}

// Values returns the values that a fact has in a release.
func (r Row) Values(fact Fact, release Release) []string {
	var values []string
	for _, clause := range r {
		if clause.fact == fact && clause.span.Has(release) {
			values = append(values, clause.values...)
		}
	}
	return values
}

// When words the releases, among some, in which a fact holds. It returns "" for none.
func (r Row) When(fact Fact, among []Release) string {
	return Describe(among, func(release Release) bool { return r.Holds(fact, release) })
}
