// Package flux follows Flux's Kustomizations and HelmReleases.
package flux

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Follow implements gitops.Tool.
func Follow(s *gitops.Scope, o *krm.Object) *gitops.Sync {
	var followed *gitops.Sync
	switch {
	case o.Is("kustomize.toolkit.fluxcd.io", "Kustomization"):
		followed = followKustomization(s, o)
	case o.Is("helm.toolkit.fluxcd.io", "HelmRelease"):
		followed = followRelease(s, o)
	}
	if followed == nil {
		return nil
	}
	followed.AppliedBy = "Flux"
	gitops.AppliedTo(followed.Unit, jsontree.Format(jsontree.Get(o.Value, "spec.kubeConfig")), o.Locate("spec.kubeConfig"))
	if jsontree.Get(o.Value, "spec.kubeConfig") != nil {
		secret := strings.TrimSuffix(jsontree.String(o.Value, "spec.kubeConfig.secretRef.name"), "-kubeconfig")
		followed.Destination = unit.Destination{Names: []string{secret}, Evidence: "the kubeConfig of " + o.ID() + " names a cluster"}
	}
	ownSince := followed.Since
	followed.Since = func(before *gitops.Sync, old *krm.Object) {
		if ownSince != nil {
			ownSince(before, old)
		}
		if suspension(old) != nil && suspension(o) == nil {
			followed.Resumed(o.Locate("spec.suspend"))
		}
	}
	return followed
}

// suspension returns why an object does nothing for now, or nil.
func suspension(o *krm.Object) *unit.Cause {
	if o == nil || !jsontree.Bool(o.Value, "spec.suspend") {
		return nil
	}
	return &unit.Cause{
		Position: o.Locate("spec.suspend"), Says: fmt.Sprintf("Flux's %s %s is suspended", o.Kind, o.Name),
		Remedy: "Take out suspend: true when the change should take effect.",
	}
}

// artifact is the source that a sync refers to.
type artifact struct {
	gitops.Repository
	// object is nil where it is not in the repository.
	object *krm.Object
}

var refKinds = map[string]gitops.RefKind{
	"digest": gitops.Pinned, "commit": gitops.Pinned, "semver": gitops.Pinned, "tag": gitops.Pinned, "branch": gitops.Branch,
}

func findSource(s *gitops.Scope, o *krm.Object, field string) artifact {
	ref := jsontree.Child(o.Value, field)
	kind, name := jsontree.String(ref, "kind"), jsontree.String(ref, "name")
	found := artifact{object: s.Find(kind, cmp.Or(jsontree.String(ref, "namespace"), o.Namespace), name)}
	found.Repository = gitops.Repository{Name: name, NotGit: kind != "GitRepository", IsMadeInCluster: kind == "ExternalArtifact", Position: o.Locate(field)}
	if found.object == nil {
		return found
	}
	if table := sourceTables[kind]; table != nil {
		s.Check(table, found.object)
	}
	spec := found.object.Value["spec"]
	found.URL = jsontree.String(spec, "url")
	// The first that is given wins.
	for _, key := range []string{"digest", "commit", "name", "semver", "tag", "branch"} {
		if found.Ref = gitops.Text(jsontree.Get(spec, "ref."+key)); found.Ref != "" {
			found.RefIs = refKinds[key]
			break
		}
	}
	return found
}
