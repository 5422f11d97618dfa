package krm

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// manifestParser finds the objects in one file.
type manifestParser struct {
	*Interests
	name, display string
	converter     *yamldoc.Converter
	templated     bool
	marks         []mark
	objects       []*Object
	// starts holds the first line of every document and List item, whether it matters or not.
	starts []start
}

type start struct {
	line   int
	object *Object
}

// Parse returns the objects that are kept in a file's text, which has been through yamldoc.Text.
func (s *Interests) Parse(name, display string, text []byte) ([]*Object, error) {
	p := &manifestParser{Interests: s, name: name, display: display, converter: yamldoc.NewConverter(len(text))}
	if bytes.Contains(text, []byte("#@")) && yttComment().Match(text) {
		return nil, &yamldoc.Error{Line: 1, Message: "it is a ytt template"}
	}
	p.templated = mayHoldPlaceholders(text)
	if p.templated && bytes.ContainsRune(text, '#') {
		p.converter.Visit = p.noteMark
	}
	if err := yamldoc.Each(text, p.document); err != nil {
		return nil, err
	}
	if bytes.Contains(text, []byte(IgnoreComment)) {
		p.attachComments(strings.Split(string(text), "\n"))
	}
	return p.objects, nil
}

func (p *manifestParser) document(root *yaml.Node) error {
	items := yamldoc.Items(root)
	if strings.HasSuffix(yamldoc.String(root, "kind"), "List") {
		items = yamldoc.Items(yamldoc.Get(root, "items"))
	}
	if items == nil {
		return p.object(root)
	}
	p.starts = append(p.starts, start{line: root.Line})
	for _, item := range items {
		if err := p.object(item); err != nil {
			return err
		}
	}
	return nil
}

func (p *manifestParser) object(root *yaml.Node) error {
	p.starts = append(p.starts, start{line: root.Line})
	apiVersion, kind := yamldoc.String(root, "apiVersion"), yamldoc.String(root, "kind")
	role := p.RoleOf(apiVersion, kind, yamldoc.String(root, "metadata", "name"))
	if role == 0 && yamldoc.Get(root, "<<") == nil {
		return p.hiddenObject(root)
	}
	p.marks = nil
	value, spots, err := p.converter.Convert(root)
	if err != nil && role.Any(Data|Workloads) {
		return p.hiddenObject(root) // whatever needs it will miss it
	}
	if err != nil {
		return err
	}
	o := p.NewObject(value, p.name, plan.Position{File: p.display, Line: root.Line, Column: root.Column})
	if o == nil {
		return nil
	}
	if len(spots) > maxGKEValues && o.IsGKE() {
		return yamldoc.Errorf(root, "%v", errHugeObject)
	}
	o.spots, o.marks, o.templated = spots, p.marks, p.templated
	p.objects = append(p.objects, o)
	p.starts[len(p.starts)-1].object = o
	return nil
}

// hiddenObject refuses a document that is skipped only because of a slip, since that would be
// planned as a deletion.
func (p *manifestParser) hiddenObject(root *yaml.Node) error {
	apiVersion, kinds := yamldoc.String(root, "apiVersion"), 0
	for key, value := range yamldoc.Pairs(root) {
		if key.Value != "kind" {
			continue
		}
		kinds++
		if kinds > 1 && p.Role(apiVersion, value.Value) == GKE {
			return yamldoc.Errorf(key, `the key "kind" is a duplicate: is a --- missing between two objects?`)
		}
	}
	if yamldoc.String(root, "kind") == "List" && len(yamldoc.Items(yamldoc.Get(root, "items"))) > 0 {
		return yamldoc.Errorf(root, "a List stands inside another: put its items into the outer one")
	}
	if kinds == 0 && p.checksVersion(apiVersion) {
		return yamldoc.Errorf(root, "the object has no kind")
	}
	return nil
}
