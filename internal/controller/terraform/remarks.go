package terraform

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// reportRemarks turns what evaluating the head came upon into findings, and notes whether Terraform will refuse to plan.
func (d *deployment) reportRemarks(base, head *tfconfig.Config) (findings []plan.Finding) {
	if len(base.Resources)+len(head.Resources) == 0 {
		return nil
	}
	for _, remark := range head.Remarks {
		finding := plan.Finding{Rule: ruleid.TerraformInvalid, Unit: d.name, Resource: remark.Subject, Position: d.placeOf(remark), Message: remark.Message}
		finding.Preexisting = slices.ContainsFunc(base.Remarks, func(old tfconfig.Remark) bool {
			return old.Subject == remark.Subject && old.Message == remark.Message
		})
		switch {
		case remark.Kind == tfconfig.Dropped:
			finding.Rule = ruleid.ValueIgnored
		case remark.Kind == tfconfig.Failing:
			finding.Severity, finding.Remedy = plan.Warning, "Correct the expression or the values that it reads."
			finding.Message = "with the values in the files, terraform plan fails: " + remark.Message
		case remark.Kind == tfconfig.Misaddressed && !remark.Doubtful:
			finding.Remedy = "Correct or remove the block: terraform plan stops here."
			d.refused = d.refused || !finding.Preexisting
		case remark.Doubtful:
			finding.Severity, finding.Remedy = plan.Warning, "Correct the value, unless the pipeline gives another."
		default:
			finding.Remedy = "Correct the value: terraform plan stops here."
			d.refused = d.refused || !finding.Preexisting
		}
		findings = append(findings, finding)
	}
	return findings
}

// placeOf prefers the value that the change edits to the rule that it breaks.
func (d *deployment) placeOf(remark tfconfig.Remark) plan.Position {
	if d.changed(remark.Position.File) {
		return remark.Position
	}
	for _, origin := range remark.Origins {
		if d.changed(origin.Position.File) {
			return origin.Position
		}
	}
	return remark.Position
}

// changed reports whether the change edits a file, which is named as the user knows it.
func (d *deployment) changed(shown string) bool {
	return d.files != nil && d.files.Name(shown) != "" && d.files.Changed(d.files.Name(shown))
}
