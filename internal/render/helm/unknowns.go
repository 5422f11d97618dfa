package helm

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// lookup finds nothing in the first trial, as in helm template. In later ones it finds an object that has
// every key which the templates could ask of it.
func (t *trial) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	t.usedFound, t.usedSecret = true, t.usedSecret || kind == "Secret"
	if t.found == 0 {
		return map[string]any{}, nil
	}
	sum := sha256.Sum256(fmt.Append(nil, apiVersion, kind, namespace, name, t.found))
	text := fmt.Sprintf("a%x", sum[:4])
	plain, encoded := jsontree.Object{}, jsontree.Object{}
	for _, key := range t.chart.words() {
		plain[key], encoded[key] = text, base64.StdEncoding.EncodeToString([]byte(text))
	}
	if kind != "Secret" {
		encoded = plain
	}
	metadata := jsontree.Object{"name": text, "namespace": text, "uid": text, "labels": plain, "annotations": plain}
	object := jsontree.Object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "data": encoded, "spec": plain, "status": plain}
	if name == "" {
		return jsontree.Object{"items": []any{object}}, nil
	}
	return object, nil
}

func (t *trial) failUnlessLookedUp(message string) (string, error) {
	if t.usedFound {
		return "", nil
	}
	return "", errors.New(message)
}

var word = lazyregexp.New(`\.(\w+)|"([\w./-]+)"`)

type wordsKey string

// words returns the field names and quoted words in a chart's templates.
func (c *chart) words() []string {
	return unit.Memo(c.revision, wordsKey(c.dir), func() []string {
		var words []string
		for _, file := range c.contents() {
			for _, found := range word().FindAllSubmatch(file.Data, -1) {
				words = append(words, string(found[1])+string(found[2]))
			}
		}
		for _, subchart := range slices.Concat(c.subcharts, c.unpacked()) {
			words = append(words, subchart.words()...)
		}
		slices.Sort(words)
		return slices.Compact(words)
	})
}

// hideDifferences puts a placeholder wherever another trial gives another value than the first. If it gives
// other objects, nothing can be said of them.
func hideDifferences(result *unit.Rendered, first []*krm.Object, other *trial, cause, salt string) {
	var second []*krm.Object
	broken := other.broken
	if broken == nil {
		second, broken = other.objects()
	}
	second = slices.DeleteFunc(second, func(o *krm.Object) bool { return !o.Matters() })
	var indexes []int
	for i, o := range first {
		if o.Matters() {
			indexes = append(indexes, i)
		}
	}
	sameKind := func(i int, o *krm.Object) bool { return first[i].Kind == o.Kind }
	if broken != nil || !slices.EqualFunc(indexes, second, sameKind) {
		c := other.chart
		result.Skipped = append(result.Skipped, plan.Gap{
			Position: c.revision.Position(path.Join(c.dir, ChartFile), 1, 0),
			Reason:   "what the chart deploys depends on " + cause,
			Remedy:   "Pass what it needs as values, or plan the output of helm template --dry-run=server instead.",
		})
		return
	}
	placeholder := func(current, second any) string {
		source := []any{current, second, salt}
		if other.usedSecret {
			return jsontree.SensitivePlaceholder("helm", source)
		}
		sum := sha256.Sum256([]byte(jsontree.Format(source)))
		return fmt.Sprintf("${helm-%x}", sum[:4])
	}
	for n, i := range indexes {
		hidden := differences(result.Objects[i].Value, first[i].Value, second[n].Value, placeholder)
		if value, isObject := hidden.(jsontree.Object); isObject {
			result.Objects[i] = result.Objects[i].Derive(value, nil)
		}
	}
}

// differences returns current with a placeholder wherever first and second differ.
func differences(current, first, second any, placeholder func(current, second any) string) any {
	if jsontree.Equal(first, second) {
		return current
	}
	if object, isObject := current.(jsontree.Object); isObject && isSameShape(first, second) {
		merged := jsontree.Object{}
		for _, tree := range []any{first, second} {
			for key := range tree.(jsontree.Object) {
				merged[key] = differences(object[key], first.(jsontree.Object)[key], second.(jsontree.Object)[key], placeholder)
			}
		}
		return merged
	}
	if list, isList := current.([]any); isList && isSameShape(first, second) {
		merged := make([]any, len(list))
		for i := range list {
			merged[i] = differences(list[i], first.([]any)[i], second.([]any)[i], placeholder)
		}
		return merged
	}
	return placeholder(current, second)
}

func isSameShape(first, second any) bool {
	if list, isList := first.([]any); isList {
		other, bothLists := second.([]any)
		return bothLists && len(list) == len(other)
	}
	return jsontree.Child(first, "") != nil && jsontree.Child(second, "") != nil
}
