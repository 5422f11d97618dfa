// Package argo follows Argo CD's Applications and ApplicationSets.
package argo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

const group = "argoproj.io"

// Follow implements gitops.Tool.
func Follow(s *gitops.Scope, o *krm.Object) *gitops.Sync {
	var u *unit.Unit
	switch {
	case o.Is(group, "Application"):
		u = followApplication(s, o)
	case o.Is(group, "ApplicationSet") && jsontree.Get(o.Value, "spec.generators") != nil:
		u = followSet(s, o)
	}
	if u == nil {
		return nil
	}
	u.AppliedBy = "Argo CD"
	followed := &gitops.Sync{Unit: u, Generates: o.Kind == "ApplicationSet"}
	followed.Since = func(_ *gitops.Sync, old *krm.Object) {
		if pause(old) != nil && pause(o) == nil {
			followed.Resumed(o.Locate("metadata.annotations"))
		}
	}
	return followed
}

func followApplication(s *gitops.Scope, o *krm.Object) *unit.Unit {
	sources := sourcesOf(s, o)
	var parts []*unit.Unit
	for _, from := range sources {
		isOnlyRef := from.text("ref") != "" && from.text("path") == "" && from.text("chart") == ""
		if !isOnlyRef && from.text("repoURL") != "" {
			parts = append(parts, from.unit(sources))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	u := unit.Join(parts...)
	namespace := jsontree.String(o.Value, "spec.destination.namespace")
	u.Then(func(result *unit.Rendered) { result.FillNamespace(namespace) })
	gitops.AppliedTo(u, destination(o), o.Locate("spec.destination"))
	if cluster := destination(o); cluster != "" {
		u.Destination = unit.Named(cluster, "the destination of "+o.ID()+" names a cluster")
		u.Destination.Server = jsontree.String(o.Value, "spec.destination.server")
	}
	isEmpty := !slices.ContainsFunc(sources, func(from *appSource) bool { return !from.isEmpty })
	own := &applier{app: o, isEmpty: isEmpty}
	u.ThenSince(own.since)
	u.Applier, u.WhenGone = gitops.HeldBack(own, pause(o)), unit.RemovalFunc(own.removesWhenGone)
	s.Check(applicationTable, o)
	checkOptions(s, o)
	if reason := o.Annotation(ungeneratedAnnotation); reason != "" {
		return ungenerated(s, u, o, reason)
	}
	return u
}

// destination names the cluster that an Application applies to, or is "" for Argo CD's own.
func destination(app *krm.Object) string {
	cluster := cmp.Or(jsontree.String(app.Value, "spec.destination.server"), jsontree.String(app.Value, "spec.destination.name"))
	if cluster == "in-cluster" || strings.HasPrefix(cluster, "https://kubernetes.default") {
		return ""
	}
	return cluster
}
