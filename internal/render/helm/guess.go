package helm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type guesses struct{ *unit.Comparison }

// New returns the format of the charts that no sync names.
func New(c *unit.Comparison) unit.Renderer { return guesses{c} }

// Units returns the releases that pipelines install, and those that the values files of a chart suggest.
func (g guesses) Units(r *unit.Revision) []*unit.Unit {
	units := remoteInstalls(r)
	for _, dir := range r.FoldersWith(ChartFile) {
		c := chartAt(r, dir)
		noteUnread(c)
		if g.isUsed(dir) || c.metadata.Type == "library" {
			continue
		}
		units = append(units, g.releases(c)...)
	}
	return units
}

// noteUnread keeps a chart's files from being taken for plain manifests.
func noteUnread(c *chart) {
	r := c.revision
	for _, found := range r.Files(c.dir, nil) {
		relative := source.Relative(c.dir, found.Name)
		isTemplate := strings.HasPrefix(relative, "templates/")
		switch {
		case isTemplate && !slices.Contains(c.files, found.Name):
			r.PassOver(found.Name, ".helmignore names it")
		case isTemplate && r.File(found.Name).Mentions.Any(krm.GKE):
			r.Note(found.Name, plan.Gap{Reason: "no release of its chart is known", Remedy: DeclareRemedy})
		case isTemplate || strings.HasPrefix(relative, "crds/"):
			r.PassOver(found.Name, "it belongs to a chart")
		}
	}
}

// DeclareRemedy says how to state a release.
const DeclareRemedy = "Declare the release under units in .gkeplan.yaml, with its chart as path and its values."

type dependenciesKey struct{}

// isUsed reports whether a unit reads the chart, or another chart depends on it, at either revision.
func (g guesses) isUsed(dir string) bool {
	return slices.ContainsFunc(g.Revisions(), func(r *unit.Revision) bool {
		_, taken := r.TakenBy(path.Join(dir, ChartFile))
		return taken || unit.Memo(r, dependenciesKey{}, func() map[string]bool { return dependencies(r) })[dir]
	})
}

func dependencies(r *unit.Revision) map[string]bool {
	dirs := map[string]bool{}
	for _, dir := range r.FoldersWith(ChartFile) {
		c := chartAt(r, dir)
		for _, subchart := range c.subcharts {
			dirs[subchart.dir] = subchart.dir != dir
		}
		for _, dependency := range c.metadata.Dependencies {
			if source, isLocal := c.localSource(dependency); isLocal && source != dir {
				dirs[source] = true
			}
		}
	}
	return dirs
}

var valuesName = lazyregexp.New(`^(values[-._][^/]+|[^/]+[-._]values|values/[^/]+)\.ya?ml$`)

// isValuesFile reports whether a path within a chart is, by habit, that of one environment's values.
func isValuesFile(relative string) bool { return valuesName().MatchString(relative) }

func environmentFiles(r *unit.Revision, dir string) []string {
	var files []string
	for _, found := range r.Files(dir, r.Config.Excludes) {
		if isValuesFile(source.Relative(dir, found.Name)) {
			files = append(files, found.Name)
		}
	}
	return files
}

// otherValuesFiles returns the files in a chart's folder that look like values for it, whatever they are called.
func otherValuesFiles(c *chart) []string {
	r := c.revision
	var files []string
	for _, found := range r.Files(c.dir, r.Config.Excludes) {
		relative := source.Relative(c.dir, found.Name)
		isHelms := slices.Contains([]string{"templates", "charts", "crds", valuesFile, ChartFile}, strings.Split(relative, "/")[0])
		isYAML := strings.HasSuffix(relative, ".yaml") || strings.HasSuffix(relative, ".yml")
		if isYAML && !isHelms && !isValuesFile(relative) && IsGKEChart(r, c.dir) && c.fits(r, found.Name) {
			files = append(files, found.Name)
		}
	}
	return files
}

// releases takes each values file that no pipeline names for a release. "" stands for the chart's own values.
func (g guesses) releases(c *chart) (units []*unit.Unit) {
	r, other := c.revision, c.revision.Other()
	installs := installsOf(r, c.dir)
	files := environmentFiles(r, c.dir)
	otherHasNone := other != nil && other.IsFile(path.Join(c.dir, ChartFile)) && len(environmentFiles(other, c.dir)) == 0
	// A chart's first values file is one more release: nothing uninstalls what its own values deployed.
	if (len(files) == 0 || otherHasNone) && len(installs) == 0 {
		files = append(files, "")
	}
	for _, each := range installs {
		units = append(units, each.unit(Local(r, c.dir, each.Release)))
		files = slices.DeleteFunc(files, each.reads)
	}
	for _, file := range otherValuesFiles(c) {
		if !slices.ContainsFunc(installs, func(each *install) bool { return each.reads(file) }) {
			files = append(files, file)
		}
	}
	for _, file := range files {
		units = append(units, guess(c, file))
	}
	return units
}

func releaseKey(chart, file string) string { return "chart " + chart + " " + file }

func guess(c *chart, file string) *unit.Unit {
	r, chartFile := c.revision, path.Join(c.dir, ChartFile)
	at, given := r.Position(cmp.Or(file, chartFile), 1, 0), "its own values"
	release := Release{Name: DefaultName, Namespace: r.Config.SettingsFor(c.dir).Namespace, File: chartFile, Position: at}
	if file != "" {
		release.Values, given = []*Values{File(r, file)}, source.Relative(c.dir, file)
	}
	// A pipeline that comes or goes with the change says what the release is called at both revisions.
	for _, each := range installsOf(r.Other(), c.dir) {
		if each.key == releaseKey(c.dir, file) {
			release.Name, release.Namespace = each.Name, each.Namespace
		}
	}
	u := Installed(Local(r, c.dir, release), release.Namespace)
	u.Name, u.Key, u.Qualifier = r.Label(c.dir), releaseKey(c.dir, file), path.Base(cmp.Or(file, valuesFile))
	u.Rank, u.Anchor, u.FoundBy = unit.Package, chartFile, "nothing names the chart, so a release with "+given+" is guessed"
	u.AppliedBy, u.WhenGone = "Helm", NotUninstalled(at)
	u.Destination = unit.Destination{Folders: release.valuesPlaces(), IsNowhere: file == ""}
	return u.Then(func(result *unit.Rendered) { qualifyGuess(result, c, given, at) })
}

// qualifyGuess says that the release is a guess. So a failure is no error: the real values may well render.
func qualifyGuess(result *unit.Rendered, c *chart, given string, at plan.Position) {
	if fault := result.Broken; fault != nil {
		if fault.Kind == plan.NeedsValues {
			result.Broken = nil
			result.Skipped = append(result.Skipped, plan.Gap{
				Position: fault.Position, Reason: "the chart does not render with " + given + " alone: " + fault.Reason,
				Remedy: DeclareRemedy, Hides: true, SuggestsGKE: IsGKEChart(c.revision, c.dir),
			})
		}
		return
	}
	if result.HoldsGKE() {
		result.Findings = append(result.Findings, plan.Finding{
			Rule: ruleid.GuessedRelease, Severity: plan.Info, Position: at,
			Message: "Nothing in the repository says how this chart is installed, so it is planned as a release with " + given + ".",
		})
	}
	for _, name := range strayValues(c) {
		result.Skipped = append(result.Skipped, plan.Gap{
			Position: c.revision.Position(name, 1, 0), Remedy: DeclareRemedy,
			Reason: "these look like values for the chart in " + c.revision.Label(c.dir) + ", and no release with them is planned",
		})
	}
}
