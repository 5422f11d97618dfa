package fn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/load"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/source"
)

// load compares the items with Git if the config names a base, or else with the package's baseline, if any.
func (p *kptPackage) load(ctx context.Context, cfg *config.Config) (*load.Change, error) {
	dir, findErr := p.findDir(ctx, cfg)
	if cfg.Base != "" {
		if findErr != nil {
			return nil, findErr
		}
		change, err := p.againstGit(ctx, dir, cfg)
		if err != nil {
			return nil, fmt.Errorf("%w (a function in a container cannot read Git: leave out base, and run gkeplan snapshot)", err)
		}
		return change, nil
	}
	if findErr == nil {
		// Without the files there are only no line numbers.
		p.disk, _ = source.Open(ctx, source.Options{Dir: dir})
	}
	if it := p.ownItem(snapshot.BaselineKind); it != nil {
		baseline, err := snapshot.ReadBaseline(it.value)
		if err != nil {
			return nil, err
		}
		return baseline.Load(p.files, cfg)
	}
	if change := p.fromKustomization(cfg); change != nil {
		return change, nil
	}
	return load.Files(nil, p.files, cfg)
}

// ownItem returns the root package's object of one of this program's kinds, or nil.
func (p *kptPackage) ownItem(kind string) *item {
	if i := slices.IndexFunc(p.items, func(it *item) bool { return it.isOwn(kind) && path.Dir(it.file) == "." }); i >= 0 {
		return p.items[i]
	}
	return nil
}

func (p *kptPackage) againstGit(ctx context.Context, dir string, cfg *config.Config) (change *load.Change, err error) {
	if p.disk, err = source.Open(ctx, source.Options{Dir: dir, Base: cfg.Base}); err != nil {
		return nil, err
	}
	if change := p.fromKustomization(cfg); change != nil {
		return change, nil
	}
	if !p.hasPaths {
		return p.asStream(ctx, dir, cfg)
	}
	files := map[string][]byte{}
	for name, text := range p.files {
		files[path.Join(p.disk.WorkDir, name)] = text
	}
	cfg.Dir = p.disk.WorkDir
	if change, err = load.Read(p.disk.Edited(files), cfg); err != nil {
		return nil, err
	}
	onDisk, err := load.Read(p.disk.Only(p.disk.Head), cfg)
	if err != nil {
		return nil, err
	}
	dropWithheld(change, onDisk, files)
	return change, nil
}

// dropWithheld leaves out the objects that are on disk but were not among the items, as happens under a
// selector. They are neither deleted nor the function's to judge.
func dropWithheld(change, onDisk *load.Change, given map[string][]byte) {
	present := map[[2]string]bool{}
	for _, unit := range onDisk.Units {
		for _, o := range unit.Head {
			present[[2]string{unit.Name, o.ID()}] = true
		}
	}
	for _, unit := range change.Units {
		unit.Head = slices.DeleteFunc(unit.Head, func(o *load.Object) bool { return o.IsGKE() && given[o.File()] == nil })
		planned := map[string]bool{}
		for _, o := range unit.Head {
			planned[o.ID()] = true
		}
		unit.Base = slices.DeleteFunc(unit.Base, func(o *load.Object) bool {
			withheld := o.IsGKE() && !planned[o.ID()] && present[[2]string{unit.Name, o.ID()}]
			if withheld {
				change.Incomplete = append(change.Incomplete, plan.Gap{
					Unit: unit.Name, Resource: o.ID(), Reason: "it is in the package, but was not given to the function",
				})
			}
			return withheld
		})
	}
}

// fromKustomization builds the kustomization that called the function, or returns nil if it cannot be built
// in full. That is more exact than the items, whose references kustomize has yet to rename.
func (p *kptPackage) fromKustomization(cfg *config.Config) *load.Change {
	if !p.byKustomize || p.disk == nil {
		return nil
	}
	name := load.KustomizationIn(p.disk.Head, p.disk.WorkDir)
	if name == "" {
		return nil
	}
	pair := p.disk.Narrowed(name)
	scoped := *cfg
	scoped.Dir = p.disk.WorkDir
	change, err := load.Read(pair, &scoped)
	if err != nil || len(change.Incomplete) > 0 && !change.Failed || change.Failed && cfg.Base == "" {
		return nil
	}
	p.builtFromDisk = true
	return change
}

// asStream compares items that name no file with the objects of the same identity at the base.
func (p *kptPackage) asStream(ctx context.Context, dir string, cfg *config.Config) (*load.Change, error) {
	pair, err := source.Open(ctx, source.Options{Dir: dir, Paths: []string{"-"}, Stdin: bytes.NewReader(p.files[unnamedFile]), Base: cfg.Base})
	if err != nil {
		return nil, err
	}
	defer pair.Close()
	return load.Read(pair, cfg)
}

// findDir returns the package's folder. kpt fn eval does not say, and runs the function in the user's own.
func (p *kptPackage) findDir(ctx context.Context, cfg *config.Config) (string, error) {
	if cfg.Path != "" || p.dir != "" || !p.hasPaths {
		return filepath.Clean(cmp.Or(cfg.Path, p.dir)), nil
	}
	here, err := source.Open(ctx, source.Options{})
	if err != nil {
		return "", err
	}
	defer here.Close()
	dirs := []string{here.WorkDir}
	if first := p.items[0].file; here.InRepository() {
		for _, found := range here.Head.Files(".", nil) {
			if dir, ok := strings.CutSuffix("./"+found.Name, "/"+first); ok && path.Clean(dir) != here.WorkDir {
				dirs = append(dirs, path.Clean(dir))
			}
		}
	}
	best, bestScore, tied := here.WorkDir, 0, false
	for _, dir := range dirs {
		switch score := p.likeness(here.Head, dir); {
		case score > bestScore:
			best, bestScore, tied = dir, score, false
		case score == bestScore && best != here.WorkDir:
			tied = true
		}
	}
	if tied {
		return "", errors.New("several folders hold these items: name the package's with path in the function's config")
	}
	return here.DiskPath(best), nil
}
