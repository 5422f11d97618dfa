package argo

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
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// chart is the unit of a Helm source. r holds the chart, and is nil for one that lies elsewhere.
func (from *appSource) chart(r *unit.Revision, all []*appSource, install func(helm.Release) *unit.Unit) *unit.Unit {
	app := from.app
	release := helm.Release{
		Name:      cmp.Or(from.text("helm.releaseName"), app.Name),
		Namespace: cmp.Or(from.text("helm.namespace"), jsontree.String(app.Value, "spec.destination.namespace")),
		File:      app.File(), Position: from.locate("repoURL"),
		OnlyTemplated: true, KubeVersion: from.text("helm.kubeVersion"), APIVersions: jsontree.Strings(from.get("helm"), "apiVersions"),
	}
	var unseen []plan.Gap
	locateFile := func(field, entry string) (holder *unit.Revision, name string) {
		holder, name = from.fileNamed(r, all, withoutDecrypter(from.expand(entry)))
		isChartsOwn := r == nil && entry == "values.yaml" // which a remote chart has anyway
		if holder == nil && !isChartsOwn {
			unseen = append(unseen, plan.Gap{
				Position: from.locate(field), Remedy: "Keep the values in this repository.",
				Reason: "the values in " + secret.Address(entry) + " are not in this repository", Hides: true,
				Fingerprint: jsontree.Format(app.Value["spec"]),
			})
		}
		return holder, name
	}
	var entries []valueFile
	for i, entry := range jsontree.Strings(from.get("helm"), "valueFiles") {
		if holder, pattern := locateFile(fmt.Sprintf("helm.valueFiles[%d]", i), entry); holder != nil {
			entries = append(entries, valueFile{holder, pattern})
		}
	}
	release.Values = from.valueFiles(entries)
	inline := from.field + ".helm.values"
	if from.get("helm.valuesObject") != nil {
		inline += "Object"
	}
	release.Values = append(release.Values, helm.In(app, inline))
	release.Values = append(release.Values, from.parameters()...)
	for i, parameter := range jsontree.List(from.get("helm"), "fileParameters") {
		if holder, name := locateFile(fmt.Sprintf("helm.fileParameters[%d]", i), jsontree.String(parameter, "path")); holder != nil {
			release.Values = append(release.Values, helm.SetFile(holder, jsontree.String(parameter, "name"), name))
		}
	}
	u := install(release)
	if len(unseen) == 0 {
		return u
	}
	// To render without some of the values would plan another release than the real one.
	u.Render = func() *unit.Rendered {
		for i := range unseen {
			unseen[i].SuggestsGKE = u.Hinted().Any(krm.GKE)
		}
		return &unit.Rendered{Skipped: unseen}
	}
	return u
}

var decrypter = lazyregexp.New(`^(secrets://|secrets\+[\w-]+://[^?]*\?)`)

// withoutDecrypter takes off the scheme by which the plugin helm-secrets is told to decrypt a file.
func withoutDecrypter(entry string) string { return decrypter().ReplaceAllString(entry, "") }

// fileNamed returns the revision that holds a file of values, and its name there. The revision is nil if the
// file cannot be read.
func (from *appSource) fileNamed(chartHolder *unit.Revision, all []*appSource, entry string) (*unit.Revision, string) {
	s := from.scope
	ref, rest, _ := strings.Cut(entry, "/")
	switch {
	case strings.Contains(entry, "://") || strings.Contains(entry, "ARGOCD_APP_REVISION"):
		return nil, ""
	case strings.HasPrefix(entry, "/"):
		return chartHolder, s.Folder(from.repository(), entry)
	case !strings.HasPrefix(ref, "$"):
		return chartHolder, path.Join(from.dir(), entry)
	}
	i := slices.IndexFunc(all, func(other *appSource) bool { return "$"+other.text("ref") == ref })
	if i < 0 || !s.IsHere(all[i].repository(), path.Dir(s.Name(rest))) {
		return nil, ""
	}
	return s.Revision, s.Name(rest)
}

// valueFile is a file of values, or a pattern for some.
type valueFile struct {
	holder *unit.Revision
	name   string
}

// valueFiles returns the layers of some entries. Each file counts once, and where it is named outright if it is.
func (from *appSource) valueFiles(entries []valueFile) []*helm.Values {
	var layers []*helm.Values
	taken, mayBeMissing := map[valueFile]bool{}, from.get("helm.ignoreMissingValueFiles") == true
	for _, entry := range entries {
		r := entry.holder
		names := r.Glob(entry.name)
		if len(names) == 0 {
			names = []string{entry.name} // a pattern that matches nothing is as a missing file
		}
		for _, name := range names {
			file := valueFile{r, name}
			isNamedElsewhere := file != entry && slices.Contains(entries, file)
			if taken[file] || isNamedElsewhere || mayBeMissing && !r.IsFile(name) {
				continue
			}
			layers, taken[file] = append(layers, helm.File(r, name)), true
		}
	}
	return layers
}

// parameters are in the order of helm's flags: --set, then --set-string.
func (from *appSource) parameters() []*helm.Values {
	var typed, texts []*helm.Values
	for i, parameter := range jsontree.List(from.get("helm"), "parameters") {
		value, asString := from.expand(gitops.Text(jsontree.Get(parameter, "value"))), jsontree.Bool(parameter, "forceString")
		if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList {
			value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
		}
		layer := helm.Set(jsontree.String(parameter, "name"), value, asString, from.locate(fmt.Sprintf("helm.parameters[%d].value", i)))
		if asString {
			texts = append(texts, layer)
		} else {
			typed = append(typed, layer)
		}
	}
	return append(typed, texts...)
}

var buildVariable = lazyregexp.New(`\$\$|\$\{\w+\}|\$\w+`)

// expand fills in the variables of Argo CD's build environment that the Application itself gives. The rest, such
// as the commit, stay placeholders.
func (from *appSource) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	spec := from.app.Value["spec"]
	known := map[string]string{
		"$":               "$",
		"ARGOCD_APP_NAME": from.app.Name, "ARGOCD_APP_NAMESPACE": jsontree.String(spec, "destination.namespace"),
		"ARGOCD_APP_PROJECT_NAME": cmp.Or(jsontree.String(spec, "project"), "default"), "ARGOCD_APP_SOURCE_REPO_URL": from.text("repoURL"),
		"ARGOCD_APP_SOURCE_PATH": from.text("path"), "ARGOCD_APP_SOURCE_TARGET_REVISION": from.text("targetRevision"),
	}
	return buildVariable().ReplaceAllStringFunc(text, func(written string) string {
		if value, isKnown := known[strings.Trim(written[1:], "{}")]; isKnown {
			return value
		}
		return written
	})
}
