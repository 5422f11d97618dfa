package argo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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
	// live holds the objects that the last sync left, and inSync why the change starts no other. Either may be nil.
	live   map[krm.Identity]*krm.Object
	inSync *unit.Cause
}

const optionsField = "spec.syncPolicy.syncOptions"

func (a *applier) has(option string) bool {
	return slices.Contains(jsontree.Strings(a.app.Value, optionsField), option)
}

func (a *applier) cause(field, says, remedy string) *unit.Cause {
	return &unit.Cause{Position: a.app.Locate(field), Says: fmt.Sprintf(says, a.app.Name), Remedy: remedy}
}

// option returns the cause for a sync option such as Prune=false, or nil. An object's own value for the
// key goes over the Application's.
func (a *applier) option(o *krm.Object, key, value string, effect marks.Effect) *unit.Cause {
	option := key + "=" + value
	if strings.Contains(o.Annotation(marks.ArgoOptions), key+"=") {
		return effect.Find(o, marks.Argo(option))
	}
	if !a.has(option) {
		return nil
	}
	return a.cause(optionsField, option+" in the Application %s "+fmt.Sprintf(string(effect), "Argo CD"), "")
}

func (a *applier) replaces(o *krm.Object) *unit.Cause {
	return marks.ArgoReplaces(o, a.live[o.Identity()], a.has("Replace=true"))
}

func (a *applier) Applies(o *krm.Object) unit.Application {
	application := unit.Application{Mode: config.ClientSide, Replaced: a.replaces(o), Delayed: cmp.Or(a.manual(), a.inSync)}
	// Only kubectl apply leaves the annotation that Config Connector looks for.
	if a.option(o, "ServerSideApply", "true", "%s") != nil || a.option(o, "Replace", "true", "%s") != nil {
		application.Mode = config.ServerSide
	}
	application.Forced = marks.Forces.Find(o, marks.Argo("Force=true"))
	if live := a.live[o.Identity()]; live != nil {
		application.Forced = cmp.Or(application.Forced, marks.Forces.Find(live, marks.Argo("Force=true")))
	}
	hook := &unit.Cause{Field: "metadata.annotations." + hookField(o), Remedy: "Take the annotation " + hookField(o) + " off the object."}
	switch {
	case runsAtSync(o):
		application.Replaced, hook.Says = hook, "Argo CD deletes a hook and creates it again at each sync"
	case isHook(o):
		application.Unmanaged, hook.Says = hook, "the hook "+o.Annotation(hookField(o))+" keeps Argo CD from applying the object"
	}
	return application
}

const automatedField = "spec.syncPolicy.automated"

// manual returns why the Application does not sync by itself, or nil.
func (a *applier) manual() *unit.Cause {
	automated := jsontree.Child(a.app.Value, automatedField)
	if automated != nil && automated["enabled"] != false {
		return nil
	}
	cause := a.cause(automatedField, "the Application %s syncs only when it is told to", "")
	cause.IsRoutine = true
	return cause
}

const skipReconcile = "argocd.argoproj.io/skip-reconcile"

// pause returns why Argo CD does not look at an Application at all, or nil.
func pause(app *krm.Object) *unit.Cause {
	if isPaused, _ := strconv.ParseBool(app.Annotation(skipReconcile)); !isPaused {
		return nil
	}
	return &unit.Cause{
		Position: app.Locate("metadata.annotations." + skipReconcile), Says: "Argo CD is told to skip the Application " + app.Name,
		Remedy: "Take the annotation " + skipReconcile + " off when the change should take effect.",
	}
}

func (a *applier) Removes(o *krm.Object) unit.Removal {
	if kept := a.option(o, "Prune", "false", marks.NeverPrunes); kept != nil {
		return unit.Removal{Kept: kept}
	}
	if runsAtSync(o) {
		return unit.Removal{Kept: &unit.Cause{Field: "metadata.annotations." + hookField(o), Says: "Argo CD does not prune a hook"}}
	}
	automated := jsontree.Child(a.app.Value, automatedField)
	removal := unit.Removal{Delayed: a.option(o, "Prune", "confirm", marks.AwaitsClick)}
	if !jsontree.Bool(automated, "prune") || automated["enabled"] == false {
		removal.Delayed = a.cause(automatedField, "the Application %s deletes only when someone syncs it with pruning", "")
	} else if a.isEmpty && !jsontree.Bool(automated, "allowEmpty") {
		removal.Delayed = a.cause(automatedField, "Argo CD will not empty the Application %s until someone syncs it with pruning", "")
	}
	return removal
}

const finalizer = "resources-finalizer.argocd.argoproj.io"

// removesWhenGone is the cascade of a deleted Application.
func (a *applier) removesWhenGone(o *krm.Object) unit.Removal {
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
		Delayed: a.option(o, "Delete", "confirm", marks.AwaitsClick),
	}
}
