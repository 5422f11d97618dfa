// Package plain makes units of manifests that no package or sync takes.
package plain

import (
	"maps"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Remainder is the manifests that are left when every format has had its turn.
type Remainder struct {
	// Units holds those of each revision.
	Units map[*unit.Revision][]*unit.Unit
	// LeftOut counts the manifests that a narrow reading did not parse.
	LeftOut int
}

// Read makes one unit of the files under each path, and splits it where folders repeat an identity. If
// narrow, it leaves out the files that the change cannot reach.
func Read(c *unit.Comparison, narrow bool) Remainder {
	remainder := Remainder{Units: map[*unit.Revision][]*unit.Unit{}}
	files := map[*unit.Revision][]string{}
	for _, r := range c.Revisions() {
		files[r] = r.Remaining()
	}
	if narrow {
		all := len(files[c.After])
		keepReached(c, files)
		remainder.LeftOut = all - len(files[c.After])
	}
	// Both revisions are split alike, so that a new duplicate does not move what was there.
	boundaries := map[string]bool{}
	wholes := map[*unit.Revision][]*whole{}
	for _, r := range c.Revisions() {
		wholes[r] = wholesOf(r, files[r])
		for _, w := range wholes[r] {
			w.findBoundaries(boundaries)
		}
	}
	for _, r := range c.Revisions() {
		for _, w := range wholes[r] {
			remainder.Units[r] = append(remainder.Units[r], w.split(boundaries)...)
		}
	}
	return remainder
}

// whole is the files under one path.
type whole struct {
	revision *unit.Revision
	dir      string
	files    []string
	all      *unit.Unit
	// repeated is an object that two folders declare, or nil.
	repeated *krm.Object
}

func wholesOf(r *unit.Revision, files []string) []*whole {
	var namedDirs []string
	for _, root := range r.Paths {
		if r.IsNamed(root) {
			namedDirs = append(namedDirs, path.Dir(root))
		}
	}
	byDir := map[string][]string{}
	for _, name := range files {
		dir := r.Paths[slices.IndexFunc(r.Paths, func(root string) bool { return source.Within(name, root) })]
		if dir == name && len(namedDirs) > 0 {
			dir = source.CommonDir(namedDirs...)
		}
		byDir[dir] = append(byDir[dir], name)
	}
	var wholes []*whole
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		wholes = append(wholes, &whole{revision: r, dir: dir, files: byDir[dir], all: kpt.Package(r, byDir[dir])})
	}
	return wholes
}

func (w *whole) named(u *unit.Unit, dir, foundBy string) *unit.Unit {
	u.Name, u.Dir, u.Rank, u.FoundBy = w.revision.Label(dir), dir, unit.Remaining, foundBy
	return u
}
