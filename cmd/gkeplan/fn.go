package main

import (
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/fn"
)

func newFnCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fn",
		Short: "Run as a KRM function under kpt or kustomize",
		Long: `Read a ResourceList on standard input, and write it back with results.
This is also what gkeplan does when it is given no arguments and piped input.`,
		Example: "  kpt fn eval clusters --exec gkeplan -- base=origin/main",
		Args:    cobra.NoArgs,
		RunE:    runFunction,
	}
}

func runFunction(cmd *cobra.Command, _ []string) error {
	passed, err := fn.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
	if err == nil && !passed {
		return exitFindings
	}
	return err
}

// runFunctionIfPiped makes the bare command the function, since kpt gives a container no arguments.
func runFunctionIfPiped(cmd *cobra.Command, args []string) error {
	if file, ok := cmd.InOrStdin().(*os.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeCharDevice != 0 {
			return cmd.Help()
		}
	}
	return runFunction(cmd, args)
}
