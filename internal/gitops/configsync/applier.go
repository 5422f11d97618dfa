package configsync

import (
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// applier is Config Sync's reconciler.
type applier struct {
	// applied is what it applies now, and before what it applied at the base. Either may be nil.
	applied, before *unit.Unit
	// addsNamespaces means that it declares by itself the Namespaces that objects are in.
	addsNamespaces bool
}

func (*applier) Applies(o *krm.Object) unit.Application {
	return unit.Application{
		Mode:      config.ServerSide,
		Unmanaged: marks.NeverApplies.Find(o, marks.NotManaged),
		Skipped:   marks.NeverUpdates.Find(o, marks.NotManaged, marks.IgnoreMutation),
	}
}

func (a *applier) Removes(o *krm.Object) unit.Removal {
	detach := marks.Detach
	detach.Tool = "Config Sync"
	removal := unit.Removal{Kept: marks.NeverPrunes.Find(o, detach, marks.KptKeep, marks.NotManaged)}
	if a.applied == nil || removal.Kept != nil {
		return removal
	}
	isInside := func(other *krm.Object) bool { return other.Namespace == o.Name }
	if o.Kind == "Namespace" && slices.ContainsFunc(a.applied.Result().Objects, isInside) {
		removal.Kept = &unit.Cause{Field: "metadata.name", Says: "Config Sync spares a Namespace in which it still applies something"}
	} else if a.dropsAllNamespaces() {
		removal.Delayed = &unit.Cause{
			Field: "metadata.name", Says: "Config Sync refuses a commit that removes all its Namespaces at once",
			Remedy: "Remove all Namespaces but one first.",
		}
	}
	return removal
}

// dropsAllNamespaces reports whether there were several Namespaces, and none of them is left.
func (a *applier) dropsAllNamespaces() bool {
	if a.before == nil {
		return false
	}
	had, has := a.namespaces(a.before), a.namespaces(a.applied)
	for name := range had {
		if has[name] {
			return false
		}
	}
	return len(had) > 1
}

func (a *applier) namespaces(u *unit.Unit) map[string]bool {
	names := map[string]bool{}
	for _, o := range u.Result().Objects {
		if o.Kind == "Namespace" {
			names[o.Name] = true
		} else if a.addsNamespaces && o.Namespace != "" && o.Namespace != "config-management-system" {
			names[o.Namespace] = true
		}
	}
	return names
}

const propagation = "configsync.gke.io/deletion-propagation-policy"

func whenGone(sync *krm.Object) unit.Applier {
	if sync.Annotation(propagation) == "Foreground" {
		return &applier{}
	}
	return unit.KeepsAll(unit.Cause{
		Position: sync.Position, Says: fmt.Sprintf("Config Sync leaves the objects of the deleted %s %s", sync.Kind, sync.Name),
		Remedy: "If the resource should go, first give the sync " + propagation + ": Foreground.",
	})
}
