package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// Event is what started a workflow run. Outside GitHub Actions it is empty.
type Event struct {
	Name        string `json:"-"`
	Action      string
	PullRequest PullRequest `json:"pull_request"`
	MergeGroup  struct {
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
	WorkflowRun struct {
		HeadSHA        string                                 `json:"head_sha"`
		HeadBranch     string                                 `json:"head_branch"`
		HeadRepository struct{ Owner struct{ Login string } } `json:"head_repository"`
	} `json:"workflow_run"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	}
	Push
}

// PullRequest is the one that an event is about, as it was then.
type PullRequest struct {
	Number, Commits int
	State           string
	Head, Base      struct{ Ref, SHA string }
	Merged          bool
	MergeCommit     string `json:"merge_commit_sha"`
}

// Push describes a push event.
type Push struct {
	Ref, Before     string
	Forced, Deleted bool
	// Commits are those that the repository did not have.
	Commits []struct{}
}

// readEvent reads the event that the runner provides.
func readEvent() (*Event, error) {
	event := &Event{Name: os.Getenv("GITHUB_EVENT_NAME")}
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return event, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, event)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the event in GITHUB_EVENT_PATH: %w", err)
	}
	return event, nil
}

// Commit is the head of the pull request that the run is for, if it is for one.
func (e *Event) Commit() string {
	return cmp.Or(e.PullRequest.Head.SHA, e.WorkflowRun.HeadSHA)
}

// HasPullRequest reports whether the run may be for a pull request.
func (e *Event) HasPullRequest() bool {
	return e.PullRequest.Number > 0 || e.WorkflowRun.HeadSHA != ""
}

// IsClosed reports whether the event is about a pull request that was closed or merged by then.
func (e *Event) IsClosed() bool {
	return e.PullRequest.Number > 0 && (e.Action == "closed" || e.PullRequest.State == "closed")
}

// IsBeforePush implements forge.Run.
func (e *Event) IsBeforePush(revision string) bool { return revision == e.Before }

// Target implements forge.Run.
func (e *Event) Target() string {
	if e.PullRequest.Number == 0 {
		return ""
	}
	return forge.Label(e.PullRequest.Base.Ref, e.PullRequest.Base.SHA)
}

// Queued returns the pull requests that a merge queue's entry holds: its own, and those ahead of it.
func (e *Event) Queued(ctx context.Context, checkout history.Repository) []int {
	if e.Name != "merge_group" {
		return nil
	}
	branch := strings.TrimPrefix(e.MergeGroup.BaseRef, "refs/heads/")
	refs := checkout.MergedRefs(ctx, "refs/remotes/origin/gh-readonly-queue/"+branch)
	var numbers []int
	for _, ref := range append(refs, e.MergeGroup.HeadRef) {
		var number int
		if _, err := fmt.Sscanf(path.Base(ref), "pr-%d-", &number); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
