package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// Difference says what the setting under a key gains, loses and changes. The values are from Tree.
func Difference(key string, before, after any) string {
	was, is := entries(key, before), entries(key, after)
	var gained, lost, changed []string
	for _, entry := range is {
		i := slices.IndexFunc(was, func(old listed) bool { return old.name == entry.name })
		switch {
		case i < 0:
			gained = append(gained, entry.name)
		case !jsontree.Equal(was[i].value, entry.value):
			changed = append(changed, entry.name+" ("+strings.Join(differingKeys(was[i].value, entry.value), ", ")+")")
		}
	}
	for _, old := range was {
		if !slices.ContainsFunc(is, func(entry listed) bool { return old.name == entry.name }) {
			lost = append(lost, old.name)
		}
	}
	var parts []string
	for i, names := range [][]string{gained, lost, changed} {
		if len(names) > 0 {
			parts = append(parts, []string{"gains ", "loses ", "changes "}[i]+strings.Join(names, ", "))
		}
	}
	return cmp.Or(strings.Join(parts, " and "), "is put in another order")
}

// listed is one entry of a setting, under the name that a reviewer would give it.
type listed struct {
	name  string
	value any
}

func entries(key string, setting any) []listed {
	var all []listed
	switch setting := setting.(type) {
	case nil:
	case []any:
		for _, item := range setting {
			name := cmp.Or(jsontree.String(item, "name"), plain(item))
			if key == "repositories" {
				name = secret.Address(name)
			}
			all = append(all, listed{name, item})
		}
	case jsontree.Object:
		for _, key := range jsontree.Keys(setting) {
			all = append(all, listed{name: key + ": " + plain(setting[key])})
		}
	default:
		all = append(all, listed{name: plain(setting)})
	}
	return all
}

func plain(value any) string { return cmp.Or(jsontree.String(value, ""), jsontree.Format(value)) }

func differingKeys(before, after any) []string {
	was, is := jsontree.Child(before, ""), jsontree.Child(after, "")
	if is == nil {
		return []string{"its credentials"} // all else of a text is in its name
	}
	either := maps.Clone(was)
	maps.Copy(either, is)
	return slices.DeleteFunc(jsontree.Keys(either), func(key string) bool { return jsontree.Equal(was[key], is[key]) })
}

// MayBeStricter reports whether the setting under a key may fail a change that the next config's would pass.
func (c *Config) MayBeStricter(key string, next *Config) bool {
	switch key {
	case "ruleSets":
		return losesAny(c.RuleSets, next.RuleSets)
	case "policies":
		return losesAny(c.Policies, next.Policies)
	case "units":
		return slices.ContainsFunc(next.Units, func(unit Unit) bool {
			return unit.Template && !slices.ContainsFunc(c.Units, func(old Unit) bool { return old.Template && old.Path == unit.Path })
		})
	case "quotas":
		return len(c.Quotas) > 0
	case "requireComplete":
		return c.RequireComplete
	case "failOn":
		return next.FailOn != plan.Warning && c.FailOn != "never"
	case "severities":
		either := map[string]plan.Severity{}
		maps.Copy(either, c.Severities)
		maps.Copy(either, next.Severities)
		for rule := range either {
			// A rule's own severity is not known here, and may be any.
			was, stated := c.Severities[rule]
			if !stated {
				was = plan.Error
			}
			if next.Severities[rule].Rank() < was.Rank() {
				return true
			}
		}
	}
	return false
}

func losesAny[T comparable](before, after []T) bool {
	return slices.ContainsFunc(before, func(entry T) bool { return !slices.Contains(after, entry) })
}
