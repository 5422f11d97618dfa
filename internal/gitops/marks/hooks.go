package marks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// The annotations that make an object a hook.
const (
	HelmHook = "helm.sh/hook"
	ArgoHook = "argocd.argoproj.io/hook"
)

// Listed returns the entries of an annotation that holds a list with commas.
func Listed(o *krm.Object, key string) []string {
	return strings.FieldsFunc(o.Annotation(key), func(char rune) bool { return char == ',' || char == ' ' })
}

// Reapplied returns an object that differs from its base, as one does that a tool deletes and creates unedited.
func Reapplied(o *krm.Object) *krm.Object {
	annotations := jsontree.Object{"gkeplan.dev/reapplied": "true"}
	maps.Copy(annotations, jsontree.Child(o.Value, "metadata.annotations"))
	return o.With("metadata.annotations", annotations)
}

// RunHooks accounts for the clusters and pools that a tool deletes and creates each time it runs, edited or not.
// Where no object that is read differs, it is not known whether the tool runs.
func RunHooks(result, before *unit.Rendered, tool string, isRun func(*krm.Object) bool) {
	old := krm.Index(before.Objects)
	isEdited := func(o *krm.Object) bool { return old[o.Identity()] == nil || !o.Same(old[o.Identity()]) }
	surelyRuns := len(result.Objects) != len(before.Objects) || slices.ContainsFunc(result.Objects, isEdited)
	result.Map(func(o *krm.Object) *krm.Object {
		if !o.IsGKE() || !isRun(o) {
			return o
		}
		if key := unusualDeletePolicy(o); key != "" {
			result.Skipped = append(result.Skipped, plan.Gap{
				Resource: o.ID(), Position: o.Locate("metadata.annotations." + key), Remedy: "Make it an ordinary object.",
				Reason: "the hook's delete policy is not followed: " + tool + " may delete it as soon as it is made, or fail to make it again",
			})
		}
		if isEdited(o) {
			return o
		}
		if surelyRuns {
			return Reapplied(o)
		}
		result.Findings = append(result.Findings, plan.Finding{
			Rule: ruleid.ForcedSync, Severity: plan.Warning, Resource: o.ID(), Position: o.Position, Remedy: "Make it an ordinary object.",
			Message: fmt.Sprintf("If the change makes %s run, that deletes the object and creates it again, as it does a hook each time.", tool),
		})
		return o
	})
}

// unusualDeletePolicy returns the annotation by which a hook is not just deleted before it is made again, or "".
func unusualDeletePolicy(o *krm.Object) string {
	unusual := ""
	for _, key := range []string{HelmHook + "-delete-policy", ArgoHook + "-delete-policy"} {
		policies := strings.ToLower(strings.ReplaceAll(o.Annotation(key), "-", ""))
		if policies != "" && (!strings.Contains(policies, "beforehookcreation") || strings.Contains(policies, "hooksucceeded")) {
			unusual = cmp.Or(unusual, key)
		}
	}
	return unusual
}
