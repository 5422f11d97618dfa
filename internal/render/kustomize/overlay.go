package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// maxIncludes bounds how often one overlay takes in other kustomizations, each of which kustomize builds anew.
const maxIncludes = 2_000

// overlay is a kustomization with all that it includes.
type overlay struct {
	revision *unit.Revision
	// parts are the kustomizations in the order in which their patches apply. The overlay's own is the last.
	parts  []*kustomization
	inputs []string
	broken *plan.Gap
	cyclic bool
	result func() *unit.Rendered
}

type overlayKey string

func overlayAt(r *unit.Revision, dir string) *overlay {
	return unit.Memo(r, overlayKey(dir), func() *overlay { return newOverlay(kustomizationAt(r, dir)) })
}

func newOverlay(top *kustomization) *overlay {
	o := &overlay{revision: top.revision}
	o.include(top, nil)
	o.result = sync.OnceValue(o.build)
	return o
}

func (o *overlay) top() *kustomization     { return o.parts[len(o.parts)-1] }
func (o *overlay) below() []*kustomization { return o.parts[:len(o.parts)-1] }

func (o *overlay) include(k *kustomization, chain []*kustomization) {
	if slices.Contains(chain, k) {
		o.cyclic = true
		o.broken = &plan.Gap{Position: chain[len(chain)-1].place(""), Reason: "its kustomizations include each other in a cycle"}
		return
	}
	if len(o.parts)+len(chain) > maxIncludes {
		reason := fmt.Sprintf("it includes kustomizations more often than the limit of %d times", maxIncludes)
		o.broken = &plan.Gap{Position: chain[0].place(""), Reason: reason}
		return
	}
	for _, dir := range k.includes {
		o.include(kustomizationAt(o.revision, dir), append(chain, k))
	}
	if !slices.Contains(o.parts, k) {
		o.inputs, o.broken = append(o.inputs, k.inputs...), cmp.Or(o.broken, k.broken)
	}
	o.parts = append(o.parts, k)
}

// distinct returns each part once.
func (o *overlay) distinct() []*kustomization {
	var parts []*kustomization
	for _, k := range o.parts {
		if !slices.Contains(parts, k) {
			parts = append(parts, k)
		}
	}
	return parts
}

func (o *overlay) unit() *unit.Unit {
	u := &unit.Unit{Format: "kustomize", Dir: o.top().dir, Inputs: slices.Clone(o.inputs), Render: o.result}
	for _, k := range o.distinct() {
		for _, resource := range k.inflated {
			u.Elsewhere = u.Elsewhere || resource.Elsewhere
			u.Hint(resource.Hinted)
		}
		if k.hasPlugins {
			u.MayRead = func(name string) bool { return !strings.HasSuffix(name, ".md") }
		}
	}
	return u
}

// patchesGKE reports whether a patch may be meant for a cluster or a pool, wherever that comes from.
func (o *overlay) patchesGKE() bool {
	return slices.ContainsFunc(o.parts, func(k *kustomization) bool {
		return slices.ContainsFunc(k.patches, func(p *patch) bool { return k.revision.Comparison.Interests.Role("", p.kind) == krm.GKE })
	})
}
