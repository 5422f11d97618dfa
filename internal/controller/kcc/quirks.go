package kcc

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Ignores implements simulate.Quirks.
func (o *object) Ignores(edit simulate.Edit, state jsontree.Object) (note string, ignored bool) {
	f := edit.Field
	if f.Path == "removeDefaultNodePool" {
		return o.explainLateDirective(edit), true
	}
	if edit.After == nil {
		return "", false
	}
	if o.losesTaintUnnoticed(edit) {
		o.Report(ruleid.EditDoesNothing, f.Source, "Config Connector before 1.154 does not notice that %s loses a taint, so the nodes keep it", f.Source).
			Remedy = "Upgrade to 1.154 or later, or add a new pool without the taint."
		return "nothing is sent: the nodes keep the taint", true
	}
	if edit.IsHeld(state) {
		return "", false
	}
	held := o.Shown(f, jsontree.Get(state, f.Path))
	for _, omitted := range o.now.ignored(state, o.ApplyMode) {
		if jsontree.Within(f.Path, omitted.path) {
			return o.explainOmission(f, omitted, held), true
		}
	}
	leftToPools := jsontree.Within(f.Path, "nodeConfig") && annotation(o.now.Object, allowNodeConfig) == "true"
	isCompared := !leftToPools && o.now.config["enableAutopilot"] != true
	if isCompared || jsontree.IsZero(edit.After) {
		return "", false
	}
	o.Report(ruleid.EditDoesNothing, f.Source, "%s is not compared on this cluster, so nothing is sent and GKE keeps %s", f.Source, held).
		Remedy = "Undo the edit: GKE or the node pools decide this field."
	return "nothing is sent: the controller sees no difference from " + held, true
}

func (o *object) explainLateDirective(edit simulate.Edit) (note string) {
	if edit.After != nil && o.Group.Before.Pool(gke.DefaultPool) != nil {
		o.Report(ruleid.EditDoesNothing, edit.Field.Source, "%s counts only at creation, so the default pool stays", removeDefaultPool).
			Remedy = "Delete the pool with gcloud container node-pools delete " + gke.DefaultPool + "."
	}
	return "nothing is sent: it counts only at creation"
}

func (o *object) losesTaintUnnoticed(edit simulate.Edit) bool {
	shrinks := len(jsontree.List(edit.After, "")) < len(jsontree.List(edit.Before, ""))
	return edit.Field.Path == "nodeConfig.taint" && shrinks && !o.now.scope.release.has(remembersOwnTaints)
}

func (o *object) explainOmission(f *fieldengine.Field, omitted omission, held string) (note string) {
	finding := o.Report(ruleid.IgnoredField, f.Source, "%s is ignored %s under server-side apply, so nothing is sent and GKE keeps %s", f.Source, omitted.while, held)
	finding.Remedy = o.omissionRemedy(f)
	if o.ApplyMode == "" {
		finding.Message += "; the apply mode was not stated, and under client-side apply it would be sent"
		finding.Remedy += " If the manifests are applied client-side, state that with --apply-mode."
	}
	return "nothing is sent: ignored under server-side apply"
}

func (o *object) omissionRemedy(f *fieldengine.Field) string {
	const byHand = " To upgrade it now, run gcloud container clusters upgrade --node-pool."
	cluster := o.Group.Before
	channel := jsontree.String(cluster.Get(o.From.OfCluster()), "releaseChannel.channel")
	switch {
	case f.Path == "nodeCount":
		return "Undo the edit. To resize the pool from Git, change the limits in autoscaling."
	case f.Path == "nodeVersion":
		return "Undo the edit. The release channel upgrades the nodes after the control plane, so from Git raise minMasterVersion."
	case f.Path != "version":
		return "Undo the edit, and make the change with gcloud."
	case channel == "UNSPECIFIED":
		return "To upgrade the pool from Git, set management.autoUpgrade to false in the same change."
	case channel == "":
		return "If the cluster is on no release channel, set management.autoUpgrade to false in the same change. " +
			"A channel keeps that on, and GKE then upgrades the pool after its control plane." + byHand
	}
	return "Git cannot pin this pool's version: on a release channel auto-upgrade stays on, and GKE upgrades the pool after its " +
		"control plane. Remove version, and raise the cluster's minMasterVersion." + byHand
}

const ipEndpoints = "controlPlaneEndpointsConfig.ipEndpointsConfig"

// Amend implements simulate.Quirks.
func (o *object) Amend(finding *plan.Finding, change fieldengine.Change) {
	if finding.Rule != ruleid.UpdateLoop {
		return
	}
	finding.Message += ", " + o.now.interval() + ", forever"
	if jsontree.Within(change.Field.APIPath, ipEndpoints) && jsontree.Get(o.now.config, ipEndpoints+".enabled") == false {
		finding.Severity, finding.Fix = plan.Warning, nil
		finding.Remedy = "Remove it: the settings of the IP endpoint are left out of the call while that endpoint is off."
	}
}

func (m *manifest) interval() string {
	seconds, given := annotation(m.Object, reconcileInterval).(string)
	if given {
		return "about every " + seconds + " seconds"
	}
	return "about every ten minutes"
}
