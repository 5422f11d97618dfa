package output

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// verdict is what a reviewer reads first. Its words hold nothing but our own text and numbers.
type verdict struct {
	tone     tone
	headline string
	// isQualified means that something was not read, so that the headline earns no green tick.
	isQualified bool
	// alarms are the reasons to look closer, worst first.
	alarms []string
	// notes are the other facts.
	notes []string
}

func (v *verdict) alarm(t tone, words ...string) {
	if len(words) > 0 {
		v.tone = max(v.tone, t)
		v.alarms = append(v.alarms, words...)
	}
}

func judge(p *plan.Plan) verdict {
	var v verdict
	if p.Failed {
		v.alarm(danger, "failed: some input could not be read")
	}
	if len(p.Incomplete) > 0 {
		v.alarm(caution, "incomplete: "+plan.Plural(len(p.Incomplete), "gap"))
	}
	if p.MustBeComplete && len(p.Incomplete) > 0 {
		v.tone = danger
	}
	fresh, old := splitFindings(p.Findings)
	for _, finding := range fresh {
		v.tone = max(v.tone, severityTone(finding.Severity))
	}
	problems := slices.Concat(some(countSeverity(fresh, plan.Error), "error"), some(countSeverity(fresh, plan.Warning), "warning"))
	if p.IsLint() {
		v.setHeadline(p, "GKE lint: ", problems, "no problems")
		v.notes = append(v.notes, plan.Plural(p.Checked, "resource")+" checked")
	} else {
		v.weighChange(p, problems)
	}
	v.notes = append(v.notes, some(len(old), "preexisting finding")...)
	return v
}

// setHeadline says that there is nothing to report only where all was seen.
func (v *verdict) setHeadline(p *plan.Plan, title string, counts []string, nothing string) {
	switch {
	case len(counts) > 0:
		v.headline = title + strings.Join(counts, ", ")
	case !isWhole(p):
		v.headline = title + "not everything could be checked"
	case foundNothing(p):
		v.headline, v.tone = title+"no GKE resource found", max(v.tone, caution)
	default:
		v.headline = title + nothing
	}
	if len(p.Unread) > 0 && isWhole(p) {
		v.headline, v.isQualified = v.headline+" in what was read", true
	}
}

func (v *verdict) weighChange(p *plan.Plan, problems []string) {
	resources := p.Touched()
	nothing := "no changes"
	if fresh, _ := splitFindings(p.Findings); countSeverity(fresh, plan.Error) > 0 {
		nothing = "no call to GKE, but something is wrong"
	}
	v.setHeadline(p, "GKE plan: ", countActions(resources), nothing)
	disrupted := countDisruptions(resources)
	v.alarm(caution, strandedAlarm(p.Findings)...)
	v.alarm(caution, disrupted.alarms()...)
	v.alarm(caution, problems...)
	if slices.ContainsFunc(resources, func(r *plan.Resource) bool { return resourceTone(r) > calm }) {
		v.tone = max(v.tone, caution)
	}
	switch {
	case disrupted.restarts > 0 && disrupted.outages == 0:
		v.notes = append(v.notes, disrupted.restartWords()+", with no outage")
	case v.tone == calm && p.HasChanges():
		v.notes = append(v.notes, "no disruption"+unless(!disrupted.expected, " expected"))
	}
	v.notes = append(v.notes, costVerdict(p)...)
}

func isWhole(p *plan.Plan) bool { return !p.Failed && len(p.Incomplete) == 0 }

// foundNothing reports whether a run that saw everything came upon no cluster and no pool.
func foundNothing(p *plan.Plan) bool {
	nothingRead := p.Checked == 0 && p.Unexamined == plan.Unexamined{}
	return nothingRead && isWhole(p) && len(p.Resources)+len(p.Findings) == 0
}

func countSeverity(findings []plan.Finding, severity plan.Severity) (count int) {
	for _, finding := range findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

// countActions counts each resource once, under what will really happen to it.
func countActions(resources []*plan.Resource) []string {
	counts := map[string]int{}
	for _, r := range resources {
		counts[category(r)]++
	}
	var parts []string
	for _, name := range []string{"to create", "to adopt", "to update", "to replace", "to delete", "to abandon",
		"edited with no call", "drifted", "looping", "waiting", "blocked"} {
		if counts[name] > 0 {
			parts = append(parts, plan.Number(float64(counts[name]))+" "+name)
		}
	}
	return parts
}

func category(r *plan.Resource) string {
	switch {
	case r.Blocked():
		return "blocked"
	case r.Outcome == plan.Waiting:
		return "waiting"
	case r.Adopted:
		return "to adopt"
	case r.Action == plan.NoAction && len(r.Repeats) > 0:
		return "looping"
	case r.OnlyDrift():
		return "drifted"
	case r.Action == plan.NoAction && len(r.Calls) > 0:
		return "to update"
	case r.Action == plan.Update && len(r.AllCalls()) == 0, r.Action == plan.NoAction && len(r.Changes) > 0:
		return "edited with no call"
	}
	return "to " + string(r.Action)
}
