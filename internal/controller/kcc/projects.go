package kcc

import (
	"cmp"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The project that a cluster stands in, and the organization policies on it.

const projectKind = "Project"

// ofProjects covers the objects that clusters and pools know only by their project's ID.
var ofProjects = &krm.Interest{
	APIVersion: "resourcemanager" + groupSuffix + "*", Kind: "*", Role: krm.Context, KnownAs: projectNames,
	Marker: krm.Words("resourcemanager"+groupSuffix+"v", "orgpolicy"+groupSuffix+"v"),
}

var newerPolicies = &krm.Interest{APIVersion: "orgpolicy" + groupSuffix + "*", Kind: "OrgPolicyPolicy", Role: krm.Context, KnownAs: projectNames}

// inProject is the name under which a project's objects are offered. No object has such a name of its own.
func inProject(id string) string { return "projects/" + id }

func projectNames(o *krm.Object) []string {
	switch {
	case o.Kind == projectKind:
		return []string{inProject(written(resourceID(o)))}
	case isPolicy(o) && o.Value["spec"] != nil:
		return []string{inProject(projectNamedBy(o))}
	}
	return nil
}

// projectNeeds names the project that an object states, or else the one that its namespace's name stands for.
func projectNeeds(o *krm.Object) []krm.Ref {
	project := cmp.Or(jsontree.String(annotation(o, projectID), ""), o.Namespace)
	if project == "" {
		return nil
	}
	return []krm.Ref{{Name: inProject(project), In: ofProjects}}
}

func isPolicy(o *krm.Object) bool {
	return o.Kind == "ResourceManagerPolicy" || o.Kind == "OrgPolicyPolicy"
}

// projectNamedBy returns "" for the policy of a folder or an organization.
func projectNamedBy(policy *krm.Object) string {
	ref := jsontree.Child(policy.Value, "spec.projectRef")
	if ref == nil {
		return ""
	}
	return path.Base(cmp.Or(written(ref["external"]), written(ref["name"])))
}

// policies reads the organization policies that a unit holds or borrows.
func (s *scope) policies(objects []*krm.Object) (found []orgpolicy.Policy) {
	for _, o := range objects {
		if !isPolicy(o) {
			continue
		}
		spec, project := jsontree.Child(o.Value, "spec"), projectNamedBy(o)
		if named := s.objects[target(projectKind, jsontree.Child(spec, "projectRef"), o)]; named != nil {
			project = written(resourceID(named))
		}
		constraint := cmp.Or(jsontree.String(spec, "constraint"), jsontree.String(resourceID(o), ""))
		if policy, isRead := orgpolicy.Read(o.ID(), constraint, project, spec); isRead {
			found = append(found, policy)
		}
	}
	return found
}

// deletedProjects reports each Project that the change deletes from under a cluster or a pool which is meant to stay.
func (d *deployment) deletedProjects() (findings []plan.Finding) {
	for _, object := range d.Base {
		isProject := object.Kind == projectKind && strings.HasPrefix(object.APIVersion, "resourcemanager"+groupSuffix)
		if !isProject || !d.now.removed[identify(object)] || annotation(object, deletionPolicy) == "abandon" {
			continue
		}
		deleted := simulate.DeletedProject{Unit: d.Name, ID: object.ID(), Project: written(resourceID(object)), Position: object.Position,
			Removal: "removing the manifest", HowToKeep: traits.HowToKeep}
		findings = append(findings, deleted.Findings(d.staying())...)
	}
	return findings
}

// staying lists what runs at the base, and what the change does not delete by itself.
func (d *deployment) staying() (claims []simulate.Claim) {
	for _, old := range d.old.manifests {
		if !d.now.removed[identify(old.Object)] || old.isAbandoned() {
			claims = append(claims, old.claim())
		}
	}
	return claims
}
