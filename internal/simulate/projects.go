package simulate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// DeletedProject is a Google Cloud project whose declaration the change removes.
type DeletedProject struct {
	// ID names the declaration, and Project is the project's own ID.
	Unit, ID, Project string
	Position          plan.Position
	// Removal and HowToKeep are as for a resource.
	Removal, HowToKeep string
	// Unless says what may stop the deletion, or is empty.
	Unless string
}

// Findings reports the deletion if it takes any of the resources that are meant to stay.
func (d DeletedProject) Findings(staying []Claim) []plan.Finding {
	var clusters []string
	for _, claim := range staying {
		if claim.Address.Project == d.Project && !slices.Contains(clusters, claim.Address.Cluster) {
			clusters = append(clusters, claim.Address.Cluster)
		}
	}
	if len(clusters) == 0 {
		return nil
	}
	slices.Sort(clusters)
	message := fmt.Sprintf("%s deletes the project %s, which shuts down all that runs in it, with %s: %s",
		d.Removal, d.Project, plan.Plural(len(clusters), "cluster"), strings.Join(clusters, ", "))
	return []plan.Finding{{
		Rule: ruleid.Deletion, Unit: d.Unit, Resource: d.ID, Position: d.Position, Message: joinNotes(message, d.Unless), Remedy: d.HowToKeep,
	}}
}
