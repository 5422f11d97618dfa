package github

import (
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

func TestAnnotationsAreEscaped(t *testing.T) {
	var out strings.Builder
	Annotate(&out, []plan.Finding{
		{Rule: ruleid.Named("r"), Severity: plan.Error, Position: plan.Position{File: "a,b:c%.yaml", Line: 3, Column: 5}, Message: "100%0A\n::stop-commands::x ##[error]", Remedy: "Fix it."},
		{Rule: ruleid.Named("old"), Severity: plan.Error, Preexisting: true},
		{Rule: ruleid.Named("r"), Severity: plan.Info, Message: "nowhere"},
	})
	want := `::error file=a%2Cb%3Ac%25.yaml,line=3,col=5,title=gkeplan%3A r::100%250A\n::stop-commands::x ##\[error]. Fix it.
::notice title=gkeplan%3A r::nowhere
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}

func TestAnnotationsStopAtTheRunnersLimit(t *testing.T) {
	var out strings.Builder
	Annotate(&out, append(slices.Repeat([]plan.Finding{{Severity: plan.Error}}, 30), plan.Finding{Severity: plan.Warning}))
	if errors, warnings := strings.Count(out.String(), "::error"), strings.Count(out.String(), "::warning"); errors != 10 || warnings != 1 {
		t.Errorf("got %d errors and %d warnings, want 10 and 1", errors, warnings)
	}
}
