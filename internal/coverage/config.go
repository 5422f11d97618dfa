package coverage

import (
	"cmp"
	"encoding/json"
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
func (l *Ledger) newlyExcluded(name string) suspicion {
	if l.oldConfig.Excludes(name) || isProse(name) {
		return suspicion{}
	}
	feeds := func(r *unit.Revision) bool { return r.IsFile(name) && l.suspect(r, name).reason != "" }
	isSource := krm.IsManifest(name) || unit.IsTerraform(name)
	if !slices.ContainsFunc(l.Revisions(), feeds) && (!isSource || len(l.hiddenFromNowOn()) == 0) {
		return suspicion{}
	}
	return suspicion{"the same change adds it to exclude, so it is not planned", "Change exclude in a pull request of its own."}
}

type hiddenKey struct{}

// hiddenFromNowOn returns the files with GKE resources that only the head's config excludes.
func (l *Ledger) hiddenFromNowOn() []string {
	return unit.Memo(l.After, hiddenKey{}, func() []string {
		var names []string
		for _, r := range l.Revisions() {
			for _, root := range r.Paths {
				for _, found := range r.Files(root, l.oldConfig.Excludes) {
					if r.Config.Excludes(found.Name) && declaresGKE(r, found.Name).reason != "" {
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
	before, after := settingsOf(l.oldConfig), settingsOf(cfg)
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
		finding.Message = fmt.Sprintf("The change edits gkeplan's own config: %s %s.", key, difference(before[key], after[key]))
		if key == "exclude" && len(l.hiddenFromNowOn()) > 0 {
			finding.Severity = plan.Warning
			finding.Message += " GKE resources are no longer planned in " + some(l.labels(l.hiddenFromNowOn())) + "."
		}
		findings = append(findings, finding)
	}
	return findings
}

func (l *Ledger) labels(names []string) []string {
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = l.Label(name)
	}
	return labels
}

func settingsOf(cfg *config.Config) jsontree.Object {
	var settings jsontree.Object
	text, _ := json.Marshal(cfg) // it holds only texts, numbers and lists of them
	_ = json.Unmarshal(text, &settings)
	return settings
}

// difference says what a setting gains and loses.
func difference(before, after any) string {
	was, is := entries(before), entries(after)
	gained := slices.DeleteFunc(slices.Clone(is), func(entry string) bool { return slices.Contains(was, entry) })
	lost := slices.DeleteFunc(was, func(entry string) bool { return slices.Contains(is, entry) })
	var parts []string
	if len(gained) > 0 {
		parts = append(parts, "gains "+some(gained))
	}
	if len(lost) > 0 {
		parts = append(parts, "loses "+some(lost))
	}
	return cmp.Or(strings.Join(parts, " and "), "is put in another order")
}

func entries(setting any) []string {
	var texts []string
	switch setting := setting.(type) {
	case []any:
		for _, item := range setting {
			texts = append(texts, fmt.Sprintf("%.120s", cmp.Or(jsontree.String(item, ""), jsontree.String(item, "name"), jsontree.Format(item))))
		}
	case jsontree.Object:
		for _, key := range jsontree.Keys(setting) {
			texts = append(texts, key+": "+strings.Trim(jsontree.Format(setting[key]), `"`))
		}
	case string, bool, float64:
		texts = append(texts, strings.Trim(jsontree.Format(setting), `"`))
	}
	return texts
}

func some(items []string) string {
	const shown = 5
	text := strings.Join(items[:min(len(items), shown)], ", ")
	if len(items) > shown {
		text += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return text
}
