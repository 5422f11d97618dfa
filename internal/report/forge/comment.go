package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

const maxKey = 200

// Comment is the one comment that a pull request has for a key.
type Comment struct {
	PullRequest int
	Key         string
	// Commit, if known, is the head of the pull request that was planned.
	Commit string
	// RunURL, if known, is the page of the job that holds the whole report.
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
	NotFound  Result = "No comment: no open pull request has this commit as its head"
)

// In returns the result in a forge's own words.
func (r Result) In(dialect Dialect) string {
	return strings.ReplaceAll(string(r), "pull request", dialect.Noun)
}

// marker starts the comment. It counts only at the very start, where no text from a plan can be.
func (c Comment) marker() string {
	return "<!-- gkeplan:" + strings.ReplaceAll(url.QueryEscape(cmp.Or(c.Key, "default")), "--", "-%2D") + " -->"
}

func (c Comment) footer(dialect Dialect) string {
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
	if dialect.LabelHint != "" && showsDeletions(c.Record) {
		notes = append(notes, dialect.LabelHint)
	}
	return "\n<sub>" + strings.Join(notes, " · ") + "</sub>"
}

func (c Comment) body(dialect Dialect) string {
	header, footer := c.marker()+"\n", c.footer(dialect)
	if c.Record != "" {
		header += c.Record + "\n"
	}
	return header + c.fit(dialect, dialect.MaxComment-len(header)-len(footer)) + footer
}

// fit asks for a shorter report until it fits, since escaping makes it longer.
func (c Comment) fit(dialect Dialect, room int) string {
	if dialect.Escape == nil {
		return c.Report(room)
	}
	for limit := room; ; limit = limit * 3 / 4 {
		report := dialect.Escape(c.Report(limit))
		if len(report) <= room || limit <= 1 {
			return report
		}
	}
}

// Post creates or edits the comment. It returns the comment's address, if there is one.
func Post(ctx context.Context, host Forge, comment Comment) (result Result, address string, err error) {
	if len(comment.Key) > maxKey {
		return "", "", fmt.Errorf("the comment key is longer than %d bytes", maxKey)
	}
	body := comment.body(host.Dialect())
	var current Posted
	// Each attempt reads the comments again before it writes. A write that seemed to fail may have succeeded,
	// and a newer run may have written during the wait.
	err = host.Retry(ctx, func() (err error) {
		if current, err = find(ctx, host, comment); err != nil {
			return err
		}
		isNew := current.ID == 0
		switch {
		case isNew && comment.OnlyEdit:
			result = NotNeeded
			return nil
		case current.Body == body:
			result = cmp.Or(result, Unchanged)
			return nil
		}
		if result, err = reasonNotToWrite(ctx, host, comment); result != "" || err != nil {
			return err
		}
		result = Edited
		if isNew {
			result = Created
		}
		current, err = host.Write(ctx, comment.PullRequest, current.ID, body)
		return err
	})
	if err != nil {
		return "", "", err
	}
	return result, current.URL, nil
}

// find returns this token's latest visible comment with the marker. Its ID is 0 if there is none.
func find(ctx context.Context, host Forge, comment Comment) (Posted, error) {
	all, err := host.Comments(ctx, comment.PullRequest)
	if err != nil {
		return Posted{}, err
	}
	for _, candidate := range slices.Backward(all) {
		if !strings.HasPrefix(candidate.Body, comment.marker()) {
			continue
		}
		if isOwn, err := host.IsOwn(ctx, candidate); isOwn || err != nil {
			return candidate, err
		}
	}
	return Posted{}, nil
}

// reasonNotToWrite returns Closed, Outdated or "".
func reasonNotToWrite(ctx context.Context, host Forge, comment Comment) (Result, error) {
	state, err := host.State(ctx, comment.PullRequest)
	switch {
	case comment.Commit == "" && IsUnavailable(err): // a GitHub token for issues alone can still comment
		return "", nil
	case err != nil:
		return "", err
	case state.IsClosed:
		return Closed, nil
	case !strings.HasPrefix(state.Head, comment.Commit):
		return Outdated, nil
	}
	return "", nil
}
