package output

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// difference is one value that differs. An entry that joins a list has only after, and one that leaves it only before.
type difference struct {
	path          string
	before, after string
}

const unset = "(unset)"

// differences finds the keys and entries in which two values differ.
func differences(path string, before, after any) []difference {
	var found []difference
	afterMap, isMap := after.(jsontree.Object)
	afterList, isList := after.([]any)
	beforeMap, wasMap := before.(jsontree.Object)
	beforeList, wasList := before.([]any)
	switch {
	case isMap && (wasMap || before == nil):
		found = mapDifferences(path, beforeMap, afterMap)
	case isList && (wasList || before == nil):
		found = listDifferences(path, beforeList, afterList)
	}
	if len(found) > 0 {
		return found
	}
	return []difference{{path, flow(before), flow(after)}}
}

func mapDifferences(path string, before, after jsontree.Object) []difference {
	keys := jsontree.Object{}
	maps.Copy(keys, before)
	maps.Copy(keys, after)
	var found []difference
	for _, key := range jsontree.Keys(keys) {
		if !jsontree.Equal(before[key], after[key]) {
			found = append(found, differences(jsontree.Join(path, key), before[key], after[key])...)
		}
	}
	return found
}

func listDifferences(path string, before, after []any) []difference {
	removed, added := without(before, after), without(after, before)
	var found []difference
	for _, entry := range removed {
		name := nameOfEntry(entry)
		index := slices.IndexFunc(added, func(other any) bool { return name != "" && nameOfEntry(other) == name })
		if index < 0 {
			found = append(found, difference{path: path, before: flow(entry)})
			continue
		}
		found = append(found, differences(path+"["+name+"]", entry, added[index])...)
		added = slices.Delete(added, index, index+1)
	}
	for _, entry := range added {
		found = append(found, difference{path: path, after: flow(entry)})
	}
	return found
}

// without returns the entries of a list that another does not have as often.
func without(list, other []any) []any {
	counts := map[string]int{}
	for _, entry := range other {
		counts[jsontree.Format(entry)]++
	}
	return slices.DeleteFunc(slices.Clone(list), func(entry any) bool {
		text := jsontree.Format(entry)
		counts[text]--
		return counts[text] >= 0
	})
}

// namingKeys are those by which people tell a list's entries apart, in either controller's spelling.
var namingKeys = []string{"name", "key", "displayName", "display_name", "resourceType", "resource_type", "exclusionName", "exclusion_name"}

func nameOfEntry(entry any) string {
	for _, key := range namingKeys {
		name := jsontree.String(entry, key)
		if name != "" {
			return name
		}
	}
	return ""
}

// flow writes a value on one line as YAML would, with quotes only where a string could be taken for something else.
func flow(value any) string {
	switch value := value.(type) {
	case nil:
		return unset
	case jsontree.Object:
		var pairs []string
		for _, key := range jsontree.Keys(value) {
			pairs = append(pairs, key+": "+flow(value[key]))
		}
		return "{" + strings.Join(pairs, ", ") + "}"
	case []any:
		entries := make([]string, len(value))
		for i, entry := range value {
			entries[i] = flow(entry)
		}
		return "[" + strings.Join(entries, ", ") + "]"
	case string:
		if isBare(value) {
			return value
		}
	}
	return jsontree.Format(value)
}

func isBare(text string) bool {
	if text == jsontree.UnknownText || text == jsontree.SecretText || text == secret.ChangedText {
		return true
	}
	_, notNumber := strconv.ParseFloat(text, 64)
	looksLikeText := notNumber != nil && !slices.Contains([]string{"", "true", "false", "null"}, text)
	return looksLikeText && !strings.ContainsAny(text, " \t\n\"',[]{}()")
}

// longValue is the length at which a value is cut in a row. The API calls have it whole.
const longValue = 160

// words writes a difference. assumed marks a value before that is the model's.
func (d difference) words(assumed, whole bool) phrase {
	before, after := d.before, d.after
	if !whole {
		before, after = clipDifferently(before, after)
	}
	assumed = assumed && before != unset && before != jsontree.UnknownText
	switch {
	case before == "":
		return concat(field(d.path), own(" gains "), code(after))
	case after == "":
		return concat(field(d.path), own(" loses "), code(before))
	}
	return concat(field(d.path), own(": "), valueWords(before), own(unless(!assumed, " (assumed)")+" → "), valueWords(after))
}

func valueWords(value string) phrase {
	if value == unset {
		return own(unset)
	}
	return code(value)
}

// clipDifferently shortens two long values, and keeps the place where they begin to differ.
func clipDifferently(before, after string) (string, string) {
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	skipped := shared - longValue/4
	if skipped > 0 && max(len(before), len(after)) > longValue {
		before, after = "…"+strings.ToValidUTF8(before[skipped:], ""), "…"+strings.ToValidUTF8(after[skipped:], "")
	}
	return clip(before, longValue), clip(after, longValue)
}
