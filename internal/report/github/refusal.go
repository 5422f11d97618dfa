package github

import (
	"net/http"
	"strings"

	"github.com/gkeplan/gkeplan/internal/report/forge"
)

// permanent describes a failure that no retry can fix.
func permanent(doing, detail string, status int) *forge.Failure {
	advice := map[int]string{
		http.StatusUnauthorized: "the token is wrong or has expired",
		http.StatusForbidden:    refusalIn(detail),
		http.StatusNotFound:     "check the repository, the pull request's number and the token's access",
	}
	return &forge.Failure{Doing: doing, Detail: detail, Status: status, Advice: advice[status]}
}

// refusalIn returns the remedy for a 403 that is not a rate limit, or "". Only its text tells the causes apart.
func refusalIn(message string) string {
	for _, known := range []struct{ says, remedy string }{
		{"is locked", "the conversation is locked, so unlock it to get the comment"},
		{"archived", "the repository is archived, so nothing can be written to it"},
		{"not accessible", "the token needs pull-requests: write, which a run for a fork never has"},
	} {
		if strings.Contains(message, known.says) {
			return known.remedy
		}
	}
	return ""
}
