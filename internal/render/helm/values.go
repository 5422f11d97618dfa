package helm

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Values are one layer of a release's values: a file, a mapping or a --set.
type Values struct {
	// BelowDefaults means that the chart's own values go over them.
	BelowDefaults bool

	// input is their file, or "".
	input string
	// text is what they say, for a look at their keys.
	text func() []byte
	read func() (jsontree.Object, *plan.Gap)
	// set, if not nil, writes them into the layers below, as --set does, in place of a merge.
	set    func(below jsontree.Object) error
	locate func(field string) plan.Position
}

type valuesKey string

// File returns the values in a file.
func File(r *unit.Revision, name string) *Values {
	shared := *unit.Memo(r, valuesKey(name), func() *Values {
		file := r.File(name)
		values := fromText(file.Text, r.Label(name), func(line, column int) plan.Position { return r.Position(name, line, column) })
		return values.heldIn(r, name)
	})
	return &shared
}

// heldIn makes a file the input of the values, which then fail if it cannot be read.
func (v *Values) heldIn(r *unit.Revision, name string) *Values {
	if _, err := r.Read(name); err != nil {
		v.read = func() (jsontree.Object, *plan.Gap) { return nil, r.CannotRead(name, err) }
	}
	v.input = name
	return v
}

// Text returns the values in a text. locate gives the place of one of its lines.
func Text(text string, locate func(line int) plan.Position) *Values {
	return fromText(func() []byte { return []byte(text) }, "the values", func(line, _ int) plan.Position { return locate(line) })
}

func fromText(text func() []byte, what string, at func(line, column int) plan.Position) *Values {
	// Helm's own parser gives the values. Ours gives their places, and the line of a fault.
	trees := sync.OnceValues(func() ([]yamldoc.Tree, error) { return yamldoc.Trees(text()) })
	read := func() (jsontree.Object, *plan.Gap) {
		tree, err := loadValues(text())
		if err == nil {
			sops.Open(tree)
			return tree, nil
		}
		line, cause := 1, "it is no mapping"
		if _, fault := trees(); fault != nil {
			line, cause = yamldoc.Cause(fault)
		}
		return nil, &plan.Gap{Position: at(line, 0), Reason: fmt.Sprintf("cannot read %s: %s", what, cause)}
	}
	locate := func(field string) plan.Position {
		documents, _ := trees()
		for _, document := range slices.Backward(documents) {
			if line, column, found := document.Spots.Find(field); found {
				return at(line, column)
			}
		}
		return at(1, 0)
	}
	return &Values{text: text, read: sync.OnceValues(read), locate: locate}
}

func loadValues(text []byte) (jsontree.Object, error) {
	return loader.LoadValues(bytes.NewReader(text))
}

// Inline returns the values in a mapping. locate gives the place of one of its fields.
func Inline(tree jsontree.Object, locate func(field string) plan.Position) *Values {
	return &Values{
		text:   func() []byte { return []byte(jsontree.Format(tree)) },
		read:   func() (jsontree.Object, *plan.Gap) { return tree, nil },
		locate: locate,
	}
}

// In returns the values that a field of a sync object holds, as a mapping or as a text.
func In(o *krm.Object, field string) *Values {
	value, _ := o.At(field)
	if text, isText := value.(string); isText {
		return Text(text, func(line int) plan.Position { return o.LocateLine(field, line) })
	}
	return Inline(jsontree.Child(value, ""), func(key string) plan.Position { return o.Locate(jsontree.Join(field, key)) })
}

// Set returns the value of --set key=value, or of --set-string.
func Set(key, value string, asString bool, at plan.Position) *Values {
	parse := strvals.ParseInto
	if asString {
		parse = strvals.ParseIntoString
	}
	set := func(below jsontree.Object) error { return parse(key+"="+value, below) }
	read := func() (jsontree.Object, *plan.Gap) {
		tree := jsontree.Object{}
		if set(tree) != nil {
			return nil, &plan.Gap{Position: at, Reason: fmt.Sprintf("Helm cannot read the parameter %.60s", key)}
		}
		return tree, nil
	}
	return &Values{text: func() []byte { return []byte(key + "=") }, read: read, set: set, locate: func(string) plan.Position { return at }}
}

// SetLiteral returns the value of --set-literal key=text.
func SetLiteral(key, text string, at plan.Position) *Values {
	return Set(key, strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text), true, at)
}

// SetFile returns the value of --set-file key=name.
func SetFile(r *unit.Revision, key, name string) *Values {
	return SetLiteral(key, string(r.File(name).Text()), r.Position(name, 1, 0)).heldIn(r, name)
}

// merge returns the layers as one tree, which the caller may change. A layer that comes twice is one tree both
// times, as in Flux, so that the second keeps what a --set between them wrote into its mappings.
func merge(layers []*Values, defaults jsontree.Object) (jsontree.Object, *plan.Gap) {
	merged, copies := jsontree.Object{}, map[*Values]jsontree.Object{}
	for _, layer := range layers {
		tree, broken := layer.read()
		switch {
		case broken != nil:
			return nil, broken
		case layer.set != nil:
			if layer.set(merged) != nil {
				return nil, &plan.Gap{Position: layer.locate(""), Reason: "the parameter does not fit the values below it"}
			}
		case layer.BelowDefaults:
			merged = jsontree.Clone(loader.MergeMaps(tree, loader.MergeMaps(defaults, merged)))
		default:
			if copies[layer] == nil {
				copies[layer] = jsontree.Clone(tree)
			}
			merged = loader.MergeMaps(merged, copies[layer])
		}
	}
	return merged, nil
}
