package forge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/history"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// ErrNoBase means that the run, such as a scheduled one, has no earlier state to compare with.
var ErrNoBase = errors.New("there is no base: give --base, or the action's base input")

// Run is a GitHub workflow run or a GitLab pipeline, as its environment describes it.
type Run interface {
	// Base finds the commit from before the run's change. It never fetches and never guesses.
	Base(ctx context.Context, checkout history.Repository) (Base, error)
	// Check returns an error if, with the user's own base, the plan would not be of the run's change.
	Check(ctx context.Context, given Given) error
	// DoubtSilence returns a gap if an empty plan may have been made from files other than the change's.
	DoubtSilence(ctx context.Context, given Given) *plan.Gap
	// IsBeforePush reports whether the run is for a push, and a revision is the commit that the push replaced.
	IsBeforePush(revision string) bool
	// Target names the branch that the pull request is to be merged into, as Label does, or is empty.
	Target() string
	Site() Site
	// Connect returns the same client on each call.
	Connect() (Forge, error)
	// Address fills in a comment's pull request, commit and run, unless the user has chosen them. base is what
	// the plan was compared with. A result that is not empty says why there is no pull request to comment on.
	Address(ctx context.Context, comment *Comment, base string) (Result, error)
}

// Base is the commit that a change is compared with.
type Base struct {
	Commit string
	// Label names it in the report.
	Label string
	// Doubt is set where the change may have begun before the commit.
	Doubt *plan.Gap
}

// Label names a commit of a branch, such as main@1a2b3c4.
func Label(branch, commit string) string {
	return strings.TrimPrefix(strings.TrimPrefix(branch, "refs/heads/")+"@"+history.Short(commit), "@")
}

// Given is a base that the user names, and what it is to be compared with.
type Given struct {
	Checkout history.Repository
	// Base is as --base takes it, and Paths are absolute.
	Base  string
	Paths []string
	// IsExact means that the merge base is not used, and HasPriorState that GKE or Terraform is compared too.
	IsExact, HasPriorState bool
}

// PlansCheckout reports whether the head is the checkout, and not the end of a range.
func (g Given) PlansCheckout() bool {
	_, head := source.SplitRange(g.Base)
	return g.Checkout != "" && head == "HEAD"
}

// PlansCommit reports whether the head is the commit that is checked out. If an earlier step has rendered or
// edited the files, they are the change, whichever commit is checked out.
func (g Given) PlansCommit(ctx context.Context) bool {
	return g.PlansCheckout() && g.Checkout.IsAsCommitted(ctx, g.Paths)
}

// CheckDiffers returns an error if the commit that is checked out would be compared with itself.
func (g Given) CheckDiffers(ctx context.Context) error {
	base, _ := source.SplitRange(g.Base)
	// A base of HEAD is deliberate: it plans whatever an earlier step may have edited.
	if base == "HEAD" || g.HasPriorState || !g.startsAtHead(ctx, base) {
		return nil
	}
	return fmt.Errorf("the base %s already contains the commit that is checked out, which would be compared with itself: "+
		"leave the base unset, or give a commit from before the change", base)
}

func (g Given) startsAtHead(ctx context.Context, base string) bool {
	if g.IsExact {
		return g.Checkout.Commit(ctx, base) == g.Checkout.Commit(ctx, "HEAD")
	}
	return g.Checkout.Contains(ctx, base, "HEAD")
}
