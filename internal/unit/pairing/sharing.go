package pairing

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// renderSharing renders the untouched units that may have a pool in the project of one of the quotas. Only rendering
// tells a unit's project, so it leaves out just those whose files lack the words to make that project's ID.
func (p *Paired) renderSharing() {
	var projects []string
	for _, quota := range p.Also.Sharing {
		projects = append(projects, quota.Project)
	}
	slices.Sort(projects)
	projects = slices.Compact(projects)
	p.render(func(m *match) bool { return m.holds.Any(krm.Context) && p.mayName(m, projects) })
	names := append(p.aliasesOf(projects), projects...)
	p.render(func(m *match) bool { return m.mayBeGKE() && p.mayName(m, names) })
}

// aliasesOf returns the names of the objects through which a pool can inherit a project, such as its Namespace.
func (p *Paired) aliasesOf(projects []string) (names []string) {
	namesProject := krm.Words(projects...)
	for _, m := range p.matches {
		for _, o := range m.head.objects {
			if !o.IsGKE() && namesProject([]byte(jsontree.Format(o.Value))) {
				names = append(names, o.Name)
			}
		}
	}
	return names
}

// mayName reports whether rendering a unit may give one of some names.
func (p *Paired) mayName(m *match, names []string) bool {
	u := m.head.unit
	if u == nil {
		return false
	}
	if u.Rank == unit.Remaining { // package plain has chosen its files
		return true
	}
	mayRead := func(file source.File) bool { return u.MayRead(file.Name) }
	readsMoreThanInputs := u.Elsewhere || u.MayRead != nil && slices.ContainsFunc(p.After.Listing, mayRead)
	if readsMoreThanInputs {
		return true
	}
	settings := p.settings(m)
	own := []string{u.Name, u.Dir, settings.Project, settings.Namespace, jsontree.Format(u.Declaration)}
	known := []vocabulary{vocabularyOf(strings.Join(own, " "))}
	for _, input := range u.Inputs {
		known = append(known, vocabularyAt(p.After, input))
	}
	joinsText := m.isTerraform || slices.ContainsFunc(known, func(v vocabulary) bool { return v.joinsText })
	return slices.ContainsFunc(names, func(name string) bool {
		name = strings.ToLower(name)
		isUnknown := strings.Contains(name, "{")
		return isUnknown || isWritten(known, name) || joinsText && canSpell(known, name)
	})
}

// vocabulary holds the words and the whole names of a text, in lower case.
type vocabulary struct {
	words map[string]bool
	// joinsText means that it has a variable, a template or a replacement that can make one value of several.
	joinsText bool
}

type vocabularyKey string

// vocabularyAt returns the words of a file, or of a folder's files, and of their names.
func vocabularyAt(r *unit.Revision, name string) vocabulary {
	return unit.Memo(r, vocabularyKey(name), func() vocabulary {
		var text strings.Builder
		for _, file := range r.Files(name, nil) {
			text.WriteString(" " + file.Name + " ")
			text.Write(r.File(file.Name).Text())
		}
		return vocabularyOf(text.String())
	})
}

var hasJoiner = krm.Words("$", "{{", "delimiter")

func vocabularyOf(text string) vocabulary {
	found := vocabulary{words: map[string]bool{}, joinsText: hasJoiner([]byte(text))}
	text = strings.ToLower(text)
	for _, word := range append(wordsOf(text), namesIn(text)...) {
		found.words[word] = true
	}
	return found
}

// namesIn returns each run of letters, digits and hyphens.
func namesIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })
}

// wordsOf returns each run of letters and each run of digits.
func wordsOf(text string) []string {
	letters := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	return append(letters, strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })...)
}

func isAmong(known []vocabulary, word string) bool {
	return slices.ContainsFunc(known, func(v vocabulary) bool { return v.words[word] })
}

func isWritten(known []vocabulary, name string) bool {
	return !slices.ContainsFunc(namesIn(name), func(part string) bool { return !isAmong(known, part) })
}

// canSpell reports whether a template could join the known words into a name. It takes punctuation and the zeros
// that pad a number for granted.
func canSpell(known []vocabulary, name string) bool {
	isKnown := func(piece string) bool { return piece == "0" || isAmong(known, piece) }
	return !slices.ContainsFunc(wordsOf(name), func(word string) bool { return !isMadeOf(word, isKnown) })
}

func isMadeOf(word string, isPiece func(string) bool) bool {
	// ends are the lengths of the word's beginnings that are made of pieces.
	ends := []int{0}
	for end := 1; end <= len(word); end++ {
		if slices.ContainsFunc(ends, func(start int) bool { return isPiece(word[start:end]) }) {
			ends = append(ends, end)
		}
	}
	return ends[len(ends)-1] == len(word)
}
