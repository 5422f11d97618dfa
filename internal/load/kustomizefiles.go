package load

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/gkeplan/gkeplan/internal/yamldoc"
)

// kustomizeFiles shows a source tree to kustomize, with the safe form of each kustomization in place of
// the real one. A build calls only the methods defined here.
type kustomizeFiles struct {
	filesys.FileSystem
	side    *side
	overlay *overlay
	broken  *obstacle
}

// virtualRoot is where the tree appears, because kustomize needs absolute paths. Nothing is read from there.
var virtualRoot = sync.OnceValue(func() string {
	root, _ := filepath.Abs("/gkeplan-tree")
	return root
})

func (f *kustomizeFiles) path(name string) string {
	return filepath.Join(virtualRoot(), filepath.FromSlash(name))
}

func (f *kustomizeFiles) name(file string) string {
	name, err := filepath.Rel(virtualRoot(), file)
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(name)
}

func (f *kustomizeFiles) IsDir(file string) bool { return f.side.tree.IsDir(f.name(file)) }

func (f *kustomizeFiles) Exists(file string) bool {
	return f.IsDir(file) || f.side.tree.IsFile(f.name(file))
}

func (f *kustomizeFiles) CleanedAbs(file string) (filesys.ConfirmedDir, string, error) {
	name, err := f.side.tree.Resolve(f.name(file))
	if err != nil || f.IsDir(file) {
		return filesys.ConfirmedDir(f.path(name)), "", err
	}
	return filesys.ConfirmedDir(f.path(path.Dir(name))), path.Base(name), nil
}

func (f *kustomizeFiles) ReadFile(file string) ([]byte, error) {
	name := f.name(file)
	if isKustomizationFile(path.Base(name)) {
		if KustomizationIn(f.side.tree, path.Dir(name)) != name {
			return nil, fs.ErrNotExist
		}
		return json.Marshal(f.side.kustomization(path.Dir(name)).Kustomization)
	}
	data, err := f.side.tree.Read(name)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(f.overlay.inputs, name) {
		f.overlay.inputs = append(f.overlay.inputs, name)
	}
	text := yamldoc.Text(data)
	if err := checkAliases(text); err != nil {
		f.broken = f.side.cannotRead(name, err)
		return nil, err
	}
	return text, nil
}

// checkAliases applies the limits on aliases to every document, since kustomize expands them all.
func checkAliases(text []byte) (limitErr error) {
	if !bytes.Contains(text, []byte("&")) || !bytes.Contains(text, []byte("*")) {
		return nil
	}
	converter := yamldoc.NewConverter(len(text))
	// A generator's file need not be YAML, and kustomize reports any other that is not.
	_ = yamldoc.Each(text, func(root *yaml.Node) error {
		_, _, limitErr = converter.Convert(root)
		return limitErr
	})
	return limitErr
}
