package source

import (
	"path"
	"slices"
	"sync"
)

// untracked returns a test for what the work tree holds but no revision would: ignored files, and other
// checkouts inside this one.
func (p *Pair) untracked() func(string, kind) bool {
	disk := p.Head
	p.checkouts = &sync.Map{}
	ignored := sync.OnceValue(func() map[string]bool {
		// Without git, or in a repository that it distrusts, files can still be linted.
		names, _ := p.repository.names("--others", "--ignored", "--exclude-standard", "--directory")
		return names
	})
	p.background.Go(func() { ignored() })
	submodules, _ := disk.Read(".gitmodules")
	return func(name string, kind kind) bool {
		if ignored()[name] {
			return true
		}
		return p.isCheckout(name, kind) && !listsSubmodule(submodules, name) && !p.isSubmodule(name)
	}
}

// isCheckout remembers its answers, since every walk asks about every folder.
func (p *Pair) isCheckout(name string, kind kind) bool {
	if kind == file {
		return false
	}
	known, isKnown := p.checkouts.Load(name)
	if !isKnown {
		known = isRepository(p.DiskPath(name))
		p.checkouts.Store(name, known)
	}
	return known.(bool)
}

// isSubmodule knows nested submodules too, which the root's .gitmodules does not list.
func (p *Pair) isSubmodule(name string) bool {
	workTree, known := p.Head.store.(*workTreeStore)
	return known && workTree.submodules[name].commit != ""
}

// readIgnoredIn stops the head from passing over what Git ignores in a folder.
func (p *Pair) readIgnoredIn(dir string) {
	skip := p.Head.skip
	if skip == nil {
		return
	}
	p.Head.skip = func(name string, kind kind) bool {
		return (p.isCheckout(name, kind) || !Within(name, dir)) && skip(name, kind)
	}
}

// readRenderedFolders reads the ignored files in each named folder that has nothing else to plan, since
// they must be what was meant.
func (p *Pair) readRenderedFolders() {
	for _, dir := range p.Head.Paths {
		if dir == "." || p.Head.skip == nil || !p.Head.IsDir(dir) {
			continue
		}
		baseHasSource := p.Base != nil && holdsSource(p.Base, dir)
		if !baseHasSource && !holdsSource(p.Head, dir) {
			p.readIgnoredIn(dir)
		}
	}
}

// sourceExtensions end the names of most files that a plan reads.
var sourceExtensions = []string{".yaml", ".yml", ".json", ".tf", ".tofu", ".tfvars", ".hcl"}

func holdsSource(tree *Tree, dir string) bool {
	return slices.ContainsFunc(tree.Files(dir, nil), func(found File) bool {
		return slices.Contains(sourceExtensions, path.Ext(found.Name))
	})
}
