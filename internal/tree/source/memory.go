package source

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Memory returns a pair of trees that hold the given files. A nil base means that there is none.
func Memory(base, head map[string][]byte) *Pair {
	pair := &Pair{Head: memoryTree(head), WorkDir: ".", ctx: context.Background(), differences: &differences{}}
	if base != nil {
		pair.Base, pair.BaseName = memoryTree(base), "base"
	}
	return pair
}

func memoryTree(files map[string][]byte) *Tree {
	store := memoryStore{folders{}, files}
	for name := range files {
		store.add(path.Clean(name), file)
	}
	store.sort()
	return &Tree{Paths: []string{"."}, store: store}
}

type memoryStore struct {
	folders
	files map[string][]byte
}

func (m memoryStore) list(dir string) ([]entry, error) { return m.folders[dir], nil }

func (m memoryStore) read(name string) ([]byte, error) { return m.files[name], nil }

func (memoryStore) readLink(string) (string, error) { return "", fs.ErrInvalid }

// folders makes listings out of a flat list of names.
type folders map[string][]entry

func (f folders) add(name string, kind kind) {
	dir, base := path.Split(name)
	dir = cmp.Or(strings.TrimSuffix(dir, "/"), ".")
	entries, known := f[dir]
	if !known && dir != "." {
		f.add(dir, folder)
	}
	f[dir] = append(entries, entry{base, kind})
}

// merged returns a listing with those of the added entries that it lacks.
func merged(entries, added []entry) []entry {
	entries = slices.Clone(entries)
	for _, e := range added {
		i, found := find(entries, e.name)
		if !found {
			entries = slices.Insert(entries, i, e)
		}
	}
	return entries
}

func (f folders) sort() {
	for _, entries := range f {
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	}
}
