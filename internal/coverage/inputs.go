package coverage

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// isData reports whether a file can hold the values of a template or a program.
func isData(name string) bool {
	return krm.IsManifest(name) || hasExtension(name, "env toml ini properties cfg conf vars csv") || strings.HasPrefix(path.Base(name), ".env")
}

// toolConfig matches the files that belong, by their names, to some other tool.
var toolConfig = lazyregexp.New(`(^|/)(\.github/|\.circleci/|\.vscode/|\.[\w.-]+\.(ya?ml|json|toml)$|(package(-lock)?|tsconfig|renovate)\.json$|` +
	`(docker-)?compose[\w.-]*\.ya?ml$|mkdocs\.yml$|Chart\.yaml$|(pyproject|Cargo)\.toml$)`)

var quoted = lazyregexp.New(`["']([\w./@-]+)(?::\w+)?["']`)

type importsKey struct{}

// programInputs returns the files that are evaluated together with one that declares GKE resources: those
// that import it, and all that these import. Each has such a file as its value.
func programInputs(r *unit.Revision) map[string]string {
	return unit.Memo(r, importsKey{}, func() map[string]string {
		var programs []string
		declaring := map[string]string{}
		for _, found := range r.Listing {
			if programLanguages[path.Ext(found.Name)] == "" && !isTemplateFile(found.Name) {
				continue
			}
			programs = append(programs, found.Name)
			if _, isRead := r.TakenBy(found.Name); !isRead && declaresGKE(r, found.Name).reason != "" {
				declaring[found.Name] = found.Name
			}
		}
		if len(declaring) == 0 {
			return nil
		}
		imports, importers := map[string][]string{}, map[string][]string{}
		for _, name := range programs {
			imports[name] = importsOf(r, name)
			for _, imported := range imports[name] {
				importers[imported] = append(importers[imported], name)
			}
		}
		return spread(spread(declaring, importers), imports)
	})
}

// spread gives each file that edges lead to the value of one that they lead from.
func spread(values map[string]string, edges map[string][]string) map[string]string {
	for queue := slices.Sorted(maps.Keys(values)); len(queue) > 0; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if values[next] == "" {
				values[next], queue = values[queue[0]], append(queue, next)
			}
		}
	}
	return values
}

type endingsKey struct{}

// byEnding returns the listing's files by their base names, and its CUE files by those of their folders too.
func byEnding(r *unit.Revision) map[string][]string {
	return unit.Memo(r, endingsKey{}, func() map[string][]string {
		files := map[string][]string{}
		for _, found := range r.Listing {
			files[path.Base(found.Name)] = append(files[path.Base(found.Name)], found.Name)
			if path.Ext(found.Name) == ".cue" {
				files[path.Base(path.Dir(found.Name))] = append(files[path.Base(path.Dir(found.Name))], found.Name)
			}
		}
		return files
	})
}

// importsOf returns the files that a program names in quotes. Search paths are not known, so a name that
// is no file beside it stands for all that end alike.
func importsOf(r *unit.Revision, name string) []string {
	var imports []string
	for _, found := range quoted().FindAllSubmatch(r.File(name).Text(), -1) {
		target := string(found[1])
		if beside := path.Join(path.Dir(name), target); r.IsFile(beside) {
			imports = append(imports, beside)
			continue
		}
		for _, file := range byEnding(r)[path.Base(target)] {
			isPackage := path.Ext(name) == ".cue" && strings.Contains(target, "/") && path.Ext(file) == ".cue"
			if isPackage || path.Ext(target) != "" && strings.HasSuffix("/"+file, "/"+target) {
				imports = append(imports, file)
			}
		}
	}
	return append(imports, packageMates(r, name)...)
}

// packageMates returns the files that CUE and KCL take with one without its naming them: those in its
// folder and above.
func packageMates(r *unit.Revision, name string) []string {
	var mates []string
	for dir := name; hasExtension(name, "cue k") && dir != "."; {
		dir = path.Dir(dir)
		mates = append(mates, r.Glob(path.Join(dir, "*"+path.Ext(name)))...)
	}
	return mates
}

func importedByProgram(r *unit.Revision, name string) suspicion {
	mayBeImported := programLanguages[path.Ext(name)] != "" || isTemplateFile(name) || isData(name)
	if !mayBeImported || programInputs(r)[name] == "" {
		return suspicion{}
	}
	return suspicion{"it is evaluated with " + r.Label(programInputs(r)[name]) + ", which declares GKE resources and is not run", renderYourself}
}

type projectKey string

// inProgramProject suspects the code and the settings of a Pulumi, CDKTF or cdk8s project with GKE resources.
func inProgramProject(r *unit.Revision, name string) suspicion {
	isSettings := strings.HasPrefix(path.Base(name), "Pulumi.")
	if !isCode(name) && !isData(name) || testFile().MatchString(name) || toolConfig().MatchString(name) {
		return suspicion{}
	}
	project := projectOver(r, name)
	if project == "" {
		return suspicion{}
	}
	declaring := unit.Memo(r, projectKey(project), func() []string {
		var names []string
		for _, found := range r.Files(project, r.Config.Excludes) {
			if (isCode(found.Name) || path.Base(found.Name) == "Pulumi.yaml") && declaresGKE(r, found.Name).reason != "" {
				names = append(names, found.Name)
			}
		}
		return names
	})
	// A project at the root shares it with all else that the repository holds.
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	for _, program := range declaring {
		isNear := path.Dir(name) == path.Dir(program) && isCode(name) || bytes.Contains(r.File(program).Text(), []byte(stem))
		if project != "." || isSettings || isNear {
			return suspicion{"it belongs to the same program as " + r.Label(program) + ", which declares GKE resources and is never run", reviewByHand}
		}
	}
	return suspicion{}
}

func projectOver(r *unit.Revision, name string) string {
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		isHere := func(base string) bool { return r.IsFile(path.Join(dir, base)) }
		if slices.ContainsFunc([]string{"Pulumi.yaml", "Pulumi.yml", "cdktf.json", "cdk8s.yaml"}, isHere) {
			return dir
		}
	}
	return ""
}

func chartValues(r *unit.Revision, name string) suspicion {
	if toolConfig().MatchString(name) && path.Base(name) != helm.ChartFile {
		return suspicion{}
	}
	if chart := helm.ValuesFor(r, name); chart != "" {
		return suspicion{"it looks like an input of the chart in " + r.Label(chart) + ", which makes GKE objects, but no known release reads it", helm.DeclareRemedy}
	}
	return suspicion{}
}
