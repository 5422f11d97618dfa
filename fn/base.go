package fn

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/render/kustomize"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/input"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// load compares the items with Git if the config names a base, or else with the package's baseline, if any.
func (p *kptPackage) load(ctx context.Context, cfg *config.Config) (*unit.Change, error) {
	dir, findErr := p.findDir(ctx, cfg)
	if cfg.Base != "" {
		if findErr != nil {
			return nil, findErr
		}
		return p.againstGit(ctx, dir, cfg)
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
		return p.againstBaseline(baseline, cfg)
	}
	if change := p.fromKustomization(cfg); change != nil {
		return change, nil
	}
	return input.Files(nil, p.files, cfg)
}

// ownItem returns the root package's object of one of this program's kinds, or nil.
func (p *kptPackage) ownItem(kind string) *item {
	if i := slices.IndexFunc(p.items, func(it *item) bool { return it.isOwn(kind) && path.Dir(it.file) == "." }); i >= 0 {
		return p.items[i]
	}
	return nil
}

func (p *kptPackage) againstBaseline(baseline *snapshot.Baseline, cfg *config.Config) (*unit.Change, error) {
	change, err := baseline.Load(p.files, cfg)
	if err != nil || p.disk == nil || !p.hasPaths {
		return change, err
	}
	onDisk, err := input.Objects(p.disk, p.scoped(cfg))
	if err != nil {
		return nil, err
	}
	dropWithheld(change, onDisk, p.files)
	return change, nil
}

func (p *kptPackage) againstGit(ctx context.Context, dir string, cfg *config.Config) (change *unit.Change, err error) {
	if p.disk, err = source.Open(ctx, source.Options{Dir: dir, Base: cfg.Base}); err != nil {
		return nil, fmt.Errorf("%w (a function in a container cannot read Git: there, leave out base and run gkeplan snapshot)", err)
	}
	p.recallBaseConfig(cfg)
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
	if change, err = input.Objects(p.disk.Edited(files), p.scoped(cfg)); err != nil {
		return nil, err
	}
	onDisk, err := input.Objects(p.disk, p.scoped(cfg))
	if err != nil {
		return nil, err
	}
	// Where Git holds what other mutators have yet to change, their work would look like the user's.
	if p.othersRan && rewritten(onDisk, change) {
		p.builtFromDisk = true
		return onDisk, nil
	}
	dropWithheld(change, onDisk, files)
	return change, nil
}

// scoped returns the config with its globs starting at the package.
func (p *kptPackage) scoped(cfg *config.Config) *config.Config {
	scoped := *cfg
	scoped.Dir = p.disk.WorkDir
	return &scoped
}

// headObjects returns the objects at head by unit and ID.
func headObjects(change *unit.Change) map[[2]string]*krm.Object {
	objects := map[[2]string]*krm.Object{}
	for _, deployed := range change.Units {
		for _, o := range deployed.Head {
			objects[[2]string{deployed.Name, o.ID()}] = o
		}
	}
	return objects
}

// rewritten reports whether a cluster or pool of the base is among the items otherwise than on disk.
func rewritten(onDisk, fromItems *unit.Change) bool {
	saved, given := headObjects(onDisk), headObjects(fromItems)
	return slices.ContainsFunc(onDisk.Units, func(deployed *unit.Pair) bool {
		return slices.ContainsFunc(deployed.Base, func(old *krm.Object) bool {
			key := [2]string{deployed.Name, old.ID()}
			return old.IsGKE() && saved[key] != nil && (given[key] == nil || !jsontree.Equal(saved[key].Value, given[key].Value))
		})
	})
}

// dropWithheld leaves out the objects that are on disk but were not among the items, as happens under a
// selector. They are neither deleted nor the function's to judge.
func dropWithheld(change, onDisk *unit.Change, given map[string][]byte) {
	present := headObjects(onDisk)
	for _, deployed := range change.Units {
		deployed.Head = slices.DeleteFunc(deployed.Head, func(o *krm.Object) bool { return o.IsGKE() && given[o.File()] == nil })
		planned := map[string]bool{}
		for _, o := range deployed.Head {
			planned[o.ID()] = true
		}
		deployed.Base = slices.DeleteFunc(deployed.Base, func(o *krm.Object) bool {
			withheld := o.IsGKE() && !planned[o.ID()] && present[[2]string{deployed.Name, o.ID()}] != nil
			if withheld {
				change.Incomplete = append(change.Incomplete, plan.Gap{
					Unit: deployed.Name, Resource: o.ID(), Reason: "it is in the package, but was not given to the function",
				})
			}
			return withheld
		})
	}
}

// fromKustomization builds the kustomization that called the function, or returns nil if it cannot be built
// in full. That is more exact than the items, whose references kustomize has yet to rename.
func (p *kptPackage) fromKustomization(cfg *config.Config) *unit.Change {
	if !p.byKustomize || p.disk == nil {
		return nil
	}
	name := kustomize.In(p.disk.Head, p.disk.WorkDir)
	if name == "" {
		return nil
	}
	change, err := input.Objects(p.disk.Narrowed(name), p.scoped(cfg))
	if err != nil || len(change.Gaps()) > 0 && !change.Failed || change.Failed && cfg.Base == "" {
		return nil
	}
	p.builtFromDisk = true
	return change
}

// asStream compares items that name no file with the objects of the same identity at the base.
func (p *kptPackage) asStream(ctx context.Context, dir string, cfg *config.Config) (*unit.Change, error) {
	pair, err := source.Open(ctx, source.Options{Dir: dir, Paths: []string{"-"}, Stdin: bytes.NewReader(p.files[unnamedFile]), Base: cfg.Base})
	if err != nil {
		return nil, err
	}
	defer pair.Close()
	return input.Objects(pair, cfg)
}
