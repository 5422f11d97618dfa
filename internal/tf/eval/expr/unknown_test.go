package expr_test

import (
	"log"
	"os"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

func mustEvaluate(t *testing.T, text string) cty.Value {
	t.Helper()
	result, err := evaluate(t, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result
}

func TestAnUnknownLeavesItsNeighboursKnown(t *testing.T) {
	for expression, want := range map[string]string{
		`length([open, 1])`:                              "2",
		`merge({ a = open }, { b = 1 }).b`:               "1",
		`keys({ a = open })`:                             `["a"]`,
		`basename("projects/${text}/networks/shop")`:     "shop",
		`text == null`:                                   "false",
		`"pool-${text}" == "nodes"`:                      "false",
		`open || true`:                                   "true",
		`alltrue([open, false])`:                         "false",
		`(open ? { a = 1, b = 2 } : { a = 1, b = 3 }).a`: "1",
		`jsondecode(jsonencode({ a = text, b = 1 })).b`:  "1",
		`[for x in [text, "a"] : upper(x)][1]`:           "A",
	} {
		if got := value.Show(mustEvaluate(t, expression)); got != want {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}

// Two revisions are taken to agree where their unknowns do, so no input may be lost.
func TestAnUnknownChangesWithEachInput(t *testing.T) {
	for _, form := range alternatives(`
		"${text}-#"; upper("${text}#"); substr(text, 0, #); open + #; open == #; open ? # : 0; open[#]; lookup(open, "a", #); try(open.a, #)
		coalesce(open, #); [for x in open : x + #]; [for x in [1] : x if open == #]; { for x in open : x => # }; { (text) = # }; open[*].a[#]
		merge(open, { a = # }); concat(open, [#]); flatten([open, #]); max(#, open...); contains(open, #); format("%05d%d", open, #); sort([text, "#"])
		cidrsubnet(text, 4, #); templatefile(text, { a = # }); templatefile("name.tftpl", { prefix = #, zones = open }); provider::google::f(#)
		"%{ for x in open }#%{ endfor }"; open && other == "#"; toset([text, #]); zipmap(open, [#]); timeadd(timestamp(), "#h")`) {
		with := func(number string) cty.Value { return mustEvaluate(t, strings.ReplaceAll(form, "#", number)) }
		if value.IsKnown(with("1")) || !value.Same(with("1"), with("1")) || value.Same(with("1"), with("2")) {
			t.Errorf("%s is known, or does not follow its inputs", form)
		}
	}
}

func TestAFailureQuotesNoSecret(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	// The last is "hush" and a byte that is no text.
	for _, expression := range alternatives(`tonumber(sensitive("hush")); { a = 1 }[sensitive("hush")]; file(sensitive("hush")); base64decode(sensitive("aHVzaP8="))`) {
		_, err := evaluate(t, expression)
		if err == nil || strings.Contains(err.Error()+logged.String(), "hush") {
			t.Errorf("%s gives %v, and logs %q", expression, err, logged.String())
		}
	}
}
