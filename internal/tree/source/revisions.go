package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// revisions are what Git is to compare.
type revisions struct {
	// base is the ID of a commit or tree, or "" for the nothing that comes before the first commit.
	base string
	// head is the ID of a commit, or "" for the work tree or the index.
	head string
	// label names them for the reader.
	label     string
	mergeBase *MergeBase
}

// MergeBase is the last commit that the head shares with a base that has moved on.
type MergeBase struct {
	Commit string
	// Behind counts the base's commits since then.
	Behind int
}

// errNoRevision means that Git knows no such name.
var errNoRevision = errors.New("no such revision")

// SplitRange reads A...B and A..B. A side that is left out is HEAD, and so is the head of a plain name.
func SplitRange(typed string) (base, head string) {
	for _, dots := range []string{"...", ".."} {
		base, head, isRange := strings.Cut(typed, dots)
		isPath := strings.HasPrefix(head, "/") || typed == dots
		if isRange && !isPath {
			return cmp.Or(base, "HEAD"), cmp.Or(head, "HEAD")
		}
	}
	return typed, "HEAD"
}

func (r *repository) findRevisions(options Options) (revisions, error) {
	baseName, headName := SplitRange(options.Base)
	found := revisions{label: options.Base}
	var err error
	if headName != "HEAD" {
		found.head, err = r.object(headName, "commit")
		if found.head == "" {
			return found, cmp.Or(err, errNoRevision)
		}
	}
	if found.base, err = r.object(baseName, "commit"); err != nil {
		return found, err
	}
	if found.base == "" {
		return r.findTree(baseName, found)
	}
	exact := options.ExactBase && !strings.Contains(options.Base, "...")
	if exact || options.Base == "HEAD" {
		return found, nil
	}
	return r.atMergeBase(found), nil
}

// findTree takes a base that is no commit, and so has no history.
func (r *repository) findTree(name string, found revisions) (revisions, error) {
	if name == "HEAD" && found.head == "" {
		return found, nil // nothing is committed yet
	}
	var err error
	found.base, err = r.object(name, "tree")
	if found.base == "" {
		return found, cmp.Or(err, errNoRevision)
	}
	return found, nil
}

// atMergeBase moves the base back to where the head left it, so that what others have added since does
// not look deleted.
func (r *repository) atMergeBase(found revisions) revisions {
	past := history.Repository(r.dir)
	heads := []string{cmp.Or(found.head, "HEAD")}
	shared := past.MergeBase(r.ctx, found.base, heads...)
	if shared != found.base && found.head == "" {
		shared = past.MergeBase(r.ctx, found.base, append(heads, past.Merging(r.ctx)...)...)
	}
	switch {
	case shared == "" && past.IsShallow(r.ctx):
		found.label += " (its tip: this shallow clone has no merge base)"
	case shared != "" && shared != found.base:
		found.mergeBase = &MergeBase{shared, past.CountSince(r.ctx, shared, found.base)}
		found.base = shared
	}
	return found
}

// useRevisions opens the base, and the head too unless that is a stream.
func (p *Pair) useRevisions(found revisions, staged bool) error {
	if staged && found.head != "" {
		return fmt.Errorf("the range %s names the head, so it cannot go with --staged", p.BaseName)
	}
	p.BaseName, p.BaseCommit, p.MergeBase = found.label, found.base, found.mergeBase
	listBase := inBackground(func() ([]gitEntry, error) {
		if found.base == "" {
			return nil, nil
		}
		return p.repository.listRevision(found.base)
	})
	workTree, submodules, err := p.useGitHead(found.head, staged)
	entries, baseErr := listBase()
	if err := cmp.Or(err, baseErr); err != nil {
		return err
	}
	base := storeOf(p.repository, entries, workTree)
	p.Base = &Tree{Paths: p.Head.Paths, store: base, display: p.Head.display}
	if !slices.ContainsFunc(p.Head.Paths, p.onDisk) {
		p.Base.Paths, p.Partial = []string{p.WorkDir}, true
	}
	p.compareSubmodules(base.submodules, submodules)
	p.readRenderedFolders()
	return nil
}

// useGitHead makes the head a commit, the index, or else the work tree as Git sees it.
func (p *Pair) useGitHead(commit string, staged bool) (*workTreeStore, map[string]submodule, error) {
	disk := p.Head
	open := inBackground(func() (*workTreeStore, error) {
		workTree, err := openWorkTree(p.repository, disk)
		if err == nil {
			p.background.Go(func() { workTree.cleanFiles() })
		}
		return workTree, err
	})
	if commit == "" && !staged {
		disk.listAhead() // while Git works
	}
	workTree, err := open()
	if err != nil {
		return nil, nil, err
	}
	entries := workTree.checkouts[0].index
	switch {
	case commit != "":
		entries, err = p.repository.listRevision(commit)
	case staged:
		err = checkResolved(entries)
	default:
		p.Head = p.Head.with(workTree, p.Head.Paths)
		return workTree, workTree.submodules, nil
	}
	head := storeOf(p.repository, entries, workTree)
	p.workTree = p.Head
	p.Head = p.Head.with(head, p.Head.Paths)
	p.Head.skip = nil
	return workTree, head.submodules, err
}

// inBackground starts a job, and returns a function that waits for its result.
func inBackground[T any](job func() (T, error)) func() (T, error) {
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = job()
	}()
	return func() (T, error) {
		<-done
		return result, err
	}
}

// At returns the repository's files at a tag, a branch or a commit, with that commit. They are shown below a label.
func (p *Pair) At(ref, label string) (tree *Tree, commit string, err error) {
	for _, name := range []string{"refs/tags/" + ref, "refs/remotes/origin/" + ref, ref} {
		if commit, _ = p.repository.object(name, "commit"); commit == "" {
			continue
		}
		entries, err := p.repository.listRevision(commit)
		display := func(name string) string { return label + "/" + name }
		return &Tree{Paths: []string{"."}, store: storeOf(p.repository, entries, nil), display: display}, commit, err
	}
	return nil, "", errNoRevision
}
