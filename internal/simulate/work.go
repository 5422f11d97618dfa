package simulate

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Work splits a change into tasks. live may be nil. Of a short change, it leaves out the groups that
// the change does not reach.
func Work(change *unit.Change, live *gke.Live, controllers ...Controller) rulekit.Work {
	work := rulekit.Work{Findings: slices.Clone(change.Findings), Incomplete: slices.Clone(change.Incomplete), Failed: change.Failed}
	var simulations []*simulation
	for _, controller := range controllers {
		split := controller.Split(change, live)
		work.Findings = append(work.Findings, split.Findings...)
		work.Incomplete = append(work.Incomplete, split.Incomplete...)
		work.Failed = work.Failed || split.Failed
		traits := controller.Traits()
		for _, group := range split.Groups {
			simulations = append(simulations, &simulation{Group: group, traits: &traits, live: live})
		}
	}
	base := takeCensus(simulations, func(g *Group) []Claim { return g.Base })
	head := takeCensus(simulations, func(g *Group) []Claim { return g.Head })
	for _, s := range simulations {
		s.base, s.head = base, head
		isPlanned := !change.Short || s.isReached() || s.shares(change.Sharing)
		work.Sites = append(work.Sites, s.asSites(isPlanned)...)
		if !isPlanned {
			work.Unexamined += len(s.Head)
			continue
		}
		work.Tasks = append(work.Tasks, s.compare)
		if s.isReached() {
			work.Releases = plan.AddReleases(work.Releases, s.Unit, s.Releases)
		}
	}
	return work
}

// asSites lists the clusters of which the group declares something at either revision.
func (s *simulation) asSites(isPlanned bool) []rulekit.Site {
	var sites []rulekit.Site
	for _, claim := range slices.Concat(s.Head, s.Base) {
		i := slices.IndexFunc(sites, func(site rulekit.Site) bool { return site.Address == claim.Cluster })
		if i < 0 {
			i = len(sites)
			sites = append(sites, rulekit.Site{Unit: s.Unit, Address: claim.Cluster, IsReached: s.isReached(), IsPlanned: isPlanned, Task: s.compare})
		}
		sites[i].HasCluster = sites[i].HasCluster || claim.Address.Kind() == gke.ClusterKind
	}
	return sites
}

// shares reports whether the group declares something in the project and region of one of the quotas.
func (s *simulation) shares(quotas []plan.Quota) bool {
	return slices.ContainsFunc(quotas, func(quota plan.Quota) bool {
		return slices.ContainsFunc(s.Head, func(claim Claim) bool {
			mayBeInRegion := !gke.Known(claim.Address.Location) || gke.Region(claim.Address.Location) == quota.Region
			return claim.Address.Project == quota.Project && mayBeInRegion
		})
	})
}

// Clusters lists the clusters whose live state a controller's simulation would look for.
func Clusters(change *unit.Change, controller Controller) []gke.Address {
	var addresses []gke.Address
	listed := map[gke.Address]bool{}
	for _, group := range controller.Split(change, nil).Groups {
		for _, site := range group.sites() {
			// A controller with a record of its own loses little where a cluster cannot be named.
			wanted := site.address.Complete() || group.Recorded == nil
			if wanted && !listed[site.address] {
				listed[site.address] = true
				addresses = append(addresses, site.address)
			}
		}
	}
	return addresses
}
