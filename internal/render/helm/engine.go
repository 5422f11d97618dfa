package helm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"path"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/gotemplate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// installation is one release of one chart.
type installation struct {
	chart   *chart
	release Release
	// ownDefaults means that the chart's values.yaml counts.
	ownDefaults bool
	// trustsLookup means that fail does nothing once a template has looked into the cluster.
	trustsLookup bool
	// fetched holds the dependencies that came from the cache, and absent why others did not.
	fetched map[*helmchart.Dependency]*chart
	absent  map[*helmchart.Dependency]error
}

func newInstallation(c *chart, release Release) *installation {
	// Helm logs what it makes of odd values, and with them the values.
	log.SetOutput(io.Discard)
	defaults := release.History.ReusedDefaults
	if defaults == nil {
		defaults = release.defaultFiles(c.revision)
	}
	release.Values = slices.Concat(defaults, release.History.Reused, release.Values)
	return &installation{
		chart: c, release: release, ownDefaults: defaults == nil,
		fetched: map[*helmchart.Dependency]*chart{}, absent: map[*helmchart.Dependency]error{},
	}
}

// trial is one run of Helm's engine, with what stands in for all that the files cannot tell.
type trial struct {
	*installation
	// chance and found choose what stands in for random values and for lookup.
	chance, found int
	// otherHistory makes the release one that has been upgraded more or less often.
	otherHistory bool
	// tweak, if not nil, changes the values that the templates see.
	tweak func(values jsontree.Object)

	guard     *gotemplate.Guard
	usedFound bool
	// usedSecret means that a template looked up a Secret.
	usedSecret bool
	templates  []template
	// sources holds the template behind each of Helm's names.
	sources map[string]template
	// lacking holds the missing dependencies, by the metadata of the empty charts that stand for them.
	lacking map[string]lack
	// values are all that the templates saw, and output what each of them printed.
	values jsontree.Object
	output map[string]string
	// printedBy holds the template of each object.
	printedBy []template
	skipped   []plan.Gap
	broken    *plan.Gap
}

// template is a file of a chart.
type template struct {
	chart *chart
	name  string
}

// lack is a dependency that is neither in the repository nor in the cache.
type lack struct {
	parent     *chart
	dependency *helmchart.Dependency
}

const sourceFunction = "gkeplanSource"

// run renders the chart, and returns the trial.
func (t *trial) run() *trial {
	r := t.chart.revision
	t.guard = gotemplate.NewGuard(r.Comparison.Budget(), t.chance)
	t.sources, t.lacking = map[string]template{}, map[string]lack{}
	var loaded *helmchart.Chart
	if loaded, t.broken = t.load(t.chart); t.broken != nil {
		return t
	}
	if !t.ownDefaults {
		loaded.Values = jsontree.Object{}
	}
	var given jsontree.Object
	if given, t.broken = merge(t.release.Values, loaded.Values); t.broken != nil {
		return t
	}
	var err error
	stopped := r.Comparison.Budget().Watch("rendering the chart in "+r.Label(t.chart.dir), func() { err = t.execute(loaded, given) })
	if stopped != nil {
		return &trial{installation: t.installation, broken: &plan.Gap{Reason: stopped.Error()}}
	}
	if err != nil {
		t.broken = t.explain(err, loaded, given)
	}
	return t
}

func (t *trial) execute(loaded *helmchart.Chart, given jsontree.Object) error {
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return err
	}
	revision := t.release.History.revision
	if t.otherHistory {
		revision = t.release.History.otherRevision()
	}
	options := common.ReleaseOptions{
		Name: t.release.Name, Namespace: cmp.Or(t.release.Namespace, "default"),
		Revision: max(revision, 1), IsInstall: revision == 0, IsUpgrade: revision > 0,
	}
	// A schema can name others by URL, and nothing may be fetched.
	const skipSchema = true
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, given, options, t.capabilities(), skipSchema)
	if err != nil {
		return err
	}
	values, _ := scope["Values"].(common.Values)
	t.values = values.AsMap()
	t.noteLacking(loaded, t.values)
	seen := krm.MapLeaves(t.values, "", func(_ string, leaf any) any {
		if text, isText := leaf.(string); isText {
			return gotemplate.InstrumentValue(text)
		}
		return leaf
	}).(jsontree.Object)
	if t.tweak != nil {
		t.tweak(seen)
	}
	scope["Values"] = common.Values(seen)
	funcs := t.guard.Funcs()
	funcs["lookup"] = t.lookup
	if t.trustsLookup {
		funcs["fail"] = t.failUnlessLookedUp
	}
	funcs[sourceFunction] = func(index int, name string) string {
		t.sources[name] = t.templates[index]
		return ""
	}
	// The context serves only Helm's own lookup in a cluster, which never runs here.
	t.output, err = engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(context.Background(), loaded, scope)
	return err
}

// capabilities are those of a cluster that runs the controllers, for the charts that ask.
func (in *installation) capabilities() *common.Capabilities {
	own := common.DefaultCapabilities.Copy()
	own.APIVersions = slices.Concat(own.APIVersions, in.interests().Served(), in.release.APIVersions)
	if version, err := common.ParseKubeVersion(in.release.KubeVersion); err == nil {
		own.KubeVersion = *version
	}
	return own
}

// load gives Helm a chart. It is loaded anew for each trial, because Helm changes it.
func (t *trial) load(c *chart) (*helmchart.Chart, *plan.Gap) {
	if c.broken != nil {
		return nil, c.broken
	}
	var files []*archive.BufferedFile
	for i, file := range c.contents() {
		isManifest := strings.HasPrefix(file.Name, "templates/") && !strings.HasPrefix(path.Base(file.Name), "_")
		if isManifest {
			file.Data = append(fmt.Appendf(nil, "{{%s %d .Template.Name}}", sourceFunction, len(t.templates)), file.Data...)
			t.templates = append(t.templates, template{c, c.files[i]})
		}
		files = append(files, &file)
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		_, faultInValues := File(c.revision, path.Join(c.dir, valuesFile)).read()
		if faultInValues != nil && strings.Contains(err.Error(), valuesFile) {
			return nil, faultInValues
		}
		return nil, c.revision.CannotRead(path.Join(c.dir, ChartFile), err)
	}
	for _, subchart := range t.subchartsOf(c) {
		dependency, broken := t.load(subchart)
		if broken != nil {
			return nil, broken
		}
		loaded.AddDependency(dependency)
	}
	t.standInForLacking(c, loaded)
	return loaded, nil
}

// explain finds the template's line in an error of Helm's.
func (t *trial) explain(err error, loaded *helmchart.Chart, given jsontree.Object) *plan.Gap {
	message := err.Error()
	obstacle := &plan.Gap{Position: t.chart.revision.Position(path.Join(t.chart.dir, ChartFile), 1, 0)}
	if places := templatePlace().FindAllStringSubmatch(message, -1); places != nil {
		innermost := places[len(places)-1]
		file, found := t.sources[innermost[1]]
		if !found { // a file that only defines, or one that did not parse
			file = t.templateNamed(t.chart, strings.TrimPrefix(innermost[1], loaded.Name()+"/"))
		}
		if line, _ := strconv.Atoi(innermost[2]); file.chart.revision.IsFile(file.name) {
			obstacle.Position = file.chart.revision.Position(file.name, line, 0)
		}
	}
	message = secret.Unquoted(message, []any{given, t.values}, t.chart.templateText())
	// The last line is the cause. Those before it are the way there.
	cause := strings.TrimSpace(message[strings.LastIndexByte(strings.TrimSpace(message), '\n')+1:])
	verdict := "Helm fails: "
	switch {
	case strings.HasPrefix(message, "parse error"):
		verdict = "a template does not parse: "
	case strings.Contains(cause, "nested reference name"):
		verdict = "a template includes itself more often than the limit of 1000 times: "
	case !t.guard.IsPastLimit:
		obstacle.Kind = plan.NeedsValues
	}
	obstacle.Reason = fmt.Sprintf("%s%.200s", verdict, errorPrefix().ReplaceAllString(cause, ""))
	return obstacle
}

// templateText returns all the templates of a chart and its subcharts, whose words an error may repeat.
func (c *chart) templateText() string {
	var text strings.Builder
	for _, file := range c.contents() {
		if strings.HasPrefix(file.Name, "templates/") {
			text.WriteString(c.metadata.Name + "/" + file.Name + "\n" + string(file.Data))
		}
	}
	for _, subchart := range slices.Concat(c.subcharts, c.unpacked()) {
		text.WriteString(subchart.templateText())
	}
	return text.String()
}

// templateNamed finds the file behind Helm's name for it within a chart, such as charts/ALIAS/templates/pool.yaml.
func (t *trial) templateNamed(c *chart, name string) template {
	below, isInSubchart := strings.CutPrefix(name, "charts/")
	if !isInSubchart {
		return template{c, path.Join(c.dir, name)}
	}
	wanted, rest, _ := strings.Cut(below, "/")
	for _, dependency := range c.metadata.Dependencies {
		if dependency.Alias == wanted {
			wanted = dependency.Name
		}
	}
	for _, subchart := range t.subchartsOf(c) {
		if subchart.metadata.Name == wanted {
			return t.templateNamed(subchart, rest)
		}
	}
	return template{c, path.Join(c.dir, name)}
}

var (
	templatePlace = lazyregexp.New(`([^\s("]+/templates/[^\s:)"]+):(\d+)`)
	errorPrefix   = lazyregexp.New(`^(.*(error (at|in) \([^)]*\)|error calling \w+|executing "[^"]*" at <[^>]*>): )`)
)
