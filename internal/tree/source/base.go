package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// openBase finds out whether the base is a revision, a folder or a file, and opens it.
func (p *Pair) openBase(options Options) error {
	found, gitErr := revisions{}, errNoRevision
	if p.repository != nil {
		found, gitErr = p.repository.findRevisions(options)
	}
	place := p.Absolute(options.Base)
	info, err := os.Stat(place)
	onDisk := err == nil
	switch {
	case onDisk && gitErr == nil:
		return fmt.Errorf("the base %[1]q is both a path and a Git revision: write ./%[1]s for the path or %[1]s^0 for the revision", options.Base)
	case onDisk:
		return p.useBaseOnDisk(place, info, options)
	case p.repository == nil:
		return fmt.Errorf("the base %q is not a folder, and the files are not in a Git repository", options.Base)
	case errors.Is(gitErr, errNoRevision):
		return fmt.Errorf("the base %q is neither a folder nor a Git revision: %s", options.Base, p.howToGetRevision())
	case gitErr != nil:
		return fmt.Errorf("cannot read the base %q: %w", options.Base, gitErr)
	}
	return p.useRevisions(found, options.Staged)
}

func (p *Pair) howToGetRevision() string {
	if history.Repository(p.Root).IsShallow(p.ctx) {
		return "this clone is shallow, so fetch more history (git fetch --unshallow, fetch-depth in actions/checkout, or GIT_DEPTH in GitLab CI)"
	}
	if branch, err := p.repository.run("symbolic-ref", "--short", "refs/remotes/origin/HEAD"); err == nil {
		return "check the name, or fetch it; this repository's default branch is " + strings.TrimSpace(branch)
	}
	return "check the name, or fetch it"
}

func (p *Pair) useBaseOnDisk(place string, info fs.FileInfo, options Options) error {
	if p.escapes(place) {
		return fmt.Errorf("cannot read the base %s: %w", options.Base, ErrOutside)
	}
	if options.Staged {
		if _, _, err := p.useGitHead("", true); err != nil {
			return err
		}
	}
	if info.IsDir() {
		p.useBaseFolder(followLinks(place))
		return nil
	}
	return p.useBaseFile(place, info)
}

func (p *Pair) onDisk(name string) bool { return !p.Head.IsStream(name) }

// useBaseFolder lets a folder stand for the one path, or for the folder that holds the paths.
func (p *Pair) useBaseFolder(dir string) {
	paths := p.Head.Paths
	if !slices.ContainsFunc(paths, p.onDisk) {
		paths = []string{p.Scope()}
	}
	mount := p.mountOf(dir, paths)
	fence, _ := rootOf(p.cwd, []string{dir})
	disk := diskStore{dir, mount, fence}
	p.Base = &Tree{Paths: paths, store: disk, display: p.displayFrom(disk)}
	p.reconcileIgnored(mount, fence)

	// Whichever side lies inside the other is not a part of it.
	head := p.DiskPath(mount)
	if head != dir && inside(head, dir) {
		p.Base.hide(path.Join(mount, relative(dir, head)))
	}
	p.Head.hide(p.Name(dir))
}

// mountOf returns the name that a base folder stands for. Beside several paths or a file, it may well be
// a copy of the whole working directory.
func (p *Pair) mountOf(dir string, paths []string) string {
	scope := p.Scope()
	if slices.Contains(paths, scope) || !Within(scope, p.WorkDir) {
		return scope
	}
	isCopied := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, filepath.FromSlash(Relative(p.WorkDir, name))))
		return err == nil && Within(name, p.WorkDir)
	}
	if slices.ContainsFunc(paths, isCopied) {
		return p.WorkDir
	}
	return scope
}

// reconcileIgnored decides about what Git ignores, where the base is a folder. Two folders of rendered
// files are compared whole. Another checkout lacks this one's build output, which is then left out.
func (p *Pair) reconcileIgnored(mount, baseRoot string) {
	untracked := p.Head.skip
	if untracked == nil {
		return
	}
	isAnotherCheckout := baseRoot != p.Root && isRepository(baseRoot)
	if mount != "." && !isAnotherCheckout {
		p.readIgnoredIn(mount)
		return
	}
	if isAnotherCheckout {
		p.Base.skip = untracked
		return
	}
	base := p.Base
	p.Head.skip = func(name string, kind kind) bool { return untracked(name, kind) && base.lookUp(name).Err != nil }
}

// useBaseFile reads rendered output, or the old version of a single file.
func (p *Pair) useBaseFile(place string, info fs.FileInfo) error {
	data, err := p.ReadFile(place)
	if err == nil && isPipe(info) {
		err = checkNotEmpty(data)
	}
	if err != nil {
		return fmt.Errorf("cannot read the base %s: %w", p.BaseName, err)
	}
	p.readRenderedFolders()
	name := child(p.Scope(), "<base>")
	if len(p.Head.Paths) == 1 && p.Head.IsFile(p.Head.Paths[0]) {
		name = p.Head.Paths[0]
	}
	p.Base = &Tree{store: memoryStore{}, streams: map[string][]byte{}}
	p.Base.display = func(string) string { return relative(p.cwd, place) }
	p.Base.addStream(name, data)
	p.Head.hide(p.Name(followLinks(place)))
	return nil
}

// hide makes Files pass over a name.
func (t *Tree) hide(hidden string) {
	skip := t.skip
	t.skip = func(name string, kind kind) bool { return name == hidden || skip != nil && skip(name, kind) }
}
