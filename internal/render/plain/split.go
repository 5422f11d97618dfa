package plain

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// findBoundaries adds the folders that must be units of their own for the files to hold no identity
// twice: those at which the paths of two copies part.
func (w *whole) findBoundaries(boundaries map[string]bool) {
	for _, copies := range marks.Duplicates(w.all.Result().Objects) {
		dirs := make([]string, len(copies))
		for i, o := range copies {
			dirs[i] = path.Dir(o.File())
		}
		if part(dirs, boundaries) && w.repeated == nil {
			w.repeated = copies[1]
		}
	}
}

// part adds the folders at which dirs part from each other, and reports whether they do.
func part(dirs []string, boundaries map[string]bool) bool {
	common := source.CommonDir(dirs...)
	branches := map[string][]string{}
	for _, dir := range dirs {
		if dir != common {
			step, _, _ := strings.Cut(source.Relative(common, dir), "/")
			branch := path.Join(common, step)
			branches[branch] = append(branches[branch], dir)
		}
	}
	for branch, below := range branches {
		boundaries[branch] = true
		part(below, boundaries)
	}
	return len(branches) > 0
}

// split gives each file to the unit of the nearest boundary above it.
func (w *whole) split(boundaries map[string]bool) []*unit.Unit {
	const remaining = "nothing else takes these files"
	if len(boundaries) == 0 {
		return []*unit.Unit{w.named(w.all, w.dir, remaining)}
	}
	byDir := map[string][]string{w.dir: nil}
	for _, name := range w.files {
		dir := path.Dir(name)
		for dir != w.dir && dir != "." && !boundaries[dir] {
			dir = path.Dir(dir)
		}
		byDir[dir] = append(byDir[dir], name)
	}
	var units []*unit.Unit
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		u := w.named(kpt.Package(w.revision, byDir[dir]), dir, "another folder declares the same object")
		if dir == w.dir {
			u.FoundBy = remaining
			w.announceSplit(u)
		}
		units = append(units, u)
	}
	return units
}

func (w *whole) announceSplit(u *unit.Unit) {
	if w.repeated == nil {
		return
	}
	u.Declaration = "split"
	u.Then(func(result *unit.Rendered) {
		result.Findings = append(result.Findings, plan.Finding{
			Rule: ruleid.UndeclaredUnit, Severity: plan.Info, Position: w.repeated.Position,
			Message: "Several folders declare the same object, so each of them is planned as a unit of its own.",
		})
	})
}
