package main

import (
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// subject is one fact about one field.
type subject struct {
	Resource, Path string
	Fact           releases.Fact
}

// statements are what one release says. A fact that has no values is yes or no. A subject that is
// left out was not looked at.
type statements map[subject]string

const yes, no = "yes", ""

func answer(holds bool) string {
	if holds {
		return yes
	}
	return no
}

// history is what one provider says in each of some releases.
type history struct {
	releases []releases.Release
	values   map[subject][]string
}

func (h history) at(s subject, index int) string {
	if h.values[s] == nil {
		return no
	}
	return h.values[s][index]
}

func (h history) set(s subject, index int, value string) {
	if h.at(s, index) == value {
		return
	}
	if h.values[s] == nil {
		h.values[s] = make([]string, len(h.releases))
	}
	h.values[s][index] = value
}

func (h history) clone() history {
	copied := history{h.releases, map[subject][]string{}}
	for s, values := range h.values {
		copied.values[s] = slices.Clone(values)
	}
	return copied
}

// changesBetween reports whether anything that a run can show differs within a stretch of releases.
func (h history) changesBetween(first, last releases.Release, shown statements) bool {
	from, to := slices.Index(h.releases, first), slices.Index(h.releases, last)
	for s, values := range h.values {
		_, isShown := shown[s]
		differs := func(value string) bool { return value != values[from] }
		if (isShown || s.Fact == releases.Exists) && slices.ContainsFunc(values[from:to+1], differs) {
			return true
		}
	}
	return false
}

// correctedBy puts what the real providers said in place of what their source seems to say. A release
// that was not run takes the corrections of the nearest that was, wherever their sources agree.
func (h history) correctedBy(seen map[releases.Release]statements) history {
	corrected, reported := h.clone(), map[subject]bool{}
	ran := slices.Sorted(maps.Keys(seen))
	for index, release := range h.releases {
		witness := nearestOf(ran, release)
		witnessIndex := slices.Index(h.releases, witness)
		for s, value := range seen[witness] {
			read := h.at(s, witnessIndex)
			if read == value || read != h.at(s, index) {
				continue
			}
			corrected.set(s, index, value)
			if !reported[s] {
				reported[s] = true
				log.Printf("%s: %s %s %s is %q, and reads as %q in the source", witness, s.Resource, s.Path, s.Fact, value, read)
			}
		}
	}
	return corrected
}

// nearestOf returns the last candidate that is not later than a release, unless only a later one is of its major.
func nearestOf(candidates []releases.Release, release releases.Release) releases.Release {
	next, found := slices.BinarySearch(candidates, release)
	if found || next == 0 {
		return candidates[next]
	}
	if next < len(candidates) && candidates[next-1].Major() != release.Major() {
		return candidates[next]
	}
	return candidates[next-1]
}

// following takes over the corrections to another provider, wherever the two sources agree.
func (h history) following(read, corrected history) history {
	result := h.clone()
	for s, values := range corrected.values {
		for index, value := range values {
			if h.at(s, index) == read.at(s, index) {
				result.set(s, index, value)
			}
		}
	}
	return result
}

// search runs as few real providers as it takes to find the release in which each change comes.
type search struct {
	source  history
	observe func(releases.Release) (statements, error)
	seen    map[releases.Release]statements
}

// byHalves runs both ends of a stretch, and looks into its halves if they differ. The source tells
// of a change that was undone in between.
func (s *search) byHalves(stretch []releases.Release) error {
	first, last := stretch[0], stretch[len(stretch)-1]
	for _, end := range []releases.Release{first, last} {
		if s.seen[end] != nil {
			continue
		}
		said, err := s.observe(end)
		if err != nil {
			return err
		}
		maps.DeleteFunc(said, isMisleading)
		s.seen[end] = said
	}
	isSteady := maps.Equal(s.seen[first], s.seen[last]) && !s.source.changesBetween(first, last, s.seen[first])
	if len(stretch) <= 2 || isSteady {
		return nil
	}
	middle := len(stretch) / 2
	if err := s.byHalves(stretch[:middle+1]); err != nil {
		return err
	}
	return s.byHalves(stretch[middle:])
}

func joinPath(parent, name string) string { return strings.TrimPrefix(parent+"."+name, ".") }
