package argo

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// appSource is one source of an Application.
type appSource struct {
	scope *gitops.Scope
	// app holds the source at field.
	app   *krm.Object
	field string
	// isEmpty means that it is a folder with no manifest in it.
	isEmpty bool
}

func sourcesOf(s *gitops.Scope, app *krm.Object) []*appSource {
	var sources []*appSource
	for i := range jsontree.List(app.Value, "spec.sources") {
		sources = append(sources, &appSource{scope: s, app: app, field: fmt.Sprintf("spec.sources[%d]", i)})
	}
	switch {
	case jsontree.Get(app.Value, drySourceField) != nil:
		return []*appSource{{scope: s, app: app, field: drySourceField}}
	case len(sources) == 0:
		return []*appSource{{scope: s, app: app, field: "spec.source"}}
	}
	return sources
}

// drySourceField is the source of an Application that Argo CD renders into a branch, and syncs from there.
const drySourceField = "spec.sourceHydrator.drySource"

// names reports whether a block picks its tool. Argo CD drops one that holds only zero values.
func (from *appSource) names(tool string) bool { return !isZero(from.get(tool)) }

func isZero(value any) bool {
	if object, isObject := value.(jsontree.Object); isObject {
		return !slices.ContainsFunc(jsontree.Keys(object), func(key string) bool { return !isZero(object[key]) })
	}
	list, isList := value.([]any)
	return isList && len(list) == 0 || value == nil || value == false || value == ""
}

func (from *appSource) get(key string) any {
	value, _ := from.app.At(jsontree.Join(from.field, key))
	return value
}

func (from *appSource) text(key string) string { return gitops.Text(from.get(key)) }

func (from *appSource) locate(key string) plan.Position {
	return from.app.Locate(from.field + "." + key)
}

func (from *appSource) repository() gitops.Repository {
	url := from.text("repoURL")
	return gitops.Repository{URL: url, Ref: from.text("targetRevision"), NotGit: strings.HasPrefix(url, "oci://"), Position: from.locate("path")}
}

func (from *appSource) dir() string { return from.scope.Folder(from.repository(), from.text("path")) }

func (from *appSource) unit(all []*appSource) *unit.Unit {
	s := from.scope
	if name := from.text("chart"); name != "" {
		ref := helm.Reference{Repository: from.text("repoURL"), Name: name, Version: from.text("targetRevision")}
		return from.chart(nil, all, func(release helm.Release) *unit.Unit { return helm.Remote(s.Revision, ref, release) })
	}
	dir := from.dir()
	if from.names("helm") && !s.IsHere(from.repository(), dir) {
		remote := s.Remote(from.repository(), dir)
		return from.chart(nil, all, func(release helm.Release) *unit.Unit { return helm.Fetched(s.Revision, remote, dir, release) })
	}
	return s.From(from.repository(), dir, func(r *unit.Revision) *unit.Unit {
		overridden, inputs := from.overridden(r)
		u := overridden.byTool(r, all)
		from.isEmpty, u.Inputs = overridden.isEmpty, append(u.Inputs, inputs...)
		return u
	})
}

// byTool picks the tool as Argo CD does: by a block that names one, or else by the files.
func (from *appSource) byTool(r *unit.Revision, all []*appSource) *unit.Unit {
	dir := from.dir()
	namesTool := from.names("helm") || from.names("kustomize") || from.names("directory")
	switch {
	case from.get("plugin") != nil:
		return from.plugin(r)
	case from.names("helm"), !namesTool && r.IsFile(path.Join(dir, helm.ChartFile)):
		return from.chart(r, all, func(release helm.Release) *unit.Unit { return helm.Local(r, dir, release) })
	case !from.names("directory") && kustomize.In(r.Tree, dir) != "":
		return kustomize.Build(r, dir, from.edits(r))
	}
	return from.directory(r)
}

// overridden returns the source with what .argocd-source.yaml files say, and their names.
func (from *appSource) overridden(r *unit.Revision) (*appSource, []string) {
	var inputs []string
	result := *from
	for _, base := range []string{".argocd-source.yaml", ".argocd-source-" + from.app.Name + ".yaml"} {
		name := path.Join(from.dir(), base)
		if !r.IsFile(name) {
			continue
		}
		inputs = append(inputs, name)
		documents, _ := yamldoc.Trees(r.File(name).Text()) // Argo CD fails on it, and so applies nothing new
		for _, document := range documents {
			value := jsontree.Clone(result.app.Value)
			source, _ := krm.ValueAt(value, from.field)
			given := maps.Clone(jsontree.Child(document.Value, ""))
			for _, fixed := range []string{"repoURL", "targetRevision", "path", "chart"} {
				delete(given, fixed)
			}
			maps.Copy(jsontree.Child(source, ""), loader.MergeMaps(jsontree.Child(source, ""), given))
			result.app = result.app.Derive(value, override{r, name, from.field, document.Spots})
		}
	}
	if len(inputs) > 0 && !r.IsForeign() {
		from.scope.Check(applicationTable, result.app)
	}
	return &result, inputs
}

// override is the origin of what an .argocd-source.yaml gives.
type override struct {
	revision    *unit.Revision
	name, field string
	spots       yamldoc.Spots
}

func (o override) Locate(field string, line int) (plan.Position, bool) {
	own, isBelow := strings.CutPrefix(field, o.field+".")
	at, column, found := o.spots.Find(own)
	return krm.Below(o.revision.Position(o.name, at, column), line), isBelow && found
}

func (from *appSource) edits(r *unit.Revision) kustomize.Edits {
	given := from.get("kustomize")
	edits := kustomize.Edits{
		Namespace: jsontree.String(given, "namespace"), Position: from.locate("kustomize"),
		NamePrefix: jsontree.String(given, "namePrefix"), NameSuffix: jsontree.String(given, "nameSuffix"),
		Labels: gitops.StringMap(given, "commonLabels"), Annotations: gitops.StringMap(given, "commonAnnotations"),
		Patches: kustomize.PatchesOf(from.app, from.field+".kustomize.patches"), Components: jsontree.Strings(given, "components"),
	}
	for key, text := range edits.Labels {
		edits.Labels[key] = from.expand(text)
	}
	if jsontree.Bool(given, "commonAnnotationsEnvsubst") {
		for key, text := range edits.Annotations {
			edits.Annotations[key] = from.expand(text)
		}
	}
	if jsontree.Bool(given, "ignoreMissingComponents") {
		edits.DropMissingComponents(r, from.dir())
	}
	return edits
}

// plugin is the unit of a source that some program renders. Its files are still planned by what they look
// like, so only an edit to the Application itself is lost.
func (from *appSource) plugin(r *unit.Revision) *unit.Unit {
	return unit.Hidden(plan.Gap{
		Position: from.locate("plugin"), Reason: "Argo CD renders it with a plugin, which is never run",
		Remedy: "Plan the plugin's output instead.", SuggestsGKE: !r.IsForeign() && from.scope.MentionsBelow(from.dir()).Any(krm.GKE),
	})
}
