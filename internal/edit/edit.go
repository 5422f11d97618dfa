// Package edit changes values in YAML and HCL, and keeps every other byte.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// ErrShape means that a value was found, or should have been, and that no splice can change it.
var ErrShape = errors.New("the value is written in a form that cannot be edited in place")

// Splice replaces the bytes from Start up to End.
type Splice struct {
	Start, End int
	Text       string
}

// Insert returns the splice that puts a text at an offset.
func Insert(at int, text string) Splice { return Splice{at, at, text} }

// Apply makes splices that share no byte. Texts that are inserted at one offset keep their order.
func Apply(text string, splices []Splice) string {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b Splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var edited strings.Builder
	copied := 0
	for _, s := range splices {
		edited.WriteString(text[copied:max(copied, s.Start)] + s.Text)
		copied = max(copied, s.End)
	}
	return edited.String() + text[copied:]
}

// Overlap reports whether a splice of one list touches one of the other.
func Overlap(some, others []Splice) bool {
	return slices.ContainsFunc(some, func(a Splice) bool {
		return slices.ContainsFunc(others, func(b Splice) bool { return a.Start <= b.End && b.Start <= a.End })
	})
}

// encrypted matches a value that SOPS has encrypted. Its checksum is one, and covers the plain values too.
var encrypted = lazyregexp.New(`\bENC\[\w+,data:`)

// Decode returns a file's text, or why the file must not be edited.
func Decode(data []byte) (string, error) {
	text := string(source.Text(data))
	again, _ := EncodeLike(data, text)
	if !bytes.Equal(again, data) {
		return "", errors.New("the file holds bytes that are not valid in its encoding")
	}
	if encrypted().MatchString(text) {
		return "", errors.New("the file is encrypted with SOPS, which would refuse it after an edit: use sops edit")
	}
	return text, nil
}

// EncodeLike undoes Decode.
func EncodeLike(original []byte, text string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(original, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM.NewEncoder().Bytes([]byte(text))
	}
	return []byte(text), nil
}

// IsTemplate reports whether a file is text for Go's templates. A manifest may hold "{{" in a string.
func IsTemplate(name, content string) bool {
	inChart := slices.Contains(strings.Split(path.Dir(name), "/"), "templates")
	namedSo := slices.Contains([]string{".tpl", ".gotmpl"}, path.Ext(name))
	return (inChart || namedSo) && strings.Contains(content, "{{")
}

// TextOf returns a string as it is, and any other value as JSON.
func TextOf(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	return jsontree.Format(value)
}

// Newline returns the line ending that a text uses.
func Newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// WithNewlinesOf gives a text the line endings of another.
func WithNewlinesOf(other, text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", Newline(other))
}

// Append returns the splice that adds lines to the end of a text.
func Append(text, lines string) Splice { return insertLines(text, len(text), lines) }

// insertLines puts lines at the start of a line, or after a last line that has no ending.
func insertLines(text string, at int, lines string) Splice {
	if at > 0 && text[at-1] != '\n' {
		lines = "\n" + lines
	}
	return Insert(at, WithNewlinesOf(text, lines))
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// nextLine returns where the line after that of an offset starts, or the text ends.
func nextLine(text string, at int) int {
	_, rest, _ := strings.Cut(text[at:], "\n")
	return len(text) - len(rest)
}

// Span is some whole lines of a text.
type Span struct{ Start, End int }

// withComments widens a span to the comment that stands right above it. One that opens the file is about the
// file, as a licence is, unless it speaks to gkeplan.
func (s Span) withComments(text string) Span {
	start := s.Start
	for start > 0 {
		above := lineStart(text, start-1)
		line := strings.TrimSpace(text[above:start])
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
			break
		}
		start = above
	}
	if start == 0 && !strings.Contains(text[:s.Start], "gkeplan:") {
		return s
	}
	return Span{start, s.End}
}

// Cut returns the span's lines, each with its ending, after the splices that lie in it.
func (s Span) Cut(text string, splices []Splice) string {
	edited := Apply(text, append([]Splice{{0, s.Start, ""}, {s.End, len(text), ""}}, splices...))
	if !strings.HasSuffix(edited, "\n") {
		edited += Newline(text)
	}
	return edited
}

// File makes splices in a file, and keeps its encoding. HCL that was formatted stays so.
func File(name string, data []byte, splices []Splice) ([]byte, error) {
	text := string(source.Text(data))
	edited := Apply(text, splices)
	if IsHCL(name) {
		edited = formatLike(text, edited)
	}
	return EncodeLike(data, edited)
}

// ReplaceAt gives another value to the literal at a position in a file of either language, if it holds the old one.
func ReplaceAt(name, text string, at plan.Position, old, value any) ([]Splice, error) {
	if IsHCL(name) {
		file, err := ParseHCL(text)
		if err != nil {
			return nil, err
		}
		return file.replaceAt(at.Line, at.Column, old, value)
	}
	if IsTemplate(name, text) {
		return InTemplate(text, at.Line, old, value)
	}
	file, err := ParseYAML(text)
	if err != nil {
		return nil, err
	}
	return file.replaceAt(at.Line, at.Column, old, value)
}
