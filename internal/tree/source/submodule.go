package source

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// submodule is what one revision knows of a submodule. Its zero value means that there is none.
type submodule struct {
	// commit is what the outer repository records, and checkedOut what the disk holds, if that is read.
	commit, checkedOut string
	readable           bool
}

func (s submodule) isMissing() bool { return s.commit != "" && !s.readable }

// Blindspots returns, in order, the places under the paths that changed and cannot be read, such as a submodule
// that is not checked out. MayList holds the name of each. Changes names those elsewhere.
func (p *Pair) Blindspots() []plan.Gap {
	return slices.DeleteFunc(slices.Clone(p.blindspots), func(spot plan.Gap) bool { return !p.overlapsPaths(spot.MayList[0]) })
}

func (p *Pair) overlapsPaths(name string) bool {
	return slices.ContainsFunc(slices.Concat(p.Head.Paths, p.Base.Paths), func(root string) bool {
		return Within(name, root) || Within(root, name)
	})
}

// compareSubmodules finds the blind spots, and empties on both sides what one side cannot read.
func (p *Pair) compareSubmodules(base, head map[string]submodule) {
	names := slices.Concat(slices.Collect(maps.Keys(base)), slices.Collect(maps.Keys(head)))
	slices.Sort(names)
	emptied := map[string]bool{}
	for _, name := range slices.Compact(names) {
		reason, remedy := submoduleObstacle(base[name], head[name])
		if reason == "" {
			continue
		}
		emptied[name] = true
		if base[name].commit != head[name].commit {
			p.blindspots = append(p.blindspots, plan.Gap{Position: plan.InFile(p.Head.Display(name)), Reason: reason, Remedy: remedy, MayList: []string{name}})
		}
	}
	p.Base.emptied, p.Head.emptied = emptied, emptied
}

// submoduleObstacle says why a submodule cannot be compared, or nothing if it can.
func submoduleObstacle(base, head submodule) (reason, remedy string) {
	const (
		update = "Run git submodule update --init --recursive, or set submodules: recursive in actions/checkout."
		deepen = "Fetch that commit in the submodule, or set fetch-depth: 0 in actions/checkout."
	)
	from, to := history.Short(base.commit), history.Short(head.commit)
	isBehind := head.checkedOut != "" && head.checkedOut != head.commit
	switch {
	case base.isMissing() && head.commit == "":
		return "the submodule was removed or moved, and this clone lacks what it held at " + from,
			"Plan in a clone that had the submodule checked out at the base."
	case head.isMissing() && base.commit == "":
		return "the submodule was added or moved here, and this clone lacks what it holds at " + to, update
	case head.isMissing():
		return fmt.Sprintf("the submodule went from %s to %s, which is not checked out", from, to), update
	case base.isMissing():
		return fmt.Sprintf("the submodule went from %s to %s, and this clone lacks the former", from, to), deepen
	case isBehind && base.commit != head.commit:
		return fmt.Sprintf("the submodule is recorded at %s, but %s is checked out", to, history.Short(head.checkedOut)),
			"Run git submodule update, or stage the submodule as it is."
	}
	return "", ""
}

// addSubmodule adds a submodule's files from whichever repository has its commit.
func (g *gitStore) addSubmodule(parent *repository, name string, link gitEntry) {
	g.add(name, folder)
	g.folders[name] = nil
	g.submodules[name] = submodule{commit: link.id}
	for _, r := range parent.mayHold(link.name) {
		entries, err := r.listRevision(link.id)
		if err != nil {
			continue
		}
		g.submodules[name] = submodule{commit: link.id, readable: true}
		for _, entry := range entries {
			g.addEntry(r, name, entry)
		}
		return
	}
}

// mayHold returns the repositories that may have a submodule's objects: its checkout, and those that
// Git keeps for submodules, which stay when one is moved or removed.
func (r *repository) mayHold(name string) []*repository {
	var found []*repository
	checkout := r.checkedOut(name)
	if checkout != nil {
		found = append(found, checkout)
	}
	modules, err := r.run("rev-parse", "--git-path", "modules")
	if err != nil {
		return found
	}
	modules = strings.TrimSuffix(modules, "\n")
	if !filepath.IsAbs(modules) {
		modules = filepath.Join(r.dir, modules)
	}
	// The function returns no error, and the folder need not exist.
	_ = filepath.WalkDir(modules, func(dir string, _ fs.DirEntry, _ error) error {
		head, _ := os.Stat(filepath.Join(dir, "HEAD"))
		if head == nil {
			return nil
		}
		found = append(found, r.adopt(&repository{dir: r.dir, gitDir: dir}))
		return fs.SkipDir
	})
	return found
}

// checkedOut returns the repository at a name in the work tree, or nil.
func (r *repository) checkedOut(name string) *repository {
	dir := filepath.Join(r.dir, filepath.FromSlash(name))
	// A link that has taken a submodule's place may lead anywhere.
	if !isRepository(dir) || followLinks(dir) != dir {
		return nil
	}
	return r.adopt(&repository{dir: dir})
}

func (r *repository) adopt(submodule *repository) *repository {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	submodule.ctx, submodule.submodule = r.ctx, true
	r.submodules = append(r.submodules, submodule)
	return submodule
}
