package migrate

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// purpose is why a resource needs more than one merge.
type purpose int

const (
	swapping  purpose = iota // a pool gives way to a new one
	deleting                 // it is protected, and is to go
	rehoming                 // its manifest gives way to another, and it is to keep running
	preceding                // its control plane must be upgraded before its pools
)

// Task is one resource whose edit takes more than one merge.
type Task struct {
	// Resource is what the change as it stands does to it.
	Resource *plan.Resource
	// Reason says why it must be done by hand.
	Reason string

	purpose purpose
	// old is its declaration at the base, and wanted that at the head.
	old, wanted key
	// field is the one that protects it.
	field string
	// files hold its edits.
	files []string
	// newName is that of the new pool in GKE, once it is known.
	newName string
	// moved holds the workloads that are pointed at the new pool.
	moved []string
}

// taskError is a failure that concerns one task.
type taskError struct {
	task *Task
	error
}

func (t *Task) failed(err error) error {
	if err == nil {
		return nil
	}
	return &taskError{t, err}
}

func keyOf(r *plan.Resource) key { return key{r.Unit, r.ID} }

// findTasks reads the plan of the change with every rule at its own severity, since a rule that is off saves no merge.
func (m *migrator) findTasks(pair *source.Pair, cfg *config.Config) ([]*Task, error) {
	p, err := run.Pair(m.ctx, pair, unsoftened(cfg), m.options)
	if err != nil {
		return nil, err
	}
	var tasks []*Task
	for _, r := range slices.Concat(p.Resources, onlyMoved(p)) {
		for _, task := range tasksOf(p, r) {
			task.Resource, task.old = r, keyOf(r)
			if task.wanted == (key{}) {
				task.wanted = task.old
			}
			task.files = m.filesOf(r)
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

// onlyMoved returns the objects that pass to another unit unedited, which a plan does not list.
func onlyMoved(p *plan.Plan) []*plan.Resource {
	var moved []*plan.Resource
	for _, f := range p.Findings {
		isListed := slices.ContainsFunc(p.Resources, func(r *plan.Resource) bool { return keyOf(r) == key{f.Unit, f.Resource} })
		if f.Rule == ruleid.MovedBetweenUnits && !isListed {
			moved = append(moved, &plan.Resource{ID: f.Resource, Unit: f.Unit, Position: f.Position, Action: plan.NoAction})
		}
	}
	return moved
}

func unsoftened(cfg *config.Config) *config.Config {
	copied := *cfg
	copied.Severities = nil
	return copied.AsMerged()
}

// filesOf returns the files that hold a resource's edits.
func (m *migrator) filesOf(r *plan.Resource) []string {
	var names []string
	for _, change := range r.Changes {
		names = append(names, m.pair.Name(change.File))
	}
	if len(names) == 0 {
		names = append(names, m.pair.Name(r.File))
	}
	return names
}

func tasksOf(p *plan.Plan, r *plan.Resource) []*Task {
	others := func(action plan.Action, matches func(plan.Target) bool) []*plan.Resource {
		return slices.DeleteFunc(slices.Clone(p.Resources), func(other *plan.Resource) bool { return other.Action != action || !matches(other.Target) })
	}
	isPool := r.Target.Pool != ""
	isSibling := func(target plan.Target) bool { return target.Pool != "" && clusterOf(target) == clusterOf(r.Target) }
	isCluster := func(target plan.Target) bool { return target == clusterOf(r.Target) }
	goesWithCluster := isPool && len(others(plan.Replace, isCluster))+len(others(plan.Delete, isCluster)) > 0
	heir := heirOf(p, r)
	refusal := findingOf(p, r, ruleid.DestroyRefused)

	var tasks []*Task
	switch {
	case heir != nil && isObject(r.ID):
		return []*Task{{purpose: rehoming, wanted: keyOf(heir)}}
	case heir != nil:
		return nil // a moved block fixes it in one merge
	case findingOf(p, r, ruleid.MovedBetweenUnits) != nil:
		tasks = append(tasks, &Task{purpose: rehoming})
	case !isPool && racesItsPools(p, r):
		tasks = append(tasks, &Task{purpose: preceding})
	case !isPool || goesWithCluster:
	case r.Action == plan.Replace, findingOf(p, r, ruleid.ImmutableField, ruleid.ImmutableInGKE) != nil:
		tasks = append(tasks, &Task{purpose: swapping})
	case r.Action == plan.Delete:
		added, removed := others(plan.Create, isSibling), others(plan.Delete, isSibling)
		if len(added) == 1 && len(removed) == 1 && added[0].Unit == r.Unit {
			tasks = append(tasks, &Task{purpose: swapping, wanted: keyOf(added[0])})
		}
	}
	isMeantToGo := r.Action == plan.Delete || r.Action == plan.Replace && len(tasks) > 0
	if refusal != nil && isMeantToGo && unprotected[refusal.Field] != nil {
		tasks = append(tasks, &Task{purpose: deleting, field: refusal.Field})
	}
	return tasks
}

// heirOf returns the new declaration of what another's removal would delete, or nil.
func heirOf(p *plan.Plan, r *plan.Resource) *plan.Resource {
	if r.Action != plan.Delete {
		return nil
	}
	for _, other := range p.Resources {
		// Two units that do not say their projects may well have different ones.
		isSame := other.Target == r.Target && (other.Unit == r.Unit || gke.Address(r.Target).Complete())
		if isSame && (other.Action == plan.Create || other.Adopted) {
			return other
		}
	}
	return nil
}

func racesItsPools(p *plan.Plan, cluster *plan.Resource) bool {
	return slices.ContainsFunc(p.Resources, func(r *plan.Resource) bool {
		return r.Unit == cluster.Unit && clusterOf(r.Target) == cluster.Target && findingOf(p, r, ruleid.UpgradeRace) != nil
	})
}

// findingOf returns a resource's first new finding of one of some rules, or nil.
func findingOf(p *plan.Plan, r *plan.Resource, rules ...ruleid.ID) *plan.Finding {
	for i, f := range p.Findings {
		if f.Unit == r.Unit && f.Resource == r.ID && !f.Preexisting && slices.Contains(rules, f.Rule) {
			return &p.Findings[i]
		}
	}
	return nil
}

func clusterOf(target plan.Target) plan.Target {
	target.Pool = ""
	return target
}
