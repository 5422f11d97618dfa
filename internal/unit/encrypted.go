package unit

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/sops"
)

// Encrypted returns the gap of a file that SOPS has encrypted so far that nothing tells what it holds, or nil.
func (r *Revision) Encrypted(name string) *plan.Gap {
	text := r.File(name).Text()
	if !sops.IsIn(text) {
		return nil
	}
	documents, _ := yamldoc.Trees(text) // what does not parse is reported as that
	if !slices.ContainsFunc(documents, func(document yamldoc.Tree) bool { return sops.MayHideObject(document.Value) }) {
		return nil
	}
	return &plan.Gap{
		Position: r.Position(name, 1, 0), Fingerprint: string(text), Hides: true,
		Reason: r.Label(name) + " is encrypted whole, and is never decrypted",
		Remedy: "Encrypt only its secret values, with SOPS's encrypted_regex, or review it by hand.",
	}
}
