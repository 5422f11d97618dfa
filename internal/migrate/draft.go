package migrate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// draft gathers edits to some files. Every offset is one in the files as they were.
type draft struct {
	pair    *source.Pair
	from    source.Overlay
	splices map[string][]edit.Splice
}

func (m *migrator) draft(from source.Overlay) *draft {
	return &draft{m.pair.Between(nil, from), from, map[string][]edit.Splice{}}
}

// nameOf returns the tree's name for the file of a position, with links followed.
func (d *draft) nameOf(at plan.Position) (string, error) {
	name, err := d.pair.Head.Resolve(d.pair.Name(at.File))
	if err != nil || !d.pair.Head.IsFile(name) {
		return "", fmt.Errorf("it is written in %s, which is no file of this repository", at.File)
	}
	return name, nil
}

func (d *draft) text(name string) (string, error) {
	data, err := d.pair.Head.Read(name)
	if err != nil {
		return "", d.in(name, err)
	}
	text, err := edit.Decode(data)
	return text, d.in(name, err)
}

// in puts a file's name before an error, which may be nil.
func (d *draft) in(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", d.pair.Head.Display(name), err)
}

func (d *draft) yaml(name string) (*edit.YAML, error) {
	text, err := d.text(name)
	if err != nil {
		return nil, err
	}
	if edit.IsTemplate(name, text) {
		return nil, d.in(name, errors.New("it is a template, which is not edited"))
	}
	file, err := edit.ParseYAML(text)
	return file, d.in(name, err)
}

func (d *draft) hcl(name string) (*edit.HCL, error) {
	text, err := d.text(name)
	if err != nil {
		return nil, err
	}
	file, err := edit.ParseHCL(text)
	return file, d.in(name, err)
}

// add takes each splice once, since several units may ask for the same edit of a file that they share.
func (d *draft) add(name string, splices ...edit.Splice) {
	for _, splice := range splices {
		if !slices.Contains(d.splices[name], splice) {
			d.splices[name] = append(d.splices[name], splice)
		}
	}
}

// replaceAt gives another value to what is written at a position, in either language.
func (d *draft) replaceAt(at plan.Position, old, value any) error {
	name, err := d.nameOf(at)
	if err != nil {
		return err
	}
	text, err := d.text(name)
	if err != nil {
		return err
	}
	splices, err := edit.ReplaceAt(name, text, at, old, value)
	if err == nil {
		d.add(name, splices...)
	}
	return d.in(name, err)
}

// touched returns the names of the files that are edited.
func (d *draft) touched() []string {
	return slices.Collect(maps.Keys(d.splices))
}

// files returns the overlay with the edits made.
func (d *draft) files() (source.Overlay, error) {
	files := maps.Clone(d.from)
	for name, splices := range d.splices {
		data, err := d.pair.Head.Read(name)
		if err == nil {
			files[name], err = edit.File(name, data, splices)
		}
		if err != nil {
			return nil, d.in(name, err)
		}
	}
	return files, nil
}
