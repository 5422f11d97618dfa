package argo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// applier is Argo CD, as one Application sets it up.
type applier struct {
	app *krm.Object
	// isEmpty means that the Application's folder holds no manifest.
	isEmpty bool
}

const optionsField = "spec.syncPolicy.syncOptions"

func (a applier) has(option string) bool {
	return slices.Contains(jsontree.Strings(a.app.Value, optionsField), option)
}

func (a applier) cause(field, says, remedy string) *unit.Cause {
	return &unit.Cause{Position: a.app.Locate(field), Says: fmt.Sprintf(says, a.app.Name), Remedy: remedy}
}

// option returns the cause for a sync option such as Prune=false, or nil. An object's own value for the
// key goes over the Application's.
func (a applier) option(o *krm.Object, key, value string, effect marks.Effect) *unit.Cause {
	option := key + "=" + value
	if strings.Contains(o.Annotation(marks.ArgoOptions), key+"=") {
		return effect.Find(o, marks.Argo(option))
	}
	if !a.has(option) {
		return nil
	}
	return a.cause(optionsField, option+" in the Application %s "+fmt.Sprintf(string(effect), "Argo CD"), "")
}

func (a applier) Applies(o *krm.Object) unit.Application {
	application := unit.Application{Mode: config.ClientSide, Replaced: marks.ArgoReplaces(o, a.has("Replace=true"))}
	// Only kubectl apply leaves the annotation that Config Connector looks for.
	if a.option(o, "ServerSideApply", "true", "%s") != nil || a.option(o, "Replace", "true", "%s") != nil {
		application.Mode = config.ServerSide
	}
	application.Forced = marks.Forces.Find(o, marks.Argo("Force=true"))
	if o.Annotation("argocd.argoproj.io/hook") == "Skip" {
		application.Unmanaged = &unit.Cause{Field: "metadata.annotations.argocd.argoproj.io/hook", Says: "the hook Skip keeps Argo CD from applying the object"}
		application.Skipped = application.Unmanaged
	}
	return application
}

const awaitsClick marks.Effect = "makes %s wait until someone confirms the deletion"

func (a applier) Removes(o *krm.Object) unit.Removal {
	if kept := a.option(o, "Prune", "false", marks.NeverPrunes); kept != nil {
		return unit.Removal{Kept: kept}
	}
	const field = "spec.syncPolicy.automated"
	automated := jsontree.Child(a.app.Value, field)
	removal := unit.Removal{Delayed: a.option(o, "Prune", "confirm", awaitsClick)}
	if !jsontree.Bool(automated, "prune") || automated["enabled"] == false {
		removal.Delayed = a.cause(field, "the Application %s deletes only when someone syncs it with pruning", "")
	} else if a.isEmpty && !jsontree.Bool(automated, "allowEmpty") {
		removal.Delayed = a.cause(field, "Argo CD will not empty the Application %s until someone syncs it with pruning", "")
	}
	return removal
}

const finalizer = "resources-finalizer.argocd.argoproj.io"

// removesWhenGone is the cascade of a deleted Application.
func (a applier) removesWhenGone(o *krm.Object) unit.Removal {
	cascades := func(name string) bool { return strings.HasPrefix(name, finalizer) }
	if !slices.ContainsFunc(jsontree.Strings(a.app.Value, "metadata.finalizers"), cascades) {
		return unit.Removal{Kept: a.cause("metadata.name", "the Application %s is deleted without the resources finalizer",
			"Delete the object with kubectl if the resource should go.")}
	}
	const spares marks.Effect = "keeps %s from deleting the object with its Application"
	keep := marks.HelmKeep
	keep.Tool = "Argo CD"
	return unit.Removal{
		Kept:    cmp.Or(a.option(o, "Delete", "false", spares), spares.Find(o, keep)),
		Delayed: a.option(o, "Delete", "confirm", awaitsClick),
	}
}
