package argo

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// directory is the unit of a folder of plain manifests.
func (from *appSource) directory(r *unit.Revision) *unit.Unit {
	dir, recurses := from.dir(), from.get("directory.recurse") == true
	include, exclude := compileGlob(from.text("directory.include")), compileGlob(from.text("directory.exclude"))
	var files []source.File
	var programs []string
	leftOut := map[string]plan.Gap{}
	for _, found := range r.Files(dir, r.Config.Excludes) {
		relative := source.Relative(dir, found.Name)
		isJsonnet := path.Ext(relative) == ".jsonnet"
		isUnwanted := exclude != nil && exclude.Match(relative) || include != nil && !include.Match(relative)
		switch {
		case !krm.IsManifest(relative) && !isJsonnet:
			continue
		case strings.Contains(relative, "/") && !recurses:
			leftOut[found.Name] = plan.Gap{
				Reason: "the Application " + from.app.Name + " reads only the top of its folder",
				Remedy: "Set directory.recurse in the Application, or exclude the file in .gkeplan.yaml.",
			}
		case isUnwanted:
			leftOut[found.Name] = plan.Gap{Kind: plan.NotDeployed, Reason: "the include or exclude of the Application " + from.app.Name + " leaves it out"}
		case isJsonnet:
			programs = append(programs, found.Name)
		default:
			files = append(files, found)
		}
	}
	from.isEmpty = len(files)+len(programs) == 0
	manifests := r.ManifestsAmong(files)
	skipped := slices.DeleteFunc(slices.Clone(manifests), func(name string) bool {
		return !bytes.Contains(r.File(name).Text(), []byte("+argocd:skip-file-rendering"))
	})
	u := kpt.Verbatim(r, slices.DeleteFunc(manifests, func(name string) bool { return slices.Contains(skipped, name) }))
	u.Inputs = append(u.Inputs, skipped...)
	// What another kind of Application leaves out may well be deployed by something else.
	if !r.IsForeign() && r.Holds(u).Any(krm.GKE) && dir != from.scope.Top() {
		for name, note := range leftOut {
			if r.Comparison.Mentions(name).Any(krm.GKE) {
				from.scope.LeaveOut(name, note)
			}
		}
	}
	if len(programs) == 0 {
		return u
	}
	jsonnet := unit.Hidden(plan.Gap{
		Position: r.Position(programs[0], 1, 0), Reason: "Jsonnet is not evaluated", Remedy: "Plan its output instead.",
		Fingerprint: jsontree.Format(from.get("directory.jsonnet")),
	})
	jsonnet.Hint(func() krm.Mentions { return r.Holds(&unit.Unit{Inputs: programs}) })
	return unit.Join(u, jsonnet)
}

// compileGlob returns nil for no pattern. As in Argo CD, * crosses slashes, and a faulty pattern matches nothing.
func compileGlob(pattern string) glob.Glob {
	if pattern == "" {
		return nil
	}
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return glob.MustCompile("")
	}
	return compiled
}
