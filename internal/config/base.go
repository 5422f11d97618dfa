package config

import (
	"cmp"
	"encoding/json"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Succeed records the config that the base had in this one's place.
func (c *Config) Succeed(old *Config) {
	if old.Dir != c.Dir || !jsontree.Equal(old.Tree(), c.Tree()) {
		c.base = old
	}
}

// AtBase returns the base's config, which is this one unless the change edits it.
func (c *Config) AtBase() *Config { return cmp.Or(c.base, c) }

// IsEdited reports whether the base's config is another.
func (c *Config) IsEdited() bool { return c.base != nil }

// Tree returns the settings as they are written.
func (c *Config) Tree() jsontree.Object {
	var settings jsontree.Object
	text, _ := json.Marshal(c) // it holds only texts, numbers and lists of them
	_ = json.Unmarshal(text, &settings)
	return settings
}

// MustBeComplete reports whether either revision's config makes a gap fail the run.
func (c *Config) MustBeComplete() bool { return c.RequireComplete || c.AtBase().RequireComplete }

// Threshold returns the stricter of the two revisions' failOn.
func (c *Config) Threshold() plan.Severity {
	for _, strictest := range []plan.Severity{plan.Warning, plan.Error} {
		if cmp.Or(c.FailOn, plan.Error) == strictest || cmp.Or(c.AtBase().FailOn, plan.Error) == strictest {
			return strictest
		}
	}
	return c.FailOn
}

// AsMerged returns the config as it will judge once the change is merged.
func (c *Config) AsMerged() *Config {
	if c.base == nil {
		return c
	}
	merged, old := *c, *c.base
	old.RuleSets, old.Severities, old.Policies = c.RuleSets, c.Severities, c.Policies
	merged.base = &old
	return &merged
}
