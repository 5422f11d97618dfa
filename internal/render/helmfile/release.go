package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/gotemplate"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// units returns the releases of the helmfile and of those that it includes. root is the helmfile that is run.
func (s *state) units(root string) []*unit.Unit {
	var units []*unit.Unit
	for _, e := range s.releases {
		e.value = s.completed(e.value)
		units = append(units, s.named(s.release(e), root, e))
	}
	s.doubtBranches(units)
	if s.unknown != nil {
		s.hide(units)
		units = append(units, s.unseenReleases())
	}
	for _, child := range s.children {
		for _, u := range child.units(root) {
			u.DeclaredIn = append(u.DeclaredIn, s.inputs...)
			units = append(units, u)
		}
	}
	return units
}

// completed returns a release with what it inherits, and with its own templates filled in.
func (s *state) completed(release jsontree.Object) jsontree.Object {
	parents := slices.Clone(jsontree.List(release, "inherit"))
	for _, name := range slices.Concat(jsontree.Strings(s.common, "defaultInherit"), []string{jsontree.String(s.common, "defaultInherit")}) {
		if !slices.ContainsFunc(parents, func(parent any) bool { return jsontree.String(parent, "template") == name }) {
			parents = append(parents, jsontree.Object{"template": name})
		}
	}
	for _, parent := range parents {
		inherited := maps.Clone(jsontree.Child(s.templates[jsontree.String(parent, "template")], ""))
		for _, key := range jsontree.Strings(parent, "except") {
			delete(inherited, key)
		}
		release = loader.MergeMaps(inherited, release)
	}
	release = loader.MergeMaps(s.common, release)
	delete(release, "defaultInherit")
	// Unlike the rest, the file's namespace goes over a release's.
	if s.common["namespace"] != nil {
		release["namespace"] = s.common["namespace"]
	}
	if release["chart"] == nil {
		release["chart"] = release["directory"]
	}
	filled := maps.Clone(release)
	fill := func(_ string, leaf any) any {
		text, isText := leaf.(string)
		if !isText {
			return leaf
		}
		output, err := s.execute(s.name, text, filled)
		if err != nil {
			return leaf // it may be meant for the chart's own tpl
		}
		return output
	}
	for _, key := range []string{"name", "namespace", "chart", "version", "installedTemplate", "values", "valuesTemplate", "secrets", "set", "setTemplate"} {
		if release[key] != nil {
			filled[key] = krm.MapLeaves(release[key], "", fill)
		}
	}
	return filled
}

func (s *state) named(u *unit.Unit, root string, e entry) *unit.Unit {
	name, namespace := jsontree.String(e.value, "name"), jsontree.String(e.value, "namespace")
	u.Name, u.Qualifier = s.revision.Label(cmp.Or(u.Dir, path.Dir(s.name))), name
	if s.environment != defaultEnvironment {
		u.Qualifier += " in " + s.environment
	}
	u.Key = strings.Join([]string{"helmfile", path.Dir(root), s.environment, jsontree.String(e.value, "kubeContext"), namespace, name}, " ")
	u.Dir, u.Rank = cmp.Or(u.Dir, path.Dir(s.name)), unit.Sync
	u.FoundBy, u.AppliedBy = "the release "+name+" in "+s.revision.Label(s.name)+" deploys it", "Helm (helmfile)"
	u.DeclaredIn, u.WhenGone = slices.Clone(s.inputs), helm.NotUninstalled(e.locate("name"))
	u.Destination = unit.Named(cmp.Or(jsontree.String(e.value, "kubeContext"), s.kubeContext()), "helmfile's kubeContext names a cluster")
	u.Destination.Folders = []string{path.Dir(s.name)}
	if s.environment != defaultEnvironment {
		u.Destination.Folders = []string{s.environment, path.Dir(s.name)}
	}
	return u
}

// kubeContext returns that of the releases which have none of their own.
func (s *state) kubeContext() string {
	context := s.defaultContext
	for _, environments := range s.environments {
		context = cmp.Or(jsontree.String(environments[s.environment], "kubeContext"), context)
	}
	return context
}

func (s *state) release(e entry) *unit.Unit {
	namespace := jsontree.String(e.value, "namespace")
	release := helm.Release{Name: jsontree.String(e.value, "name"), Namespace: namespace, File: s.name, Position: e.locate("chart")}
	release.KubeVersion, release.APIVersions = jsontree.String(e.value, "kubeVersion"), jsontree.Strings(e.value, "apiVersions")
	layers, rendered := s.releaseValues(e)
	release.Values = layers
	u := helm.Installed(s.chart(e, release), namespace)
	isWanted := s.isWanted(e)
	gaps := s.gapsOf(e)
	u.Declaration = []any{e.value, rendered, isWanted, gaps.Fingerprint()}
	switch {
	case e.value["installed"] == false || e.value["installedTemplate"] == "false":
		u.Render = func() *unit.Rendered { return &unit.Rendered{} }
	case !isWanted:
		u.Render = func() *unit.Rendered { return &unit.Rendered{} }
		u.Applier = unit.KeepsAll(unit.Cause{Position: e.locate("condition"), Says: "helmfile passes over a release whose condition is false, and does not uninstall it"})
	default:
		s.qualify(u, e, gaps)
		u.ThenSince(unit.NoteEditedDefaults)
	}
	return u
}

func (s *state) isWanted(e entry) bool {
	condition := jsontree.String(e.value, "condition")
	return condition == "" || jsontree.Bool(s.values, condition)
}

func (s *state) chart(e entry, release helm.Release) *unit.Unit {
	given := jsontree.String(e.value, "chart")
	if dir := s.path(given); s.revision.IsDir(dir) || strings.HasPrefix(given, ".") {
		if s.revision.IsFile(path.Join(dir, helm.ChartFile)) || !s.revision.IsDir(dir) {
			return helm.Local(s.revision, dir, release)
		}
		// helmfile makes a chart of any other folder.
		if kustomize.In(s.revision.Tree, dir) != "" {
			return kustomize.Build(s.revision, dir, kustomize.Edits{})
		}
		u := kpt.Manifests(s.revision, s.revision.ManifestsAmong(s.revision.Files(dir, s.revision.Config.Excludes)))
		u.Dir = dir
		return u
	}
	repository, name := path.Split(given)
	repository = strings.TrimSuffix(repository, "/")
	version := ""
	if e.value["version"] != nil {
		version = strings.Trim(jsontree.Format(e.value["version"]), `"`)
	}
	return helm.Remote(s.revision, helm.Reference{Repository: cmp.Or(s.repositories[repository], repository), Name: name, Version: version}, release)
}

// releaseValues returns a release's layers, and what its templates of values came to.
func (s *state) releaseValues(e entry) (layers []*helm.Values, rendered []any) {
	for _, key := range []string{"valuesTemplate", "values", "secrets"} {
		for i, item := range jsontree.List(e.value, key) {
			if inline := jsontree.Child(item, ""); inline != nil {
				layers = append(layers, helm.Inline(inline, func(field string) plan.Position { return e.locate(fmt.Sprintf("%s[%d].%s", key, i, field)) }))
			}
			for _, name := range s.matching(jsontree.String(item, "")) {
				if key == "secrets" && !s.isEncryptedBySOPS(name) {
					continue
				}
				if layer, text := s.valuesFile(name, e); layer != nil {
					layers, rendered = append(layers, layer), append(rendered, text)
				}
			}
		}
	}
	for _, key := range []string{"setTemplate", "set", "setString"} {
		for i, item := range jsontree.List(e.value, key) {
			name, file := jsontree.String(item, "name"), jsontree.String(item, "file")
			if file != "" {
				layers = append(layers, helm.SetFile(s.revision, name, s.path(file)))
				continue
			}
			layers = append(layers, helm.Set(name, setting(item), key == "setString", e.locate(fmt.Sprintf("%s[%d].value", key, i))))
		}
	}
	return layers, rendered
}

// setting returns the value of an item of set, in helm's syntax.
func setting(item any) string {
	escape := func(value any) string {
		return strings.NewReplacer(",", `\,`, "{", `\{`, "}", `\}`).Replace(strings.Trim(jsontree.Format(value), `"`))
	}
	list := jsontree.List(item, "values")
	if list == nil {
		return escape(jsontree.Get(item, "value"))
	}
	texts := make([]string, len(list))
	for i, value := range list {
		texts[i] = escape(value)
	}
	return "{" + strings.Join(texts, ",") + "}"
}

func (s *state) valuesFile(name string, e entry) (*helm.Values, string) {
	r := s.revision
	handler := cmp.Or(jsontree.String(e.value, "missingFileHandler"), "Error")
	if !r.IsFile(name) && handler != "Error" {
		return nil, ""
	}
	if !strings.HasSuffix(name, ".gotmpl") || !r.IsFile(name) {
		return helm.File(r, name), ""
	}
	s.inputs = append(s.inputs, name)
	text, err := s.execute(name, string(r.File(name).Text()), e.value)
	if err != nil {
		line, cause := gotemplate.Cause(err)
		s.giveUp(name, line, cause)
	}
	return helm.Text(text, func(line int) plan.Position { return r.Position(name, line, 0) }), text
}

func (s *state) isEncryptedBySOPS(name string) bool { return sops.IsIn(s.revision.File(name).Text()) }

// gapsOf returns the settings that are not followed: a release's own, and those of the helmfiles that lead to it.
func (s *state) gapsOf(e entry) settings.Gaps {
	gaps := releaseTable.Check(e.value, "", e.locate)
	for above := s; above != nil; above = above.parent {
		gaps.Add(above.unfollowed)
	}
	return gaps
}

// qualify notes what a release has that is not followed.
func (s *state) qualify(u *unit.Unit, e entry, gaps settings.Gaps) {
	skipped, assumed := gaps.Always, gaps.IfEdited
	for _, address := range slices.Concat(jsontree.Strings(e.value, "valuesTemplate"), jsontree.Strings(e.value, "values")) {
		if isRemote(address) {
			skipped = append(skipped, plan.Gap{
				Position: e.locate("values"), Reason: "the values in " + secret.Address(address) + " are not in this repository",
				Remedy: "Keep the file in the repository, or plan the output of helmfile template instead.", Fingerprint: address,
			})
		}
	}
	for _, file := range jsontree.Strings(e.value, "secrets") {
		if s.isEncryptedBySOPS(s.path(file)) {
			continue
		}
		u.Inputs = append(u.Inputs, s.path(file))
		assumed = append(assumed, plan.Gap{
			Position: e.locate("secrets"), Reason: "it takes values from " + secret.Address(file) + ", which is never decrypted",
			Remedy: "Keep what the clusters and pools need in plain values.", Fingerprint: string(s.revision.File(s.path(file)).Text()),
		})
	}
	u.Then(func(result *unit.Rendered) { result.AddRemarks(&unit.Rendered{Skipped: skipped, Assumed: assumed}) })
}

// hide keeps the releases of a helmfile that was read only in part from being planned with wrong values.
func (s *state) hide(units []*unit.Unit) {
	for _, u := range units {
		u.Inputs = append(u.Inputs, s.inputs...)
		u.Render = func() *unit.Rendered {
			why := *s.unknown
			why.SuggestsGKE = s.revision.Holds(u).Any(krm.GKE)
			return &unit.Rendered{Skipped: []plan.Gap{why}}
		}
	}
}

// unseenReleases is the unit of the releases that such a helmfile may declare unseen.
func (s *state) unseenReleases() *unit.Unit {
	r, why := s.revision, *s.unknown
	for _, name := range s.inputs {
		text := r.File(name).Text()
		why.SuggestsGKE = why.SuggestsGKE || signs.InSource("", text) || helm.NamesGKEChart(r, text)
	}
	u := unit.Hidden(why)
	u.Name, u.Qualifier, u.Key = r.Label(s.name), s.environment, "helmfile "+s.name+" "+s.environment
	u.Dir, u.Rank, u.Format, u.Inputs, u.FoundBy = path.Dir(s.name), unit.Sync, "helm", s.inputs, "it is a helmfile"
	return u
}
