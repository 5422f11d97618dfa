package migrate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

func oldName(t *Task) string {
	return cmp.Or(t.Resource.Target.Pool, t.Resource.Target.Cluster, t.Resource.ID)
}

func newName(t *Task) string { return cmp.Or(t.newName, "{generated}") }

func distinctNames(tasks []*Task, name func(*Task) string) []string {
	var names []string
	for _, t := range tasks {
		if !slices.Contains(names, name(t)) {
			names = append(names, name(t))
		}
	}
	return names
}

func namesOf(tasks []*Task, name func(*Task) string) string {
	return strings.Join(distinctNames(tasks, name), ", ")
}

func poolsNamed(tasks []*Task, name func(*Task) string) string {
	if len(distinctNames(tasks, name)) > 1 {
		return "the pools " + namesOf(tasks, name)
	}
	return "the pool " + namesOf(tasks, name)
}

// readme gathers paragraphs.
type readme struct{ paragraphs []string }

func (r *readme) say(format string, args ...any) {
	r.paragraphs = append(r.paragraphs, fmt.Sprintf(format, args...))
}

func (r *readme) list(items []string) { r.say("- %s", strings.Join(items, "\n- ")) }

// Readme says how to go through the steps.
func (m *Migration) Readme() []byte {
	r := &readme{}
	r.say("# Migration")
	if len(m.Steps) > 0 {
		r.say("Apply each patch with `git apply`, on top of the one before, and merge it as a pull request of its own. " +
			"Each has been planned, and passes with no workload stranded. Workloads that this repository does not declare were not checked.")
	}
	for i, step := range m.Steps {
		r.say("## %d. %s", i+1, output.Prose(step.Title))
		r.step(step, m.patched)
	}
	for _, t := range m.ByHand {
		r.byHand(t)
	}
	var unseen []string
	for _, omission := range m.Omitted {
		unseen = append(unseen, output.Code(omission.File)+" is in no patch: "+output.Prose(omission.Reason)+".")
	}
	for _, gap := range m.Direct.Incomplete {
		unseen = append(unseen, "Not planned: "+output.Prose(output.Gap(gap)))
	}
	if len(unseen) > 0 && len(m.Steps) > 0 {
		r.say("## Left out")
		r.list(unseen)
	}
	return []byte(strings.Join(r.paragraphs, "\n\n") + "\n")
}

const (
	waitForPool   = "wait until the new pool is `RUNNING` and its nodes are `Ready`"
	drainWarning  = "A drain waits for disruption budgets, and loses what is in `emptyDir` volumes."
	revertRemoval = "Once it is merged the old nodes are gone. Reverting it makes a new pool of the old name."
)

func (r *readme) step(step *Step, tasks []*Task) {
	swaps := slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return t.purpose != swapping })
	patch := output.Code(step.File)
	switch step.stage {
	case unprotecting:
		r.say("Merge %s, and wait until it has been applied: Terraform reads the protection from its state. To go back, revert it.", patch)
	case abandoning:
		r.say("Merge %s, and wait until `kubectl get -o yaml` shows the annotation on each object. To go back, revert it.", patch)
	case upgrading:
		r.say("Merge %s, and wait until `gcloud container clusters describe` shows the new `currentMasterVersion` and the status `RUNNING`. "+
			"Reverting it does not take the control plane back.", patch)
	case adding:
		r.say("Merge %s, and %s:", patch, waitForPool)
		r.commands(swaps, func(t *Task) string { return "kubectl get nodes -l " + selector(t.newName, "NEW_POOL") })
		r.whileBothRun(step.Plan)
		r.say("To go back, drain the new pool, revert the patch, and allow that deletion.")
	case moving:
		r.say("Merge %s, and wait until the workloads have rolled out. It edits the selectors in %s. To go back, revert it.", patch, movedFiles(swaps))
	case changing:
		r.say("Merge %s, and wait until it has been applied.", patch)
	case removing:
		r.say("First empty the old pool. If it autoscales, GKE may add nodes to it meanwhile, so look again before you merge. " + drainWarning)
		r.commands(swaps, drainCommands)
		r.say("When no Pod is `Pending`, merge %s. Until then, `kubectl uncordon` takes the old nodes back into use. %s", patch, revertRemoval)
	case restoring:
		r.say("Wait until the old sync has let go of each object, and the new one has it. Then merge %s.", patch)
	}
	r.consequences(step)
}

func movedFiles(tasks []*Task) string {
	var files []string
	for _, t := range tasks {
		for _, file := range t.moved {
			files = append(files, output.Code(file))
		}
	}
	slices.Sort(files)
	return strings.Join(slices.Compact(files), ", ")
}

// consequences tells what a step deletes or leaves running, and what its plan warns of.
func (r *readme) consequences(step *Step) {
	var notes []string
	for _, entry := range step.allowed {
		notes = append(notes, "It deletes "+output.Code(entry)+", and adds that to `allowDelete`. Take the entry out once it has been applied.")
	}
	for _, resource := range step.Plan.Resources {
		if resource.Action == plan.Abandon && step.stage == removing {
			notes = append(notes, output.Code(resource.ID)+" is abandoned, so it runs on until you delete it with `gcloud`.")
		}
	}
	for _, f := range step.Plan.Findings {
		if f.Severity == plan.Warning && !f.Preexisting {
			notes = append(notes, "Warning: "+output.Prose(output.Sentence(f)))
		}
	}
	if len(notes) > 0 {
		r.list(slices.Compact(notes))
	}
}

var nameInGKE = lazyregexp.New(`^[a-z0-9-]+$`)

// selector selects a pool's nodes. A name that is not known, or that a shell might act on, gives way to a placeholder.
func selector(pool, placeholder string) string {
	if !nameInGKE().MatchString(pool) {
		pool = placeholder
	}
	return poolLabel + "=" + pool
}

func drainCommands(t *Task) string {
	nodes := selector(oldName(t), "OLD_POOL")
	return "kubectl cordon -l " + nodes + "\nkubectl drain -l " + nodes + " --ignore-daemonsets --delete-emptydir-data"
}

func (r *readme) commands(tasks []*Task, of func(*Task) string) {
	r.say("```sh\n%s\n```", strings.Join(distinctNames(tasks, func(t *Task) string {
		where := t.Resource.Target
		return "# on " + output.Line(where.Cluster+" in "+where.Location+" of "+where.Project) + "\n" + of(t)
	}), "\n"))
}

func (r *readme) whileBothRun(p *plan.Plan) {
	cost := "The new pool has no known price."
	if extra, isPriced := p.CostDifference(); isPriced && extra.Max > 0 {
		cost = "Cost: $" + plan.Span(math.Round(extra.Min), math.Round(extra.Max)) + " a month more than today."
		if unpriced := p.Unpriced(); len(unpriced) > 0 {
			cost += " That leaves out " + output.Prose(strings.Join(unpriced, "; ")) + "."
		}
	}
	lines := []string{cost}
	for _, line := range output.QuotaLines(p.Quotas) {
		lines = append(lines, "Quota: "+line+".")
	}
	r.say("While both pools run:")
	r.list(append(lines, "Each new node takes an address, and a block of the Pod range."))
}

func (r *readme) byHand(t *Task) {
	r.say("## By hand: %s", output.Code(t.Resource.ID))
	r.say("No patch could be written for it: %s. Each of these is a pull request of its own, which `gkeplan plan` will check.", output.Prose(t.Reason))
	switch t.purpose {
	case deleting:
		r.say("1. Set %s to %s and change nothing else. Wait until that has been applied. To go back, revert it.\n"+
			"2. Remove the resource, and add %s to `allowDelete`.", output.Code(t.field), output.Code(fmt.Sprint(unprotected[t.field])), output.Code(t.Resource.ID))
	case rehoming:
		r.say("1. Annotate the object, where it is now, with `%s: abandon`. Wait until `kubectl get -o yaml` shows that.\n"+
			"2. Move it, with the annotation.\n3. Once the old sync has let go of it, take the annotation off.", deletionPolicy)
	case preceding:
		r.say("1. Raise `minMasterVersion` alone. Wait until the cluster is `RUNNING` at that version. That cannot be reverted.\n2. Raise the pools' versions.")
	case swapping:
		r.swapByHand(t)
	}
}

func (r *readme) swapByHand(t *Task) {
	var edits []string
	for _, change := range t.Resource.Changes {
		edits = append(edits, output.Code(change.Field+" = "+jsontree.Format(change.After)))
	}
	values := strings.TrimSuffix("the wanted values: "+strings.Join(edits, ", "), ": ")
	name, selectorOf := output.Code(oldName(t)), output.Code(selector(oldName(t), "OLD_POOL"))
	r.say("1. Leave %s as it is at the base. Beside it, add a pool of another name with %s. In a list, add it at the end. Then %s. "+
		"Both pools are billed and count against quota, and this step's plan gives the figures.\n"+
		"2. Point each workload that selects %s at the new pool, and wait until they have rolled out.\n"+
		"3. Empty the old pool with the commands below. When no Pod is `Pending`, remove it, and add %s to `allowDelete`.",
		name, values, waitForPool, selectorOf, output.Code(t.Resource.ID))
	r.commands([]*Task{t}, drainCommands)
	r.say("%s To go back before the last step, uncordon the old nodes and revert the others. After it, the old nodes are gone.", drainWarning)
}
