package unit

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// Take adds a format's units to those found, and notes the files that they read.
func (r *Revision) Take(units []*Unit) {
	if r.taken == nil {
		r.taken = map[string]Rank{}
	}
	r.Found = append(r.Found, units...)
	for _, u := range units {
		for _, name := range u.Inputs {
			r.taken[name] = max(r.taken[name], u.Rank)
		}
	}
}

// TakenBy returns the highest rank of a unit that reads a file. What a sync reads at the other revision
// counts too: a file does not become a unit of its own by leaving one, or before it joins one.
func (r *Revision) TakenBy(name string) (rank Rank, taken bool) {
	rank, taken = r.taken[name]
	if other := r.Other(); other != nil && other.taken[name] >= Sync {
		return max(rank, other.taken[name]), true
	}
	return rank, taken
}

// GivesWay reports whether a more specific statement covers a unit.
func (r *Revision) GivesWay(u *Unit) bool {
	rank, _ := r.TakenBy(u.Anchor)
	return u.Anchor != "" && rank > u.Rank
}

// Note says why no unit reads a file.
type Note struct {
	Reason string
	// Remedy is set where the file may feed GKE all the same, and says what would close the gap.
	Remedy string
	// Findings, if not nil, are reported whether or not the change touches the file.
	Findings func() []plan.Finding
}

// PassOver records that a file is known to deploy nothing. The reason completes "passed over: ".
func (r *Revision) PassOver(name, reason string) { r.Note(name, Note{Reason: reason}) }

// Doubt records that a file may feed GKE. It is a gap if the change touches it and no unit reads it.
func (r *Revision) Doubt(name, reason, remedy string) {
	r.Note(name, Note{Reason: reason, Remedy: remedy})
}

// Note records what a format says of a file.
func (r *Revision) Note(name string, note Note) { r.notes.Store(name, note) }

// NoteOn returns what a format said of a file.
func (r *Revision) NoteOn(name string) (Note, bool) {
	stored, found := r.notes.Load(name)
	note, _ := stored.(Note)
	return note, found
}

// Noted returns, in order, the files of which a format said something.
func (r *Revision) Noted() []string {
	var names []string
	for name := range r.notes.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}
