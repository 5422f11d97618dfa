package gitops

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Ignored is a rule by which a sync leaves some fields of an object as its cluster has them.
type Ignored struct {
	Selects func(*krm.Object) bool
	// Pointers are JSON pointers.
	Pointers []string
	// Setting names the rule for the reader, as in "spec.ignore in the Kustomization gke".
	Setting  string
	Position plan.Position
}

// KeepIgnored gives the ignored fields the values of the base, and warns of each edit that is lost so.
func KeepIgnored(result, before *unit.Rendered, rules []Ignored) {
	old := krm.Index(before.Objects)
	result.Map(func(o *krm.Object) *krm.Object {
		was := old[o.Identity()]
		for _, rule := range rules {
			if was == nil || !rule.Selects(o) {
				continue
			}
			for _, pointer := range rule.Pointers {
				kept := o.Derive(jsontree.Child(keep(jsontree.Clone(o.Value), was.Value, keysOf(pointer)), ""), nil)
				if kept == nil || kept.Same(o) {
					continue
				}
				if o.IsGKE() {
					result.Findings = append(result.Findings, rule.lostEdit(o, strings.Join(keysOf(pointer), ".")))
				}
				o = kept
			}
		}
		return o
	})
}

func (rule Ignored) lostEdit(o *krm.Object, field string) plan.Finding {
	return plan.Finding{
		Rule: ruleid.KeptBySync, Severity: plan.Warning, Resource: o.ID(), Field: field, Position: rule.Position,
		Message: fmt.Sprintf("%s is edited, but %s keeps the value that the cluster has, so nothing is sent for it.", field, rule.Setting),
		Remedy:  "Take the field out of that rule if the edit should take effect.",
	}
}

func keysOf(pointer string) []string {
	keys := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, key := range keys {
		keys[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
	}
	return keys
}

// keep changes a tree so that it has what another has at a path.
func keep(tree, other any, keys []string) any {
	if len(keys) == 0 {
		return jsontree.Clone(other)
	}
	if list, isList := tree.([]any); isList {
		others := jsontree.List(other, "")
		if i, err := strconv.Atoi(keys[0]); err == nil && i >= 0 && i < min(len(list), len(others)) {
			list[i] = keep(list[i], others[i], keys[1:])
		}
		return list
	}
	object := jsontree.Child(tree, "")
	kept := keep(object[keys[0]], jsontree.Child(other, "")[keys[0]], keys[1:])
	switch {
	case kept == nil:
		delete(object, keys[0])
	case tree == nil:
		return jsontree.Object{keys[0]: kept}
	case object != nil:
		object[keys[0]] = kept
	}
	return tree
}

// DeployAlike reports whether two renderings hold the same objects.
func DeployAlike(a, b *unit.Rendered) bool {
	others := krm.Index(b.Objects)
	differs := func(o *krm.Object) bool { return others[o.Identity()] == nil || !o.Same(others[o.Identity()]) }
	return len(a.Objects) == len(b.Objects) && !slices.ContainsFunc(a.Objects, differs)
}
