package output

import (
	"io"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// filledWith returns the sample with one text in every free string.
func filledWith(content string) *plan.Plan {
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch {
		case v.Type() == reflect.TypeFor[string](), v.Kind() == reflect.Interface:
			v.Set(reflect.ValueOf(content))
		case v.Type() == reflect.TypeFor[ruleid.ID]():
			v.Set(reflect.ValueOf(ruleid.Named(content)))
		case v.Kind() == reflect.Map:
			v.Set(reflect.ValueOf(jsontree.Object{content: []any{content}}))
		case v.Kind() == reflect.Pointer && !v.IsNil():
			fill(v.Elem())
		case v.Kind() == reflect.Slice:
			for i := range v.Len() {
				fill(v.Index(i))
			}
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				fill(v.Field(i))
			}
		}
	}
	p := detailed()
	p.Resources = append(p.Resources, sample().Resources...)
	fill(reflect.ValueOf(p))
	p.Links = nil // which are meant to add links, and have a test of their own
	return p
}

// parse returns a document's structure, and the text that lies outside code.
func parse(markdown string) (structure, outsideCode string) {
	source := []byte(markdown)
	var nodes, words strings.Builder
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	must(0, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeSpan:
			words.WriteString(" ")
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			words.Write(node.Value(source))
		case *ast.RawHTML:
			nodes.Write(node.Segments.Value(source))
			words.WriteString(" ")
		case *ast.HTMLBlock:
			nodes.Write(node.Lines().Value(source))
		default:
			nodes.WriteString(" " + node.Kind().String())
			words.WriteString(" ")
		}
		return ast.WalkContinue, nil
	}))
	return nodes.String(), words.String()
}

func FuzzUntrustedText(f *testing.F) {
	for _, seed := range []string{
		"```\n# heading\n```", "`", "a`` b ` c", "~~~", "x ~~gone~~", "*a* __b__ a_b_c _d_", `\`, `a\|b | c`, "trailing\\`",
		"</details><img src=x>", "<!-- gkeplan:default -->", "&#64;octocat &lt;", "@octocat @acme/team", "a@example.com",
		"[link](https://example.com)", "![i](x)", "www.example.com", "<https://example.com>", "[^1] [x]", "#12 acme/repo#3 GH-4", ":tada: $x$",
		"::error::boom", " \t::stop-commands::x", "a\n::add-mask::b", "a\r::warning::c", ":", "x ##[error]y", "###[[", "#",
		"\x1b[2J\x1b]0;title\a", "\u009b31m", "a\u202eb\u2066", "\u2028", "\U000e0041", "\xff\x00", strings.Repeat("é`", 2000),
	} {
		f.Add(seed)
	}
	wantStructure, _ := parse(Markdown(filledWith("word"), 0))
	active := regexp.MustCompile(`@|(^|[^+−±])\$|://|#\d|:[a-z]+:`)
	command := regexp.MustCompile(`(?m)^\s*::|##\[`)
	f.Fuzz(func(t *testing.T, content string) {
		p := filledWith(content)
		markdown := Markdown(p, 0)
		structure, words := parse(markdown)
		if content != "" && structure != wantStructure {
			t.Errorf("the text changed the structure:\n%s\nwant\n%s\nin\n%s", structure, wantStructure, markdown)
		}
		if found := active.FindString(words); found != "" || strings.Contains(markdown, "<!--") {
			t.Errorf("%q or a marker is live in\n%s", found, markdown)
		}
		if size := len(Markdown(p, 8000)); size > 8000 {
			t.Errorf("%d bytes are over the limit", size)
		}
		asSARIF := written(func(w io.Writer) error { return SARIF(w, p, nil, "v1") })
		for _, output := range []string{markdown, asText(p), asJSON(p), asSARIF} {
			hidden := strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
			if hidden || !utf8.ValidString(output) || command.MatchString(output) {
				t.Errorf("a control character or a workflow command is in\n%q", output)
			}
		}
		if got := jsontree.String(decoded(asJSON(p)), "base"); utf8.ValidString(content) && got != content {
			t.Errorf("JSON changed the text to %q", got)
		}
	})
}

// The fuzzer is slow to build syntax from bytes, so this tries it in ready-made pieces.
func TestInlineTextIsInert(t *testing.T) {
	pieces := strings.Split("` `` \\ | * _ __ ~ [ ] ( ) ! < > & ; # @ $ : / . - -- a b 1 é www http <b> <!-- &#64; x.com", " ")
	pieces = append(pieces, " ", " ", "\n")
	document := func(content string) string {
		return "- x " + prose(content) + "<br>" + Code(content) + "\n\n| a | b | c |\n|-|-|-|\n" + tableRow(prose(content), Code(content), "*end*")
	}
	want, _ := parse(document("word"))
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		var content string
		for range 1 + random.IntN(8) {
			content += pieces[random.IntN(len(pieces))]
		}
		if got, words := parse(document(content)); got != want || strings.Contains(words, "@") {
			t.Fatalf("%q is live in\n%s", content, document(content))
		}
	}
}

func TestOrdinaryTextStaysAsItIs(t *testing.T) {
	const message = `imageType "COS_CONTAINERD" → 1.30.2-gke.100 (::/0, 10.0.0.0/8), café`
	if Line(message) != message || prose(message) != message {
		t.Errorf("got %q and %q", Line(message), prose(message))
	}
}

func TestAStoredPlanIsHiddenWhenItIsRead(t *testing.T) {
	p := sample()
	p.Resources[0].Calls[0].Body = jsontree.Object{"metadata": jsontree.Object{"db-password": "hunter2"}}
	p = must(ReadJSON(t.Context(), strings.NewReader(asJSON(p)), "plan.json"))
	if output := asText(p) + Markdown(p, 0); strings.Contains(output, "hunter2") {
		t.Errorf("got\n%s", output)
	}
}

func TestSecretsAreInNoOutput(t *testing.T) {
	p := sample()
	p.Resources[0].Changes[0].After = jsontree.Secret("hunter2")
	p.Resources[0].Calls[0].Body = jsontree.Object{"masterAuth": jsontree.Object{"password": jsontree.Secret("hunter2")}}
	for _, output := range []string{asText(p), Markdown(p, 0), asJSON(p)} {
		if strings.Contains(output, "hunter2") || strings.Count(output, jsontree.SecretText) != 2 {
			t.Errorf("got\n%s", output)
		}
	}
}
