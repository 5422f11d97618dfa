package kcc

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree"
)

// edit is a field in which two manifests differ. A block that is removed is one edit.
type edit struct {
	field         *controller.Field
	before, after any
}

func editsOf(block *controller.Field, before, after tree.Object) []edit {
	var edits []edit
	for _, f := range block.Fields {
		was, now := before[f.Name], after[f.Name]
		switch _, isBlock := now.(tree.Object); {
		case tree.Equal(was, now):
		case f.Type == controller.Block && isBlock:
			edits = append(edits, editsOf(f, tree.Child(was, ""), now.(tree.Object))...)
		default:
			edits = append(edits, edit{f, was, now})
		}
	}
	return edits
}

func (e edit) touches(change controller.Change) bool {
	return tree.Within(change.Field.Path, e.field.Path) || tree.Within(e.field.Path, change.Field.Path)
}

func (o *object) edits() []edit {
	if o.old == nil || o.old == o.now || o.now.config == nil {
		return nil
	}
	return editsOf(o.now.crd.Root, o.old.config, o.now.config)
}

// explain ties the first reconcile's calls to the fields that cause them, and accounts for every
// edit that causes none.
func (s *simulation) explain(o *object, diff *controller.Diff, writes []controller.Write) {
	if diff.Before == nil {
		if len(writes) > 0 {
			o.Stated = tree.Child(writes[0].Body, "cluster")
			if o.now.Kind == poolKind {
				o.Stated = tree.Child(writes[0].Body, "nodePool")
			}
		}
		s.qualify(o, nil)
		return
	}
	edits := o.edits()
	for _, change := range diff.Changes {
		edited := slices.ContainsFunc(edits, func(e edit) bool { return e.touches(change) })
		call := 1 + slices.IndexFunc(writes, func(w controller.Write) bool {
			return slices.ContainsFunc(w.Changes, func(c controller.Change) bool { return c.Source == change.Source })
		})
		if call == 0 && !edited && !change.Replaces {
			continue
		}
		shownChange := plan.Change{Field: change.Source, Before: disclosed(change.Field, change.Before), After: disclosed(change.Field, change.After),
			Call: call, Assumed: !s.start.Live && !o.wasDeclared(change)}
		switch {
		case change.Replaces:
			shownChange.Note = "immutable"
		case call == 0:
			shownChange.Note = o.explainUnsent(change, s.start)
		case !edited && !o.Adopted && s.start.Live:
			o.reportDrift(change, writes[call-1])
		}
		o.Changes = append(o.Changes, shownChange)
	}
	for _, e := range edits {
		if !slices.ContainsFunc(diff.Changes, e.touches) {
			o.Changes = append(o.Changes, plan.Change{Field: e.field.Source, Before: disclosed(e.field, e.before), After: disclosed(e.field, e.after),
				Note: s.explainIdle(o, e, diff.Before)})
		}
	}
	s.qualify(o, writes)
	s.compareModes(o, diff, edits)
}

// qualify says on what each call rests that the plan cannot see.
func (s *simulation) qualify(o *object, updates []controller.Write) {
	calls := o.sent[0]
	for i, write := range updates {
		all := func(holds func(controller.Change) bool) bool {
			return len(write.Changes) > 0 && !slices.ContainsFunc(write.Changes, func(c controller.Change) bool { return !holds(c) })
		}
		switch {
		case calls[i].Condition != "":
		case all(func(c controller.Change) bool { return tree.HasUnknown(c.After) }):
			calls[i].Condition = "only if the value, once known, differs from GKE's"
		case all(func(c controller.Change) bool { return tree.HasUnknown(c.Before) || !s.start.Live && !o.wasDeclared(c) }):
			calls[i].Condition = "only if GKE does not have this value already"
		}
		if !s.start.Live {
			calls[i].Assumed = write.RidingAlong(o.stated())
		} else if s.lint {
			calls[i].Cause = plan.ByDrift
		}
	}
	if len(calls) > 0 && o.now.scope.operatorSetting(o.now.Namespace, "actuationMode") == "Paused" {
		for i := range calls {
			calls[i].Condition = "only once Config Connector's actuationMode is no longer Paused"
		}
	}
}

// stated returns the manifest as a create request would carry it.
func (o *object) stated() tree.Object {
	if m := o.now; o.Stated == nil && m != nil && m.config != nil {
		o.Stated = m.crd.Encode(m.compare(nil, nil, "").After, o.Address)
	}
	return o.Stated
}

func (o *object) reportDrift(change controller.Change, write controller.Write) {
	held, wanted := tree.Strings(change.Before, ""), tree.Strings(change.After, "")
	if len(held) > 0 && slices.Equal(slices.Sorted(slices.Values(held)), slices.Sorted(slices.Values(wanted))) {
		o.report("list-order", change.Source, "%s differs from GKE's %s only in order, so %s is sent again whenever GKE reorders it",
			change.Source, shown(change.Field, change.Before), write.RPC)
		return
	}
	if !tree.HasUnknown(change.Before) && !tree.HasUnknown(change.After) {
		o.report("drift", change.Source, "%s is %s in GKE but %s in the manifest, so the next reconcile sends %s",
			change.Source, shown(change.Field, change.Before), shown(change.Field, change.After), write.RPC)
	}
}

// explainUnsent accounts for a difference that the controller sees but does not send.
func (o *object) explainUnsent(change controller.Change, cluster *gke.Cluster) string {
	if change.Field.Path == "minMasterVersion" {
		running := tree.Format(cluster.Object["currentMasterVersion"])
		was, wasVersion := gke.ParseVersion(tree.String(change.Before, ""))
		if now, isVersion := gke.ParseVersion(tree.String(change.After, "")); wasVersion && isVersion && now.Compare(was) < 0 {
			o.report("edit-does-nothing", change.Source, "%s is only a lower bound, so lowering it sends nothing and the control plane stays at %s", change.Source, running).
				Remedy = "To go back to an earlier patch, use gcloud container clusters upgrade."
		}
		return "nothing is sent: the control plane is already at " + running
	}
	if o.now.crd.StepFor(change.Field) != nil {
		return "not sent"
	}
	finding := o.report("edit-does-nothing", change.Source, "%s has no update call, so nothing is sent and GKE keeps %s", change.Source, shown(change.Field, change.Before))
	finding.Remedy = "The field counts only at creation. " + o.now.replaceRemedy()
	return "nothing is sent: the field has no update call"
}

// explainIdle accounts for an edit in which the controller sees no difference.
func (s *simulation) explainIdle(o *object, e edit, state tree.Object) string {
	f, held := e.field, tree.Get(state, e.field.Path)
	if f.Path == "removeDefaultNodePool" {
		if e.after != nil && s.start.Pool(gke.DefaultPool) != nil {
			o.report("edit-does-nothing", f.Source, "%s counts only at creation, so the default pool stays", removeDefaultPool).
				Remedy = "Delete the pool with gcloud container node-pools delete " + gke.DefaultPool + "."
		}
		return "nothing is sent: it counts only at creation"
	}
	if e.after == nil {
		return o.explainRemoval(e, held, s.start.Live)
	}
	if f.Path == "nodeConfig.taint" && o.now.scope.release.before(154) && len(tree.List(e.after, "")) < len(tree.List(e.before, "")) {
		o.report("edit-does-nothing", f.Source, "Config Connector before 1.154 does not notice that %s loses a taint, so the nodes keep it", f.Source).
			Remedy = "Upgrade to 1.154 or later, or add a new pool without the taint."
		return "nothing is sent: the nodes keep the taint"
	}
	if tree.Equal(held, e.after) || tree.IsZero(held) && tree.IsZero(e.after) {
		return "nothing is sent: GKE " + map[bool]string{true: "has", false: "is assumed to have"}[s.start.Live] + " this value already"
	}
	ignored := o.now.ignored(state, s.settings.ApplyMode)
	if i := slices.IndexFunc(ignored, func(omitted omission) bool { return tree.Within(f.Path, omitted.path) }); i >= 0 {
		finding := o.report("ignored-field", f.Source, "%s is ignored %s under server-side apply, so nothing is sent and GKE keeps %s", f.Source, ignored[i].while, shown(f, held))
		if s.settings.ApplyMode == "" {
			finding.Message += "; the apply mode was not stated, and under client-side apply it would be sent"
		}
		return "nothing is sent: ignored under server-side apply"
	}
	switch {
	case tree.IsZero(e.after):
		o.report("edit-does-nothing", f.Source, "an empty %s counts as left out, so nothing is sent and GKE keeps %s", f.Source, shown(f, held)).
			Remedy = "Give another value, or clear it with gcloud."
	case o.now.config["enableAutopilot"] == true, tree.Within(f.Path, "nodeConfig") && annotation(o.now.Object, allowNodeConfig) == "true":
		o.report("edit-does-nothing", f.Source, "%s is not compared on this cluster, so nothing is sent and GKE keeps %s", f.Source, shown(f, held)).
			Remedy = "Undo the edit: GKE or the node pools decide this field."
	}
	return "nothing is sent: the controller sees no difference from " + shown(f, held)
}

func (o *object) explainRemoval(e edit, held any, live bool) string {
	kept := e.before
	if live {
		kept = held
	}
	reset := o.now.crd.resetValue(e.field, e.before)
	if tree.IsZero(held) || tree.Equal(reset, e.before) {
		return "nothing is sent: the removed value is the default"
	}
	if slices.ContainsFunc(omissions, func(omitted omission) bool { return omitted.kind == o.now.Kind && omitted.path == e.field.Path }) && e.field.Fields == nil ||
		e.field.Path == "minMasterVersion" {
		return "nothing is sent: it is left to GKE from now on"
	}
	finding := o.report("removed-field-kept", e.field.Source, "%s was removed from the manifest: nothing is sent, and GKE keeps %s", e.field.Source, shown(e.field, kept))
	finding.Remedy = cmp.Or(turnOff[e.field.Path], o.resetRemedy(e.field, reset))
	return "nothing is sent: GKE keeps " + shown(e.field, kept)
}

// turnOff holds the remedies for fields that no value in a manifest resets.
var turnOff = map[string]string{
	"autoscaling": "To really turn it off, run gcloud container node-pools update --no-enable-autoscaling after the merge. " +
		"Limits of 0 also do it, but are then sent for ever.",
	"maintenancePolicy":              "To really remove it, run gcloud container clusters update --clear-maintenance-window after the merge.",
	"masterAuthorizedNetworksConfig": "To really turn it off, run gcloud container clusters update --no-enable-master-authorized-networks after the merge.",
	"databaseEncryption":             "To really turn it off, keep the block with state: DECRYPTED.",
}

func (o *object) resetRemedy(f *controller.Field, reset any) string {
	if o.now.crd.StepFor(f) == nil && f.Fields == nil || reset == nil {
		return "If it should really change, keep the field with the value that you want, or change it with gcloud after the merge."
	}
	return "To really turn it off, keep the field and set it to " + shown(f, reset) + "."
}

// resetValue returns the value that puts what was declared back to its default, or nil if none does.
func (c *crd) resetValue(f *controller.Field, declared any) any {
	initial := gke.Describe(c.Kind, f.APIPath).Default
	switch {
	case f.Type == controller.Block:
		reset := tree.Object{}
		for _, child := range f.Fields {
			if value := tree.Get(declared, child.Name); value != nil {
				if reset[child.Key] = c.resetValue(child, value); reset[child.Key] == nil {
					return nil
				}
			}
		}
		return reset
	case f.Default != nil:
		return f.Default
	case f.Type == controller.Bool:
		return (initial == true) != f.Is(controller.Negated) && (initial != nil || !f.Is(controller.Negated))
	case initial != nil && !tree.IsUnknown(initial) && f.Fields == nil:
		return initial
	case f.Is(controller.Computed) || f.Type == controller.StringMap || c.references[f] != "":
		return nil
	case f.Type == controller.Int:
		return 0.0
	case f.Type == controller.String:
		return ""
	}
	return []any{}
}

// compareModes says so if the apply mode was not stated and the other would send more.
func (s *simulation) compareModes(o *object, diff *controller.Diff, edits []edit) {
	if s.settings.ApplyMode != "" || !s.start.Live || len(o.now.ignored(diff.Before, "")) == 0 {
		return
	}
	for _, change := range o.now.compare(s.start, o.applied, config.ClientSide).Changes {
		if !diff.Changed(change.Field.Path) && !slices.ContainsFunc(edits, func(e edit) bool { return e.touches(change) }) {
			o.report("apply-mode-matters", change.Source, "%s is %s in GKE and %s in the manifest: server-side apply leaves that alone, but client-side apply would not",
				change.Source, shown(change.Field, change.Before), shown(change.Field, change.After))
		}
	}
}
