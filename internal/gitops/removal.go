package gitops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// dropStrandedRoots drops the roots whose files a sync applies at the other revision. They have left that
// sync or are yet to join it, and nothing applies them meanwhile.
func dropStrandedRoots(base, head *forest) {
	stranded := map[*tree]bool{}
	for own, other := range map[*forest]*forest{base: head, head: base} {
		for _, t := range own.trees {
			anchor := t.holder.Anchor
			isRootThere := slices.ContainsFunc(other.trees, func(theirs *tree) bool { return theirs.holder.Anchor == anchor })
			isAppliedThere := slices.ContainsFunc(other.trees, func(theirs *tree) bool { return theirs.reads[anchor] })
			stranded[t] = isAppliedThere && !isRootThere && !t.appliesItself()
		}
	}
	for _, f := range []*forest{base, head} {
		f.trees = slices.DeleteFunc(f.trees, func(t *tree) bool { return stranded[t] })
	}
}

// revisions holds the syncs of both forests by key.
type revisions struct {
	base, head    *forest
	before, after map[string]*node
}

// reconcile settles each sync that the two revisions do not hold alike. Parents come before their children.
func reconcile(base, head *forest) {
	both := revisions{base, head, map[string]*node{}, map[string]*node{}}
	for n := range base.all() {
		both.before[n.key] = n
	}
	for n := range head.all() {
		both.after[n.key] = n
	}
	for _, n := range slices.Collect(head.all()) {
		if old := both.before[n.key]; old != nil {
			both.compare(old, n)
		} else if why := unseenIn(base, both.before, n); why != nil {
			both.before[n.key] = standIn(base, n, why)
		}
	}
	for _, n := range slices.Collect(base.all()) {
		if both.after[n.key] != nil {
			continue
		}
		if why := unseenIn(head, both.after, n); why != nil {
			both.after[n.key] = standIn(head, n, why)
		} else {
			both.remove(n)
		}
	}
}

func (both revisions) compare(old, n *node) {
	switch {
	case old.asWritten && !n.asWritten:
		old.hide(&unit.Rendered{Broken: old.applying().Broken})
	case n.asWritten && !old.asWritten:
		n.hide(&unit.Rendered{Broken: n.applying().Broken})
	case n.Since != nil:
		n.Since(old.Sync, old.object)
	}
}

// applying returns the rendering of what applies the node.
func (n *node) applying() *unit.Rendered {
	if n.parent == nil {
		return n.tree.holder.Result()
	}
	return n.parent.result()
}

// hide replaces what a node deploys with the reason why that is not known.
func (n *node) hide(why *unit.Rendered) {
	hidden := &unit.Unit{Dir: n.Dir, Format: n.Format, AppliedBy: n.AppliedBy, DeclaredIn: n.DeclaredIn, Inputs: n.Inputs, Hints: n.Hints}
	hidden.Render = func() *unit.Rendered { return why }
	n.Sync, n.twin = &Sync{Unit: hidden}, nil
}

// unseenIn says why a forest may hold a sync of the other revision without showing it, or returns nil.
func unseenIn(f *forest, known map[string]*node, n *node) *unit.Rendered {
	r, file := f.revision, n.object.File()
	if _, err := r.File(file).Objects(); err != nil && !helm.IsTemplate(r, file) && r.Comparison.Touches(file) {
		return &unit.Rendered{Broken: r.CannotRead(file, err)}
	}
	var applying *unit.Rendered
	if n.parent != nil && known[n.parent.key] != nil {
		applying = known[n.parent.key].result()
	} else if holder := f.counterpart(n.tree.holder); n.parent == nil && holder != nil {
		applying = holder.Result()
	} else {
		return nil
	}
	if applying.Broken != nil {
		return &unit.Rendered{Broken: applying.Broken}
	}
	if hiding := applying.Hiding(n.applying()); hiding != nil {
		return &unit.Rendered{Skipped: []plan.Gap{*hiding}}
	}
	return nil
}

// standIn adds to a forest a sync that it may hold unseen.
func standIn(f *forest, other *node, why *unit.Rendered) *node {
	n := &node{Sync: other.Sync, revision: f.revision, object: other.object, key: other.key, changedAbove: other.changedAbove}
	n.hide(why)
	f.adopt(n, other.tree.holder)
	return n
}

func (f *forest) adopt(n *node, holder *unit.Unit) {
	n.tree = &tree{holder: holder, nodes: []*node{n}}
	f.trees = append(f.trees, n.tree)
}

// remove decides what becomes of a sync that has left the repository. What applied it must prune it first.
func (both revisions) remove(n *node) {
	parent := both.parentAtHead(n)
	if parent != nil && parent.holds(krm.Syncs) {
		// The parent itself lingers, and still applies this one.
		if o := krm.Index(parent.result().Objects)[n.object.Identity()]; o != nil && both.linger(n, o, parent) {
			return
		}
	}
	removal := both.pruner(n, parent).Removes(n.object)
	if removal.Kept != nil {
		why := about(n.object, *removal.Kept)
		if !both.linger(n, n.object, parent) {
			n.WhenGone = unit.KeepsAll(why)
			return
		}
		warnOfLingering(both.after[n.key], why)
	} else if removal.Delayed != nil {
		n.WhenGone = HeldBack(cmp.Or[unit.Applier](n.WhenGone, n.Applier, marks.Any{}), new(about(n.object, *removal.Delayed)))
	}
}

func (both revisions) parentAtHead(n *node) *node {
	if n.parent == nil {
		return nil
	}
	return both.after[n.parent.key]
}

// pruner returns the applier that decides on a sync object which has left.
func (both revisions) pruner(n, parentAtHead *node) unit.Applier {
	var unknown unit.Applier = marks.Any{}
	switch {
	case parentAtHead != nil:
		return cmp.Or(parentAtHead.Applier, unknown)
	case n.parent != nil:
		return cmp.Or(n.parent.WhenGone, n.parent.Applier, unknown)
	case both.head.counterpart(n.tree.holder) == nil:
		return cmp.Or(n.tree.holder.WhenGone, n.tree.holder.Applier, unknown)
	}
	return cmp.Or(n.tree.holder.Applier, unknown)
}

// about turns a cause that spares a sync object into one that spares what it applies.
func about(o *krm.Object, cause unit.Cause) unit.Cause {
	if cause.Field != "" {
		cause.Field, cause.Position = "", o.Locate(cause.Field)
	}
	cause.Says = fmt.Sprintf("%s (here the %s %s, which applies it)", cause.Says, o.Kind, o.Name)
	return cause
}

// linger follows at head a sync that stays in its cluster, and reports whether it still finds its files.
func (both revisions) linger(old *node, o *krm.Object, parent *node) bool {
	t := &tree{holder: old.tree.holder, reads: map[string]bool{}}
	if parent != nil {
		t.nodes = slices.Clone(parent.tree.nodes)
	}
	n, _ := both.head.follow(t, pending{object: o, parent: parent}, true)
	if n == nil || n.lacksFolder || n.Result().Broken != nil {
		return false
	}
	n.key, n.changedAbove = old.key, old.changedAbove
	both.head.adopt(n, old.tree.holder)
	both.after[n.key] = n
	return true
}

func warnOfLingering(n *node, why unit.Cause) {
	o := n.object
	n.Amend(func(result *unit.Rendered) {
		if result.HoldsGKE() {
			result.Findings = append(result.Findings, plan.Finding{
				Rule: ruleid.LingeringSync, Severity: plan.Warning, Position: o.Position,
				Message: fmt.Sprintf("The %s %s is removed, but %s. So it stays in its cluster, and goes on applying what it did.", o.Kind, o.Name, why.Says),
			})
		}
	})
}
