package fix

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

var errComputed = errors.New("the value is computed from what is written there, so it must be fixed by hand")

// proposal is a finding's fix as splices of one file.
type proposal struct {
	finding plan.Finding
	// name is the file's name in the tree, with links followed.
	name    string
	splices []edit.Splice
	// replaced holds what the splices take the place of.
	replaced []string
	// old is the field's value, and public means that it is no secret.
	old    any
	public bool
}

// shown returns the texts that a diff may show of the edit.
func (e *proposal) shown() []string {
	if !e.public {
		return nil
	}
	texts := []string{edit.TextOf(e.old), edit.TextOf(e.finding.Fix.Value)}
	for _, s := range e.splices {
		texts = append(texts, strings.Trim(s.Text, `"'`))
	}
	return append(texts, e.replaced...)
}

// proposer works out edits against the files as they stand in one round.
type proposer struct {
	pair      *source.Pair
	texts     map[string]string
	documents map[string]*edit.YAML
}

// read points an edit at the file of a position, and returns its text.
func (p *proposer) read(e *proposal, at plan.Position) (text string, err error) {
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
	if text, err = edit.Decode(data); err == nil {
		p.texts[e.name] = text
	}
	return text, err
}

func (p *proposer) open(e *proposal, at plan.Position) (*edit.YAML, error) {
	text, err := p.read(e, at)
	if err != nil {
		return nil, err
	}
	if p.documents[e.name] == nil {
		d, err := edit.ParseYAML(text)
		if err != nil {
			return nil, err
		}
		p.documents[e.name] = d
	}
	return p.documents[e.name], nil
}

func (p *proposer) proposeFor(f plan.Finding, s *state) (*proposal, error) {
	if o := s.objects[resourceKey{f.Unit, f.Resource}]; o != nil {
		return p.propose(f, o)
	}
	e := &proposal{finding: f}
	var err error
	e.splices, err = p.inTerraform(e, s)
	return e, err
}

func (p *proposer) propose(f plan.Finding, o *krm.Object) (e *proposal, err error) {
	e = &proposal{finding: f}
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
		e.replaced = append(e.replaced, strings.Trim(p.texts[e.name][s.Start:s.End], `"'`))
	}
	return e, err
}

// sameText reports whether two values differ only in type, which is decided by the manifest's quoting.
func sameText(a, b any) bool { return edit.TextOf(a) == edit.TextOf(b) }

// inManifest edits a value where it is written: in a manifest, a patch, a values file or a template.
func (p *proposer) inManifest(e *proposal, at plan.Position, old any) ([]edit.Splice, error) {
	content, err := p.read(e, at)
	if err != nil {
		return nil, err
	}
	fix, field := e.finding.Fix, e.finding.Field
	if edit.IsTemplate(e.name, content) {
		return edit.InTemplate(content, at.Line, old, fix.Value)
	}
	d, err := p.open(e, at)
	if err != nil {
		return nil, err
	}
	if at.Column == 0 && fix.Value != nil { // a patch inside a kustomization
		return d.ReplaceWord(at.Line, at.Line, edit.TextOf(old), edit.TextOf(fix.Value))
	}
	found, ok := d.EntryAt(at.Line, at.Column, strings.HasSuffix(field, "]"))
	if !ok {
		return nil, edit.ErrShape
	}
	// The key is another where a JSON patch or a values file gives the value.
	isOwnKey := found.Key == nil || field == found.Key.Value || strings.HasSuffix(field, "."+found.Key.Value)
	switch {
	case fix.Value != nil && !edit.Holds(found.Value, old):
		return nil, errComputed
	case fix.Value != nil:
		return d.Replace(found.Value, fix.Value)
	case fix.Add != nil:
		return d.Add(found.Value, fix.Add)
	case !isOwnKey:
		return nil, errors.New("the value is given under another name, so the field itself cannot be edited here")
	case fix.Remove:
		return d.Remove(found)
	case found.Key != nil:
		return d.Replace(found.Key, fix.Rename)
	}
	return nil, edit.ErrShape
}

func (p *proposer) atSetter(e *proposal, setting krm.Setting, old any) ([]edit.Splice, error) {
	want := edit.TextOf(e.finding.Fix.Value)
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
	found, ok := d.EntryAt(setter.Position.Line, setter.Position.Column, false)
	if !ok {
		return nil, edit.ErrShape
	}
	value := yamldoc.Deref(found.Value)
	if setting.IsList {
		return d.ReplaceWord(value.Line, value.Line+strings.Count(value.Value, "\n"), edit.TextOf(old), want)
	}
	return d.Replace(found.Value, setter.Value)
}
