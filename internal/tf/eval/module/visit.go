package module

import (
	"errors"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

const (
	maxResources = 5000
	// resourceSteps are granted for each cluster and pool, so that the meter's limit grows with the fleet.
	resourceSteps = 10_000
)

var errUnknownInstances = errors.New("its count or for_each cannot be evaluated")

// remedyFor says what would let a part be evaluated.
func remedyFor(obstacle error) string {
	switch {
	case errors.Is(obstacle, errUnknownInstances), errors.Is(obstacle, errUnknownSource):
		return "Give the values that it depends on in a variable file, or give Terraform's plan with --terraform-plan."
	case errors.Is(obstacle, errMissingFolder):
		return "Check out the module's folder, or give Terraform's plan with --terraform-plan."
	}
	return "Fill the cache with --fetch, run terraform init first, or give Terraform's plan with --terraform-plan."
}

// visit adds the module's clusters and pools, and those of the modules that it calls.
func (s *scope) visit() {
	for _, declared := range s.ofType["variable"] {
		s.validate(declared)
	}
	for _, b := range s.ofType["resource"] {
		if b.isGKE() {
			s.visitResource(b)
		}
	}
	for _, call := range s.ofType["module"] {
		s.visitCall(call)
	}
	s.visitGround()
	s.noteLifecycles()
	for _, b := range s.ofType["import"] {
		for _, i := range s.expand(b).instances {
			s.config.Imported[s.addressIn(b, "to", i.env)] = true
		}
	}
	s.checkRefactoring()
	s.checkSettings()
}

func (s *scope) visitResource(b *block) {
	x := s.expand(b)
	if x.unknown != nil {
		i := x.instances[0]
		inputs := []any{value.ToTree(*x.unknown), value.ToTree(i.body().whole()), i.provider().settings(), i.release().Release}
		s.setOpaque(b, b.address(), errUnknownInstances, inputs, true)
		return
	}
	if len(s.config.Resources)+len(x.instances) > maxResources {
		s.Meter.Stop(s.own(b.TypeRange), "the module is past the limit of %d clusters and pools", maxResources)
	}
	for _, i := range x.instances {
		if s.Meter.Fault != nil {
			return
		}
		s.Meter.Grant(resourceSteps)
		s.config.Resources = append(s.config.Resources, i.declare())
	}
}

func (s *scope) visitCall(call *block) {
	c := s.callee(call)
	if c.err == nil && !s.loader.mayHoldGKE(c.module, c.folder, map[folder]bool{}) {
		return
	}
	x := s.expand(call)
	if c.err != nil {
		s.visitUnread(call, c, x)
		return
	}
	if x.unknown != nil {
		s.visitUncounted(call, x)
		return
	}
	if len(x.instances) == 0 {
		s.visitAbsent(call)
	}
	for _, i := range x.instances {
		if s.Meter.Fault != nil {
			return
		}
		child := i.enter()
		child.checkArguments()
		child.visit()
	}
}

// visitUnread stands in for a module that cannot be read.
func (s *scope) visitUnread(call *block, c *callee, x *expansion) {
	suggestsGKE := signs.InModule(c.address, call.Labels[0], slices.Collect(maps.Keys(call.Body.Attributes)))
	for _, i := range x.instances {
		address, inputs := call.address()+i.suffix, []any{value.ToTree(i.fingerprint())}
		if x.unknown != nil {
			address, inputs = call.address(), append(inputs, value.ToTree(*x.unknown))
		}
		if suggestsGKE {
			inputs = append(inputs, s.provider(providerName{name: "google"}).settings(), s.releaseNumbers())
		}
		s.setOpaque(call, address, c.err, inputs, suggestsGKE)
	}
}

// visitUncounted evaluates one instance for all, so that an edit within the module changes the fingerprint.
func (s *scope) visitUncounted(call *block, x *expansion) {
	config := s.config
	resources, opaque := len(config.Resources), len(config.Opaque)
	x.instances[0].enter().visit()
	inputs, suggestsGKE := []any{value.ToTree(*x.unknown)}, len(config.Resources) > resources
	for _, r := range config.Resources[resources:] {
		inputs = append(inputs, r.Address, r.Attributes, r.Provider, r.Release.Release)
	}
	for _, inner := range config.Opaque[opaque:] {
		inputs, suggestsGKE = append(inputs, inner.Fingerprint), suggestsGKE || !inner.IsUnread()
	}
	hidesSome := suggestsGKE || len(config.Opaque) > opaque
	config.Resources, config.Opaque = config.Resources[:resources], config.Opaque[:opaque]
	if hidesSome {
		s.setOpaque(call, call.address(), errUnknownInstances, inputs, suggestsGKE)
	}
}

func (s *scope) setOpaque(b *block, address string, obstacle error, inputs []any, suggestsGKE bool) {
	s.config.Opaque = append(s.config.Opaque, plan.Gap{
		Kind: fetch.KindOf(obstacle), Resource: s.prefix + address, Position: syntax.Position(s.own(b.TypeRange)),
		Reason: obstacle.Error(), Remedy: remedyFor(obstacle), Fingerprint: tfconfig.Fingerprint(inputs), SuggestsGKE: suggestsGKE,
	})
}
