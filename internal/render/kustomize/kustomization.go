package kustomize

import (
	"fmt"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// kustomization is one kustomization file, made safe to build: every path in it is local, and whatever
// would fetch or run something has been taken out.
type kustomization struct {
	types.Kustomization
	revision  *unit.Revision
	dir, name string
	// root is nil for one that a sync generates. start is where it, or that sync, begins.
	root  *yaml.Node
	start plan.Position
	// includes are the folders of its bases and components, and inputs the files that it names itself.
	includes, inputs []string
	// inflated are its charts and remote bases, by the names of the files that stand for them.
	inflated   map[string]*unit.Unit
	patches    []*patch
	hasPlugins bool
	skipped    []plan.Gap
	broken     *plan.Gap
}

type kustomizationKey string

func kustomizationAt(r *unit.Revision, dir string) *kustomization {
	return unit.Memo(r, kustomizationKey(dir), func() *kustomization { return readKustomization(r, dir) })
}

func readKustomization(r *unit.Revision, dir string) *kustomization {
	name := In(r.Tree, dir)
	k := &kustomization{revision: r, dir: dir, name: name, inputs: []string{name}, start: r.Position(name, 1, 0)}
	k.root, k.broken = r.Document(name)
	if k.broken != nil {
		k.broken.MayList = []string{dir}
		return k
	}
	if err := k.Unmarshal(r.File(name).Text()); err != nil {
		k.fail("", "%s", buildError(err))
		return k
	}
	if err := k.CheckEmpty(); err != nil {
		k.fail("", "%s", err)
	}
	k.FixKustomization()
	k.Resources, k.Components = k.localEntries(k.Resources, false), k.localEntries(k.Components, true)
	k.inflateCharts()
	k.readPatches()
	k.localizePaths()
	k.Generators, k.Transformers = k.builtinPlugins(k.Generators, true), k.builtinPlugins(k.Transformers, false)
	k.Validators = nil         // they change nothing
	if k.CommonLabels != nil { // the same thing, without a deprecation notice on standard error
		k.Labels, k.CommonLabels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}), nil
	}
	k.BuildMetadata = []string{types.OriginAnnotations}
	return k
}

// place returns that of the first scalar of the file that has the given text, or else the file's start.
func (k *kustomization) place(entry string) plan.Position {
	if k.root == nil {
		return k.start
	}
	for queue := []*yaml.Node{k.root}; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
		if queue[0].Kind == yaml.ScalarNode && queue[0].Value == entry {
			return k.revision.Position(k.name, queue[0].Line, 0)
		}
	}
	return k.start
}

func (k *kustomization) fail(entry, format string, args ...any) {
	if k.broken == nil {
		k.broken = &plan.Gap{Position: k.place(entry), Reason: fmt.Sprintf(format, args...)}
	}
}

const renderYourself = "Plan the output of kustomize build instead."

func (k *kustomization) skip(entry string, hides bool, what string) {
	kind := plan.NotFollowed
	if isRemote(entry) {
		kind = plan.NotRead
	}
	k.skipped = append(k.skipped, plan.Gap{
		Kind: kind, Position: k.place(entry), Reason: what, Remedy: renderYourself, Fingerprint: entry,
		Hides: hides, SuggestsGKE: hides && signs.InSource(path.Base(entry), nil),
	})
}

// local notes a path as an input, and returns it in a form that kustomize cannot take for a URL.
func (k *kustomization) local(entry string) string {
	name := path.Join(k.dir, entry)
	_, err := k.revision.Resolve(name)
	switch {
	case isRemote(entry) && err != nil:
		k.skip(entry, true, "the remote file "+secret.Address(entry)+" was not fetched")
		k.fail(entry, "a file is remote")
	case path.IsAbs(entry):
		k.fail(entry, "cannot read %s: %v", entry, source.ErrOutside)
	case err != nil:
		k.fail(entry, "cannot read %s: %v", entry, err)
	}
	if !k.revision.IsDir(name) {
		k.inputs = append(k.inputs, name)
	}
	return "./" + entry
}

// localEntries returns the resources or components that are not remote.
func (k *kustomization) localEntries(entries []string, areComponents bool) []string {
	var kept []string
	for _, entry := range entries {
		entry = k.inRepository(entry)
		r, name := k.revision, path.Join(k.dir, entry)
		isDir := r.IsDir(name)
		switch {
		case isDir && In(r.Tree, name) == "":
			k.fail(entry, "the folder %s has no kustomization.yaml", entry)
			k.inputs = append(k.inputs, path.Join(name, konfig.DefaultKustomizationFileName()))
		case isDir:
			target, _ := r.Resolve(name)
			k.includes = append(k.includes, target)
		case r.IsFile(name):
			k.inputs = append(k.inputs, kpt.Inputs(r, name)...)
		case isRemote(entry) && areComponents:
			k.skip(entry, false, "the remote component "+secret.Address(entry)+" was not applied")
			continue
		case isRemote(entry):
			k.inflateBase(entry)
			continue
		}
		kept = append(kept, k.local(entry))
	}
	return kept
}

func (k *kustomization) localizePaths() {
	for _, paths := range [][]string{k.Crds, k.Configurations} {
		for i := range paths {
			paths[i] = k.local(paths[i])
		}
	}
	if schema, ok := k.OpenAPI["path"]; ok {
		k.OpenAPI["path"] = k.local(schema)
	}
	for i, replacement := range k.Replacements {
		if replacement.Path != "" {
			k.Replacements[i].Path = k.local(replacement.Path)
		}
	}
	for i, generator := range k.ConfigMapGenerator {
		k.ConfigMapGenerator[i].EnvSource = "" // it is among EnvSources by now
		for i, env := range generator.EnvSources {
			generator.EnvSources[i] = k.local(env)
		}
		for i, file := range generator.FileSources {
			key := file[:strings.IndexByte(file, '=')+1]
			generator.FileSources[i] = key + k.local(file[len(key):])
		}
	}
	for i := range k.SecretGenerator {
		k.blindSecret(&k.SecretGenerator[i])
	}
}
