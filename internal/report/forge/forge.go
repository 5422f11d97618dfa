// Package forge keeps one comment up to date on a pull request, and reads the label that allows deletions.
// It is the part that GitHub and GitLab share, and it calls a merge request a pull request too.
package forge

import (
	"context"
	"time"
)

// Forge is the API of one repository on GitHub or GitLab. Every method but Write retries by itself.
type Forge interface {
	Dialect() Dialect
	// Comments returns all the comments of a pull request, oldest first.
	Comments(ctx context.Context, pullRequest int) ([]Posted, error)
	// IsOwn reports whether this token wrote a comment, and whether people can still see it.
	IsOwn(ctx context.Context, comment Posted) (bool, error)
	State(ctx context.Context, pullRequest int) (State, error)
	// LabelEvents returns each addition and removal of a label, oldest first.
	LabelEvents(ctx context.Context, pullRequest int) ([]LabelEvent, error)
	// Write edits the comment with this ID, or creates one if the ID is 0. It sends one request and never
	// repeats it, because a write that seems to fail may have succeeded.
	Write(ctx context.Context, pullRequest int, id int64, body string) (Posted, error)
	// Retry calls attempt again for as long as it returns a temporary Failure.
	Retry(ctx context.Context, attempt func() error) error
}

// Dialect is how comments differ from one forge to another.
type Dialect struct {
	// Noun is "pull request" or "merge request".
	Noun string
	// MaxComment is the limit in characters. Counting bytes against it is always safe.
	MaxComment int
	// Escape, if not nil, adapts a report, which is written for GitHub.
	Escape func(markdown string) string
	// LabelHint, if not empty, says what else must be done for a new label to take effect.
	LabelHint string
}

// Posted is a comment as the forge holds it.
type Posted struct {
	ID int64
	// GlobalID is its ID in GraphQL, where that is needed.
	GlobalID     string
	Author, Body string
	URL          string
	UpdatedAt    time.Time
}

// State is how a pull request stands now.
type State struct {
	IsClosed bool
	Head     string
}

// LabelEvent is the addition or the removal of a label.
type LabelEvent struct {
	ID           int64
	Label, Actor string
	IsAdded      bool
	At           time.Time
}
