// Package gotemplate runs Go templates from a repository within limits, and with the same result every time.
package gotemplate

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// The limits on one rendering.
const (
	maxSteps    = 1_000_000
	maxNestings = 1_000
	// maxLength bounds what one call of until, repeat or the like makes.
	maxLength = 1_000_000
)

const (
	stepFunction = "gkeplanStep"
	nestFunction = "gkeplanNest"
)

// Guard serves one rendering.
type Guard struct {
	budget *krm.Budget
	// Variant chooses what stands in for chance and the clock. All values differ between 0 and 1.
	Variant int
	// UsedChance means that a template asked for a random value or the time.
	UsedChance bool
	// IsPastLimit outlasts the error, which Helm turns into text.
	IsPastLimit     bool
	steps, nestings int
}

// NewGuard returns one that also stops with the run.
func NewGuard(budget *krm.Budget, variant int) *Guard {
	return &Guard{budget: budget, Variant: variant}
}

// repeating matches the action that opens a loop or a named template, and whether it trims what follows.
var repeating = lazyregexp.New(`\{\{-?\s*(?:range|define|block)\s(?:"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|[^}"` + "`" + `])*?(-?)\}\}`)

// Instrument makes each turn of a loop and each call of a named template count. It adds no line.
func Instrument(text []byte) []byte {
	return repeating().ReplaceAll(text, []byte("${0}{{"+stepFunction+" ${1}}}"))
}

// InstrumentValue does the same for a value that a chart may pass to tpl, and counts how often tpl nests.
func InstrumentValue(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	text = string(Instrument([]byte(text)))
	if strings.Contains(text, "tpl ") {
		text = "{{" + nestFunction + "}}" + text
	}
	return text
}

// Clean takes the counting out of a text that was printed and not run.
func Clean(output string) string {
	if !strings.Contains(output, "{{gkeplan") {
		return output
	}
	return strings.NewReplacer("{{"+stepFunction+" }}", "", "{{"+stepFunction+" -}}", "", "{{"+nestFunction+"}}", "").Replace(output)
}

// LimitError is a template that passed a limit.
type LimitError struct{ what string }

func (e *LimitError) Error() string { return e.what }

func (g *Guard) passLimit(format string, limit int) error {
	g.IsPastLimit = true
	return &LimitError{fmt.Sprintf(format, limit)}
}

func (g *Guard) step() (string, error) {
	g.steps++
	if g.steps > maxSteps {
		return "", g.passLimit("the templates loop more often than the limit of %d times", maxSteps)
	}
	return "", g.budget.Stopped()
}

func (g *Guard) nest() (string, error) {
	g.nestings++
	if g.nestings > maxNestings {
		return "", g.passLimit("values call tpl more often than the limit of %d times", maxNestings)
	}
	return "", nil
}

// Funcs returns the functions that go over Sprig's.
func (g *Guard) Funcs() template.FuncMap {
	funcs := template.FuncMap{stepFunction: g.step, nestFunction: g.nest}
	maps.Copy(funcs, g.boundedFuncs())
	maps.Copy(funcs, g.standIns())
	return funcs
}

var sprigFuncs = sync.OnceValue(func() template.FuncMap {
	funcs := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(funcs, name)
	}
	funcs["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	funcs["fromYaml"] = func(text string) (value map[string]any, err error) {
		return value, yaml.Unmarshal([]byte(text), &value)
	}
	funcs["fromYamlArray"] = func(text string) (value []any, err error) { return value, yaml.Unmarshal([]byte(text), &value) }
	return funcs
})

// Execute runs one template that has Sprig's functions, toYaml, fromYaml and the extra ones.
func (g *Guard) Execute(text string, data any, extra template.FuncMap, missingKey string) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	t := template.New("").Option("missingkey=" + missingKey).Funcs(sprigFuncs()).Funcs(g.Funcs()).Funcs(extra)
	if _, err := t.Parse(string(Instrument([]byte(text)))); err != nil {
		return "", err
	}
	var output strings.Builder
	var err error
	if stopped := g.budget.Watch("running a template", func() { err = t.Execute(&output, data) }); stopped != nil {
		return "", stopped
	}
	if _, isLimit := errors.AsType[*LimitError](err); err != nil && !isLimit {
		err = errors.New(secret.Unquoted(err.Error(), data, text))
	}
	return Clean(output.String()), err
}

var failure = lazyregexp.New(`^template: :(\d+)(?::\d+)?: (?:executing "[^"]*" )?`)

// Cause separates the line of an error of Execute, or 0, from what is wrong there.
func Cause(err error) (line int, message string) {
	message = err.Error()
	if found := failure().FindStringSubmatch(message); found != nil {
		line, _ = strconv.Atoi(found[1])
		message = message[len(found[0]):]
	}
	if limit, ok := errors.AsType[*LimitError](err); ok {
		message = limit.Error()
	}
	return line, fmt.Sprintf("%.200s", message)
}
