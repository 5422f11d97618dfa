package kcc

import (
	"fmt"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The findings that say why an object sticks.

func (o *object) reportFailure(failure *fieldengine.Failure) {
	field := o.Schema.Root.Find(failure.Field).Source
	o.Report(ruleid.ReconcileFails, field, "%s %s, so every reconcile fails", field, failure.Message).Remedy = failure.Remedy
}

// reportImmutable reports the differences that GKE cannot update and that admission did not catch.
func (o *object) reportImmutable(diff *fieldengine.Diff, cluster *gke.Cluster) {
	for _, change := range diff.Changes {
		if !change.Replaces {
			continue
		}
		finding := o.Report(ruleid.ImmutableInGKE, change.Source, "%s cannot change in GKE (%s → %s): admission lets it through, and then every reconcile fails",
			change.Source, o.Shown(change.Field, change.Before), o.Shown(change.Field, change.After))
		finding.Remedy = o.immutableRemedy(change)
		if o.RestsOnGuess(change) {
			finding.Severity = plan.Warning
		}
		mirrorsPool := !o.IsPool() && jsontree.Within(change.Field.Path, "nodeConfig")
		if mirrorsPool && cluster.Pool(gke.DefaultPool) == nil {
			o.explainMirroredPool(finding, change, cluster)
			return
		}
	}
}

func (o *object) immutableRemedy(change fieldengine.Change) string {
	f := change.Field
	switch {
	case simulate.IsEdited(o.Edits(), change):
		return simulate.DeniedRemedy(o.Schema.Kind, f)
	case o.old != nil && !o.now.crd.isInList(f):
		// Admission denies the edit that would fix it.
		return "The applied object cannot be edited there. Abandon it, and declare it again with the value that GKE has."
	case f.Is(fieldengine.Required):
		return "Write the value that GKE has."
	}
	return "Write the value that GKE has, or leave the field out."
}

// explainMirroredPool rewords a difference in the nodeConfig of a cluster that has no default pool.
func (o *object) explainMirroredPool(finding *plan.Finding, change fieldengine.Change, cluster *gke.Cluster) {
	mirrored := "the cluster has no pool"
	if len(cluster.Pools) > 0 {
		mirrored = fmt.Sprintf("GKE reports the pool %q there, with %s, not %s", cluster.Pools[0].Name,
			o.Shown(change.Field, change.Before), o.Shown(change.Field, change.After))
	}
	finding.Message = fmt.Sprintf("%s is immutable, but without the default pool %s: every reconcile fails, often with a message about node_version",
		change.Source, mirrored)
	finding.Remedy = `Leave nodeConfig off a new cluster object, or add the annotation ` + allowNodeConfig + `: "true" (1.152 and later).`
}

func (o *object) reportRefusal(write fieldengine.Write, err error) {
	field, remedy := "", "Declare the missing resource, or correct the name."
	switch {
	case o.now.misses() != "":
		field, remedy = o.now.misses(), fmt.Sprintf("A pool's project and location address its cluster: use %s and %s.", o.now.home.Project, o.now.home.Location)
	case len(write.Changes) > 0:
		field, remedy = write.Changes[0].Source, "This field updates only the pool named "+gke.DefaultPool+". Set it on a ContainerNodePool instead."
	case o.IsPool():
		field = "spec.clusterRef"
	}
	o.Report(ruleid.ReconcileFails, field, "%s fails on every reconcile: %v", write.RPC, err).Remedy = remedy
}
