package module

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Terraform reads moved and removed blocks, and prevent_destroy, from the tree of modules. So they hold for
// every instance of a module, even for one that only the state still has.

// noteBlocks records what a module says of all its instances, once for each place that calls it.
func (s *scope) noteBlocks() {
	module := tfconfig.BlockOf(s.name())
	if s.noted[module] {
		return
	}
	s.noted[module] = true
	for _, b := range slices.Concat(s.ofType["resource"], s.ofType["module"]) {
		declared := tfconfig.Block{}
		for _, repeat := range []string{"for_each", "count"} {
			if b.Body.Attributes[repeat] != nil {
				declared.Repeat = repeat
			}
		}
		s.config.Blocks[jsontree.Join(module, b.address())] = declared
	}
	for _, b := range s.ofType["moved"] {
		s.config.Moves = append(s.config.Moves, tfconfig.Move{Module: module, From: s.target(b, "from"), To: s.target(b, "to")})
	}
}

// target returns the address in a moved or removed block, from its own module.
func (s *scope) target(b *block, name string) string {
	return strings.TrimPrefix(s.addressIn(b, name, s.env), s.prefix)
}

// noteLifecycles records what becomes of the instances that the module's blocks no longer make.
func (s *scope) noteLifecycles() {
	for _, b := range s.ofType["resource"] {
		if !b.isGKE() {
			continue
		}
		address := tfconfig.BlockOf(s.prefix + b.address())
		declared := s.config.Blocks[address]
		declared.PreventDestroy = declared.PreventDestroy || s.is(b.lifecycle(), "prevent_destroy", true)
		declared.Forget = s.is(b.lifecycle(), "destroy", false)
		s.config.Blocks[address] = declared
	}
	for _, b := range s.ofType["removed"] {
		if s.target(b, "from") == "" {
			continue
		}
		isUndecided := b.lifecycle().Attributes["destroy"] == nil
		// OpenTofu destroys only on request, and Terraform unless it is told not to.
		forgetsUnasked := isUndecided && s.top.isTofu
		s.config.Removed[tfconfig.BlockOf(s.addressIn(b, "from", s.env))] = tfconfig.Removal{
			Forget: forgetsUnasked || s.is(b.lifecycle(), "destroy", false), IsUndecided: isUndecided,
		}
	}
}

// visitAbsent reads the blocks of a module that has no instance, and of those that it calls.
func (s *scope) visitAbsent(call *block) {
	c := s.callee(call)
	if c.err != nil || s.Meter.Fault != nil || !s.loader.mayHoldGKE(c.module, c.folder, map[folder]bool{}) {
		return
	}
	child := s.anyInstance(call, value.Derive("no instances")).enter()
	delete(s.scopes, child.prefix)
	// What fails with the values of no instance never fails in Terraform.
	remarks := len(s.config.Remarks)
	child.noteLifecycles()
	for _, below := range child.ofType["module"] {
		child.visitAbsent(below)
	}
	s.config.Remarks = s.config.Remarks[:remarks]
}

// checkRefactoring finds the moved, removed and import blocks for which terraform plan fails.
func (s *scope) checkRefactoring() {
	s.checkMoves()
	for _, b := range s.ofType["removed"] {
		if steps := stepsOf(expressionOf(b.Body, "from"), s.env); s.declares(steps) {
			s.refuse(b, "a removed block names %s, which is still declared", addressOf(steps))
		}
	}
	for _, b := range s.ofType["import"] {
		for _, i := range s.expand(b).instances {
			steps := stepsOf(expressionOf(b.Body, "to"), i.env)
			if s.find(steps, true) == absent && tfconfig.IsGKE(tfconfig.TypeOf(addressOf(steps))) {
				s.refuse(b, "an import block names %s, which is not declared", addressOf(steps))
			}
		}
	}
}

func (s *scope) checkMoves() {
	// A move of one instance and one of a whole block may start at the same text.
	type end struct {
		address string
		isKeyed bool
	}
	destinations, sources := map[end]string{}, map[end]string{}
	blocks := map[end]*block{}
	for _, b := range s.ofType["moved"] {
		from, to := s.target(b, "from"), s.target(b, "to")
		isKeyed := strings.HasSuffix(from, "]") || strings.HasSuffix(to, "]")
		otherTo, otherFrom := destinations[end{from, isKeyed}], sources[end{to, isKeyed}]
		switch {
		case from == "" || to == "":
			continue
		case s.find(stepsOf(expressionOf(b.Body, "from"), s.env), isKeyed) == present:
			s.refuse(b, "a moved block leads from %s, which is still declared", from)
		case otherTo != "" && otherTo != to:
			s.refuse(b, "two moved blocks lead from %s, to %s and to %s", from, otherTo, to)
		case otherFrom != "" && otherFrom != from:
			s.refuse(b, "two moved blocks lead to %s, from %s and from %s", to, otherFrom, from)
		}
		destinations[end{from, isKeyed}], sources[end{to, isKeyed}], blocks[end{from, isKeyed}] = to, from, b
	}
	byAddress := func(a, b end) int { return strings.Compare(a.address, b.address) }
	seenFrom := map[end]end{}
	for _, start := range slices.SortedFunc(maps.Keys(destinations), byAddress) {
		at := start
		for ; destinations[at] != "" && seenFrom[at] == (end{}); at = (end{destinations[at], at.isKeyed}) {
			seenFrom[at] = start
		}
		if seenFrom[at] == start {
			s.refuse(blocks[at], "moved blocks lead from %s back to itself", at.address)
			seenFrom[at] = end{isKeyed: true}
		}
	}
}

func (s *scope) refuse(b *block, format string, arguments ...any) {
	s.remark(tfconfig.Remark{
		Kind: tfconfig.Misaddressed, Subject: s.name(), Position: syntax.Position(s.own(b.TypeRange)), Message: fmt.Sprintf(format, arguments...),
	})
}

// presence says whether the source makes what an address names.
type presence int

const (
	absent presence = iota
	present
	undecidable
)

// cutStep takes the first resource or call from an address, with its key.
func (s *scope) cutStep(steps []any) (b *block, key string, rest []any) {
	if len(steps) < 2 {
		return nil, "", nil
	}
	name, rest := addressOf(steps[:2]), steps[2:]
	if len(rest) > 0 {
		if _, isName := rest[0].(attributeStep); !isName {
			key, rest = addressOf(rest[:1]), rest[1:]
		}
	}
	if !strings.HasPrefix(name, "module.") {
		name = "resource." + name
	}
	return s.named[name], key, rest
}

// find looks an address up. Unless isInstance, the last block counts even if it has no instance.
func (s *scope) find(steps []any, isInstance bool) presence {
	b, key, rest := s.cutStep(steps)
	switch {
	case b == nil:
		return absent
	case len(rest) == 0 && !isInstance:
		return present
	}
	x := s.expand(b)
	found := x.withSuffix(key)
	switch {
	case x.unknown != nil || strings.Contains(key, jsontree.Format(jsontree.Unknown(""))):
		return undecidable
	case found == nil:
		return absent
	case len(rest) == 0:
		return present
	case b.Type != "module" || found.enter() == nil:
		return undecidable
	}
	return found.enter().find(rest, isInstance)
}

// declares reports whether an address without keys names a block, even in a module that has no instance.
func (s *scope) declares(steps []any) bool {
	b, _, rest := s.cutStep(steps)
	if b == nil || len(rest) == 0 {
		return b != nil
	}
	_, isDeclared := s.config.Blocks[tfconfig.BlockOf(s.prefix+addressOf(steps))]
	return isDeclared
}

// nextAddress returns what an address of the base has become at the head.
func (e *Evaluation) nextAddress(address string) string {
	if e.next == nil || e.next.mover == nil {
		return address
	}
	return e.next.mover.Follow(address)
}
