package source

import (
	"io/fs"
	"maps"
	"slices"
)

// Overlay holds, by name, the files in which a tree differs from another. Nil stands for one that is removed.
type Overlay map[string][]byte

// Between returns the pair of two trees that are each the base with an overlay. It shares the git process.
func (p *Pair) Between(before, after Overlay) *Pair {
	between := p.view()
	between.Base, between.Head = p.overlaid(before), p.overlaid(after)
	between.workTree, between.MergeBase, between.BaseCommit = p.WorkTree(), nil, ""
	return between
}

func (p *Pair) overlaid(overlay Overlay) *Tree {
	present := maps.Clone(overlay)
	maps.DeleteFunc(present, func(_ string, data []byte) bool { return data == nil })
	edited := editedStore{p.Base.store, memoryTree(present).store.(memoryStore)}
	tree := p.Base.with(overlaidStore{edited, overlay}, p.Head.Paths)
	tree.display = p.Head.display
	return tree
}

// IsUntracked reports whether the head is a Git work tree whose index lacks a file.
func (p *Pair) IsUntracked(name string) bool {
	work, isWorkTree := p.Head.store.(*workTreeStore)
	return isWorkTree && !slices.ContainsFunc(work.checkouts, func(c checkout) bool {
		return slices.ContainsFunc(c.index, func(entry gitEntry) bool { return child(c.prefix, entry.name) == name })
	})
}

type overlaidStore struct {
	editedStore
	overlay Overlay
}

func (o overlaidStore) isRemoved(name string) bool {
	data, isOverlaid := o.overlay[name]
	return isOverlaid && data == nil
}

// list leaves out the removed files and, as Git does, the folders that they leave empty.
func (o overlaidStore) list(dir string) ([]entry, error) {
	entries, err := o.editedStore.list(dir)
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		name := child(dir, e.name)
		return o.isRemoved(name) || e.kind == folder && o.isEmptied(name)
	}), err
}

func (o overlaidStore) isEmptied(dir string) bool {
	for name, data := range o.overlay {
		if data == nil && Within(name, dir) {
			entries, err := o.list(dir)
			return err == nil && len(entries) == 0
		}
	}
	return false
}

func (o overlaidStore) id(name string) string {
	if o.isRemoved(name) {
		return ""
	}
	return o.editedStore.id(name)
}

func (o overlaidStore) read(name string) ([]byte, error) {
	if o.isRemoved(name) {
		return nil, fs.ErrNotExist
	}
	return o.editedStore.read(name)
}
