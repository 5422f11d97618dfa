package gitlab

import (
	"html"
	"strings"

	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// A report is already escaped for GitHub. GitLab has more kinds of reference, and gkeplan's own words can have
// their form: $353 is a snippet. So the finished report is escaped again, whoever wrote each word.

// token matches a piece of markup, or else a word of text, which is its one group. It need know only the
// Markdown that package output writes, where every special character in text is escaped.
var token = lazyregexp.New(strings.Join([]string{
	"`` .*? ``", "`[^`]*`", // code
	`<[^>]*>`, `\]\([^)]*\)`, `\[!\w+\]`, `&(?:nbsp|emsp);`, `\\\|`, // a tag, a link's address, an alert, a space, a table's pipe
	`((?:\\[^|]|&(?:amp|lt|gt);|[^\s<>|*&\[\]\\` + "`" + `])+)`,
}, "|"))

// reference matches a word that GitLab may link, or notify someone about.
var reference = lazyregexp.New(strings.Join([]string{
	`[@#!$&~%^*](?:\S*[\pL\pN_]|")`, // a user, issue, merge request, snippet, epic, label, milestone, alert or iteration
	`\w>`,                           // a project
	`\[\[|\[\w+:`,                   // a wiki page, or [issue:1]
	`[A-Z][A-Z\d_]+-\d`,             // GL-1, or an issue in another tracker
	`(?:\b|_)[\da-f]{7,}(?:\b|_)`,   // a commit
}, "|"))

var backslashEscape = lazyregexp.New(`\\([[:punct:]])`)

// escape puts every possible reference into a code span, and lets no line be a quick action.
func escape(markdown string) string {
	var escaped strings.Builder
	isFenced := false
	for line := range strings.Lines(markdown) {
		switch {
		case strings.HasPrefix(line, "```"):
			isFenced = !isFenced
		case !isFenced:
			line = quoteReferences(line)
		}
		// A quick action runs with the token's rights. Older releases find one even in some fences.
		if strings.HasPrefix(strings.TrimSpace(line), "/") {
			line = strings.Replace(line, "/", `\/`, 1)
		}
		escaped.WriteString(line)
	}
	return escaped.String()
}

func quoteReferences(line string) string {
	var quoted strings.Builder
	copied := 0
	for _, match := range token().FindAllStringSubmatchIndex(line, -1) {
		start, end := match[2], match[3]
		if start < 0 {
			continue
		}
		word := html.UnescapeString(backslashEscape().ReplaceAllString(line[start:end], "$1"))
		if !reference().MatchString(word) {
			continue
		}
		quoted.WriteString(line[copied:start])
		// Two code spans that touch would run together.
		if strings.HasSuffix(line[:start], "`") {
			quoted.WriteString(" ")
		}
		quoted.WriteString(output.Code(word))
		if strings.HasPrefix(line[end:], "`") {
			quoted.WriteString(" ")
		}
		copied = end
	}
	return quoted.String() + line[copied:]
}
