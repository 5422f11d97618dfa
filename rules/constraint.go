package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// constraint is one row of what GKE asks of a feature. The rows are in the constraints_*.go files,
// and this file checks them all.
type constraint struct {
	// feature sets the row off. It must be something that a declaration writes.
	feature condition
	// other must hold too if needed is set, and must not hold otherwise. A row without it refuses the feature outright.
	other  *condition
	needed bool
	// where narrows the row to the resources that meet all of these.
	where []condition
	// newOnly limits the row to a create request.
	newOnly bool
	// evenUnwritten extends the row, as a warning, to a value that the controller adds by itself.
	evenUnwritten bool
	evidence      evidence
	// reason ends the message, and remedy replaces the one made from the row.
	reason, remedy string
}

// scope is an object that holds settings.
type scope int

const (
	clusterScope scope = iota
	poolScope
	nodeScope
)

// gate is an object and its key, without which a feature is off.
type gate struct {
	scope scope
	key   string
}

func (s subject) gate() gate {
	within := clusterScope
	path := s.path
	if s.ofPool {
		within = poolScope
	}
	if rest, inConfig := strings.CutPrefix(path, "config."); inConfig {
		within, path = nodeScope, rest
	}
	key, _, _ := strings.Cut(path, ".")
	return gate{within, key}
}

func (feature condition) needs(other condition, e evidence) constraint {
	return constraint{feature: feature, other: &other, needed: true, evidence: e}
}

func (feature condition) excludes(other condition, e evidence) constraint {
	return constraint{feature: feature, other: &other, evidence: e}
}

func (feature condition) refused(reason string, e evidence) constraint {
	return constraint{feature: feature, reason: reason, evidence: e}
}

func (c constraint) when(conditions ...condition) constraint {
	c.where = conditions
	return c
}

func (c constraint) atCreation() constraint {
	c.newOnly = true
	return c
}

func (c constraint) writtenOrNot() constraint {
	c.evenUnwritten = true
	return c
}

func (c constraint) because(reason string) constraint {
	c.reason = reason
	return c
}

func (c constraint) fix(remedy string) constraint {
	c.remedy = remedy
	return c
}

// evidence is why a row is believed, which decides its severity.
type evidence struct {
	severity plan.Severity
	link     string
	// answer is the telling part of GKE's refusal, as someone has quoted it in public.
	answer string
}

// quoted is for a refusal that GKE has been seen to give. The link may be to a page on the feature.
func quoted(link, answer string) evidence { return evidence{plan.Error, link, answer} }

// disputed is for a refusal that is still reported, of something that GKE's pages allow.
func disputed(link, answer string) evidence { return evidence{plan.Warning, link, answer} }

// ruledOut is for what GKE's reference says cannot be done.
func ruledOut(link string) evidence { return evidence{severity: plan.Error, link: link} }

// advised is for a requirement that a page states, or a client enforces, and whose breach GKE may let pass.
func advised(link string) evidence { return evidence{severity: plan.Warning, link: link} }

// constraintTable is the rows of one rule, made when they are first needed.
type constraintTable func() constraintIndex

// constraintIndex keeps apart the rows that are about a cluster alone, so that pools skip them.
type constraintIndex struct{ ofClusters, ofPools []gatedRows }

// gatedRows are neighbouring rows that one look-up rules out, which keeps a large fleet fast.
type gatedRows struct {
	gate
	rows []constraint
}

func newTable(rows func() []constraint) constraintTable {
	return sync.OnceValue(func() (index constraintIndex) {
		for _, row := range rows() {
			if slices.ContainsFunc(row.conditions(), func(c condition) bool { return c.ofPool }) {
				index.ofPools = appendRow(index.ofPools, row)
			} else {
				index.ofClusters = appendRow(index.ofClusters, row)
			}
		}
		return index
	})
}

func appendRow(groups []gatedRows, row constraint) []gatedRows {
	gate := row.feature.gate()
	if len(groups) == 0 || groups[len(groups)-1].gate != gate {
		groups = append(groups, gatedRows{gate: gate})
	}
	last := &groups[len(groups)-1]
	last.rows = append(last.rows, row)
	return groups
}

func (index constraintIndex) rows() []constraint {
	var rows []constraint
	for _, group := range slices.Concat(index.ofClusters, index.ofPools) {
		rows = append(rows, group.rows...)
	}
	return rows
}

func (c constraint) conditions() []condition {
	all := append([]condition{c.feature}, c.where...)
	if c.other != nil {
		all = append(all, *c.other)
	}
	return all
}

func (t constraintTable) check(p *rulekit.Pass) {
	index := t()
	if p.Address.Kind() == gke.ClusterKind {
		site{Pass: p}.check(index.ofClusters)
	}
	if len(index.ofPools) > 0 {
		forEachPool(p, func(s site) { s.check(index.ofPools) })
	}
}

func (s site) check(groups []gatedRows) {
	objects := s.objects()
	for _, group := range groups {
		if objects[group.scope][group.key] == nil {
			continue
		}
		for i := range group.rows {
			s.checkRow(&group.rows[i])
		}
	}
}

func (s site) checkRow(row *constraint) {
	isExempt := row.newOnly && !s.IsNew()
	if isExempt || !s.has(&row.feature) {
		return
	}
	var grounds []rulekit.Fact
	for _, c := range row.where {
		fact := s.read(c.subject)
		if !c.holds(fact.Value) {
			return
		}
		grounds = append(grounds, fact)
	}
	var other rulekit.Fact
	if row.other != nil {
		other = s.read(row.other.subject)
		if row.other.holds(other.Value) == row.needed {
			return
		}
	}
	// Asking the source is slow, so that comes last.
	if !s.leavesOut(row.feature.subject) {
		s.reportBreach(row, other, grounds)
	} else if row.evenUnwritten && s.IsNew() && s.stated(row.feature.subject) != nil {
		unwritten := *row
		unwritten.reason = "it is not written, but the controller sends it with the block around it"
		s.reportBreach(&unwritten, other, append(grounds, rulekit.Fact{Assumed: true}))
	}
}

func (s site) reportBreach(row *constraint, other rulekit.Fact, grounds []rulekit.Fact) {
	feature := s.read(row.feature.subject)
	if !s.owns(row.feature.subject) {
		grounds = append(grounds, feature)
	} else if s.stated(row.feature.subject) == nil {
		feature.Value = false // A request leaves out a switch that is off.
	}
	message := s.statement(row.feature, feature.Value)
	if row.other != nil {
		grounds = append(grounds, other)
		message += s.objection(row, other.Value)
	}
	if row.reason != "" {
		message += ": " + row.reason
	}
	report := s.ReportField(s.culprit(row), "%s", message).Given(grounds...).AtMost(row.evidence.severity)
	report.Remedy("%s", cmp.Or(row.remedy, s.remedy(row)))
	if !s.IsNew() && !slices.ContainsFunc(row.conditions(), s.edits) {
		// GKE took this once, so it may predate the requirement.
		report.AtMost(plan.Warning)
	}
}

// culprit is the field of this resource at which a breach is reported.
func (s site) culprit(row *constraint) string {
	for _, c := range append([]condition{row.feature}, row.conditions()[len(row.where)+1:]...) {
		if s.owns(c.subject) {
			return s.Name(s.pathOf(c.subject))
		}
	}
	return ""
}

func (s site) statement(c condition, value any) string {
	return s.nameOf(c.subject) + " is " + c.show(value)
}

func (s site) objection(row *constraint, value any) string {
	if row.needed {
		return fmt.Sprintf(", which needs %s to be %s, and it is %s", s.nameOf(row.other.subject), row.other.words, row.other.show(value))
	}
	return ", which GKE does not support where " + s.statement(*row.other, value)
}

func (s site) remedy(row *constraint) string {
	feature := s.nameOf(row.feature.subject)
	switch {
	case row.other == nil:
		return "Remove " + feature + "."
	case row.needed:
		return fmt.Sprintf("Make %s %s, or do without %s.", s.nameOf(row.other.subject), row.other.words, feature)
	}
	return fmt.Sprintf("Change %s or %s.", feature, s.nameOf(row.other.subject))
}

// list describes the rows for the reference, by their API paths.
func (t constraintTable) list() []rulekit.Constraint {
	var listed []rulekit.Constraint
	for _, row := range t().rows() {
		text := row.feature.String()
		switch {
		case row.other == nil:
			text += ": " + row.reason
		case row.needed:
			text += " needs " + row.other.String()
		default:
			text += " excludes " + row.other.String()
		}
		for _, c := range row.where {
			text += ", with " + c.String()
		}
		listed = append(listed, rulekit.Constraint{Text: text, Severity: row.evidence.severity, Evidence: row.evidence.link, Answer: row.evidence.answer})
	}
	return listed
}
