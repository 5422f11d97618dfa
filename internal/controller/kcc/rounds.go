package kcc

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// reconciler is Config Connector at work on one cluster and its pools.
type reconciler struct {
	*group
	run *simulate.Run
	// objects lists the clusters first.
	objects []*object
}

// Round implements simulate.Actor. It deletes pools, then clusters, and then reconciles clusters before pools.
func (r *reconciler) Round(number int) {
	isFirst := number == 0
	for _, o := range slices.Backward(r.objects) {
		if isFirst && o.deleted {
			r.destroy(o)
		}
	}
	for _, o := range r.objects {
		if !o.idle && !o.waitsForCluster() && !r.losesSightOf(o) {
			r.reconcile(o, isFirst)
		}
	}
}

func (r *reconciler) destroy(o *object) {
	if r.run.World.Get(o.From) != nil && !o.old.pathAsCluster() {
		_ = r.run.Attempt(o.Resource).Send(o.From, fieldengine.Write{Request: gke.Delete(o.old.address)}) // it exists, so GKE accepts
	}
}

// waitsForCluster stops a pool whose cluster object will not be ready.
func (o *object) waitsForCluster() bool {
	if o.parent == nil || o.parent.now == nil || o.parent.ready {
		return false
	}
	o.Report(ruleid.ClusterNotReady, "spec.clusterRef", "the pool waits for ContainerCluster %q, which will not be ready", o.parent.now.Name)
	o.stop(plan.Waiting)
	return true
}

// losesSightOf stops a pool that exists and that the controller cannot find.
func (r *reconciler) losesSightOf(o *object) bool {
	if !o.now.pathAsCluster() || r.run.World.Get(o.To) == nil {
		return false
	}
	o.Report(ruleid.ClusterRefPath, "spec.clusterRef.external",
		"spec.clusterRef.external is a path, so the pool is looked up under a wrong name: once it exists, every reconcile fails with \"already exists\"").
		Fix = &plan.Fix{Value: o.Address.Cluster}
	o.stop(plan.Stuck)
	return true
}

// reconcile compares an object with GKE, and sends what the difference calls for.
func (r *reconciler) reconcile(o *object, isFirst bool) {
	cluster := r.run.World.Cluster(o.To)
	attempt := r.run.Attempt(o.Resource)
	attempt.Diff = o.now.compare(cluster, o.applied, o.ApplyMode)
	if isFirst && attempt.Diff.Before != nil {
		o.foundRunning(cluster, attempt.Diff)
	}
	if attempt.Replaces() {
		o.reportImmutable(attempt.Diff, cluster)
		o.fail(attempt)
		return
	}
	writes, failure := r.writesFor(o, attempt.Diff, cluster)
	if isFirst && attempt.Diff.Before == nil && len(writes) > 0 {
		o.Stated = createdBy(writes[0])
	}
	refusal := attempt.Send(o.To, writes...)
	switch {
	case refusal != nil:
		last := len(attempt.Calls) - 1
		o.reportRefusal(attempt.Writes[last], refusal)
		o.Repeats = attempt.Calls[last:]
		o.fail(attempt)
	case failure != nil:
		o.reportFailure(failure)
		o.fail(attempt)
	default:
		o.applied, o.ready, o.idle = o.now.config, true, !o.now.correctsDrift()
	}
}

func (o *object) fail(attempt *simulate.Attempt) {
	attempt.Failed = true
	o.stop(plan.Stuck)
}

func (r *reconciler) writesFor(o *object, diff *fieldengine.Diff, cluster *gke.Cluster) ([]fieldengine.Write, *fieldengine.Failure) {
	writes, failure := o.Schema.Writes(diff, o.Address, cluster)
	if failure != nil && diff.Before == nil && r.run.Stage == simulate.Seeding {
		r.run.Lenient = true
		return o.Schema.Unchecked().Writes(diff, o.Address, cluster)
	}
	return writes, failure
}

// createdBy returns the object that a create request carries.
func createdBy(write fieldengine.Write) jsontree.Object {
	if write.RPC == gke.CreateNodePool {
		return jsontree.Child(write.Body, "nodePool")
	}
	return jsontree.Child(write.Body, "cluster")
}

// foundRunning draws the conclusions from a first reconcile that finds its resource.
func (o *object) foundRunning(cluster *gke.Cluster, diff *fieldengine.Diff) {
	if o.Action == plan.Create {
		// The same change has just created it, as a cluster's default pool or through another object.
		o.Action, o.Adopted = plan.NoAction, true
	}
	if o.ApplyMode == "" && o.IsLive() {
		o.compareModes(cluster, diff)
	}
}

// compareModes says so where client-side apply would send more than the server-side apply that is assumed.
func (o *object) compareModes(cluster *gke.Cluster, serverSide *fieldengine.Diff) {
	if len(o.now.ignored(serverSide.Before, "")) == 0 {
		return
	}
	edits := o.Edits()
	for _, change := range o.now.compare(cluster, o.applied, config.ClientSide).Changes {
		if !serverSide.Changed(change.Field.Path) && !simulate.IsEdited(edits, change) {
			o.Report(ruleid.ApplyModeMatters, change.Source, "%s is %s in GKE and %s in the manifest: server-side apply leaves that alone, but client-side apply would not",
				change.Source, o.Shown(change.Field, change.Before), o.Shown(change.Field, change.After))
		}
	}
}

// Finish implements simulate.Actor.
func (r *reconciler) Finish() {
	for _, o := range r.objects {
		if len(o.Calls) > 0 {
			for _, cause := range o.delays {
				if !cause.IsRoutine {
					o.reportCause(ruleid.CallsDelayed, cause, "%s, so the calls wait")
				}
			}
		}
		if o.now != nil {
			o.finish()
		}
	}
}

func (o *object) finish() {
	if o.Outcome == plan.OK && o.now.badInterval() {
		o.Outcome = plan.Stuck
	}
	if o.Unedited && o.Outcome != plan.OK {
		o.Action, o.Adopted = plan.NoAction, false
	}
	if o.Stated == nil {
		o.Stated = o.now.stated()
	}
	if o.Stated != nil && o.IsLive() && o.Before != nil {
		o.dropUnwritten()
	}
}

// stated returns the manifest as a create request would carry it, or nil if the schema refuses it.
func (a *admitted) stated() jsontree.Object {
	if a.config == nil {
		return nil
	}
	return a.crd.Encode(a.compare(nil, nil, "").After, a.address)
}

// dropUnwritten takes the provider's own defaults out of Stated, where GKE's real values are at hand.
func (o *object) dropUnwritten() {
	o.Stated = jsontree.Clone(o.Stated)
	for f := range o.Schema.Root.All {
		isValue := f.APIPath != "" && f.Fields == nil
		if isValue && jsontree.Get(o.now.config, f.Path) == nil && f.Path != "initialNodeCount" {
			jsontree.Delete(o.Stated, f.APIPath)
		}
	}
}
