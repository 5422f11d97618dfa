package kustomize

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// inflate makes what another unit renders one of the kustomization's resources.
func (k *kustomization) inflate(resource *unit.Unit) {
	if k.inflated == nil {
		k.inflated = map[string]*unit.Unit{}
	}
	k.inflated[path.Join(k.dir, fmt.Sprintf(".gkeplan-%04d.yaml", len(k.inflated)))] = resource
	k.inputs = append(k.inputs, resource.Inputs...)
}

func (k *kustomization) inflateCharts() {
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	for i, chart := range k.HelmCharts {
		release := helm.Release{
			Name: cmp.Or(chart.ReleaseName, helm.DefaultName), Namespace: cmp.Or(chart.Namespace, k.Namespace),
			Values: k.chartValues(i), File: k.name, Position: k.place(chart.Name),
		}
		dir := path.Join(k.dir, home, chart.Name)
		if chart.Repo != "" && chart.Version != "" { // where kustomize keeps what it has pulled
			dir = path.Join(k.dir, home, chart.Name+"-"+chart.Version, chart.Name)
		}
		// A chart that kustomize pulled into the work tree is at one revision only.
		isHere := slices.ContainsFunc(k.revision.Listing, func(f source.File) bool { return f.Name == path.Join(dir, helm.ChartFile) })
		if chart.Repo == "" || isHere {
			k.inflate(helm.Local(k.revision, dir, release))
		} else {
			k.inflate(helm.Remote(k.revision, helm.Reference{Repository: chart.Repo, Name: chart.Name, Version: chart.Version}, release))
		}
	}
	k.HelmCharts, k.HelmGlobals = nil, nil
}

func (k *kustomization) chartValues(index int) []*helm.Values {
	chart := k.HelmCharts[index]
	var values []*helm.Values
	if chart.ValuesFile != "" {
		values = append(values, helm.File(k.revision, path.Join(k.dir, chart.ValuesFile)))
	}
	if len(chart.ValuesInline) > 0 {
		inline := helm.Inline(chart.ValuesInline, func(field string) plan.Position {
			_, spots, _ := yamldoc.NewConverter(0).Convert(k.root)
			line, column, _ := spots.Find(fmt.Sprintf("helmCharts[%d].valuesInline.%s", index, field))
			return k.revision.Position(k.name, line, column)
		})
		switch chart.ValuesMerge {
		case "replace":
			values = []*helm.Values{inline}
		case "merge": // only what the file, or else the chart, lacks
			inline.BelowDefaults = len(values) == 0
			values = append([]*helm.Values{inline}, values...)
		default:
			values = append(values, inline)
		}
	}
	for _, file := range chart.AdditionalValuesFiles {
		values = append(values, helm.File(k.revision, path.Join(k.dir, file)))
	}
	return values
}

func isRemote(entry string) bool {
	host, _, _ := strings.Cut(entry, "/")
	return strings.ContainsAny(host, ":@") || host == "github.com" || strings.Contains(entry, "?ref=")
}

func (k *kustomization) inflateBase(entry string) {
	address, _, _ := strings.Cut(entry, "?")
	if krm.IsManifest(address) {
		k.skip(entry, true, "the remote file "+secret.Address(entry)+" was not fetched")
		return
	}
	repository, dir, ref := splitBase(entry)
	remote := unit.Remote{
		What: "the base " + secret.Address(entry), Version: ref, File: k.name, Position: k.place(entry),
		Open:        func(cache *fetch.Cache) (*source.Tree, error) { return cache.Git(repository, ref) },
		SuggestsGKE: func() bool { return signs.InSource(path.Base(repository)+" "+dir, nil) },
	}
	k.inflate(k.revision.Fetched(remote, func(other *unit.Revision) *unit.Unit {
		if In(other.Tree, dir) == "" {
			return unit.Failing(&plan.Gap{Position: remote.Position, Reason: remote.What + " has no kustomization.yaml"})
		}
		return Build(other, dir, Edits{})
	}))
}

func splitBase(entry string) (repository, dir, ref string) {
	address, query, _ := strings.Cut(entry, "?")
	options, _ := url.ParseQuery(query)
	repository, dir = splitRepository(address)
	return repository, dir, cmp.Or(options.Get("ref"), options.Get("version"))
}

// inRepository returns an entry as a relative path, if it names a folder of this repository at its usual branch.
func (k *kustomization) inRepository(entry string) string {
	if !isRemote(entry) || k.revision.IsForeign() {
		return entry
	}
	repository, dir, ref := splitBase(entry)
	if !k.revision.Comparison.Remote.FollowsChange(repository, ref) || !k.revision.IsDir(dir) {
		return entry
	}
	return source.Relative(k.dir, dir)
}

// remoteBase matches the ways in which an address marks the end of its repository, the surest first.
var remoteBase = lazyregexp.New(`^(\w+://)?(?:(.+?)//|(.+?\.git)(?:/|$)|([^/:]+[/:][^/]+/[^/]+)(?:/|$))(.*)$`)

func splitRepository(address string) (repository, dir string) {
	found := remoteBase().FindStringSubmatch(strings.TrimPrefix(address, "git::"))
	if found == nil {
		return address, "."
	}
	scheme, rest := found[1], found[2]+found[3]+found[4]
	if scheme == "" && !strings.Contains(rest, "@") {
		scheme = "https://"
	}
	return scheme + rest, path.Clean("./" + found[5])
}
