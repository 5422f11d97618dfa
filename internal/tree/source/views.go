package source

// Edited returns the pair with some of the head's files replaced or added. It shares the git process.
func (p *Pair) Edited(files map[string][]byte) *Pair {
	edited := p.view()
	store := editedStore{p.Head.store, memoryTree(files).store.(memoryStore)}
	edited.Head = p.Head.with(store, p.Head.Paths)
	return edited
}

// Narrowed returns the pair with one name as its only path.
func (p *Pair) Narrowed(name string) *Pair {
	narrowed := p.view()
	narrowed.Head = p.Head.with(p.Head.store, []string{name})
	if p.Base != nil {
		narrowed.Base = p.Base.with(p.Base.store, []string{name})
	}
	return narrowed
}

// HasHistory reports whether the head is files of a repository, and no stream.
func (p *Pair) HasHistory() bool { return p.repository != nil && len(p.Head.streams) == 0 }

// AtCommits returns the same paths at two commits. An empty head is the pair's own. It shares the git process.
func (p *Pair) AtCommits(base, head string) (*Pair, error) {
	between := p.view()
	between.BaseName, between.BaseCommit, between.MergeBase, between.blindspots = base, base, nil, nil
	at := func(commit string) (*Tree, error) {
		entries, err := p.repository.listRevision(commit)
		return &Tree{Paths: p.Head.Paths, store: storeOf(p.repository, entries, nil), display: p.Head.display}, err
	}
	var err error
	if between.Base, err = at(base); err != nil || head == "" {
		return between, err
	}
	between.workTree = p.WorkTree()
	between.Head, err = at(head)
	return between, err
}

// view returns a copy whose trees may be replaced.
func (p *Pair) view() *Pair {
	view := *p
	view.differences = &differences{}
	return &view
}

func (t *Tree) with(store store, paths []string) *Tree {
	return &Tree{Paths: paths, store: store, display: t.display, streams: t.streams, skip: t.skip, emptied: t.emptied}
}

// Only returns one of the pair's trees as the head of a pair with no base.
func (p *Pair) Only(tree *Tree) *Pair {
	only := p.view()
	only.Base, only.BaseName, only.Head = nil, "", tree
	only.BaseCommit, only.MergeBase, only.blindspots = "", nil, nil
	return only
}

type editedStore struct {
	store
	edits memoryStore
}

func (e editedStore) list(dir string) ([]entry, error) {
	entries, err := e.store.list(dir)
	if len(e.edits.folders[dir]) == 0 {
		return entries, err
	}
	return merged(entries, e.edits.folders[dir]), nil
}

func (e editedStore) id(name string) string {
	_, edited := e.edits.files[name]
	if edited {
		return ""
	}
	return idIn(e.store, name)
}

func (e editedStore) read(name string) ([]byte, error) {
	data, edited := e.edits.files[name]
	if edited {
		return data, nil
	}
	return e.store.read(name)
}
