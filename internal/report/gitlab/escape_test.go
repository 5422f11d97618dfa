package gitlab

import (
	"bytes"
	"errors"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
)

func TestEscape(t *testing.T) {
	for markdown, want := range map[string]string{
		"**+$353** a&nbsp;month":      "**`+$353`** a&nbsp;month",
		"| +$1,200<br>−$3 | a\\|!4 |": "| `+$1,200`<br>`−$3` | a\\|`!4` |",
		"`a`!1`b`":                    "`a` `!1` `b`",
		`\~bug &amp;1 acme/app&gt;`:   "`~bug` `&1` `acme/app>`",
		"text\n/merge\n  /close":      "text\n\\/merge\n  \\/close",
		"```http\n/merge $1\n```\n$1": "```http\n\\/merge $1\n```\n`$1`",
	} {
		if got := escape(markdown); got != want {
			t.Errorf("escape(%q) = %q, want %q", markdown, got, want)
		}
	}
	const untouched = "## ✅ Plan\n> [!WARNING]\n> 100%, e2-standard-4 `@all` [`a.yaml`](https://example.com/-/blob/1234567/a.yaml#L1)"
	if got := escape(untouched); got != untouched {
		t.Errorf("got %q", got)
	}
}

// rendered returns what a reader sees, without spaces, and the part of it in which GitLab looks for references.
func rendered(t *testing.T, markdown string) (visible, outsideCode string) {
	var page bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return html.UnescapeString(tagOrSpace.ReplaceAllString(page.String(), "")), html.UnescapeString(codeOrTag.ReplaceAllString(page.String(), " "))
}

var (
	tagOrSpace = regexp.MustCompile(`<[^>]*>|\s`)
	codeOrTag  = regexp.MustCompile(`(?s)<code.*?</code>|<[^>]*>`)
)

func TestNoTextBecomesAReference(t *testing.T) {
	references := []string{
		"@all", "#1", "GL-1", "!1", "$1", "&1", "~bug", `~"two`, "%v1", "^alert#1", "acme/app>", "[issue:1]", "[[Page]]", "*iteration:1", "1a2b3c4d",
	}
	pieces := append([]string{" ", " ", " ", "`", `\`, "|", "<b>", "_", "(", ")", "]", "\n/merge"}, references...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text string
		for range 1 + random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		text = strings.ReplaceAll(text, "``", "`") // which a code span shows as an escape
		report := output.MarkdownFailure(errors.New(text)) + output.Markdown(&plan.Plan{
			Incomplete: []plan.Gap{{Position: plan.Position{File: text}, Reason: text, Remedy: text}},
			Findings:   []plan.Finding{{Severity: plan.Error, Resource: text, Message: text, Remedy: text}},
		}, 0)
		before, _ := rendered(t, report)
		after, outsideCode := rendered(t, escape(report))
		if before != after {
			t.Fatalf("%q reads differently:\n%s\n%s", text, before, after)
		}
		for word := range strings.FieldsSeq(outsideCode) {
			for _, reference := range references {
				if strings.Trim(word, "()]|_") == reference {
					t.Fatalf("%q leaves %s in:\n%s", text, reference, escape(report))
				}
			}
		}
	}
}
