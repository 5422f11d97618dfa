package cases

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// report is a case.json.
type report struct {
	Resource, Field string
	Args, Terms     []string
}

// names reports whether a finding is a warning or an error about the reported field.
func (want report) names(f plan.Finding) bool {
	terms := want.Terms
	if len(terms) == 0 {
		_, key := jsontree.Split(jsontree.WithoutIndexes(want.Field))
		terms = []string{key}
	}
	hasTerm := slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(f.Field+" "+f.Message, term) })
	return f.Resource == want.Resource && f.Severity != plan.Info && hasTerm
}

func TestReportedFaults(t *testing.T) {
	each(t, "*/*.txtar", holding("case.json"), func(t *testing.T, file string) error {
		var want report
		dir := unpack(t, file, "case.json", &want)
		rulesOn := func(side string) (names []string) {
			for _, f := range planIn(t, dir, slices.Concat(want.Args, []string{"--base", "base", side})...).Findings {
				if want.names(f) {
					names = append(names, f.Rule.String())
				}
			}
			return names
		}
		faulty, mended := rulesOn("head"), rulesOn("fixed")
		if !slices.ContainsFunc(faulty, func(rule string) bool { return !slices.Contains(mended, rule) }) {
			return fmt.Errorf("%s draws %v when faulty and %v when fixed", want.Field, faulty, mended)
		}
		return nil
	})
}
