package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/render"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/source"
)

func newSnapshotCommand() *cobra.Command {
	var base, file string
	cmd := &cobra.Command{
		Use:   "snapshot [PACKAGE] --base REV|DIR",
		Short: "Write a baseline into a package, for the function to compare with",
		Long: `Write the package as it was at the base into the package itself, as a local-config object.
The function compares with it where it cannot read Git, as in a container. It holds no secrets.`,
		Example: "  gkeplan snapshot clusters --base origin/main && kpt fn render clusters",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&base, "base", "", "the Git revision or folder to record (`REV|DIR`)")
	cmd.Flags().StringVar(&file, "file", "", "write to `FILE`, or - for standard output (default PACKAGE/"+snapshot.BaselineFile+")")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if base == "" {
			return errors.New("snapshot needs --base, such as --base origin/main")
		}
		return writeBaseline(cmd, paths, base, file)
	}
	return cmd
}

func writeBaseline(cmd *cobra.Command, paths []string, base, file string) error {
	pair, err := source.Open(cmd.Context(), source.Options{Paths: paths, Base: base})
	if err != nil {
		return err
	}
	defer pair.Close()
	dir := pair.Head.Paths[0]
	if !pair.Head.IsDir(dir) {
		return fmt.Errorf("%s is not a folder", pair.Head.Display(dir))
	}
	baseline, err := snapshot.Take(pair)
	if err != nil {
		return err
	}
	text, err := baseline.YAML()
	if err != nil {
		return err
	}
	name := path.Join(dir, snapshot.BaselineFile)
	if _, err := pair.Head.Resolve(name); file == "" && errors.Is(err, source.ErrOutside) {
		return fmt.Errorf("cannot write %s: %w", pair.Head.Display(name), err)
	}
	return writeSnapshot(cmd, cmp.Or(file, pair.Head.Display(name)), text)
}

func writeSnapshot(cmd *cobra.Command, file string, text []byte) error {
	if file == "-" {
		_, err := cmd.OutOrStdout().Write(text)
		return err
	}
	if err := source.WriteFile(file, text); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", render.Line(file))
	return nil
}
