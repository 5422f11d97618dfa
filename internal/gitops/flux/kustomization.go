package flux

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

func followKustomization(s *gitops.Scope, o *krm.Object) *gitops.Sync {
	spec := o.Value["spec"]
	if jsontree.Get(spec, "sourceRef") == nil { // a patch
		return nil
	}
	s.Check(kustomizationTable, o)
	from := findSource(s, o, "spec.sourceRef")
	dir := s.Folder(from.Repository, jsontree.String(spec, "path"))
	from.Position = o.Locate("spec.path")
	edits := kustomize.Edits{
		Namespace: jsontree.String(spec, "targetNamespace"), Position: from.Position,
		NamePrefix: jsontree.String(spec, "namePrefix"), NameSuffix: jsontree.String(spec, "nameSuffix"),
		Patches: kustomize.PatchesOf(o, "spec.patches"), Components: jsontree.Strings(spec, "components"),
	}
	u := s.From(from.Repository, dir, func(r *unit.Revision) *unit.Unit {
		if jsontree.Bool(spec, "ignoreMissingComponents") {
			edits.DropMissingComponents(r, dir)
		}
		return build(s, r, dir, from, edits)
	})
	if jsontree.Get(spec, "decryption") == nil {
		u.Then(func(result *unit.Rendered) { refuseEncrypted(s.Revision, result, o) })
	}
	if u.Elsewhere || s.Holds(u).Any(krm.Kept) {
		substitute(s, u, o)
	}
	addCommonMetadata(u, o)
	ignoreFields(u, o)
	u.Applier = gitops.HeldBack(applier{o}, cmp.Or(suspension(o), suspension(from.object)))
	u.WhenGone = unit.RemovalFunc(applier{o}.removesWhenGone)
	return &gitops.Sync{Unit: u}
}

// refuseEncrypted fails a Kustomization that applies a cluster or a pool with what SOPS has added to it.
func refuseEncrypted(r *unit.Revision, result *unit.Rendered, sync *krm.Object) {
	isEncrypted := func(o *krm.Object) bool {
		return o.IsGKE() && jsontree.HasSensitive(o.Value) && sops.IsIn(r.File(o.File()).Text())
	}
	if i := slices.IndexFunc(result.Objects, isEncrypted); i >= 0 {
		gitops.Fail(result, plan.Gap{
			Position: sync.Locate("spec"), Remedy: "Give the Kustomization a decryption with the provider sops.",
			Reason: "Flux's Kustomization " + sync.Name + " has no decryption, and " + result.Objects[i].ID() + " is encrypted",
		})
	}
}

func build(s *gitops.Scope, r *unit.Revision, dir string, from artifact, edits kustomize.Edits) *unit.Unit {
	ignores := newIgnores(s, r, from)
	var u *unit.Unit
	if name := kustomize.In(r.Tree, dir); name != "" && !ignores.match(name, false) {
		u = kustomize.Build(r, dir, edits)
		ignores.checkInputs(u)
	} else {
		u = buildFolder(s, r, dir, ignores, edits)
	}
	u.Inputs = append(u.Inputs, ignores.files...)
	ignores.checkFolder(u, dir)
	return u
}

// buildFolder follows the kustomization that Flux generates: every YAML file, and as one resource each
// subfolder that has a kustomization.
func buildFolder(s *gitops.Scope, r *unit.Revision, dir string, ignores *ignores, edits kustomize.Edits) *unit.Unit {
	var bases []string
	var files []source.File
	leftOut := map[string]string{}
	stopsAt := func(name string) bool {
		isBase := r.IsDir(name) && kustomize.In(r.Tree, name) != "" && !ignores.match(name, true)
		if isBase && !r.Config.Excludes(name) {
			bases = append(bases, name)
		}
		return isBase || r.Config.Excludes(name)
	}
	for _, found := range r.Files(dir, stopsAt) {
		name := found.Name
		isKustomization := kustomize.IsKustomizationFile(name) && !r.File(name).Mentions.Any(krm.Syncs)
		switch {
		case !krm.IsManifest(name) || isKustomization:
			continue
		case !isYAML(name):
			leftOut[name] = "Flux applies only the .yaml and .yml files of a folder"
		case ignores.match(name, false):
			leftOut[name] = "Flux's source ignores it"
		default:
			files = append(files, found)
		}
	}
	if !r.IsForeign() {
		for name, reason := range leftOut {
			s.LeaveOut(name, plan.Gap{Kind: plan.NotDeployed, Reason: reason})
		}
	}
	if edits.NeedBuild() {
		var resources []string
		for _, found := range files {
			resources = append(resources, found.Name)
		}
		return kustomize.BuildGenerated(r, dir, append(resources, bases...), edits)
	}
	// Without kustomize a folder of thousands of files takes no longer than it would by itself.
	parts := []*unit.Unit{kpt.Manifests(r, r.ManifestsAmong(files)).Then(func(result *unit.Rendered) { moveTo(result, edits.Namespace) })}
	for _, base := range bases {
		if edits.Namespace == "" {
			parts = append(parts, kustomize.Build(r, base, edits))
		} else {
			parts = append(parts, kustomize.BuildGenerated(r, dir, []string{base}, edits))
		}
		ignores.checkInputs(parts[len(parts)-1])
	}
	return unit.Join(parts...)
}

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// moveTo does what kustomize's namespace does, which renames a Namespace too.
func moveTo(result *unit.Rendered, namespace string) {
	result.Map(func(o *krm.Object) *krm.Object {
		switch {
		case namespace == "":
			return o
		case o.Kind == "Namespace":
			return o.With("metadata.name", namespace)
		case o.IsNamespaced():
			return o.With("metadata.namespace", namespace)
		}
		return o
	})
}

// addCommonMetadata adds spec.commonMetadata, whose labels and annotations go over an object's own.
func addCommonMetadata(u *unit.Unit, sync *krm.Object) {
	common := jsontree.Child(sync.Value, "spec.commonMetadata")
	if len(common) == 0 {
		return
	}
	u.Then(func(result *unit.Rendered) {
		result.Map(func(o *krm.Object) *krm.Object {
			value := jsontree.Clone(o.Value)
			for _, group := range []string{"labels", "annotations"} {
				if given := jsontree.Child(common, group); len(given) > 0 {
					maps.Copy(jsontree.Ensure(value, "metadata."+group), given)
				}
			}
			return o.Derive(value, commonMetadata{sync})
		})
	})
}

// commonMetadata is the origin of what spec.commonMetadata gives.
type commonMetadata struct{ sync *krm.Object }

func (c commonMetadata) Locate(field string, _ int) (plan.Position, bool) {
	rest, isMetadata := strings.CutPrefix(field, "metadata.")
	_, isGiven := c.sync.At("spec.commonMetadata." + rest)
	if !isMetadata || !isGiven {
		return plan.Position{}, false
	}
	return c.sync.Locate("spec.commonMetadata." + rest), true
}
