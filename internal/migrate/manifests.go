package migrate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
)

const poolKind = "ContainerNodePool"

// piece is a document, or an item of a list, that declares a pool or patches it by name.
type piece struct {
	name string
	file *edit.YAML
	node *yaml.Node
	// list is nil for a document.
	list *yaml.Node
}

func (p piece) span() (edit.Span, error) {
	if p.list != nil {
		return p.file.ItemSpan(p.list, p.node)
	}
	return p.file.DocumentSpan(p.node)
}

// manifestOf returns the piece in which an object is declared.
func manifestOf(edits *draft, d *declaration) (found piece, err error) {
	name, err := edits.nameOf(d.position())
	if err != nil {
		return found, err
	}
	file, err := edits.yaml(name)
	if err != nil {
		return found, err
	}
	for _, p := range objectsIn(name, file) {
		if p.node.Line <= d.position().Line {
			found = p
		}
	}
	if yamldoc.String(found.node, "kind") != d.object.Kind {
		return found, edits.in(name, edit.ErrShape)
	}
	return found, nil
}

func objectsIn(name string, file *edit.YAML) []piece {
	var pieces []piece
	for _, root := range file.Roots {
		pieces = append(pieces, piece{name, file, root, nil})
		list := yamldoc.Get(root, "items")
		for _, item := range yamldoc.Items(list) {
			pieces = append(pieces, piece{name, file, item, list})
		}
	}
	return pieces
}

func setInManifest(edits *draft, d *declaration, s setting) error {
	manifest, err := manifestOf(edits, d)
	if err != nil {
		return err
	}
	splices, err := manifest.file.Set(manifest.node, s.keys, s.value)
	edits.add(manifest.name, splices...)
	return edits.in(manifest.name, err)
}

// piecesOf returns a pool's manifest, and then the patches of its unit that name it.
func piecesOf(edits *draft, d *declaration) ([]piece, error) {
	manifest, err := manifestOf(edits, d)
	if err != nil {
		return nil, err
	}
	pieces, pool := []piece{manifest}, yamldoc.String(manifest.node, "metadata", "name")
	inputs := slices.Concat(d.in.Unit.Inputs, d.in.Unit.Result().Inputs)
	slices.Sort(inputs)
	for _, name := range slices.Compact(inputs) {
		if slices.Contains(kustomizationNames, path.Base(name)) {
			pieces = append(pieces, patchesIn(edits, name, pool)...)
		}
	}
	return pieces, nil
}

// patchesIn passes over a file that it cannot read. If that held a patch, the new pool's values will show it.
func patchesIn(edits *draft, kustomization, pool string) []piece {
	file, err := edits.yaml(kustomization)
	if err != nil || len(file.Roots) == 0 {
		return nil
	}
	var pieces []piece
	for _, field := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		list := yamldoc.Get(file.Roots[0], field)
		for _, item := range yamldoc.Items(list) {
			entry := piece{kustomization, file, item, list}
			if target := yamldoc.Get(item, "target"); target != nil {
				if slices.Contains([]string{"", poolKind}, yamldoc.String(target, "kind")) && yamldoc.String(target, "name") == pool {
					pieces = append(pieces, entry)
				}
				continue
			}
			if inline, err := edit.ParseYAML(yamldoc.String(item, "patch") + item.Value); err == nil && slices.ContainsFunc(inline.Roots, isPoolNamed(pool)) {
				pieces = append(pieces, entry)
				continue
			}
			name := path.Join(path.Dir(kustomization), yamldoc.String(item, "path")+item.Value)
			if patches, err := edits.yaml(name); err == nil {
				pieces = append(pieces, slices.DeleteFunc(objectsIn(name, patches), func(p piece) bool { return !isPoolNamed(pool)(p.node) })...)
			}
		}
	}
	return pieces
}

func isPoolNamed(pool string) func(*yaml.Node) bool {
	return func(object *yaml.Node) bool {
		return yamldoc.String(object, "kind") == poolKind && yamldoc.String(object, "metadata", "name") == pool
	}
}

// renameManifests gives the wanted pool its new name, in its manifest and its patches.
func renameManifests(edits *draft, s *swap) error {
	pieces, err := piecesOf(edits, s.wanted)
	if err != nil {
		return err
	}
	pool := yamldoc.String(pieces[0].node, "metadata", "name")
	for _, p := range pieces {
		splices, err := p.rename(s, pool)
		if err != nil {
			return edits.in(p.name, err)
		}
		edits.add(p.name, splices...)
	}
	return nil
}

func (p piece) rename(s *swap, pool string) ([]edit.Splice, error) {
	names := []*yaml.Node{yamldoc.Get(p.node, "metadata", "name"), yamldoc.Get(p.node, "target", "name")}
	if !s.hasNewName() {
		names = append(names, yamldoc.Get(p.node, "spec", "resourceID"))
	}
	names = slices.DeleteFunc(names, yamldoc.IsNull)
	if len(names) == 0 {
		return p.renameInText(pool, s.renameWithinLimit(pool))
	}
	var splices []edit.Splice
	for _, name := range names {
		replaced, err := p.file.Replace(name, s.renameWithinLimit(name.Value))
		if err != nil {
			return nil, err
		}
		splices = append(splices, replaced...)
		if pattern, isSet := p.file.Setter(name.Line); isSet {
			pattern.Text = s.rename(pattern.Text, "-")
			splices = append(splices, pattern)
		}
	}
	return splices, nil
}

// renameInText edits a patch that a kustomization holds as a string.
func (p piece) renameInText(old, name string) ([]edit.Splice, error) {
	span, err := p.span()
	found := regexp.MustCompile(`\bname: +["']?(` + regexp.QuoteMeta(old) + `)["',}\s]`).FindStringSubmatchIndex(p.file.Text[span.Start:span.End] + "\n")
	if err != nil || found == nil {
		return nil, edit.ErrShape
	}
	return []edit.Splice{{Start: span.Start + found[2], End: span.Start + found[3], Text: name}}, nil
}

// keepManifests puts each piece of the old pool, as it was, before the new pool's piece in the same file.
func keepManifests(edits, old *draft, s *swap) error {
	oldPieces, err := piecesOf(old, s.old)
	if err != nil {
		return err
	}
	pieces, err := piecesOf(edits, s.wanted)
	if err != nil {
		return err
	}
	for i, kept := range oldPieces {
		beside, pins := 0, []edit.Splice(nil)
		if i == 0 {
			pins = kept.pin(s)
		} else if beside = 1 + slices.IndexFunc(pieces[1:], func(p piece) bool { return p.name == kept.name }); beside == 0 {
			continue // the change leaves its file alone, or else the old pool's values will show that it is gone
		}
		from, errFrom := kept.span()
		to, errTo := pieces[beside].span()
		if errFrom != nil || errTo != nil {
			return edits.in(kept.name, edit.ErrShape)
		}
		text := from.Cut(kept.file.Text, pins)
		if kept.list == nil {
			text += "---\n"
		}
		edits.add(pieces[beside].name, edit.Insert(to.Start, edit.WithNewlinesOf(pieces[beside].file.Text, text)))
	}
	return nil
}

// pin frees the old pool's manifest of the kpt setters that will give other values.
func (p piece) pin(s *swap) []edit.Splice {
	var splices []edit.Splice
	for _, field := range s.old.differences(s.wanted) {
		setting, isSet := s.old.object.Setting(field)
		if !isSet {
			continue
		}
		at := s.old.object.Written(setting.Field)
		pins := p.file.DropSetter(at.Line)
		// The manifest need not have been rendered since the setter last changed.
		entry, isFound := p.file.EntryAt(at.Line, at.Column, strings.HasSuffix(setting.Field, "]"))
		if value := s.old.at(field); isFound && !setting.IsList && !edit.Holds(entry.Value, value) {
			replaced, _ := p.file.Replace(entry.Value, value) // if it fails, the old pool's values will show it
			pins = append(pins, replaced...)
		}
		splices = append(splices, pins...)
	}
	return splices
}
