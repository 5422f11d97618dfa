package fix

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// edit is a finding's fix as splices of one file.
type edit struct {
	finding plan.Finding
	// name is the file's name in the tree, with links followed.
	name    string
	splices []splice
	// replaced holds what the splices take the place of.
	replaced []string
	// old is the field's value, and public means that it is no secret.
	old    any
	public bool
}

// shown returns the texts that a diff may show of the edit.
func (e *edit) shown() []string {
	if !e.public {
		return nil
	}
	texts := []string{text(e.old), text(e.finding.Fix.Value)}
	for _, s := range e.splices {
		texts = append(texts, strings.Trim(s.text, `"'`))
	}
	return append(texts, e.replaced...)
}

// encrypted matches a value that SOPS has encrypted. Its checksum is one, and covers the plain values too.
var encrypted = lazyregexp.New(`\bENC\[\w+,data:`)

// proposer works out edits against the files as they stand in one round.
type proposer struct {
	pair      *source.Pair
	texts     map[string]string
	documents map[string]*document
}

// read points an edit at the file of a position, and returns its text.
func (p *proposer) read(e *edit, at plan.Position) (text string, err error) {
	e.finding.Position = at
	e.name, err = p.pair.Head.Resolve(p.pair.Name(at.File))
	if err != nil || !p.pair.IsWritable(e.name) {
		return "", fmt.Errorf("the value is written in %s, which is not in the work tree", at.File)
	}
	known, isKnown := p.texts[e.name]
	if isKnown {
		return known, nil
	}
	data, err := p.pair.Head.Read(e.name)
	if err != nil {
		return "", err
	}
	again, _ := encodeLike(data, source.Text(data))
	if !bytes.Equal(again, data) {
		return "", errors.New("the file holds bytes that are not valid in its encoding")
	}
	if encrypted().Match(source.Text(data)) {
		return "", errors.New("the file is encrypted with SOPS, which would refuse it after an edit: use sops edit")
	}
	p.texts[e.name] = string(source.Text(data))
	return p.texts[e.name], nil
}

func (p *proposer) open(e *edit, at plan.Position) (*document, error) {
	text, err := p.read(e, at)
	if err != nil {
		return nil, err
	}
	if p.documents[e.name] == nil {
		d, err := parse(text)
		if err != nil {
			return nil, err
		}
		p.documents[e.name] = d
	}
	return p.documents[e.name], nil
}

func (p *proposer) propose(f plan.Finding, o *krm.Object) (e *edit, err error) {
	e = &edit{finding: f}
	if hidden, isSecret := f.Fix.Value.(jsontree.Secret); isSecret {
		f.Fix = &plan.Fix{Value: string(hidden)}
		e.finding = f
	}
	old, written := o.At(f.Field)
	e.old, e.public = old, len(secret.Within(f.Field, old)) == 0
	setting, controlled := o.Setting(f.Field)
	switch {
	case !written:
		return e, errors.New("the manifest does not write the field")
	case controlled && f.Fix.Value != nil && !sameText(old, f.Fix.Value):
		e.splices, err = p.atSetter(e, setting, old)
	case controlled && setting.IsList && f.Field != setting.Field:
		err = fmt.Errorf("the list comes from the setter %s", setting.Setters[0].Name)
	case controlled:
		e.splices, err = p.inManifest(e, o.Written(f.Field), old)
	default:
		e.splices, err = p.inManifest(e, o.Locate(f.Field), old)
	}
	for _, s := range e.splices {
		e.replaced = append(e.replaced, strings.Trim(p.texts[e.name][s.start:s.end], `"'`))
	}
	return e, err
}

func text(value any) string {
	text, ok := value.(string)
	if ok {
		return text
	}
	return jsontree.Format(value)
}

// sameText reports whether two values differ only in type, which is decided by the manifest's quoting.
func sameText(a, b any) bool { return text(a) == text(b) }

// inManifest edits a value where it is written: in a manifest, a patch, a values file or a template.
func (p *proposer) inManifest(e *edit, at plan.Position, old any) ([]splice, error) {
	content, err := p.read(e, at)
	if err != nil {
		return nil, err
	}
	fix, field := e.finding.Fix, e.finding.Field
	if isTemplate(e.name, content) {
		return inTemplate(content, at.Line, fix, old)
	}
	d, err := p.open(e, at)
	if err != nil {
		return nil, err
	}
	if at.Column == 0 && fix.Value != nil { // a patch inside a kustomization
		return d.replaceWord(at.Line, at.Line, text(old), text(fix.Value))
	}
	found, ok := d.entryAt(at.Line, at.Column, strings.HasSuffix(field, "]"))
	if !ok {
		return nil, errShape
	}
	// The key is another where a JSON patch or a values file gives the value.
	isOwnKey := found.key == nil || field == found.key.Value || strings.HasSuffix(field, "."+found.key.Value)
	switch {
	case fix.Value != nil && !holds(found.value, old):
		return nil, errComputed
	case fix.Value != nil:
		return d.replace(found.value, fix.Value)
	case fix.Add != nil:
		return d.add(found.value, fix.Add)
	case !isOwnKey:
		return nil, errors.New("the value is given under another name, so the field itself cannot be edited here")
	case fix.Remove:
		return d.remove(found)
	case found.key != nil:
		return d.replace(found.key, fix.Rename)
	}
	return nil, errShape
}

// holds reports whether a node is the value itself, and no variable or part from which it is made.
func holds(node *yaml.Node, value any) bool {
	node = yamldoc.Deref(node)
	return node.Kind == yaml.ScalarNode && (node.Value == text(value) || sameText(yamldoc.Plain(node.Value), value))
}

func (p *proposer) atSetter(e *edit, setting krm.Setting, old any) ([]splice, error) {
	want := text(e.finding.Fix.Value)
	setter, ok := setting.Setters[0], true
	if !setting.IsList {
		setter, ok = setting.Solve(want)
	}
	if !ok {
		return nil, fmt.Errorf("no value of a single setter turns %s into it", setting.Pattern)
	}
	d, err := p.open(e, setter.Position)
	if err != nil {
		return nil, err
	}
	found, ok := d.entryAt(setter.Position.Line, setter.Position.Column, false)
	if !ok {
		return nil, errShape
	}
	value := yamldoc.Deref(found.value)
	if setting.IsList {
		return d.replaceWord(value.Line, value.Line+strings.Count(value.Value, "\n"), text(old), want)
	}
	return d.replace(found.value, setter.Value)
}
