package terraform

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Whether the release has each argument and block that is written.

// checkNames finds the arguments and blocks that the release lacks, or takes only in another form.
func (i *instance) checkNames(written reading) (lacked []string) {
	for _, path := range slices.Sorted(maps.Keys(i.text.Written)) {
		source := jsontree.WithoutIndexes(path)
		n := name{instance: i, path: i.spelled(path), source: source, row: editionOf(i.release).Row(i.profile.Kind, source)}
		if isWithinAny(n.path, lacked) || fieldtables.IsTerraforms(source) {
			continue
		}
		refusal, isRefused := n.check(i.text.Written[path], written)
		if !isRefused {
			continue
		}
		lacked = append(lacked, n.path)
		if refusal.Message != "" {
			i.refuse(refusal)
		}
	}
	return lacked
}

func isWithinAny(path string, blocks []string) bool {
	return slices.ContainsFunc(blocks, func(block string) bool { return jsontree.Within(path, block) })
}

// mayAccept reports whether the release in use may take an attribute that the one which is planned for lacks.
func (i *instance) mayAccept(text *tfconfig.Resource, path string) bool {
	if text == nil {
		return true
	}
	n := name{row: editionOf(text.Release).Row(i.profile.Kind, jsontree.WithoutIndexes(path))}
	return text.Release.MayBeNewer || text.Release.IsOlder() || slices.ContainsFunc(text.Release.Allowed, n.isSettable)
}

// spelled drops the index of each single block from a path, as findings do.
func (i *instance) spelled(path string) string {
	_, field := resolve(i.profile.Root, stepsOf(path))
	return field
}

// name is one argument or block as it is written. path has indexes, and source has none.
type name struct {
	*instance
	path, source string
	row          releases.Row
}

func (n name) isSettable(release releases.Release) bool {
	return n.row.Holds(releases.Exists, release) && !n.row.Holds(releases.Output, release)
}

// check returns a refusal with no message for a name that only a release later than the table can have.
func (n name) check(form tfconfig.Form, written reading) (refusal fieldtables.Refusal, isRefused bool) {
	edition := editionOf(n.release)
	if !n.isSettable(edition.Release) {
		return n.lacked(), true
	}
	isListed := func(release releases.Release) bool { return n.row.Holds(releases.Argument, release) }
	if form != tfconfig.AsArgument || isListed(edition.Release) || written.mistyped[n.path] != nil || !n.holdsBlocks() {
		return refusal, false
	}
	refusal = fieldtables.Refusal{Field: n.path, Remedy: "Write it as blocks, or as a dynamic block.",
		Message: fmt.Sprintf("%s is written as an argument, and %s takes it only as blocks", n.path, n.provider())}
	if others := releases.Describe(releases.Known(), isListed); others != "" {
		refusal.Message += "; " + others + " take both"
	}
	refusal.Doubtful = slices.ContainsFunc(n.release.Allowed, isListed)
	return refusal, true
}

func (n name) provider() string { return n.release.Provider + " " + n.release.Release.String() }

func (n name) holdsBlocks() bool {
	f := n.profile.Root.FindSource(n.source)
	return f != nil && f.Fields != nil
}

// lacked says who has a name that the release does not. It is in doubt if that may be the release in use after all.
func (n name) lacked() fieldtables.Refusal {
	refusal := fieldtables.Refusal{Field: n.path, Message: n.path + " is not an argument of " + n.provider(), Remedy: "Remove it."}
	planned := editionOf(n.release).Release
	others := releases.Describe(releases.Known(), n.isSettable)
	inBeta := fieldtables.Edition{Provider: releases.Beta}.Row(n.profile.Kind, n.source)
	next := slices.IndexFunc(releases.Known(), func(r releases.Release) bool { return r > planned && n.isSettable(r) })
	switch {
	case others != "":
		refusal.Message += "; it is in " + others
		refusal.Doubtful = slices.ContainsFunc(n.release.Allowed, n.isSettable)
		refusal.Remedy = "Remove it. The provider's upgrade guide says what takes its place."
		if next >= 0 {
			refusal.Remedy = "Raise the provider to " + releases.Known()[next].Short() + ", or remove it."
		} else if successor := successorOf(n.source); successor != "" {
			refusal.Remedy = "Write " + successor + " in its place."
		}
	case n.row.Holds(releases.Output, planned):
		refusal.Message = n.path + " is set by the provider, and cannot be given"
		refusal.Fix = &plan.Fix{Remove: true}
	case inBeta.Holds(releases.Exists, planned):
		refusal.Message += "; it is only in google-beta"
		refusal.Remedy, refusal.Doubtful = "Set provider = google-beta on the resource, or remove it.", n.release.MayBeNewer
	case successorOf(n.source) != "":
		refusal.Remedy, refusal.Doubtful = "Write "+successorOf(n.source)+" in its place.", n.release.MayBeOlder
	default:
		return n.unheardOf(refusal)
	}
	return refusal
}

// unheardOf covers a name that no known release has. A later one may, unless it looks like a slip.
func (n name) unheardOf(refusal fieldtables.Refusal) fieldtables.Refusal {
	parent, key := jsontree.Split(n.source)
	var siblings []string
	for f := range n.profile.Root.All {
		if fieldParent, _ := jsontree.Split(f.Source); fieldParent == parent && !f.Is(fieldengine.Output) {
			siblings = append(siblings, f.Key)
		}
	}
	closest := hint.Closest(key, siblings)
	if closest != "" {
		refusal.Remedy = "Did you mean " + closest + "?"
	}
	if meant := hint.Respelled(key, siblings); meant != "" && meant != key {
		refusal.Remedy, refusal.Fix = "Write "+meant+".", &plan.Fix{Rename: meant}
		return refusal
	}
	if !n.release.MayBeNewer {
		return refusal
	}
	refusal.Doubtful, refusal.Message = true, ""
	if closest != "" {
		refusal.Message = n.path + " is not an attribute of the provider up to release " + releases.Newest().Short()
	}
	return refusal
}
