package helm

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

var valuesRead = lazyregexp.New(`\.Values\.(\w+)|\.Values "([\w-]+)"`)

type keysKey string

// keys returns the top-level keys that a chart's values have or its templates read.
func (c *chart) keys() map[string]bool {
	return unit.Memo(c.revision, keysKey(c.dir), func() map[string]bool {
		keys := map[string]bool{}
		defaults, _ := File(c.revision, path.Join(c.dir, valuesFile)).read()
		for key := range defaults {
			keys[key] = true
		}
		for _, file := range c.contents() {
			for _, found := range valuesRead().FindAllSubmatch(file.Data, -1) {
				keys[string(found[1])+string(found[2])] = true
			}
		}
		for _, dependency := range c.metadata.Dependencies {
			keys[cmp.Or(dependency.Alias, dependency.Name)], keys["global"] = true, true
		}
		return keys
	})
}

// fits reports whether a file looks like values for the chart: most of its keys are the chart's.
func (c *chart) fits(r *unit.Revision, name string) bool {
	if !krm.IsManifest(name) {
		return false
	}
	text := r.File(name).Text()
	isObject := bytes.Contains(text, []byte("apiVersion")) && !r.File(name).Mentions.Any(krm.GKE)
	if isObject || !krm.Words(slices.Collect(maps.Keys(c.keys()))...)(text) {
		return false
	}
	given, known := yamldoc.TopLevel(text), 0
	for key := range given {
		if c.keys()[key] {
			known++
		}
	}
	return 2*known > len(given) && given["kind"] == ""
}

type strayKey string

// strayValues returns the files outside all charts that look like values for a chart of GKE objects, and that no unit reads. One
// that the change edits is left to the accounting.
func strayValues(c *chart) []string {
	r := c.revision
	return unit.Memo(r, strayKey(c.dir), func() []string {
		var names []string
		for _, found := range r.Listing {
			_, taken := r.TakenBy(found.Name)
			isYAML := strings.HasSuffix(found.Name, ".yaml") || strings.HasSuffix(found.Name, ".yml")
			isUnaccounted := !taken && !r.Comparison.Touches(found.Name) && !liesInChart(r, found.Name)
			if isYAML && isUnaccounted && c.fits(r, found.Name) {
				names = append(names, found.Name)
			}
		}
		return names
	})
}

func liesInChart(r *unit.Revision, name string) bool {
	for dir := name; dir != "."; {
		if dir = path.Dir(dir); r.IsFile(path.Join(dir, ChartFile)) {
			return true
		}
	}
	return false
}

// ValuesFor returns the folder of a chart of GKE objects for which a file looks like values, or "".
func ValuesFor(r *unit.Revision, name string) string {
	for _, dir := range r.FoldersWith(ChartFile) {
		c := chartAt(r, dir)
		if !IsGKEChart(r, dir) {
			continue
		}
		relative := source.Relative(dir, name)
		if slices.Contains(c.inputs, name) || isValuesFile(relative) || c.fits(r, name) {
			return dir
		}
	}
	return ""
}

// NamesGKEChart reports whether a text names the folder of a chart of GKE objects.
func NamesGKEChart(r *unit.Revision, text []byte) bool {
	return slices.ContainsFunc(r.FoldersWith(ChartFile), func(dir string) bool {
		return bytes.Contains(text, []byte("/"+path.Base(dir))) && IsGKEChart(r, dir)
	})
}

// IsGKEChart reports whether a folder holds a chart that can make GKE objects.
func IsGKEChart(r *unit.Revision, dir string) bool {
	return r.IsFile(path.Join(dir, ChartFile)) && unit.Memo(r, mentionsKey(dir), chartAt(r, dir).mentions).Any(krm.GKE)
}

// IsTemplate reports whether a file lies among a chart's templates.
func IsTemplate(r *unit.Revision, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "templates" && r.IsFile(path.Join(path.Dir(dir), ChartFile)) {
			return true
		}
	}
	return false
}
