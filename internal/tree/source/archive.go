package source

import (
	"io/fs"
	"path"
)

// FromFS returns a tree of files that lie elsewhere, such as in an archive. They are shown after a label.
func FromFS(files fs.FS, label string) *Tree {
	display := func(name string) string { return label + "//" + path.Clean(name) }
	return &Tree{Paths: []string{"."}, store: fsStore{files}, display: display}
}

// fsStore holds no links.
type fsStore struct{ files fs.FS }

func (f fsStore) list(dir string) ([]entry, error) {
	found, err := fs.ReadDir(f.files, dir)
	entries := make([]entry, len(found))
	for i, e := range found {
		entries[i] = entry{name: e.Name(), kind: file}
		if e.IsDir() {
			entries[i].kind = folder
		}
	}
	return entries, withoutPath(err)
}

func (f fsStore) read(name string) ([]byte, error) {
	opened, err := f.files.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer opened.Close()
	return ReadAll(opened)
}

func (fsStore) readLink(string) (string, error) { return "", fs.ErrInvalid }
