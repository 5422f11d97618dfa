package github

import (
	"context"
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// Check implements forge.Run.
func (e *Event) Check(ctx context.Context, given forge.Given) error {
	if e.Name == "" || !given.PlansCommit(ctx) {
		return nil
	}
	if e.PullRequest.Number > 0 && !e.isCheckedOut(ctx, given) {
		return e.wrongCheckout()
	}
	return given.CheckDiffers(ctx)
}

// DoubtSilence returns a gap if a plan with nothing to say may not have been of the pull request: a step
// has rendered or edited the files, but in a checkout of something else.
func (e *Event) DoubtSilence(ctx context.Context, given forge.Given) *plan.Gap {
	if e.PullRequest.Number == 0 || e.Name == "" || !given.PlansCheckout() || e.isCheckedOut(ctx, given) {
		return nil
	}
	return &plan.Gap{
		Reason: "nothing differs, but the checkout is not the pull request's, so its change may not be in the planned files",
		Remedy: "Use the pull_request event, and leave ref unset on actions/checkout.",
	}
}

// isCheckedOut reports whether the paths hold the pull request's files.
func (e *Event) isCheckedOut(ctx context.Context, given forge.Given) bool {
	pull, checkout := e.PullRequest, given.Checkout
	parents, _ := checkout.HeadParents(ctx) // without any, the other tests decide
	isMergedCommit := pull.Merged && checkout.Commit(ctx, "HEAD") == pull.MergeCommit
	if isMergedCommit || slices.Contains(parents, pull.Head.SHA) {
		return true
	}
	return checkout.Contains(ctx, "HEAD", pull.Head.SHA) || checkout.Matches(ctx, pull.Head.SHA, given.Paths)
}
