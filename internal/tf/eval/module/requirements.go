package module

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// LockFile holds the releases of a root module's providers.
const LockFile = ".terraform.lock.hcl"

// requirement is what a module says of one provider.
type requirement struct {
	source, constraint string
	at                 hcl.Range
}

// requirements returns what required_providers gives each local name. A later block overrides an earlier one.
func (e *Evaluation) requirements(m *module) map[string]requirement {
	stated := map[string]requirement{}
	for _, settings := range m.ofType["terraform"] {
		for _, required := range syntax.BlocksOf(settings.Body, "required_providers") {
			for name, entry := range required.Body.Attributes {
				object, isObject := entry.Expr.(*hclsyntax.ObjectConsExpr)
				if isObject {
					stated[name] = requirement{e.itemOf(object, "source"), e.itemOf(object, "version"), entry.NameRange}
				} else {
					stated[name] = requirement{"", value.KnownString(e.literals().Value(entry.Expr)), entry.NameRange}
				}
			}
		}
	}
	return stated
}

// itemOf evaluates one item of an object, whose others may hold references.
func (e *Evaluation) itemOf(object *hclsyntax.ObjectConsExpr, name string) string {
	for _, item := range object.Items {
		if value.KnownString(e.literals().Value(item.KeyExpr)) == name {
			return value.KnownString(e.literals().Value(item.ValueExpr))
		}
	}
	return ""
}

// providerType returns the provider, such as google-beta, that a local name stands for.
func providerType(stated map[string]requirement, name string) string {
	return strings.ToLower(path.Base(cmp.Or(stated[name].source, name)))
}

// release returns the release of the Google provider that a resource is run with.
func (i *instance) release() *tfconfig.Release {
	name, _, _ := strings.Cut(i.providerName().name, ".")
	provider := textOf(i.scope.values.Get("type of "+name, func() cty.Value {
		return cty.StringVal(providerType(i.scope.requirements(i.scope.module), name))
	}))
	if provider != releases.Beta {
		provider = releases.Google
	}
	return i.scope.releases()[provider]
}

// releases chooses the release of each Google provider, as terraform init does.
func (e *Evaluation) releases() map[string]*tfconfig.Release {
	if e.chosen != nil {
		return e.chosen
	}
	found := constraints{Evaluation: e, seen: map[folder]bool{}, byProvider: map[string][]requirement{}}
	// A module's source may be computed from a value that asks for the release in turn.
	newest := &tfconfig.Release{Choice: releases.Choice{Release: releases.Newest()}}
	e.chosen = map[string]*tfconfig.Release{releases.Google: newest, releases.Beta: newest}
	if e.top.foreign {
		found.add(e.top.module, &e.root.Runner.At)
	} else {
		found.add(e.top.module, nil)
	}
	for _, call := range e.top.ofType["module"] {
		if called := e.top.callee(call); called.err == nil {
			found.addCalled(called.module, called.folder, call.Labels[0], e.top.own(call.TypeRange))
		}
	}
	e.chosen = found.choose()
	return e.chosen
}

// releaseNumbers goes into the fingerprint of what cannot be evaluated, which another release may plan otherwise.
func (e *Evaluation) releaseNumbers() []releases.Release {
	return []releases.Release{e.releases()[releases.Google].Release, e.releases()[releases.Beta].Release}
}

// constraints gathers what every module asks of the providers, whether or not it is evaluated.
type constraints struct {
	*Evaluation
	seen       map[folder]bool
	byProvider map[string][]requirement
}

// add takes in one module. call stands for its lines if the user cannot edit them, and is nil otherwise.
func (c constraints) add(m *module, call *hcl.Range) {
	stated := c.requirements(m)
	note := func(name string, r requirement) {
		if call != nil {
			r.at = *call
		}
		if r.constraint != "" {
			provider := providerType(stated, name)
			c.byProvider[provider] = append(c.byProvider[provider], r)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stated)) {
		note(name, stated[name])
	}
	for _, b := range m.ofType["provider"] {
		note(b.Labels[0], requirement{constraint: literal(b.Body, "version"), at: b.TypeRange})
	}
}

// addCalled takes in a module and those that it calls. key names it in .terraform/modules.
func (c constraints) addCalled(m *module, at folder, key string, call hcl.Range) {
	if c.seen[at] {
		return
	}
	c.seen[at] = true
	c.noteSources(at)
	if at.foreign {
		c.add(m, &call)
	} else {
		c.add(m, nil)
	}
	for _, inner := range m.ofType["module"] {
		innerKey := jsontree.Join(key, inner.Labels[0])
		below, isFound := c.folderOf(inner, at, innerKey)
		if !isFound {
			continue
		}
		if !at.foreign {
			call = inner.TypeRange
		}
		if called, fault := c.loader.module(below); fault == nil {
			c.addCalled(called, below, innerKey, call)
		}
	}
}

// folderOf finds the module that a call names without any evaluation.
func (c constraints) folderOf(call *block, from folder, key string) (at folder, isFound bool) {
	address, constraint := literal(call.Body, "source"), literal(call.Body, "version")
	if address == "" {
		return at, false
	}
	if IsLocal(address) {
		return folder{from.tree, LocalDir(from.dir, address), from.foreign}, true
	}
	at, err := c.remote(key, address, constraint)
	return at, err == nil
}

func (c constraints) choose() map[string]*tfconfig.Release {
	chosen := map[string]*tfconfig.Release{}
	for _, provider := range []string{releases.Google, releases.Beta} {
		release := &tfconfig.Release{}
		var texts []string
		for _, stated := range c.byProvider[provider] {
			texts = append(texts, stated.constraint)
			release.Positions = append(release.Positions, syntax.Position(stated.at))
		}
		release.Choice = releases.Choose(provider, c.locked(provider), texts)
		chosen[provider] = release
	}
	return chosen
}

// locked returns the version that the lock file holds of a provider, or "". Terraform stops at one that it cannot read.
func (e *Evaluation) locked(provider string) string {
	dir := e.root.Dir
	if e.root.Runner != nil {
		dir = e.root.Runner.Dir
	}
	tree, name := e.Disk.Repository(), path.Join(dir, LockFile)
	e.Disk.Note(tree, name)
	if !tree.IsFile(name) {
		return ""
	}
	lock, fault := e.loader.Store.File(tree, name)
	if fault != nil {
		e.config.Fault = cmp.Or(e.config.Fault, fault)
		return ""
	}
	for _, b := range syntax.BlocksOf(lock.Body, "provider") {
		if len(b.Labels) != 1 || path.Base(b.Labels[0]) != provider {
			continue
		}
		version := literal(b.Body, "version")
		if _, err := releases.Parse(version); err != nil {
			e.config.Fault = cmp.Or(e.config.Fault, syntax.Faultf(b.TypeRange, "the lock file gives %s no version such as 6.20.0", provider))
		}
		return version
	}
	return ""
}
