// Package policy applies a team's config to the rules: which of them run, how severe their findings
// are, which findings are ignored, and the team's own rules in CEL.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/hint"
)

// off is the severity that turns a rule off.
const off plan.Severity = "off"

// Policy judges resources. It is safe for concurrent use.
type Policy struct {
	// known holds the catalogue and the team's rules, by name.
	known      map[string]*rulekit.Rule
	enabled    []*rulekit.Rule
	severities map[string]plan.Severity
	onPlan     []*teamRule
	// atBase is that of the base's config, where the change edits the config.
	atBase *Policy
}

// configChanged reports an edit to the config, which must not be able to hide itself.
var configChanged = ruleid.Named("config-changed")

// New checks a config, which may be nil, against the catalogue.
func New(catalogue []rulekit.Rule, cfg *config.Config) (*Policy, error) {
	if cfg == nil {
		cfg = &config.Config{}
	}
	p, sets, err := build(catalogue, cfg)
	if err == nil {
		err = p.validate(cfg, sets)
	}
	if err != nil {
		return nil, err
	}
	if cfg.IsEdited() {
		p.atBase = buildLeniently(catalogue, cfg.AtBase())
	}
	return p, nil
}

// build also returns the names of the opt-in sets.
func build(catalogue []rulekit.Rule, cfg *config.Config) (p *Policy, sets []string, err error) {
	own, onPlan, err := compile(cfg)
	if err != nil {
		return nil, nil, err
	}
	all := slices.Concat(catalogue, own)
	p = &Policy{known: make(map[string]*rulekit.Rule, len(all)), severities: cfg.Severities, onPlan: onPlan}
	for i := range all {
		rule := &all[i]
		if p.known[rule.Name] != nil {
			return nil, nil, cfg.Errorf(fmt.Sprintf("policies[%d].name", i-len(catalogue)), "there is already a rule named %q", rule.Name)
		}
		p.known[rule.Name] = rule
		if rule.Set != "" && rule.Set != teamSet && !slices.Contains(sets, rule.Set) {
			sets = append(sets, rule.Set)
		}
		// Giving a severity to a rule of an opt-in set turns on that rule alone.
		severity, named := cfg.Severities[rule.Name]
		inForce := rule.Set == "" || rule.Set == teamSet || slices.Contains(cfg.RuleSets, rule.Set)
		if severity != off && (named || inForce) {
			p.enabled = append(p.enabled, rule)
		}
	}
	return p, sets, nil
}

func (p *Policy) validate(cfg *config.Config, sets []string) error {
	var faults []error
	for i, set := range cfg.RuleSets {
		if !slices.Contains(sets, set) {
			advice := cmp.Or(suggest(set, sets), "; the sets are "+strings.Join(sets, " and "))
			faults = append(faults, cfg.Errorf(fmt.Sprintf("ruleSets[%d]", i), "there is no rule set %q%s", set, advice))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Severities)) {
		if p.known[name] == nil {
			faults = append(faults, cfg.Errorf("severities."+name, "%s", p.noSuchRule(name)))
		} else if severity := cfg.Severities[name]; severity != off && severity.Rank() == 0 {
			faults = append(faults, cfg.Errorf("severities."+name, "the severity of %s is %q, not error, warning, info or off", name, severity))
		}
	}
	return errors.Join(faults...)
}

func (p *Policy) noSuchRule(name string) string {
	return fmt.Sprintf("there is no rule %q%s", name, suggest(name, slices.Sorted(maps.Keys(p.known))))
}

// Judge returns the findings on a group's resources: those of planning and those of the rules.
func (p *Policy) Judge(group *rulekit.Group) []plan.Finding {
	var all []plan.Finding
	for _, resource := range group.Resources {
		found := p.Adjust(slices.Concat(resource.Findings, rulekit.Run(p.enabled, resource)))
		ignores, faults := p.readIgnores(resource)
		faults = append(faults, unused(ignores, found)...)
		found = slices.DeleteFunc(append(p.causes(found), p.Adjust(faults)...), func(finding plan.Finding) bool {
			isIgnored := slices.ContainsFunc(ignores, func(i ignore) bool { return i.matches(finding) }) || isIgnoredAtWorkload(finding, resource)
			return isIgnored && finding.Rule != configChanged
		})
		for _, finding := range found {
			all = append(all, place(finding, resource))
		}
	}
	return all
}

// Reads returns the kinds that the rules in force declare, under either config.
func (p *Policy) Reads() []*krm.Interest {
	var kinds []*krm.Interest
	for ; p != nil; p = p.atBase {
		for _, rule := range p.enabled {
			kinds = append(kinds, slices.DeleteFunc(slices.Clone(rule.Reads), func(kind *krm.Interest) bool { return slices.Contains(kinds, kind) })...)
		}
	}
	return kinds
}

// Adjust gives findings their rule's severity and remedy where they have none, applies the
// configured severities, and drops the findings of rules that are off.
func (p *Policy) Adjust(findings []plan.Finding) []plan.Finding {
	var kept []plan.Finding
	for _, finding := range findings {
		if rule := p.known[finding.Rule.String()]; rule != nil {
			finding.Severity = cmp.Or(finding.Severity, rule.Severity)
			finding.Remedy = cmp.Or(finding.Remedy, rule.Remedy)
		}
		configured := p.severities[finding.Rule.String()]
		if finding.Rule == configChanged && configured.Rank() < finding.Severity.Rank() {
			configured = ""
		}
		finding.Severity = cmp.Or(configured, finding.Severity, plan.Error)
		if finding.Severity != off {
			kept = append(kept, finding)
		}
	}
	return kept
}

// PredictsFailure reports whether a finding says that the change will not work, and not that it is unwanted.
func (p *Policy) PredictsFailure(finding plan.Finding) bool {
	rule := p.known[finding.Rule.String()]
	isBuiltInError := rule != nil && rule.Set == "" && rule.Severity == plan.Error && finding.Severity == plan.Error
	return isBuiltInError && !finding.Preexisting && !ruleid.IsDeletion(finding.Rule) && finding.Rule != ruleid.UpdateLoop
}

func place(finding plan.Finding, resource *rulekit.Resource) plan.Finding {
	finding.Resource = cmp.Or(finding.Resource, resource.ID)
	finding.Unit = cmp.Or(finding.Unit, resource.Unit)
	if finding.Position == (plan.Position{}) && finding.Field != "" && resource.Source != nil {
		finding.Position = resource.Source.Locate(finding.Field)
	}
	finding.Position = cmp.Or(finding.Position, resource.Position)
	return finding
}

func suggest(word string, known []string) string {
	if closest := hint.Closest(word, known); closest != "" {
		return "; did you mean " + closest + "?"
	}
	return ""
}
