package simulate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// simulation is the work on one group.
type simulation struct {
	*Group
	traits     *rulekit.Traits
	live       *gke.Live
	base, head *census
}

// isReached reports whether the change touches the group, or gives one of its resources a rival or takes one away.
func (s *simulation) isReached() bool {
	samePolicies := slices.EqualFunc(s.BasePolicies, s.HeadPolicies, orgpolicy.Policy.Equal)
	return s.Touched || !s.Compared || !samePolicies || slices.ContainsFunc(s.Head, func(claim Claim) bool {
		key := claimKey{s.Unit, claim.ID}
		return s.base.rivalries[key].Message != s.head.rivalries[key].Message
	})
}

// compare is the group's rulekit.Task. It simulates the change, and what the base alone would have led to.
func (s *simulation) compare() []rulekit.Comparison {
	prior := s.priorState()
	baseIsSound := prior.seed != nil && prior.seed.cameToRest()
	var baseline []*rulekit.Group
	if s.Compared {
		baseline = s.report(s.rest(prior), prior)
	}
	if !s.isReached() {
		return untouched(baseline)
	}
	change := s.start(Changing, prior.world, prior.sources)
	change.baseIsSound = baseIsSound
	change.play(rounds)
	return paired(s.report(change, prior), baseline)
}

// rest runs the base once more on the prior state, unless seeding has shown that to do nothing.
func (s *simulation) rest(prior priorState) *Run {
	if prior.seed != nil && prior.seed.cameToRest() {
		prior.seed.forget()
		return prior.seed
	}
	run := s.start(Resting, prior.world, prior.sources)
	run.play(rounds)
	return run
}

func (s *simulation) start(stage Stage, world World, sources map[gke.Address]plan.Prior) *Run {
	run := &Run{Stage: stage, Lint: !s.Compared, Before: maps.Clone(world), sources: sources, traits: s.traits}
	run.actor = s.Declarations.Admit(run)
	run.World = maps.Clone(run.Before)
	run.admissionFindings = run.countFindings()
	return run
}

// report concludes a run, and hands its resources to the rules a cluster at a time.
func (s *simulation) report(run *Run, prior priorState) []*rulekit.Group {
	census, policies := s.base, s.BasePolicies
	if run.Stage == Changing {
		census, policies = s.head, s.HeadPolicies
	}
	var groups []*rulekit.Group
	byCluster := map[gke.Address]*rulekit.Group{}
	for _, r := range run.Resources {
		owner := cmp.Or(r.Parent, r)
		from, to := owner.From.OfCluster(), owner.To.OfCluster()
		group := byCluster[to]
		if group == nil {
			group = &rulekit.Group{Settings: s.Settings, Cluster: to, Live: s.live, Before: run.Before[from], After: run.after[to],
				Declares: s.head.declares, Compared: s.Compared, Neighbours: census.neighbours, Policies: orgpolicy.InForce(policies, to.Project)}
			byCluster[to] = group
			groups = append(groups, group)
		}
		rivalry, contested := census.rivalries[claimKey{s.Unit, r.ID}]
		if contested {
			r.Findings = append(r.Findings, rivalry)
		}
		r.Group = group
		group.Resources = append(group.Resources, r.Resource)
	}
	run.conclude()
	for _, r := range run.Resources {
		r.Group.Incomplete = append(r.Group.Incomplete, r.gaps...)
	}
	if len(groups) > 0 {
		groups[0].Incomplete = slices.Concat(prior.gaps, groups[0].Incomplete)
	}
	return groups
}

func untouched(groups []*rulekit.Group) []rulekit.Comparison {
	comparisons := make([]rulekit.Comparison, len(groups))
	for n, group := range groups {
		comparisons[n] = rulekit.Comparison{Change: group, Baseline: group, Untouched: true}
	}
	return comparisons
}

// paired gives each group of the change the first of the baseline's that shares a resource with it.
func paired(change, baseline []*rulekit.Group) []rulekit.Comparison {
	baselineOf := map[string]*rulekit.Group{}
	for _, group := range baseline {
		for _, resource := range group.Resources {
			baselineOf[resource.ID] = group
		}
	}
	comparisons := make([]rulekit.Comparison, len(change))
	for n, group := range change {
		comparisons[n].Change = group
		for _, resource := range group.Resources {
			comparisons[n].Baseline = cmp.Or(comparisons[n].Baseline, baselineOf[resource.ID])
		}
	}
	return comparisons
}
