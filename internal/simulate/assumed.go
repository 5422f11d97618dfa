package simulate

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// explainAssumed accounts for an edit that sends nothing only because it writes the value which the model had
// assumed. It returns "" for any other edit, and for one that would send nothing whatever GKE holds.
func (r *Resource) explainAssumed(edit Edit, state jsontree.Object) (note string) {
	f := edit.Field
	isOverlooked := f.Same != nil && !edit.IsHeld(state)
	isCompared := !f.Is(fieldengine.Unread|fieldengine.Output) && !isOverlooked
	isLeftToGKE := f.Is(fieldengine.Computed) && jsontree.IsZero(edit.After) && !edit.IsHeld(state)
	if edit.After == nil || jsontree.InDoubt(edit.After) || !isCompared || isLeftToGKE || !r.assumes(edit.asChange()) {
		return ""
	}
	otherwise := r.ifGKEDiffers(edit)
	if otherwise == "" {
		return ""
	}
	return "nothing is sent: GKE is assumed to have this value already; if it has another, " + otherwise
}

func (r *Resource) ifGKEDiffers(edit Edit) string {
	f := edit.Field
	cannotBeUpdated := f.Is(fieldengine.Immutable) || f.Is(fieldengine.OneWay) && jsontree.IsZero(edit.After)
	step := r.Schema.StepFor(f)
	switch {
	case cannotBeUpdated && r.Traits.Replaces:
		return "the " + r.Noun() + " is replaced"
	case cannotBeUpdated:
		return "every " + r.Traits.Round + " fails"
	case step == nil:
		return ""
	}
	call, impact, _ := r.Schema.describeCall(f, step)
	rpc, _, _ := strings.Cut(call, " ")
	if rpc == "" {
		rpc = "an update"
	}
	return rpc + " is sent, and its impact is: " + impact
}
