package krm

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// Mentions says what a text names. It is found without parsing, and decides what is worth rendering. The low
// bits are roles, and each interest has a bit of its own above them.
type Mentions uint64

// The roles.
const (
	GKE       Mentions = 1 << iota // a cluster or a pool that is planned
	Context                        // what one can depend on, such as a Namespace or a network
	Syncs                          // an object that has some tool deploy others
	Data                           // what gives values to a sync
	Workloads                      // what runs on the nodes
	Foreign                        // a cluster or a pool as a tool declares it that is not modelled
	Steps                          // the steps of a pipeline
	firstInterest

	// Kept are the roles whose objects are parsed.
	Kept = GKE | Context | Syncs | Data | Workloads
	// Roles leaves out the bits of single interests.
	Roles = firstInterest - 1
)

// Any reports whether one of the wanted is among them.
func (m Mentions) Any(wanted Mentions) bool { return m&wanted != 0 }

// Scan returns what a text names.
func (s *Interests) Scan(text []byte) Mentions {
	var found Mentions
	for i, interest := range s.all {
		if interest.Marker != nil && interest.Marker(text) {
			found |= interest.Role | firstInterest<<i
		}
	}
	return s.withAsked(found)
}

// withAsked gives the role of workloads to a text that has one of the marks that were asked for.
func (s *Interests) withAsked(found Mentions) Mentions {
	if found.Any(s.asked) {
		return found | Workloads
	}
	return found
}

// Mention returns the bit by which Scan says that a text names one of an interest's kinds.
func (s *Interests) Mention(interest *Interest) Mentions {
	return firstInterest << slices.Index(s.all, interest)
}

// Marker is a quick test of a text. It may say yes too often.
type Marker func(text []byte) bool

// Words returns the marker of a text that holds one of some words.
func Words(words ...string) Marker {
	searches := make([]search, len(words))
	for i, word := range words {
		searches[i] = searchFor(word)
	}
	return func(text []byte) bool {
		return slices.ContainsFunc(searches, func(s search) bool { return s.isIn(text) })
	}
}

// search looks for a word from its rarest byte on, since the time goes on false starts.
type search struct{ before, rest []byte }

// commonBytes are those of most manifests, the commonest last.
const commonBytes = `kvCwbyf-/.hgupdmlc:srnioate `

func searchFor(word string) search {
	rarest := 0
	for i := range len(word) {
		if strings.IndexByte(commonBytes, word[i]) < strings.IndexByte(commonBytes, word[rarest]) {
			rarest = i
		}
	}
	return search{[]byte(word[:rarest]), []byte(word[rarest:])}
}

func (s search) isIn(text []byte) bool {
	for from := 0; ; from++ {
		found := bytes.Index(text[from:], s.rest)
		if found < 0 {
			return false
		}
		from += found
		if bytes.HasSuffix(text[:from], s.before) {
			return true
		}
	}
}

// KindKey returns the marker of a text that gives the key "kind" a value that starts with the word.
func KindKey(word string) Marker {
	return func(text []byte) bool {
		for {
			before, after, found := bytes.Cut(text, []byte(word))
			if !found {
				return false
			}
			if bytes.HasSuffix(bytes.TrimRight(before, ":\"' \t\n"), []byte("kind")) {
				return true
			}
			text = after
		}
	}
}

// KindAmong returns the marker of a text that gives the key "kind" one of some values.
func KindAmong(kinds []string) Marker {
	wanted := map[string]bool{}
	for _, kind := range kinds {
		wanted[kind] = true
	}
	return func(text []byte) bool {
		for found := true; found; {
			_, text, found = bytes.Cut(text, []byte("kind"))
			value := bytes.TrimLeft(text, ":\"' \t\n")
			if end := bytes.IndexFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
				value = value[:end]
			}
			if wanted[string(value)] {
				return true
			}
		}
		return false
	}
}

// Or returns the marker of a text that has either.
func (m Marker) Or(other Marker) Marker {
	return func(text []byte) bool { return m(text) || other(text) }
}

// And returns the marker of a text that has both.
func (m Marker) And(other Marker) Marker {
	return func(text []byte) bool { return m(text) && other(text) }
}
