package judge

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// noteSurroundings records what a reader could take the changed resources for, though the change leaves it alone.
func noteSurroundings(result *plan.Plan, sites []rulekit.Site) {
	type name struct{ unit, cluster string }
	isPlanned, clusters := map[string]bool{}, map[name]map[gke.Address]bool{}
	for _, site := range sites {
		isPlanned[site.Unit] = isPlanned[site.Unit] || site.IsPlanned
		if n := (name{site.Unit, site.Address.Cluster}); site.HasCluster && !site.IsReached {
			if clusters[n] == nil {
				clusters[n] = map[gke.Address]bool{}
			}
			clusters[n][site.Address] = true
		}
	}
	for _, planned := range isPlanned {
		if !planned {
			result.OtherUnits++
		}
	}
	for _, r := range result.Resources {
		for other := range clusters[name{r.Unit, r.Target.Cluster}] {
			r.HasNamesake = r.HasNamesake || other != gke.Address(r.Target).OfCluster()
		}
	}
}
