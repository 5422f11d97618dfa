package kcc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/unit"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// manifest is a cluster or pool object at one revision of its unit.
type manifest struct {
	*krm.Object
	crd   *crd
	scope *scope
	// application is how its sync applies it.
	application unit.Application
	// parent is the cluster object that a pool names, if the unit holds it.
	parent *manifest
	place
	// seeded is kept from the seeding run for the run of the change.
	seeded atomic.Pointer[admitted]
}

// admitted is a manifest after admission and resolution.
type admitted struct {
	*manifest
	// config is the spec in the provider's terms, or nil if the schema refuses the manifest.
	config jsontree.Object
	// outcome is other than ok if the manifest alone keeps it from being reconciled.
	outcome  plan.Outcome
	findings []plan.Finding
}

func (m *manifest) isPool() bool { return m.Kind == poolKind }

func (m *manifest) applyMode() config.ApplyMode {
	return cmp.Or(m.scope.settings.ApplyMode, m.application.Mode)
}

// isAbandoned reports whether deleting the object leaves the resource running.
func (m *manifest) isAbandoned() bool { return annotation(m.Object, deletionPolicy) == "abandon" }

func (a *admitted) hasFinding(rules ...ruleid.ID) bool {
	return slices.ContainsFunc(a.findings, func(f plan.Finding) bool { return slices.Contains(rules, f.Rule) })
}

func (m *manifest) spec() jsontree.Object { return jsontree.Child(m.Value, "spec") }

// annotation returns an annotation's value, or nil.
func annotation(object *krm.Object, key string) any {
	return jsontree.Child(object.Value, "metadata.annotations")[key]
}

func annotationField(key string) string { return "metadata.annotations." + key }

// report adds a finding, which the caller may refine until the next is added.
func (a *admitted) report(rule ruleid.ID, field, format string, args ...any) *plan.Finding {
	a.findings = append(a.findings, plan.Finding{Rule: rule, Field: field, Message: fmt.Sprintf(format, args...)})
	return &a.findings[len(a.findings)-1]
}

// block reports a finding that decides the outcome, unless an earlier stage has.
func (a *admitted) block(outcome plan.Outcome, rule ruleid.ID, field, format string, args ...any) *plan.Finding {
	if a.outcome == plan.OK || outcome == plan.Rejected {
		a.outcome = outcome
	}
	return a.report(rule, field, format, args...)
}

// Field maps an API path to the manifest's field.
func (a *admitted) Field(apiPath string) (string, bool) {
	f, field := a.crd.FieldFor(apiPath, a.config)
	writesInstead := func(other string) bool {
		return jsontree.Get(a.spec(), f.Path) == nil && jsontree.Get(a.spec(), other) != nil
	}
	switch {
	case f == nil:
		return "spec", false
	case f.Path == "name" && a.spec()["resourceID"] == nil:
		return "metadata.name", true
	case f.Path == "initialNodeCount" && writesInstead("nodeCount"):
		return "spec.nodeCount", true
	case f.Path == workloadPool && writesInstead(legacyWorkloadPool):
		return "spec." + legacyWorkloadPool, true
	}
	return field, writes(a.Value, field)
}

// writes reports whether a tree has a value at a path that may hold list indexes and dotted map keys.
func writes(value any, path string) bool {
	if path == "" || value == nil || jsontree.IsUnknown(value) {
		return value != nil
	}
	object := jsontree.Child(value, "")
	if object[path] != nil {
		return true
	}
	key, rest, _ := strings.Cut(path, ".")
	name, digits, isIndexed := strings.Cut(strings.TrimSuffix(key, "]"), "[")
	if !isIndexed {
		return writes(object[name], rest)
	}
	items, index := jsontree.List(object[name], ""), jsontree.Int(digits, "")
	return index < len(items) && writes(items[index], rest)
}
