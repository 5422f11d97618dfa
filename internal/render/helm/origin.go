package helm

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// maxSuspects is how many values are tried for one field. Each costs a rendering, once for the release.
const maxSuspects = 6

// probe finds the value behind a field by asking the chart: it changes a likely value, renders again, and
// sees whether the field follows.
type probe struct {
	first   *trial
	objects []*krm.Object

	mutex sync.Mutex
	// leaves are the values by their fields, and before those of the base, or nil.
	leaves func() map[string]any
	before *probe
	// tweaked holds the objects that result from a change to each value that was tried.
	tweaked map[string][]*krm.Object
}

func newProbe(first *trial, objects []*krm.Object) *probe {
	leaves := sync.OnceValue(func() map[string]any { return krm.Leaves(first.values) })
	return &probe{first: first, objects: objects, leaves: leaves, tweaked: map[string][]*krm.Object{}}
}

// origin is that of one of a release's objects.
type origin struct {
	*probe
	index int
}

// attach gives an object the places of its template and its values.
func (p *probe) attach(o *krm.Object, index int) *krm.Object {
	own := origin{p, index}
	start := own.inTemplate("kind")
	attached := o.Moved(p.first.printedBy[index].name, start).Derive(o.Value, own)
	for _, comment := range o.Comments {
		comment.Position = own.inTemplate(comment.Field)
		attached.Comments = append(attached.Comments, comment)
	}
	return attached
}

// Blame implements krm.Blamer.
func (o origin) Blame(previous krm.Origin) {
	if old, isHelm := previous.(origin); isHelm {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.before = old.probe
	}
}

// Locate implements krm.Origin.
func (o origin) Locate(field string, line int) (plan.Position, bool) {
	if field == "" {
		return plan.Position{}, false
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, suspect := range o.suspects(field) {
		position, isHere := o.first.locateValue(suspect)
		if isHere && o.follows(field, suspect) {
			return position, true
		}
	}
	if o.first.printedBy[o.index].chart.revision.IsForeign() {
		return plan.Position{}, false
	}
	return krm.Below(o.inTemplate(field), line), true
}

// suspects returns the values that may give a field, the likeliest first: those that the change edited,
// those that read like it, and those whose keys are like its own and its object's name.
func (o origin) suspects(field string) []string {
	object := o.objects[o.index]
	value, _ := object.At(field)
	text := jsontree.Format(value)
	_, key := jsontree.Split(jsontree.WithoutIndexes(field))
	scores := map[string]int{}
	for name, leaf := range o.leaves() {
		isEdited := o.before != nil && !jsontree.Equal(o.before.leaves()[name], leaf)
		printed := strings.Trim(jsontree.Format(leaf), `"`)
		isEqual := printed == strings.Trim(text, `"`)
		isPart := len(printed) > 1 && strings.Contains(text, printed)
		if leaf == nil || !isEdited && !isEqual && !isPart {
			continue
		}
		steps := strings.Split(jsontree.WithoutIndexes(name), ".")
		fitsKey := strings.EqualFold(steps[len(steps)-1], key)
		fitsName := slices.ContainsFunc(steps, func(step string) bool { return strings.Contains(object.Name, step) })
		for _, sign := range []bool{isEdited, isEqual, fitsName, fitsKey} {
			scores[name] *= 2
			if sign {
				scores[name]++
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(scores[b]-scores[a], cmp.Compare(a, b)) })
	return names[:min(len(names), maxSuspects)]
}

// follows reports whether a field changes when a value does.
func (o origin) follows(field, name string) bool {
	objects, tried := o.tweaked[name]
	if !tried {
		other := &trial{installation: o.first.installation, found: o.first.found}
		other.tweak = func(values jsontree.Object) { maps.Copy(values, withAnother(values, name)) }
		objects, _ = other.run().objects()
		o.tweaked[name] = objects
	}
	if len(objects) != len(o.objects) {
		return false
	}
	was, _ := o.objects[o.index].At(field)
	is, _ := objects[o.index].At(field)
	return !jsontree.Equal(was, is)
}

func withAnother(values jsontree.Object, name string) jsontree.Object {
	return krm.MapLeaves(values, "", func(field string, leaf any) any {
		// Each subchart has its own copy of the globals.
		isCopy := strings.HasPrefix(name, "global.") && strings.HasSuffix(field, "."+name)
		if field != name && !isCopy {
			return leaf
		}
		switch leaf := leaf.(type) {
		case bool:
			return !leaf
		case float64:
			return leaf + 1
		case int64:
			return leaf + 1
		case string:
			return leaf + "1"
		}
		return leaf
	}).(jsontree.Object)
}

// locateValue returns where the highest layer gives a value, if that is in the repository.
func (t *trial) locateValue(name string) (plan.Position, bool) {
	for _, layer := range slices.Backward(t.release.Values) {
		tree, _ := layer.read()
		if value, found := krm.ValueAt(tree, name); found && value != nil {
			return layer.locate(name), true
		}
	}
	return t.chart.locateDefault(name)
}

func (c *chart) locateDefault(name string) (plan.Position, bool) {
	defaults := File(c.revision, path.Join(c.dir, valuesFile))
	tree, _ := defaults.read()
	if _, found := krm.ValueAt(tree, name); found {
		return defaults.locate(name), !c.revision.IsForeign()
	}
	key, rest, _ := strings.Cut(name, ".")
	for _, dependency := range c.metadata.Dependencies {
		if dependency.Alias == key {
			key = dependency.Name
		}
	}
	for _, subchart := range c.subcharts {
		if subchart.metadata.Name == key {
			return subchart.locateDefault(rest)
		}
	}
	return plan.Position{}, false
}

// inTemplate returns the line of the template on which a field's key stands, or the last of its parents'.
func (o origin) inTemplate(field string) plan.Position {
	file := o.first.printedBy[o.index]
	lines := unit.Memo(file.chart.revision, file, func() []string {
		return strings.Split(string(file.chart.revision.File(file.name).Text()), "\n")
	})
	kind := o.objects[o.index].Kind
	at := max(slices.IndexFunc(lines, func(line string) bool { return krm.KindKey(kind)([]byte(line)) }), 0)
	for key := range strings.SplitSeq(jsontree.WithoutIndexes(field), ".") {
		hasKey := func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " -"), key+":") }
		at += max(slices.IndexFunc(lines[at:], hasKey), 0)
	}
	return file.chart.revision.Position(file.name, at+1, 0)
}
