// Package binding works out on which of the declared clusters each rendered workload runs.
package binding

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/workloads"
)

// Source is a unit, a loose file or a Terraform resource that applies objects to a cluster, at one revision.
type Source struct {
	// Key pairs it with itself at the other revision, and Name is shown.
	Key, Name string
	// Path is its folder or its file, and Dir its folder.
	Path, Dir string
	// Configured is the cluster that the config gives it, or "".
	Configured  string
	Destination unit.Destination
	// IsManagement means that it is applied where Config Connector runs.
	IsManagement bool
	// Directs means that it may hold objects which say where they, or others, are applied.
	Directs bool
	// Read renders it, and does so once.
	Read func() Content
}

// GoesWith reports whether two sources say the same of their cluster.
func (s *Source) GoesWith(other *Source) bool {
	own, theirs := s.Destination, other.Destination
	sameDestination := slices.Equal(own.Names, theirs.Names) && own.Server == theirs.Server && slices.Equal(own.Folders, theirs.Folders)
	return sameDestination && s.Configured == other.Configured && s.Dir == other.Dir
}

// Content is what a source applies.
type Content struct {
	Objects []*krm.Object
	// Unread says why it may apply more, or is nil.
	Unread *plan.Gap
}

// Revision is all the sources of one revision.
type Revision struct {
	*unit.Revision
	Sources []*Source
}

// Sources are those of both revisions. One that the change does not touch is the same pointer in both.
type Sources struct{ Base, Head Revision }

// Edited returns the head's sources whose edit may leave a Pod without a node.
func (s *Sources) Edited() []*Source {
	inHead, inBase := map[*Source]bool{}, map[*Source]bool{}
	for _, source := range s.Head.Sources {
		inHead[source] = true
	}
	earlier := map[string]*Source{}
	for _, source := range s.Base.Sources {
		inBase[source] = true
		if !inHead[source] {
			earlier[source.Key] = source
		}
	}
	var pairs [][2]*Source
	for _, source := range s.Head.Sources {
		if !inBase[source] {
			pairs = append(pairs, [2]*Source{earlier[source.Key], source})
		}
	}
	var edited []*Source
	for _, pair := range parallel.Filter(pairs, func(pair [2]*Source) bool { return mayStrand(pair[0], pair[1]) }) {
		edited = append(edited, pair[1])
	}
	return edited
}

// mayStrand takes a nil base for a new source.
func mayStrand(base, head *Source) bool {
	outline := workloads.Outline(head.Read().Objects)
	if outline == workloads.Outline(nil) {
		return false
	}
	return base == nil || !base.GoesWith(head) || outline != workloads.Outline(base.Read().Objects)
}
