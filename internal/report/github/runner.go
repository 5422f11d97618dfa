package github

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
)

// The runner's limits for one step. A larger summary is rejected whole.
const (
	maxSummary             = 1 << 20
	maxAnnotationsPerLevel = 10
)

// Input returns one of the action's inputs, as action.yml passes it.
func Input(name string) string {
	return strings.TrimSpace(os.Getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))))
}

// InputLines returns an input that holds one value a line.
func InputLines(name string) []string {
	var values []string
	for line := range strings.Lines(Input(name)) {
		line = strings.TrimSpace(line)
		if line != "" {
			values = append(values, line)
		}
	}
	return values
}

// WriteSummary adds a report to the step's summary.
func WriteSummary(report func(limit int) string) error {
	return appendTo("GITHUB_STEP_SUMMARY", report(maxSummary-1))
}

// WriteOutputs sets the step's outputs, each of which is one line.
func WriteOutputs(outputs map[string]string) error {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		text.WriteString(name + "=" + output.Line(outputs[name]) + "\n")
	}
	return appendTo("GITHUB_OUTPUT", text.String())
}

func appendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", variable, err)
	}
	return nil
}

// Annotate marks the lines of the new findings, as far as the runner shows them.
func Annotate(w io.Writer, findings []plan.Finding) {
	shown := map[plan.Severity]int{}
	for _, f := range findings {
		if f.Preexisting || shown[f.Severity] == maxAnnotationsPerLevel {
			continue
		}
		shown[f.Severity]++
		properties := "title=" + escapeProperty("gkeplan: "+f.Rule.String())
		if f.File != "" {
			properties = fmt.Sprintf("file=%s,line=%d,col=%d,%s", escapeProperty(f.File), max(f.Line, 1), max(f.Column, 1), properties)
		}
		command(w, f.Severity, properties, output.Sentence(f))
	}
}

// AnnotateGaps marks what a plan did not see, so that a check which passes does not pass in silence.
func AnnotateGaps(w io.Writer, result *plan.Plan) {
	severity := plan.Warning
	if result.MustBeComplete {
		severity = plan.Error
	}
	for _, gap := range result.Incomplete[:min(len(result.Incomplete), maxAnnotationsPerLevel)] {
		properties := "title=" + escapeProperty("gkeplan: not planned")
		if gap.File != "" {
			properties = "file=" + escapeProperty(gap.File) + "," + properties
		}
		command(w, severity, properties, output.Gap(gap))
	}
}

// Announce puts a message on the run's page.
func Announce(w io.Writer, severity plan.Severity, message string) {
	command(w, severity, "title=gkeplan", message)
}

func command(w io.Writer, severity plan.Severity, properties, message string) {
	level := [...]string{"notice", "notice", "warning", "error"}[severity.Rank()]
	fmt.Fprintf(w, "::%s %s::%s\n", level, properties, escapeData(message))
}

// escapeData need not encode line breaks, since output.Line leaves none.
func escapeData(text string) string {
	return strings.ReplaceAll(output.Line(text), "%", "%25")
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}
