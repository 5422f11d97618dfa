package policy

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// buildLeniently leaves out the policies that do not compile, so that a change can fix the base's config.
func buildLeniently(catalogue []rulekit.Rule, cfg *config.Config) *Policy {
	if p, _, err := build(catalogue, cfg); err == nil {
		return p
	}
	sound := *cfg
	sound.Policies = nil
	p, _, _ := build(catalogue, &sound) // only a policy can fail
	for _, policy := range cfg.Policies {
		tried := sound
		tried.Policies = append(slices.Clip(sound.Policies), policy)
		if next, _, err := build(catalogue, &tried); err == nil {
			p, sound = next, tried
		}
	}
	return p
}

const loosenedRemedy = "The change loosens this check, which takes effect once it is merged."

// Stricter returns what judge finds under this policy and, where the change edits the config, under the base's too.
// Of two verdicts on one fault it keeps the worse.
func (p *Policy) Stricter(judge func(*Policy) []plan.Finding) []plan.Finding {
	findings := judge(p)
	if p.atBase == nil {
		return findings
	}
	for _, old := range judge(p.atBase) {
		isAboutIgnore := old.Rule == ruleid.InvalidIgnore || old.Rule == ruleid.UnusedIgnore // it may name a new rule
		if old.Preexisting || isAboutIgnore {
			continue
		}
		i := slices.IndexFunc(findings, func(f plan.Finding) bool {
			samePlace := f.Unit == old.Unit && f.Resource == old.Resource && f.Field == old.Field && f.Position == old.Position
			return samePlace && f.Rule == old.Rule && f.Message == old.Message
		})
		old.Remedy = strings.TrimSpace(loosenedRemedy + " " + old.Remedy)
		switch {
		case i < 0:
			findings = append(findings, old)
		case findings[i].Preexisting || findings[i].Severity.Rank() < old.Severity.Rank():
			findings[i] = old
		}
	}
	return findings
}
