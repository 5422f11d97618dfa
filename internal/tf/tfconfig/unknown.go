package tfconfig

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// Part is a run of known text in a string, or else the hash of an unknown.
type Part struct {
	Text, Hash string
	// Generated means that another hash is another value, as with a random name.
	Generated bool
}

// The text of an unknown from source starts with partsPrefix, and its parts are set apart by partsBreak.
// Each starts with a letter for its kind.
const (
	partsPrefix = "parts"
	partsBreak  = "\uFDEF"
)

// ComputeAPI starts a self link. The provider takes a link with it and one without for the same.
const ComputeAPI = "https://www.googleapis.com/compute/v1/"

// UnknownOf returns the unknown for a string that is not wholly known.
func UnknownOf(parts []Part) jsontree.Unknown {
	text := partsPrefix
	for _, part := range parts {
		switch {
		case part.Generated:
			text += partsBreak + "g" + part.Hash
		case part.Hash != "":
			text += partsBreak + "u" + part.Hash
		default:
			text += partsBreak + "t" + strings.TrimPrefix(part.Text, ComputeAPI)
		}
	}
	return jsontree.Unknown(text)
}

// partsOf takes apart a string, or what UnknownOf made. It returns nothing for any other value.
func partsOf(value any) []Part {
	text, isString := value.(string)
	if isString {
		return []Part{{Text: text}}
	}
	unknown, _ := value.(jsontree.Unknown)
	rest, hasParts := strings.CutPrefix(string(unknown), partsPrefix+partsBreak)
	if !hasParts {
		return nil
	}
	var parts []Part
	for part := range strings.SplitSeq(rest, partsBreak) {
		known, isKnown := strings.CutPrefix(part, "t")
		if isKnown {
			parts = append(parts, Part{Text: known})
		} else {
			parts = append(parts, Part{Hash: part, Generated: strings.HasPrefix(part, "g")})
		}
	}
	return parts
}

var linkCollection = lazyregexp.New(`^.*/(networks|subnetworks|clusters)/`)

// lastName cuts a link to a network, a subnetwork or a cluster down to the name, which may stand in its place.
func lastName(parts []Part) []Part {
	for i, part := range slices.Backward(parts) {
		name := linkCollection().ReplaceAllString(part.Text, "")
		if name != part.Text {
			rest := append([]Part{{Text: name}}, parts[i+1:]...)
			return slices.DeleteFunc(rest, func(p Part) bool { return p == Part{} })
		}
	}
	return parts
}

// NamesTheSame reports whether one value is a link that is partly unknown, and the other is the bare name at its end.
func NamesTheSame(a, b any) bool {
	first, second := partsOf(a), partsOf(b)
	if first == nil || second == nil {
		return false
	}
	return slices.Equal(lastName(first), second) || slices.Equal(first, lastName(second))
}

// SurelyDiffer reports whether two strings differ, whatever their unknown parts turn out to be.
func SurelyDiffer(a, b any) bool {
	first, second := lastName(partsOf(a)), lastName(partsOf(b))
	if len(first) == 0 || len(second) == 0 || slices.Equal(first, second) {
		return false
	}
	if slices.Equal(doubtful(first), doubtful(second)) && isGenerated(first) == isGenerated(second) {
		return true
	}
	startsDiffer := !agree(first[0].Text, second[0].Text, strings.HasPrefix)
	endsDiffer := !agree(first[len(first)-1].Text, second[len(second)-1].Text, strings.HasSuffix)
	return startsDiffer || endsDiffer || isTooShort(first, second) || isTooShort(second, first)
}

func doubtful(parts []Part) []Part {
	return slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return p.Hash == "" || p.Generated })
}

func isGenerated(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.Generated })
}

func agree(a, b string, holds func(text, part string) bool) bool { return holds(a, b) || holds(b, a) }

// isTooShort reports whether a known string is shorter than the known parts of another.
func isTooShort(known, other []Part) bool {
	length := 0
	for _, part := range other {
		length += len(part.Text)
	}
	return len(known) == 1 && known[0].Hash == "" && len(known[0].Text) < length
}
