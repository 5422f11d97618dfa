package value

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// digest writes values out for hashing. It gives one form to what Terraform converts freely, such as a
// list and a tuple, or 1 and "1".
type digest struct {
	content []byte
	// apart holds the tokens that setsApart chose. In content each leaves only a trace of its place.
	apart     []byte
	setsApart func(piece) bool
	traits    Traits
	marks     cty.ValueMarks
}

func digestOf(operation string, inputs []cty.Value, setsApart func(piece) bool) *digest {
	d := &digest{setsApart: setsApart, marks: cty.ValueMarks{}}
	d.text(operation)
	for _, input := range inputs {
		d.value(input)
	}
	return d
}

// Same reports whether two values are equal, if equal fingerprints mean equal unknowns.
func Same(a, b cty.Value) bool {
	return string(digestOf("", []cty.Value{a}, nil).content) == string(digestOf("", []cty.Value{b}, nil).content)
}

func (d *digest) value(v cty.Value) {
	v, marks := v.Unmark()
	for mark := range marks {
		d.marks[mark] = struct{}{}
	}
	switch {
	case v.IsNull():
		d.content = append(d.content, '~')
	case IsLazy(v):
		d.value(Settle(v))
	case v.Type() == cty.String:
		d.text(v.AsString())
	case v.Type() == cty.Bool:
		d.text(strconv.FormatBool(v.True()))
	case v.Type() == cty.Number:
		d.text(v.AsBigFloat().Text('f', -1))
	default:
		d.collection(v)
	}
}

func (d *digest) collection(v cty.Value) {
	d.content = append(d.content, '[')
	for key, item := range v.Elements() {
		if IsMapping(v) {
			d.content = append(d.content, '=')
			d.text(key.AsString())
		}
		d.value(item)
	}
	d.content = append(d.content, ']')
}

func (d *digest) text(text string) {
	d.content = append(d.content, '(')
	for _, p := range piecesOf(text) {
		d.traits |= p.traits
		if p.unknown && d.setsApart != nil && d.setsApart(p) {
			d.apart = append(d.apart, p.text...)
			p.text = ""
		}
		d.content = strconv.AppendQuoteToASCII(d.content, p.text)
	}
	d.content = append(d.content, ')')
}
