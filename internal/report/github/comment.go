package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// maxComment is GitHub's limit in characters. Counting bytes against it is always safe.
const maxComment = 65536

const maxKey = 200

// Comment is the one comment that a pull request has for a key.
type Comment struct {
	PullRequest int
	Key         string
	// Commit, if known, is the head of the pull request that was planned.
	Commit string
	// RunURL, if known, is the workflow run that holds the whole report.
	RunURL string
	// Report writes the Markdown in at most limit bytes.
	Report func(limit int) string
	// OnlyEdit is for a report that should replace an earlier one, but is not worth a new comment.
	OnlyEdit bool
	// Record, if not empty, is what Allowance.Record returned.
	Record string
}

// Result says what Post did, in words for the log.
type Result string

// The results.
const (
	Created   Result = "Posted the comment"
	Edited    Result = "Edited the comment"
	Unchanged Result = "The comment is up to date"
	NotNeeded Result = "No comment: the change does nothing to GKE"
	Outdated  Result = "No comment: the pull request has moved on to another commit"
	Closed    Result = "No comment: the pull request is closed"
)

// marker starts the comment. Only the very start counts, where no text from a plan can be.
func (c Comment) marker() string {
	return "<!-- gkeplan:" + strings.ReplaceAll(url.QueryEscape(cmp.Or(c.Key, "default")), "--", "-%2D") + " -->"
}

func (c Comment) body() string {
	notes := []string{"gkeplan"}
	if c.Key != "" && c.Key != "default" {
		notes = append(notes, output.Code(c.Key))
	}
	if c.Commit != "" {
		notes = append(notes, "commit "+output.Code(history.Short(c.Commit)))
	}
	if c.RunURL != "" {
		notes = append(notes, "[full report](<"+c.RunURL+">)")
	}
	header, footer := c.marker()+"\n", "\n<sub>"+strings.Join(notes, " · ")+"</sub>"
	if c.Record != "" {
		header += c.Record + "\n"
	}
	return header + c.Report(maxComment-len(header)-len(footer)) + footer
}

// Post creates or edits the comment. It returns the comment's address, if there is one.
func (c *Client) Post(ctx context.Context, comment Comment) (result Result, address string, err error) {
	if len(comment.Key) > maxKey {
		return "", "", fmt.Errorf("the comment key is longer than %d bytes", maxKey)
	}
	wanted := &gogithub.IssueComment{Body: new(comment.body())}
	var current *gogithub.IssueComment
	// Each attempt looks again before it writes. A write that seemed to fail may have landed, and a
	// newer run may have come by during the wait.
	err = c.try(ctx, "write the comment", func(api *gogithub.Client) (response *gogithub.Response, err error) {
		if current, err = c.find(ctx, comment); err != nil {
			return nil, err
		}
		switch {
		case current == nil && comment.OnlyEdit:
			result = NotNeeded
			return nil, nil
		case current.GetBody() == wanted.GetBody():
			result = cmp.Or(result, Unchanged)
			return nil, nil
		}
		obstacle, err := c.obstacle(ctx, comment)
		if obstacle != "" || err != nil {
			result = obstacle
			return nil, err
		}
		if current == nil {
			result = Created
			current, response, err = api.Issues.CreateComment(ctx, c.owner, c.name, comment.PullRequest, wanted)
		} else {
			result = Edited
			current, response, err = api.Issues.EditComment(ctx, c.owner, c.name, current.GetID(), wanted)
		}
		return response, err
	})
	if err != nil {
		return "", "", err
	}
	return result, current.GetHTMLURL(), nil
}

// find returns this token's latest visible comment with the marker, or nil.
func (c *Client) find(ctx context.Context, comment Comment) (*gogithub.IssueComment, error) {
	var marked []*gogithub.IssueComment
	err := c.eachPage(ctx, "list the comments", func(api *gogithub.Client, page gogithub.ListOptions) (*gogithub.Response, error) {
		options := &gogithub.IssueListCommentsOptions{ListOptions: page}
		comments, response, err := api.Issues.ListComments(ctx, c.owner, c.name, comment.PullRequest, options)
		for _, other := range comments {
			if strings.HasPrefix(other.GetBody(), comment.marker()) {
				marked = append(marked, other)
			}
		}
		return response, err
	})
	if err != nil {
		return nil, err
	}
	for _, candidate := range slices.Backward(marked) {
		if err := c.identify(ctx); err != nil {
			return nil, err
		}
		// GraphQL may name an app without the suffix that REST gives it.
		author := candidate.GetUser().GetLogin()
		if (author == c.login || author == c.login+"[bot]") && !c.minimised(ctx, candidate) {
			return candidate, nil
		}
	}
	return nil, nil
}

// identify learns whose token this is. REST tells a user's, and only GraphQL tells an app's.
func (c *Client) identify(ctx context.Context) error {
	const doing = "learn whose token this is"
	if c.login != "" {
		return nil
	}
	err := c.try(ctx, doing, func(api *gogithub.Client) (*gogithub.Response, error) {
		user, response, err := api.Users.Get(ctx, "")
		c.login = user.GetLogin()
		return response, err
	})
	if !unavailable(err) {
		return err
	}
	var data struct{ Viewer struct{ Login string } }
	err = c.try(ctx, doing, func(api *gogithub.Client) (*gogithub.Response, error) {
		return c.ask(ctx, api, graphQLQuery{doing: doing, text: "query { viewer { login } }", data: &data})
	})
	if err != nil && !unavailable(err) {
		return err
	}
	c.login = cmp.Or(data.Viewer.Login, "github-actions[bot]")
	return nil
}

// minimised reports whether someone hid the comment, so that nobody would see an edit.
// In doubt it is taken as visible, which never makes a second comment.
func (c *Client) minimised(ctx context.Context, comment *gogithub.IssueComment) bool {
	if comment.GetNodeID() == "" {
		return false
	}
	var data struct{ Node struct{ IsMinimized bool } }
	_, err := c.ask(ctx, c.connect(), graphQLQuery{
		text:      "query($id: ID!) { node(id: $id) { ... on IssueComment { isMinimized } } }",
		variables: map[string]string{"id": comment.GetNodeID()}, data: &data,
	})
	return err == nil && data.Node.IsMinimized
}
