package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/fix"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

func newFixCommand() *cobra.Command {
	var options run.Options
	var preview bool
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Apply the remedies that are mechanical and safe",
		Long: `Apply the remedies that are mechanical and safe, and change no other byte.
An edit that admission would deny, given the base, is skipped with a message, and
what is left to mend by hand is listed.

Exit status: 0 done, even if findings remain; 2 the job could not be done.`,
		Example: "  gkeplan fix --diff\n  gkeplan fix clusters --base origin/main",
	}
	cmd.Flags().BoolVar(&preview, "diff", false, "print the edits as a diff, and write nothing")
	cmd.Flags().StringVar(&options.Base, "base", "", "what is deployed, as `REV|DIR` (default HEAD in a Git repository)")
	cmd.Flags().StringVar(&options.ConfigFile, "config", "", "config `FILE` (default: the nearest .gkeplan.yaml)")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if slices.Contains(paths, "-") {
			return errors.New("fix edits files, so it cannot take standard input")
		}
		pair, err := source.Open(cmd.Context(), source.Options{Paths: paths, Base: options.Base, OrLastCommit: true})
		if err != nil {
			return err
		}
		defer pair.Close()
		cfg, err := config.Find(pair, options.ConfigFile)
		if err != nil {
			return err
		}
		result, err := fix.Find(cmd.Context(), pair, cfg, options)
		if err != nil {
			return err
		}
		return applyFixes(cmd, result, preview)
	}
	return cmd
}

func applyFixes(cmd *cobra.Command, result *fix.Result, preview bool) (err error) {
	report, verb := cmd.OutOrStdout(), "fixed"
	if preview {
		report, verb = cmd.ErrOrStderr(), "would fix"
	}
	if preview {
		err = printDiffs(cmd.OutOrStdout(), result.Files)
	} else {
		err = writeFixes(cmd.Context(), result.Files)
	}
	if err != nil {
		return err
	}
	for _, finding := range result.Fixed {
		printFinding(report, verb, finding, finding.Message)
	}
	for _, skip := range result.Skipped {
		printFinding(report, "skipped", skip.Finding, skip.Field+": "+skip.Reason)
	}
	remaining := len(result.Left)
	for _, skip := range result.Skipped {
		if skip.Severity != plan.Info {
			remaining++
		}
	}
	for _, finding := range result.Left {
		if unit.FailsRun(finding) {
			printFinding(cmd.ErrOrStderr(), "error", finding, finding.Message)
		} else {
			printFinding(report, "left", finding, finding.Message)
		}
	}
	for _, gap := range result.Unexamined {
		fmt.Fprintln(report, output.Line("not examined: "+output.Gap(gap)))
	}
	fmt.Fprintf(report, "gkeplan %s %d; errors and warnings left: %d\n", verb, len(result.Fixed), remaining)
	if result.Plan.Failed {
		return exitFailed
	}
	return nil
}

func printDiffs(to io.Writer, files []fix.File) error {
	var diffs []byte
	for _, file := range files {
		diffs = append(diffs, file.Diff()...)
	}
	_, err := to.Write(diffs)
	return err
}

func writeFixes(ctx context.Context, files []fix.File) error {
	var contents []source.Content
	var names []string
	for _, file := range files {
		contents, names = append(contents, source.Content{Path: file.DiskPath, Data: file.After}), append(names, file.Path)
	}
	written, err := source.WriteFiles(ctx, contents)
	switch {
	case err == nil:
		return nil
	case written == 0:
		return fmt.Errorf("%w; no file was changed", err)
	}
	return fmt.Errorf("%w; only these files were changed: %s", err, strings.Join(names[:written], ", "))
}

func printFinding(to io.Writer, verb string, f plan.Finding, text string) {
	fmt.Fprintln(to, output.Line(fmt.Sprintf("%s:%d: %s: %s [%s]", f.File, f.Line, verb, text, f.Rule)))
}
