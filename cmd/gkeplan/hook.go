package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

func newHookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook [PATH...]",
		Short: "Run as a pre-commit hook",
		Long: `Run as a pre-commit hook: plan what is staged against HEAD, or a range of commits against its start.
With nothing to commit, as under pre-commit run --all-files, lint every file.
A change that does nothing to GKE prints nothing, and findings from a merged branch do not fail.`,
	}
	flags := addPlanFlags(cmd).addBase(cmd)
	flags.Short = true
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		h := hookRun{cmd: cmd, flags: flags, paths: paths}
		return h.run()
	}
	return cmd
}

// hookRun is one run of the hook.
type hookRun struct {
	cmd        *cobra.Command
	flags      *planFlags
	paths      []string
	repository history.Repository
	// mergedIn holds, as --base takes them, the other starts from which the head was reached.
	mergedIn []string
}

func (h *hookRun) run() error {
	if err := h.chooseBase(h.cmd.Context()); err != nil {
		return err
	}
	result, err := h.flags.plan(h.cmd, h.paths)
	if err != nil || result.IsQuiet() {
		return err
	}
	for _, base := range h.mergedIn {
		h.flags.Base, h.flags.ExactBase = base, true
		other, err := h.flags.plan(h.cmd, h.paths)
		if err != nil || other.IsQuiet() {
			return err
		}
		excuseMergedIn(result, other)
	}
	if err := writePlan(h.cmd.OutOrStdout(), result, "text"); err != nil {
		return err
	}
	return h.flags.exit(result)
}

// chooseBase works out what kind of run this is, since pre-commit does not say.
func (h *hookRun) chooseBase(ctx context.Context) error {
	if h.flags.Base != "" || h.flags.Staged {
		return nil
	}
	from := os.Getenv("PRE_COMMIT_FROM_REF")
	if from != "" {
		return h.chooseRange(ctx, from, cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), "HEAD"))
	}
	if os.Getenv("GIT_INDEX_FILE") == "" {
		if index := h.repository.IndexBeingCommitted(ctx); index != "" {
			_ = os.Setenv("GIT_INDEX_FILE", index) // it fails only for a name that is not valid
		}
	}
	staged, unstaged, err := h.repository.Pending(ctx)
	// Git sets this while it commits. An empty commit is no reason to fail on old findings.
	staged = staged || os.Getenv("GIT_INDEX_FILE") != ""
	if staged || unstaged {
		h.flags.Base, h.flags.Staged = "HEAD", staged
		h.mergedIn = h.mergeParents(ctx)
	}
	return err
}

// chooseRange plans the commit that is pushed, which need not be the one that is checked out.
func (h *hookRun) chooseRange(ctx context.Context, from, to string) error {
	head := h.repository.Commit(ctx, to)
	if head == "" {
		return fmt.Errorf("this clone has no commit %s", to)
	}
	start := h.repository.MergeBase(ctx, from, head)
	if start == "" {
		return fmt.Errorf("this clone has no commit that %s shares with %s: fetch more history", to, from)
	}
	h.flags.Base, h.flags.BaseLabel = start+".."+head, history.Short(start)

	remote := os.Getenv("PRE_COMMIT_REMOTE_NAME")
	if remote == "" {
		return nil
	}
	trunk := h.repository.MergeBase(ctx, h.repository.RemoteTrunk(ctx, remote), head)
	caughtUp := trunk != "" && trunk != head && !h.repository.Contains(ctx, start, trunk)
	if caughtUp {
		h.mergedIn = []string{trunk + ".." + head}
	}
	return nil
}

// mergeParents returns the commits being merged, whose changes were made elsewhere. On the default
// branch that excuses only what its remote has too: anything else is about to be deployed.
func (h *hookRun) mergeParents(ctx context.Context) []string {
	parents := h.repository.Merging(ctx)
	if len(parents) == 0 || !h.repository.IsOnTrunk(ctx) {
		return parents
	}
	return slices.DeleteFunc(parents, func(commit string) bool { return !h.repository.Contains(ctx, "@{upstream}", commit) })
}

// excuseMergedIn keeps as new only the findings and gaps that are new beside another parent too.
func excuseMergedIn(result, other *plan.Plan) {
	for i, finding := range result.Findings {
		isNewThere := slices.ContainsFunc(other.Findings, func(there plan.Finding) bool {
			sameSubject := there.Unit == finding.Unit && there.Resource == finding.Resource && there.Field == finding.Field
			return sameSubject && there.Rule == finding.Rule && !there.Preexisting
		})
		if !isNewThere {
			result.Findings[i].Preexisting = true
		}
	}
	plan.SortFindings(result.Findings)
	result.MustBeComplete = result.MustBeComplete && len(other.Incomplete) > 0
}
