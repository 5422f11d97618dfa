package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/history"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// planRun reads the plan file if there is one, and otherwise plans against the given base or the run's.
func (f *planFlags) planRun(cmd *cobra.Command, run forge.Run, paths []string, planFile string) (*plan.Plan, error) {
	if planFile != "" {
		return readPlan(cmd, planFile, run.Site())
	}
	ctx, checkout := cmd.Context(), findCheckout(paths)
	base, err := f.settleBase(ctx, run, checkout)
	if err != nil {
		return nil, err
	}
	result, err := f.plan(cmd, paths)
	if err != nil {
		return nil, err
	}
	hasGivenBase := base.Commit == "" && f.Base != ""
	if hasGivenBase && result.IsQuiet() {
		base.Doubt = run.DoubtSilence(ctx, f.given(checkout))
	}
	if base.Doubt != nil {
		result.Incomplete = append(result.Incomplete, *base.Doubt)
	}
	if !f.Staged {
		result.Links = checkout.links(ctx, run.Site(), f.Base, result.MergeBase)
	}
	return result, nil
}

// settleBase takes the run's base where none is given, and otherwise checks the given one.
func (f *planFlags) settleBase(ctx context.Context, run forge.Run, checkout checkout) (forge.Base, error) {
	if f.Staged {
		return forge.Base{}, nil
	}
	if f.Base != "" {
		// A forced push takes commits away, which the merge base would hide.
		f.ExactBase = f.ExactBase || run.IsBeforePush(f.Base)
		return forge.Base{}, run.Check(ctx, f.given(checkout))
	}
	base, err := run.Base(ctx, checkout.Repository)
	if errors.Is(err, forge.ErrNoBase) && f.hasPriorState() {
		return base, nil
	}
	f.Base, f.BaseLabel, f.ExactBase = base.Commit, base.Label, true
	return base, err
}

func (f *planFlags) given(checkout checkout) forge.Given {
	return forge.Given{Checkout: checkout.Repository, Base: f.Base, Paths: checkout.paths, IsExact: f.ExactBase, HasPriorState: f.hasPriorState()}
}

// failedPlan stands for a plan that could not be made. It replaces an earlier comment, so that nobody takes
// that one for the plan of this commit.
func failedPlan(run forge.Run, cause error) *plan.Plan {
	return &plan.Plan{
		FormatVersion: plan.FormatVersion, Base: run.Target(), Failed: true,
		Incomplete: []plan.Gap{{Reason: cause.Error()}}, Resources: []*plan.Resource{}, Findings: []plan.Finding{},
	}
}

// readPlan reads a plan that anyone may have written.
func readPlan(cmd *cobra.Command, path string, site forge.Site) (*plan.Plan, error) {
	name, reader := source.Stdin, cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		name, reader = path, file
	}
	result, err := output.ReadJSON(cmd.Context(), reader, name)
	if err != nil {
		return nil, err
	}
	result.WorkDir = findCheckout(nil).fromRoot(".")
	result.Links, result.Deletions = site.OwnLinks(result.Links), nil
	return result, nil
}

// checkout is the repository that holds the planned paths. Its Repository is empty if none does.
type checkout struct {
	history.Repository
	// workDir and paths are absolute.
	workDir string
	paths   []string
}

func findCheckout(typed []string) checkout {
	found := checkout{Repository: history.Repository(source.RepositoryOf(typed)), workDir: source.Resolved(".")}
	for _, path := range typed {
		found.paths = append(found.paths, source.Resolved(path))
	}
	if len(typed) == 0 {
		found.paths = []string{found.workDir}
	}
	return found
}

// fromRoot returns the path from the repository's root of a file that a plan names.
func (c checkout) fromRoot(file string) string {
	rooted, err := filepath.Rel(string(c.Repository), filepath.Join(c.workDir, file))
	if c.Repository == "" || err != nil {
		return file
	}
	return filepath.ToSlash(rooted)
}

// links returns nil unless the planned files are those of a commit, since the lines would be others.
func (c checkout) links(ctx context.Context, site forge.Site, base string, mergeBase *plan.MergeBase) *plan.Links {
	base, head := source.SplitRange(base)
	dir := c.fromRoot(".")
	if c.Repository == "" || !filepath.IsLocal(dir) || !c.IsAsCommitted(ctx, c.paths) {
		return nil
	}
	if mergeBase != nil {
		base = mergeBase.Commit
	}
	return site.Links(c.Commit(ctx, head), c.Commit(ctx, base), dir)
}
