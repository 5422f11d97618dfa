package source

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
)

// workTreeStore is the files on disk, with what Git knows of them. It holds also what a commit would
// hold and the disk lacks: the files outside a sparse checkout, and submodules that are not checked out.
type workTreeStore struct {
	disk   *Tree
	absent *gitStore
	// checkouts are the repository, and then its submodules that are checked out.
	checkouts  []checkout
	submodules map[string]submodule
	// cleanFiles returns the blob ID of each file on disk that is as the index has it.
	cleanFiles func() map[string]string
	// gather has a partial clone get the absent sources at once. Git would otherwise ask for each by itself.
	gather func()
}

type checkout struct {
	repository *repository
	prefix     string
	index      []gitEntry
}

func openWorkTree(r *repository, disk *Tree) (*workTreeStore, error) {
	w := &workTreeStore{disk: disk, absent: newGitStore(0), submodules: map[string]submodule{}}
	w.cleanFiles = sync.OnceValue(w.findCleanFiles)
	w.gather = sync.OnceFunc(r.gatherSources)
	w.absent.workTree = w
	err := w.addCheckout(r, ".")
	w.absent.sort()
	for name, absent := range w.absent.submodules {
		w.submodules[name] = absent
	}
	return w, err
}

func (w *workTreeStore) addCheckout(r *repository, prefix string) error {
	index, err := r.listIndex()
	if err != nil {
		return err
	}
	w.checkouts = append(w.checkouts, checkout{r, prefix, index})
	for _, entry := range index {
		name := child(prefix, entry.name)
		switch {
		case entry.mode == submoduleMode:
			w.addSubmodule(r, prefix, entry)
		case entry.sparse && !w.isOnDisk(name):
			w.absent.addEntry(r, prefix, entry)
		}
	}
	return nil
}

func (w *workTreeStore) addSubmodule(parent *repository, prefix string, entry gitEntry) {
	name := child(prefix, entry.name)
	_, known := w.absent.submodules[name] // each side of a conflict has an entry
	if known {
		return
	}
	r := parent.checkedOut(entry.name)
	if r == nil {
		w.absent.addEntry(parent, prefix, entry)
		return
	}
	checkedOut, _ := r.object("HEAD", "commit") // a broken submodule shows in the next step
	err := w.addCheckout(r, name)
	w.submodules[name] = submodule{commit: entry.id, checkedOut: checkedOut, readable: err == nil}
}

func (w *workTreeStore) isOnDisk(name string) bool {
	_, err := os.Lstat(filepath.Join(w.checkouts[0].repository.dir, filepath.FromSlash(name)))
	return err == nil
}

// findCleanFiles leaves it to Git, which looks only at times and sizes, and allows for filters and line ends.
func (w *workTreeStore) findCleanFiles() map[string]string {
	clean := make(map[string]string, len(w.checkouts[0].index))
	for _, c := range w.checkouts {
		modified, err := c.repository.names("--modified")
		if err != nil {
			continue // its files are compared by content
		}
		for _, entry := range c.index {
			isFile := entry.mode != linkMode && entry.mode != submoduleMode
			inDoubt := entry.conflicted || entry.unwatched || modified[entry.name]
			if isFile && !inDoubt {
				clean[child(c.prefix, entry.name)] = entry.id
			}
		}
	}
	return clean
}

func (w *workTreeStore) id(name string) string {
	return cmp.Or(w.absent.id(name), w.cleanFiles()[name])
}

func (w *workTreeStore) list(dir string) ([]entry, error) {
	entries, err := w.disk.entries(dir)
	absent, isKnown := w.absent.folders[dir]
	if !isKnown {
		return entries, err
	}
	return merged(entries, absent), nil
}

// holder returns the store that has a name.
func (w *workTreeStore) holder(name string) store {
	if w.absent.id(name) != "" {
		return w.absent
	}
	return w.disk.store
}

func (w *workTreeStore) read(name string) ([]byte, error) { return w.holder(name).read(name) }

func (w *workTreeStore) readLink(name string) (string, error) { return w.holder(name).readLink(name) }
