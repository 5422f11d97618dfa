package output

import (
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"path/filepath"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// qualityIssue is an entry of GitLab's Code Quality report.
type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// gapCheck stands for a rule's name in a gap's entry.
const gapCheck = "incomplete"

// CodeQuality writes the findings and the gaps as a GitLab Code Quality report. GitLab tells old issues from
// new ones by their fingerprints, so those hold no line number.
func CodeQuality(w io.Writer, p *plan.Plan) error {
	issues := []qualityIssue{}
	seen := map[string]int{}
	add := func(check, identity, description string, severity plan.Severity, at plan.Position) {
		identity = check + "\x00" + identity
		seen[identity]++
		issue := qualityIssue{
			Description: Line(description), CheckName: check,
			Fingerprint: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", identity, seen[identity]))),
			Severity:    [...]string{"info", "minor", "critical"}[severityTone(severity)],
		}
		// Every entry must have a place, from the repository's root.
		issue.Location.Path, issue.Location.Lines.Begin = path.Join(".", p.WorkDir, filepath.ToSlash(at.File)), max(at.Line, 1)
		issues = append(issues, issue)
	}
	for _, f := range p.Findings {
		add(f.Rule.String(), fmt.Sprintf("%q", []string{f.Unit, f.Resource, f.Field, f.Message}), Sentence(f), f.Severity, f.Position)
	}
	for _, gap := range p.Incomplete {
		add(gapCheck, Gap(gap), withRemedy("Incomplete: "+Gap(gap), gap.Remedy), plan.Warning, plan.Position{File: gap.File})
	}
	return writeJSON(w, issues)
}
