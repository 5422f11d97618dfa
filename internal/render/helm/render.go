package helm

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/gotemplate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// render runs the engine, and again with other stand-ins if a template asked for what the files cannot
// tell. What differs between the runs is unknown.
func (in *installation) render() *unit.Rendered {
	first := (&trial{installation: in}).run()
	if first.broken != nil && first.usedFound { // the templates count on finding something
		first = (&trial{installation: in, found: 1}).run()
	}
	// A chart may fail unless it finds its operator. That must not hide its workloads, as it would a cluster's fault.
	if first.broken != nil && first.usedFound && in.interests().IsAsking() {
		in.trustsLookup = true
		first = (&trial{installation: in}).run()
	}
	result := &unit.Rendered{Skipped: first.skipped, Broken: first.broken}
	if result.Broken == nil {
		result.Objects, result.Broken = first.objects()
	}
	isBroken := result.Broken != nil
	first.qualifyEncrypted(result)
	if isBroken {
		return result
	}
	written := slices.Clone(result.Objects)
	if first.usedFound {
		hideDifferences(result, written, (&trial{installation: in, found: first.found + 1}).run(), "lookup", "")
	}
	if first.guard.UsedChance {
		// Chance gives another value at every upgrade.
		other := (&trial{installation: in, found: first.found, chance: 1}).run()
		hideDifferences(result, written, other, "a random value or the clock", in.fingerprint(first))
	}
	if in.release.History.revision > 0 && in.asksOfHistory(in.chart) {
		other := (&trial{installation: in, found: first.found, otherHistory: true}).run()
		hideDifferences(result, written, other, "how often the release has been upgraded", "")
	}
	origins := newProbe(first, written)
	for i, o := range result.Objects {
		result.Objects[i] = origins.attach(o, i)
	}
	in.chart.revision.Comparison.Budget().Keep(result.Objects...)
	others := first.otherDocuments()
	objects := slices.Clone(result.Objects)
	result.Stream = func() []byte { return stream(objects, others) }
	first.output = nil
	return result
}

func (in *installation) interests() *krm.Interests { return in.chart.revision.Comparison.Interests }

func (in *installation) fingerprint(t *trial) string {
	files := []any{t.values}
	for _, file := range in.chart.contents() {
		files = append(files, string(file.Data))
	}
	return jsontree.Format(files)
}

// printed yields what each template printed, in order of name.
func (t *trial) printed() iter.Seq2[template, []byte] {
	return func(yield func(template, []byte) bool) {
		for _, name := range slices.Sorted(maps.Keys(t.output)) {
			text := yamldoc.Text([]byte(gotemplate.Clean(t.output[name])))
			if path.Base(name) != "NOTES.txt" && !yield(t.sources[name], text) {
				return
			}
		}
	}
}

// objects parses the output. Each object's place is still that in the output of its template.
func (t *trial) objects() ([]*krm.Object, *plan.Gap) {
	var objects []*krm.Object
	for file, text := range t.printed() {
		if t.interests().Scan(text) == 0 {
			continue
		}
		parsed, err := t.interests().KeepingLocalConfig().Parse(file.name, file.name, text)
		if err != nil {
			line, cause := yamldoc.Cause(err)
			return nil, &plan.Gap{
				Kind: plan.NeedsValues, Position: file.chart.revision.Position(file.name, 1, 0),
				Reason: fmt.Sprintf("line %d of what the template %s prints cannot be read: %s", line, path.Base(file.name), cause),
			}
		}
		for _, o := range parsed {
			if !strings.HasPrefix(o.Annotation(marks.HelmHook), "test") {
				objects, t.printedBy = append(objects, o), append(t.printedBy, file)
			}
		}
	}
	return objects, nil
}

// otherDocuments returns a function for the output that holds no object that is kept.
func (t *trial) otherDocuments() func() []byte {
	var texts [][]byte
	for _, text := range t.printed() {
		texts = append(texts, text)
	}
	return func() []byte {
		var others []byte
		for _, text := range texts {
			documents, _ := yamldoc.Trees(text) // what is not about GKE is no concern if it is faulty
			for _, document := range documents {
				kind := jsontree.String(document.Value, "kind")
				if kind != "" && !strings.HasSuffix(kind, "List") && t.interests().Role(jsontree.String(document.Value, "apiVersion"), kind) == 0 {
					others = appendDocument(others, document.Value)
				}
			}
		}
		return others
	}
}

func stream(objects []*krm.Object, others func() []byte) []byte {
	text := others()
	for _, o := range objects {
		text = appendDocument(text, o.Value)
	}
	return text
}

func appendDocument(stream []byte, value any) []byte {
	text, _ := yaml.Marshal(value)
	return append(append(stream, "---\n"...), text...)
}
