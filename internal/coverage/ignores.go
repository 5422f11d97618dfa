package coverage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

const ignoreAnnotation = "gkeplan.dev/ignore"

// ignoreFindings shows each ignore that the change adds.
func ignoreFindings(change *unit.Change) []plan.Finding {
	var findings []plan.Finding
	for _, pair := range change.Units {
		if !pair.Touched {
			continue
		}
		before, after := ignoresIn(pair.Base, pair.BaseModule), ignoresIn(pair.Head, pair.HeadModule)
		for _, id := range slices.Sorted(maps.Keys(after)) {
			for _, ignore := range after[id] {
				if slices.ContainsFunc(before[id], func(old krm.Comment) bool { return old.Text == ignore.Text && old.Field == ignore.Field }) {
					continue
				}
				findings = append(findings, plan.Finding{
					Rule: ruleid.ConfigChanged, Severity: plan.Info, Unit: pair.Name, Resource: id, Position: ignore.Position,
					Message: fmt.Sprintf("The change adds an ignore: %.200s", ignore.Text),
				})
			}
		}
	}
	return findings
}

// ignoresIn returns the ignores of each resource that has any. The module may be nil.
func ignoresIn(objects []*krm.Object, module *tfconfig.Config) map[string][]krm.Comment {
	ignores := map[string][]krm.Comment{}
	for _, o := range objects {
		if len(o.Comments) > 0 {
			ignores[o.ID()] = slices.Clone(o.Comments)
		}
		if text := strings.TrimSpace(o.Annotation(ignoreAnnotation)); text != "" {
			ignores[o.ID()] = append(ignores[o.ID()], krm.Comment{Text: text, Position: o.Locate("metadata.annotations." + ignoreAnnotation)})
		}
	}
	if module != nil {
		for _, resource := range module.Resources {
			ignores[resource.Address] = resource.Comments
		}
	}
	return ignores
}
