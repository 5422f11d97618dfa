package run

import (
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tree/history"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// The base may hold an edit that was denied, so that what runs is as an earlier commit has it. History tells:
// each edit of a resource's files is planned in turn, against the last that could be applied.

// historyLimit is how many edits are looked back through.
const historyLimit = 10

// denials are the rules that say that an edit cannot be applied to what the base describes.
var denials = []ruleid.ID{ruleid.ImmutableField, ruleid.ImmutableInGKE, ruleid.DestroyRefused, ruleid.RefusedTransition}

// resourceKey names a resource in any plan of the same files.
type resourceKey struct{ unit, id string }

func (k resourceKey) owns(f plan.Finding) bool { return f.Unit == k.unit && f.Resource == k.id }

func (k resourceKey) in(p *plan.Plan) int {
	return slices.IndexFunc(p.Resources, func(r *plan.Resource) bool { return r.Unit == k.unit && r.ID == k.id })
}

func isDenial(f plan.Finding) bool {
	return !f.Preexisting && f.Severity == plan.Error && slices.Contains(denials, f.Rule)
}

// isDeniedIn reports whether a plan's edit of the resource does not take effect.
func (k resourceKey) isDeniedIn(p *plan.Plan) bool {
	index := k.in(p)
	if index < 0 {
		return false
	}
	r := p.Resources[index]
	isRefused := slices.ContainsFunc(p.Findings, func(f plan.Finding) bool { return k.owns(f) && isDenial(f) })
	return (r.Action == plan.Update || r.Action == plan.Replace) && (r.Blocked() || isRefused)
}

// adjuster applies the config to a finding. It returns none if the rule is off.
type adjuster func(plan.Finding) []plan.Finding

// lookBack is one search of the history.
type lookBack struct {
	*job
	live   *gke.Live
	adjust adjuster
	// plans holds those that were made, by their two commits. One is nil if it could not be made.
	plans map[[2]string]*plan.Plan
}

// replanDenied plans each denied edit again, against the last state that could be applied.
func (l *lookBack) replanDenied(result *plan.Plan) {
	past := history.Repository(l.pair.Root)
	for _, r := range deniedResources(result) {
		key := resourceKey{r.Unit, r.ID}
		states, err := past.StatesOf(l.pair.Context(), l.pair.BaseCommit, l.filesOf(r), historyLimit)
		if err != nil || len(states.Commits) == 0 {
			continue // the denial stands
		}
		states.Commits[len(states.Commits)-1] = l.pair.BaseCommit
		if !l.cures(key, states.Commits, result) && states.IsCut {
			noteShallowClone(key, result)
		}
	}
}

// deniedResources returns those with a denial, and the pools that one in their cluster holds up.
func deniedResources(result *plan.Plan) (denied []*plan.Resource) {
	var clusters []plan.Target
	clusterOf := func(r *plan.Resource) plan.Target {
		return plan.Target{Project: r.Target.Project, Location: r.Target.Location, Cluster: r.Target.Cluster}
	}
	for _, finding := range result.Findings {
		if !isDenial(finding) {
			continue
		}
		if index := (resourceKey{finding.Unit, finding.Resource}).in(result); index >= 0 {
			clusters = append(clusters, clusterOf(result.Resources[index]))
		}
	}
	for _, r := range result.Resources {
		if r.Prior != plan.PriorState && slices.Contains(clusters, clusterOf(r)) && (resourceKey{r.Unit, r.ID}).isDeniedIn(result) {
			denied = append(denied, r)
		}
	}
	return denied
}

// filesOf lists where a resource's edited values are written, and the other files of its unit that the change edits.
func (in *job) filesOf(r *plan.Resource) []string {
	files := []string{in.pair.Name(r.File)}
	for _, change := range r.Changes {
		files = append(files, in.pair.Name(change.File))
	}
	for _, deployed := range in.change.Units {
		if deployed.Name != r.Unit || deployed.Unit == nil {
			continue
		}
		inputs := slices.Concat(deployed.Unit.Inputs, deployed.Unit.Result().Inputs)
		for _, name := range in.pair.Changes() {
			if slices.ContainsFunc(inputs, func(input string) bool { return source.Within(name, input) }) {
				files = append(files, name)
			}
		}
	}
	return slices.DeleteFunc(files, func(name string) bool { return name == "" || name == "." })
}

// cures puts another account of a resource into the plan, if its edit is denied only because the base is.
func (l *lookBack) cures(key resourceKey, commits []string, result *plan.Plan) bool {
	applied, firstDenied, stoppedHalfway := commits[0], "", false
	for _, commit := range commits[1:] {
		step := l.planFor(key, applied, commit)
		switch {
		case step == nil || !key.isDeniedIn(step):
			applied, firstDenied, stoppedHalfway = commit, "", false
			continue
		case firstDenied == "":
			firstDenied = commit
		}
		stoppedHalfway = stoppedHalfway || len(step.Resources[key.in(step)].Calls) > 0
	}
	if firstDenied == "" {
		return false
	}
	again := l.planFor(key, applied, "")
	if again == nil || key.isDeniedIn(again) {
		return false
	}
	takeAccount(key, result, again)
	result.Findings = append(result.Findings, l.adjust(undone(result.Resources[key.in(result)], applied, firstDenied, stoppedHalfway))...)
	return true
}

// planFor returns nil unless all of the resource's unit could be seen. An empty head is the change's own.
func (l *lookBack) planFor(key resourceKey, base, head string) *plan.Plan {
	made, isMade := l.plans[[2]string{base, head}]
	if !isMade {
		made = l.between(base, head, true, l.live)
		l.plans[[2]string{base, head}] = made
	}
	if made == nil || slices.ContainsFunc(made.Incomplete, func(gap plan.Gap) bool { return gap.Unit == key.unit }) {
		return nil
	}
	return made
}

// between plans the same paths between two other revisions, as evidence. It returns nil if that fails.
func (in *job) between(base, head string, short bool, live *gke.Live) *plan.Plan {
	pair, err := in.pair.AtCommits(base, head)
	if err != nil {
		return nil
	}
	if head != "" {
		live = nil // it is of today
	}
	options := Options{Dir: in.Dir, Short: short && live == nil, Fetch: in.Fetch, Settings: in.Settings, Now: in.Now}
	earlier, err := read(pair, in.config, options)
	if err != nil {
		return nil
	}
	earlier.isEvidence = true
	result, err := earlier.plan(live)
	if err != nil || result.Failed {
		return nil
	}
	return result
}

func undone(r *plan.Resource, applied, denied string, stoppedHalfway bool) plan.Finding {
	finding := plan.Finding{Rule: ruleid.DeniedEditUndone, Severity: plan.Info, Unit: r.Unit, Resource: r.ID, Position: r.Position,
		Message: fmt.Sprintf("the edit in commit %s could not be applied, so this is planned against %s, the last state that could",
			history.Short(denied), history.Short(applied))}
	if stoppedHalfway {
		finding.Severity = plan.Warning
		finding.Message += "; that attempt may have sent some of its calls, which this plan does not undo"
	}
	return finding
}

// takeAccount replaces what a plan says of a resource by what another says. Its edits stay in view.
func takeAccount(key resourceKey, result, again *plan.Plan) {
	index := key.in(result)
	denied := result.Resources[index]
	cured := &plan.Resource{ID: denied.ID, Unit: denied.Unit, Position: denied.Position, Target: denied.Target, Prior: denied.Prior,
		Action: plan.NoAction, Outcome: plan.OK, Calls: []plan.Call{}, Repeats: []plan.Call{}}
	if found := key.in(again); found >= 0 {
		cured = again.Resources[found]
	}
	cured.Unedited = denied.Unedited
	for _, edit := range denied.Changes {
		isShown := slices.ContainsFunc(cured.Changes, func(change plan.Change) bool { return change.Field == edit.Field })
		if !isShown {
			cured.Changes = append(cured.Changes, plan.Change{Field: edit.Field, Position: edit.Position, Before: edit.Before, After: edit.After,
				Note: "nothing is sent: it undoes an edit that was never applied"})
		}
	}
	result.Resources[index] = cured
	result.Findings = slices.DeleteFunc(result.Findings, key.owns)
	for _, finding := range again.Findings {
		if key.owns(finding) {
			result.Findings = append(result.Findings, finding)
		}
	}
}

func noteShallowClone(key resourceKey, result *plan.Plan) {
	for n, finding := range result.Findings {
		if key.owns(finding) && isDenial(finding) {
			result.Findings[n].Remedy += " This clone is shallow, so gkeplan could not look whether the edit undoes one that was denied: " +
				"fetch more history (git fetch --unshallow, fetch-depth in actions/checkout, or GIT_DEPTH in GitLab CI)."
		}
	}
}
