package github

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/gkeplan/gkeplan/internal/report/forge"
)

var errQueryLimited = errors.New("the GraphQL rate limit is exceeded")

// graphQLQuery is a question, and where its answer's data goes.
type graphQLQuery struct {
	doing, text string
	variables   map[string]string
	data        any
}

// graphQLError is a failure, which GraphQL answers with status 200.
type graphQLError struct{ Type, Message string }

func (e graphQLError) isRateLimit() bool {
	return strings.HasPrefix(e.Type, "RATE_LIMIT") || strings.Contains(strings.ToLower(e.Message), "rate limit")
}

// ask sends a query once.
func (c *Client) ask(ctx context.Context, api *gogithub.Client, query graphQLQuery) (*gogithub.Response, error) {
	request, err := api.NewRequest(http.MethodPost, c.graphQL, map[string]any{"query": query.text, "variables": query.variables})
	if err != nil {
		return nil, &forge.Failure{Doing: query.doing, Detail: err.Error()}
	}
	answer := struct {
		Data   any
		Errors []graphQLError
	}{Data: query.data}
	response, err := api.Do(ctx, request, &answer)
	switch {
	case err != nil || len(answer.Errors) == 0:
		return response, err
	case slices.ContainsFunc(answer.Errors, graphQLError.isRateLimit):
		return response, errQueryLimited
	case answer.Errors[0].Type == "FORBIDDEN":
		return response, permanent(query.doing, answer.Errors[0].Message, http.StatusForbidden)
	}
	return response, errors.New(answer.Errors[0].Message)
}
