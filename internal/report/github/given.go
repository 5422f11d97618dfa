package github

import (
	"context"
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/history"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Given is a base that the workflow names, and what it is to be compared with.
type Given struct {
	Checkout history.Repository
	// Base is as --base takes it, and Paths are absolute.
	Base  string
	Paths []string
	// IsExact means that the merge base is not used, and HasPriorState that GKE or Terraform is compared too.
	IsExact, HasPriorState bool
}

// Check refuses a base from the workflow if, with it, the plan would not be of the event's change.
func (e *Event) Check(ctx context.Context, given Given) error {
	base, _ := source.SplitRange(given.Base)
	// What a step has rendered or edited is the change, whichever commit lies beneath.
	if !e.plansCheckout(given) || !given.Checkout.IsAsCommitted(ctx, given.Paths) {
		return nil
	}
	if e.PullRequest.Number > 0 && !e.isCheckedOut(ctx, given) {
		return e.wrongCheckout()
	}
	// HEAD is the base of those who plan what a step may edit.
	if base == "HEAD" || given.HasPriorState || !given.startsAtHead(ctx, base) {
		return nil
	}
	return fmt.Errorf("the base %s already holds the commit that is checked out, which would be compared with itself: "+
		"leave the base to the event, or give a commit from before the change", base)
}

func (e *Event) plansCheckout(given Given) bool {
	_, head := source.SplitRange(given.Base)
	return e.Name != "" && given.Checkout != "" && head == "HEAD"
}

// DoubtSilence returns a gap if a plan with nothing to say may not have been of the pull request: a step
// has rendered or edited the files, but in a checkout of something else.
func (e *Event) DoubtSilence(ctx context.Context, given Given) *plan.Gap {
	if e.PullRequest.Number == 0 || !e.plansCheckout(given) || e.isCheckedOut(ctx, given) {
		return nil
	}
	return &plan.Gap{
		Reason: "nothing differs, but the checkout is not the pull request's, so its change may not be in the planned files",
		Remedy: "Use the pull_request event, and leave ref unset on actions/checkout.",
	}
}

func (g Given) startsAtHead(ctx context.Context, base string) bool {
	if g.IsExact {
		return g.Checkout.Commit(ctx, base) == g.Checkout.Commit(ctx, "HEAD")
	}
	return g.Checkout.Contains(ctx, base, "HEAD")
}

// isCheckedOut reports whether the paths hold the pull request's files.
func (e *Event) isCheckedOut(ctx context.Context, given Given) bool {
	pull, checkout := e.PullRequest, given.Checkout
	parents, _ := checkout.HeadParents(ctx) // without any, the other tests decide
	isMergedCommit := pull.Merged && checkout.Commit(ctx, "HEAD") == pull.MergeCommit
	if isMergedCommit || slices.Contains(parents, pull.Head.SHA) {
		return true
	}
	return checkout.Contains(ctx, "HEAD", pull.Head.SHA) || checkout.Matches(ctx, pull.Head.SHA, given.Paths)
}
