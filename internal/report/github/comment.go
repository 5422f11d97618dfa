package github

import (
	"cmp"
	"context"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// Dialect implements forge.Forge.
func (c *Client) Dialect() forge.Dialect {
	return forge.Dialect{Noun: "pull request", MaxComment: 65536}
}

func posted(comment *gogithub.IssueComment) forge.Posted {
	return forge.Posted{
		ID: comment.GetID(), GlobalID: comment.GetNodeID(), Author: comment.GetUser().GetLogin(),
		Body: comment.GetBody(), URL: comment.GetHTMLURL(), UpdatedAt: comment.GetUpdatedAt().Time,
	}
}

// Comments implements forge.Forge.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Posted, error) {
	var all []forge.Posted
	err := c.eachPage(ctx, "list the comments", func(api *gogithub.Client, page gogithub.ListOptions) (*gogithub.Response, error) {
		options := &gogithub.IssueListCommentsOptions{ListOptions: page}
		comments, response, err := api.Issues.ListComments(ctx, c.owner, c.name, number, options)
		for _, comment := range comments {
			all = append(all, posted(comment))
		}
		return response, err
	})
	return all, err
}

// Write implements forge.Forge.
func (c *Client) Write(ctx context.Context, number int, id int64, body string) (forge.Posted, error) {
	comment := &gogithub.IssueComment{Body: &body}
	err := c.once("write the comment", func(api *gogithub.Client) (response *gogithub.Response, err error) {
		if id == 0 {
			comment, response, err = api.Issues.CreateComment(ctx, c.owner, c.name, number, comment)
		} else {
			comment, response, err = api.Issues.EditComment(ctx, c.owner, c.name, id, comment)
		}
		return response, err
	})
	return posted(comment), err
}

// IsOwn implements forge.Forge.
func (c *Client) IsOwn(ctx context.Context, comment forge.Posted) (bool, error) {
	if err := c.identify(ctx); err != nil {
		return false, err
	}
	// GraphQL may name an app without the suffix that REST gives it.
	isAuthor := comment.Author == c.login || comment.Author == c.login+"[bot]"
	return isAuthor && !c.minimised(ctx, comment), nil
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
	if !forge.IsUnavailable(err) {
		return err
	}
	var data struct{ Viewer struct{ Login string } }
	err = c.try(ctx, doing, func(api *gogithub.Client) (*gogithub.Response, error) {
		return c.ask(ctx, api, graphQLQuery{doing: doing, text: "query { viewer { login } }", data: &data})
	})
	if err != nil && !forge.IsUnavailable(err) {
		return err
	}
	c.login = cmp.Or(data.Viewer.Login, "github-actions[bot]")
	return nil
}

// minimised reports whether someone hid the comment, so that nobody would see an edit.
// If GitHub does not say, it counts as visible, which never makes a second comment.
func (c *Client) minimised(ctx context.Context, comment forge.Posted) bool {
	if comment.GlobalID == "" {
		return false
	}
	var data struct{ Node struct{ IsMinimized bool } }
	_, err := c.ask(ctx, c.connect(), graphQLQuery{
		text:      "query($id: ID!) { node(id: $id) { ... on IssueComment { isMinimized } } }",
		variables: map[string]string{"id": comment.GlobalID}, data: &data,
	})
	return err == nil && data.Node.IsMinimized
}
