package pipeline

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// WorkflowsDir is where GitHub looks for workflows.
const WorkflowsDir = ".github/workflows"

// Uses is the first word of the command that stands for an action or a workflow of another repository. Its name
// and its inputs, as key=value, follow.
const Uses = "uses:"

func isWorkflow(_ *reader, name string) bool {
	return strings.Contains(name, WorkflowsDir) && krm.IsManifest(name) && strings.HasSuffix("/"+path.Dir(name), "/"+WorkflowsDir)
}

// workflow is one run of a workflow file.
type workflow struct {
	*reader
	node
	// root is the folder that holds .github.
	root string
	// callers are the workflow files that led here.
	callers []string
	inputs  jsontree.Object
}

func readWorkflow(r *reader, name string) {
	w := workflow{reader: r, node: r.document(name), root: path.Dir(path.Dir(path.Dir(name)))}
	if w.value == nil {
		r.start(name, w.root).runLines(string(r.text(name)))
		return
	}
	// Each choice that a person can make when they start the workflow is a run.
	inputs := w.triggers().get("workflow_dispatch", "inputs")
	choices := jsontree.Object{}
	for _, key := range inputs.keys() {
		choices[key] = inputs.get(key, "options").or(node{value: overridable(inputs.get(key, "default").text(), key)}).value
	}
	for _, chosen := range orUnknown(product(node{value: choices}, inputs.keys())) {
		w.inputs = chosen
		w.run()
	}
}

// orUnknown gives a matrix that cannot be worked out one leg, in which every value is unknown.
func orUnknown(legs []jsontree.Object) []jsontree.Object {
	if len(legs) == 0 {
		return []jsontree.Object{nil}
	}
	return legs
}

func (w workflow) triggers() node { return w.get("on") }

func (w workflow) run() {
	jobs := w.get("jobs")
	for _, id := range jobs.keys() {
		for _, leg := range orUnknown(legsOf(jobs.get(id, "strategy", "matrix"))) {
			if w.spend() {
				w.runJob(jobs.get(id), leg)
			}
		}
	}
}

func (w workflow) runJob(job node, leg jsontree.Object) {
	s := w.start(w.file, w.root)
	s.job.files = append(s.job.files, w.callers...)
	s.export("GITHUB_WORKSPACE", path.Join(workspace, w.root), Place{})
	s.export("GITHUB_ENV", environmentFile, Place{})
	run := &githubJob{workflow: w, job: job, leg: leg, shell: s}
	run.setEnvironment(s, w.get("env"))
	run.setEnvironment(s, job.get("env"))
	if job.get("uses").value != nil {
		run.callWorkflow()
		return
	}
	run.dir = job.get("defaults", "run", "working-directory").or(w.get("defaults", "run", "working-directory"))
	run.runSteps(job.get("steps"))
}

// legsOf applies a matrix's exclude and include as GitHub does.
func legsOf(matrix node) []jsontree.Object {
	keys := slices.DeleteFunc(matrix.keys(), func(key string) bool { return key == "include" || key == "exclude" })
	var legs []jsontree.Object
	if len(keys) > 0 {
		legs = product(matrix, keys)
	}
	agrees := func(leg jsontree.Object, entry node) bool {
		return !slices.ContainsFunc(entry.keys(), func(key string) bool {
			return slices.Contains(keys, key) && !jsontree.Equal(leg[key], entry.get(key).value)
		})
	}
	for _, entry := range matrix.get("exclude").items() {
		legs = slices.DeleteFunc(legs, func(leg jsontree.Object) bool { return agrees(leg, entry) })
	}
	original := len(legs)
	for _, entry := range matrix.get("include").items() {
		added, isMerged := jsontree.Child(entry.value, ""), false
		for _, leg := range legs[:original] {
			if agrees(leg, entry) {
				maps.Copy(leg, added)
				isMerged = true
			}
		}
		if !isMerged {
			legs = append(legs, added)
		}
	}
	return legs
}

// githubJob is one leg of one job.
type githubJob struct {
	workflow workflow
	job, dir node
	leg      jsontree.Object
	// shell holds the variables that every step starts with.
	shell *shell
}

// environmentFile stands for the file in which a step sets variables for the later ones.
const environmentFile = "/github/env"

func (j *githubJob) setEnvironment(s *shell, env node) {
	for _, name := range env.keys() {
		s.export(name, j.evaluate(s, env.get(name).text()), env.get(name).place())
	}
}

func (j *githubJob) runSteps(steps node) {
	for _, step := range steps.items() {
		s, first := j.shell.process(), len(j.shell.job.commands)
		j.setEnvironment(s, step.get("env"))
		if uses := step.get("uses"); uses.value != nil {
			j.callAction(s, uses, j.inputsOf(s, step))
			continue
		}
		if dir := step.get("working-directory").or(j.dir); dir.value != nil {
			s.enter(j.evaluate(s, dir.text()))
		}
		s.run(j.evaluate(s, step.get("run").text()), step.get("run").place())
		for _, command := range s.job.commands[first:] {
			j.keepVariable(command)
		}
	}
}

// keepVariable follows echo NAME=value >> $GITHUB_ENV. Any other way to write there leaves later steps in doubt.
func (j *githubJob) keepVariable(command *Command) {
	if !slices.Contains(command.Outputs, environmentFile) {
		return
	}
	name, value, isPair := strings.Cut(strings.Join(command.Words[1:], " "), "=")
	if command.Words[0] != "echo" || !isPair {
		j.shell.conditions = unknown(slices.Concat([]string{j.shell.conditions}, command.Words, command.Input)...)
		return
	}
	if command.Conditions != j.shell.conditions {
		value = overridable(value, command.Conditions, j.shell.variables[name].Value)
	}
	j.shell.export(name, value, command.Place)
}

func (j *githubJob) inputsOf(s *shell, caller node) jsontree.Object {
	inputs := jsontree.Object{}
	for _, key := range caller.get("with").keys() {
		inputs[key] = j.evaluate(s, caller.get("with", key).text())
	}
	return inputs
}

func withDefaults(given jsontree.Object, declared node) jsontree.Object {
	inputs := jsontree.Object{}
	for _, key := range declared.keys() {
		inputs[key] = declared.get(key, "default").text()
	}
	maps.Copy(inputs, given)
	return inputs
}

func (j *githubJob) callWorkflow() {
	uses, inputs := j.job.get("uses"), j.inputsOf(j.shell, j.job)
	name := path.Join(j.workflow.root, uses.text())
	if !strings.HasPrefix(uses.text(), "./") || slices.Contains(j.workflow.callers, name) {
		recordUse(j.shell, uses, inputs)
		return
	}
	called := j.workflow
	called.node, called.callers = called.document(name), append(slices.Clone(called.callers), called.file)
	called.inputs = withDefaults(inputs, called.triggers().get("workflow_call", "inputs"))
	called.called[name] = len(called.triggers().keys()) <= 1 // another trigger starts it by itself too
	called.run()
}

func (j *githubJob) callAction(s *shell, uses node, inputs jsontree.Object) {
	dir := path.Join(j.workflow.root, uses.text())
	action := s.reader.document(path.Join(dir, "action.yml")).or(s.reader.document(path.Join(dir, "action.yaml")))
	if action.get("runs", "steps").value == nil || s.depth > maxDepth {
		recordUse(s, uses, inputs)
		return
	}
	s.note(action.file)
	s.export("GITHUB_ACTION_PATH", path.Join(workspace, dir), Place{})
	inner := &githubJob{workflow: j.workflow, job: action.get("runs"), leg: j.leg, shell: s}
	inner.workflow.inputs = withDefaults(inputs, action.get("inputs"))
	inner.runSteps(action.get("runs", "steps"))
}

func recordUse(s *shell, uses node, inputs jsontree.Object) {
	name, _, _ := strings.Cut(uses.text(), "@")
	words := []string{Uses, name}
	for _, key := range jsontree.Keys(inputs) {
		words = append(words, key+"="+textOf(inputs[key]))
	}
	s.call(words, uses.place())
}

var (
	expression = lazyregexp.New(`(?s)\$\{\{(.*?)\}\}`)
	reference  = lazyregexp.New(`\b(?:github\.event\.)?(matrix|env|inputs|steps|needs|github)\.([\w.-]+)`)
)

// evaluate fills in ${{ }}. An expression that is more than one reference is unknown.
func (j *githubJob) evaluate(s *shell, text string) string {
	return expression().ReplaceAllStringFunc(text, func(whole string) string {
		written := strings.Join(strings.Fields(whole[3:len(whole)-2]), "")
		from := []string{written}
		for _, found := range reference().FindAllStringSubmatch(written, -1) {
			value := j.lookUp(s, found[1], found[2])
			if found[0] == written {
				return value
			}
			from = append(from, value)
		}
		return unknown(from...)
	})
}

func (j *githubJob) lookUp(s *shell, context, field string) string {
	id, _, _ := strings.Cut(field, ".")
	switch {
	case context == "env":
		return s.Get(field).String()
	case context == "matrix" && j.leg != nil && s.depth <= maxDepth:
		return j.evaluate(s.subshell(), textOf(jsontree.Get(j.leg, field)))
	case context == "matrix":
		return unknown(field, j.job.get("strategy", "matrix").text())
	case context == "inputs" && j.workflow.inputs[field] != nil:
		return textOf(j.workflow.inputs[field])
	case context == "github" && (field == "workspace" || field == "action_path"):
		return s.Get("GITHUB_" + strings.ToUpper(field)).String()
	case context == "steps":
		return unknown(field, workOf(j.job, id))
	case context == "needs":
		return unknown(strings.TrimPrefix(field, id), workOf(j.workflow.get("jobs", id), ""))
	}
	return unknown(context, field)
}

// workOf stands for what a job's steps do, or the one with an ID, whatever they are called.
func workOf(job node, id string) string {
	var work []string
	for _, step := range job.get("steps").items() {
		if id == "" || step.get("id").text() == id {
			work = append(work, step.get("run").text(), step.get("with").text(), step.get("env").text())
		}
	}
	return unknown(work...)
}
