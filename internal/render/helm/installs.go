package helm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// install is a release that a pipeline's helm install or helm upgrade declares.
type install struct {
	Release
	revision *unit.Revision
	calls    []*pipeline.Call
	// chart is a folder, or else the name of a chart elsewhere.
	chart, key string
	// given is a JSON tree of what the command says of the release.
	given []any
}

// followedFlags are those whose meaning a release holds.
var followedFlags = []string{"f", "values", "set", "set-string", "set-file", "n", "namespace", "version", "repo"}

type installsKey struct{}

// allInstalls returns each release once. A command with a values file that is not in the repository is not followed.
func allInstalls(r *unit.Revision) []*install {
	return unit.Memo(r, installsKey{}, func() (found []*install) {
		for _, call := range r.Pipelines().Calls(pipeline.Helm) {
			isInstall := call.Operand(0) == "upgrade" || call.Operand(0) == "install"
			if !isInstall || !call.MayChange() || call.Operand(2) == "" {
				continue
			}
			each := newInstall(r, call)
			if each == nil {
				continue
			}
			same := slices.IndexFunc(found, func(other *install) bool { return jsontree.Equal(other.given, each.given) })
			if same >= 0 {
				found[same].calls = append(found[same].calls, call)
			} else {
				found = append(found, each)
			}
		}
		uses := map[string]int{}
		for _, each := range found {
			uses[each.key]++
		}
		for _, each := range found {
			if uses[each.key] > 1 {
				each.key += " " + each.Namespace + "/" + each.Name
			}
		}
		return found
	})
}

// installsOf returns those of the chart in a folder. The revision may be nil.
func installsOf(r *unit.Revision, dir string) []*install {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(allInstalls(r)), func(each *install) bool { return each.chart != dir })
}

func newInstall(r *unit.Revision, call *pipeline.Call) *install {
	at := r.Position(call.File, call.Line, 0)
	each := &install{Release: Release{File: call.File, Position: at}, revision: r, calls: []*pipeline.Call{call}, chart: call.Operand(2)}
	if dir := call.Path(each.chart); r.IsFile(path.Join(dir, ChartFile)) {
		each.chart = dir
	}
	each.Name = knownOr(call.Operand(1), DefaultName)
	each.Namespace = knownOr(call.Value("n", "namespace"), r.Config.SettingsFor(each.chart).Namespace)
	each.given = []any{each.chart, call.Operand(1), call.Value("n", "namespace"), call.Value("version"), call.Value("repo")}
	last := ""
	for _, word := range strings.Split(strings.Join(call.Values("f", "values"), ","), ",") {
		if word == "" {
			continue
		}
		if last = call.Path(word); !r.IsFile(last) {
			return nil
		}
		each.Values, each.given = append(each.Values, File(r, last)), append(each.given, last)
	}
	if last == path.Join(each.chart, valuesFile) {
		last = ""
	}
	each.key = releaseKey(each.chart, last)
	// Helm applies every --set after the files, and then the other kinds.
	for _, flag := range []string{"set", "set-string", "set-file"} {
		for _, setting := range call.Values(flag) {
			each.Values, each.given = append(each.Values, layerOf(r, call, flag, setting)), append(each.given, flag, setting)
		}
	}
	return each
}

func knownOr(text, fallback string) string {
	if text == "" || !pipeline.IsKnown(text) {
		return fallback
	}
	return text
}

// layerOf makes each unknown a placeholder, which is unknown again in what the chart prints.
func layerOf(r *unit.Revision, call *pipeline.Call, flag, setting string) *Values {
	setting = pipeline.ReplaceUnknown(setting, func(fingerprint string) string { return "$PIPELINE_" + strings.ToUpper(fingerprint) })
	key, value, _ := strings.Cut(setting, "=")
	if flag == "set-file" {
		return SetFile(r, key, call.Path(value))
	}
	return Set(key, value, flag == "set-string", r.Position(call.File, call.Line, 0))
}

func (each *install) reads(file string) bool { return slices.Contains(each.inputs(), file) }

// remoteInstalls returns the units of the charts that lie elsewhere.
func remoteInstalls(r *unit.Revision) (units []*unit.Unit) {
	for _, each := range allInstalls(r) {
		if reference, isRemote := each.reference(); isRemote {
			units = append(units, each.unit(Remote(r, reference, each.Release)))
		}
	}
	return units
}

func (each *install) reference() (reference Reference, isRemote bool) {
	call := each.calls[0]
	reference = Reference{Repository: call.Value("repo"), Name: each.chart, Version: pipeline.Likely(call.Value("version"))}
	if reference.Repository == "" {
		reference.Repository, reference.Name = path.Split(each.chart)
	}
	isRemote = strings.Contains(reference.Repository, "://")
	for _, earlier := range call.Before() {
		if earlier.Operand(0) == "repo" && earlier.Operand(1) == "add" && earlier.Operand(2)+"/" == reference.Repository {
			reference.Repository, isRemote = earlier.Operand(3), true
		}
	}
	return reference, isRemote && pipeline.IsKnown(reference.Repository+reference.Name+reference.Version)
}

// unit makes the release's unit, which from then on answers for edits to its commands.
func (each *install) unit(rendered *unit.Unit) *unit.Unit {
	r, u := each.revision, Installed(rendered, each.Namespace)
	var options []string
	for _, call := range each.calls {
		call.Followed, u.DeclaredIn = true, append(u.DeclaredIn, call.Files()...)
		options = append(options, call.Rest(3, followedFlags...)...)
		// A name or namespace that is not known must at least stay the same.
		if unknown := call.Operand(1) + call.Value("n", "namespace"); !pipeline.IsKnown(unknown) {
			options = append(options, unknown)
		}
	}
	u.Name, u.Key, u.Qualifier, u.Rank = r.Label(each.chart), each.key, each.Name, unit.Package
	if u.Dir == "" {
		u.Name, u.Dir = "release "+each.Name, path.Dir(each.File)
	}
	u.FoundBy, u.Declaration = fmt.Sprintf("%s:%d installs it", each.Position.File, each.Position.Line), []any{each.given, strings.Join(options, " ")}
	u.AppliedBy, u.WhenGone = "Helm", NotUninstalled(each.Position)
	u.Destination = unit.Named(knownOr(each.calls[0].Value("kube-context"), ""), "helm's --kube-context names a cluster")
	u.Destination.Folders = each.valuesPlaces()
	return u.Then(func(result *unit.Rendered) {
		if len(options) == 0 {
			return
		}
		const reason = "the pipeline runs Helm with other options or conditions, which are not followed"
		unfollowed := plan.Gap{Position: each.Position, Reason: reason, Remedy: DeclareRemedy, Fingerprint: strings.Join(options, " ")}
		result.Assumed = append(result.Assumed, unfollowed)
		// What is not followed may give the values that the chart needs.
		if result.Broken != nil {
			unfollowed.Hides, unfollowed.Reason = true, "the chart does not render with the values that the pipeline is known to give: "+result.Broken.Reason
			result.Skipped = append(result.Skipped, unfollowed)
		}
	})
}
