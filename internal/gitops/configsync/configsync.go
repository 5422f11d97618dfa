// Package configsync follows Config Sync's RootSyncs and RepoSyncs, and reads hierarchical repositories.
package configsync

import (
	"cmp"
	"fmt"
	"path"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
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
	case isSync && spec["oci"] != nil:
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
	namespace := "default"
	if o.Kind == "RepoSync" {
		namespace = o.Namespace
	}
	u.Then(func(result *unit.Rendered) { result.FillNamespace(namespace) })
	own := &applier{applied: u}
	u.AppliedBy, u.Applier, u.WhenGone = "Config Sync", own, whenGone(o)
	return &gitops.Sync{Unit: u, Since: func(before *gitops.Sync, _ *krm.Object) { own.before = before.Unit }}
}

func followFolder(s *gitops.Scope, o *krm.Object, repository gitops.Repository, given string) *unit.Unit {
	dir := s.Folder(repository, given)
	return s.From(repository, dir, func(r *unit.Revision) *unit.Unit {
		isHierarchy := o.Kind == "RootSync" && jsontree.String(o.Value, "spec.sourceFormat") != "unstructured"
		switch {
		case kustomize.In(r.Tree, dir) != "":
			return kustomize.Build(r, dir, kustomize.Edits{})
		case isHierarchy && r.IsDir(path.Join(dir, "namespaces")):
			return hierarchy(r, dir)
		}
		return kpt.Manifests(r, r.ManifestsAmong(r.Files(dir, r.Config.Excludes)))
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
		File: o.File(), Position: o.Locate("spec.helm.chart"),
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
	return u.Then(func(result *unit.Rendered) { result.FillNamespace(jsontree.String(given, "deployNamespace")) })
}
