package helm

import (
	"bytes"
	"slices"

	"github.com/gkeplan/gkeplan/internal/unit"
)

// History is what a release that exists already brings to an upgrade. It is filled in once the revisions are paired.
type History struct {
	// Reused are the last release's values, which --reuse-values puts below the new ones. ReusedDefaults, if not nil,
	// are its chart's, which take the place of the new chart's.
	Reused, ReusedDefaults []*Values
	// revision stands in for .Release.Revision, and is 0 for an install.
	revision int
}

// The revisions that stand in for those of a release that exists. Each is followed by one for a second trial.
const (
	baseRevision = 2
	headRevision = 4
)

// upgradedWhenPaired makes a release that both revisions have an upgrade.
func (h *History) upgradedWhenPaired(u *unit.Unit) {
	u.WhenPaired(func(_, before *unit.Unit) {
		h.revision = headRevision
		if before == nil {
			h.revision = baseRevision
		}
	})
}

// otherRevision returns one that the release may have in place of the one that stands in. The base may be
// the install itself.
func (h *History) otherRevision() int {
	if h.revision == baseRevision {
		return 0
	}
	return h.revision + 1
}

type historyKey string

// asksOfHistory reports whether a template may depend on how often the release was upgraded.
func (in *installation) asksOfHistory(c *chart) bool {
	asks := unit.Memo(c.revision, historyKey(c.dir), func() bool {
		for _, file := range c.contents() {
			for _, field := range []string{".IsInstall", ".IsUpgrade", ".Revision"} {
				if bytes.Contains(file.Data, []byte(field)) {
					return true
				}
			}
		}
		return false
	})
	return asks || slices.ContainsFunc(in.subchartsOf(c), in.asksOfHistory)
}
