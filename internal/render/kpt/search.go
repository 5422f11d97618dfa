package kpt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// search is the config of search-replace.
type search struct {
	byValue, byPath, putValue string
	// byPattern may be nil.
	byPattern *regexp.Regexp
}

func (s *step) searchReplace() mutation {
	c := s.config()
	find := search{byValue: c.text("data.by-value"), byPath: c.text("data.by-path"), putValue: c.text("data.put-value")}
	var err error
	if pattern := c.text("data.by-value-regex"); pattern != "" {
		find.byPattern, err = regexp.Compile(pattern)
	}
	isUnknown := func(key string) bool {
		return !slices.Contains([]string{"by-value", "by-value-regex", "by-path", "by-file-path", "put-value", "put-comment"}, key)
	}
	addsSetters := strings.Contains(c.text("data.put-comment"), "kpt-set:")
	if err != nil || addsSetters || !c.hasOnly() || slices.ContainsFunc(jsontree.Keys(jsontree.Child(c.value, "data")), isUnknown) {
		return nil
	}
	byFile, locate := c.text("data.by-file-path"), func() plan.Position { return c.locate("data.put-value") }
	return func(o *krm.Object) (*krm.Object, *plan.Gap) {
		isInFile := byFile == "" || doublestar.MatchUnvalidated(byFile, source.Relative(s.pipeline.dir, o.File()))
		if find.putValue == "" || !isInFile {
			return o, nil
		}
		origin := given{}
		value := find.replace(o.Value, func(field string) { origin[field] = locate })
		if len(origin) == 0 {
			return o, nil
		}
		return o.Derive(value, origin), nil
	}
}

// replace returns a changed copy of an object, and tells of each field that it writes.
func (s search) replace(object jsontree.Object, wrote func(field string)) jsontree.Object {
	hasValue := s.byValue != "" || s.byPattern != nil
	if isOnePath := s.byPath != "" && !strings.ContainsAny(s.byPath, "*["); isOnePath && !hasValue {
		object = jsontree.Clone(object)
		jsontree.Set(object, s.byPath, typed(s.putValue))
		wrote(s.byPath)
		return object
	}
	replaced := krm.MapLeaves(object, "", func(field string, leaf any) any {
		text := textOf(leaf)
		hasThatValue := s.byValue != "" && s.byValue == text || s.byPattern != nil && s.byPattern.MatchString(text)
		isOnPath := s.byPath != "" && matchesPath(strings.Split(s.byPath, "."), strings.Split(field, "."))
		if hasValue && !hasThatValue || (s.byPath != "" || !hasValue) && !isOnPath {
			return leaf
		}
		wrote(field)
		// A value keeps its quotes, which a text must have had if it reads as something else, and a label needs.
		_, isText := leaf.(string)
		if isText && (typed(text) != leaf || strings.HasPrefix(field, "metadata.")) {
			return s.put(text)
		}
		return typed(s.put(text))
	})
	return replaced.(jsontree.Object)
}

// put returns what takes the place of a whole value, with the pattern's groups filled in.
func (s search) put(old string) string {
	text := s.putValue
	if s.byPattern == nil {
		return text
	}
	for i, group := range s.byPattern.FindStringSubmatch(old) {
		if i > 0 {
			text = strings.ReplaceAll(text, "${"+strconv.Itoa(i)+"}", group)
		}
	}
	return text
}

// typed reads a text as a scalar without quotes.
func typed(text string) any {
	documents, _ := yamldoc.Trees([]byte(text))
	if len(documents) == 1 {
		switch value := documents[0].Value.(type) {
		case bool, float64:
			return value
		}
	}
	return text
}

// matchesPath takes * for any one part of a path, ** for any number, and [*] for any index.
func matchesPath(pattern, parts []string) bool {
	reached := make([]bool, len(parts)+1)
	reached[0] = true
	for _, wanted := range pattern {
		next := make([]bool, len(reached))
		for i := range reached {
			if wanted == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && reached[i-1] && matchesPart(wanted, parts[i-1])
			}
		}
		reached = next
	}
	return reached[len(parts)]
}

func matchesPart(pattern, part string) bool {
	wantedName, wantedIndex, _ := strings.Cut(pattern, "[")
	name, index, isIndexed := strings.Cut(part, "[")
	fitsIndex := wantedIndex == index || isIndexed && wantedIndex == "*]"
	return pattern == "*" || fitsIndex && (wantedName == name || wantedName == "*")
}
