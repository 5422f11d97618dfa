package output

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// Line makes any text safe to print as one line of a terminal or of a GitHub Actions log.
// Control, bidirectional and other invisible characters are written as escapes.
func Line(text string) string {
	text = escapeInvisible(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
	// The runner obeys "::" after leading space, and "##[" anywhere.
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1)
	}
	return strings.ReplaceAll(text, "##[", `##\[`)
}

// inertJSON does for encoded JSON what Line does for text, and keeps its meaning.
func inertJSON(encoded string) string {
	encoded = escapeInvisible(encoded, func(r rune) string {
		if r == '\n' {
			return "\n" // the encoder's own, since it escapes those in strings
		}
		var escaped string
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
	return strings.ReplaceAll(encoded, "##[", `##\u005b`)
}

func escapeInvisible(text string, escape func(rune) string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	var out strings.Builder
	copied := 0
	for i, r := range text {
		if (r < ' ' || r > '~') && !unicode.IsPrint(r) {
			out.WriteString(text[copied:i])
			out.WriteString(escape(r))
			copied = i + len(string(r))
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// clip cuts text to at most limit bytes and an ellipsis.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// maxSpan keeps one huge value from crowding the rest out of a comment.
const maxSpan = 1500

// Code writes untrusted text as a Markdown code span, in which GitHub links and mentions nothing.
func Code(text string) string {
	text = strings.ReplaceAll(Line(clip(text, maxSpan)), "<!--", `<\!--`)
	if strings.TrimSpace(text) == "" {
		return "` `"
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	// Parsers disagree on very long delimiters, so the runs inside are kept short.
	text = strings.ReplaceAll(text, "``", "`\\x60")
	return "`` " + text + " ``"
}

// activeWord matches what GitHub turns into a mention, link, reference, emoji or formula even
// when it is escaped.
var activeWord = lazyregexp.New(`(?i)[@$]|://|www\.|#\w|\bgh-\d|:[\w+-]+:|\b(mailto|xmpp):`)

var markdownEscaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`",
		"*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`)
})

// prose writes untrusted text as inline Markdown. It must not start a line.
func prose(text string) string {
	words := strings.Fields(Line(clip(text, maxSpan)))
	for i, word := range words {
		switch {
		case strings.ContainsAny(word, "@$:.#-") && activeWord().MatchString(word):
			words[i] = Code(word)
		case strings.Contains(word, "_") && !strings.ContainsAny(word, "&<>\\`*[]~") && onlyInnerUnderscores(word):
			// COS_CONTAINERD needs no escape, and stays searchable without one.
		default:
			words[i] = markdownEscaper().Replace(word)
		}
	}
	return strings.Join(words, " ")
}

// onlyInnerUnderscores reports whether each underscore has a letter or digit on both sides,
// where it cannot start or end emphasis.
func onlyInnerUnderscores(word string) bool {
	plain := func(i int) bool {
		return i >= 0 && i < len(word) && word[i] <= 'z' && (unicode.IsLetter(rune(word[i])) || unicode.IsDigit(rune(word[i])))
	}
	for i := range len(word) {
		if word[i] == '_' && (!plain(i-1) || !plain(i+1)) {
			return false
		}
	}
	return true
}

// tableRow joins cells that are already Markdown.
func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// Prose is prose, for Markdown that another package writes.
func Prose(text string) string { return prose(text) }
