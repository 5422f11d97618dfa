// Package marks reads the annotations and labels by which an object steers the tool that applies it.
// Each mark binds one tool.
package marks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Mark is one setting that an object can bear.
type Mark struct {
	Tool, Key, Value string
	// alsoLabel means that the tool reads it from the labels too.
	alsoLabel bool
}

const (
	fluxGroup = "kustomize.toolkit.fluxcd.io/"
	// ArgoOptions is the annotation that holds an object's own sync options.
	ArgoOptions = "argocd.argoproj.io/sync-options"
)

// The marks.
var (
	FluxNoPrune      = Mark{"Flux", fluxGroup + "prune", "disabled", true}
	FluxNoReconcile  = Mark{"Flux", fluxGroup + "reconcile", "disabled", true}
	FluxIgnore       = Mark{"Flux", fluxGroup + "ssa", "Ignore", true}
	FluxIfNotPresent = Mark{"Flux", fluxGroup + "ssa", "IfNotPresent", true}
	FluxForce        = Mark{"Flux", fluxGroup + "force", "enabled", true}
	FluxNoSubstitute = Mark{"Flux", fluxGroup + "substitute", "disabled", true}
	HelmKeep         = Mark{Tool: "Helm", Key: "helm.sh/resource-policy", Value: "keep"}
	KptKeep          = Mark{Tool: "kpt", Key: "cli-utils.sigs.k8s.io/on-remove", Value: "keep"}
	Detach           = Mark{Tool: "kpt or Config Sync", Key: "client.lifecycle.config.k8s.io/deletion", Value: "detach"}
	IgnoreMutation   = Mark{Tool: "Config Sync", Key: "client.lifecycle.config.k8s.io/mutation", Value: "ignore"}
	NotManaged       = Mark{Tool: "Config Sync", Key: "configmanagement.gke.io/managed", Value: "disabled"}
)

// Argo returns the mark of a sync option, such as Prune=false.
func Argo(option string) Mark { return Mark{Tool: "Argo CD", Key: ArgoOptions, Value: option} }

// Field returns where the object bears the mark, or "".
func (m Mark) Field(o *krm.Object) string {
	holds := func(text string) bool {
		return text != "" && slices.ContainsFunc(strings.Split(text, ","), func(value string) bool {
			value = strings.TrimSpace(value)
			return value == m.Value || m.Tool == "Flux" && strings.EqualFold(value, m.Value)
		})
	}
	switch {
	case holds(o.Annotation(m.Key)):
		return "metadata.annotations." + m.Key
	case m.alsoLabel && holds(o.Label(m.Key)):
		return "metadata.labels." + m.Key
	}
	return ""
}

// On reports whether the object bears the mark.
func (m Mark) On(o *krm.Object) bool { return m.Field(o) != "" }

// Effect is what a mark does, as the rest of a clause with %s for its tool.
type Effect string

// The effects.
const (
	NeverApplies Effect = "keeps %s from applying the object"
	NeverUpdates Effect = "keeps %s from applying this edit"
	NeverPrunes  Effect = "keeps %s from pruning the object"
	Forces       Effect = "makes %s answer a denied edit by deleting the object"
	AwaitsClick  Effect = "makes %s wait until someone confirms the deletion"
)

// Find returns the cause for the first of the marks that the object bears, or nil.
func (effect Effect) Find(o *krm.Object, marks ...Mark) *unit.Cause {
	for _, m := range marks {
		field := m.Field(o)
		if field == "" {
			continue
		}
		cause := &unit.Cause{Field: field, Says: m.Key + ": " + m.Value + " " + fmt.Sprintf(string(effect), m.Tool)}
		if effect == NeverApplies || effect == NeverUpdates {
			cause.Remedy = "Remove the annotation if the manifest should take effect."
		}
		return cause
	}
	return nil
}

// ArgoReplaces returns the cause for which Argo CD deletes and creates an object that it syncs, or nil. It reads
// the options of the live object too, which may be nil. replaces is whether the Application has Replace=true.
func ArgoReplaces(o, live *krm.Object, replaces bool) *unit.Cause {
	force := Argo("Force=true")
	has := func(m Mark) bool { return m.On(o) || live != nil && m.On(live) }
	if !has(force) || !replaces && !has(Argo("Replace=true")) {
		return nil
	}
	cause := &unit.Cause{
		Field: "metadata.annotations." + ArgoOptions, Says: "Force=true with Replace=true makes Argo CD delete the object and create it again",
		Remedy: "Take Force=true out of the annotation " + ArgoOptions + ": on the live object first, with kubectl annotate, and then in Git.",
	}
	if !force.On(o) {
		cause.Says = "the live object still has Force=true, and " + cause.Says
	}
	return cause
}

// FluxIgnored returns the remark on the removal of an object that Git tells Flux to ignore, or nil.
func FluxIgnored(o *krm.Object) *unit.Cause {
	const effect Effect = "kept %s from applying the object, so the mark may never have reached the live object, which pruning reads"
	cause := effect.Find(o, FluxNoReconcile, FluxIgnore)
	if cause != nil {
		cause.Remedy = "If the resource should stay, first mark the live object with " + FluxNoPrune.Key + ": disabled."
	}
	return cause
}
