package judge

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// allowDeletions lowers the deletions that were allowed to notices. An entry allows one resource, and the pools that
// go with a cluster. A bare ID that is deleted in several units allows none of them.
func allowDeletions(result *plan.Plan, allowed []string) {
	findings := result.Findings
	units := map[string]int{}
	for _, finding := range findings {
		if finding.Rule == ruleid.Deletion {
			units[finding.Resource]++
		}
	}
	shortest := func(finding plan.Finding) string {
		if units[finding.Resource] == 1 {
			return finding.Resource
		}
		return qualified(finding)
	}
	isAllowed := func(finding plan.Finding) bool {
		return slices.Contains(allowed, qualified(finding)) || slices.Contains(allowed, shortest(finding))
	}
	covered := poolsOfAllowedClusters(result, isAllowed)
	for i, finding := range findings {
		switch {
		case !ruleid.IsDeletion(finding.Rule):
		case isAllowed(finding):
			Allow(&findings[i], "allowed")
		case covered[qualified(finding)]:
			Allow(&findings[i], "allowed with its cluster")
		case finding.Rule == ruleid.Deletion:
			findings[i].Remedy += " If it is intended, allow it with --allow-delete or allowDelete in the config: " + shortest(finding)
		}
	}
}

// poolsOfAllowedClusters returns, as unit:ID, the pools whose cluster is deleted with an allowance.
func poolsOfAllowedClusters(result *plan.Plan, isAllowed func(plan.Finding) bool) map[string]bool {
	type site struct {
		cluster gke.Address
		// unit tells apart the clusters whose addresses are not wholly known.
		unit string
	}
	siteOf := func(r *plan.Resource) site {
		cluster := gke.Address(r.Target).OfCluster()
		if cluster.Complete() {
			return site{cluster: cluster}
		}
		return site{cluster, r.Unit}
	}
	deleted, covered := map[site]bool{}, map[string]bool{}
	for _, r := range result.Resources {
		isDestroyed := (r.Action == plan.Delete || r.Action == plan.Replace) && r.Disruption() == plan.Deletion
		if r.Target.Pool == "" && isDestroyed && isAllowed(plan.Finding{Unit: r.Unit, Resource: r.ID}) {
			deleted[siteOf(r)] = true
		}
	}
	for _, r := range result.Resources {
		if r.Target.Pool != "" && deleted[siteOf(r)] {
			covered[r.Unit+":"+r.ID] = true
		}
	}
	return covered
}

func qualified(finding plan.Finding) string { return finding.Unit + ":" + finding.Resource }

// Allow lowers a deletion to a notice, whose message ends with the note.
func Allow(deletion *plan.Finding, note string) {
	deletion.Severity, deletion.Remedy, deletion.Fix = plan.Info, "", nil
	deletion.Message += " (" + note + ")"
}

// NamesDeletion reports whether an allowDelete entry names something that a plan deletes or replaces.
func NamesDeletion(entry string, result *plan.Plan) bool {
	names := func(unit, id string) bool { return entry == id || entry == unit+":"+id }
	isReported := slices.ContainsFunc(result.Findings, func(finding plan.Finding) bool {
		return finding.Rule == ruleid.Deletion && names(finding.Unit, finding.Resource)
	})
	// The rule may be turned off.
	return isReported || slices.ContainsFunc(result.Resources, func(r *plan.Resource) bool {
		return (r.Action == plan.Delete || r.Action == plan.Replace) && names(r.Unit, r.ID)
	})
}
