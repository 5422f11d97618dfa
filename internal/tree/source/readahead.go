package source

import (
	"bufio"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/parallel"
)

// ReadAhead says that some files are about to be read. Git then sends them in one go, and not on request.
func (t *Tree) ReadAhead(names []string) {
	store, isGit := t.store.(*gitStore)
	if !isGit {
		return
	}
	ids := map[*repository][]string{}
	for _, name := range names {
		if stored, isStored := store.blobs[name]; isStored {
			ids[stored.repository] = append(ids[stored.repository], stored.id)
		}
	}
	for r, own := range ids {
		r.readAhead(own)
	}
}

// readAhead keeps blobs until they are asked for. It stops at a fault, which reading that file then reports.
func (r *repository) readAhead(ids []string) {
	cmd := r.command("cat-file", "--buffer", batchFormat)
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	output, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	replies := bufio.NewReader(output)
	for _, id := range ids {
		data, err := nextBlob(replies, id)
		if err != nil {
			break
		}
		r.ahead.Store(id, data)
	}
	output.Close()
	_ = cmd.Wait()
}

// listAhead lists the folders below the paths on all cores. The tree remembers them.
func (t *Tree) listAhead() {
	w := walker{Tree: t}
	var dirs []string
	for _, root := range t.Paths {
		target, kind, err := t.resolve(root)
		if err != nil || kind != folder || target != root {
			continue
		}
		entries, _ := t.entries(root) // a walk reports the fault
		for _, e := range entries {
			if name := child(root, e.name); e.kind == folder && !w.passesOver(e, name) {
				dirs = append(dirs, name)
			}
		}
	}
	parallel.Each(dirs, func(_ int, dir string) { t.Files(dir, nil) })
}
