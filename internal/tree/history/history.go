// Package history asks Git the questions that choose a base.
package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Repository is the work tree that holds a folder. Empty means the working directory.
type Repository string

func (r Repository) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = string(r)
	output, err := cmd.Output()
	return strings.TrimSuffix(string(output), "\n"), Explain(args[0], err)
}

// Explain turns the failure of a git command into the first line of its complaint, if it made one.
func Explain(command string, err error) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited || len(exit.Stderr) == 0 {
		return err
	}
	complaint, _, _ := strings.Cut(string(exit.Stderr), "\n")
	_, folder, distrusted := strings.Cut(complaint, "dubious ownership in repository at ")
	if distrusted {
		return fmt.Errorf("git refuses the repository for its dubious ownership, as in a container job whose user did not check it out; "+
			"if you trust it, first run: git config --global --add safe.directory %s", folder)
	}
	return fmt.Errorf("git %s: %s", command, complaint)
}

// Check returns the reason why Git cannot use the repository, or nil.
func (r Repository) Check(ctx context.Context) error {
	_, err := r.git(ctx, "rev-parse", "--git-dir")
	return err
}

// Commit returns the ID of a revision, or "" if the clone lacks it.
func (r Repository) Commit(ctx context.Context, revision string) string {
	id, _ := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return id
}

// HeadParents reads the commit object itself, since Git reports no parents at the edge of a shallow clone.
func (r Repository) HeadParents(ctx context.Context) ([]string, error) {
	object, err := r.git(ctx, "cat-file", "commit", "HEAD")
	header, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		id, isParent := strings.CutPrefix(line, "parent ")
		if isParent {
			parents = append(parents, id)
		}
	}
	return parents, err
}

// BranchPoint returns the last commit that HEAD shares with a revision, or "" if the clone lacks it.
func (r Repository) BranchPoint(ctx context.Context, revision string) string {
	return r.MergeBase(ctx, revision, "HEAD")
}

// MergeBase returns the last commit that a revision shares with the merge of the heads, or "" if the
// clone has none.
func (r Repository) MergeBase(ctx context.Context, revision string, heads ...string) string {
	id, _ := r.git(ctx, append([]string{"merge-base", "--end-of-options", revision}, heads...)...)
	return id
}

// IsShallow reports whether the clone lacks the older part of its history.
func (r Repository) IsShallow(ctx context.Context) bool {
	shallow, _ := r.git(ctx, "rev-parse", "--is-shallow-repository")
	return shallow == "true"
}

// Pending reports whether the index differs from HEAD, and whether tracked files differ from the index.
func (r Repository) Pending(ctx context.Context) (staged, unstaged bool, err error) {
	status, err := r.git(ctx, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--no-renames")
	for line := range strings.Lines(status) {
		staged = staged || line[0] != ' '
		unstaged = unstaged || line[1] != ' '
	}
	return staged, unstaged, err
}

// Short abbreviates a commit's ID for people.
func Short(id string) string {
	return id[:min(len(id), 7)]
}

// IndexBeingCommitted returns the index that git commit has made for --all or for named paths, or "". Git tells
// its hooks, but not a container that one starts.
func (r Repository) IndexBeingCommitted(ctx context.Context) string {
	dir, err := r.git(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return ""
	}
	for _, pattern := range []string{"next-index-*.lock", "index.lock"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			// A lock that a crash left behind is empty, or older than the index.
			lock, err := os.Stat(filepath.Join(dir, name))
			index, noIndex := os.Stat(filepath.Join(dir, "index"))
			if err == nil && lock.Size() > 0 && (noIndex != nil || !lock.ModTime().Before(index.ModTime())) {
				return filepath.Join(dir, name)
			}
		}
	}
	return ""
}
