package kcc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// What the sync does to an object before the controller sees it.

// reportCause reports at the setting by which a tool departs from an ordinary apply. The format has
// one verb, for what the cause says.
func (o *object) reportCause(rule ruleid.ID, cause *unit.Cause, format string) *plan.Finding {
	finding := o.Report(rule, cause.Field, format, cause.Says)
	finding.Position, finding.Remedy = cause.Position, cause.Remedy
	return finding
}

// withhold reports whether the sync does not apply a new or edited manifest at all.
func (r *reconciler) withhold(o *object) bool {
	if r.run.Stage != simulate.Changing || r.run.Lint || o.Unedited {
		return false
	}
	cause := o.now.application.Unmanaged
	if o.old != nil {
		cause = cmp.Or(o.now.application.Skipped, cause)
	}
	wouldMatter := o.old == nil || o.now.outcome != plan.OK || len(o.Edits()) > 0
	if cause == nil || !wouldMatter {
		return false
	}
	o.Findings, o.Action, o.Adopted = nil, plan.NoAction, false
	o.idle, o.ready = true, r.run.Before.Get(o.From) != nil
	o.Withheld = "nothing is sent: the sync does not apply it"
	finding := o.reportCause(ruleid.KeptBySync, cause, "%s, so nothing is sent")
	finding.Remedy = cmp.Or(finding.Remedy, "Remove that setting if the manifest should take effect.")
	return true
}

// delay makes each cause that is not nil a condition of the object's calls.
func (o *object) delay(causes ...*unit.Cause) {
	for _, cause := range causes {
		if cause != nil {
			o.delays = append(o.delays, cause)
			o.Condition = simulate.BothConditions(o.Condition, "only once someone acts, because "+cause.Says)
			o.HeldBack = true
		}
	}
}

// pause returns the setting that holds back an object's calls in this run, or nil.
func (r *reconciler) pause(o *object) *unit.Cause {
	if r.run.Stage == simulate.Changing {
		return r.now.pause(o.latest().Namespace)
	}
	return o.latest().scope.pause(o.latest().Namespace)
}

// pause returns the setting that keeps Config Connector from calling GKE for a namespace, or nil.
func (s *scope) pause(namespace string) *unit.Cause {
	mode, setBy := s.operatorSetting(namespace, "actuationMode")
	if mode != "Paused" {
		return nil
	}
	return &unit.Cause{Position: setBy.Locate("spec.actuationMode"), Says: "Config Connector's actuationMode is Paused",
		Remedy: "Set actuationMode to Reconciling when the calls should be sent."}
}

// remove decides what becomes of an object that leaves its unit, or whose Namespace does.
func (r *reconciler) remove(o *object) {
	o.idle, o.Action = true, plan.Abandon
	o.Removal = cmp.Or(r.Departures[o.old.ID()], o.Removal)
	removal := r.Applier.Removes(o.old.Object)
	namespace := namespaceID(o.old.Namespace)
	wouldStay := o.member.evicted || removal.Kept != nil
	if wouldStay && r.now.removed[namespace] {
		removal = r.removeWithNamespace(o, r.old.objects[namespace])
	}
	if removal.Kept != nil {
		o.reportCause(ruleid.KeptBySync, removal.Kept, "it is no longer declared, but %s, so it stays and is still reconciled")
		o.ready = true
		return
	}
	if o.old.isAbandoned() {
		return
	}
	o.Action, o.deleted = plan.Delete, true
	o.delay(removal.Delayed, r.pause(o))
	if removal.Remark != nil {
		o.reportCause(ruleid.KeptBySync, removal.Remark, "%s")
	}
	if o.IsModelled() && o.old.outcome != plan.OK {
		o.DoubtThatItRuns()
	}
}

// removeWithNamespace accounts for an object that only the removal of its Namespace deletes.
func (r *reconciler) removeWithNamespace(o *object, namespace *krm.Object) unit.Removal {
	o.Removal = fmt.Sprintf("removing the Namespace %q", namespace.Name)
	o.HowToKeep = "Keep the Namespace. " + traits.HowToKeep
	if o.member.evicted {
		o.Condition = simulate.BothConditions(o.Condition, "only if the sync prunes the Namespace")
	}
	o.Report(ruleid.MissingReference, "metadata.namespace", "this change removes the Namespace %q, and Kubernetes deletes every object in it, whatever marks it bears",
		namespace.Name).Remedy = "Keep the Namespace, or protect it from pruning in a change of its own first."
	return r.Applier.Removes(namespace)
}

// isSkipped reports whether the sync passes over the manifest's edits.
func (m *manifest) isSkipped() bool {
	return m.application.Skipped != nil || m.application.Unmanaged != nil
}

// isDelayed reports whether the sync or the controller holds the object's calls back.
func (m *manifest) isDelayed() bool {
	return m.application.Delayed != nil || m.scope.pause(m.Namespace) != nil
}

// mayBeRecreated reports whether the sync answers some edits by deleting the object and creating it again.
func (m *manifest) mayBeRecreated() bool {
	return m.application.Forced != nil || m.application.Replaced != nil
}

// recreation returns the setting that makes the sync delete an object for this edit, or nil.
func recreation(old, now *admitted) *unit.Cause {
	application := now.application
	if old == nil || !now.mayBeRecreated() || jsontree.Equal(old.Value, now.Value) {
		return nil
	}
	// What cannot be decoded is refused as a bad request, which no tool forces.
	isUndecodable := now.hasFinding(ruleid.UnknownField, ruleid.WrongType, ruleid.UnknownKind)
	isDenied := now.hasFinding(ruleid.ImmutableField, ruleid.EmptiedObject, ruleid.MissingField, ruleid.InvalidReference, ruleid.InvalidMetadata)
	switch {
	case now.isSkipped() || isUndecodable:
		return nil
	case isDenied:
		return cmp.Or(application.Replaced, application.Forced)
	}
	return application.Replaced
}

// recreate deletes an object and applies its manifest as a new one.
func (r *reconciler) recreate(m member, old, denied *admitted, cause *unit.Cause) {
	now := denied.asNew().admit()
	o := r.add(m, old, now)
	o.applied, o.ready = nil, false
	o.delay(now.application.Delayed, r.pause(o))
	exists := r.run.Before.Get(o.From) != nil
	o.deleted = exists && !old.isAbandoned()
	switch {
	case o.deleted:
		o.Action = plan.Replace
		finding := o.reportCause(ruleid.ForcedSync, cause, "%s")
		finding.Message += ": " + describeEdit(denied) + " deletes the " + o.Noun() + describeRecreation(now)
	case r.run.Before.Get(o.To) == nil:
		o.Action = plan.Create
	default:
		o.Adopted = true
	}
	if now.outcome != plan.OK {
		o.stop(now.outcome)
	}
}

func describeEdit(denied *admitted) string {
	var fields []string
	for _, finding := range denied.findings {
		if finding.Rule == ruleid.ImmutableField {
			fields = append(fields, finding.Field)
		}
	}
	if len(fields) == 0 {
		return "this edit"
	}
	return "the edit to " + strings.Join(fields, " and ")
}

func describeRecreation(now *admitted) string {
	if now.outcome != plan.OK {
		return ", which is then not created again"
	}
	return " and creates it again"
}

// followReplacedCluster creates a pool again whose cluster the sync replaces.
func (r *reconciler) followReplacedCluster(o *object) {
	if o.parent == nil || o.parent.Action != plan.Replace || o.now.outcome != plan.OK {
		return
	}
	o.now = o.now.asNew().admit()
	o.Address, o.To = o.now.address, o.now.modelAddress()
	o.Condition = cmp.Or(o.Condition, o.parent.Condition)
	if o.Action == plan.NoAction {
		o.Action = plan.Replace
	}
}
