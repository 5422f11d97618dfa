package marks

import (
	"cmp"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Any is the applier of a unit whose tool is not known. It takes each mark for a sign of its tool.
type Any struct{}

// Applies implements unit.Applier.
func (Any) Applies(o *krm.Object) unit.Application {
	return unit.Application{
		Unmanaged: NeverApplies.Find(o, NotManaged, FluxNoReconcile, FluxIgnore),
		Skipped:   NeverUpdates.Find(o, NotManaged, FluxNoReconcile, FluxIgnore, IgnoreMutation, FluxIfNotPresent),
		Forced:    Forces.Find(o, FluxForce, Argo("Force=true")),
		Replaced:  ArgoReplaces(o, nil, false),
	}
}

// Removes implements unit.Applier.
func (Any) Removes(o *krm.Object) unit.Removal {
	// Files that are no chart are seldom applied by Helm, and Argo CD prunes in spite of this mark.
	const onlyHelm Effect = "spares the object only if %s applies it, and nothing here says so"
	return unit.Removal{
		Kept:    NeverPrunes.Find(o, KptKeep, Detach, NotManaged, FluxNoPrune, Argo("Prune=false")),
		Delayed: AwaitsClick.Find(o, Argo("Prune=confirm")),
		Remark:  cmp.Or(FluxIgnored(o), onlyHelm.Find(o, HelmKeep)),
	}
}
