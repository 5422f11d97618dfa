package helmfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

var (
	branchOnVariable = lazyregexp.New(`\{\{-?\s*(if|else if|with)\b[^}]*\b(env|requiredEnv) `)
	variableInLocal  = lazyregexp.New(`(\$\w+)\s*:?=[^}]*\b(env|requiredEnv) `)
)

// branchesOnVariable reports whether the shell decides which part of a template counts.
func branchesOnVariable(text string) bool {
	return branchOnVariable().MatchString(text) || slices.ContainsFunc(variableInLocal().FindAllStringSubmatch(text, -1), func(local []string) bool {
		branches, _ := regexp.MatchString(`\{\{-?\s*(if|else if|with)\b[^}]*`+regexp.QuoteMeta(local[1])+`\b`, text)
		return branches
	})
}

// doubtBranches makes an edit to such a template a gap, since it may lie in a branch that was not taken.
func (s *state) doubtBranches(units []*unit.Unit) {
	if len(s.branching) == 0 {
		return
	}
	assumed := plan.Gap{
		Position: s.revision.Position(s.name, 1, 0), Fingerprint: strings.Join(s.branching, "\n"),
		Reason: "a template branches on a variable of the shell, and only the branch for one value is planned",
		Remedy: "Branch on the environment or its values, or plan the output of helmfile template instead.",
	}
	for _, u := range units {
		u.Declaration = []any{u.Declaration, assumed.Fingerprint}
		u.Then(func(result *unit.Rendered) { result.Assumed = append(result.Assumed, assumed) })
	}
}
