package fix

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Diff returns the change as a unified diff. A hunk has context only where all its lines may be shown, and
// otherwise needs git apply --unidiff-zero. On a line that changes, a secret is hidden.
func (f File) Diff() []byte {
	before, after := f.Before, f.After
	if bytes.IndexByte(before, 0) >= 0 { // UTF-16
		before, after = source.Text(before), source.Text(after)
	}
	old, edited := f.censor(before), f.censor(after)
	text := fmt.Appendf(nil, "--- a/%[1]s\n+++ b/%[1]s\n", f.Path)
	for _, hunk := range strings.Split(string(diff.Diff("a", before, "b", after)), "\n@@ ")[1:] {
		header, body, _ := strings.Cut(strings.TrimSuffix(hunk, "\n"), "\n")
		lines := number(header, body)
		isWithheld := func(l line) bool {
			return l.kind != '+' && old.withheld[l.old] || l.kind != '-' && edited.withheld[l.edited]
		}
		if slices.ContainsFunc(lines, isWithheld) {
			text = appendWithoutContext(text, lines, old, edited)
		} else {
			text = fmt.Appendf(text, "@@ %s\n%s\n", header, body)
		}
	}
	return text
}

// line is one of a hunk's, with the numbers that it has or would have in each version.
type line struct {
	kind        byte
	old, edited int
	// remark says that no newline follows, or is empty.
	remark string
}

func number(header, body string) []line {
	var old, edited, count int
	_, _ = fmt.Sscanf(header, "-%d,%d +%d", &old, &count, &edited) // the library wrote it
	var lines []line
	for text := range strings.SplitSeq(body, "\n") {
		if text[0] == '\\' {
			lines[len(lines)-1].remark = text + "\n"
			continue
		}
		lines = append(lines, line{kind: text[0], old: old, edited: edited})
		if text[0] != '+' {
			old++
		}
		if text[0] != '-' {
			edited++
		}
	}
	return lines
}

// appendWithoutContext writes each run of changed lines as a hunk of its own.
func appendWithoutContext(text []byte, lines []line, old, edited censored) []byte {
	for len(lines) > 0 {
		length := slices.IndexFunc(lines, func(l line) bool { return l.kind == ' ' })
		if length == 0 {
			lines = lines[1:]
			continue
		}
		if length < 0 {
			length = len(lines)
		}
		var removed, added []string
		for _, l := range lines[:length] {
			if l.kind == '-' {
				removed = append(removed, "-"+old.lines[l.old-1]+"\n"+l.remark)
			} else {
				added = append(added, "+"+edited.lines[l.edited-1]+"\n"+l.remark)
			}
		}
		text = fmt.Appendf(text, "@@ -%s +%s @@\n%s", span(lines[0].old, len(removed)), span(lines[0].edited, len(added)),
			strings.Join(slices.Concat(removed, added), ""))
		lines = lines[length:]
	}
	return text
}

// span words a hunk's place. An empty one is numbered by the line before it.
func span(first, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d,%d", first, count)
}
