package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/rules"
)

// reporting makes a command plan and print the result.
func reporting(cmd *cobra.Command, flags *planFlags) *cobra.Command {
	format, verbose := "text", false
	addChoice(cmd, &format, "output", "o", "output format", "text", "markdown", "json", "sarif", "codequality")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "in text, list every finding, resource and API call by itself, and whole")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		options, err := flags.options(cmd, paths)
		if err != nil {
			return err
		}
		options.Short = format == "text" || format == "markdown"
		result, err := run.Plan(cmd.Context(), options)
		if err != nil {
			return err
		}
		if err := writePlanAs(cmd.OutOrStdout(), result, format, verbose); err != nil {
			return err
		}
		if result.Failed {
			explainFailure(cmd.ErrOrStderr(), result, format)
		}
		return flags.exit(result)
	}
	return cmd
}

func writePlan(to io.Writer, result *plan.Plan, format string) error {
	return writePlanAs(to, result, format, false)
}

func writePlanAs(to io.Writer, result *plan.Plan, format string, verbose bool) (err error) {
	out := &bytes.Buffer{} // one write, so that an interrupt leaves no half of a plan
	switch format {
	case "markdown":
		_, err = out.WriteString(output.Markdown(result, 0))
	case "json":
		err = output.JSON(out, result)
	case "sarif":
		err = output.SARIF(out, result, rules.Catalogue(), version())
	case "codequality":
		err = output.CodeQuality(out, result)
	default:
		colour := isTerminal(to) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		err = output.TextOptions{Colour: colour, Verbose: verbose}.Write(out, result)
	}
	if err != nil {
		return err
	}
	_, err = out.WriteTo(to)
	return err
}

// explainFailure says on standard error why the exit status is 2, since the output may go to a file.
func explainFailure(to io.Writer, result *plan.Plan, format string) {
	if format == "text" && isTerminal(os.Stdout) {
		return
	}
	for _, gap := range result.Incomplete {
		fmt.Fprintln(to, "gkeplan:", output.Line(output.Gap(gap)))
	}
}

func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
