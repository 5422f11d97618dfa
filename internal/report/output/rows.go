package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
)

// block is the rows that are about the same resources.
type block struct {
	// symbol is how text marks the action.
	symbol string
	// count is set for several resources.
	count string
	nodes string
	rows  []row
}

// row is one distinct change.
type row struct {
	places []place
	lines  []phrase
	// oddness is set for a change that a few resources make differently from many others.
	oddness string

	tone    tone
	impact  string
	caveats []string
	cost    plan.Range
	// unpriced means that cost leaves something out.
	unpriced bool
}

func (b block) tone() (worst tone) {
	for _, r := range b.rows {
		worst = max(worst, r.tone)
	}
	return worst
}

func blocksOf(resources []*plan.Resource, findings []plan.Finding, names *namer, everything bool) []block {
	entries := slices.Concat(parallel.Map(resources, func(r *plan.Resource) []entry {
		own := entriesOf(r, everything)
		if r.Blocked() {
			markBlocked(own, findings)
		}
		return own
	})...)
	pointAtFindings(entries, findings)
	var groups [][]entry
	if everything {
		groups = slices.Collect(slices.Chunk(entries, 1))
	} else {
		groups = groupEntries(entries)
	}
	largest := map[string]int{}
	for _, group := range groups {
		largest[group[0].subject] = max(largest[group[0].subject], len(group))
	}
	var blocks []block
	for _, alike := range groupBy(groups, resourcesOf) {
		b := block{symbol: symbol(alike[0][0].resource), nodes: nodesOf(alike[0])}
		slices.SortStableFunc(alike, func(a, b []entry) int { return cmp.Compare(b[0].weight(), a[0].weight()) })
		for _, group := range alike {
			b.rows = append(b.rows, newRow(group, largest[group[0].subject], b.nodes != "", names))
		}
		if len(alike[0]) > 1 {
			b.count = names.count(b.rows[0].places)
		}
		blocks = append(blocks, b)
	}
	slices.SortStableFunc(blocks, func(a, b block) int {
		return cmp.Or(cmp.Compare(b.tone(), a.tone()), cmp.Compare(len(b.rows[0].places), len(a.rows[0].places)))
	})
	return blocks
}

// pointAtFindings keeps a change whose call is harmless, and which gives a warning all the same, from reading as safe.
func pointAtFindings(entries []entry, findings []plan.Finding) {
	worst := map[resourceKey]map[string]plan.Severity{}
	for _, f := range slices.Backward(findings) {
		key := resourceKey{f.Unit, f.Resource}
		if worst[key] == nil {
			worst[key] = map[string]plan.Severity{}
		}
		worst[key][f.Field] = f.Severity
	}
	for i, e := range entries {
		severity := worst[keyOf(e.resource)][e.field]
		if e.field != "" && e.effect.tone == calm && severityTone(severity) > calm {
			entries[i].effect.caveats = append(e.effect.caveats, "but see the "+string(severity)+" above")
		}
	}
}

// weight puts what happens to a whole resource first, and then the worst.
func (e entry) weight() tone {
	if e.whole {
		return danger + 1
	}
	return e.effect.tone
}

func resourcesOf(group []entry) string {
	var text strings.Builder
	for _, e := range group {
		text.WriteString(e.resource.Unit + "\x00" + e.resource.ID + "\x00")
	}
	return text.String()
}

// How many variants of one change get rows of their own, before the rare ones share a row.
const (
	maxFieldVariants = 4
	maxWholeVariants = 20
)

// groupEntries puts the same change with the same effect together. Where a field has many variants, those
// that end in the same value are one, and if that leaves many, so are all the rare ones.
func groupEntries(entries []entry) [][]entry {
	exactly := func(e entry) string { return join("\n", e.lines...).String() }
	byResult := func(e entry) string {
		if e.value == nil {
			return exactly(e)
		}
		return e.value.after
	}
	var groups [][]entry
	for _, related := range groupBy(entries, entry.likeness) {
		most := maxFieldVariants
		if related[0].whole {
			most = maxWholeVariants
		}
		variants := groupBy(related, exactly)
		if len(variants) > most {
			variants = groupBy(related, byResult)
		}
		if len(variants) > most {
			variants = mergeRare(variants, len(related)/maxFieldVariants)
		}
		groups = append(groups, variants...)
	}
	return groups
}

// likeness is the same for entries about one subject whose effects differ only in their numbers of nodes.
func (e entry) likeness() string {
	words := nodeCount().ReplaceAllString(e.effect.words, "")
	return strings.Join(slices.Concat([]string{e.subject, words, strconv.Itoa(int(e.effect.tone))}, e.effect.caveats), "\x00")
}

func mergeRare(variants [][]entry, common int) (merged [][]entry) {
	var rare []entry
	for _, variant := range variants {
		if len(variant) > max(common, 1) {
			merged = append(merged, variant)
		} else {
			rare = append(rare, variant...)
		}
	}
	if len(rare) == 0 {
		return merged
	}
	return append(merged, rare)
}

// oddRatio is how many resources must do one thing for each that does another, for that one to be odd.
const oddRatio = 4

// newRow takes the size of the largest group with the same subject, and whether the block shows the nodes.
func newRow(group []entry, largest int, showsNodes bool, names *namer) row {
	first := group[0]
	r := row{lines: first.lines, tone: first.effect.tone, impact: totalImpact(group, showsNodes), caveats: first.effect.caveats}
	varies := slices.ContainsFunc(group, func(e entry) bool { return !slices.EqualFunc(e.lines, first.lines, slices.Equal) })
	for _, e := range group {
		where := names.place(keyOf(e.resource), e.position)
		if varies {
			where.detail = e.detail()
		}
		r.places = append(r.places, where)
		r.cost, r.unpriced = r.cost.Plus(e.cost), r.unpriced || e.unpriced
	}
	if varies {
		r.lines = []phrase{summarise(group)}
	}
	if !first.whole && len(group)*oddRatio <= largest {
		r.oddness = fmt.Sprintf("unlike %d others", largest)
	}
	return r
}

func (e entry) detail() phrase {
	if e.value == nil {
		return join("; ", e.lines...)
	}
	before, after := clipDifferently(e.value.before, e.value.after)
	return concat(valueWords(before), own(" → "), valueWords(after))
}

// summarise is the one line of entries that differ.
func summarise(group []entry) phrase {
	var before, after []string
	for _, e := range group {
		if e.value == nil {
			return concat(code(strings.TrimPrefix(e.subject, "spec.")), own(", differently in each"))
		}
		before, after = append(before, e.value.before), append(after, e.value.after)
	}
	return concat(field(group[0].subject), own(": "), spread(before), own(" → "), spread(after))
}

// spread is one value, the range of several numbers, or the count of several values.
func spread(values []string) phrase {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	if len(distinct) == 1 {
		return valueWords(clip(distinct[0], longValue))
	}
	var numbers []float64
	for _, value := range distinct {
		number, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return own(plan.Plural(len(distinct), "value"))
		}
		numbers = append(numbers, number)
	}
	return own(plan.Span(slices.Min(numbers), slices.Max(numbers)))
}

// totalImpact is the effect's words with the nodes of all the entries. Where all the nodes shown are recreated, it has no number.
func totalImpact(group []entry, showsNodes bool) string {
	first := group[0].effect
	var total nodeTotal
	allShown := showsNodes && first.impact.Kind == plan.NodesRecreated
	for _, e := range group {
		total = total.plus(totalOf(e.effect.impact))
		size := e.resource.Capacity
		allShown = allShown && size.Before != nil && size.Before.Max == e.effect.impact.Nodes
	}
	switch {
	case allShown:
		return nodeCount().ReplaceAllString(first.words, "the nodes")
	case total.most == 0:
		return first.words
	}
	return nodeCount().ReplaceAllString(first.words, total.words())
}

// nodesOf is the size of the entries' resources, as "3–15 → 3–18" where it changes. It is empty unless all are known.
func nodesOf(group []entry) string {
	var before, after []plan.Size
	for _, e := range group {
		size := e.resource.Capacity
		if size == nil || leavesPoolsAlone(e.resource) {
			return ""
		}
		if size.Before != nil {
			before = append(before, *size.Before)
		}
		if size.After != nil {
			after = append(after, *size.After)
		}
	}
	ends := slices.Compact(nonEmpty(totalSize(before), totalSize(after)))
	return strings.Join(ends, " → ")
}

// leavesPoolsAlone reports whether a cluster is updated in a way that its nodes have no part in.
func leavesPoolsAlone(r *plan.Resource) bool {
	updatesCluster := r.Action == plan.Update && r.Target.Cluster != "" && r.Target.Pool == ""
	resizes := r.Footprint != nil && r.Footprint.Differ()
	return updatesCluster && !resizes && !r.Disruption().WorseThan(plan.ControlPlaneRestart)
}

func totalSize(sizes []plan.Size) string {
	if len(sizes) == 0 {
		return ""
	}
	var floor, ceiling, start int
	for _, size := range sizes {
		floor, ceiling, start = floor+size.Min, ceiling+size.Max, start+size.Min
		if size.StartsWith != nil {
			start += *size.StartsWith - size.Min
		}
	}
	return plan.Span(float64(floor), float64(ceiling)) + unless(start == floor, fmt.Sprintf(" (%d at first)", start))
}

func symbol(r *plan.Resource) string {
	switch {
	case r.Blocked():
		return "✗"
	case r.Adopted:
		return "="
	case r.Action == plan.Create:
		return "+"
	case r.Action == plan.Delete, r.Action == plan.Abandon:
		return "-"
	case r.Action == plan.Replace:
		return "-/+"
	}
	return "~"
}
