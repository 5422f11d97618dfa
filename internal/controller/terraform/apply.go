package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
)

// apply is one run of terraform apply against the model of GKE.
type apply struct {
	*simulate.Run
	// instances lists the clusters first.
	instances []*instance
	// halted holds the instances with which, and with whose pools, Terraform does no more.
	halted map[*instance]bool
}

// perform takes the steps in Terraform's order: what depends on a cluster goes before it and comes after it.
func perform(run *simulate.Run, instances []*instance) *apply {
	a := &apply{Run: run, instances: instances, halted: map[*instance]bool{}}
	for _, i := range instances {
		if i.Outcome == plan.Rejected {
			a.halted[i], a.halted[cmp.Or(i.cluster, i)] = true, true
		}
	}
	a.destroyAll(false)
	for _, i := range instances {
		if i.Action == plan.Update && !a.waits(i) {
			a.update(i)
		} else if i.IsCreated() && !a.waits(i) {
			a.create(i)
		}
	}
	a.destroyAll(true)
	for _, i := range instances {
		i.attempt.Failed = i.Outcome != plan.OK
	}
	return a
}

func (a *apply) destroyAll(createdFirst bool) {
	for _, pools := range []bool{true, false} {
		for _, i := range a.instances {
			isDue := i.IsDestroyed() && i.IsPool() == pools && i.createFirst == createdFirst
			if isDue && !a.waits(i) {
				a.destroy(i)
			}
		}
	}
}

// waits reports whether an earlier failure keeps Terraform from an instance, and records that.
func (a *apply) waits(i *instance) bool {
	if !a.halted[i] && !a.halted[i.cluster] {
		return false
	}
	if i.Outcome == plan.OK && len(i.attempt.Calls) > 0 {
		i.Outcome = plan.Stuck
	} else if i.Outcome == plan.OK {
		i.Outcome = plan.Waiting
	}
	return true
}

func (a *apply) fail(i *instance, rule ruleid.ID, field, format string, args ...any) *plan.Finding {
	i.Outcome, a.halted[i] = plan.Stuck, true
	return i.Report(rule, field, format, args...)
}

func (a *apply) destroy(i *instance) {
	policy := i.state["deletionPolicy"]
	switch {
	case i.forget || policy == "ABANDON":
		if i.Action == plan.Delete {
			i.Action = plan.Abandon
		}
	case policy == "PREVENT":
		a.refuse(i, "deletion_policy", "is PREVENT", `"DELETE"`)
		if i.cluster != nil && i.cluster.IsDestroyed() {
			a.halted[i.cluster] = true
		}
	case i.state["deletionProtection"] == true:
		a.refuse(i, "deletion_protection", "is true", "false")
	case a.World.Get(i.From) != nil:
		_ = i.attempt.Send(i.From, fieldengine.Write{Request: gke.Delete(i.From)}) // it exists, so GKE accepts
	}
}

// refuse fails the destruction of what a field protects, and would not with the value lifted.
func (a *apply) refuse(i *instance, field, reason, lifted string) {
	where := " at the base"
	if i.Prior == plan.PriorState {
		where = " in the state"
	}
	message := field + " " + reason + where + ", so the apply fails when it comes to destroy the " + i.Noun()
	if i.Action == plan.Replace && len(i.forcing()) > 0 {
		message += ", which the change to " + strings.Join(i.forcing(), ", ") + " replaces"
	}
	gone := a.deletedPoolsOf(i)
	if len(gone) > 0 {
		message += "; by then it has deleted " + strings.Join(gone, ", ")
	}
	if i.wanted != nil && i.diff.Changed("deletionProtection", "deletionPolicy") {
		message += "; lifting the protection in the same change comes too late"
	}
	finding := a.fail(i, ruleid.DestroyRefused, field, "%s", message)
	finding.Remedy = "Undo the change. If it is intended, apply " + field + " = " + lifted + " in a change of its own first."
	if i.Keeper != nil {
		finding.Remedy, finding.Fix = i.HowToKeep, i.Keeper
	} else if i.Action == plan.Delete {
		finding.Remedy += simulate.MigrateWrites
	}
}

func (a *apply) deletedPoolsOf(cluster *instance) (ids []string) {
	for _, pool := range a.instances {
		wasDeleted := len(pool.attempt.Calls) > 0 && a.World.Get(pool.From) == nil
		if pool.cluster == cluster && wasDeleted {
			ids = append(ids, pool.ID)
		}
	}
	return ids
}

func (a *apply) create(i *instance) {
	profile := i.profile
	if i.unchecked {
		profile = i.Schema.Unchecked()
	}
	hasGeneratedName := i.IsPool() && i.wanted["name"] == nil
	if hasGeneratedName && a.World.Get(i.To) != nil {
		i.To.Pool = strings.TrimSuffix(i.To.Pool, "}") + "-new}" // each generated name differs
	}
	writes, failure := profile.Writes(profile.Compare(nil, i.wanted), i.To, a.World.Cluster(i.To))
	if failure == nil && a.World.Get(i.To) != nil {
		a.collide(i, writes)
		return
	}
	refusal := i.attempt.Send(i.To, writes...)
	if !i.IsPool() && refusal == nil && len(writes) > 0 {
		nameGeneratedPools(a.World.Cluster(i.To))
	}
	a.finish(i, refusal, failure)
}

// collide fails the creation of a resource that exists.
func (a *apply) collide(i *instance, writes []fieldengine.Write) {
	if !i.IsPool() {
		_ = i.attempt.Send(i.To, writes...) // only a pool is looked for first; GKE refuses this call
	}
	finding := a.fail(i, ruleid.ReconcileFails, "name", "the apply fails, because a %s of this name already exists", i.Noun())
	finding.Remedy = "Give it another name, or import the one that exists."
	if i.Action == plan.Replace && i.createFirst && i.From == i.To {
		finding.Message = fmt.Sprintf("the apply fails, because create_before_destroy creates the new %s while the old one still has its name", i.Noun())
		finding.Remedy = "Change the name in the same change, or drop create_before_destroy."
		if i.IsPool() {
			finding.Remedy = "Change the name in the same change, use name_prefix, or drop create_before_destroy."
		}
	}
}

// nameGeneratedPools tells apart the inline pools of a new cluster whose names GKE chooses.
func nameGeneratedPools(created *gke.Cluster) {
	if created == nil {
		return
	}
	for n, pool := range created.Pools {
		if pool.Name == "" {
			pool.Name = fmt.Sprintf("{inline-pool-%d}", n+1)
		}
	}
}

func (a *apply) update(i *instance) {
	if a.World.Get(i.To) == nil {
		a.fail(i, ruleid.ReconcileFails, "", "the apply fails, because the %s is gone by the time it is updated", i.Noun()).Remedy = "Apply again, which creates it."
		return
	}
	writes, failure := i.profile.Writes(i.diff, i.To, a.World.Cluster(i.To))
	a.finish(i, i.sendUpdates(writes), failure)
}

// sendUpdates returns the error with which GKE refuses a call, after which no more are sent.
func (i *instance) sendUpdates(writes []fieldengine.Write) error {
	for _, write := range writes {
		refusal := i.attempt.Send(i.To, write)
		if refusal == nil {
			continue
		}
		if write.RPC != gke.DeleteNodePool {
			return refusal
		}
		// An update does not mind that the default pool is already gone.
		i.attempt.Calls[len(i.attempt.Calls)-1].Impact = plan.Impact{Kind: plan.NoDisruption, Summary: "no disruption: the pool is already gone"}
	}
	return nil
}

// settleImports updates each imported pool of the base that came into being with its cluster.
func (a *apply) settleImports() {
	for _, i := range a.instances {
		collided := i.Adopted && i.Outcome != plan.OK
		if collided && a.World.Get(i.To) != nil {
			i.diff = i.compare(refresh(a.World, i.profile, i.To, i.wanted))
			a.update(i)
		}
	}
}

// finish reports what ended an instance's calls early, if anything did.
func (a *apply) finish(i *instance, refusal error, failure *fieldengine.Failure) {
	after := ""
	if i.cluster != nil && i.cluster.IsCreated() {
		after = " after the cluster is built"
	}
	switch {
	case refusal != nil:
		field, remedy := i.blame()
		finding := a.fail(i, ruleid.ReconcileFails, field, "the apply fails%s: %v", after, refusal)
		finding.Remedy, finding.Fault = remedy, refusal.Error()
	case failure != nil:
		field := i.profile.Root.Find(failure.Field).Source
		finding := a.fail(i, ruleid.ReconcileFails, field, "%s %s, so the apply fails%s", field, failure.Message, after)
		finding.Remedy, finding.Fault = failure.Remedy, failure.Message
	}
}

// blame finds the field behind a last call that addresses something that does not exist.
func (i *instance) blame() (field, remedy string) {
	switch {
	case i.IsPool() && i.cluster != nil && i.To.Location != i.cluster.To.Location:
		return "location", "Give the pool its cluster's location, or set cluster to the cluster's id. Zones belong in node_locations."
	case i.IsPool():
		return "cluster", "Set cluster to the cluster's id."
	case i.Action != plan.Update:
		return "remove_default_node_pool", "Drop remove_default_node_pool: a cluster with node_pool blocks has no default pool."
	}
	refused := i.attempt.Writes[len(i.attempt.Writes)-1]
	index := slices.IndexFunc(refused.Changes, i.mirrorsPool)
	if index < 0 {
		return "", ""
	}
	return refused.Changes[index].Source, "Set it on the pools. On the cluster, remove node_config or list it under ignore_changes."
}
