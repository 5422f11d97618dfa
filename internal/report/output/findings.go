package output

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// findingGroup is one finding, in all the places that have it.
type findingGroup struct {
	severity plan.Severity
	rule     ruleid.ID
	message  string
	remedy   string
	// edit is the mechanical remedy, or empty.
	edit phrase
	// count is set for several places.
	count  string
	places []place
	// listedBelow means that a row lists the same resources.
	listedBelow bool
	// needsIDs means that the remedy has a blank for each resource's ID.
	needsIDs bool
}

func splitFindings(findings []plan.Finding) (fresh, old []plan.Finding) {
	for _, finding := range findings {
		if finding.Preexisting {
			old = append(old, finding)
		} else {
			fresh = append(fresh, finding)
		}
	}
	return fresh, old
}

// groupFindings puts together the findings that differ only in their resource's name and number of nodes.
func groupFindings(findings []plan.Finding, names *namer, everything bool) []findingGroup {
	type likeness struct {
		rule                  ruleid.ID
		severity              plan.Severity
		message, remedy, edit string
		serial                int
	}
	serial := 0
	var groups []findingGroup
	for _, alike := range groupBy(findings, func(f plan.Finding) likeness {
		if everything {
			serial++
		}
		message := withNodes(names.generalise(f, f.Message), f, "N nodes")
		return likeness{f.Rule, f.Severity, message, names.generalise(f, f.Remedy), editOf(f).String(), serial}
	}) {
		groups = append(groups, newFindingGroup(alike, names))
	}
	return groups
}

func newFindingGroup(alike []plan.Finding, names *namer) findingGroup {
	first := alike[0]
	group := findingGroup{severity: first.Severity, rule: first.Rule, message: first.Message, remedy: first.Remedy, edit: editOf(first)}
	messagesDiffer := slices.ContainsFunc(alike, func(f plan.Finding) bool { return f.Message != first.Message })
	for _, f := range alike {
		group.places = append(group.places, names.place(resourceKey{f.Unit, f.Resource}, f.Position))
		if f.Remedy != first.Remedy {
			group.remedy = names.generalise(first, first.Remedy)
		}
	}
	if messagesDiffer {
		group.message = withNodes(names.generalise(first, first.Message), first, nodesOfEach(alike))
	}
	if len(alike) > 1 {
		group.count = names.count(group.places)
	}
	if group.remedy != first.Remedy {
		group.needsIDs = true
		group.remedy = fillLastBlank(group.remedy, alike)
		for i := range group.places {
			group.places[i].name = group.places[i].key.id
		}
	}
	return group
}

// fillLastBlank names the resources in a remedy that ends in the blank for each one's ID.
func fillLastBlank(remedy string, alike []plan.Finding) string {
	start, endsInBlank := strings.CutSuffix(remedy, "ID")
	if !endsInBlank {
		return remedy
	}
	start, isQualified := strings.CutSuffix(start, "UNIT:")
	var entries []string
	for _, f := range alike {
		entries = append(entries, unless(!isQualified, f.Unit+":")+f.Resource)
	}
	few, rest := fewAndRest(entries)
	return start + strings.Join(few, ", ") + unless(len(rest) == 0, ", and "+plan.Number(float64(len(rest)))+" more that are listed below")
}

// generalise replaces what names a finding's own resource.
func (n *namer) generalise(f plan.Finding, text string) string {
	if f.Resource == "" {
		return text
	}
	text = strings.ReplaceAll(text, f.Unit+":"+f.Resource, "UNIT:ID")
	text = strings.ReplaceAll(text, f.Resource, "ID")
	r := n.resources[resourceKey{f.Unit, f.Resource}]
	if r != nil && r.Target.Pool != "" {
		text = strings.ReplaceAll(text, strconv.Quote(r.Target.Pool), "NAME")
	}
	return text
}

// withNodes puts other words in place of the number of nodes that a finding states.
func withNodes(message string, f plan.Finding, words string) string {
	if f.Nodes.Count == 0 {
		return message
	}
	return strings.Replace(message, " "+f.Nodes.String(), " "+words, 1)
}

// nodesOfEach gives the range of the numbers that some findings state.
func nodesOfEach(alike []plan.Finding) string {
	byCount := func(a, b plan.Finding) int { return a.Nodes.Count - b.Nodes.Count }
	fewest, most := slices.MinFunc(alike, byCount).Nodes, slices.MaxFunc(alike, byCount).Nodes
	switch {
	case fewest.Count == most.Count:
		return most.String()
	case alike[0].Nodes.AtMost:
		return "up to " + plan.Number(float64(most.Count)) + " nodes each"
	}
	return plan.Span(float64(fewest.Count), float64(most.Count)) + " nodes each"
}

// editOf words a finding's fix.
func editOf(f plan.Finding) phrase {
	if f.Fix == nil {
		return nil
	}
	target := code(f.Field)
	switch {
	case f.Fix.Moved != nil:
		return concat(own("add a moved block from "), code(f.Fix.Moved.From), own(" to "), code(f.Fix.Moved.To))
	case f.Fix.Remove:
		return concat(own("remove "), target)
	case f.Fix.Rename != "":
		return concat(own("rename "), target, own(" to "), code(f.Fix.Rename))
	case f.Fix.Add != nil:
		var pairs []phrase
		for _, key := range jsontree.Keys(f.Fix.Add) {
			pairs = append(pairs, code(key+": "+flow(f.Fix.Add[key])))
		}
		return concat(own("add "), join(", ", pairs...), own(" to "), target)
	}
	return concat(own("set "), target, own(" to "), code(flow(f.Fix.Value)))
}

// fewNotices is how many notices are worth less as a fold than as they are.
const fewNotices = 3

// alwaysOpen are the rules whose notices change how the rest of the plan is to be read.
var alwaysOpen = []string{ruleid.Deletion.String(), ruleid.ForcedSync.String(), "config-changed", "guessed-release"}

// waives reports whether the findings are a change's own exceptions, of which a reviewer must see each place.
func (g findingGroup) waives() bool {
	return g.rule == ruleid.ConfigChanged || g.severity == plan.Info && ruleid.IsDeletion(g.rule)
}

func setNoticesAside(groups []findingGroup) (open, notices []findingGroup) {
	for _, group := range groups {
		if group.severity == plan.Info && !slices.Contains(alwaysOpen, group.rule.String()) {
			notices = append(notices, group)
		} else {
			open = append(open, group)
		}
	}
	if len(notices) <= fewNotices {
		return groups, nil
	}
	return open, notices
}

func countPlaces(groups []findingGroup) (count int) {
	for _, group := range groups {
		count += len(group.places)
	}
	return count
}

// fewAndRest splits a list into what is shown at once and what is left for a closer look, which is never a single item.
func fewAndRest[T any](list []T) (few, rest []T) {
	if len(list) <= fewPlaces+1 {
		return list, nil
	}
	return list[:fewPlaces], list[fewPlaces:]
}

// gapGroup is one thing that the plan could not see, in all the places where it could not.
type gapGroup struct {
	reason, remedy string
	places         []place
}

func groupGaps(gaps []plan.Gap, names *namer) []gapGroup {
	var groups []gapGroup
	for _, alike := range groupBy(gaps, func(gap plan.Gap) [2]string { return [2]string{gap.Reason, gap.Remedy} }) {
		group := gapGroup{reason: alike[0].Reason, remedy: alike[0].Remedy}
		for _, gap := range alike {
			where := names.place(resourceKey{gap.Unit, gap.Resource}, plan.Position{File: gap.File})
			// The file may be one that the change deletes.
			where.link = ""
			if gap.File == "" {
				where.unit = unitName(gap.Unit)
			}
			group.places = append(group.places, where)
		}
		groups = append(groups, group)
	}
	return groups
}

// where names each file, and what in it could not be seen.
func (g gapGroup) where() []phrase {
	var names []phrase
	for _, p := range g.places {
		name := p.line()
		isNamedByReason := strings.HasPrefix(g.reason, p.name+" ")
		switch {
		case name.isEmpty():
			name = p.title()
		case p.name != "" && !isNamedByReason:
			name = concat(name, own(" ("), p.title(), own(")"))
		case p.unit != "" && !strings.HasPrefix(p.position.File, p.unit):
			name = concat(name, own(" in "), code(p.unit))
		}
		names = append(names, name)
	}
	return names
}
