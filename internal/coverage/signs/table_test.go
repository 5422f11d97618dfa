package signs

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
)

func (e Example) subject() Subject {
	documents := func() (values []any, parses bool) {
		trees, err := yamldoc.Trees([]byte(e.Text))
		for _, tree := range trees {
			values = append(values, tree.Value)
		}
		return values, err == nil
	}
	return Subject{Name: e.Name, Text: func() []byte { return []byte(e.Text) }, Documents: documents}
}

func TestEachSignHoldsToItsExamples(t *testing.T) {
	for i, sign := range Table {
		if len(sign.Matches) == 0 || len(sign.Misses) == 0 || sign.In == File && (sign.Says == "" || sign.Remedy == "") {
			t.Errorf("row %d lacks an example, a reason or a remedy", i)
		}
		for _, example := range sign.Matches {
			if !sign.Test(example.subject()) {
				t.Errorf("row %d misses %q", i, example)
			}
		}
		for _, example := range sign.Misses {
			if found := Find(sign.In, example.subject()); found != nil {
				t.Errorf("%q has the sign that %q have", example, found.Matches)
			}
		}
	}
}

func TestNoWordCancelsASignInAModule(t *testing.T) {
	for _, word := range strings.Fields("worker iam aws eks helm redis namespace identity example") {
		const repository = "git::https://git.example.com/acme/modules.git//"
		if !InModule(repository+word+"-cluster?ref=v1", word, nil) || !InModule(repository+word, word, []string{"initial_node_count"}) {
			t.Errorf("%s cancels a sign", word)
		}
	}
}
