package source

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// gitStore is a revision or the index, with its submodules.
type gitStore struct {
	folders
	blobs      map[string]blob
	submodules map[string]submodule
	// workTree, if not nil, is read in place of Git wherever it holds the same blob.
	workTree *workTreeStore
}

type blob struct {
	repository *repository
	// name starts from that repository.
	name, id string
}

func newGitStore(entries int) *gitStore {
	return &gitStore{folders: folders{}, blobs: make(map[string]blob, entries), submodules: map[string]submodule{}}
}

// storeOf holds the entries of a revision or of the index.
func storeOf(r *repository, entries []gitEntry, workTree *workTreeStore) *gitStore {
	store := newGitStore(len(entries))
	store.workTree = workTree
	for _, entry := range entries {
		store.addEntry(r, ".", entry)
	}
	store.sort()
	return store
}

func checkResolved(index []gitEntry) error {
	i := slices.IndexFunc(index, func(entry gitEntry) bool { return entry.conflicted })
	if i >= 0 {
		return fmt.Errorf("%s has a merge conflict: resolve it and stage the result", index[i].name)
	}
	return nil
}

// addEntry adds an entry of the repository that stands at the name prefix.
func (g *gitStore) addEntry(r *repository, prefix string, entry gitEntry) {
	name := child(prefix, entry.name)
	switch entry.mode {
	case submoduleMode:
		g.addSubmodule(r, name, entry)
		return
	case linkMode:
		g.add(name, link)
	default:
		g.add(name, file)
	}
	g.blobs[name] = blob{r, entry.name, entry.id}
}

func (g *gitStore) list(dir string) ([]entry, error) { return g.folders[dir], nil }

func (g *gitStore) id(name string) string { return g.blobs[name].id }

func (g *gitStore) read(name string) ([]byte, error) {
	stored := g.blobs[name]
	if g.workTree != nil {
		if g.workTree.cleanFiles()[name] == stored.id {
			return g.workTree.disk.store.read(name)
		}
		if g.workTree.absent.id(name) != "" {
			g.workTree.gather()
		}
	}
	return stored.repository.file(stored.id, stored.name)
}

func (g *gitStore) readLink(name string) (string, error) {
	stored := g.blobs[name]
	data, err := stored.repository.blob(stored.id)
	if err != nil {
		return "", err
	}
	target, home := string(data), stored.repository.dir
	if filepath.IsAbs(target) && inside(target, home) {
		target, err = filepath.Rel(filepath.Join(home, filepath.FromSlash(path.Dir(stored.name))), target)
	}
	return filepath.ToSlash(target), err
}

// isBlob reports whether data is the content of the Git object with an ID.
func isBlob(id string, data []byte) bool {
	if id == "" {
		return false
	}
	hash := sha1.New()
	if len(id) == hex.EncodedLen(sha256.Size) {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return strings.EqualFold(id, hex.EncodeToString(hash.Sum(nil)))
}
