package policy

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	ignoreAnnotation = "gkeplan.dev/ignore"
	annotationField  = "metadata.annotations." + ignoreAnnotation
)

// ignore accepts one rule's findings on a resource, or on one field of it.
type ignore struct {
	rule, field string
	position    plan.Position
}

func (i ignore) matches(finding plan.Finding) bool {
	return finding.Rule.String() == i.rule && jsontree.Within(finding.Field, i.field)
}

// readIgnores returns a resource's ignores, and findings for those that are not valid. Only the
// head counts: an old ignore must not excuse a deletion.
func (p *Policy) readIgnores(resource *rulekit.Resource) (ignores []ignore, faults []plan.Finding) {
	if resource.Action == plan.Delete || resource.Action == plan.Abandon && resource.Input == nil {
		return nil, nil
	}
	directives := slices.Clip(resource.Comments)
	annotation, _ := jsontree.Child(resource.Input, "metadata.annotations")[ignoreAnnotation].(string)
	for line := range strings.Lines(annotation) {
		if strings.TrimSpace(line) != "" {
			directives = append(directives, krm.Comment{Text: line, Position: resource.Source.Locate(annotationField)})
		}
	}
	for _, directive := range directives {
		fault := func(message string) {
			faults = append(faults, plan.Finding{Rule: ruleid.InvalidIgnore, Position: directive.Position, Message: message})
		}
		names, reason := parseIgnore(directive.Text)
		if len(names) == 0 {
			fault("the ignore names no rule")
		}
		for _, name := range names {
			switch {
			case p.known[name] == nil:
				fault("the ignore has no effect: " + p.noSuchRule(name))
			case reason == "":
				fault(fmt.Sprintf("the ignore of %s has no effect, because it gives no reason", name))
			default:
				ignores = append(ignores, ignore{name, directive.Field, directive.Position})
			}
		}
	}
	return ignores, faults
}

// isIgnoredAtWorkload reports whether a comment in the workload that a finding names accepts it.
func isIgnoredAtWorkload(finding plan.Finding, resource *rulekit.Resource) bool {
	return slices.ContainsFunc(resource.WorkloadComments[finding.Workload], func(comment krm.Comment) bool {
		names, reason := parseIgnore(comment.Text)
		return reason != "" && slices.Contains(names, finding.Rule.String())
	})
}

// parseIgnore reads "rule-a, rule-b: reason". The colon may be left out.
func parseIgnore(text string) (names []string, reason string) {
	text = strings.TrimLeft(text, ":=")
	for more := true; more; {
		text = strings.TrimSpace(text)
		end := strings.IndexFunc(text+" ", func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:=", r) })
		if end > 0 {
			names = append(names, text[:end])
		}
		text, more = strings.CutPrefix(strings.TrimSpace(text[end:]), ",")
	}
	return names, strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func unused(ignores []ignore, findings []plan.Finding) (faults []plan.Finding) {
	for _, ignore := range ignores {
		if ignore.rule != ruleid.UnusedIgnore.String() && !slices.ContainsFunc(findings, ignore.matches) {
			faults = append(faults, plan.Finding{
				Rule: ruleid.UnusedIgnore, Field: ignore.field, Position: ignore.position,
				Message: fmt.Sprintf("the ignore of %s matches no finding", ignore.rule),
			})
		}
	}
	return faults
}
