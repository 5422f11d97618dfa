package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/migrate"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

func newMigrateCommand() *cobra.Command {
	var options run.Options
	var out string
	cmd := &cobra.Command{
		Use:   "migrate [PATH...] --base REV --out DIR",
		Short: "Split a refused or destructive change into patches that pass",
		Long: `Split a change that would be refused, or would replace a pool at once, into numbered patches.
Each is one pull request, and is planned before it is written. A README beside them says what
to wait for in between. The working tree is not touched, and no file is overwritten.

Exit status: 0 the patches were written, or none is needed; 1 something is left to do by hand;
2 the job could not be done.`,
		Example: "  gkeplan migrate --base origin/main --out ../steps",
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Base, "base", "", "what is deployed, as `REV|DIR`; the first patch applies to it")
	flags.StringVar(&out, "out", "", "write the patches and their README to `DIR`")
	flags.StringVar(&options.ConfigFile, "config", "", "config `FILE` (default: the nearest .gkeplan.yaml)")
	flags.StringArrayVar(&options.AllowDelete, "allow-delete", nil, "take the deletion of one `RESOURCE` as allowed in every step; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if options.Base == "" || out == "" {
			return errors.New("migrate needs --base and --out, as in --base origin/main --out ../steps")
		}
		if slices.Contains(paths, "-") {
			return errors.New("migrate writes patches to files, so it cannot take standard input")
		}
		pair, err := source.Open(cmd.Context(), source.Options{Paths: paths, Base: options.Base})
		if err != nil {
			return err
		}
		defer pair.Close()
		options.Now = time.Now()
		migration, err := migrate.Find(cmd.Context(), pair, options)
		if err != nil {
			return err
		}
		return writeMigration(cmd.OutOrStdout(), migration, out)
	}
	return cmd
}

func writeMigration(to io.Writer, m *migrate.Migration, dir string) error {
	say := func(text string) { fmt.Fprintln(to, output.Line(text)) }
	for _, gap := range m.Direct.Incomplete {
		say("not examined: " + output.Gap(gap))
	}
	if len(m.Steps)+len(m.ByHand) == 0 {
		return reportNoMigration(to, m.Direct)
	}
	if err := m.Write(dir); err != nil {
		return err
	}
	for _, step := range m.Steps {
		say(filepath.Join(dir, step.File) + ": " + step.Title)
	}
	for _, task := range m.ByHand {
		say("by hand: " + task.Resource.ID + ": " + task.Reason)
	}
	if len(m.Steps) > 0 {
		for _, omission := range m.Omitted {
			say("in no patch: " + omission.File + ": " + omission.Reason)
		}
		if base := m.Direct.MergeBase; base != nil {
			say("The patches start at " + base.Commit + ", where this branch left " + m.Direct.Base + ". Rebase first if they do not apply.")
		}
	}
	say("Read " + filepath.Join(dir, migrate.ReadmeName) + " before you merge anything.")
	if len(m.ByHand) > 0 {
		return exitFindings
	}
	return nil
}

func reportNoMigration(to io.Writer, direct *plan.Plan) error {
	for _, f := range direct.Findings {
		if f.Severity == plan.Error && (!f.Preexisting || direct.Failed) {
			printFinding(to, "error", f, f.Message+". "+f.Remedy)
		}
	}
	switch {
	case direct.Failed:
		return exitFailed
	case direct.Fails(plan.Error):
		fmt.Fprintln(to, "Nothing was written: the change does not pass, and migrate has no steps for what is wrong with it.")
		return exitFindings
	}
	fmt.Fprintln(to, "Nothing was written: gkeplan saw nothing in the change that takes more than one merge.")
	return nil
}
