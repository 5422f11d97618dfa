// Package github is the GitHub side of package forge: its API, and the environment of GitHub Actions.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// Options say how to reach one repository.
type Options struct {
	// Repository is owner/name.
	Repository string
	Token      string
	// APIURL defaults to github.com's, and GraphQLURL to the one that goes with APIURL.
	APIURL, GraphQLURL string
}

// Client talks to GitHub about one repository.
type Client struct {
	forge.Retrier
	owner, name string
	token       string
	api         *url.URL
	graphQL     string
	// login is the token's own, once it is known.
	login string
}

// NewClient checks the options, and sends nothing.
func NewClient(options Options) (*Client, error) {
	owner, name, _ := strings.Cut(options.Repository, "/")
	if owner == "" || name == "" || url.PathEscape(owner+name) != owner+name {
		return nil, fmt.Errorf("the repository must be owner/name, not %q: give --repo or set GITHUB_REPOSITORY", options.Repository)
	}
	token := strings.TrimSpace(options.Token)
	if token == "" {
		return nil, errors.New("there is no GitHub token: set GITHUB_TOKEN")
	}
	root := strings.TrimRight(cmp.Or(options.APIURL, "https://api.github.com"), "/")
	api := forge.ParseAPIURL(root)
	if api == nil {
		return nil, errors.New("the GitHub API URL must look like https://github.example.com/api/v3")
	}
	graphQL := cmp.Or(options.GraphQLURL, strings.TrimSuffix(root, "/v3")+"/graphql")
	return &Client{owner: owner, name: name, token: token, api: api, graphQL: graphQL}, nil
}

// connect makes a client for one attempt, so that waiting out a limit is decided in one place:
// go-github would otherwise remember the limit and answer for the server.
func (c *Client) connect() *gogithub.Client {
	client := gogithub.NewClient(forge.HTTPClient()).WithAuthToken(c.token)
	client.BaseURL, client.UserAgent = c.api, "gkeplan"
	return client
}

// call is one request to the API.
type call func(*gogithub.Client) (*gogithub.Response, error)

// try makes a request, and retries it after a temporary failure.
func (c *Client) try(ctx context.Context, doing string, request call) error {
	return c.Retry(ctx, func() error { return c.once(doing, request) })
}

// once makes a request, and turns its error into a forge.Failure.
func (c *Client) once(doing string, request call) error {
	response, err := request(c.connect())
	if _, isDescribed := errors.AsType[*forge.Failure](err); err == nil || isDescribed {
		return err
	}
	detail := strings.TrimSuffix(strings.ReplaceAll(err.Error(), c.token, "***"), " []")
	if pause := pauseAfter(response, err); pause != nil {
		return &forge.Failure{Doing: doing, Detail: detail, Pause: pause}
	}
	return permanent(doing, detail, response.StatusCode)
}

// pauseAfter follows GitHub's rules for rate limits. It returns nil for a failure that is not temporary.
func pauseAfter(response *gogithub.Response, err error) forge.Pause {
	if response == nil || response.Response == nil {
		return forge.Backoff(time.Second) // the connection failed
	}
	status := response.StatusCode
	isLimited := status == http.StatusTooManyRequests || saysRateLimit(err)
	mayBeLimited := isLimited || status == http.StatusForbidden && refusalIn(err.Error()) == ""
	wasCutShort := status < http.StatusMultipleChoices && !isLimited
	isTemporary := wasCutShort || status >= http.StatusInternalServerError
	if !mayBeLimited && !isTemporary {
		return nil
	}
	var reset string
	if mayBeLimited && response.Header.Get("X-Ratelimit-Remaining") == "0" {
		reset = response.Header.Get("X-Ratelimit-Reset")
	}
	stated := forge.StatedPause(response.Header, reset)
	switch {
	case stated != nil:
		return stated
	case isLimited:
		return forge.Backoff(time.Minute)
	case isTemporary:
		return forge.Backoff(time.Second)
	}
	return nil
}

func saysRateLimit(err error) bool {
	_, secondary := errors.AsType[*gogithub.AbuseRateLimitError](err)
	return secondary || errors.Is(err, errQueryLimited) || strings.Contains(strings.ToLower(err.Error()), "rate limit")
}

// eachPage asks for a list's pages in turn.
func (c *Client) eachPage(ctx context.Context, doing string, request func(*gogithub.Client, gogithub.ListOptions) (*gogithub.Response, error)) error {
	for page, next := 0, 1; next > page; {
		page = next
		err := c.try(ctx, doing, func(api *gogithub.Client) (*gogithub.Response, error) {
			response, err := request(api, gogithub.ListOptions{Page: page, PerPage: 100})
			if err == nil {
				next = response.NextPage
			}
			return response, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
