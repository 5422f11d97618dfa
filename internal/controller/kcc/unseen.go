package kcc

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The edits that the comparison of specs cannot show.

func (r *reconciler) reportUnseenEdits(o *object) {
	if r.run.Stage != simulate.Changing {
		return
	}
	if o.member.moveRisksPruning {
		o.Report(ruleid.MovedBetweenUnits, "metadata.name", "the object moves here from the unit %s, whose sync may prune it while this one adopts it", o.old.scope.unit)
	}
	o.Forced = o.now.mayBeRecreated() && !o.old.isAbandoned()
	o.reportPossibleRename()
	o.reportProjectEdit()
	r.reportResumption(o)
	if o.IsPool() {
		o.reportPoolLabels()
	}
}

// reportResumption reports a change that lets through what was held back. Only live state can tell what that is.
func (r *reconciler) reportResumption(o *object) {
	if !o.IsModelled() {
		return
	}
	const remedy = "Plan with --live to see what GKE will be sent."
	was, now := o.old.manifest, o.now.manifest
	switch {
	case was.isSkipped() && !now.isSkipped():
		o.Report(ruleid.CallsDelayed, "", "the sync starts to apply this manifest, so whatever in it never reached GKE is sent now, and is not in this plan").Remedy = remedy
	case was.isDelayed() && !now.isDelayed():
		finding := o.Report(ruleid.CallsDelayed, "", "calls no longer wait, so any that earlier changes left waiting are sent now, and are not in this plan")
		finding.Severity, finding.Remedy = plan.Info, remedy
	}
}

// reportPossibleRename reports a name or namespace that is unknown, and not computed from the same things as before.
func (o *object) reportPossibleRename() {
	if identify(o.old.Object) == identify(o.now.Object) {
		return
	}
	field := "metadata.name"
	if o.old.Name == o.now.Name {
		field = "metadata.namespace"
	}
	o.Gap(o.now.Locate(field).File, field+" cannot be evaluated; if it has changed, the old object is removed, which deletes the "+o.Noun(),
		"Check that its value stays the same, or give the value in the files.")
	if o.now.config != nil && o.old.config != nil && o.now.spec()["resourceID"] == nil {
		o.now.config["name"] = o.old.config["name"] // the gap says it all
	}
}

// reportProjectEdit reports an edit of the project that admission cannot judge, or that does not reach the object.
func (o *object) reportProjectEdit() {
	field := annotationField(projectID)
	was, now := annotation(o.old.Object, projectID), annotation(o.now.Object, projectID)
	if !jsontree.Equal(was, now) && (jsontree.IsUnknown(was) || jsontree.IsUnknown(now)) {
		o.MayHaveChanged(field)
	}
	if was == nil {
		o.reportFirstProject(jsontree.String(now, ""))
	}
	namespace := o.now.scope.objects[namespaceID(o.now.Namespace)]
	if now != nil || namespace == nil {
		return
	}
	named, given := annotation(namespace, projectID), o.now.scope.inherited(o.now.Object, projectID)
	if jsontree.Equal(named, given) {
		return
	}
	finding := o.Report(ruleid.EditDoesNothing, field, "the Namespace's %s becomes %s, but only new objects take it: this %s stays in the project %s",
		projectID, jsontree.Format(named), o.Noun(), o.Address.Project)
	finding.Position = namespace.Locate(field)
	finding.Remedy = "Undo the edit, or write the old project into this object's own annotation so that the files say where it is."
}

// reportFirstProject reports a project that is written for the first time, where the base does not confirm it.
func (o *object) reportFirstProject(project string) {
	old := o.old.manifest
	isJudgedAtAdmission := !old.projectAssumed && gke.Known(old.address.Project)
	if project == "" || isJudgedAtAdmission || old.address.Project == project {
		return
	}
	finding := o.Report(ruleid.ImmutableField, annotationField(projectID),
		"%s is immutable, so adding it will be denied unless the %s is already in the project %s, which the files do not show", projectID, o.Noun(), project)
	finding.Severity = plan.Warning
	finding.Remedy = "Check the annotation on the live object with kubectl, or set project in .gkeplan.yaml."
}

// reportPoolLabels accounts for an edit of a pool's labels, which unlike a cluster's stay in Kubernetes.
func (o *object) reportPoolLabels() {
	const field = "metadata.labels"
	if o.Unedited {
		return
	}
	was, now := o.old.ownLabels(), o.now.ownLabels()
	if jsontree.Equal(was, now) {
		return
	}
	o.Changes = append(o.Changes, plan.Change{Field: field, Before: was, After: now, Note: "nothing is sent: a pool's labels stay in Kubernetes"})
	finding := o.Report(ruleid.EditDoesNothing, field, "a pool's %s do not reach Google Cloud as a cluster's do, so nothing is sent", field)
	finding.Severity = plan.Info
	finding.Remedy = "To label the pool's machines, use spec.nodeConfig.resourceLabels; to label its nodes in Kubernetes, spec.nodeConfig.labels."
}
