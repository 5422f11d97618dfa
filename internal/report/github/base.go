package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// ErrNoBase means that the event, such as a schedule, has no earlier state to compare with.
var ErrNoBase = errors.New("there is no base: give --base, or the action's base input")

const fetchAll = "set fetch-depth: 0 on actions/checkout"

// Base is the commit that a change is compared with.
type Base struct {
	Commit string
	// Label is for people.
	Label string
	// Doubt is set where the change may have begun before the commit.
	Doubt *plan.Gap
}

func label(branch, commit string) string {
	return strings.TrimPrefix(strings.TrimPrefix(branch, "refs/heads/")+"@"+history.Short(commit), "@")
}

// baseSearch looks for one event's base in one checkout.
type baseSearch struct {
	*Event
	ctx      context.Context
	checkout history.Repository
	head     string
	parents  []string
}

// Base finds the commit from before the event's change, in the checkout at a folder, or "" if there is
// none. It never fetches, never guesses, and never returns the commit that is checked out for a change.
func (e *Event) Base(ctx context.Context, checkout history.Repository) (Base, error) {
	isPush := e.Name == "push" && !e.Deleted
	hasBase := e.PullRequest.Number > 0 || e.Name == "merge_group" || isPush
	if !hasBase {
		return Base{}, ErrNoBase
	}
	if checkout == "" {
		return Base{}, noCheckout()
	}
	if err := checkout.Check(ctx); err != nil {
		return Base{}, err
	}
	parents, err := checkout.HeadParents(ctx)
	if err != nil {
		return Base{}, fmt.Errorf("cannot read the checkout (run actions/checkout first, with fetch-depth: 2): %w", err)
	}
	search := baseSearch{e, ctx, checkout, checkout.Commit(ctx, "HEAD"), parents}
	switch {
	case e.Name == "merge_group":
		return search.ofQueue()
	case e.Name == "push" && strings.Trim(e.Before, "0") == "":
		return search.ofNewRef()
	case e.Name == "push" && e.Forced:
		return search.found(e.Before, e.Ref, "this push was forced, so first run git fetch origin "+e.Before)
	case e.Name == "push":
		return search.found(e.Before, e.Ref, fetchAll)
	}
	return search.ofPullRequest()
}

// noCheckout names the folder that actions/checkout was given as its path, if there is one.
func noCheckout() error {
	workspace := cmp.Or(os.Getenv("GITHUB_WORKSPACE"), ".")
	for _, pattern := range []string{"*/.git", "*/*/.git"} {
		found, _ := fs.Glob(os.DirFS(workspace), pattern) // the patterns are well formed
		if len(found) > 0 {
			return fmt.Errorf("the files are not in a Git checkout, but %[1]s is one: set working-directory: %[1]s, as path is set on actions/checkout",
				path.Dir(found[0]))
		}
	}
	return errors.New("the files are not in a Git checkout: run actions/checkout first, with fetch-depth: 2; " +
		"in a container, install Git before it, or it downloads the files without their history")
}

func (s baseSearch) found(commit, branch, remedy string) (Base, error) {
	held := s.checkout.Commit(s.ctx, commit)
	switch held {
	case "":
		return Base{}, fmt.Errorf("the checkout is too shallow to hold %s: %s", strings.TrimSpace("the base commit "+history.Short(commit)), remedy)
	case s.head:
		return Base{}, fmt.Errorf("the checkout is the base commit %s itself, so it would be compared with itself: leave ref unset on actions/checkout",
			history.Short(held))
	}
	return Base{Commit: held, Label: label(branch, held)}, nil
}

// ofQueue goes back to the target branch. The event's base holds the entries ahead, which may fail
// their own check and still be merged with this one.
func (s baseSearch) ofQueue() (Base, error) {
	branch := strings.TrimPrefix(s.MergeGroup.BaseRef, "refs/heads/")
	base, err := s.found(s.MergeGroup.BaseSHA, branch, fetchAll)
	if err != nil {
		return base, err
	}
	start := s.checkout.MergeBase(s.ctx, "origin/"+branch, base.Commit)
	if start != "" {
		return s.found(start, branch, fetchAll)
	}
	base.Doubt = &plan.Gap{
		Reason: "the checkout lacks origin/" + branch + ", so any entries ahead of this one in the merge queue were not planned",
		Remedy: "Set fetch-depth: 0 on actions/checkout.",
	}
	return base, nil
}

func (s baseSearch) ofNewRef() (Base, error) {
	trunk := s.Repository.DefaultBranch
	if s.Ref == "refs/heads/"+trunk {
		return Base{}, errors.New("this push created the default branch, so it has no base: set the base input to an empty folder to plan everything as new")
	}
	start := s.checkout.BranchPoint(s.ctx, "origin/"+trunk)
	isTag := strings.HasPrefix(s.Ref, "refs/tags/")
	switch {
	case isTag && (start == "" || start == s.head):
		return Base{}, fmt.Errorf("a new tag does not say what was deployed before it, so %w, such as the tag before", ErrNoBase)
	case start == s.head && len(s.Commits) > 0:
		return Base{}, fmt.Errorf("the pushed commits have since been merged into %s, so %w", trunk, ErrNoBase)
	case start == s.head: // a branch that has no commit of its own yet
		return Base{Commit: start, Label: label(trunk, start)}, nil
	}
	return s.found(start, trunk, fetchAll)
}

func (s baseSearch) ofPullRequest() (Base, error) {
	pull := s.PullRequest
	const fetchParent = "set fetch-depth: 2 on actions/checkout"
	wasSquashedOrRebased := pull.Merged && s.head == pull.MergeCommit && len(s.parents) == 1
	switch {
	case s.head == pull.Head.SHA:
		start := s.checkout.BranchPoint(s.ctx, "origin/"+pull.Base.Ref)
		if start == "" || start == s.head { // once it is merged, the branch holds the head
			start = s.checkout.BranchPoint(s.ctx, pull.Base.SHA)
		}
		return s.found(start, pull.Base.Ref, fetchAll+", or remove its ref")
	case s.isMergeOfHead(), wasSquashedOrRebased && pull.Commits <= 1:
		// The event's own base can be older than this, which would put other people's changes in the plan.
		return s.found(s.parents[0], pull.Base.Ref, fetchParent)
	case wasSquashedOrRebased:
		return s.found(pull.Base.SHA, pull.Base.Ref, fetchAll)
	}
	return Base{}, s.wrongCheckout()
}

func (s baseSearch) isMergeOfHead() bool {
	return len(s.parents) == 2 && s.parents[1] == s.PullRequest.Head.SHA
}

func (e *Event) wrongCheckout() error {
	return fmt.Errorf("the checkout is neither the head (%s) of pull request %d nor its merge commit, so the plan would be of something else: "+
		"use the pull_request event and leave ref unset on actions/checkout", history.Short(e.PullRequest.Head.SHA), e.PullRequest.Number)
}
