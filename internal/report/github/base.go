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
	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

const fetchAll = "set fetch-depth: 0 on actions/checkout"

// baseSearch looks for one event's base in one checkout.
type baseSearch struct {
	*Event
	ctx      context.Context
	checkout history.Repository
	head     string
	parents  []string
}

// Base implements forge.Run. For a change it never returns the commit that is checked out.
func (e *Event) Base(ctx context.Context, checkout history.Repository) (forge.Base, error) {
	isPush := e.Name == "push" && !e.Deleted
	hasBase := e.PullRequest.Number > 0 || e.Name == "merge_group" || isPush
	if !hasBase {
		return forge.Base{}, forge.ErrNoBase
	}
	if checkout == "" {
		return forge.Base{}, noCheckout()
	}
	if err := checkout.Check(ctx); err != nil {
		return forge.Base{}, err
	}
	parents, err := checkout.HeadParents(ctx)
	if err != nil {
		return forge.Base{}, fmt.Errorf("cannot read the checkout (run actions/checkout first, with fetch-depth: 2): %w", err)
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

func (s baseSearch) found(commit, branch, remedy string) (forge.Base, error) {
	held := s.checkout.Commit(s.ctx, commit)
	switch held {
	case "":
		return forge.Base{}, fmt.Errorf("the checkout is too shallow to contain %s: %s", strings.TrimSpace("the base commit "+history.Short(commit)), remedy)
	case s.head:
		return forge.Base{}, fmt.Errorf("the checkout is the base commit %s itself, so it would be compared with itself: leave ref unset on actions/checkout",
			history.Short(held))
	}
	return forge.Base{Commit: held, Label: forge.Label(branch, held)}, nil
}

// ofQueue goes back to the target branch. The event's base holds the entries ahead, which may fail
// their own check and still be merged with this one.
func (s baseSearch) ofQueue() (forge.Base, error) {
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

func (s baseSearch) ofNewRef() (forge.Base, error) {
	trunk := s.Repository.DefaultBranch
	if s.Ref == "refs/heads/"+trunk {
		return forge.Base{}, errors.New("this push created the default branch, so it has no base: set the base input to an empty folder to plan everything as new")
	}
	start := s.checkout.BranchPoint(s.ctx, "origin/"+trunk)
	isTag := strings.HasPrefix(s.Ref, "refs/tags/")
	switch {
	case isTag && (start == "" || start == s.head):
		return forge.Base{}, fmt.Errorf("a new tag does not say what was deployed before it, so %w, such as the tag before", forge.ErrNoBase)
	case start == s.head && len(s.Commits) > 0:
		return forge.Base{}, fmt.Errorf("the pushed commits have since been merged into %s, so %w", trunk, forge.ErrNoBase)
	case start == s.head: // a branch that has no commit of its own yet
		return forge.Base{Commit: start, Label: forge.Label(trunk, start)}, nil
	}
	return s.found(start, trunk, fetchAll)
}

func (s baseSearch) ofPullRequest() (forge.Base, error) {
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
	return forge.Base{}, s.wrongCheckout()
}

func (s baseSearch) isMergeOfHead() bool {
	return len(s.parents) == 2 && s.parents[1] == s.PullRequest.Head.SHA
}

func (e *Event) wrongCheckout() error {
	return fmt.Errorf("the checkout is neither the head (%s) of pull request %d nor its merge commit, so the plan would be of something else: "+
		"use the pull_request event and leave ref unset on actions/checkout", history.Short(e.PullRequest.Head.SHA), e.PullRequest.Number)
}
