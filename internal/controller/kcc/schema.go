package kcc

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// admit checks a manifest as the API server does for a new object, and resolves it if it passes.
// Messages of this stage quote keys but never values, any of which may be a secret.
func (m *manifest) admit() *admitted {
	a := &admitted{manifest: m, outcome: plan.OK}
	a.checkEnvelope()
	a.checkSpec()
	if a.outcome == plan.OK {
		a.resolve(m.spec())
		a.checkAnnotations()
	}
	// Maps are walked in no order.
	plan.SortFindings(a.findings)
	return a
}

func (a *admitted) checkSpec() {
	switch spec := a.Value["spec"].(type) {
	case jsontree.Object:
		a.checkBlock(a.crd.Root, spec, func() string { return "spec" })
	case nil:
		a.deny(ruleid.MissingField, "", "the object has no spec")
	default:
		a.wrongType("spec", fieldengine.Block, spec)
	}
}

func (a *admitted) deny(rule ruleid.ID, field, format string, args ...any) *plan.Finding {
	return a.block(plan.Rejected, rule, field, format, args...)
}

// lazyPath spells out where a value is. It is a function because most values never need it.
type lazyPath func() string

func (a *admitted) checkBlock(block *fieldengine.Field, object jsontree.Object, at lazyPath) {
	fields := a.crd.keys[block]
	var suggested []string
	for key, value := range object {
		f := fields[key]
		switch {
		case f == nil:
			suggested = append(suggested, a.unknownKey(at(), key, slices.Sorted(maps.Keys(fields)), object))
		case !a.scope.release.has(addedIn[f.Path]):
			a.deny(ruleid.UnknownField, at()+"."+key, "%s has no field %q before Config Connector %s", at(), key, addedIn[f.Path]).
				Remedy = "Upgrade Config Connector, or remove the field."
		case value != nil:
			a.checkValue(f, value, func() string { return at() + "." + key })
		case a.applyMode() == config.ServerSide:
			a.report(ruleid.NullValue, at()+"."+key, "%s.%s is null, which server-side apply may refuse", at(), key)
		}
	}
	for _, f := range block.Fields {
		isMissing := requires(f) && object[f.Key] == nil
		if isMissing && !slices.Contains(suggested, f.Key) {
			a.deny(ruleid.MissingField, at()+"."+f.Key, "%s needs the field %s", at(), f.Key).Remedy = "Add " + f.Key + "."
		}
	}
}

// unknownKey reports a key, and returns the one that was probably meant.
func (a *admitted) unknownKey(parent, key string, known []string, object jsontree.Object) string {
	finding := a.deny(ruleid.UnknownField, jsontree.Join(parent, key), "%s has no field %q", describePlace(parent), key)
	meant := hint.Closest(key, known)
	if meant == "" {
		home := a.crd.homeOf(key)
		if home != "" {
			finding.Message += "; it belongs at " + home
			finding.Remedy = "Move it to " + home + "."
		}
		return ""
	}
	finding.Message += fmt.Sprintf("; did you mean %q?", meant)
	_, taken := object[meant]
	if !taken && sameButForSpelling(key, meant) {
		finding.Fix = &plan.Fix{Rename: meant}
	}
	return meant
}

func describePlace(path string) string {
	if path == "" {
		return "the object"
	}
	return path
}

// homeOf returns the path of the only field with a key, which may have been indented wrongly.
func (c *crd) homeOf(key string) string {
	var homes []string
	for f := range c.Root.All {
		if f.Key == key {
			homes = append(homes, f.Source)
		}
	}
	if len(homes) != 1 {
		return ""
	}
	return homes[0]
}

func (a *admitted) checkValue(f *fieldengine.Field, value any, at lazyPath) {
	if jsontree.IsUnknown(value) {
		return
	}
	switch {
	case a.crd.References[f] != "":
		a.checkReference(value, at())
	case f.Path == "masterAuth.password":
		a.checkPassword(value, at())
	case !hasType(value, f.Type):
		a.wrongType(at(), f.Type, value)
	case f.Type == fieldengine.Block:
		a.checkBlock(f, value.(jsontree.Object), at)
	case f.Type == fieldengine.StringMap:
		a.checkStrings(value.(jsontree.Object), at)
	case f.Type == fieldengine.Int && math.Abs(value.(float64)) > a.crd.largest(f):
		a.deny(ruleid.WrongType, at(), "%s is too large for its integer type", at())
	case f.Type == fieldengine.Strings || f.Type == fieldengine.Blocks:
		for i, item := range value.([]any) {
			a.checkItem(f, item, func() string { return at() + "[" + strconv.Itoa(i) + "]" })
		}
	}
}

// int32Fields are the pool's fields that its CRD limits to 32 bits.
var int32Fields = []string{"autoscaling", "initialNodeCount", "nodeConfig.diskSizeGb", "nodeConfig.localSsdCount",
	"nodeCount", "upgradeSettings.maxSurge", "upgradeSettings.maxUnavailable"}

func (c *crd) largest(f *fieldengine.Field) float64 {
	if c.Name == poolKind && slices.ContainsFunc(int32Fields, func(path string) bool { return jsontree.Within(f.Path, path) }) {
		return math.MaxInt32
	}
	return math.MaxInt64
}

func (a *admitted) checkItem(list *fieldengine.Field, item any, at lazyPath) {
	if list.Type == fieldengine.Strings {
		a.expect(item, fieldengine.String, at)
	} else if a.expect(item, fieldengine.Block, at) {
		a.checkBlock(list, item.(jsontree.Object), at)
	}
}

func (a *admitted) checkStrings(object jsontree.Object, at lazyPath) {
	for key, value := range object {
		if value != nil {
			a.expect(value, fieldengine.String, func() string { return at() + "." + key })
		}
	}
}

// checkKeys checks a small object of strings and objects that is not in the table. It returns nil
// unless the object is known and passes.
func (a *admitted) checkKeys(value any, field string, types map[string]fieldengine.Type) jsontree.Object {
	if !a.expect(value, fieldengine.Block, func() string { return field }) {
		return nil
	}
	object, found := value.(jsontree.Object), len(a.findings)
	for key, child := range object {
		kind, known := types[key]
		if !known {
			a.unknownKey(field, key, slices.Sorted(maps.Keys(types)), object)
		} else if child != nil {
			a.expect(child, kind, func() string { return jsontree.Join(field, key) })
		}
	}
	if len(a.findings) > found {
		return nil
	}
	return object
}

var referenceKeys = map[string]fieldengine.Type{"name": fieldengine.String, "namespace": fieldengine.String, "external": fieldengine.String}

func (a *admitted) checkReference(value any, field string) {
	ref := a.checkKeys(value, field, referenceKeys)
	if ref == nil {
		return
	}
	isExternal := ref["external"] != nil
	if isExternal && (ref["name"] != nil || ref["namespace"] != nil) {
		a.deny(ruleid.InvalidReference, field, "%s has external beside name or namespace", field)
	} else if !isExternal && ref["name"] == nil {
		a.deny(ruleid.InvalidReference, field, "%s has neither name nor external", field).
			Remedy = "Give name for a Config Connector object, or external for anything else."
	}
}

func (a *admitted) checkPassword(value any, field string) {
	password := a.checkKeys(value, field, map[string]fieldengine.Type{"value": fieldengine.String, "valueFrom": fieldengine.Block})
	if password != nil && (password["value"] == nil) == (password["valueFrom"] == nil) {
		a.deny(ruleid.InvalidReference, field, "%s needs exactly one of value and valueFrom", field).Remedy = "Give valueFrom alone, and put the password in a Secret."
	}
	if password["valueFrom"] != nil {
		a.checkSecretKey(password["valueFrom"], field+".valueFrom")
	}
}

func (a *admitted) checkSecretKey(value any, field string) {
	from := a.checkKeys(value, field, map[string]fieldengine.Type{"secretKeyRef": fieldengine.Block})
	if from["secretKeyRef"] == nil {
		return
	}
	field += ".secretKeyRef"
	ref := a.checkKeys(from["secretKeyRef"], field, map[string]fieldengine.Type{"name": fieldengine.String, "key": fieldengine.String})
	if ref != nil && (ref["name"] == nil || ref["key"] == nil) {
		a.deny(ruleid.MissingField, field, "%s needs the fields name and key", field)
	}
}
