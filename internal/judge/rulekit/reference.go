package rulekit

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	generatedNote = "<!-- Generated from the catalogue by `make docs`. -->\n\n"

	introduction = "`gkeplan explain RULE` prints one rule, and [policy.md](policy.md) says how to turn rules on and off. The severity is the\n" +
		"worst that a rule reports. Every example runs as a test. None has been tried against real GKE.\n\n" +
		"A finding is an **error** if GKE has been seen to reject the setting, if the controller itself checks it, or if GKE's API reference\n" +
		"forbids it. A requirement that only a how-to page or one of Google's clients states is a **warning**, and so is a value that\n" +
		"gkeplan does not know or has only assumed. An unknown value causes no finding.\n"
)

// Reference writes the whole reference as one Markdown page.
func Reference(w io.Writer, rules []Rule) error {
	rules = Sorted(rules)
	var text strings.Builder
	text.WriteString("# Rules\n\n" + introduction + "\n" + tableHead)
	for _, rule := range rules {
		writeRow(&text, fmt.Sprintf("[%s](#%[1]s)", rule.Name), rule)
	}
	for _, rule := range rules {
		writeEntry(&text, rule)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// ReferencePages returns the reference as rules.md and a page in rules/ for each topic, by path.
// The index has an anchor for every rule, since links to rules.md#RULE are in users' hands.
func ReferencePages(rules []Rule) map[string]string {
	pages := map[string]string{}
	var contents, index strings.Builder
	for _, topic := range topicsOf(rules) {
		path := "rules/" + topic.Page + ".md"
		fmt.Fprintf(&contents, "- [%s](%s)\n", topic.Title, path)
		fmt.Fprintf(&index, "\n## %s\n\n%s", topic.Title, tableHead)
		var page strings.Builder
		fmt.Fprintf(&page, "# Rules: %s\n\n%s[All rules](../rules.md)\n", topic.Title, generatedNote)
		for _, rule := range Sorted(rules) {
			if rule.Topic == topic {
				writeRow(&index, fmt.Sprintf(`<a id="%s"></a>[%[1]s](%s#%[1]s)`, rule.Name, path), rule)
				writeEntry(&page, rule)
			}
		}
		pages[path] = page.String()
	}
	pages["rules.md"] = "# Rules\n\n" + generatedNote + introduction + "\n" + contents.String() + index.String()
	return pages
}

func topicsOf(rules []Rule) (topics []Topic) {
	for _, rule := range rules {
		if !slices.Contains(topics, rule.Topic) {
			topics = append(topics, rule.Topic)
		}
	}
	return topics
}

const tableHead = "| Rule | Severity | Set | Finds |\n|---|---|---|---|\n"

func writeRow(text *strings.Builder, link string, rule Rule) {
	fmt.Fprintf(text, "| %s | %s | %s | %s |\n", link, rule.Severity, rule.SetName(), cell(rule.Summary))
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

func writeEntry(text *strings.Builder, rule Rule) {
	fmt.Fprintf(text, "\n## %s\n\nSeverity %s, %s. %s\n\n%s\n\n**Remedy.** %s\n",
		rule.Name, rule.Severity, rule.availability(), rule.Summary, rule.Explanation, rule.Remedy)
	if len(rule.Evidence) > 0 {
		fmt.Fprintf(text, "\n**Evidence.** <%s>\n", strings.Join(rule.Evidence, ">, <"))
	}
	if rule.Constraints != nil {
		text.WriteString("\n| Constraint, by API path | Severity | Source | GKE's answer, as users have quoted it |\n|---|---|---|---|\n")
		for _, row := range rule.Constraints() {
			fmt.Fprintf(text, "| %s | %s | [source](%s) | %s |\n", cell(row.Text), row.Severity, row.Evidence, cell(row.Answer))
		}
	}
	if files := rule.examples(); len(files) > 0 {
		text.WriteString("\n<details><summary>Examples</summary>\n")
		for _, file := range files {
			fmt.Fprintf(text, "\n%s:\n\n```\n%s```\n", file.title, file.text)
		}
		text.WriteString("\n</details>\n")
	}
}
