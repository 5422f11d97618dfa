package gitops

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// node is one sync object at one revision.
type node struct {
	*Sync
	revision *unit.Revision
	object   *krm.Object
	tree     *tree
	// parent is nil for a root.
	parent *node
	// key pairs it with itself at the other revision.
	key   string
	notes map[string]plan.Gap
	// unfollowed holds the settings, its own and those above it, whose effect is not planned.
	unfollowed settings.Gaps
	// changedAbove holds the changed files that may have made its object what it is.
	changedAbove []string
	// asWritten means that what applies it could not be rendered, so that it is taken as its file has it.
	asWritten bool
	// lacksFolder means that its path does not exist.
	lacksFolder bool
	// heldBack is why the edits to its files wait, or nil.
	heldBack *unit.Cause
	// twin is the same sync at head, whose rendering serves both revisions, or nil.
	twin *unit.Unit
}

// tree is a sync that no other applies, with those below it.
type tree struct {
	// holder is the package or the file in which the root was found.
	holder *unit.Unit
	nodes  []*node
	// reads holds the inputs of all its nodes.
	reads map[string]bool
}

// appliesItself reports whether the root is among what the tree applies, as after flux bootstrap. Then all
// that its cluster gets from Git is in the tree.
func (t *tree) appliesItself() bool { return t.reads[t.holder.Anchor] }

func (n *node) result() *unit.Rendered {
	if n.twin != nil {
		return n.twin.Result()
	}
	return n.Result()
}

func (n *node) holds(wanted krm.Mentions) bool { return n.revision.Holds(n.Unit).Any(wanted) }

func (n *node) depth() int {
	if n.parent == nil {
		return 0
	}
	return n.parent.depth() + 1
}

// repeats reports whether an object is the node's own or that of one above it.
func (n *node) repeats(o *krm.Object) bool {
	return n != nil && (n.object.Identity() == o.Identity() || n.parent.repeats(o))
}

// published returns the node as the pipeline sees it.
func (n *node) published() *unit.Unit {
	u, o := n.Unit, n.object
	u.Key, u.Rank, u.Qualifier = n.key, unit.Sync, o.Name
	u.Name = o.Kind + " " + o.Name
	if u.Dir != "" {
		u.Name = n.revision.Label(u.Dir)
	}
	if strings.Contains(n.key, " ") { // other clusters have a sync of the same name
		u.Qualifier += " in " + n.revision.Label(path.Dir(n.tree.holder.Anchor))
	}
	if n.tree.appliesItself() {
		u.Cluster = n.tree.holder.Anchor
	}
	u.Dir, u.Destination = cmp.Or(u.Dir, path.Dir(o.File())), n.destination()
	u.FoundBy = fmt.Sprintf("%s in %s:%d deploys it", o.ID(), o.Position.File, o.Position.Line)
	u.AppliedBy = fmt.Sprintf("%s (%s)", u.AppliedBy, o.ID())
	u.DeclaredIn = append(u.DeclaredIn, n.changedAbove...)
	if len(n.unfollowed.Always)+len(n.unfollowed.IfEdited) > 0 {
		u.Then(func(result *unit.Rendered) {
			result.AddRemarks(&unit.Rendered{Skipped: n.unfollowed.Always, Assumed: n.unfollowed.IfEdited})
		})
	}
	if u.Applier != nil {
		u.Applier = HeldBack(u.Applier, n.heldBack)
	}
	return u
}

// destination is the sync's own, or else the cluster that the sync object itself is applied to.
func (n *node) destination() unit.Destination {
	if n.Destination.Evidence != "" {
		return n.Destination
	}
	inherited, dir := unit.Destination{}, path.Dir(cmp.Or(n.tree.holder.Anchor, n.object.File()))
	if n.parent != nil {
		inherited, dir = n.parent.destination(), path.Dir(n.object.File())
	}
	if inherited.Evidence != "" {
		return inherited
	}
	inherited.Folders = slices.Concat([]string{dir}, inherited.Folders)
	if _, below, isInClusters := strings.Cut("/"+dir, "/clusters/"); isInClusters {
		inherited.Names, inherited.Evidence = strings.Split(below, "/"), "its sync is in "+n.revision.Label(dir)
		slices.Reverse(inherited.Names)
	}
	return inherited
}

// assignKeys gives each sync the shortest key that no other has at either revision, so that a sync keeps
// its key when its folder or its parent changes.
func assignKeys(forests ...*forest) {
	additions := []func(*node) string{
		func(n *node) string { return n.object.ID() },
		func(n *node) string { return " " + path.Dir(n.tree.holder.Anchor) },
		func(n *node) string { return " " + cmp.Or(n.parent, n).object.ID() },
		func(n *node) string { return " " + n.object.File() },
		func(n *node) string { return fmt.Sprint(" ", n.tree.holder.Key, slices.Index(n.tree.nodes, n)) },
	}
	for i, addition := range additions {
		ambiguous := map[string]bool{}
		for _, f := range forests {
			seen := map[string]bool{}
			for n := range f.all() {
				ambiguous[n.key] = ambiguous[n.key] || seen[n.key]
				seen[n.key] = true
			}
		}
		for _, f := range forests {
			for n := range f.all() {
				if i == 0 || ambiguous[n.key] {
					n.key += addition(n)
				}
			}
		}
	}
}
