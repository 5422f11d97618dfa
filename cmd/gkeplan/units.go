package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
)

func newUnitsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "units [PATH...]",
		Short: "List the deployments, clusters and pools that gkeplan finds",
		Long: `A unit is a set of files that is deployed together, such as a Terraform root module or a kustomize
overlay. List each unit that has GKE resources: how it was found, what applies it, its input files,
and its clusters and pools. Then list the skipped files that seem to concern GKE, with the reason.`,
		Example: "  gkeplan units\n  gkeplan units --base origin/main --output json",
	}
	var options run.Options
	format, verbose := "text", false
	flags := cmd.Flags()
	flags.StringVar(&options.Base, "base", "", "mark the units that differ from a Git revision or a folder (`REV|DIR`)")
	flags.StringVar(&options.ConfigFile, "config", "", "config `FILE` (default: the nearest .gkeplan.yaml)")
	flags.BoolVar(&options.Fetch, "fetch", false, "download remote modules, charts and bases that are not cached")
	flags.BoolVarP(&verbose, "verbose", "v", false, "list every input and resource")
	addChoice(cmd, &format, "output", "o", "output format", "text", "json")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		options.Paths, options.Stdin = paths, cmd.InOrStdin()
		survey, err := run.Units(cmd.Context(), options)
		if err != nil {
			return err
		}
		if format == "json" {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(survey)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), output.Survey(survey, verbose))
		return err
	}
	return cmd
}
