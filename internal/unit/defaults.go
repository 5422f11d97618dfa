package unit

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// EditedDefault returns the gap of a variable that gets another default, where the files do not say whether it is set.
func EditedDefault(variable string, at plan.Position) plan.Gap {
	return plan.Gap{
		Position: at, Reason: "the default of " + variable + " changes, and the files do not say whether anything sets that variable",
		Remedy: "If nothing sets it, write the value itself.",
	}
}

var withDefault = lazyregexp.New(`\$\{(\w+):-[^{}]*\}`)

// NoteEditedDefaults is a step for ThenSince. It finds the placeholders of clusters and pools, written as
// ${name:-default}, whose default is edited.
func NoteEditedDefaults(result, before *Rendered) {
	old := krm.Index(before.Objects)
	for _, o := range result.Objects {
		was := old[o.Identity()]
		if !o.IsGKE() || was == nil || o.Same(was) {
			continue
		}
		krm.MapLeaves(o.Value, "", func(field string, leaf any) any {
			earlier, _ := was.At(field)
			text, _ := leaf.(string)
			earlierText, _ := earlier.(string)
			for _, found := range withDefault().FindAllStringSubmatch(text, -1) {
				if strings.Contains(earlierText, "${"+found[1]+":-") && !strings.Contains(earlierText, found[0]) {
					result.Skipped = append(result.Skipped, EditedDefault(found[1], o.Locate(field)))
				}
			}
			return nil
		})
	}
}
