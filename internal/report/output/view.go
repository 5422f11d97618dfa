// Package output writes a plan as text, Markdown, JSON, SARIF or a Code Quality report, and reads the JSON
// back. A plan file may come from a fork, so every string in a plan is untrusted.
//
// Text and Markdown are two ways to write one view, which chooses, groups and words all that they say.
package output

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// view is a plan as a reviewer reads it, in order.
type view struct {
	verdict verdict
	gaps    []gapGroup
	unread  phrase
	// findings are in the open, and notices and preexisting ones are folded away.
	findings, notices, preexisting []findingGroup
	// advice is what to do next, or what was done.
	advice   []phrase
	blocks   []block
	requests []request
	quotas   []phrase
	// footprint says what the cost is of and what it leaves out, and basis what the plan rests on.
	footprint, basis []phrase
	releases         phrase
}

// newView groups what is alike, unless everything is to be listed by itself.
func newView(p *plan.Plan, everything bool) *view {
	names := newNamer(p)
	resources := shownResources(p)
	fresh, old := splitFindings(p.Findings)
	var reasons []plan.Finding
	if !p.IsLint() {
		fresh, old, reasons = liftReasons(resources, fresh, old)
	}
	v := &view{
		verdict:     judge(p),
		gaps:        groupGaps(p.Incomplete, names),
		unread:      unreadLine(p.Unread),
		preexisting: groupFindings(old, names, everything),
		advice:      advise(p, fresh),
		requests:    requestsOf(resources, names),
		releases:    releaseLine(p.Releases),
		basis:       slices.Concat(comparison(p), unexamined(p.Unexamined), workloadsChecked(p.Workloads), resolved(p.Resolved)),
	}
	v.findings = groupFindings(fresh, names, everything)
	if p.IsLint() {
		return v
	}
	v.findings, v.notices = setNoticesAside(v.findings)
	v.findings = append(v.findings, groupFindings(reasons, names, everything)...)
	v.blocks = blocksOf(resources, slices.Concat(fresh, reasons), names, everything)
	for i, group := range v.findings {
		inRow := func(b block) bool { return sameResources(b.rows[0].places, group.places) }
		v.findings[i].listedBelow = group.count != "" && !group.needsIDs && !group.waives() && slices.ContainsFunc(v.blocks, inRow)
	}
	v.quotas = quotaLines(p.Quotas)
	v.footprint = footprintLines(p)
	return v
}

// shownResources returns those that have something to show, the worst first.
func shownResources(p *plan.Plan) []*plan.Resource {
	var shown []*plan.Resource
	tones := map[*plan.Resource]tone{}
	lint := p.IsLint()
	for _, r := range p.Touched() {
		if lint {
			// A lint plans no creation, and its findings say what is blocked. That leaves the loops.
			r = &plan.Resource{ID: r.ID, Unit: r.Unit, Action: plan.NoAction, Outcome: plan.OK, Repeats: r.Repeats}
		}
		if !isIdle(r) {
			shown = append(shown, r)
			tones[r] = resourceTone(r)
		}
	}
	slices.SortStableFunc(shown, func(a, b *plan.Resource) int { return cmp.Compare(tones[b], tones[a]) })
	return shown
}

func isIdle(r *plan.Resource) bool {
	asBefore := r.Action == plan.NoAction && r.Outcome == plan.OK && !r.Adopted
	return asBefore && r.Prior != plan.PriorFallback && len(r.Changes)+len(r.AllCalls()) == 0
}

func resourceTone(r *plan.Resource) tone {
	if r.Blocked() || len(r.Repeats) > 0 {
		return danger
	}
	worst := calm
	if r.Outcome == plan.Waiting {
		worst = caution
	}
	for _, call := range r.AllCalls() {
		worst = max(worst, impactTone(call.Impact))
	}
	return worst
}

// impactTone keeps the warning sign for real disruption and the unknown. A regional control plane stays up while it restarts.
func impactTone(impact plan.Impact) tone {
	switch {
	case impact.Kind == plan.NoDisruption, impact.Kind == plan.ControlPlaneRestart && !impact.Outage:
		return calm
	case impact.Kind == plan.Deletion:
		return danger
	}
	return caution
}

func severityTone(severity plan.Severity) tone { return tone(max(severity.Rank()-1, 0)) }

func advise(p *plan.Plan, fresh []plan.Finding) []phrase {
	if foundNothing(p) {
		return []phrase{concat(own("Nothing here declares a cluster or a node pool. "), code("gkeplan units"), own(" shows what was read, and what was skipped."))}
	}
	if p.Deletions == nil {
		return nil
	}
	var advice []phrase
	label := code(p.Deletions.Label)
	if p.Deletions.AllowedBy != "" {
		advice = append(advice, concat(code(p.Deletions.AllowedBy), own(" allowed the deletions that were shown, with the label "), label, own(".")))
	}
	blocks := func(f plan.Finding) bool { return f.Rule == ruleid.Deletion && f.Severity != plan.Info }
	switch {
	case !slices.ContainsFunc(fresh, blocks):
		return advice
	case p.Deletions.AllowedBy != "":
		return append(advice, own("To allow the later ones too, remove the label and add it again."))
	}
	return []phrase{concat(strong("To allow the deletions shown here,"), own(" add the label "), label, own(" to this pull request."))}
}

// comparison says what the files were compared with.
func comparison(p *plan.Plan) []phrase {
	var base, state phrase
	if p.Base != "" {
		base = code(clip(p.Base, 200))
	}
	if merge := p.MergeBase; merge != nil {
		base = concat(base, own(" at the merge base "), code(clip(history.Short(merge.Commit), 200)))
		base = concat(base, own(unless(merge.Behind <= 0, ", "+plan.Plural(merge.Behind, "commit")+" ago")))
	}
	if live := p.Live; live != nil {
		state = concat(own("live state from "), code(clip(live.Source, 200)))
		age := cmp.Or(live.Age, live.TakenAt)
		if age != "" {
			state = concat(state, own(" (snapshot: "), code(clip(age, 60)), own(")"))
		}
	}
	if base == nil && state == nil {
		return nil
	}
	return []phrase{concat(own("compared with "), join(" and ", base, state))}
}

func unexamined(left plan.Unexamined) []phrase {
	parts := slices.Concat(some(left.Units, "unit"), some(left.Files, "manifest"), some(left.Resources, "resource"))
	if len(parts) == 0 {
		return nil
	}
	return []phrase{own("not examined, since the change does not reach them: " + strings.Join(parts, ", "))}
}

// some is a count with its noun as a list, which is empty for none.
func some(count int, noun string) []string {
	if count == 0 {
		return nil
	}
	return []string{plan.Plural(count, noun)}
}
