package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func newPlanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [PATH...] --base REV|DIR",
		Short: "Show the GKE API calls that a change will cause",
		Long: `Show the GKE API calls that a change will cause, what they disrupt, and whether the change
will be rejected, get stuck, be ignored or be reapplied forever.

PATH is a file, a folder, or - for standard input. It defaults to the working directory.
Exit status: 0 passed, 1 findings at or above --fail-on, 2 no plan could be made.`,
		Example: "  gkeplan plan --base origin/main\n  gkeplan plan clusters --base HEAD~1 --output json",
	}
	flags := addPlanFlags(cmd).addBase(cmd)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.Base == "" && !flags.Staged && !flags.hasPriorState() {
			return errors.New("plan needs --base, such as --base origin/main; to check the files as they stand, use gkeplan lint")
		}
		return nil
	}
	return reporting(cmd, flags)
}

func newLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check every cluster and pool, without comparing revisions",
		Long:  "Check every cluster and pool as if it were being created, or against live state if that is given.",
	}
	return reporting(cmd, addPlanFlags(cmd))
}
