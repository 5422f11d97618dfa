package output

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// style is a terminal's SGR parameter.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

func (t tone) style(calmStyle style) style {
	return [...]style{calmStyle, yellow, red}[t]
}

func (t tone) mark(calmMark string) string {
	return [...]string{calmMark, "! ", "✗ "}[t]
}

// A terminal cannot fold, so without Verbose a long list is summed up.
const (
	// screenful is the length past which the verdict has scrolled away, and is repeated at the end.
	screenful = 50
	fewPlaces = 3
	shortBody = 300
	indent    = "    "
	seeAll    = "--verbose"
)

// TextOptions choose how a plan is written as text.
type TextOptions struct {
	Colour bool
	// Verbose lists every finding, resource and call by itself, and whole.
	Verbose bool
}

type textWriter struct {
	*bufio.Writer
	TextOptions
	lines int
}

// Text writes the plan for a terminal or a log.
func Text(w io.Writer, p *plan.Plan, colour bool) error {
	return TextOptions{Colour: colour}.Write(w, p)
}

// Write writes the plan as text. Its first line is the verdict.
func (o TextOptions) Write(to io.Writer, p *plan.Plan) error {
	w := &textWriter{Writer: bufio.NewWriter(to), TextOptions: o}
	v := newView(p, o.Verbose)
	facts := slices.Concat([]string{v.verdict.headline}, v.verdict.alarms, v.verdict.notes)
	summary := join(" · ", slices.Concat(each(facts, own), comparison(p))...).String()
	w.line(v.verdict.tone.style(green), summary)

	w.gaps(v.gaps)
	w.paragraph(plain, []phrase{v.unread})
	for _, group := range v.findings {
		w.finding(group)
	}
	w.paragraph(plain, v.advice)
	for _, b := range v.blocks {
		w.block(b)
	}
	w.requests(v.requests)
	w.quotas(v.quotas)
	w.folded(v.notices, "Notices: ")
	w.folded(v.preexisting, "Preexisting findings, which do not fail the run: ")
	w.paragraph(faint, append(v.footprint, v.releases, capitalised(join(" · ", slices.Concat(unexamined(p.Unexamined), workloadsChecked(p.Workloads), resolved(p.Resolved))...))))
	if w.lines > screenful {
		w.heading(v.verdict.tone.style(green), summary)
	}
	return w.Flush()
}

// line is the only way to the output, so that nothing gets there unescaped.
func (w *textWriter) line(s style, text string) {
	text = Line(text)
	if w.Colour && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	_, _ = w.WriteString(text + "\n") // Flush reports the error
	w.lines++
}

func (w *textWriter) heading(s style, text string) {
	w.line(plain, "")
	w.line(s, text)
}

func (w *textWriter) paragraph(s style, lines []phrase) {
	for i, line := range slices.DeleteFunc(slices.Clone(lines), phrase.isEmpty) {
		if i == 0 {
			w.line(plain, "")
		}
		w.line(s, line.String())
	}
}

func (w *textWriter) gaps(gaps []gapGroup) {
	if len(gaps) > 0 {
		w.heading(yellow, "? Incomplete: the change may do more than the plan shows")
	}
	for _, gap := range gaps {
		named, rest := gap.where(), []phrase(nil)
		if !w.Verbose {
			named, rest = fewAndRest(named)
		}
		more := unless(len(rest) == 0, fmt.Sprintf(" and %d more, which %s lists", len(rest), seeAll))
		w.line(plain, indent+join(": ", concat(join(", ", named...), own(more)), said(gap.reason)).String())
		if gap.remedy != "" {
			w.line(plain, indent+"  Remedy: "+gap.remedy)
		}
	}
}

func (w *textWriter) finding(group findingGroup) {
	t := severityTone(group.severity)
	subject, line := group.places[0].titleBesideLine(), group.places[0].line()
	if group.count != "" {
		subject, line = own(group.count), nil
	}
	w.heading(t.style(bold), t.mark("i ")+join(": ", said(string(group.severity)), subject).String()+"  ["+group.rule.String()+"]")
	w.line(plain, indent+join(": ", line, said(group.message)).String())
	if group.remedy != "" {
		w.line(plain, indent+"Remedy: "+group.remedy)
	}
	if group.edit != nil {
		w.line(plain, indent+"Edit: "+group.edit.String()+", as gkeplan fix does")
	}
	if group.count != "" && !group.listedBelow {
		w.places(group.places)
	}
}

func (w *textWriter) places(places []place) {
	shown, rest := fewAndRest(places)
	for _, p := range shown {
		w.line(faint, indent+"· "+join("  ", p.titleBesideLine(), p.line(), p.detail).String())
	}
	if len(rest) > 0 {
		w.line(faint, fmt.Sprintf("%s· and %d more, which %s lists", indent, len(rest), seeAll))
	}
}

func (w *textWriter) block(b block) {
	where := b.rows[0].places[0]
	title := join("  ", where.titleBesideLine(), where.line()).String()
	if b.count != "" {
		title = b.count
	}
	w.heading(b.tone().style(bold), b.symbol+" "+title+unless(b.nodes == "", "  (nodes: "+b.nodes+")"))
	for _, r := range b.rows {
		w.row(r)
	}
	if b.count != "" {
		w.places(b.rows[0].places)
	}
}

func (w *textWriter) row(r row) {
	lines := r.lines
	if !w.Verbose && len(lines) > openLines {
		lines = append(slices.Clone(lines[:openLines]), own(fmt.Sprintf("and %d more, which %s lists", len(lines)-openLines, seeAll)))
	}
	for _, line := range lines {
		w.line(plain, indent+line.String())
	}
	impact := r.impact
	if strings.HasPrefix(impact, noImpact) {
		impact = "no disruption" + strings.TrimPrefix(impact, noImpact)
	}
	cost := costWords(r.cost, r.unpriced, " a month")
	effects := nonEmpty(slices.Concat([]string{impact}, r.caveats, []string{cost, r.oddness})...)
	w.line(r.tone.style(faint), indent+"  "+r.tone.mark("")+strings.Join(effects, " · "))
}

func (w *textWriter) requests(requests []request) {
	if len(requests) == 0 {
		return
	}
	if !w.Verbose && len(requests) > fewRequests {
		w.heading(faint, "API calls: "+countMethods(requests)+". "+seeAll+" prints them.")
		return
	}
	w.heading(bold, "API calls")
	for _, r := range requests {
		w.line(plain, "  "+r.title)
		w.line(faint, indent+r.Method+" "+r.Path)
		body := unless(r.Body == nil, inertJSON(jsontree.Format(r.Body)))
		remarks := r.remarks()
		if w.Verbose {
			remarks = append(remarks, r.ground()...)
		} else if len(body) > shortBody {
			body = fmt.Sprintf("(a body of %d bytes, which %s prints)", len(body), seeAll)
		}
		for _, line := range nonEmpty(slices.Concat([]string{body}, remarks)...) {
			w.line(faint, indent+line)
		}
	}
}

func (w *textWriter) quotas(quotas []phrase) {
	if len(quotas) == 0 {
		return
	}
	if !w.Verbose && len(quotas) > fewPlaces {
		w.heading(faint, "The rollout needs more of "+plan.Plural(len(quotas), "quota")+". "+seeAll+" lists them.")
		return
	}
	var lines []phrase
	for _, quota := range quotas {
		lines = append(lines, concat(own("Quota at the peak: "), quota))
	}
	w.paragraph(faint, lines)
}

// folded counts findings by rule, so that they do not bury the change.
func (w *textWriter) folded(groups []findingGroup, title string) {
	if len(groups) == 0 {
		return
	}
	var counts []string
	for _, ofRule := range groupBy(groups, func(group findingGroup) string { return group.rule.String() }) {
		counts = append(counts, fmt.Sprintf("%s (%d)", ofRule[0].rule, countPlaces(ofRule)))
	}
	w.heading(faint, title+strings.Join(counts, ", ")+"."+unless(w.Verbose, " "+seeAll+" lists them."))
	if w.Verbose {
		for _, group := range groups {
			w.finding(group)
		}
	}
}

// Gap says in one line what the plan could not see, and where.
func Gap(gap plan.Gap) string {
	return strings.Join(nonEmpty(unitName(gap.Unit), gap.Resource, gap.File, gap.Reason), ": ")
}

// Sentence is a finding for a place that shows its position and rule separately.
func Sentence(f plan.Finding) string {
	resource := strings.Join(nonEmpty(f.Resource, unitName(f.Unit)), " in ")
	return withRemedy(strings.Join(nonEmpty(resource, f.Message), ": "), f.Remedy)
}

func withRemedy(text, remedy string) string {
	if remedy == "" {
		return text
	}
	return strings.TrimSuffix(text, ".") + ". " + remedy
}
