package main

import (
	"context"
	"fmt"

	"github.com/gkeplan/gkeplan/internal/judge"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// allowByLabel turns the deletions that the label allows into notices. If the labels cannot be read, they stay
// errors. It reads the labels of the queued pull requests if there are any, and otherwise those of the run's own.
func (d *destination) allowByLabel(ctx context.Context, result *plan.Plan, queued []int) error {
	if d.label == "" {
		return nil
	}
	defer plan.SortFindings(result.Findings)
	if err := d.readLabels(ctx, result, queued); err != nil {
		return fmt.Errorf("the label %s allows no deletion in this run: %w", d.label, err)
	}
	return nil
}

func (d *destination) readLabels(ctx context.Context, result *plan.Plan, pullRequests []int) error {
	host, err := d.run.Connect()
	if err != nil {
		return err
	}
	if len(pullRequests) == 0 {
		own := d.Comment
		if _, err := d.run.Address(ctx, &own, result.Base); err != nil || own.PullRequest == 0 {
			return err
		}
		pullRequests = []int{own.PullRequest}
	}
	result.Deletions = &plan.Deletions{Label: d.label}
	for _, number := range pullRequests {
		allowance, err := forge.FindAllowance(ctx, host, forge.Comment{PullRequest: number, Key: d.Key}, d.label)
		if err != nil {
			return err
		}
		d.Record = allowance.Record(result)
		applyAllowance(result, allowance)
	}
	return nil
}

func applyAllowance(result *plan.Plan, allowance *forge.Allowance) {
	for _, i := range allowance.Allows(result) {
		result.Deletions.AllowedBy = allowance.By
		if result.Findings[i].Severity != plan.Info {
			judge.Allow(&result.Findings[i], "allowed by "+allowance.By)
		}
	}
	for i, finding := range result.Findings {
		cameAfterLabel := allowance.By != "" && finding.Rule == ruleid.Deletion && finding.Severity != plan.Info
		if cameAfterLabel {
			result.Findings[i].Remedy = "The label " + result.Deletions.Label + " was added before the comment showed this deletion. " +
				"If you intend it, remove the label and add it again."
		}
	}
}
