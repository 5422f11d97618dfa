package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// newlyExcluded keeps a change from excluding the very files that it edits.
func (l *Ledger) newlyExcluded(name string) *plan.Gap {
	if l.oldConfig.Excludes(name) {
		return nil
	}
	c := l.openBoth(name)
	isSource := krm.IsManifest(name) || unit.IsTerraform(name)
	mayFeed := cmp.Or(l.evenIfRead(c), l.ifNotRead(c, false)) != nil
	if !mayFeed && (!isSource || len(l.hiddenFromNowOn()) == 0) {
		return nil
	}
	return &plan.Gap{Reason: "the same change adds it to exclude, so it is not planned", Remedy: "Change exclude in a pull request of its own."}
}

type hiddenKey struct{}

// hiddenFromNowOn returns the files with GKE resources that only the head's config excludes.
func (l *Ledger) hiddenFromNowOn() []string {
	return unit.Memo(l.After, hiddenKey{}, func() []string {
		var names []string
		for _, r := range l.Revisions() {
			for _, root := range r.Paths {
				for _, found := range r.Files(root, l.oldConfig.Excludes) {
					if r.Config.Excludes(found.Name) && open(r, found.Name).declaresGKE() != nil {
						names = append(names, found.Name)
					}
				}
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	})
}

// configFindings shows each setting that the change edits in gkeplan's own config.
func (l *Ledger) configFindings() []plan.Finding {
	cfg := l.config
	if cfg == l.oldConfig {
		return nil
	}
	before, after := l.oldConfig.Tree(), cfg.Tree()
	var findings []plan.Finding
	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, key := range jsontree.Keys(either) {
		if jsontree.Equal(before[key], after[key]) {
			continue
		}
		finding := plan.Finding{Rule: ruleid.ConfigChanged, Severity: plan.Info, Field: key, Position: cfg.Locate(key)}
		if cfg.Name == "" {
			finding.Position = l.oldConfig.Locate(key)
		}
		finding.Message = fmt.Sprintf("The change edits gkeplan's own config: %s %s.", key, config.Difference(key, before[key], after[key]))
		if l.oldConfig.MayBeStricter(key, cfg) {
			finding.Message += " What that loosens takes effect once it is merged: this change is judged by the stricter of the two configs."
		}
		if key == "exclude" && len(l.hiddenFromNowOn()) > 0 {
			finding.Severity = plan.Warning
			finding.Message += " GKE resources are no longer planned in " + some(l.labels(l.hiddenFromNowOn())) + "."
		}
		if key == "exclude" && slices.ContainsFunc(l.Changes(), l.isEditedUnseen) {
			finding.Severity, finding.Remedy = plan.Error, "Change exclude in a pull request of its own."
			finding.Message += " The same change edits or removes some of what it excludes."
		}
		findings = append(findings, finding)
	}
	return findings
}

// isEditedUnseen reports whether a changed file fed GKE at the base, and only the head's config excludes it.
func (l *Ledger) isEditedUnseen(name string) bool {
	return l.Before.IsFile(name) && l.config.Excludes(name) && l.newlyExcluded(name) != nil
}

func (l *Ledger) labels(names []string) []string {
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = l.Label(name)
	}
	return labels
}

func some(items []string) string {
	const shown = 5
	text := strings.Join(items[:min(len(items), shown)], ", ")
	if len(items) > shown {
		text += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return text
}
