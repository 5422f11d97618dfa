// Package orgpolicy reads organization policies, as Terraform and Config Connector declare them in both
// versions of their API.
package orgpolicy

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Policy is what one declaration says of one constraint.
type Policy struct {
	// ID names the declaration.
	ID string
	// Constraint has no prefix, as in compute.requireShieldedVm.
	Constraint string
	// Project is empty for the policy of a folder or an organization.
	Project string
	// Enforced is for a constraint that is a switch, and the rest for one that is a list.
	Enforced        bool
	DeniesAll       bool
	Allowed, Denied []string
}

// Read returns false for a policy of which the constraint is not known. One that has a condition, or
// anything unknown in its rules, forbids nothing. body is a resource's attributes, or an object's spec.
func Read(id, constraint, project string, body jsontree.Object) (Policy, bool) {
	policy := Policy{ID: id, Constraint: path.Base(constraint), Project: project}
	first := []any{member(body, "booleanPolicy"), member(body, "listPolicy")}
	second := items(member(member(body, "spec"), "rules"))
	isConditional := slices.ContainsFunc(second, func(rule any) bool { return member(rule, "condition") != nil })
	if isConditional || jsontree.HasUnknown(first) || jsontree.HasUnknown(second) {
		return policy, constraint != ""
	}
	policy.readFirstVersion(first[0], first[1])
	for _, rule := range second {
		policy.addRule(rule)
	}
	return policy, constraint != ""
}

func (p *Policy) readFirstVersion(boolean, list any) {
	p.Enforced, p.DeniesAll = isOn(member(boolean, "enforced")), isOn(member(member(list, "deny"), "all"))
	p.Allowed, p.Denied = values(member(list, "allow"), "values"), values(member(list, "deny"), "values")
}

func (p *Policy) addRule(rule any) {
	p.Enforced, p.DeniesAll = p.Enforced || isOn(member(rule, "enforce")), p.DeniesAll || isOn(member(rule, "denyAll"))
	p.Allowed = append(p.Allowed, values(member(rule, "values"), "allowedValues")...)
	p.Denied = append(p.Denied, values(member(rule, "values"), "deniedValues")...)
}

// member finds a key in camel case or in snake case, in an object or in a block that is written as a list of one.
func member(holder any, name string) any {
	if blocks, isList := holder.([]any); isList && len(blocks) == 1 {
		holder = blocks[0]
	}
	for key, value := range jsontree.Child(holder, "") {
		if strings.EqualFold(strings.ReplaceAll(key, "_", ""), name) {
			return value
		}
	}
	return nil
}

func items(list any) []any { return jsontree.List(list, "") }

func values(holder any, name string) (found []string) {
	for _, value := range jsontree.Strings(member(holder, name), "") {
		found = append(found, strings.TrimPrefix(value, "is:"))
	}
	return found
}

func isOn(value any) bool {
	return value == true || strings.EqualFold(jsontree.String(value, ""), "true")
}

// InForce returns, for each constraint, the policy that holds in a project: its own, or else one from above.
// Where the policies above it disagree, none does, since the files do not say which folder the project is in.
func InForce(policies []Policy, project string) (found []Policy) {
	for _, policy := range policies {
		isRival := func(other Policy) bool {
			isAtLeastAsNear := other.Project == project || other.Project == "" && !other.saysTheSame(policy)
			return other.Constraint == policy.Constraint && isAtLeastAsNear
		}
		isListed := slices.ContainsFunc(found, func(other Policy) bool { return other.Constraint == policy.Constraint })
		holds := policy.Project == project || policy.Project == "" && !slices.ContainsFunc(policies, isRival)
		if holds && !isListed {
			found = append(found, policy)
		}
	}
	return found
}

func (p Policy) saysTheSame(other Policy) bool {
	sameLists := slices.Equal(p.Allowed, other.Allowed) && slices.Equal(p.Denied, other.Denied)
	return sameLists && p.Enforced == other.Enforced && p.DeniesAll == other.DeniesAll
}

// Equal reports whether two policies are declared alike.
func (p Policy) Equal(other Policy) bool {
	return p.ID == other.ID && p.Constraint == other.Constraint && p.Project == other.Project && p.saysTheSame(other)
}
