package terraform

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// gaps says what the plan as a whole leaves out.
func (p *PlanFile) gaps(unit string) []plan.Gap {
	var gaps []plan.Gap
	reason, remedy := p.shortfall()
	if reason != "" {
		gaps = append(gaps, plan.Gap{Unit: unit, Position: plan.InFile(p.name), Reason: reason, Remedy: remedy})
	}
	for _, deferred := range p.DeferredChanges {
		if deferred != nil && isGKE(deferred.ResourceChange) {
			gaps = append(gaps, plan.Gap{Unit: unit, Resource: deferred.ResourceChange.Address, Position: plan.InFile(p.name),
				Reason: "Terraform has deferred it to a later plan", Remedy: "Plan again after this apply."})
		}
	}
	return gaps
}

// shortfall says why the plan covers only a part of the change, or returns "".
func (p *PlanFile) shortfall() (reason, remedy string) {
	const planAll = "Make the plan without -target, -exclude and -refresh-only, or leave it out and plan from source."
	if p.errored {
		return "terraform plan failed, so its plan covers only a part of the change", "Fix what Terraform reported, and make the plan again."
	}
	if p.Complete != nil && !*p.Complete {
		return `the plan says "complete": false, as a targeted one does, so it covers only a part of the change`, planAll
	}
	// OpenTofu, and Terraform before 1.8, do not say. But a whole plan lists all that its state holds.
	missing := p.unplanned()
	if missing != "" {
		return "the plan leaves out " + missing + ", which is in its state, so it covers only a part of the change", planAll
	}
	return "", ""
}

// unplanned returns the address of a cluster or pool in the state that the plan does not list, or "".
func (p *PlanFile) unplanned() string {
	if p.PriorState == nil || p.PriorState.Values == nil {
		return ""
	}
	listed := map[string]bool{}
	for _, change := range p.changes {
		listed[change.Address], listed[change.PreviousAddress] = true, true
	}
	for _, deferred := range p.DeferredChanges {
		if deferred != nil && deferred.ResourceChange != nil {
			listed[deferred.ResourceChange.Address] = true
		}
	}
	return firstUnlisted(p.PriorState.Values.RootModule, listed)
}

func firstUnlisted(module *tfjson.StateModule, listed map[string]bool) string {
	if module == nil {
		return ""
	}
	for _, resource := range module.Resources {
		isManaged := resource != nil && resource.Mode == tfjson.ManagedResourceMode
		if isManaged && isGKEType(resource.Type) && !listed[resource.Address] {
			return resource.Address
		}
	}
	for _, child := range module.ChildModules {
		address := firstUnlisted(child, listed)
		if address != "" {
			return address
		}
	}
	return ""
}

func isGKEType(resourceType string) bool {
	return resourceType == tfconfig.ClusterType || resourceType == tfconfig.PoolType
}
