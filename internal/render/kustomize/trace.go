package kustomize

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// trace ties a built object to the manifest and the patches that made it.
func (f *files) trace(value jsontree.Object, rendered *resource.Resource, result *unit.Rendered) *krm.Object {
	top := f.top()
	built := f.revision.Comparison.Interests.NewObject(value, top.name, top.place(""))
	if built == nil {
		return nil
	}
	written, patched := built, &patched{value: value}
	origin, _ := rendered.GetOrigin()
	switch {
	case origin != nil && origin.Path != "":
		written = cmp.Or(likeliestSource(f.objectsIn(path.Join(top.dir, origin.Path), result), built), built)
	case origin != nil && origin.ConfiguredIn != "":
		written = built.Derive(value, f.generatorOf(path.Join(top.dir, origin.ConfiguredIn), built))
	}
	object := written.Derive(value, patched)
	for _, part := range f.parts {
		for _, p := range part.patches {
			if p.mayApply(object, written.Name) {
				patched.patches, object.Comments = append(patched.patches, p), append(object.Comments, p.comments...)
			}
		}
	}
	return object
}

func (f *files) objectsIn(name string, result *unit.Rendered) []*krm.Object {
	if inflated := f.inflated[name]; inflated != nil {
		return inflated.Objects
	}
	// kustomize reads a kpt package as it stands, so mutators count only once kpt has written them.
	stale := plan.Gap{
		Position: f.revision.Position(name, 0, 0), Remedy: "Run kpt fn render first.",
		Reason: "what kpt's mutators would write differs from the manifests that kustomize reads",
	}
	if !slices.ContainsFunc(result.Skipped, stale.Same) && !kpt.AsWritten(f.revision, name) {
		result.Skipped = append(result.Skipped, stale)
	}
	objects, _ := f.revision.File(name).Objects()
	return objects
}

// likeliestSource picks the object of a file that was rendered, perhaps under a longer name.
func likeliestSource(sources []*krm.Object, rendered *krm.Object) (best *krm.Object) {
	bestScore := -1
	for _, o := range sources {
		score := 0
		if strings.Contains(rendered.Name, o.Name) {
			score = 2 * len(o.Name)
		}
		if o.Namespace == rendered.Namespace {
			score++
		}
		if o.Kind == rendered.Kind && score > bestScore {
			best, bestScore = o, score
		}
	}
	return best
}

// generator is the origin of a ConfigMap that a kustomization generates.
type generator struct {
	// parts are searched in turn, since an overlay can merge its own values into those of a base.
	parts []*kustomization
	name  string
}

func (f *files) generatorOf(file string, o *krm.Object) krm.Origin {
	g := generator{name: o.Name}
	for _, k := range slices.Backward(f.distinct()) {
		if k.name == file || len(k.ConfigMapGenerator) > 0 {
			g.parts = append(g.parts, k)
		}
	}
	return g
}

func (g generator) Locate(field string, line int) (plan.Position, bool) {
	key, isData := strings.CutPrefix(field, "data.")
	for _, k := range g.parts {
		for _, args := range k.ConfigMapGenerator {
			if !isData || !strings.Contains(g.name, args.Name) {
				continue
			}
			if position, found := k.locateKey(args.KvPairSources, key, line); found {
				return position, true
			}
		}
	}
	return plan.Position{}, false
}

func (k *kustomization) locateKey(sources types.KvPairSources, key string, line int) (plan.Position, bool) {
	for _, literal := range sources.LiteralSources {
		if strings.HasPrefix(literal, key+"=") {
			return k.place(literal), true
		}
	}
	for _, entry := range sources.FileSources {
		given, file, named := strings.Cut(entry, "=")
		if !named {
			given, file = path.Base(entry), entry
		}
		if given == key {
			return k.revision.Position(path.Join(k.dir, file), max(line, 1), 0), true
		}
	}
	for _, entry := range sources.EnvSources {
		name := path.Join(k.dir, entry)
		lines := strings.Split(string(k.revision.File(name).Text()), "\n")
		if i := slices.IndexFunc(lines, func(text string) bool { return strings.HasPrefix(text, key+"=") }); i >= 0 {
			return k.revision.Position(name, i+1, 0), true
		}
	}
	return plan.Position{}, false
}
