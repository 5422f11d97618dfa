package github

import (
	"cmp"
	"context"
	"os"

	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// Run is a workflow run. Outside GitHub Actions its event is empty.
type Run struct {
	*Event
	// Options override what the environment says.
	Options Options
	client  *Client
}

// ReadRun reads the environment that the runner provides.
func ReadRun(options Options) (*Run, error) {
	event, err := readEvent()
	return &Run{Event: event, Options: options}, err
}

// Connect implements forge.Run.
func (r *Run) Connect() (_ forge.Forge, err error) {
	if r.client != nil {
		return r.client, nil
	}
	options := r.Options
	options.Repository = cmp.Or(options.Repository, os.Getenv("GITHUB_REPOSITORY"))
	options.Token = cmp.Or(options.Token, os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
	if options.APIURL == "" {
		options.APIURL, options.GraphQLURL = os.Getenv("GITHUB_API_URL"), os.Getenv("GITHUB_GRAPHQL_URL")
	}
	if r.client, err = NewClient(options); err != nil {
		return nil, err
	}
	return r.client, nil
}

// Address implements forge.Run.
func (r *Run) Address(ctx context.Context, comment *forge.Comment, base string) (_ forge.Result, err error) {
	if id := os.Getenv("GITHUB_RUN_ID"); id != "" && repositoryURL() != "" {
		comment.RunURL = repositoryURL() + "/actions/runs/" + id
	}
	isAnother := comment.PullRequest > 0 && comment.PullRequest != r.PullRequest.Number
	if isAnother {
		return "", nil
	}
	if r.IsClosed() {
		comment.PullRequest = r.PullRequest.Number
		return forge.Closed, nil
	}
	if _, err := r.Connect(); err != nil {
		return "", err
	}
	comment.Commit = cmp.Or(comment.Commit, r.Commit())
	comment.PullRequest, err = r.client.PullRequestOf(ctx, r.Event, base)
	if err == nil && comment.PullRequest == 0 {
		return forge.NotFound, nil
	}
	return "", err
}

// Site implements forge.Run.
func (r *Run) Site() forge.Site {
	if repositoryURL() == "" {
		return ""
	}
	return forge.Site(repositoryURL() + "/blob/")
}

func repositoryURL() string {
	server, repository := os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_REPOSITORY")
	if server == "" || repository == "" {
		return ""
	}
	return server + "/" + repository
}
