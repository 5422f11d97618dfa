package source

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
)

// differences holds what has been found out about a pair's two trees.
type differences struct {
	listOnce sync.Once
	list     []string
	// byName holds a bool for each name that Changed was asked about.
	byName sync.Map
}

// Changed reports whether a file differs between the revisions, through links too. Without a base none does.
func (p *Pair) Changed(name string) bool {
	if p.Base == nil {
		return false
	}
	known, isKnown := p.differences.byName.Load(name)
	if isKnown {
		return known.(bool)
	}
	changed := p.isInBlindspot(name) || p.leftGit(name) || p.differ(p.Base.lookUp(name), p.Head.lookUp(name))
	p.differences.byName.Store(name, changed)
	return changed
}

// Changes returns, in order, the files that differ: all those under the paths, by each name that links
// give them, and the others where Git knows them. Changed answers for any other name. The caller must
// not change the list.
func (p *Pair) Changes() []string {
	if p.Base == nil {
		return nil
	}
	p.differences.listOnce.Do(func() {
		names := slices.Concat(p.changesUnderPaths(), p.changesElsewhere())
		slices.Sort(names)
		p.differences.list = slices.Clip(slices.Compact(names))
	})
	return p.differences.list
}

func (p *Pair) changesUnderPaths() []string {
	before := map[string]File{}
	for _, found := range p.Base.walkPaths() {
		before[found.Name] = found
	}
	after := p.Head.walkPaths()
	isChanged := func(found File) bool {
		old, existed := before[found.Name]
		return !existed || p.differ(old, found)
	}
	var names []string
	for _, found := range parallel.Filter(after, isChanged) {
		names = append(names, found.Name)
		p.differences.byName.Store(found.Name, true)
	}
	for _, found := range after {
		delete(before, found.Name)
	}
	for name := range before {
		names = append(names, name)
	}
	return names
}

func (p *Pair) changesElsewhere() []string {
	var names []string
	for _, spot := range p.blindspots {
		if !p.overlapsPaths(spot.MayList[0]) {
			names = append(names, spot.MayList[0])
		}
	}
	base, fromGit := p.Base.store.(*gitStore)
	if !fromGit || slices.Contains(p.Head.Paths, ".") {
		return names
	}
	for name, stored := range base.blobs {
		if p.Head.id(name) != stored.id && p.changedElsewhere(name) {
			names = append(names, name)
		}
	}
	for _, name := range namesKnownToGit(p.Head.store) {
		if base.id(name) == "" && p.changedElsewhere(name) {
			names = append(names, name)
		}
	}
	return names
}

func (p *Pair) changedElsewhere(name string) bool {
	if p.overlapsPaths(name) || p.isInBlindspot(name) {
		return false
	}
	// A link to a folder is no file, yet it changes what is below it.
	before, after := p.Base.lookUp(name), p.Head.lookUp(name)
	return before.Target != after.Target || p.Changed(name)
}

// namesKnownToGit returns a store's tracked files, and those that are neither tracked nor ignored.
func namesKnownToGit(s store) []string {
	var names []string
	switch s := s.(type) {
	case *gitStore:
		for name := range s.blobs {
			names = append(names, name)
		}
	case *workTreeStore:
		names = namesKnownToGit(s.absent)
		for _, c := range s.checkouts {
			listed, _ := c.repository.names("--cached", "--others", "--exclude-standard") // its index was read before
			for name := range listed {
				names = append(names, child(c.prefix, name))
			}
		}
	case editedStore:
		names = namesKnownToGit(s.store)
		for name := range s.edits.files {
			names = append(names, name)
		}
	}
	return names
}

func (p *Pair) isInBlindspot(name string) bool {
	return slices.ContainsFunc(p.blindspots, func(spot plan.Gap) bool { return Within(name, spot.MayList[0]) })
}

// leftGit reports whether a file of the base is still on disk, but no longer tracked and now ignored.
func (p *Pair) leftGit(name string) bool {
	wasTracked := p.Base.id(name) != ""
	if !wasTracked || p.Head.skip == nil || p.Head.id(name) != "" {
		return false
	}
	for kind := file; name != "."; name, kind = path.Dir(name), folder {
		if p.Head.skip(name, kind) {
			return true
		}
	}
	return false
}

// differ compares what one name leads to in the base and in the head.
func (p *Pair) differ(before, after File) bool {
	if before.Err != nil || after.Err != nil {
		return fmt.Sprint(before.Err) != fmt.Sprint(after.Err)
	}
	baseID, headID := p.Base.id(before.Target), p.Head.id(after.Target)
	if baseID != "" && headID != "" {
		return baseID != headID
	}
	head, headErr := p.Head.Read(after.Target)
	if headErr == nil && isBlob(baseID, head) {
		return false
	}
	if headErr == nil && p.Base.isReadAsStored(before.Target) {
		return true
	}
	base, baseErr := p.Base.Read(before.Target)
	if errors.Is(baseErr, ErrTooLarge) && errors.Is(headErr, ErrTooLarge) {
		digest := p.Base.digestOnDisk(before.Target)
		return digest == nil || !bytes.Equal(digest, p.Head.digestOnDisk(after.Target))
	}
	return fmt.Sprint(baseErr) != fmt.Sprint(headErr) || !bytes.Equal(base, head)
}

func (t *Tree) lookUp(name string) File {
	if t.IsStream(name) {
		return File{Name: name, Target: name}
	}
	target, _, err := t.resolve(name)
	return File{name, target, err}
}

func (t *Tree) walkPaths() []File {
	if len(t.Paths) == 1 {
		return t.Files(t.Paths[0], nil)
	}
	var files []File
	for _, root := range t.Paths {
		files = append(files, t.Files(root, nil)...)
	}
	return files
}

// id returns the ID of the Git object that a name without links holds, or "" if that is not known.
func (t *Tree) id(name string) string {
	if t.IsStream(name) {
		return ""
	}
	return idIn(t.store, name)
}

// isReadAsStored reports whether a file's bytes are those of its Git object, so that its ID speaks for them.
func (t *Tree) isReadAsStored(name string) bool {
	store, isGit := t.store.(*gitStore)
	if !isGit || t.id(name) == "" {
		return false
	}
	stored := store.blobs[name]
	return !stored.repository.isFiltered(stored.name)
}

func idIn(s store, name string) string {
	identified, knowsIDs := s.(interface{ id(string) string })
	if !knowsIDs {
		return ""
	}
	return identified.id(name)
}

// digestOnDisk hashes a file that is too large to hold. It returns nil unless the tree is a plain folder.
func (t *Tree) digestOnDisk(name string) []byte {
	disk, onDisk := t.store.(diskStore)
	if !onDisk {
		return nil
	}
	file, err := os.Open(disk.path(name))
	if err != nil {
		return nil
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil
	}
	return hash.Sum(nil)
}
