package github

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// ErrAmbiguous means that a run could be for any of several pull requests.
var ErrAmbiguous = errors.New("several open pull requests have this commit as their head, and the plan does not say which it is for")

// State implements forge.Forge.
func (c *Client) State(ctx context.Context, number int) (forge.State, error) {
	var pull *gogithub.PullRequest
	err := c.try(ctx, "read the pull request", func(api *gogithub.Client) (response *gogithub.Response, err error) {
		pull, response, err = api.PullRequests.Get(ctx, c.owner, c.name, number)
		return response, err
	})
	return forge.State{IsClosed: pull.GetState() == "closed", Head: pull.GetHead().GetSHA()}, err
}

// LabelEvents implements forge.Forge.
func (c *Client) LabelEvents(ctx context.Context, number int) ([]forge.LabelEvent, error) {
	var all []forge.LabelEvent
	err := c.eachPage(ctx, "read the labels", func(api *gogithub.Client, page gogithub.ListOptions) (*gogithub.Response, error) {
		events, response, err := api.Issues.ListIssueEvents(ctx, c.owner, c.name, number, &page)
		for _, event := range events {
			all = append(all, forge.LabelEvent{
				ID: event.GetID(), Label: event.GetLabel().GetName(), Actor: event.GetActor().GetLogin(),
				IsAdded: event.GetEvent() == "labeled", At: event.GetCreatedAt().Time,
			})
		}
		return response, err
	})
	return all, err
}

// PullRequestOf returns the number of the event's pull request, or 0 if it has closed or moved on.
// A workflow_run event does not give a fork's, so it is found by its branch and commit. One branch can
// be proposed to several others: base, which is what the plan was compared with, then chooses among them.
func (c *Client) PullRequestOf(ctx context.Context, event *Event, base string) (int, error) {
	if event.PullRequest.Number > 0 {
		return event.PullRequest.Number, nil
	}
	candidates, err := c.openAt(ctx, event.WorkflowRun.HeadRepository.Owner.Login+":"+event.WorkflowRun.HeadBranch, event.Commit())
	if err != nil {
		return 0, err
	}
	branch, isFromEvent := branchOf(base)
	matching := slices.DeleteFunc(slices.Clone(candidates), func(pull *gogithub.PullRequest) bool { return pull.GetBase().GetRef() != branch })
	if isFromEvent || len(matching) > 0 {
		candidates = matching
	}
	switch len(candidates) {
	case 0:
		return 0, nil
	case 1:
		return candidates[0].GetNumber(), nil
	}
	return 0, ErrAmbiguous
}

// branchOf returns the branch that a plan's base names, and whether it has the form of forge.Label.
func branchOf(base string) (branch string, isLabel bool) {
	parts := regexp.MustCompile(`^(.+)@[0-9a-f]{7}$`).FindStringSubmatch(base)
	if parts != nil {
		return parts[1], true
	}
	return strings.TrimPrefix(base, "origin/"), false
}

func (c *Client) openAt(ctx context.Context, branch, commit string) ([]*gogithub.PullRequest, error) {
	var found []*gogithub.PullRequest
	err := c.eachPage(ctx, "find the pull request", func(api *gogithub.Client, page gogithub.ListOptions) (*gogithub.Response, error) {
		options := &gogithub.PullRequestListOptions{State: "open", Head: branch, ListOptions: page}
		pulls, response, err := api.PullRequests.List(ctx, c.owner, c.name, options)
		for _, pull := range pulls {
			if err == nil && pull.GetHead().GetSHA() == commit {
				found = append(found, pull)
			}
		}
		return response, err
	})
	return found, err
}
