package fn

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/render/kpt"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	pathAnnotation        = "internal.config.kubernetes.io/path"
	legacyPathAnnotation  = "config.kubernetes.io/path"
	packageAnnotation     = "internal.config.kubernetes.io/package-path"
	kustomizeIDAnnotation = "kustomize.config.k8s.io/id"
	// unnamedFile holds the items that have no path.
	unnamedFile = "items.yaml"
)

// kptPackage is the function's items, put back into files so that they load as files on disk do.
type kptPackage struct {
	items []*item
	// files are by their path from the root package. Their lines are not those of the real files.
	files map[string][]byte
	// dir is the root package's folder, if kpt says.
	dir                   string
	hasPaths, byKustomize bool
	// othersRan means that the render has mutators which gkeplan does not know.
	othersRan bool
	// disk is the folder that the items came from, or nil if it was not found.
	disk *source.Pair
	// builtFromDisk means that the items were set aside for the files themselves.
	builtFromDisk bool
}

type item struct {
	node  *yaml.Node
	value jsontree.Object
	file  string
	// index is the number of the item's document in the real file, and line where it starts in files.
	index, line int
}

func annotation(node *yaml.Node, keys ...string) (value string) {
	for _, key := range keys {
		value = cmp.Or(value, yamldoc.String(node, "metadata", "annotations", key))
	}
	return value
}

func (it *item) kind() string { return jsontree.String(it.value, "kind") }

func (it *item) isOwn(kind string) bool {
	return it.kind() == kind && strings.HasPrefix(jsontree.String(it.value, "apiVersion"), "gkeplan.dev/")
}

func newPackage(nodes []*yaml.Node) (*kptPackage, error) {
	const bytesPerItem = 1 << 10
	p := &kptPackage{files: map[string][]byte{}}
	converter := yamldoc.NewConverter(len(nodes) * bytesPerItem)
	var dirs []string
	for i, node := range nodes {
		value, _, err := converter.Convert(node)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s in the function's input: %w",
				cmp.Or(annotation(node, pathAnnotation, legacyPathAnnotation), fmt.Sprint("item ", i)), err)
		}
		it := &item{node: yamldoc.Expanded(node), value: jsontree.Child(value, "")}
		it.index, _ = strconv.Atoi(annotation(it.node, "internal.config.kubernetes.io/index", "config.kubernetes.io/index"))
		p.items = append(p.items, it)
		p.byKustomize = p.byKustomize || annotation(it.node, kustomizeIDAnnotation) != ""
		if dir := annotation(it.node, packageAnnotation); dir != "" {
			dirs = append(dirs, path.Join(".", filepath.ToSlash(dir)))
			p.dir = cmp.Or(p.dir, dir)
		}
	}
	p.nameFiles(dirs)
	p.trimPipelines()
	return p, p.writeFiles()
}

// nameFiles gives each item its path from the root package. In a render, kpt's are from the item's own.
func (p *kptPackage) nameFiles(packageDirs []string) {
	root := ""
	if len(packageDirs) > 0 {
		root = source.CommonDir(packageDirs...)
		p.dir = filepath.Join(p.dir, source.Relative(packageDirs[0], root))
	}
	for _, it := range p.items {
		it.file = unnamedFile
		if file := annotation(it.node, pathAnnotation, legacyPathAnnotation); file != "" && !p.byKustomize {
			if dir := annotation(it.node, packageAnnotation); dir != "" {
				file = path.Join(source.Relative(root, path.Join(".", filepath.ToSlash(dir))), file)
			}
			it.file, p.hasPaths = cmp.Or(path.Clean("/" + filepath.ToSlash(file))[1:], unnamedFile), true
		}
		// Loading goes by the extension, and a mutator may have given any.
		if !krm.IsManifest(it.file) && it.kind() != "Kptfile" {
			it.file += ".yaml"
		}
	}
}

// trimPipelines leaves in each Kptfile only the setters that can be applied again without harm. That keeps
// findings at the setter, and serves kpt fn eval, which runs no pipeline first.
func (p *kptPackage) trimPipelines() {
	mutators := func(it *item) []*yaml.Node {
		if it.kind() != "Kptfile" {
			return nil
		}
		return yamldoc.Items(yamldoc.Get(it.node, "pipeline", "mutators"))
	}
	name := func(mutator *yaml.Node) string {
		return kpt.FunctionName(yamldoc.String(mutator, "image") + yamldoc.String(mutator, "exec"))
	}
	given := map[string]bool{}
	for _, it := range p.items {
		given[it.file] = true
		p.othersRan = p.othersRan || p.dir != "" && slices.ContainsFunc(mutators(it), func(m *yaml.Node) bool {
			return name(m) != "apply-setters" && name(m) != "gkeplan"
		})
	}
	for _, it := range p.items {
		if list := mutators(it); list != nil {
			yamldoc.Get(it.node, "pipeline", "mutators").Content = slices.DeleteFunc(list, func(m *yaml.Node) bool {
				file := yamldoc.String(m, "configPath")
				return p.othersRan || file != "" && !given[path.Join(path.Dir(it.file), file)]
			})
		}
	}
}

func (p *kptPackage) writeFiles() error {
	lines := map[string]int{}
	for _, it := range p.items {
		if it.isOwn(planKind) || it.isOwn(snapshot.BaselineKind) || it.isOwn(live.SnapshotKind) {
			continue
		}
		text, err := yamldoc.Marshal(it.node)
		if err != nil {
			return err
		}
		it.line = lines[it.file] + 1
		text = append([]byte("---\n"), text...)
		p.files[it.file] = append(p.files[it.file], text...)
		lines[it.file] += bytes.Count(text, []byte("\n"))
	}
	return nil
}

func (p *kptPackage) close() {
	if p.disk != nil {
		p.disk.Close()
	}
}
