package gitops

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// The limits on one revision's syncs.
const (
	maxDepth = 20
	maxSyncs = 20_000
)

// forest is the syncs of one revision.
type forest struct {
	revision *unit.Revision
	tools    []Tool
	trees    []*tree
	// holders are the packages and files that mention a sync object.
	holders []*unit.Unit
	// head is the forest whose renderings the base can share, or nil.
	head *forest
	byID map[string][]*node
	size int
}

// newForest finds the roots. Any sync object may be one, until a tree turns out to read its file.
func newForest(r *unit.Revision, tools []Tool, head *forest) *forest {
	f := &forest{revision: r, tools: tools, head: head, byID: map[string][]*node{}}
	f.holders = holdersOf(r, krm.Syncs)
	read := map[string]bool{}
	for _, holder := range f.holders {
		if read[holder.Anchor] {
			continue
		}
		objects, asWritten := syncObjects(r, holder, f.renderHolder(holder))
		for _, o := range objects {
			t := &tree{holder: holder, reads: map[string]bool{}}
			f.expand(t, []pending{{object: o, asWritten: asWritten}})
			if len(t.nodes) == 0 {
				continue
			}
			f.trees = slices.DeleteFunc(f.trees, func(earlier *tree) bool { return t.reads[earlier.holder.Anchor] })
			f.trees = append(f.trees, t)
			maps.Copy(read, t.reads)
			if t.appliesItself() {
				break // the holder's other objects are in this tree
			}
		}
	}
	return f
}

func (f *forest) all() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, t := range f.trees {
			for _, n := range t.nodes {
				if !yield(n) {
					return
				}
			}
		}
	}
}

type holdersKey krm.Mentions

// holdersOf returns the packages and the loose files that may hold objects of some kinds, the likeliest roots first.
func holdersOf(r *unit.Revision, wanted krm.Mentions) []*unit.Unit {
	return unit.Memo(r, holdersKey(wanted), func() []*unit.Unit {
		var holders []*unit.Unit
		for _, u := range r.Found {
			if u.Anchor != "" && !r.GivesWay(u) && r.Holds(u).Any(wanted) {
				holders = append(holders, u)
			}
		}
		for _, name := range r.Manifests() {
			if !r.File(name).Mentions.Any(wanted) || r.IsStream(name) {
				continue
			}
			if _, taken := r.TakenBy(name); !taken && !helm.IsTemplate(r, name) {
				loose := kpt.Manifests(r, []string{name})
				loose.Anchor, loose.Key = name, name
				holders = append(holders, loose)
			}
		}
		distance := func(u *unit.Unit) int {
			if path.Base(path.Dir(u.Anchor)) == "flux-system" {
				return -1
			}
			return strings.Count(u.Anchor, "/")
		}
		slices.SortStableFunc(holders, func(a, b *unit.Unit) int { return distance(a) - distance(b) })
		return holders
	})
}

// counterpart returns the forest's form of another revision's holder, or nil.
func (f *forest) counterpart(holder *unit.Unit) *unit.Unit {
	for _, own := range f.holders {
		if own.Anchor == holder.Anchor && own.Key == holder.Key {
			return own
		}
	}
	return nil
}

func (f *forest) renderHolder(holder *unit.Unit) *unit.Rendered {
	if f.head != nil {
		if same := f.head.counterpart(holder); !f.revision.Comparison.Differs(holder, same) {
			return same.Result()
		}
	}
	return holder.Result()
}

// syncObjects returns what a unit rendered. If it could not, the files as written are the next best thing.
func syncObjects(r *unit.Revision, u *unit.Unit, result *unit.Rendered) (objects []*krm.Object, asWritten bool) {
	if result.Broken == nil {
		return result.Objects, false
	}
	for _, name := range u.Inputs {
		if krm.IsManifest(name) && r.File(name).Mentions.Any(krm.Syncs) {
			written, _ := r.File(name).Objects()
			objects = append(objects, written...)
		}
	}
	return objects, true
}

// pending is an object that may be a sync.
type pending struct {
	object    *krm.Object
	parent    *node
	asWritten bool
}

// expand adds syncs, and those that they apply, to a tree. One that misses an object, such as a ConfigMap,
// waits for as long as others may yet bring that.
func (f *forest) expand(t *tree, queue []pending) {
	for settle := false; len(queue) > 0; {
		var added []*node
		var waiting []pending
		for _, next := range queue {
			n, missed := f.follow(t, next, settle)
			if missed && !settle {
				waiting = append(waiting, next)
			} else if n != nil {
				added = append(added, f.add(n))
			}
		}
		settle, queue = len(added) == 0, waiting
		children := parallel.Map(added, (*node).children)
		queue = append(queue, slices.Concat(children...)...)
	}
}

func (f *forest) follow(t *tree, next pending, settle bool) (n *node, missed bool) {
	o := next.object
	isCopy := func(other *node) bool { return other.tree == t && other.object.Same(o) }
	if o.Matters() || next.parent.repeats(o) || slices.ContainsFunc(f.byID[o.ID()], isCopy) {
		return nil, false
	}
	n = &node{revision: f.revision, object: o, tree: t, parent: next.parent, asWritten: next.asWritten}
	scope := &Scope{Revision: f.revision, node: n, searchesAll: settle && !t.appliesItself()}
	for _, tool := range f.tools {
		if n.Sync = tool(scope, o); n.Sync != nil {
			break
		}
	}
	if n.Sync == nil || n.Dir != "" && f.revision.Config.Excludes(n.Dir) {
		return nil, false
	}
	if n.depth() > maxDepth || f.size > maxSyncs {
		reason := fmt.Sprintf("the syncs pass the limit of %d levels or %d in all", maxDepth, maxSyncs)
		n.Unit = unit.Hidden(plan.Gap{Position: o.Position, Reason: reason, Remedy: "Plan fewer paths at a time.", SuggestsGKE: true})
	}
	scope.inheritUnfollowed()
	n.Declaration = append(scope.declaration, o.Value)
	n.DeclaredIn = append(scope.declaredIn, o.File())
	return n, scope.missed
}

func (f *forest) add(n *node) *node {
	c, id := f.revision.Comparison, n.object.ID()
	n.changedAbove = append(n.changedAbove, n.above()...)
	if f.head != nil {
		isTwin := func(other *node) bool {
			return other.object.File() == n.object.File() && !c.Differs(n.Unit, other.Unit)
		}
		if i := slices.IndexFunc(f.head.byID[id], isTwin); i >= 0 {
			n.twin = f.head.byID[id][i].Unit
		}
	}
	f.size++
	f.byID[id], n.tree.nodes = append(f.byID[id], n), append(n.tree.nodes, n)
	for _, name := range n.Inputs {
		n.tree.reads[name] = true
	}
	return n
}

// above returns the changed files among those of what applies the node.
func (n *node) above() []string {
	c := n.revision.Comparison
	if n.parent == nil {
		return c.Touched(n.tree.holder.Inputs)
	}
	return slices.Concat(n.parent.changedAbove, c.Touched(n.parent.DeclaredIn), c.Touched(n.parent.Inputs))
}

func (n *node) children() []pending {
	if !n.holds(krm.Syncs) {
		return nil
	}
	objects, asWritten := syncObjects(n.revision, n.Unit, n.result())
	children := make([]pending, len(objects))
	for i, o := range objects {
		children[i] = pending{o, n, asWritten}
	}
	return children
}
