package simulate

import (
	"fmt"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Resource is one cluster or pool as a run goes along.
type Resource struct {
	*rulekit.Resource
	Schema *Schema
	Quirks Quirks
	// From and To are where the model holds it before and after. They differ only if it is replaced.
	From, To gke.Address
	// Parent is the cluster that a pool depends on, if the run holds it.
	Parent *Resource
	// Old and New are its declarations around the change, in the schema's terms. Each is nil where
	// there is none, or it cannot be seen.
	Old, New jsontree.Object
	// Forced means that its sync answers a denied edit by replacing it.
	Forced bool
	// Condition holds back every call. It starts with "only".
	Condition string
	// Withheld says why the controller does not get to see an edit, where no finding does.
	Withheld string
	// Caveats are added to the notes of the changes, by their fields.
	Caveats map[string]string

	attempts [rounds]*Attempt
	gaps     []plan.Gap
}

// NewResource returns a resource to which nothing happens yet.
func NewResource(unit, id string, schema *Schema) *Resource {
	return &Resource{Schema: schema, Resource: &rulekit.Resource{
		Resource: &plan.Resource{ID: id, Unit: unit, Action: plan.NoAction, Outcome: plan.OK},
	}}
}

// IsPool reports whether the resource is a node pool.
func (r *Resource) IsPool() bool { return r.Schema.Kind == gke.PoolKind }

// Noun is "pool" or "cluster".
func (r *Resource) Noun() string {
	if r.IsPool() {
		return "pool"
	}
	return "cluster"
}

// IsLive reports whether the prior state is what GKE returned.
func (r *Resource) IsLive() bool { return r.Prior == plan.PriorLive }

// IsModelled reports whether the prior state is the model's guess.
func (r *Resource) IsModelled() bool {
	return r.Prior == plan.PriorModel || r.Prior == plan.PriorFallback
}

// IsCreated reports whether the change asks for a new resource, in place of another or not.
func (r *Resource) IsCreated() bool { return r.Action == plan.Create || r.Action == plan.Replace }

// IsDestroyed reports whether the change asks for the resource to be deleted, to be replaced or not.
func (r *Resource) IsDestroyed() bool { return r.Action == plan.Delete || r.Action == plan.Replace }

// Report adds a finding, which the caller may refine until the next is added.
func (r *Resource) Report(rule ruleid.ID, field, format string, args ...any) *plan.Finding {
	r.Findings = append(r.Findings, plan.Finding{Rule: rule, Field: field, Message: fmt.Sprintf(format, args...)})
	return &r.Findings[len(r.Findings)-1]
}

// Gap records something that the plan cannot see of the resource.
func (r *Resource) Gap(file, reason, remedy string) {
	r.gaps = append(r.gaps, plan.Gap{Unit: r.Unit, Resource: r.ID, Position: plan.InFile(file), Reason: reason, Remedy: remedy})
}

// Shown writes a field's value for a message.
func (r *Resource) Shown(f *fieldengine.Field, value any) string {
	return jsontree.Format(r.disclose(f, value))
}

// disclose also hides what GKE holds in a field whose declared value is sensitive.
func (r *Resource) disclose(f *fieldengine.Field, value any) any {
	for _, declared := range []jsontree.Object{r.Old, r.New} {
		value = jsontree.ConcealLike(value, jsontree.Get(declared, f.Path))
	}
	return r.Schema.Disclose(f, value)
}

func (r *Resource) sent(round int) []plan.Call {
	if r.attempts[round] == nil {
		return nil
	}
	return r.attempts[round].Calls
}

// observe takes the resource's objects and its size from the model.
func (r *Resource) observe(before, after World) {
	old, next := before.Cluster(r.From), after.Cluster(r.To)
	if r.Action == plan.Create {
		old = nil
	}
	r.Before, r.After = old.Get(r.From), next.Get(r.To)
	if len(r.Calls) == 0 {
		return
	}
	r.Capacity = capacityOf(r.From, old, r.To, next)
}

func capacityOf(from gke.Address, before *gke.Cluster, to gke.Address, after *gke.Cluster) *plan.Capacity {
	if from != to {
		old, next := gke.CapacityOf(from, before, nil), gke.CapacityOf(to, nil, after)
		if old == nil || next == nil {
			return nil
		}
		return &plan.Capacity{Before: old.Before, After: next.After}
	}
	capacity := gke.CapacityOf(to, before, after)
	if to.Kind() == gke.ClusterKind && staysTheSame(capacity) {
		return nil
	}
	return capacity
}

func staysTheSame(capacity *plan.Capacity) bool {
	bothKnown := capacity != nil && capacity.Before != nil && capacity.After != nil
	return bothKnown && *capacity.Before == *capacity.After
}

// settleAction makes an update of whatever sends calls, or is edited and fails, and is nothing else.
func (r *Resource) settleAction() {
	if r.Action != plan.NoAction {
		return
	}
	isUpdate := len(r.Calls) > 0 || r.Traits.Reconciles && len(r.Then) > 0
	if r.Outcome != plan.OK {
		isUpdate = !r.Unedited && (isUpdate || len(r.Edits()) > 0)
	}
	if isUpdate {
		r.Action = plan.Update
	}
}
