package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/gotemplate"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// ChartFile is the name of the file that makes a folder a chart.
const ChartFile = "Chart.yaml"

const (
	valuesFile = "values.yaml"
	// maxSubcharts bounds how many charts one chart takes in, each time that it does.
	maxSubcharts = 500
)

// chart is a chart's files, as far as rendering reads them.
type chart struct {
	revision *unit.Revision
	dir      string
	metadata helmchart.Metadata
	// files are its own, by their names in the tree, and not those of its subcharts.
	files []string
	// subcharts are those in folders, and archives those that helm dependency build has packed.
	subcharts []*chart
	archives  []string
	// inputs also hold those of its subcharts.
	inputs []string
	broken *plan.Gap
	// contents holds its files as Helm's loader takes them, and unpacked its archives.
	contents func() []archive.BufferedFile
	unpacked func() []*chart
}

type chartKey string

func chartAt(r *unit.Revision, dir string) *chart {
	return unit.Memo(r, chartKey(dir), func() *chart { return readChart(r, dir, new(int)) })
}

func readChart(r *unit.Revision, dir string, count *int) *chart {
	c := &chart{revision: r, dir: dir, inputs: []string{path.Join(dir, ChartFile), path.Join(dir, ignore.HelmIgnore)}}
	c.contents, c.unpacked = sync.OnceValue(c.readContents), sync.OnceValue(c.unpack)
	*count++
	if *count > maxSubcharts {
		c.fail(ChartFile, fmt.Errorf("it has more than the limit of %d subcharts, or they depend on each other", maxSubcharts))
		return c
	}
	c.readMetadata()
	for _, subchart := range c.list() {
		c.subcharts = append(c.subcharts, readChart(r, subchart, count))
	}
	for _, dependency := range c.metadata.Dependencies {
		if source, isLocal := c.localSource(dependency); isLocal && !c.holds(dependency.Name) && c.broken == nil {
			c.subcharts = append(c.subcharts, readChart(r, source, count))
		}
	}
	c.inputs = slices.Concat(c.inputs, c.files, c.archives)
	for _, file := range lockFiles {
		c.inputs = append(c.inputs, path.Join(dir, file))
	}
	for _, subchart := range c.subcharts {
		c.inputs, c.broken = append(c.inputs, subchart.inputs...), cmp.Or(c.broken, subchart.broken)
	}
	return c
}

func (c *chart) fail(file string, err error) {
	c.broken = cmp.Or(c.broken, c.revision.CannotRead(path.Join(c.dir, file), err))
}

func (c *chart) readMetadata() {
	for _, file := range []string{ChartFile, "requirements.yaml"} {
		name := path.Join(c.dir, file)
		if file != ChartFile && !c.revision.IsFile(name) {
			continue
		}
		_, broken := c.revision.Document(name)
		c.broken = cmp.Or(c.broken, broken)
		if err := yaml.Unmarshal(c.revision.File(name).Text(), &c.metadata); err != nil {
			c.fail(file, errors.New("a field has the wrong type"))
		}
	}
	c.metadata.Dependencies = slices.DeleteFunc(c.metadata.Dependencies, func(d *helmchart.Dependency) bool { return d == nil })
}

func (c *chart) localSource(dependency *helmchart.Dependency) (string, bool) {
	relative, isLocal := strings.CutPrefix(dependency.Repository, "file://")
	return path.Join(c.dir, relative), isLocal
}

// holds reports whether a dependency lies in the chart's own charts folder, which is what Helm renders.
func (c *chart) holds(name string) bool {
	isArchive := func(file string) bool {
		version, found := strings.CutPrefix(path.Base(file), name+"-")
		return found && strings.IndexAny(version, "0123456789v") == 0
	}
	isFolder := func(subchart *chart) bool { return subchart.metadata.Name == name }
	return slices.ContainsFunc(c.archives, isArchive) || slices.ContainsFunc(c.subcharts, isFolder)
}

// list sorts the chart's files, and returns the folders of its subcharts.
func (c *chart) list() (subcharts []string) {
	var others []string
	readsFiles := false
	for _, found := range c.revision.Files(c.dir, c.ignoreRules()) {
		relative := source.Relative(c.dir, found.Name)
		inCharts, _ := path.Match("charts/*", strings.TrimSuffix(relative, "/"+ChartFile))
		switch {
		case found.Err != nil:
			c.fail(relative, found.Err)
		case inCharts && path.Base(relative) == ChartFile:
			subcharts = append(subcharts, path.Dir(found.Name))
		case inCharts && path.Ext(relative) == ".tgz":
			c.archives = append(c.archives, found.Name)
		case strings.HasPrefix(relative, "templates/"):
			c.files = append(c.files, found.Name)
			data, _ := c.revision.Read(found.Name)
			readsFiles = readsFiles || bytes.Contains(data, []byte(".Files"))
		case slices.Contains([]string{ChartFile, valuesFile, "requirements.yaml"}, relative):
			c.files = append(c.files, found.Name)
		case !strings.HasPrefix(relative, "charts/"):
			others = append(others, found.Name)
		}
	}
	if readsFiles {
		c.files = append(c.files, others...)
	}
	return subcharts
}

// ignoreRules returns the test for what .helmignore names.
func (c *chart) ignoreRules() func(name string) bool {
	rules, err := ignore.Parse(bytes.NewReader(c.revision.File(path.Join(c.dir, ignore.HelmIgnore)).Text()))
	if err != nil {
		c.fail(ignore.HelmIgnore, err)
		return nil
	}
	rules.AddDefaults()
	return func(name string) bool {
		return rules.Ignore(source.Relative(c.dir, name), entry{isDir: c.revision.IsDir(name)})
	}
}

// entry is what Helm's rules ask of a file.
type entry struct {
	fs.FileInfo
	isDir bool
}

func (e entry) IsDir() bool { return e.isDir }

func (c *chart) readContents() []archive.BufferedFile {
	files := make([]archive.BufferedFile, len(c.files))
	for i, name := range c.files {
		files[i] = archive.BufferedFile{Name: source.Relative(c.dir, name), Data: c.revision.File(name).Text()}
		if strings.HasPrefix(files[i].Name, "templates/") {
			files[i].Data = gotemplate.Instrument(files[i].Data)
		}
	}
	return files
}

func (c *chart) unpack() []*chart {
	var charts []*chart
	for _, name := range c.archives {
		data, _ := c.revision.Read(name)
		packed, err := archive.LoadArchiveFiles(bytes.NewReader(data))
		if err == nil {
			err = source.CheckTarball(data)
		}
		files := map[string][]byte{}
		for _, file := range packed {
			files[file.Name] = file.Data
		}
		unpacked := chartAt(c.revision.Foreign(source.Memory(nil, files).Head, c.revision.Position(name, 0, 0)), ".")
		if err != nil {
			unpacked.broken = c.revision.CannotRead(name, err)
		}
		charts = append(charts, unpacked)
	}
	return charts
}

// mentions returns what the chart may hold, by its files and by what its missing dependencies are called.
func (c *chart) mentions() krm.Mentions {
	var found krm.Mentions
	for _, name := range c.files {
		found |= c.revision.File(name).Mentions
	}
	for _, subchart := range slices.Concat(c.subcharts, c.unpacked()) {
		found |= subchart.mentions()
	}
	for _, dependency := range c.missing() {
		if signs.InSource(dependency.Name, c.revision.File(path.Join(c.dir, valuesFile)).Text()) {
			found |= krm.GKE
		}
	}
	return found
}

// missing returns the dependencies that are not in the repository, each once.
func (c *chart) missing() []*helmchart.Dependency {
	var missing []*helmchart.Dependency
	for _, dependency := range c.metadata.Dependencies {
		repeated := slices.ContainsFunc(missing, func(d *helmchart.Dependency) bool { return d.Name == dependency.Name })
		if !c.holds(dependency.Name) && !repeated {
			missing = append(missing, dependency)
		}
	}
	return missing
}

// anyMissing reports whether the chart or a subchart lacks a dependency.
func (c *chart) anyMissing() bool {
	return len(c.missing()) > 0 || slices.ContainsFunc(c.subcharts, (*chart).anyMissing)
}

// Version returns that of the chart in a folder, and the files that rendering it reads.
func Version(r *unit.Revision, dir string) (version string, inputs []string) {
	c := chartAt(r, dir)
	return c.metadata.Version, c.inputs
}
