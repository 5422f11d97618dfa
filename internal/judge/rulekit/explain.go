package rulekit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
)

// Explain prints one rule for a terminal.
func Explain(w io.Writer, rule Rule) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s, %s)\n\n", rule.Name, rule.Severity, rule.availability())
	for _, paragraph := range []string{rule.Summary + " " + rule.Explanation, "Remedy: " + rule.Remedy} {
		text.WriteString(wordwrap.WrapString(paragraph, lineWidth) + "\n\n")
	}
	if rule.Constraints != nil {
		text.WriteString("Constraints, by API path:\n")
		for _, row := range rule.Constraints() {
			fmt.Fprintf(&text, "    %s: %s\n", row.Severity, strings.ReplaceAll(row.Text, "`", ""))
		}
		text.WriteString("\n")
	}
	for _, file := range rule.examples() {
		fmt.Fprintf(&text, "%s:\n", file.title)
		for line := range strings.Lines(file.text) {
			text.WriteString("    " + line)
		}
		text.WriteString("\n")
	}
	if len(rule.Evidence) > 0 {
		text.WriteString("Evidence:\n    " + strings.Join(rule.Evidence, "\n    ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

const lineWidth = 100

// Sorted returns the rules by set and name, the default ones first.
func Sorted(rules []Rule) []Rule {
	return slices.SortedFunc(slices.Values(rules), func(a, b Rule) int {
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Name, b.Name))
	})
}

// SetName is the rule's set, or "default".
func (r Rule) SetName() string { return cmp.Or(r.Set, "default") }

func (r Rule) availability() string {
	if r.Set == "" {
		return "on by default"
	}
	return "in the " + r.Set + " set"
}

type exampleFile struct{ title, text string }

// examples lists the failing example's texts, and those of the passing one that differ.
func (r Rule) examples() (files []exampleFile) {
	add := func(title, text, shown string) {
		if text != "" && text != shown {
			files = append(files, exampleFile{title, strings.Trim(text, "\n") + "\n"})
		}
	}
	add("With this config", r.Failing.Config, "")
	add("With this live state", r.Failing.Live, "")
	add("After this commit", r.Failing.Earlier, "")
	add("With this base", r.Failing.Base, "")
	add("This fails", r.Failing.Head, "")
	if r.Failing.Head == "" && r.Failing.Base != "" {
		add("This fails", "(no files)", "")
	}
	add("Then, with this config", r.Passing.Config, r.Failing.Config)
	add("Then, with this live state", r.Passing.Live, r.Failing.Live)
	add("Then, after this commit", r.Passing.Earlier, r.Failing.Earlier)
	add("Then, with this base", r.Passing.Base, r.Failing.Base)
	add("This passes", r.Passing.Head, "")
	return files
}
