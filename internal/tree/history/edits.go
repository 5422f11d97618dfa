package history

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// States is the earlier states of some files.
type States struct {
	// Commits hold one state each, oldest first. The last has the files as the revision that was asked about has them.
	Commits []string
	// IsCut means that a shallow clone lacks what came before them.
	IsCut bool
}

// StatesOf follows a revision's first parents back through at most limit edits of some files.
func (r Repository) StatesOf(ctx context.Context, revision string, files []string, limit int) (States, error) {
	args := []string{"rev-list", "--first-parent", "--max-count=" + strconv.Itoa(limit), "--end-of-options", revision, "--"}
	listing, err := r.git(ctx, append(args, literally(files)...)...)
	states := States{Commits: strings.Fields(listing)}
	if err != nil || len(states.Commits) == 0 {
		return states, err
	}
	slices.Reverse(states.Commits)
	// The oldest edit has a state before it too.
	if parent := r.Commit(ctx, states.Commits[0]+"^"); parent != "" {
		states.Commits = slices.Insert(states.Commits, 0, parent)
	} else {
		states.IsCut = r.IsShallow(ctx)
	}
	return states, nil
}
