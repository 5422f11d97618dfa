package fetch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// NoteResolved records the version that was read where the files ask for a constraint or a branch.
func (c *Cache) NoteResolved(source, asked, version string) {
	isExact := strings.TrimLeft(asked, "= v") == strings.TrimPrefix(version, "v")
	if c != nil && version != "" && !isExact {
		c.resolved.Store(plan.Resolved{Source: source, Asked: asked, Version: version}, true)
	}
}

// Resolved returns those versions, in order.
func (c *Cache) Resolved() (all []plan.Resolved) {
	if c == nil {
		return nil
	}
	for each := range c.resolved.Range {
		all = append(all, each.(plan.Resolved))
	}
	slices.SortFunc(all, func(a, b plan.Resolved) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Asked, b.Asked), cmp.Compare(a.Version, b.Version))
	})
	return all
}
