// Package configsync follows Config Sync's RootSyncs and RepoSyncs, and reads hierarchical repositories.
package configsync

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

const group = "configsync.gke.io"

// Follow implements gitops.Tool.
func Follow(s *gitops.Scope, o *krm.Object) *gitops.Sync {
	spec := jsontree.Child(o.Value, "spec")
	isSync := o.Is(group, "RootSync") || o.Is(group, "RepoSync")
	var u *unit.Unit
	switch {
	case isSync && jsontree.String(spec, "sourceType") == "helm":
		u = followChart(s, o)
	case isSync && spec["oci"] != nil && (spec["sourceType"] == "oci" || spec["git"] == nil):
		image := jsontree.String(spec, "oci.image")
		u = followFolder(s, o, gitops.Repository{URL: image, NotGit: true, Position: o.Locate("spec.oci")}, jsontree.String(spec, "oci.dir"))
	case isSync && jsontree.String(spec, "git.repo") != "":
		ref := gitops.Text(jsontree.Get(spec, "git.revision"))
		if ref == "" || ref == "HEAD" {
			ref = jsontree.String(spec, "git.branch")
		}
		repository := gitops.Repository{URL: jsontree.String(spec, "git.repo"), Ref: ref, Position: o.Locate("spec.git.dir")}
		u = followFolder(s, o, repository, jsontree.String(spec, "git.dir"))
	default:
		return nil
	}
	s.Check(syncTable, o)
	isHierarchy := u.Format == hierarchyFormat
	u.Then(func(result *unit.Rendered) {
		selectClusters(result)
		if !isHierarchy {
			selectNamespaces(result)
		}
		keepToScope(result, o)
	}).ThenSince(compareClusters)
	own := &applier{applied: u}
	own.addsNamespaces = !isHierarchy && jsontree.String(spec, "override.namespaceStrategy") != "explicit"
	u.AppliedBy, u.Applier, u.WhenGone = "Config Sync", own, whenGone(o)
	return &gitops.Sync{Unit: u, Since: func(before *gitops.Sync, _ *krm.Object) { own.before = before.Unit }}
}

// keepToScope gives a namespace to what has none, and refuses what a RepoSync may not apply.
func keepToScope(result *unit.Rendered, sync *krm.Object) {
	if sync.Kind == "RootSync" {
		result.FillNamespace("default")
		return
	}
	result.FillNamespace(sync.Namespace)
	isKnown := func(namespace string) bool { return namespace != "" && !strings.ContainsAny(namespace, "${") }
	for _, o := range result.Objects {
		isElsewhere := isKnown(o.WithUnknowns().Namespace) && o.Namespace != sync.Namespace
		if isKnown(sync.Namespace) && (isElsewhere || o.Kind == "Namespace") {
			gitops.Fail(result, plan.Gap{
				Position: o.Locate("metadata.namespace"), Remedy: "Move the object into that namespace, or apply it with a RootSync.",
				Reason: fmt.Sprintf("Config Sync refuses the commit, because the RepoSync %s may apply only within %s, and %s is not", sync.Name, sync.Namespace, o.ID()),
			})
			return
		}
	}
}

func followFolder(s *gitops.Scope, o *krm.Object, repository gitops.Repository, given string) *unit.Unit {
	dir := s.Folder(repository, given)
	return s.From(repository, dir, func(r *unit.Revision) *unit.Unit {
		isHierarchy := o.Kind == "RootSync" && jsontree.String(o.Value, "spec.sourceFormat") != "unstructured"
		if kustomize.In(r.Tree, dir) != "" {
			return kustomize.Build(r, dir, kustomize.Edits{})
		}
		files := r.Files(dir, r.Config.Excludes)
		if isHierarchy && r.IsDir(path.Join(dir, "namespaces")) {
			return refuseNested(r, hierarchy(r, dir), files)
		}
		return refuseNested(r, kpt.Manifests(r, r.ManifestsAmong(files)), files)
	})
}

// refuseNested fails the unit of a folder that has no kustomization, if one is below it.
func refuseNested(r *unit.Revision, u *unit.Unit, files []source.File) *unit.Unit {
	nested := slices.IndexFunc(files, func(found source.File) bool { return kustomize.IsKustomizationFile(found.Name) })
	if nested < 0 {
		return u
	}
	name := files[nested].Name
	u.Inputs = append(u.Inputs, name)
	return u.Then(func(result *unit.Rendered) {
		gitops.Fail(result, plan.Gap{
			Position: r.Position(name, 1, 0), Remedy: "Add a kustomization to the folder that is synced, or take this one out.",
			Reason: "Config Sync fails, because " + r.Label(name) + " is below a folder that has no kustomization",
		})
	})
}

func followChart(s *gitops.Scope, o *krm.Object) *unit.Unit {
	given := jsontree.Child(o.Value, "spec.helm")
	namespace := cmp.Or(jsontree.String(given, "namespace"), jsontree.String(given, "deployNamespace"))
	if o.Kind == "RepoSync" {
		namespace = o.Namespace
	}
	release := helm.Release{
		Name: cmp.Or(jsontree.String(given, "releaseName"), helm.DefaultName), Namespace: namespace,
		OnlyTemplated: true, File: o.File(), Position: o.Locate("spec.helm.chart"),
	}
	var unseen []plan.Gap
	for i, ref := range jsontree.List(given, "valuesFileRefs") {
		name := jsontree.String(ref, "name")
		if found := s.Find("ConfigMap", o.Namespace, name); found != nil {
			release.Values = append(release.Values, helm.In(found, "data."+cmp.Or(jsontree.String(ref, "dataKey"), "values.yaml")))
		} else {
			unseen = append(unseen, s.Unseen("ConfigMap", name, nil, o.Locate(fmt.Sprintf("spec.helm.valuesFileRefs[%d]", i))))
		}
	}
	release.Values = append(release.Values, helm.In(o, "spec.helm.values"))
	ref := helm.Reference{Repository: jsontree.String(given, "repo"), Name: jsontree.String(given, "chart"), Version: gitops.Text(given["version"])}
	u := gitops.Assume(helm.Remote(s.Revision, ref, release), unseen...)
	return u.Then(func(result *unit.Rendered) {
		result.Objects = slices.DeleteFunc(result.Objects, isLocalConfig)
		result.FillNamespace(jsontree.String(given, "deployNamespace"))
	})
}

func isLocalConfig(o *krm.Object) bool {
	return !slices.Contains([]string{"", "false"}, o.Annotation(krm.LocalConfig))
}
