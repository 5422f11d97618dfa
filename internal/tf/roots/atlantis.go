package roots

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

func isAtlantis(name string) bool {
	return path.Base(name) == "atlantis.yaml" || path.Base(name) == "atlantis.yml"
}

// atlantisFile is as much of atlantis.yaml as decides a root module's values.
type atlantisFile struct {
	Projects  []struct{ Name, Dir, Workspace, Workflow string }
	Workflows map[string]struct {
		Plan struct{ Steps []yaml.Node }
	}
}

// step is a step of a workflow that is written as a mapping.
type step struct {
	Plan *struct {
		ExtraArgs []string `yaml:"extra_args"`
	}
	Env *struct{ Name, Value, Command string }
	Run yaml.Node
}

// project is one run of Terraform that Atlantis makes.
type project struct {
	file, name, dir, workspace string
	// steps are nil where the workflow is the server's, which onServer says it may be.
	steps    []yaml.Node
	onServer bool
}

func (s *side) readAtlantis() {
	files := s.atlantises
	if len(files) == 0 && len(s.dirs) > 0 && s.IsFile("atlantis.yaml") {
		files = []string{"atlantis.yaml"}
	}
	for _, name := range files {
		var file atlantisFile
		text, err := s.loader.Store.Text(s.Tree, name)
		if err == nil {
			err = yaml.Unmarshal(text, &file)
		}
		if err != nil {
			if slices.ContainsFunc(s.dirs, func(dir string) bool { return s.reach(dir).suggestsGKE }) {
				reason := "it says which root modules are deployed, and cannot be read: " + strings.Join(strings.Fields(err.Error()), " ")
				s.Note(name, plan.Gap{Reason: reason, Remedy: "Fix the file.", Hides: true})
			}
			continue
		}
		s.addProjects(name, file)
	}
}

func (s *side) addProjects(name string, file atlantisFile) {
	for _, entry := range file.Projects {
		workflow, isDefined := file.Workflows[cmp.Or(entry.Workflow, "default")]
		glob := path.Join(path.Dir(name), entry.Dir)
		dirs := []string{glob}
		if strings.ContainsAny(glob, "*?[{") {
			dirs = slices.DeleteFunc(slices.Clone(s.dirs), func(dir string) bool { return !doublestar.MatchUnvalidated(glob, dir) })
		}
		for _, dir := range dirs {
			s.projects = append(s.projects, project{
				file: name, name: entry.Name, dir: dir, workspace: cmp.Or(entry.Workspace, "default"), steps: workflow.Plan.Steps, onServer: !isDefined,
			})
		}
	}
}

// inAtlantis returns the deployments that Atlantis makes of a folder.
func (s *side) inAtlantis(dir string) []*deployment {
	projects := slices.DeleteFunc(slices.Clone(s.projects), func(p project) bool { return p.dir != dir })
	var found []*deployment
	for _, p := range projects {
		values, complete := s.valuesOf(p)
		d := s.newDeployment(dir, p.workspace, values...)
		isTwin := func(other project) bool { return other.workspace == p.workspace && other.name != p.name }
		if slices.ContainsFunc(projects, isTwin) {
			d.variant = p.name
		}
		d.name, d.rank, d.foundBy = inWorkspace(dir, d.variant), unit.Sync, "a project in "+s.Comparison.Label(p.file)
		d.root.Workspace, d.inputs = p.workspace, append(d.inputs, p.file)
		d.root.Guessed = !complete || p.onServer && len(values) == 0
		for _, input := range d.inputs {
			s.claimed[input] = true
		}
		if !slices.ContainsFunc(found, func(other *deployment) bool { return other.variant == d.variant }) {
			found = append(found, d)
		}
	}
	return found
}

// valuesOf follows a project's steps. They are not complete if a variable file's name cannot be worked out.
func (s *side) valuesOf(p project) (values []module.Values, complete bool) {
	environment := map[string]string{
		"WORKSPACE": p.workspace, "PROJECT_NAME": p.name, "DIR": funcs.Absolute(p.dir), "REPO_REL_DIR": source.Relative(path.Dir(p.file), p.dir),
	}
	unknown := func(operation string) string {
		text, _ := value.String(value.Unknown(value.Text, operation))
		return text
	}
	expand := func(text string) string {
		return os.Expand(text, func(name string) string { return cmp.Or(environment[name], unknown(name)) })
	}
	var arguments []string
	variables := map[string]cty.Value{}
	plans := len(p.steps) == 0
	for _, node := range p.steps {
		var one step
		_ = node.Decode(&one) // a step that is only a name has no settings
		switch {
		case one.Plan != nil:
			plans, arguments = true, append(arguments, one.Plan.ExtraArgs...)
		case one.Env != nil && one.Env.Command != "":
			environment[one.Env.Name] = unknown(one.Env.Command)
		case one.Env != nil:
			environment[one.Env.Name] = one.Env.Value
		default:
			plans, arguments = plans || node.Value == "plan", append(arguments, s.planArguments(one.Run, environment)...)
		}
	}
	for name, text := range environment {
		variable, isVariable := strings.CutPrefix(name, "TF_VAR_")
		if isVariable {
			variables[variable] = cty.StringVal(text)
		}
	}
	arguments = append(strings.Fields(environment["TF_CLI_ARGS_plan"]), arguments...)
	for i, argument := range arguments {
		arguments[i] = expand(argument)
	}
	own := path.Join("env", p.workspace+".tfvars")
	if plans && s.IsFile(path.Join(p.dir, own)) {
		arguments = append(arguments, "-var-file="+own)
	}
	values, complete = module.FromArguments(arguments, func(file string) string {
		if path.IsAbs(file) {
			return source.Relative(value.Checkout, file)
		}
		return path.Join(p.dir, file)
	})
	if len(variables) > 0 {
		values = append(values, module.Values{Object: cty.ObjectVal(variables), AsText: true, FromEnvironment: true})
	}
	return values, complete
}

// planArguments returns the words of a run step's commands that make a plan.
func (s *side) planArguments(run yaml.Node, environment map[string]string) []string {
	var settings struct{ Command string }
	_ = run.Decode(&settings) // the short form is the command alone
	arguments := pipeline.ArgumentsOf(s.Tree, cmp.Or(settings.Command, run.Value), "plan", environment)
	for i, argument := range arguments {
		arguments[i] = inTerraformsTerms(argument)
	}
	return arguments
}
