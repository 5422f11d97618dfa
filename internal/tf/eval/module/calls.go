package module

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

const maxModuleDepth = 32

// callArguments are Terraform's own, and no module sees them.
var callArguments = []string{"count", "depends_on", "for_each", "ignore_nested_deprecations", "providers", "source", "version"}

// callee is the module that a module block calls.
type callee struct {
	folder
	*module
	address, version, path string
	// err says why it cannot be read.
	err error
}

func (s *scope) callee(call *block) *callee {
	if s.callees[call] != nil {
		return s.callees[call]
	}
	c := &callee{err: errUnknownSource}
	s.callees[call] = c
	// OpenTofu lets variables and locals stand in both.
	c.address = value.KnownString(s.env.Attribute(call.Body, "source"))
	version := s.env.Attribute(call.Body, "version")
	c.version = value.KnownString(version)
	if c.address != "" && !value.IsUnknown(version) {
		c.err = s.load(c, call)
	}
	return c
}

func (s *scope) load(c *callee, call *block) error {
	key := jsontree.Join(s.key, call.Labels[0])
	if strings.Count(key, ".") >= maxModuleDepth {
		s.Meter.Stop(s.own(call.TypeRange), "modules call each other more than %d deep", maxModuleDepth)
	}
	err := s.Meter.Charge(instanceSteps, call.TypeRange)
	if err != nil {
		return err
	}
	if IsLocal(c.address) {
		c.folder, c.path = folder{s.tree, LocalDir(s.dir, c.address), s.foreign}, LocalDir(s.path, c.address)
	} else {
		c.folder, err = s.remote(key, c.address, c.version)
		if err != nil {
			return err
		}
		c.path = s.absolute(c.folder, key)
	}
	if len(SourcesIn(c.tree, c.dir)) == 0 {
		return errMissingFolder
	}
	s.noteSources(c.folder)
	var fault *tfconfig.Fault
	c.module, fault = s.loader.module(c.folder)
	if fault == nil {
		return nil
	}
	if !c.foreign && s.config.Fault == nil {
		s.config.Fault = fault
	}
	return fmt.Errorf("%s:%d: %s", fault.Position.File, fault.Position.Line, fault.Message)
}

func (e *Evaluation) remote(key, address, constraint string) (folder, error) {
	_, followsChange := e.loader.Remote.ModuleInRepository(address)
	at, isInstalled := e.installed(key, address, constraint)
	if isInstalled && !followsChange {
		return at, nil
	}
	return e.fetched(address, constraint)
}

// enter returns the scope of one instance of a call, or nil if its module cannot be read.
func (i *instance) enter() *scope {
	c := i.scope.callee(i.block)
	if i.child == nil && c.err == nil {
		i.child = i.scope.newScope(&scope{
			module: c.module, folder: c.folder, path: c.path, call: i,
			prefix: i.fullAddress() + ".", key: jsontree.Join(i.scope.key, i.Labels[0]),
		})
	}
	return i.child
}

func (i *instance) moduleValue() cty.Value {
	child := i.enter()
	if child != nil {
		return child.outputs()
	}
	// The arguments are evaluated only if an output is asked for, since they may refer to one.
	return value.Lazy(unreadModule{i})
}

// unreadModule gives each output of a module that cannot be read the fingerprint of the call.
type unreadModule struct{ call *instance }

func (m unreadModule) Names() ([]string, bool) { return []string{"outputs"}, true }

func (m unreadModule) Attribute(name string) (cty.Value, error) {
	return value.Derive("output "+name, m.call.fingerprint()), nil
}

// fingerprint covers all that a module call states.
func (i *instance) fingerprint() cty.Value {
	return i.scope.values.Get("call "+i.address()+i.suffix, func() cty.Value {
		arguments := map[string]cty.Value{}
		for _, name := range slices.Sorted(maps.Keys(i.Body.Attributes)) {
			if !slices.Contains([]string{"count", "depends_on", "for_each", "providers"}, name) {
				arguments[name] = i.env.Attribute(i.Body, name)
			}
		}
		given := maps.Clone(arguments)
		delete(given, "source")
		return value.Derive("call", cty.ObjectVal(arguments), i.scope.files.Named(cty.ObjectVal(given)))
	})
}

// checkArguments finds what terraform validate refuses in a call, as a new version of the module may.
func (s *scope) checkArguments() {
	refuse := func(at *block, name, format string) {
		position := at.TypeRange
		if at.Body.Attributes[name] != nil {
			position = at.Body.Attributes[name].NameRange
		}
		s.remark(tfconfig.Remark{Kind: tfconfig.Refused, Subject: s.name(), Position: syntax.Position(s.call.scope.own(position)),
			Message: fmt.Sprintf(format, s.call.address(), name)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.call.Body.Attributes)) {
		if s.named["variable."+name] == nil && !slices.Contains(callArguments, name) {
			refuse(s.call.block, name, "%s has no variable %q")
		}
	}
	for _, declared := range s.ofType["variable"] {
		if declared.Body.Attributes["default"] == nil && s.call.Body.Attributes[declared.Labels[0]] == nil {
			refuse(s.call.block, declared.Labels[0], "%s needs a value for its variable %q")
		}
	}
}

// mayHoldGKE reports whether a module declares a cluster or a pool, may have removed one, or calls one that may.
func (l *Loader) mayHoldGKE(m *module, at folder, seen map[folder]bool) bool {
	if slices.ContainsFunc(m.ofType["resource"], (*block).isGKE) || len(m.ofType["removed"]) > 0 {
		return true
	}
	return slices.ContainsFunc(m.ofType["module"], func(call *block) bool {
		address := literal(call.Body, "source")
		below := folder{at.tree, path.Clean(LocalDir(at.dir, address)), at.foreign}
		if !IsLocal(address) || len(SourcesIn(below.tree, below.dir)) == 0 {
			return true
		}
		if seen[below] {
			return false
		}
		seen[below] = true
		called, fault := l.module(below)
		return fault != nil || l.mayHoldGKE(called, below, seen)
	})
}
