package source

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// maxLinkedFolders stops links to folders from multiplying a small tree without end.
const maxLinkedFolders = 10_000

// File is one thing that Files came upon.
type File struct {
	Name string
	// Target is Name with its links followed.
	Target string
	// Err is set for a link that cannot be followed and for a folder that cannot be listed.
	Err error
}

// Files returns the files at and below a name, in order, following links. It passes over what Git
// ignores, folders that tools keep for themselves, and names for which exclude, if given, is true.
func (t *Tree) Files(name string, exclude func(name string) bool) []File {
	if t.IsStream(name) {
		return []File{{Name: name, Target: name}}
	}
	w := walker{Tree: t, exclude: exclude}
	target, kind, err := t.resolve(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || kind == file:
		return []File{{name, target, err}}
	}
	w.walk(name, target)
	return w.files
}

type walker struct {
	*Tree
	exclude func(string) bool
	files   []File
	// open holds the folders being walked, to which a link would be a loop.
	open   []string
	linked int
}

func (w *walker) walk(dir, target string) {
	entries, err := w.entries(target)
	if err != nil {
		w.files = append(w.files, File{dir, target, err})
		return
	}
	w.open = append(w.open, target)
	for _, e := range entries {
		found := File{Name: child(dir, e.name)}
		found.Target = found.Name
		if target != dir {
			found.Target = child(target, e.name)
		}
		if w.passesOver(e, found.Name) {
			continue
		}
		if e.kind == link {
			found.Target, e.kind, found.Err = w.resolve(found.Target)
			if e.kind == folder && !w.mayFollow(&found) {
				continue
			}
		}
		if e.kind == folder && found.Err == nil {
			w.walk(found.Name, found.Target)
		} else {
			w.files = append(w.files, found)
		}
	}
	w.open = w.open[:len(w.open)-1]
}

func (w *walker) passesOver(e entry, name string) bool {
	switch e.name {
	case ".git", ".terraform", ".terragrunt-cache", "node_modules":
		return true
	}
	skipped := w.skip != nil && w.skip(name, e.kind)
	return skipped || w.exclude != nil && w.exclude(name)
}

func (w *walker) mayFollow(found *File) bool {
	if slices.ContainsFunc(w.open, func(dir string) bool { return Within(dir, found.Target) }) {
		return false
	}
	if w.linked++; w.linked > maxLinkedFolders {
		found.Err = fmt.Errorf("more than %d symbolic links to folders were followed", maxLinkedFolders)
	}
	return true
}

// Matching returns the files that a glob matches.
func (t *Tree) Matching(pattern string) []string {
	base, _ := doublestar.SplitPattern(pattern)
	var names []string
	for _, found := range t.Files(base, nil) {
		if doublestar.MatchUnvalidated(pattern, found.Name) {
			names = append(names, found.Name)
		}
	}
	return names
}
