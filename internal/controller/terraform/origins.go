package terraform

import (
	"cmp"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// origins finds the line that a person would edit to change a field, which may be in a variable file,
// a module call or a document that the source reads.
type origins struct {
	// now and before are the resource at the two revisions. Either may be nil.
	now, before *tfconfig.Resource
	// whole is the field that stands for the resource itself, and tracesWhole says whether any does.
	whole       string
	tracesWhole bool
	// cause, if set, is the resource whose replacement this one's follows from.
	cause *origins
	// changed reports whether the change edits a file.
	changed func(shown string) bool
}

func (i *instance) origins(lint bool, changed func(shown string) bool) origins {
	o := origins{now: i.text, before: i.oldText, changed: changed}
	switch {
	case i.goesWithCluster():
		o.cause = new(i.cluster.origins(lint, changed))
	case i.Action == plan.Replace && len(i.forcing()) > 0:
		o.whole, o.tracesWhole = i.forcing()[0], true
	case i.Action == plan.Create || i.Action == plan.Delete:
		o.tracesWhole = !lint
	}
	return o
}

// goesWithCluster reports whether a pool is replaced for no other reason than that its cluster is.
func (i *instance) goesWithCluster() bool {
	clusterIsReplaced := i.cluster != nil && i.cluster.Action == plan.Replace
	return clusterIsReplaced && i.Action == plan.Replace && slices.Equal(i.forcing(), []string{"cluster"})
}

func originsIn(text *tfconfig.Resource, field string) []tfconfig.Origin {
	if text == nil || text.Origins == nil {
		return nil
	}
	return text.Origins(field)
}

// of prefers a literal that the base did not have, and then the one that is the value itself.
func (o origins) of(field string) (origin tfconfig.Origin, found bool) {
	if field == "" && o.cause != nil {
		return o.cause.of("")
	}
	if field == "" && !o.tracesWhole {
		return origin, false
	}
	field = cmp.Or(field, o.whole)
	candidates := originsIn(o.now, field)
	if len(candidates) == 0 {
		return origin, false
	}
	i := o.firstEdited(field, candidates)
	// What is wrong with a reference is fixed where it stands, and not at the name of the cluster.
	isReference := field == "cluster" && o.now.Cluster != ""
	if i < 0 && !isReference {
		i = o.firstOfNewResource(candidates)
	}
	if i < 0 && !isReference {
		i = slices.IndexFunc(candidates, func(candidate tfconfig.Origin) bool { return candidate.Verbatim })
	}
	if i < 0 {
		return origin, false
	}
	return candidates[i], true
}

// firstEdited returns the index of the first candidate that the base did not have, or -1.
func (o origins) firstEdited(field string, candidates []tfconfig.Origin) int {
	if o.before == nil {
		return -1
	}
	old := originsIn(o.before, field)
	return slices.IndexFunc(candidates, func(candidate tfconfig.Origin) bool {
		return !slices.ContainsFunc(old, func(other tfconfig.Origin) bool {
			// A base that is a folder shows its files under another path.
			isSameFile := path.Base(other.Position.File) == path.Base(candidate.Position.File)
			return isSameFile && other.Text == candidate.Text
		})
	})
}

// firstOfNewResource returns the index of the first candidate in an edited file, or -1. It serves where a
// block that did not change gains an instance, whose values nothing can be compared with.
func (o origins) firstOfNewResource(candidates []tfconfig.Origin) int {
	isInEditedFile := func(candidate tfconfig.Origin) bool { return o.changed(candidate.Position.File) }
	isEditedValue := func(candidate tfconfig.Origin) bool { return candidate.Verbatim && isInEditedFile(candidate) }
	if o.before != nil || o.changed(o.now.Positions[""].File) || slices.ContainsFunc(candidates, isEditedValue) {
		return -1
	}
	return slices.IndexFunc(candidates, isInEditedFile)
}
