package fn

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// document is one document of a file.
type document struct {
	value any
	spots yamldoc.Spots
}

// documents returns those that come before the first fault, if the file has one.
func documents(data []byte) (found []document) {
	converter := yamldoc.NewConverter(len(data))
	_ = yamldoc.Each(yamldoc.Text(data), func(root *yaml.Node) error {
		value, spots, err := converter.Convert(root)
		found = append(found, document{value, spots})
		return err
	})
	return found
}

func (it *item) among(file []document) (document, bool) {
	if it.index < 0 || it.index >= len(file) || jsontree.String(file[it.index].value, "kind") != it.kind() {
		return document{}, false
	}
	return file[it.index], true
}

// locator turns positions in the files made of the items into positions in the real ones.
type locator struct {
	*kptPackage
	made, real map[string][]document
	byFile     map[string][]*item
}

func (p *kptPackage) newLocator() *locator {
	l := &locator{p, map[string][]document{}, map[string][]document{}, map[string][]*item{}}
	for _, it := range p.items {
		if it.line > 0 {
			l.byFile[it.file] = append(l.byFile[it.file], it)
		}
	}
	return l
}

// locate returns the true position, without a line if the file cannot be found, and the document's index.
func (l *locator) locate(at plan.Position) (position plan.Position, index int) {
	items := l.byFile[at.File]
	switch {
	case l.builtFromDisk || len(items) == 0 && at.File != source.Stdin:
		return at, 0
	case !l.hasPaths || at.File == unnamedFile:
		return plan.Position{}, 0
	}
	position.File = at.File
	next, _ := slices.BinarySearchFunc(items, at.Line+1, func(it *item, line int) int { return it.line - line })
	if next == 0 {
		return position, 0
	}
	if l.made[at.File] == nil && l.disk != nil {
		data, _ := l.disk.Head.Read(path.Join(l.disk.WorkDir, at.File))
		l.made[at.File], l.real[at.File] = documents(l.files[at.File]), documents(data)
	}
	it := items[next-1]
	if real, ok := it.among(l.real[at.File]); ok && next <= len(l.made[at.File]) {
		position.Line, position.Column, _ = real.spots.Find(l.made[at.File][next-1].spots.FieldAt(at.Line))
	}
	return position, it.index
}
