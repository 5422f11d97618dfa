// Package source gives read-only trees of files, from a folder, a Git revision, Git's index or memory.
//
// A name is a slash-separated path below the root, which is the repository if there is one. The root
// itself is ".". The same name means the same file at base and head, and none leads out of the root.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 32 << 20

const maxLinkHops = 40

// Why a name cannot be read, besides fs.ErrNotExist and the system's own errors.
var (
	ErrOutside  = errors.New("it leads outside the repository")
	ErrLinkLoop = errors.New("it is a loop of symbolic links")
	ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
)

type kind uint8

const (
	file kind = iota
	folder
	link
)

type entry struct {
	name string
	kind kind
}

// A store holds files. The names it is given pass through no link.
type store interface {
	// list returns a folder's entries in order of name.
	list(dir string) ([]entry, error)
	read(name string) ([]byte, error)
	readLink(name string) (string, error)
}

// Tree is the files of one revision. It is safe for concurrent use.
type Tree struct {
	// Paths name the files and folders that the user asked for. They need not exist.
	Paths []string

	store   store
	display func(name string) string
	// streams hold standard input and pipes, which are in no folder.
	streams map[string][]byte
	// skip reports names that Files passes over.
	skip func(name string, kind kind) bool
	// emptied holds the folders that are shown as empty.
	emptied  map[string]bool
	listings sync.Map
}

// Display returns the path by which the user knows a name: relative to the working directory.
func (t *Tree) Display(name string) string {
	if t.display == nil {
		return name
	}
	return t.display(name)
}

// Read returns a file's bytes, which the caller must not change. With ErrTooLarge come the first few.
func (t *Tree) Read(name string) ([]byte, error) {
	data, ok := t.streams[name]
	if ok {
		return data, nil
	}
	target, kind, err := t.resolve(name)
	if err != nil {
		return nil, err
	}
	if kind == folder {
		return nil, errors.New("it is a folder")
	}
	return t.store.read(target)
}

// Holds reports whether the file is known to hold exactly data, without reading it. Only Git knows.
func (t *Tree) Holds(name string, data []byte) bool {
	return isBlob(t.id(name), data)
}

// IsStream reports whether the name stands for standard input or a pipe.
func (t *Tree) IsStream(name string) bool {
	_, ok := t.streams[name]
	return ok
}

// IsDir reports whether the name is a folder, or a link to one.
func (t *Tree) IsDir(name string) bool {
	_, kind, err := t.resolve(name)
	return err == nil && kind == folder
}

// IsFile reports whether the name is a file, or a link to one.
func (t *Tree) IsFile(name string) bool {
	_, kind, err := t.resolve(name)
	return err == nil && kind == file || t.IsStream(name)
}

// Resolve follows the links in a name.
func (t *Tree) Resolve(name string) (string, error) {
	target, _, err := t.resolve(name)
	return target, err
}

// List returns the base names of what a folder holds, in order.
func (t *Tree) List(dir string) ([]string, error) {
	target, _, err := t.resolve(dir)
	if err != nil {
		return nil, err
	}
	entries, err := t.entries(target)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.name
	}
	return names, err
}

func (t *Tree) entries(dir string) ([]entry, error) {
	if t.emptied[dir] {
		return nil, nil
	}
	known, isKnown := t.listings.Load(dir)
	if isKnown {
		return known.([]entry), nil
	}
	entries, err := t.store.list(dir)
	if err == nil {
		t.listings.Store(dir, entries)
	}
	return entries, err
}

// resolve follows links itself, so that they mean the same in Git as on disk and cannot leave the root.
func (t *Tree) resolve(name string) (string, kind, error) {
	at, atKind, hops := ".", folder, 0
	if path.IsAbs(name) {
		return "", 0, ErrOutside
	}
	for rest := name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		switch {
		case atKind != folder:
			return "", 0, fs.ErrNotExist
		case part == "" || part == ".":
			continue
		case part == ".." && at == ".", part == ".git":
			return "", 0, ErrOutside
		case part == "..":
			at = path.Dir(at)
			continue
		}
		entries, err := t.entries(at)
		if err != nil {
			return "", 0, err
		}
		i, found := find(entries, part)
		if !found {
			return "", 0, fs.ErrNotExist
		}
		if entries[i].kind != link {
			at, atKind = child(at, part), entries[i].kind
			continue
		}
		if hops++; hops > maxLinkHops {
			return "", 0, ErrLinkLoop
		}
		target, err := t.store.readLink(child(at, part))
		if err != nil {
			return "", 0, err
		}
		if path.IsAbs(target) {
			return "", 0, ErrOutside
		}
		if rest != "" {
			target += "/" + rest
		}
		rest = target
	}
	return at, atKind, nil
}

func find(entries []entry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
}

func child(dir, base string) string {
	if dir == "." {
		return base
	}
	return dir + "/" + base
}

// Within reports whether name is dir or is below it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	endsAtSlash := rest == "" || rest[0] == '/'
	return dir == "." || ok && endsAtSlash
}

// Relative returns the path that leads from the folder dir to name.
func Relative(dir, name string) string {
	up := ""
	for !Within(name, dir) {
		dir, up = path.Dir(dir), up+"../"
	}
	if dir != "." {
		name = "." + name[len(dir):]
	}
	return path.Clean(up + name)
}

// CommonDir returns the deepest name that all the given names are within.
func CommonDir(names ...string) string {
	common := names[0]
	for _, name := range names[1:] {
		for !Within(name, common) {
			common = path.Dir(common)
		}
	}
	return common
}
