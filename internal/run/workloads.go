package run

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/judge/describe"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/workloads"
	"github.com/gkeplan/gkeplan/internal/workloads/binding"
)

// bindWorkloads returns nil unless the change edits a cluster that may have workloads, or edits how a workload is
// scheduled. It adds to the work the clusters that only such an edit concerns.
func (in *job) bindWorkloads(kinds []*krm.Interest, work *rulekit.Work) *describe.Workloads {
	hasNoCluster := len(work.Sites) == 0 && in.change.Coverage.Unexamined == plan.Unexamined{}
	if in.workloads == nil || in.change.Base == "" || hasNoCluster {
		return nil
	}
	var names []string
	for _, site := range work.Sites {
		if site.IsReached {
			names = append(names, site.Address.Cluster)
		}
	}
	if len(names) == 0 && !in.workloads.MayBeEdited() {
		return nil
	}
	sources := in.workloads.Sources(kinds)
	if sources == nil {
		return nil
	}
	edited := sources.Edited()
	if len(names)+len(edited) == 0 {
		return nil
	}
	bound := in.bind(sources, work.Sites, append(names, sources.Candidates(edited)...))
	if bound == nil {
		return nil
	}
	planned := sitesByDeclaration(work.Sites)
	for _, source := range edited {
		for _, cluster := range bound.Estate.ClustersOf(source) {
			if first := cluster.Parts[0]; !bound.Edited[cluster] && !planned[first].IsPlanned {
				work.Tasks = append(work.Tasks, forWorkloads(bound.Sites[first]))
			}
			bound.Edited[cluster] = true
		}
	}
	return bound
}

// bind reads whatever a short plan left out that may declare clusters of some names. It returns nil if that fails.
func (in *job) bind(sources *binding.Sources, sites []rulekit.Site, names []string) *describe.Workloads {
	change := in.change
	if change.Short && change.Coverage.Unexamined != (plan.Unexamined{}) {
		var err error
		if change, err = change.Widen(unit.Reach{Units: true, Clusters: names}); err != nil {
			return nil
		}
		wider := *in
		wider.use(change)
		sites = wider.work(nil).Sites
	}
	var declarations []binding.Declaration
	for _, site := range sites {
		declarations = append(declarations, declarationOf(site))
	}
	partial := map[string]bool{}
	for _, deployed := range change.Units {
		partial[deployed.Name] = mayHidePools(deployed.Unit.Result())
	}
	areAll := change.Coverage.Unexamined.Files == 0 && !slices.Contains(slices.Collect(maps.Values(partial)), true)
	return &describe.Workloads{
		Estate: sources.Bind(binding.NewClusters(declarations, areAll)), Sites: sitesByDeclaration(sites),
		Edited: map[*binding.Cluster]bool{}, Partial: partial,
	}
}

func mayHidePools(result *unit.Rendered) bool {
	gaps := result.Skipped
	if result.Module != nil {
		gaps = result.Module.Opaque
	}
	isBroken := result.Broken != nil || result.Module != nil && result.Module.Fault != nil
	return isBroken || slices.ContainsFunc(gaps, func(gap plan.Gap) bool { return gap.SuggestsGKE })
}

func declarationOf(site rulekit.Site) binding.Declaration {
	return binding.Declaration{Unit: site.Unit, Address: site.Address, HasCluster: site.HasCluster}
}

func sitesByDeclaration(sites []rulekit.Site) map[binding.Declaration]rulekit.Site {
	byDeclaration := map[binding.Declaration]rulekit.Site{}
	for _, site := range sites {
		byDeclaration[declarationOf(site)] = site
	}
	return byDeclaration
}

func forWorkloads(site rulekit.Site) rulekit.Task {
	return func() []rulekit.Comparison {
		comparisons := slices.DeleteFunc(site.Task(), func(c rulekit.Comparison) bool { return c.Change.Cluster != site.Address })
		for i := range comparisons {
			comparisons[i].ForWorkloads = true
		}
		return comparisons
	}
}

// bindings says where each of the head's workloads runs.
func (in *job) bindings() []plan.Binding {
	sources := in.workloads.Sources(workloads.Pods)
	if sources == nil {
		return nil
	}
	bound := in.bind(sources, in.work(nil).Sites, nil)
	if bound == nil {
		return nil
	}
	return bound.Estate.Survey()
}
