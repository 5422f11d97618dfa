package unit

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
