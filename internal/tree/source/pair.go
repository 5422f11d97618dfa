package source

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// Pair is the files before and after a change.
type Pair struct {
	// Base is nil when there is none.
	Base, Head *Tree
	// BaseName names the base for the reader.
	BaseName string
	// BaseCommit is set where Base is a revision.
	BaseCommit string
	// MergeBase is set where it took the place of the revision that was named.
	MergeBase *MergeBase
	// Root is the folder on disk that Head's names start from.
	Root string
	// WorkDir names the working directory, or the root if that lies outside it.
	WorkDir string
	// Partial means that Head is a stream and Base a whole revision, so that absence is no deletion.
	Partial bool

	ctx        context.Context
	cwd        string
	repository *repository
	// workTree is set where Head is the index or a commit.
	workTree    *Tree
	blindspots  []plan.Gap
	differences *differences
	background  *sync.WaitGroup
	// checkouts holds a bool for each folder that isCheckout was asked about.
	checkouts *sync.Map
}

// WorkTree returns the files on disk, which hold what tools install and no revision does.
func (p *Pair) WorkTree() *Tree { return cmp.Or(p.workTree, p.Head) }

// HeadIsStored reports whether the head is the index or a commit, and not the files on disk.
func (p *Pair) HeadIsStored() bool { return p.workTree != nil }

// IsWritable reports whether the head's file is the one on disk, as it is not outside a sparse checkout.
func (p *Pair) IsWritable(name string) bool {
	_, err := os.Lstat(p.DiskPath(name))
	inMemory := p.Root == ""
	return inMemory || p.workTree == nil && err == nil
}

// Remotes returns the URLs of the repository's remotes.
func (p *Pair) Remotes() []string {
	if p.repository == nil {
		return nil
	}
	listing, _ := p.repository.run("config", "--get-regexp", `^remote\..*\.url$`) // it fails where there is none
	var urls []string
	for line := range strings.Lines(listing) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		urls = append(urls, url)
	}
	// In the GitLab pipeline of a merge request from a fork, origin is the fork and this is the parent.
	if parent := os.Getenv("CI_MERGE_REQUEST_PROJECT_URL"); parent != "" {
		urls = append(urls, parent)
	}
	return urls
}

// Context is the one that the pair was opened with. Reading should stop when it is done.
func (p *Pair) Context() context.Context { return p.ctx }

// Close ends the git processes, if there are any.
func (p *Pair) Close() {
	if p.repository != nil {
		p.background.Wait()
		p.repository.close()
	}
}

// InRepository reports whether the root is a Git work tree.
func (p *Pair) InRepository() bool { return p.repository != nil }

// DiskPath returns where the work tree keeps one of Head's names.
func (p *Pair) DiskPath(name string) string {
	return filepath.Join(p.Root, filepath.FromSlash(name))
}

// Name returns the name for a path as the user types it or Display gives it, or "" if it lies outside the root.
func (p *Pair) Name(typed string) string {
	if p.Root == "" {
		return path.Clean(typed)
	}
	file := p.Absolute(typed)
	if inside(file, p.Root) {
		return relative(p.Root, file)
	}
	return ""
}

// Scope returns the deepest folder that holds all of Head's paths.
func (p *Pair) Scope() string {
	scope := CommonDir(p.Head.Paths...)
	if !p.Head.IsDir(scope) {
		return path.Dir(scope)
	}
	return scope
}

// Absolute returns where a path that the user typed lies on disk.
func (p *Pair) Absolute(typed string) string {
	if filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(p.cwd, typed)
}

// ReadFile reads a file that the user named. It may lie anywhere, but a link in the repository may not
// lead out of it.
func (p *Pair) ReadFile(typed string) ([]byte, error) {
	place := p.Absolute(typed)
	if p.escapes(place) {
		return nil, ErrOutside
	}
	return interruptibly(p.ctx, func() ([]byte, error) { return ReadFile(place) })
}

// escapes reports whether a place lies in a repository, and its links lead out of that one's files.
func (p *Pair) escapes(place string) bool {
	resolved := followLinks(place)
	for _, home := range []string{repositoryOf(p.cwd), p.Root} {
		if home != "" && isRepository(home) && inside(place, home) {
			git := filepath.Join(home, ".git")
			return !inside(resolved, home) || inside(resolved, git) && !inside(place, git)
		}
	}
	return false
}
