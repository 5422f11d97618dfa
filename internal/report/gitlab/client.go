// Package gitlab is the GitLab side of package forge: its API, and the environment of a merge request pipeline.
package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	gogitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// Options say how to reach one project.
type Options struct {
	// Project is its ID, and ProjectURL its page.
	Project, ProjectURL string
	APIURL, Token       string
}

// Client talks to GitLab about one project.
type Client struct {
	forge.Retrier
	options Options
	api     *gogitlab.Client
	// user is the ID of the token's owner, once it is known.
	user string
}

// NewClient checks the options, and sends nothing.
func NewClient(options Options) (*Client, error) {
	if forge.ParseAPIURL(options.APIURL) == nil {
		return nil, errors.New("the GitLab API URL, from --api-url or CI_API_V4_URL, must look like https://gitlab.example.com/api/v4")
	}
	// The library's own retries would repeat a POST, and wait without limit.
	api, err := gogitlab.NewClient(options.Token, gogitlab.WithBaseURL(options.APIURL), gogitlab.WithoutRetries(),
		gogitlab.WithHTTPClient(forge.HTTPClient()), gogitlab.WithUserAgent("gkeplan"))
	if err != nil {
		return nil, err
	}
	return &Client{options: options, api: api}, nil
}

// Dialect implements forge.Forge.
func (c *Client) Dialect() forge.Dialect {
	return forge.Dialect{
		Noun: "merge request", MaxComment: 1_000_000, Escape: escape,
		LabelHint: "a label starts no pipeline, so retry the job after you add or remove it",
	}
}

// Comments implements forge.Forge.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Posted, error) {
	notes, err := allPages(ctx, c, "list the comments", func(page gogitlab.ListOptions) ([]*gogitlab.Note, *gogitlab.Response, error) {
		// Oldest first, so that a note which arrives meanwhile does not shift the pages.
		options := &gogitlab.ListMergeRequestNotesOptions{ListOptions: page, OrderBy: new("created_at"), Sort: new("asc")}
		return c.api.Notes.ListMergeRequestNotes(c.options.Project, int64(number), options, gogitlab.WithContext(ctx))
	})
	var comments []forge.Posted
	for _, note := range notes {
		if !note.System && !note.Internal {
			comments = append(comments, c.posted(number, note))
		}
	}
	return comments, err
}

func (c *Client) posted(number int, note *gogitlab.Note) forge.Posted {
	comment := forge.Posted{ID: note.ID, Author: strconv.FormatInt(note.Author.ID, 10), Body: note.Body, UpdatedAt: timeOf(note.UpdatedAt)}
	if c.options.ProjectURL != "" {
		comment.URL = fmt.Sprintf("%s/-/merge_requests/%d#note_%d", c.options.ProjectURL, number, note.ID)
	}
	return comment
}

func timeOf(optional *time.Time) time.Time { return *cmp.Or(optional, &time.Time{}) }

// IsOwn implements forge.Forge.
func (c *Client) IsOwn(ctx context.Context, comment forge.Posted) (bool, error) {
	if c.user == "" {
		user, err := try(ctx, c, "learn whose token this is", func() (*gogitlab.User, *gogitlab.Response, error) {
			return c.api.Users.CurrentUser(gogitlab.WithContext(ctx))
		})
		if err != nil {
			return false, err
		}
		c.user = strconv.FormatInt(user.ID, 10)
	}
	return comment.Author == c.user, nil
}

// State implements forge.Forge.
func (c *Client) State(ctx context.Context, number int) (forge.State, error) {
	request, err := try(ctx, c, "read the merge request", func() (*gogitlab.MergeRequest, *gogitlab.Response, error) {
		return c.api.MergeRequests.GetMergeRequest(c.options.Project, int64(number), nil, gogitlab.WithContext(ctx))
	})
	if err != nil {
		return forge.State{}, err
	}
	return forge.State{IsClosed: request.State == "closed" || request.State == "merged", Head: request.SHA}, nil
}

// LabelEvents implements forge.Forge.
func (c *Client) LabelEvents(ctx context.Context, number int) ([]forge.LabelEvent, error) {
	events, err := allPages(ctx, c, "read the labels", func(page gogitlab.ListOptions) ([]*gogitlab.LabelEvent, *gogitlab.Response, error) {
		options := &gogitlab.ListLabelEventsOptions{ListOptions: page}
		return c.api.ResourceLabelEvents.ListMergeRequestsLabelEvents(c.options.Project, int64(number), options, gogitlab.WithContext(ctx))
	})
	var all []forge.LabelEvent
	for _, event := range events {
		all = append(all, forge.LabelEvent{
			ID: event.ID, Label: event.Label.Name, Actor: event.User.Username, IsAdded: event.Action == "add", At: timeOf(event.CreatedAt),
		})
	}
	slices.SortFunc(all, func(a, b forge.LabelEvent) int { return cmp.Compare(a.ID, b.ID) }) // the API promises no order
	return all, err
}

// Write implements forge.Forge.
func (c *Client) Write(ctx context.Context, number int, id int64, body string) (forge.Posted, error) {
	var note *gogitlab.Note
	var response *gogitlab.Response
	var err error
	if id == 0 {
		options := &gogitlab.CreateMergeRequestNoteOptions{Body: &body}
		note, response, err = c.api.Notes.CreateMergeRequestNote(c.options.Project, int64(number), options, gogitlab.WithContext(ctx))
	} else {
		options := &gogitlab.UpdateMergeRequestNoteOptions{Body: &body}
		note, response, err = c.api.Notes.UpdateMergeRequestNote(c.options.Project, int64(number), id, options, gogitlab.WithContext(ctx))
	}
	if err != nil {
		return forge.Posted{}, c.failure("write the comment", response, err)
	}
	return c.posted(number, note), nil
}

// try makes a request, and retries it after a temporary failure.
func try[T any](ctx context.Context, c *Client, doing string, request func() (T, *gogitlab.Response, error)) (answer T, err error) {
	err = c.Retry(ctx, func() (err error) {
		var response *gogitlab.Response
		if answer, response, err = request(); err != nil {
			return c.failure(doing, response, err)
		}
		return nil
	})
	return answer, err
}

// allPages reads a whole list. A page that fails is retried by itself.
func allPages[T any](ctx context.Context, c *Client, doing string, request func(gogitlab.ListOptions) ([]T, *gogitlab.Response, error)) ([]T, error) {
	var all []T
	for page, next := int64(0), int64(1); next > page; {
		page = next
		items, err := try(ctx, c, doing, func() ([]T, *gogitlab.Response, error) {
			items, response, err := request(gogitlab.ListOptions{Page: page, PerPage: 100})
			if err == nil {
				next = response.NextPage
			}
			return items, response, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

var advice = map[int]string{
	http.StatusUnauthorized: "GITLAB_TOKEN is wrong or has expired",
	http.StatusForbidden:    "GITLAB_TOKEN needs the api scope and at least the Reporter role, and the project must not be archived",
	http.StatusNotFound:     "check that GITLAB_TOKEN has access to the merge request's project",
}

func (c *Client) failure(doing string, response *gogitlab.Response, err error) *forge.Failure {
	// The library quotes the whole body of an error, and a proxy's may be a long page.
	failure := &forge.Failure{Doing: doing, Detail: fmt.Sprintf("%.300s", strings.ReplaceAll(err.Error(), c.options.Token, "***"))}
	if response == nil || response.Response == nil {
		failure.Pause = forge.Backoff(time.Second) // the connection failed
		return failure
	}
	status := response.StatusCode
	wasCutShort := status < http.StatusMultipleChoices
	switch {
	case status == http.StatusTooManyRequests:
		if failure.Pause = forge.StatedPause(response.Header, response.Header.Get("RateLimit-Reset")); failure.Pause == nil {
			failure.Pause = forge.Backoff(15 * time.Second) // limits are counted by the minute
		}
	case wasCutShort || status >= http.StatusInternalServerError:
		failure.Pause = forge.Backoff(time.Second)
	default:
		failure.Status, failure.Advice = status, advice[status]
	}
	return failure
}
