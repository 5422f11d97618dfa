package output

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// This file writes each part of a comment; fit.go chooses how much of each. Untrusted text goes through
// Code or prose, and never starts a line. No fold holds another.

func (t tone) icon(calmIcon string) string {
	return [...]string{calmIcon, "⚠️ ", "❌ "}[t]
}

// markdownWriter writes a view within some limits.
type markdownWriter struct {
	strings.Builder
	*view
	limits limits
}

func (v *view) markdown(limits limits) string {
	w := &markdownWriter{view: v, limits: limits}
	w.writeVerdict()
	w.writeCuts()
	w.writeGaps()
	w.WriteString(unless(v.unread.isEmpty() || limits.gaps == 0, "\n"+w.inline(v.unread)+"\n"))
	for _, group := range first(v.findings, limits.lines) {
		w.writeFinding(group, true)
	}
	for _, line := range v.advice {
		w.WriteString("\n👉 " + w.inline(line) + "\n")
	}
	w.writeTable()
	w.writeRequests()
	w.writeQuotas()
	w.writeFolded(v.notices, plan.Plural(countPlaces(v.notices), "notice"))
	w.writeFolded(v.preexisting, plan.Plural(countPlaces(v.preexisting), "preexisting finding")+", failing nothing")
	w.writeFooter()
	return w.String()
}

func first[T any](items []T, count int) []T { return items[:min(len(items), count)] }

func (w *markdownWriter) inline(p phrase) string {
	var text strings.Builder
	for _, s := range p {
		switch {
		case s.text == "":
			continue
		case s.link != "":
			text.WriteString("[" + Code(s.text) + "](" + s.link + ")")
		case s.kind == pathSpan:
			text.WriteString(breakablePath(s.text))
		case s.kind == codeSpan:
			text.WriteString(Code(s.text))
		case s.kind == strongSpan:
			text.WriteString("**" + s.text + "**")
		case s.kind == ownSpan:
			text.WriteString(s.text)
		default:
			text.WriteString(prose(s.text))
		}
	}
	return text.String()
}

// longPath is the length of the widest field name that leaves room for a table's other columns.
const longPath = 48

// breakablePath lets a line break after the first part of a long field name.
func breakablePath(path string) string {
	parent, rest, nested := strings.Cut(path, ".")
	if len(path) <= longPath || !nested {
		return Code(path)
	}
	return Code(parent) + " " + Code("."+rest)
}

// small is a line of small print below another, or nothing.
func (w *markdownWriter) small(p phrase) string {
	return unless(p.isEmpty(), "<br><sub>"+w.inline(p)+"</sub>")
}

func fold(summary, content string) string {
	return "<details><summary>" + summary + "</summary>" + content + "</details>"
}

func (w *markdownWriter) writeVerdict() {
	v := w.verdict
	facts := join(" · ", slices.Concat(each(v.alarms, strong), each(v.notes, own))...)
	calmIcon := "✅ "
	if v.isQualified {
		calmIcon = "ℹ️ "
	}
	w.WriteString("## " + v.tone.icon(calmIcon) + v.headline + "\n" + unless(facts.isEmpty(), "\n"+w.inline(facts)+"\n"))
}

func (w *markdownWriter) writeGaps() {
	if len(w.gaps) == 0 || w.limits.gaps == 0 {
		return
	}
	w.WriteString("\n> [!WARNING]\n> **The plan is incomplete.** The change may do more than it shows.\n")
	for _, gap := range first(w.gaps, w.limits.gaps) {
		named, rest := fewAndRest(gap.where())
		more := unless(len(rest) == 0, fmt.Sprintf(" and %d more", len(rest)))
		w.WriteString(">\n> **Not seen:** " + w.inline(join(": ", concat(join(", ", named...), own(more)), said(gap.reason))))
		w.WriteString(unless(gap.remedy == "", "<br>**Remedy:** "+prose(gap.remedy)))
		fitsWhole := len(rest) <= w.limits.places
		if len(rest) > 0 && fitsWhole {
			w.WriteString(fold("The others", w.inline(join(", ", rest...))))
		}
		w.WriteString("\n")
	}
}

// writeFinding takes one line of source, since a comment shows a line break where a job summary does not.
func (w *markdownWriter) writeFinding(group findingGroup, open bool) {
	subject, line := group.places[0].titleBesideLine(), group.places[0].line()
	if group.count != "" {
		subject, line = strong(group.count), nil
	}
	w.WriteString("\n" + severityTone(group.severity).icon("ℹ️ ") + w.inline(join(": ", subject, said(group.message))))
	if open && group.remedy != "" {
		w.WriteString("<br>**Remedy:** " + prose(group.remedy))
	}
	if open && group.edit != nil {
		w.WriteString("<br>**Edit:** " + w.inline(concat(group.edit, own(", as "), code("gkeplan fix"), own(" does"))))
	}
	w.WriteString(w.small(join(" · ", line, code(group.rule.String()))))
	switch {
	case group.count == "" || group.listedBelow || w.limits.places == 0:
		w.WriteString("\n")
	case !open || group.waives():
		w.WriteString("<br>" + w.placeList(group.places) + "\n")
	default:
		w.WriteString(fold("Where", w.placeList(group.places)) + "\n")
	}
}

func (w *markdownWriter) placeList(places []place) string {
	var lines []string
	for _, p := range first(places, w.limits.places) {
		if !w.limits.placeLinks {
			p.link = ""
		}
		lines = append(lines, w.inline(join(" ", p.title(), p.shortLine(), p.detail)))
	}
	if len(lines) < len(places) {
		lines = append(lines, fmt.Sprintf("and %d more", len(places)-len(lines)))
	}
	return strings.Join(lines, "<br>")
}

func (w *markdownWriter) writeTable() {
	if len(w.blocks) == 0 || w.limits.lines == 0 {
		return
	}
	var table [][]string
	for _, b := range w.blocks {
		for i, r := range first(b.rows, w.limits.lines-len(table)) {
			impact := w.inline(concat(own(r.tone.icon("")), said(r.impact))) + w.small(join("; ", each(r.caveats, said)...))
			table = append(table, []string{w.whereCell(b, i), w.changeCell(r), unless(i > 0, stacked(b.nodes)), impact, costWords(r.cost, r.unpriced, "")})
		}
	}
	header := []string{widened("Where", 3), "Change", widened("Nodes", 1), widened("Impact", 5), "Cost a&nbsp;month"}
	for column := len(header) - 1; column >= 0; column-- {
		if slices.ContainsFunc(table, func(cells []string) bool { return cells[column] != "" }) {
			continue
		}
		header = slices.Delete(header, column, column+1)
		for i := range table {
			table[i] = slices.Delete(table[i], column, column+1)
		}
	}
	w.WriteString("\n" + tableRow(header...) + strings.Repeat("|:--", len(header)) + "|\n")
	for _, cells := range table {
		w.WriteString(tableRow(cells...))
	}
}

// widened pads a column's heading, which is the only way to keep a long field name from squeezing it.
func widened(heading string, ems int) string { return heading + strings.Repeat("&emsp;", ems) }

// stacked puts the size afterwards below the one before, so that neither range is broken.
func stacked(nodes string) string { return strings.ReplaceAll(nodes, " → ", "<br>→&nbsp;") }

// whereCell names a block's resources in its first row, and in the others only the line.
func (w *markdownWriter) whereCell(b block, index int) string {
	places := b.rows[index].places
	switch {
	case b.count == "" && index == 0:
		return w.inline(places[0].title()) + w.small(places[0].shortLine())
	case b.count == "":
		return "<sub>↳&nbsp;" + w.inline(places[0].shortLine()) + "</sub>"
	case index > 0 && places[0].detail == nil:
		return "<sub>↳ the same " + plan.Number(float64(len(places))) + "</sub>"
	case w.limits.places == 0:
		return b.count
	}
	return fold(b.count, w.placeList(places))
}

func (w *markdownWriter) changeCell(r row) string {
	var lines []string
	for _, line := range first(r.lines, openLines+w.limits.places) {
		lines = append(lines, w.inline(line))
	}
	cell := strings.Join(first(lines, openLines), "<br>") + unless(r.oddness == "", "<br>**"+r.oddness+"**")
	if len(r.lines) > openLines {
		cell += fold(fmt.Sprintf("and %d more", len(r.lines)-openLines), strings.Join(lines[openLines:], "<br>"))
	}
	return cell
}

// openLines is how many differences of one field are shown without a fold.
const openLines = 8

// fewRequests is how many requests are spelt out, each with its ground. More take three lines each.
const fewRequests = 12

func (w *markdownWriter) writeRequests() {
	if len(w.requests) == 0 || w.limits.requests == 0 {
		return
	}
	spacious := len(w.requests) <= fewRequests
	var lines []string
	for _, r := range first(w.requests, w.limits.requests) {
		remarks := append([]string{r.title}, r.remarks()...)
		if spacious {
			remarks = append(remarks, r.ground()...)
		}
		for _, remark := range remarks {
			lines = append(lines, fenced("# "+remark))
		}
		lines = append(lines, fenced(r.Method+" "+r.Path))
		if r.Body != nil {
			lines = append(lines, fencedJSON(r.Body, spacious))
		}
		lines = append(lines, "")
	}
	summary := "API calls (" + plan.Number(float64(len(w.requests))) + ")"
	w.WriteString("\n" + fold(summary, "\n\n```http\n"+strings.Join(lines, "\n")+"```\n\n") + "\n")
}

// fenced writes a line that cannot close a fence or pass for the comment's marker.
func fenced(text string) string {
	return strings.NewReplacer("`", `\x60`, "<", `\x3c`).Replace(Line(clip(text, maxSpan)))
}

func fencedJSON(body any, indented bool) string {
	// A tree always encodes, and the encoder escapes "<".
	encoded, _ := json.Marshal(body)
	if indented {
		encoded, _ = json.MarshalIndent(body, "", "  ")
	}
	return strings.ReplaceAll(inertJSON(string(encoded)), "`", `\u0060`)
}

// fewQuotas is how many quotas fit in the footer. More are folded.
const fewQuotas = 2

func (w *markdownWriter) writeQuotas() {
	if len(w.quotas) <= fewQuotas || w.limits.folded == 0 {
		return
	}
	var list strings.Builder
	for _, line := range first(w.quotas, w.limits.folded) {
		list.WriteString("- " + w.inline(line) + "\n")
	}
	w.WriteString("\n" + fold("Quota needed at the peak of the rollout", "\n\n"+list.String()+"\n") + "\n")
}

func (w *markdownWriter) writeFolded(groups []findingGroup, summary string) {
	if len(groups) == 0 || w.limits.folded == 0 {
		return
	}
	w.WriteString("\n<details><summary>" + summary + "</summary>\n")
	for _, group := range first(groups, w.limits.folded) {
		w.writeFinding(group, false)
	}
	w.WriteString("\n</details>\n")
}

func (w *markdownWriter) writeFooter() {
	basis := capitalised(join(" · ", w.basis...))
	var peak phrase
	if len(w.quotas) > 0 && len(w.quotas) <= fewQuotas {
		peak = concat(own("Quota at the peak: "), join("; ", first(w.quotas, w.limits.folded)...))
	}
	lines := nonEmpty(w.inline(join(" ", w.footprint...)), unless(w.limits.folded == 0, w.inline(peak)), w.inline(w.releases), w.inline(basis))
	if len(lines) > 0 && w.limits.gaps > 0 {
		w.WriteString("\n<sub>" + strings.Join(lines, "<br>") + "</sub>\n")
	}
}

// MarkdownFailure stands in for the plan of a run that could not make one.
func MarkdownFailure(err error) string {
	return "## ❌ GKE plan failed\n\nNothing was checked: " + prose(err.Error()) + "\n"
}
