package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// snapshotCommand is one run of gkeplan snapshot.
type snapshotCommand struct {
	*cobra.Command
	live               *liveFlags
	base, file, config string
}

func newSnapshotCommand() *cobra.Command {
	s := &snapshotCommand{Command: &cobra.Command{
		Use:   "snapshot [PACKAGE] --base REV|DIR | --live",
		Short: "Save the base or GKE's state to a file, for a run without Git or GKE access",
		Long: `Write a local-config object into the package, for a function that can reach neither Git nor GKE,
as in a container. With --base it is the package as it was. With --live it is the state of the
package's clusters, which --live-file reads too. Neither holds secrets.`,
		Example: "  gkeplan snapshot clusters --base origin/main && kpt fn render clusters\n  gkeplan snapshot --live --file live.yaml",
		Args:    cobra.MaximumNArgs(1),
	}}
	s.live = addLiveFlags(s.Command)
	s.Flags().StringVar(&s.base, "base", "", "the Git revision or folder to record (`REV|DIR`)")
	s.Flags().StringVar(&s.config, "config", "", "with --live, the config `FILE` (default: the nearest .gkeplan.yaml)")
	s.Flags().StringVar(&s.file, "file", "", "write to `FILE`, or - for standard output (default PACKAGE/"+snapshot.BaselineFile+" or "+live.SnapshotFile+")")
	s.RunE = s.run
	return s.Command
}

func (s *snapshotCommand) run(_ *cobra.Command, paths []string) error {
	reading, err := s.live.options(s.Command)
	switch {
	case err != nil:
		return err
	case s.base == "" && reading == nil:
		return errors.New("snapshot needs --live or --base, such as --base origin/main")
	case s.base != "" && reading != nil && s.file != "":
		return errors.New("--base and --live write a file each, so they cannot share --file")
	}
	pair, err := source.Open(s.Context(), source.Options{Paths: paths, Base: s.base})
	if err != nil {
		return err
	}
	defer pair.Close()
	dir := pair.Head.Paths[0]
	needsFolder := s.base != "" || s.file == ""
	if needsFolder && !pair.Head.IsDir(dir) {
		return fmt.Errorf("%s is not a folder", pair.Head.Display(dir))
	}
	if reading != nil {
		err = s.writeLive(pair, reading)
	}
	if err != nil || s.base == "" {
		return err
	}
	return s.writeBaseline(pair)
}

func (s *snapshotCommand) writeBaseline(pair *source.Pair) error {
	baseline, err := snapshot.Take(pair)
	if err != nil {
		return err
	}
	if len(baseline.Files) == 0 {
		s.warn("the base holds no Config Connector object here, so all will be planned as new")
	}
	for _, gap := range baseline.Incomplete {
		s.warn("the snapshot is incomplete: " + output.Gap(gap))
	}
	return s.write(pair, snapshot.BaselineFile, snapshot.BaselineKind, baseline)
}

func (s *snapshotCommand) writeLive(pair *source.Pair, reading *live.Options) error {
	cfg, err := config.Find(pair, s.config)
	if err != nil {
		return err
	}
	state, err := run.Snapshot(s.Context(), pair, cfg, run.Options{Live: reading, Now: time.Now()})
	if err != nil {
		return err
	}
	unread := state.Unread()
	for _, name := range unread {
		s.warn(fmt.Sprintf("cannot read %s: %s", name, state.Clusters[name].Unread))
	}
	switch len(state.Clusters) {
	case 0:
		return errors.New("the files name no cluster, so nothing was written; gkeplan units shows what was found")
	case len(unread):
		return errors.New("no cluster could be read, so nothing was written")
	}
	return s.write(pair, live.SnapshotFile, live.SnapshotKind, state.WithoutSecrets())
}

func (s *snapshotCommand) warn(message string) {
	fmt.Fprintln(s.ErrOrStderr(), "gkeplan:", output.Line(message))
}

func (s *snapshotCommand) write(pair *source.Pair, usualFile, kind string, fields any) error {
	text, err := snapshot.File(usualFile, kind, fields)
	if err != nil {
		return err
	}
	if s.file == "-" {
		_, err := s.OutOrStdout().Write(text)
		return err
	}
	name := path.Join(pair.Head.Paths[0], usualFile)
	_, err = pair.Head.Resolve(name)
	if s.file == "" && errors.Is(err, source.ErrOutside) {
		return fmt.Errorf("cannot write %s: %w", pair.Head.Display(name), err)
	}
	file := cmp.Or(s.file, pair.Head.Display(name))
	if err := snapshot.CheckReplaceable(file, kind); err != nil {
		return err
	}
	if err := source.WriteFile(file, text); err != nil {
		return err
	}
	fmt.Fprintln(s.ErrOrStderr(), "Wrote", output.Line(file))
	return nil
}
