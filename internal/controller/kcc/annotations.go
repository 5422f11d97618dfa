package kcc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Config Connector's annotations.
const (
	annotationPrefix  = "cnrm.cloud.google.com/"
	projectID         = annotationPrefix + "project-id"
	deletionPolicy    = annotationPrefix + "deletion-policy"
	stateIntoSpec     = annotationPrefix + "state-into-spec"
	reconcileInterval = annotationPrefix + "reconcile-interval-in-seconds"
	conflictPolicy    = annotationPrefix + "management-conflict-prevention-policy"
	removeDefaultPool = annotationPrefix + "remove-default-node-pool"
	allowNodeConfig   = annotationPrefix + "remove-default-node-pool-allow-node-config"
)

var knownAnnotations = []string{
	projectID, deletionPolicy, stateIntoSpec, reconcileInterval, conflictPolicy, removeDefaultPool, allowNodeConfig,
	annotationPrefix + "blueprint", annotationPrefix + "mutable-but-unreadable-fields", annotationPrefix + "observed-secret-versions",
}

func (a *admitted) checkAnnotations() {
	annotations := jsontree.Child(a.Value, "metadata.annotations")
	for _, key := range jsontree.Keys(annotations) {
		value, known := annotations[key].(string)
		if known {
			a.checkAnnotation(key, value)
		}
	}
}

func (a *admitted) checkAnnotation(key, value string) {
	switch key {
	case stateIntoSpec:
		a.checkStateIntoSpec(value)
	case deletionPolicy:
		asWarning(a.oneOf(key, value, "so removing the object deletes the resource", "abandon", "delete"))
	case conflictPolicy:
		a.checkConflictPolicy(value)
	case reconcileInterval:
		if a.badInterval() {
			a.report(ruleid.InvalidAnnotation, annotationField(key), "%s is %q, not a whole number of seconds, so every reconcile ends in an error",
				key, value).Remedy = `Give seconds as a quoted number, such as "600".`
		}
	case removeDefaultPool, allowNodeConfig:
		a.checkDirective(key, value)
	default:
		a.checkAnnotationName(key)
	}
}

func asWarning(finding *plan.Finding) {
	if finding != nil {
		finding.Severity = plan.Warning
	}
}

func (a *admitted) checkConflictPolicy(value string) {
	allowed := []string{"none", "resource"}
	if a.isPool() {
		allowed = []string{"none"} // a pool has no labels to hold a lease
	}
	if a.oneOf(conflictPolicy, value, "so admission denies the object", allowed...) != nil {
		a.outcome = plan.Rejected
	}
}

// oneOf reports an annotation whose value is not allowed.
func (a *admitted) oneOf(key, value, consequence string, allowed ...string) *plan.Finding {
	if slices.Contains(allowed, value) {
		return nil
	}
	finding := a.report(ruleid.InvalidAnnotation, annotationField(key), "%s is %q, not %s, %s", key, value, strings.Join(allowed, " or "), consequence)
	finding.Remedy = "Write " + strings.Join(allowed, " or ") + "."
	i := slices.IndexFunc(allowed, func(word string) bool { return sameButForSpelling(word, value) })
	if i >= 0 {
		finding.Remedy, finding.Fix = "Write "+strconv.Quote(allowed[i])+".", &plan.Fix{Value: allowed[i]}
	}
	return finding
}

const stateIntoSpecAfterMerge = "The annotation is immutable once applied: delete the object with kubectl, which leaves GKE alone " +
	"since it was never reconciled, and apply it again with the value in lower case."

func (a *admitted) checkStateIntoSpec(value string) {
	finding := a.oneOf(stateIntoSpec, value, "so the object is admitted and then never reconciled: no status, no event, no call", "absent", "merge")
	if finding != nil {
		finding.Rule = ruleid.InvalidStateIntoSpec
		finding.Remedy += " Do it before the merge: the annotation is immutable, so afterwards the object has to be deleted and applied again."
		if a.outcome == plan.OK {
			a.outcome = plan.Stuck
		}
	}
}

func (a *admitted) checkDirective(key, value string) {
	switch {
	case a.Kind == poolKind:
		a.report(ruleid.IgnoredAnnotation, annotationField(key), "%s does nothing on a node pool", key).Remedy = "Put it on the ContainerCluster."
	case key == allowNodeConfig && !a.scope.release.has(honoursAllowNodeConfig):
		a.report(ruleid.IgnoredAnnotation, annotationField(key), "%s does nothing before Config Connector 1.152", key).Remedy = "Leave nodeConfig out, or upgrade."
	case key == allowNodeConfig:
		asWarning(a.oneOf(key, value, "so it is ignored", "true", "false"))
	case value != "1" && value != "0":
		isInvalid := a.oneOf(key, value, "so every reconcile fails", "true", "false") != nil
		if isInvalid && a.outcome == plan.OK {
			a.outcome = plan.Stuck
		}
	}
}

// checkAnnotationName reports a near miss of an annotation, which is silently ignored.
func (a *admitted) checkAnnotationName(key string) {
	if !strings.Contains(strings.ToLower(key), "cnrm") || slices.Contains(knownAnnotations, key) {
		return
	}
	var names []string
	for _, known := range knownAnnotations {
		names = append(names, strings.TrimPrefix(known, annotationPrefix))
	}
	meant := hint.Closest(key[strings.LastIndexByte(key, '/')+1:], names)
	if meant != "" {
		a.report(ruleid.IgnoredAnnotation, annotationField(key), "Config Connector has no annotation %q; did you mean %q?", key, annotationPrefix+meant)
	}
}

func (m *manifest) badInterval() bool {
	text, given := annotation(m.Object, reconcileInterval).(string)
	seconds, err := strconv.ParseInt(text, 10, 32)
	return given && (err != nil || seconds < 0)
}

// correctsDrift reports whether the object is reconciled again while its spec stays the same.
func (m *manifest) correctsDrift() bool {
	return annotation(m.Object, reconcileInterval) != "0" && !m.badInterval()
}
