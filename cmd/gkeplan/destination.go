package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/report/output"
)

// destination is a comment and where it goes. What is left empty comes from the run, and never from the plan.
type destination struct {
	forge.Comment
	run forge.Run
	// label allows deletions, if it is not empty.
	label string
	// base is what the plan was compared with.
	base string
}

func (d *destination) report(result *plan.Plan) {
	d.Report = func(limit int) string { return output.Markdown(result, limit) }
	d.OnlyEdit, d.base = result.IsQuiet(), result.Base
	isOnlyAFailure := result.Failed && len(result.Incomplete) == 1 && result.Checked+len(result.Findings) == 0
	if isOnlyAFailure {
		d.Report = func(int) string { return output.MarkdownFailure(errors.New(output.Gap(result.Incomplete[0]))) }
		d.OnlyEdit = true
	}
}

// post returns the comment's address, if there is a comment.
func (d *destination) post(ctx context.Context, log io.Writer) (string, error) {
	comment := d.Comment
	skipped, err := d.run.Address(ctx, &comment, d.base)
	if err != nil {
		return "", err
	}
	if skipped != "" {
		fmt.Fprintln(log, skipped)
		return "", nil
	}
	host, err := d.run.Connect()
	if err != nil {
		return "", err
	}
	result, address, err := forge.Post(ctx, host, comment)
	if err == nil {
		fmt.Fprintln(log, output.Line(strings.TrimSpace(result.In(host.Dialect())+". "+address)))
	}
	return address, err
}
