package roots

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/pipeline"
)

// run is a pipeline's terraform plan or terraform apply.
type run struct {
	*pipeline.Call
	dir, workspace string
	// settings are the -var and TF_VAR_ values and the variable files, the weakest first.
	settings []setting
	// earlier are the commands that chose its backend and workspace.
	earlier []*pipeline.Call
	// isGuessed means that a variable file was found by a name that is partly unknown.
	isGuessed bool
}

// setting is a variable file, or one variable's value.
type setting struct {
	file, name, text string
	at               pipeline.Place
	fromEnvironment  bool
}

func (r *run) applies() bool { return r.MayChange() }

func (r *run) files() (files []string) {
	for _, each := range r.settings {
		if each.file != "" {
			files = append(files, each.file)
		}
	}
	return files
}

// readPipelines finds the runs of Terraform whose folder is known.
func (s *side) readPipelines() {
	s.runs = map[string][]*run{}
	if len(s.dirs) == 0 {
		return
	}
	for _, call := range s.Pipelines().Calls(pipeline.Terraform) {
		verb, dir := call.Operand(0), call.Dir()
		if _, hasSource := slices.BinarySearch(s.dirs, dir); !hasSource || verb != "plan" && verb != "apply" || call.Values("destroy") != nil {
			continue
		}
		// A saved plan holds the values of the command that made it.
		if verb == "apply" && call.Operand(1) != "" && pipeline.IsKnown(call.Operand(1)) {
			call.Followed = true
			continue
		}
		s.runs[dir] = append(s.runs[dir], s.withEachFile(s.newRun(call, dir))...)
	}
}

func (s *side) newRun(call *pipeline.Call, dir string) *run {
	environment := call.Environment()
	r := &run{Call: call, dir: dir}
	for _, earlier := range call.Before() {
		choosesWorkspace := earlier.Operand(0) == "workspace" && earlier.Operand(2) != ""
		if earlier.Dir() == dir && (choosesWorkspace || earlier.Operand(0) == "init") {
			r.earlier = append(r.earlier, earlier)
		}
		if earlier.Dir() == dir && choosesWorkspace {
			r.workspace = earlier.Operand(2)
		}
	}
	r.workspace = cmp.Or(environment["TF_WORKSPACE"].Value, r.workspace)
	for _, name := range slices.Sorted(maps.Keys(s.folder(dir).variables)) {
		if given, isSet := environment["TF_VAR_"+name]; isSet {
			r.settings = append(r.settings, setting{name: name, text: given.Value, at: given.Place, fromEnvironment: true})
		}
	}
	r.Call = call.WithArguments(environment["TF_CLI_ARGS"].Value + " " + environment["TF_CLI_ARGS_"+call.Operand(0)].Value)
	for _, flag := range r.Flags {
		name, text, _ := strings.Cut(flag.Value, "=")
		switch flag.Name {
		case "var":
			r.settings = append(r.settings, setting{name: name, text: text, at: call.Place})
		case "var-file":
			r.settings = append(r.settings, setting{file: pipeline.Join(dir, flag.Value)})
		}
	}
	return r
}

// withEachFile returns the run once for each variable file that a name such as env/$STAGE.tfvars may stand for.
// A run with a file that is not in the repository is not followed.
func (s *side) withEachFile(r *run) (runs []*run) {
	open := slices.IndexFunc(r.files(), func(file string) bool { return !s.IsFile(file) })
	if open < 0 {
		return []*run{r}
	}
	written := r.files()[open]
	if path.Ext(written) == "" {
		return nil
	}
	for _, file := range s.varFiles {
		bind, fits := pipeline.Bind(written, file)
		if !fits || slices.Contains(r.files(), file) || s.taken(file, r.dir) == 0 || isShared(file) {
			continue
		}
		bound := *r
		bound.workspace, bound.settings, bound.isGuessed = bind(r.workspace), slices.Clone(r.settings), true
		for i, each := range r.settings {
			bound.settings[i].file, bound.settings[i].text = bind(each.file), bind(each.text)
			if each.file == written {
				bound.settings[i].file = file
			}
		}
		runs = append(runs, s.withEachFile(&bound)...)
	}
	return runs
}

// follow says that a unit plans any edit to the run's commands.
func (r *run) follow() {
	r.Followed = true
	for _, call := range r.earlier {
		call.Followed = call.Followed || len(r.settings) > 0 || call.Operand(0) == "workspace"
	}
}
