package argo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/gotemplate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// ungeneratedAnnotation marks the template of a generator that the files cannot run, and says why.
const ungeneratedAnnotation = "gkeplan.dev/ungenerated"

// set is an ApplicationSet. Its unit deploys Applications.
type set struct {
	scope  *gitops.Scope
	object *krm.Object
	guard  *gotemplate.Guard
	inputs []string
	// broken is why gkeplan cannot run it, and refused why Argo CD does not.
	broken, refused *plan.Gap
}

func followSet(s *gitops.Scope, o *krm.Object) *unit.Unit {
	set := &set{scope: s, object: o, guard: gotemplate.NewGuard(s.Comparison.Budget(), 0)}
	s.Check(setTable, o)
	result := &unit.Rendered{}
	for i := range jsontree.List(o.Value, "spec.generators") {
		field := fmt.Sprintf("spec.generators[%d]", i)
		generator, _ := o.At(field)
		elements, unknown := set.generate(jsontree.Child(generator, ""), field)
		if unknown != "" {
			result.Objects = append(result.Objects, set.ungenerated(generator, field, unknown))
			result.Skipped = append(result.Skipped, plan.Gap{Position: o.Locate(field), Reason: unknown, Remedy: listRemedy, Hides: true})
		}
		for _, e := range elements {
			result.Objects = append(result.Objects, set.application(generator, e))
		}
	}
	result.Objects = slices.DeleteFunc(result.Objects, func(app *krm.Object) bool { return app == nil })
	mayHold := krm.Syncs
	if set.broken != nil || set.refused != nil {
		if set.claimSources().Any(krm.GKE) || slices.ContainsFunc(s.FoldersNamedIn(o.File(), s.Top()), s.LeadsToGKE) {
			mayHold |= krm.GKE
		}
		result = &unit.Rendered{Broken: set.broken}
	}
	if set.refused != nil {
		set.refused.SuggestsGKE = mayHold.Any(krm.GKE)
		gitops.Fail(result, *set.refused)
	}
	set.checkUpdates()
	s.DependOn(float64(len(result.Objects)))
	u := &unit.Unit{Format: "applicationset", Inputs: set.inputs, Render: func() *unit.Rendered { return result }}
	u.Hints = func() krm.Mentions { return mayHold }
	u.Applier, u.WhenGone = unit.RemovalFunc(set.removes), unit.RemovalFunc(func(*krm.Object) unit.Removal { return unit.Removal{} })
	return u
}

// claimSources makes a set that fails the reader of what its template names, so that no guess plans that in its
// place. It returns what those files mention.
func (set *set) claimSources() (mentions krm.Mentions) {
	s := set.scope
	template := set.derive(set.template(nil), nil)
	for _, from := range sourcesOf(s, template) {
		fixed, _, varies := strings.Cut(from.text("path"), "{{")
		if varies {
			fixed = path.Dir(fixed)
		}
		dir := s.Name(fixed)
		if from.text("chart") != "" || !s.IsHere(from.repository(), dir) {
			continue
		}
		mentions |= s.MentionsBelow(dir)
		if dir == s.Top() {
			continue
		}
		for _, found := range s.Files(dir, s.Config.Excludes) {
			set.inputs = append(set.inputs, found.Name)
		}
	}
	return mentions
}

// checkUpdates notes the settings by which an edit to the set may never reach an Application that exists.
func (set *set) checkUpdates() {
	const policyField, ignoreField = "spec.syncPolicy.applicationsSync", "spec.ignoreApplicationDifferences"
	o := set.object
	note := func(field string) {
		set.scope.Unfollowed(settings.Gaps{IfEdited: []plan.Gap{{
			Position: o.Locate(field), Fingerprint: set.fingerprint(), Remedy: "Check that the Applications take the edit.",
			Reason: field + " in the ApplicationSet " + o.Name + " may keep the edit from the Applications that exist",
		}}})
	}
	if policy := jsontree.String(o.Value, policyField); policy == "create-only" || policy == "create-delete" {
		note(policyField)
	}
	rules := jsontree.Format(jsontree.Get(o.Value, ignoreField))
	if strings.Contains(rules, "source") || strings.Contains(rules, "destination") {
		note(ignoreField)
	}
}

// fingerprint stands for the set and the files that its generators read. Each Application carries it, so it is short.
func (set *set) fingerprint() string {
	sum := sha256.New()
	sum.Write([]byte(jsontree.Format(set.object.Value["spec"])))
	for _, name := range set.inputs {
		sum.Write(set.scope.File(name).Text())
	}
	return string(sum.Sum(nil))
}

const listRemedy = "Name the clusters in a list or Git generator, or declare each release under units in .gkeplan.yaml."

func (set *set) removes(*krm.Object) unit.Removal {
	const field = "spec.syncPolicy.applicationsSync"
	policy := jsontree.String(set.object.Value, field)
	if policy != "create-only" && policy != "create-update" {
		return unit.Removal{}
	}
	return unit.Removal{Kept: &unit.Cause{
		Position: set.object.Locate(field), Says: "applicationsSync: " + policy + " keeps the Application, unless the controller's own flags overrule it",
	}}
}

func (set *set) fail(field string, err error) {
	_, cause := gotemplate.Cause(err)
	set.broken = cmp.Or(set.broken, &plan.Gap{Position: set.object.Locate(field), Reason: "the ApplicationSet fails: " + cause})
}

func (set *set) refuse(field, format string, arguments ...any) {
	set.refused = cmp.Or(set.refused, &plan.Gap{
		Position: set.object.Locate(field), Remedy: "Correct the generator.",
		Reason: "Argo CD fails the ApplicationSet " + set.object.Name + ", because " + fmt.Sprintf(format, arguments...),
	})
}

// template returns the Application's template, with what a generator has in place of its parts.
func (set *set) template(generator any) jsontree.Object {
	template := jsontree.Child(set.object.Value, "spec.template")
	for _, own := range jsontree.Child(generator, "") {
		template = loader.MergeMaps(template, jsontree.Child(own, "template"))
	}
	return template
}

func (set *set) application(generator any, e element) *krm.Object {
	template := set.template(generator)
	value := jsontree.Child(set.fill(template, "spec.template", e), "")
	if patch := jsontree.String(set.object.Value, "spec.templatePatch"); patch != "" {
		documents, err := yamldoc.Trees([]byte(gitops.Text(set.fill(patch, "spec.templatePatch", e))))
		if err != nil {
			set.fail("spec.templatePatch", err)
		}
		for _, document := range documents {
			value = loader.MergeMaps(value, jsontree.Child(document.Value, ""))
		}
	}
	return set.derive(value, generated{set.object, template, e})
}

func (set *set) derive(value jsontree.Object, origin krm.Origin) *krm.Object {
	value = jsontree.Clone(loader.MergeMaps(value, jsontree.Object{
		"apiVersion": set.object.APIVersion, "kind": "Application", "metadata": jsontree.Object{"namespace": set.object.Namespace},
	}))
	preserves := jsontree.Bool(set.object.Value, "spec.syncPolicy.preserveResourcesOnDeletion")
	if !preserves && len(jsontree.List(value, "metadata.finalizers")) == 0 {
		jsontree.Set(value, "metadata.finalizers", jsontree.ListOf(finalizer))
	}
	return set.object.Derive(value, origin)
}

// ungenerated returns the template itself as the one Application of a generator that cannot be run.
func (set *set) ungenerated(generator any, field, reason string) *krm.Object {
	template := set.template(generator)
	marked := loader.MergeMaps(template, jsontree.Object{
		"metadata":  jsontree.Object{"name": set.object.Name + strings.TrimPrefix(field, "spec.generators"), "annotations": jsontree.Object{ungeneratedAnnotation: reason}},
		"generator": generator,
	})
	return set.derive(marked, generated{set: set.object, template: template})
}

// ungenerated qualifies the unit of such an Application. Where it deploys the same to every cluster, that is planned.
func ungenerated(s *gitops.Scope, u *unit.Unit, app *krm.Object, reason string) *unit.Unit {
	obstacle := plan.Gap{Position: app.Position, Reason: reason, Remedy: listRemedy, Fingerprint: jsontree.Format(app.Value["generator"])}
	spec := app.Value["spec"]
	used := []any{jsontree.Get(spec, "source"), jsontree.Get(spec, "sources"), jsontree.Get(spec, "destination.namespace")}
	if !strings.Contains(jsontree.Format(used), "{{") {
		return gitops.Assume(u, obstacle)
	}
	mentions := s.Holds(u)
	for _, from := range sourcesOf(s, app) {
		if fixed, _, varies := strings.Cut(from.text("path"), "{{"); varies && s.IsHere(from.repository(), s.Name(path.Dir(fixed))) {
			mentions |= s.MentionsBelow(s.Name(path.Dir(fixed)))
			u.Dir = ""
		}
	}
	obstacle.Hides, obstacle.SuggestsGKE = true, mentions.Any(krm.GKE)
	u.Hint(func() krm.Mentions { return mentions })
	u.Render = func() *unit.Rendered { return &unit.Rendered{Skipped: []plan.Gap{obstacle}} }
	return u
}
