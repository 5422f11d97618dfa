package flux

import (
	"fmt"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// applier is kustomize-controller, as one Kustomization sets it up.
type applier struct{ sync *krm.Object }

func (a applier) cause(field, says, remedy string) *unit.Cause {
	return &unit.Cause{Position: a.sync.Locate(field), Says: fmt.Sprintf(says, a.sync.Name), Remedy: remedy}
}

func (a applier) Applies(o *krm.Object) unit.Application {
	application := unit.Application{
		Mode:      config.ServerSide,
		Unmanaged: marks.NeverApplies.Find(o, marks.FluxNoReconcile, marks.FluxIgnore),
		Skipped:   marks.NeverUpdates.Find(o, marks.FluxNoReconcile, marks.FluxIgnore, marks.FluxIfNotPresent),
		Forced:    marks.Forces.Find(o, marks.FluxForce),
	}
	if application.Forced == nil && jsontree.Bool(a.sync.Value, "spec.force") {
		application.Forced = a.cause("spec.force", "force: true in the Kustomization %s makes Flux answer a denied edit by deleting the object",
			"Take out force: true, or undo the edit.")
	}
	return application
}

func (a applier) Removes(o *krm.Object) unit.Removal {
	if !jsontree.Bool(a.sync.Value, "spec.prune") {
		return unit.Removal{Kept: a.cause("spec.prune", "Flux's Kustomization %s does not prune", "Delete the object with kubectl if the resource should go.")}
	}
	return prune(o)
}

func prune(o *krm.Object) unit.Removal {
	return unit.Removal{Kept: marks.NeverPrunes.Find(o, marks.FluxNoPrune), Remark: marks.FluxIgnored(o)}
}

// removesWhenGone is what the finalizer of a deleted Kustomization does.
func (a applier) removesWhenGone(o *krm.Object) unit.Removal {
	if suspension(a.sync) != nil {
		return unit.Removal{Kept: a.cause("spec.suspend", "Flux's Kustomization %s is suspended when it is deleted", "")}
	}
	switch jsontree.String(a.sync.Value, "spec.deletionPolicy") {
	case "Orphan":
		return unit.Removal{Kept: a.cause("spec.deletionPolicy", "Flux's Kustomization %s has deletionPolicy: Orphan", "")}
	case "Delete", "WaitForTermination":
		return prune(o)
	}
	return a.Removes(o)
}
