package kustomize

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// files shows a revision to kustomize for one build, with the safe form of each kustomization in place of
// the real one. A build calls only the methods defined here.
type files struct {
	filesys.FileSystem
	*overlay
	// inflated holds charts and remote bases, by the names of the files that stand for them.
	inflated map[string]*unit.Rendered
	// read holds the files that kustomize asked for.
	read    []string
	refused *plan.Gap
	// abandoned means that the build may still be running.
	abandoned atomic.Bool
}

// virtualRoot is where the tree appears, because kustomize needs absolute paths. Nothing is read from there.
var virtualRoot = sync.OnceValue(func() string {
	root, _ := filepath.Abs("/gkeplan-tree")
	return root
})

func (f *files) path(name string) string {
	return filepath.Join(virtualRoot(), filepath.FromSlash(name))
}

func (f *files) name(file string) string {
	name, err := filepath.Rel(virtualRoot(), file)
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(name)
}

func (f *files) IsDir(file string) bool { return f.revision.IsDir(f.name(file)) }

func (f *files) Exists(file string) bool {
	return f.IsDir(file) || f.revision.IsFile(f.name(file)) || f.isVirtual(f.name(file))
}

func (f *files) isVirtual(name string) bool { return f.inflated[name] != nil || name == f.top().name }

func (f *files) CleanedAbs(file string) (filesys.ConfirmedDir, string, error) {
	name, err := f.revision.Resolve(f.name(file))
	if err != nil && f.isVirtual(f.name(file)) {
		name, err = f.name(file), nil
	}
	if err != nil || f.IsDir(file) {
		return filesys.ConfirmedDir(f.path(name)), "", err
	}
	return filesys.ConfirmedDir(f.path(path.Dir(name))), path.Base(name), nil
}

func (f *files) ReadFile(file string) ([]byte, error) {
	name := f.name(file)
	if IsKustomizationFile(name) {
		return f.safeForm(name)
	}
	if inflated := f.inflated[name]; inflated != nil {
		return inflated.Stream(), nil
	}
	data, err := f.revision.Read(name)
	if err != nil {
		return nil, err
	}
	f.read = append(f.read, name)
	text := yamldoc.Text(data)
	if err := checkLimits(text); err != nil {
		f.refused = f.revision.CannotRead(name, err)
		return nil, err
	}
	return text, nil
}

func (f *files) safeForm(name string) ([]byte, error) {
	// kustomize follows links to a folder before it reads from it.
	isNamed := func(k *kustomization) bool {
		dir, _ := f.revision.Resolve(k.dir)
		return path.Join(dir, path.Base(k.name)) == name
	}
	i := slices.IndexFunc(f.parts, func(k *kustomization) bool { return k.name == name })
	if isNamed(f.top()) {
		i = len(f.parts) - 1
	}
	if i < 0 {
		return nil, fs.ErrNotExist
	}
	k := f.parts[i]
	safe := k.Kustomization
	safe.Resources = append([]string{}, safe.Resources...)
	for _, file := range slices.Sorted(maps.Keys(k.inflated)) {
		if f.inflated[file].Stream != nil {
			safe.Resources = append(safe.Resources, "./"+path.Base(file))
		}
	}
	return json.Marshal(safe)
}

// fault returns a better account of a failed build than kustomize's, where a file is at fault, or nil.
func (f *files) fault() *plan.Gap {
	if f.abandoned.Load() {
		return nil
	}
	if f.refused != nil || len(f.read) == 0 {
		return f.refused
	}
	last := f.read[len(f.read)-1]
	if _, err := f.revision.File(last).Objects(); err != nil && krm.IsManifest(last) {
		return f.revision.CannotRead(last, err)
	}
	return nil
}

// checkLimits applies the limits to every document, since kustomize parses and expands them all.
func checkLimits(text []byte) error {
	hasAliases := bytes.Contains(text, []byte("&")) && bytes.Contains(text, []byte("*"))
	limitErr := yamldoc.CheckSize(text)
	if limitErr != nil || !hasAliases {
		return limitErr
	}
	converter := yamldoc.NewConverter(len(text))
	// A generator's file need not be YAML, and kustomize reports any other that is not.
	_ = yamldoc.Each(text, func(root *yaml.Node) error {
		_, _, limitErr = converter.Convert(root)
		return limitErr
	})
	return limitErr
}
