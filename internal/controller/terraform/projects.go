package terraform

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// What a root module's clusters stand on: their state, their projects, and the organization policies on those.

// stateGaps reports a state that is kept elsewhere than before. The backend block itself is held to a table of settings.
func (d *deployment) stateGaps(base, head *tfconfig.Config) (gaps []plan.Gap) {
	const consequence = ", so the next apply starts from an empty state and tries to create what already runs, unless the state is moved"
	const remedy = "Move the state before the merge, and give Terraform's plan with --terraform-plan."
	mayHoldGKE := len(base.Resources) > 0 || slices.ContainsFunc(base.Opaque, func(part plan.Gap) bool { return part.SuggestsGKE })
	if !mayHoldGKE || base.Gone {
		return nil
	}
	was, now := base.State, head.State
	if was.Address != "" && now.Address != "" && was.Address != now.Address {
		gaps = append(gaps, plan.Gap{Unit: d.name, Position: now.Position, Reason: "remote_state gives the state another address" + consequence, Remedy: remedy})
	}
	if was.Workspace != "" && now.Workspace != "" && was.Workspace != now.Workspace {
		gaps = append(gaps, plan.Gap{Unit: d.name, Reason: "the workspace " + was.Workspace + " becomes " + now.Workspace + consequence, Remedy: remedy})
	}
	return gaps
}

func policiesOf(config *tfconfig.Config) (policies []orgpolicy.Policy) {
	for _, text := range config.Ground {
		constraint, project := text.Attributes["constraint"], text.Attributes["project"]
		if text.Type == tfconfig.NewerPolicyType {
			constraint, project = text.Attributes["name"], projectOfParent(text.Attributes["parent"])
		}
		if text.Type == tfconfig.ProjectType || jsontree.IsUnknown(project) {
			continue
		}
		id := strings.TrimPrefix(jsontree.String(project, ""), "projects/")
		if policy, isRead := orgpolicy.Read(text.Address, jsontree.String(constraint, ""), id, text.Attributes); isRead {
			policies = append(policies, policy)
		}
	}
	return policies
}

// projectOfParent returns nil for a folder or an organization.
func projectOfParent(parent any) any {
	if jsontree.IsUnknown(parent) || strings.HasPrefix(jsontree.String(parent, ""), "projects/") {
		return parent
	}
	return nil
}

// deletedProjects reports each google_project that the change destroys from under a cluster or a pool which is meant to stay.
func (d *deployment) deletedProjects(base, head *tfconfig.Config, groups []*simulate.Group) (findings []plan.Finding) {
	for _, old := range base.Ground {
		project := jsontree.String(old.Attributes, "project_id")
		if old.Type != tfconfig.ProjectType || project == "" || base.Gone || mayKeepProject(old, head) {
			continue
		}
		deleted := simulate.DeletedProject{Unit: d.name, ID: old.Address, Project: project, Position: old.Positions[""],
			Removal: "removing the resource", HowToKeep: traits.HowToKeep}
		if old.Attributes["deletion_policy"] != "DELETE" {
			deleted.Unless = "if its deletion_policy is PREVENT, as by default from release 6, the apply fails instead"
		}
		var staying []simulate.Claim
		for _, group := range groups {
			staying = append(staying, group.Head...)
		}
		findings = append(findings, deleted.Findings(staying)...)
	}
	return findings
}

func mayKeepProject(old *tfconfig.Resource, head *tfconfig.Config) bool {
	isAbandoned := old.Attributes["deletion_policy"] == "ABANDON" || old.Attributes["skip_delete"] == true
	isForgotten := slices.ContainsFunc(tfconfig.AndAbove(tfconfig.BlockOf(old.Address)), func(block string) bool { return head.Removed[block].Forget })
	mayBeDeclared := slices.ContainsFunc(head.Ground, func(text *tfconfig.Resource) bool {
		id := text.Attributes["project_id"]
		return text.Type == tfconfig.ProjectType && (jsontree.IsUnknown(id) || id == old.Attributes["project_id"])
	})
	return isAbandoned || isForgotten || mayBeDeclared || isOpaque(head.Opaque, old.Address)
}
