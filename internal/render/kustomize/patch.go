package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// patch is a strategic merge patch or a list of JSON patch operations. kustomize applies it; this is
// only for telling where a value came from.
type patch struct {
	node *yaml.Node
	yamldoc.Tree
	// at turns a place in its text into one in a file.
	at func(line, column int) plan.Position
	// kind and name say what it applies to. Either is empty where it is left to a selector.
	kind, name string
	comments   []krm.Comment
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.Contains(entry, ": ")
}

// documents parses an entry that is YAML text or the path of a file.
func (k *kustomization) documents(entry string) []*patch {
	if isInline(entry) {
		return k.inlineDocuments(entry, nil)
	}
	return k.fileDocuments(entry)
}

// inlineDocuments parses a text. locate is nil for one that stands in the kustomization itself.
func (k *kustomization) inlineDocuments(text string, locate func(line int) plan.Position) []*patch {
	if locate == nil {
		locate = func(line int) plan.Position { return krm.Below(k.place(text), line) }
	}
	return k.parse([]byte(text), "a patch", func(line, _ int) plan.Position { return locate(line) })
}

func (k *kustomization) fileDocuments(entry string) []*patch {
	name := path.Join(k.dir, k.local(entry)) // which reports a file that cannot be read
	file := k.revision.File(name)
	text := file.Text()
	patches := k.parse(text, k.revision.Label(name), func(line, column int) plan.Position { return k.revision.Position(name, line, column) })
	if !bytes.Contains(text, []byte(krm.IgnoreComment)) {
		return patches
	}
	objects, _ := file.Objects()
	for _, p := range patches {
		if i := slices.IndexFunc(objects, func(o *krm.Object) bool { return o.Position.Line == p.node.Line }); i >= 0 {
			p.comments = objects[i].Comments
		}
	}
	return patches
}

func (k *kustomization) parse(text []byte, what string, at func(line, column int) plan.Position) []*patch {
	var found []*patch
	converter := yamldoc.NewConverter(len(text))
	err := yamldoc.Each(text, func(root *yaml.Node) error {
		value, spots, err := converter.Convert(root)
		found = append(found, &patch{node: root, Tree: yamldoc.Tree{Value: value, Spots: spots}, at: at})
		return err
	})
	if err == nil {
		return found
	}
	line, cause := yamldoc.Cause(err)
	k.broken = cmp.Or(k.broken, &plan.Gap{Position: at(line, 0), Reason: fmt.Sprintf("cannot read %s: %s", what, cause)})
	return nil
}

func (k *kustomization) readPatches() {
	var merges []types.Patch
	for _, entry := range k.PatchesStrategicMerge {
		documents := k.documents(string(entry))
		k.addPatches(documents, "", false)
		for _, document := range documents {
			text, _ := yaml.Marshal(document.node)
			merges = append(merges, types.Patch{Patch: string(text)})
		}
	}
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} {
		for i, p := range patches {
			patches[i] = k.readPatch(p, nil)
		}
	}
	// The same patches in the same order, without a deprecation notice on standard error.
	k.Patches, k.PatchesStrategicMerge = append(merges, k.Patches...), nil
}

// readPatch notes a patch, and returns it in its safe form.
func (k *kustomization) readPatch(p types.Patch, locate func(line int) plan.Position) types.Patch {
	kind := ""
	if p.Target != nil {
		kind = p.Target.Kind
	}
	if p.Path == "" {
		k.addPatches(k.inlineDocuments(p.Patch, locate), kind, p.Target != nil)
		return p
	}
	k.addPatches(k.fileDocuments(p.Path), kind, p.Target != nil)
	p.Path = "./" + p.Path
	return p
}

func (k *kustomization) addPatches(patches []*patch, targetKind string, targeted bool) {
	for _, p := range patches {
		p.kind = targetKind
		if !targeted {
			p.kind, p.name = jsontree.String(p.Value, "kind"), jsontree.String(p.Value, "metadata.name")
		}
		k.patches = append(k.patches, p)
	}
}

// mayApply reports whether the patch may be for an object, which prefixes and suffixes may have renamed.
func (p *patch) mayApply(o *krm.Object, writtenName string) bool {
	fitsName := strings.Contains(p.name, writtenName) && strings.Contains(o.Name, p.name)
	return (p.kind == "" || p.kind == o.Kind) && (p.name == "" || fitsName)
}
