package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// fewWorkloads is how many a row names.
const fewWorkloads = 3

// noteTied says on a resource's worst entry which workloads can run nowhere else.
func noteTied(r *plan.Resource, entries []entry) {
	var names []string
	for _, w := range r.Workloads {
		if w.Tied && !w.Guessed {
			names = append(names, clip(w.Name, 100))
		}
	}
	if len(names) == 0 {
		return
	}
	worst := 0
	for i, e := range entries {
		if e.effect.impact.Kind.WorseThan(entries[worst].effect.impact.Kind) {
			worst = i
		}
	}
	named := strings.Join(first(names, fewWorkloads), ", ") + unless(len(names) <= fewWorkloads, fmt.Sprintf(" and %d more", len(names)-fewWorkloads))
	caveat := plan.Plural(len(names), "workload") + " can run nowhere else: " + named
	entries[worst].effect.caveats = append(slices.Clip(entries[worst].effect.caveats), caveat)
}

// strandedAlarm counts the workloads that surely have no pool.
func strandedAlarm(findings []plan.Finding) []string {
	count := 0
	for _, finding := range findings {
		if finding.Rule == ruleid.WorkloadStranded && finding.Severity != plan.Info {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return []string{"strands " + plan.Plural(count, "workload")}
}

// workloadsChecked says how much is known of what runs on the clusters.
func workloadsChecked(count plan.WorkloadCount) []phrase {
	if count == (plan.WorkloadCount{}) {
		return nil
	}
	words := plan.Plural(count.Checked, "workload") + " checked"
	if count.Unread > 0 {
		words += ", not those of " + plan.Plural(count.Unread, "source") + " that could not be rendered"
	}
	if count.Unbound > 0 {
		words += unless(count.Unread > 0, ", not") + unless(count.Unread == 0, ", nor") + " those of " + plan.Plural(count.Unbound, "source") + " with no known cluster"
	}
	if count.Unread+count.Unbound == 0 {
		return []phrase{own(words)}
	}
	return []phrase{concat(own(words+" (see "), code("gkeplan units"), own(")"))}
}
