package module

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"

	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Loader finds and parses modules, for every root of a comparison. It is safe for concurrent use.
type Loader struct {
	Store  *syntax.Store
	Remote *fetch.Cache
	// WorkTree holds the .terraform folders, which no revision does.
	WorkTree *source.Tree
	modules  sync.Map
}

// folder is where a module lies.
type folder struct {
	tree *source.Tree
	dir  string
	// foreign means outside the repository's own files.
	foreign bool
}

func (l *Loader) module(at folder) (*module, *tfconfig.Fault) {
	load, _ := l.modules.LoadOrStore(at, sync.OnceValues(func() (*module, *tfconfig.Fault) {
		files, fault := l.files(at)
		if fault != nil {
			return nil, fault
		}
		return newModule(files)
	}))
	return load.(func() (*module, *tfconfig.Fault))()
}

func (l *Loader) files(at folder) ([]sourceFile, *tfconfig.Fault) {
	var files []sourceFile
	for _, name := range SourcesIn(at.tree, at.dir) {
		parsed, fault := l.Store.File(at.tree, name)
		if fault != nil {
			return nil, fault
		}
		files = append(files, sourceFile{path.Base(name), parsed})
	}
	return files, nil
}

// IsLocal reports whether a module's source is a path from its caller.
func IsLocal(address string) bool {
	address = strings.ReplaceAll(address, `\`, "/") + "/"
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
}

// LocalDir returns the folder that a local source leads to.
func LocalDir(from, address string) string {
	return path.Join(from, strings.ReplaceAll(address, `\`, "/"))
}

var (
	errMissingFolder = errors.New("the module's folder is missing or empty, or is outside the repository")
	errUnknownSource = errors.New("the module's source cannot be evaluated")
)

// fetched returns a module from the cache, or from the repository if that is what the address names.
func (e *Evaluation) fetched(address, constraint string) (folder, error) {
	if dir, isHere := e.loader.Remote.ModuleInRepository(address); isHere {
		return folder{tree: e.Disk.Repository(), dir: dir}, nil
	}
	tree, dir, err := e.loader.Remote.Module(address, constraint)
	if err != nil {
		return folder{}, fmt.Errorf("%s cannot be read: %w", strings.TrimSpace(secret.Address(address)+" "+constraint), err)
	}
	return folder{tree: tree, dir: dir, foreign: true}, nil
}

// installation is an entry of the list that terraform init keeps.
type installation struct{ Key, Source, Version, Dir string }

func (l *Loader) installations(root string) []installation {
	var manifest struct{ Modules []installation }
	data, err := l.WorkTree.Read(path.Join(root, ".terraform/modules/modules.json"))
	if err != nil || json.Unmarshal(source.Text(data), &manifest) != nil {
		return nil
	}
	return manifest.Modules
}

// installed returns the folder into which terraform init put a module, if that is still the one that is called.
func (e *Evaluation) installed(key, address, constraint string) (folder, bool) {
	all := e.installations()
	i := slices.IndexFunc(all, func(m installation) bool {
		return m.Key == key && sameSource(m.Source, address) && allows(constraint, m.Version)
	})
	if i < 0 {
		return folder{}, false
	}
	e.loader.Remote.NoteResolved(secret.Address(address), constraint, all[i].Version)
	return folder{tree: e.loader.WorkTree, dir: LocalDir(e.root.InstallDir, all[i].Dir), foreign: true}, true
}

// sameSource allows for the host, scheme and suffix that Terraform adds to a short address.
func sameSource(installed, written string) bool {
	plain := strings.NewReplacer(".git", "", "git@", "", ":", "/")
	return written != "" && strings.HasSuffix(plain.Replace(installed), plain.Replace(written))
}

func allows(constraint, release string) bool {
	if constraint == "" {
		return true
	}
	constraints, err := version.NewConstraint(constraint)
	if err != nil {
		return false
	}
	parsed, err := version.NewVersion(release)
	return err == nil && constraints.Check(parsed)
}
