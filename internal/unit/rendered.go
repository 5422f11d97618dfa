package unit

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Rendered is what a unit deploys. It holds Kubernetes objects or a Terraform root module.
type Rendered struct {
	Objects []*krm.Object
	Module  *tfconfig.Config
	// Stream, if not nil, returns all the documents, kept or not, for a step that renders them further.
	Stream func() []byte
	// Inputs are the files that were read besides the unit's own Inputs.
	Inputs []string
	// Unreadable holds the manifests that were left out because they cannot be read or parsed.
	Unreadable []*krm.File
	// Skipped holds the steps that were left out, and Broken what made rendering impossible.
	Skipped []plan.Gap
	Broken  *plan.Gap
	// Assumed holds what was taken on trust. One is a gap only where the other revision lacks it.
	Assumed []plan.Gap
	// Findings are about the source itself, such as a guess that was made.
	Findings []plan.Finding
}

// Add takes in all that another result holds.
func (r *Rendered) Add(other *Rendered) {
	r.Objects, r.Inputs = append(r.Objects, other.Objects...), append(r.Inputs, other.Inputs...)
	r.Stream, r.Module = other.Stream, other.Module
	r.Unreadable = append(r.Unreadable, other.Unreadable...)
	r.AddRemarks(other)
}

// AddRemarks takes in the obstacles and findings of another result.
func (r *Rendered) AddRemarks(other *Rendered) {
	r.Skipped, r.Assumed = append(r.Skipped, other.Skipped...), append(r.Assumed, other.Assumed...)
	r.Broken, r.Findings = cmp.Or(r.Broken, other.Broken), append(r.Findings, other.Findings...)
}

// Map replaces each object. One for which change returns nil is dropped.
func (r *Rendered) Map(change func(*krm.Object) *krm.Object) {
	kept := make([]*krm.Object, 0, len(r.Objects))
	for _, o := range r.Objects {
		if changed := change(o); changed != nil {
			kept = append(kept, changed)
		}
	}
	r.Objects = kept
}

// FillNamespace gives a namespace to the objects that have none.
func (r *Rendered) FillNamespace(namespace string) {
	r.Map(func(o *krm.Object) *krm.Object { return o.InNamespace(namespace) })
}

// HoldsGKE reports whether a cluster or a pool is among the objects, or in the module.
func (r *Rendered) HoldsGKE() bool {
	return slices.ContainsFunc(r.Objects, (*krm.Object).IsGKE) || r.Module != nil && len(r.Module.Resources) > 0
}

// Hiding returns the obstacle for which objects that the other revision has may be missing here, or nil.
// A step that both revisions skipped hides the same objects from both.
func (r *Rendered) Hiding(other *Rendered) *plan.Gap {
	if r.Broken != nil {
		return r.Broken
	}
	for i, step := range r.Skipped {
		sameReason := func(theirs plan.Gap) bool { return theirs.Reason == step.Reason }
		if step.Hides && !slices.ContainsFunc(other.Skipped, sameReason) {
			return &r.Skipped[i]
		}
	}
	return nil
}
