package unit

import (
	"path"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Comparison is the two revisions that a run compares.
type Comparison struct {
	*source.Pair
	// Before is nil where there is no base.
	Before, After *Revision
	// Interests are the kinds of object that are read.
	Interests *krm.Interests
	// Remote holds the modules, charts and bases that lie in other places.
	Remote *fetch.Cache
	// WorkTree is the files on disk, which hold what tools install and no revision does.
	WorkTree *source.Tree
	// Also is what even a narrow reading takes in.
	Also Reach

	// isScanned means that another comparison has read these files already.
	isScanned              bool
	filesOnce, changesOnce sync.Once
	files                  *krm.Files
	// changedOrAbove holds the changed files and the folders that hold them.
	changedOrAbove map[string]bool
}

// Reach is what a narrow reading takes in besides what the change touches.
type Reach struct {
	// Units means every unit that may hold a cluster or a pool.
	Units bool
	// Sharing are quotas, whose pools are read.
	Sharing []plan.Quota
	// Clusters are names. Any loose file that may declare a cluster of such a name, or one of its pools, is read.
	Clusters []string
}

// Compare walks the paths at both revisions. The configs are those of the base and the head.
func Compare(pair *source.Pair, before, after *config.Config, interests *krm.Interests) *Comparison {
	c := &Comparison{Pair: pair, Interests: interests, WorkTree: pair.Head}
	c.After = &Revision{Tree: pair.Head, Comparison: c, Config: after}
	if pair.Base != nil {
		c.Before = &Revision{Tree: pair.Base, Comparison: c, Config: before, IsBase: true}
	}
	parallel.Each(c.Revisions(), func(_ int, r *Revision) {
		for _, root := range r.Paths {
			if !r.Config.Excludes(root) {
				r.Listing = append(r.Listing, r.Files(root, r.Config.Excludes)...)
			}
		}
	})
	return c
}

// Asking returns the same comparison for more kinds, which are looked for in the files that have one of some marks.
// It has found no unit yet.
func (c *Comparison) Asking(kinds []*krm.Interest, marks ...*krm.Interest) *Comparison {
	wider := &Comparison{Pair: c.Pair, Interests: c.Interests.Asking(kinds, marks...), Remote: c.Remote, WorkTree: c.WorkTree, isScanned: true}
	wider.files = c.reader().Asking(wider.Interests, c.After.Listing)
	again := func(r *Revision) *Revision {
		if r == nil {
			return nil
		}
		return &Revision{Tree: r.Tree, Comparison: wider, IsBase: r.IsBase, Config: r.Config, Listing: r.Listing}
	}
	wider.Before, wider.After = again(c.Before), again(c.After)
	return wider
}

// Label returns the name by which the user knows a file or folder. It is the same at both revisions.
func (c *Comparison) Label(name string) string { return c.Head.Display(name) }

// Revisions returns the head, and then the base if there is one.
func (c *Comparison) Revisions() []*Revision {
	if c.Before == nil {
		return []*Revision{c.After}
	}
	return []*Revision{c.After, c.Before}
}

// Budget returns what counts the run's memory.
func (c *Comparison) Budget() *krm.Budget { return c.reader().Budget }

func (c *Comparison) reader() *krm.Files {
	c.filesOnce.Do(func() {
		if c.files == nil {
			c.files = krm.NewFiles(c.Pair, c.Interests, krm.NewBudget(c.Context()), c.After.Listing...)
		}
	})
	return c.files
}

// Mentions returns what a file names at either revision.
func (c *Comparison) Mentions(name string) krm.Mentions {
	found := c.After.File(name).Mentions
	if c.Touches(name) {
		found |= c.Before.File(name).Mentions
	}
	return found
}

// IsAsked reports whether a name lies within the paths that the user gave.
func (c *Comparison) IsAsked(name string) bool {
	return slices.ContainsFunc(c.Head.Paths, func(root string) bool { return source.Within(name, root) })
}

// Touches reports whether the change edits a file, or a file in a folder.
func (c *Comparison) Touches(name string) bool {
	if c.Before == nil {
		return false
	}
	c.changesOnce.Do(func() {
		c.changedOrAbove = map[string]bool{}
		for _, changed := range c.Changes() {
			for ; !c.changedOrAbove[changed]; changed = path.Dir(changed) {
				c.changedOrAbove[changed] = true
			}
		}
	})
	return c.changedOrAbove[name] || !c.IsAsked(name) && c.Changed(name)
}

// Touched returns those of the names that the change edits.
func (c *Comparison) Touched(names []string) []string {
	var touched []string
	for _, name := range names {
		if c.Touches(name) {
			touched = append(touched, name)
		}
	}
	return touched
}

// Differs reports whether a unit may deploy other things at head than at the base. Either may be nil.
func (c *Comparison) Differs(before, after *Unit) bool {
	return c.SurelyDiffers(before, after) || c.mayRead(before) || c.mayRead(after)
}

// SurelyDiffers is Differs by what is known of two units before they are rendered.
func (c *Comparison) SurelyDiffers(before, after *Unit) bool {
	if before == nil || after == nil {
		return true
	}
	sameInputs := slices.Equal(before.Inputs, after.Inputs)
	return !sameInputs || !jsontree.Equal(before.Declaration, after.Declaration) || slices.ContainsFunc(after.Inputs, c.Touches)
}

func (c *Comparison) mayRead(u *Unit) bool {
	return u.MayRead != nil && slices.ContainsFunc(c.Changes(), u.MayRead)
}
