package kcc

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
)

var traits = rulekit.Traits{
	Reconciles: true, Unordered: true, KeepsOmitted: true, ReadsObjects: true, Beta: true,
	Declaration: "manifest", Source: "manifest", Round: "reconcile", NameField: "metadata.name", ClusterField: "spec.clusterRef",
	HowToKeep: "To keep it running, merge the annotation " + deletionPolicy + ": abandon first.",
}

// Controller is Config Connector.
type Controller struct{}

// Traits implements simulate.Controller.
func (Controller) Traits() rulekit.Traits { return traits }

// Split implements simulate.Controller. It makes a group of each unit's objects for one cluster.
func (Controller) Split(change *unit.Change, live *gke.Live) simulate.Split {
	var split simulate.Split
	var units []*deployment
	for _, pair := range change.Units {
		if len(pair.Base)+len(pair.Head) > 0 {
			units = append(units, newDeployment(pair, live))
			split.Findings = append(split.Findings, unknownKinds(pair)...)
		}
	}
	moves := followMoves(units)
	var groups []*group
	for _, d := range units {
		groups = append(groups, d.groups(moves)...)
		split.Findings = append(split.Findings, d.deletedProjects()...)
	}
	split.Groups = parallel.Map(groups, func(g *group) *simulate.Group { return g.outline(change.Base != "") })
	noted := map[*deployment]bool{}
	for n, g := range groups {
		if g.installation.isNewMajor() && split.Groups[n].Touched && !noted[g.deployment] {
			split.Incomplete, noted[g.deployment] = append(split.Incomplete, g.newMajorGap()), true
		}
	}
	return split
}

// unknownKinds reports the objects that are meant as a cluster or a pool but cannot be applied as one.
func unknownKinds(pair *unit.Pair) []plan.Finding {
	var findings []plan.Finding
	for _, object := range pair.Head {
		field, message := misnaming(object)
		if message == "" || pair.Borrowed[object.ID()] {
			continue
		}
		findings = append(findings, plan.Finding{Rule: ruleid.UnknownKind, Resource: object.ID(), Unit: pair.Name, Field: field,
			Position: object.Locate(field), Message: message, Preexisting: slices.ContainsFunc(pair.Base, object.Same)})
	}
	return findings
}

// misnaming says what is wrong with an object's type, or returns "".
func misnaming(object *krm.Object) (field, message string) {
	switch {
	case isManifest(object):
		return "", ""
	case strings.HasPrefix(object.APIVersion, apiGroup+"/"):
		message = apiGroup + " has no kind " + object.Kind
		meant := hint.Closest(object.Kind, []string{clusterKind, poolKind})
		if meant != "" {
			message += "; did you mean " + meant + "?"
		}
		return "kind", message
	case hasGKEKind(object) && isLikeConnectors(object.APIVersion):
		return "apiVersion", object.Kind + " is served only as " + apiVersion
	}
	return "", ""
}

// isLikeConnectors reports whether an apiVersion is meant as Config Connector's, and not as another operator's.
func isLikeConnectors(version string) bool {
	return strings.Contains(strings.ToLower(version), "cnrm") || !strings.Contains(version, "/")
}
