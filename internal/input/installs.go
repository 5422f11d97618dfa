package input

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// installed returns the unit of what one of a root module's resources applies to Kubernetes. read are the files that
// the module reads, to which findings point where a value is one of them as it stands.
func installed(r *unit.Revision, root *unit.Unit, install tfconfig.Install, read []string) *unit.Unit {
	var u *unit.Unit
	switch {
	case install.IsUncounted:
		u = unknownInstall(install, "its count or for_each")
	case install.Type == tfconfig.ReleaseType:
		u = helmRelease(r, root.Dir, install, read)
	default:
		u = manifest(r, install, read)
	}
	u.Name, u.Key, u.Dir, u.Settings = root.Name+": "+install.Address, root.Name+" "+install.Address, root.Dir, root.Settings
	u.Declaration = []any{install.Attributes, install.Cluster}
	u.Destination = unit.Named(install.Cluster, "its provider talks to a cluster")
	u.Destination.Unit = root.Name
	return u
}

func unknownInstall(install tfconfig.Install, what string) *unit.Unit {
	return unit.Hidden(plan.Gap{Position: install.Position, Reason: what + " cannot be evaluated"})
}

func manifest(r *unit.Revision, install tfconfig.Install, read []string) *unit.Unit {
	interests, at := r.Comparison.Interests, install.Position
	tree, text := jsontree.Child(install.Attributes, "manifest"), jsontree.String(install.Attributes, "yaml_body")
	var objects []*krm.Object
	switch {
	case tree != nil:
		if o := interests.NewObject(jsontree.Clone(tree), at.File, at); o != nil {
			objects = append(objects, o)
		}
	case text != "":
		parsed, _ := interests.Parse(at.File, at.File, []byte(text)) // what does not parse is not applied
		for _, o := range parsed {
			objects = append(objects, interests.NewObject(o.Value, at.File, at))
		}
	default:
		return unknownInstall(install, "its manifest")
	}
	return &unit.Unit{Render: func() *unit.Rendered {
		result := &unit.Rendered{Objects: objects}
		result.Map(func(o *krm.Object) *krm.Object { return asWritten(r, o, read) })
		return result
	}}
}

// asWritten returns the same object from one of some files, if one has it.
func asWritten(r *unit.Revision, o *krm.Object, files []string) *krm.Object {
	for _, name := range files {
		written, _ := r.File(name).Objects() // Terraform may read any file
		if i := slices.IndexFunc(written, func(other *krm.Object) bool { return jsontree.Equal(other.Value, o.Value) }); i >= 0 {
			return written[i]
		}
	}
	return o
}

func helmRelease(r *unit.Revision, dir string, install tfconfig.Install, read []string) *unit.Unit {
	given := func(name string) string { return jsontree.String(install.Attributes, name) }
	at := func(field string) plan.Position { return cmp.Or(install.Positions[field], install.Position) }
	release := helm.Release{Name: cmp.Or(given("name"), helm.DefaultName), Namespace: cmp.Or(given("namespace"), "default"), Position: install.Position}
	values := install.Attributes["values"]
	if given("chart") == "" || jsontree.HasUnknown(values) || jsontree.HasSensitive(values) {
		return unknownInstall(install, "its chart or its values")
	}
	for i, text := range jsontree.Strings(values, "") {
		layer := helm.Text(text, func(int) plan.Position { return at(fmt.Sprintf("values[%d]", i)) })
		if file := slices.IndexFunc(read, func(name string) bool { return string(r.File(name).Text()) == text }); file >= 0 {
			layer = helm.File(r, read[file])
		}
		release.Values = append(release.Values, layer)
	}
	for _, block := range []string{"set", "set_sensitive"} {
		if jsontree.IsUnknown(install.Attributes[block]) {
			return unknownInstall(install, "its "+block)
		}
		for i, setting := range jsontree.List(install.Attributes, block) {
			value := strings.Trim(jsontree.Format(jsontree.Get(setting, "value")), `"`)
			if block == "set_sensitive" || jsontree.HasUnknown(setting) || jsontree.HasSensitive(setting) {
				value = "$TERRAFORM_VALUE" // a placeholder is unknown again in what the chart prints
			}
			isString := jsontree.String(setting, "type") == "string"
			release.Values = append(release.Values, helm.Set(jsontree.String(setting, "name"), value, isString, at(fmt.Sprintf("%s[%d]", block, i))))
		}
	}
	return helm.Installed(chartOf(r, dir, given, release), release.Namespace)
}

func chartOf(r *unit.Revision, dir string, given func(string) string, release helm.Release) *unit.Unit {
	local := path.Join(given("repository"), given("chart"))
	if !path.IsAbs(local) {
		local = path.Join(funcs.Absolute(dir), local)
	}
	local = strings.TrimPrefix(local, strings.TrimSuffix(funcs.Absolute("."), "/")+"/")
	if r.IsFile(path.Join(local, helm.ChartFile)) {
		return helm.Local(r, local, release)
	}
	reference := helm.Reference{Repository: given("repository"), Name: given("chart"), Version: given("version")}
	if reference.Repository == "" {
		reference.Repository, reference.Name = path.Split(reference.Name)
	}
	reference.Repository = strings.TrimSuffix(reference.Repository, "/")
	return helm.Remote(r, reference, release)
}
