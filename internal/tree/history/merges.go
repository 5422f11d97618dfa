package history

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The usual names of the branch that is deployed, for a clone whose remote does not say.
var usualTrunks = []string{"main", "master"}

// Merging returns the commits that are being merged into HEAD.
func (r Repository) Merging(ctx context.Context) []string {
	var commits []string
	// Git names them in the environment of pre-merge-commit, and writes MERGE_HEAD only afterwards.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		commit, isParent := strings.CutPrefix(name, "GITHEAD_")
		if isParent {
			commits = append(commits, commit)
		}
	}
	file, err := r.git(ctx, "rev-parse", "--git-path", "MERGE_HEAD")
	if err == nil {
		if !filepath.IsAbs(file) {
			file = filepath.Join(string(r), file)
		}
		listed, _ := os.ReadFile(file) // there is none outside a merge
		commits = append(commits, strings.Fields(string(listed))...)
	}
	head := r.Commit(ctx, "HEAD")
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(commit string) bool { return commit == head })
}

// RemoteTrunk returns the remote's default branch as this clone knows it, such as origin/main, or "".
func (r Repository) RemoteTrunk(ctx context.Context, remote string) string {
	const remotes = "refs/remotes/"
	trunk, _ := r.git(ctx, "symbolic-ref", "--quiet", remotes+remote+"/HEAD")
	if trunk != "" {
		return strings.TrimPrefix(trunk, remotes)
	}
	for _, name := range usualTrunks {
		if r.Commit(ctx, remotes+remote+"/"+name) != "" {
			return remote + "/" + name
		}
	}
	return ""
}

// IsOnTrunk reports whether the default branch is checked out.
func (r Repository) IsOnTrunk(ctx context.Context) bool {
	branch, _ := r.git(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	trunk := r.RemoteTrunk(ctx, "origin")
	if trunk != "" {
		return trunk == "origin/"+branch
	}
	return slices.Contains(usualTrunks, branch)
}

// Contains reports whether a commit is a revision or one of its ancestors.
func (r Repository) Contains(ctx context.Context, revision, commit string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, revision)
	return err == nil
}

// CountSince counts the commits of a revision that come after one of its ancestors.
func (r Repository) CountSince(ctx context.Context, ancestor, revision string) int {
	text, _ := r.git(ctx, "rev-list", "--count", "--end-of-options", ancestor+".."+revision)
	count, _ := strconv.Atoi(text)
	return count
}

// MergedRefs returns the refs below a prefix that HEAD contains.
func (r Repository) MergedRefs(ctx context.Context, prefix string) []string {
	refs, _ := r.git(ctx, "for-each-ref", "--merged=HEAD", "--format=%(refname)", prefix)
	return strings.Fields(refs)
}
