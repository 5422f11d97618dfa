package coverage

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

var (
	expression = lazyregexp.New(`\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|\$\{.*?\}|\$\(?[A-Z]\w+|@[A-Z_]+@|#@.*|extVar\(.*?\)|@tag\(.*?\)`)
	identifier = lazyregexp.New(`[A-Za-z_][\w-]*`)
	assignment = lazyregexp.New(`(?m)^\s*(?:export\s+)?([A-Za-z_][\w.-]*)\s*[?:]?=(.*)$`)
)

type variablesKey struct{}

// variablesRead returns the words in the expressions of the templates of GKE objects that no unit fills in,
// each with one such template.
func (l *Ledger) variablesRead(r *unit.Revision) map[string]string {
	return unit.Memo(r, variablesKey{}, func() map[string]string {
		words := map[string]string{}
		for _, found := range r.Listing {
			name := found.Name
			mayBeTemplate := krm.IsManifest(name) || isTemplateFile(name) || programLanguages[path.Ext(name)] != ""
			if !mayBeTemplate || !(r.File(name).Mentions.Any(krm.GKE) || namesTerraformType(r.File(name).Text())) {
				continue
			}
			expressions := expression().FindAll(r.File(name).Text(), -1)
			if len(expressions) == 0 || isFilledIn(r, name) || declaresGKE(r, name).reason == "" {
				continue
			}
			for _, word := range identifier().FindAll(bytes.Join(expressions, []byte(" ")), -1) {
				words[string(word)] = name
			}
		}
		return words
	})
}

// isFilledIn reports whether a template belongs to a chart, a sync or a kpt package, whose values are known.
func isFilledIn(r *unit.Revision, name string) bool {
	rank, _ := r.TakenBy(name)
	return rank >= unit.Sync || helm.IsTemplate(r, name) || len(kpt.Inputs(r, name)) > 0
}

// templateVariables suspects a file that changes a variable which such a template reads.
func (l *Ledger) templateVariables(r *unit.Revision, name string) suspicion {
	if !isData(name) && !isScript(name) {
		return suspicion{}
	}
	words := l.variablesRead(r)
	if len(words) == 0 {
		return suspicion{}
	}
	own, other := variablesIn(r, name), variablesIn(r.Other(), name)
	for _, field := range slices.Sorted(maps.Keys(own)) {
		if jsontree.Equal(own[field], other[field]) {
			continue
		}
		if template := readerOf(r, name, field, words); template != "" {
			return suspicion{fmt.Sprintf("it sets %.60s, which the template %s reads for a GKE object", field, r.Label(template)), renderYourself}
		}
	}
	return suspicion{}
}

// readerOf returns the template that reads a field of a file, or "".
func readerOf(r *unit.Revision, name, field string, words map[string]string) string {
	steps := strings.Split(jsontree.WithoutIndexes(field), ".")
	if template := words[steps[0]]; template != "" && !toolConfig().MatchString(name) {
		return template
	}
	// A pipeline keeps its variables at any depth, and counts only if it names the template.
	template := words[steps[len(steps)-1]]
	holdsTemplate := func(named string) bool { return source.Within(template, named) }
	if template != "" && slices.ContainsFunc(pathsIn(r, name, string(r.File(name).Text())), holdsTemplate) {
		return template
	}
	return ""
}

// variablesIn returns the values that a file sets, by their fields. Of Kubernetes objects only a ConfigMap sets any.
func variablesIn(r *unit.Revision, name string) map[string]any {
	values := map[string]any{}
	if !krm.IsManifest(name) {
		for _, found := range assignment().FindAllSubmatch(r.File(name).Text(), -1) {
			values[string(found[1])] = string(bytes.TrimSpace(found[2]))
		}
		return values
	}
	for _, document := range documentsOf(r, name) {
		if jsontree.Get(document, "apiVersion") != nil {
			document = jsontree.Child(document, "data")
		}
		maps.Copy(values, krm.Leaves(document))
	}
	return values
}
