package argo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// since settles what depends on the objects that the last sync left.
func (a *applier) since(result, before *unit.Rendered) {
	a.live = krm.Index(before.Objects)
	rules, unfollowed := ignoredDifferences(a.app, result.Objects, before)
	result.Skipped = append(result.Skipped, unfollowed...)
	compared := &unit.Rendered{Objects: result.Objects}
	gitops.KeepIgnored(compared, before, rules)
	if a.has("RespectIgnoreDifferences=true") {
		result.Objects, result.Findings = compared.Objects, append(result.Findings, compared.Findings...)
	}
	// Argo CD compares neither hooks nor ignored fields, so an edit to those alone starts no sync.
	if !gitops.DeployAlike(result, before) && gitops.DeployAlike(withoutHooks(compared), withoutHooks(before)) {
		a.inSync = a.cause("spec.syncPolicy", "an edit to a hook or an ignored field does not make the Application %s sync", "Sync it by hand.")
	}
	marks.RunHooks(result, before, "Argo CD", func(o *krm.Object) bool {
		isAlwaysReplaced := a.replaces(o) != nil && !a.has("ApplyOutOfSyncOnly=true")
		return runsAtSync(o) || isAlwaysReplaced
	})
}

func withoutHooks(r *unit.Rendered) *unit.Rendered {
	return &unit.Rendered{Objects: slices.DeleteFunc(slices.Clone(r.Objects), isHook)}
}

func isHook(o *krm.Object) bool {
	byHelm := o.Annotation(marks.HelmHook)
	return o.Annotation(marks.ArgoHook) != "" || byHelm != "" && byHelm != "crd-install"
}

// hookField returns the annotation that says when a hook runs. Helm's counts only without Argo CD's own.
func hookField(o *krm.Object) string {
	if o.Annotation(marks.ArgoHook) != "" {
		return marks.ArgoHook
	}
	return marks.HelmHook
}

// runsAtSync reports whether an object is a hook that a sync which succeeds runs.
func runsAtSync(o *krm.Object) bool {
	phases := []string{"PreSync", "Sync", "PostSync", "pre-install", "post-install", "pre-upgrade", "post-upgrade"}
	return slices.ContainsFunc(marks.Listed(o, hookField(o)), func(phase string) bool { return slices.Contains(phases, phase) })
}

var plainQuery = lazyregexp.New(`^(\.\w+)+$`)

// ignoredDifferences reads the Application's rules. Those that take more than a path are gaps, if they select a cluster
// or a pool that is edited.
func ignoredDifferences(app *krm.Object, objects []*krm.Object, before *unit.Rendered) (rules []gitops.Ignored, gaps []plan.Gap) {
	const field = "spec.ignoreDifferences"
	old := krm.Index(before.Objects)
	for i, given := range jsontree.List(app.Value, field) {
		rule := gitops.Ignored{
			Selects:  func(o *krm.Object) bool { return isSelected(given, o) },
			Pointers: jsontree.Strings(given, "jsonPointers"),
			Setting:  field + " in the Application " + app.Name, Position: app.Locate(fmt.Sprintf("%s[%d]", field, i)),
		}
		isFollowed := len(jsontree.List(given, "managedFieldsManagers")) == 0
		for _, query := range jsontree.Strings(given, "jqPathExpressions") {
			if plainQuery().MatchString(query) {
				rule.Pointers = append(rule.Pointers, strings.ReplaceAll(query, ".", "/"))
			} else {
				isFollowed = false
			}
		}
		isConcerned := func(o *krm.Object) bool {
			was := old[o.Identity()]
			return was != nil && !o.Same(was) && o.IsGKE() && rule.Selects(o)
		}
		if !isFollowed && slices.ContainsFunc(objects, isConcerned) {
			gaps = append(gaps, plan.Gap{
				Position: rule.Position, Reason: rule.Setting + " is not followed: it may keep the edit from being applied",
				Remedy: "Name the fields with jsonPointers.",
			})
		}
		rules = append(rules, rule)
	}
	return rules, gaps
}

func isSelected(rule any, o *krm.Object) bool {
	ownGroup, _, _ := strings.Cut(o.APIVersion, "/")
	matches := func(key, text string) bool {
		pattern := compileGlob(jsontree.String(rule, key))
		return pattern != nil && pattern.Match(text)
	}
	isNamed := func(key, text string) bool {
		return jsontree.String(rule, key) == "" || jsontree.String(rule, key) == text
	}
	return matches("group", ownGroup) && matches("kind", o.Kind) && isNamed("name", o.Name) && isNamed("namespace", o.Namespace)
}
