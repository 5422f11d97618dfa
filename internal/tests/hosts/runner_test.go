package hosts

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/gkeplan/gkeplan/internal/report/github/githubtest"
)

// This file stands in for the Actions runner and actions/checkout.

type (
	inputs = map[string]string
	object = map[string]any
)

type action struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type step struct {
	ID, Name, If, Uses, Run string
	Dir                     string `yaml:"working-directory"`
	With, Env               map[string]string
}

func readAction() (a action) {
	err := yaml.Unmarshal(must(os.ReadFile(filepath.Join(project, "action.yml"))), &a)
	return must(a, err)
}

func (a action) step(name string) step {
	return a.Runs.Steps[slices.IndexFunc(a.Runs.Steps, func(s step) bool { return s.Name == name })]
}

// contexts holds what expressions can name, such as inputs.base.
type contexts map[string]string

// expand replaces the expressions that name a value.
func (c contexts) expand(text string) string {
	expression := regexp.MustCompile(`\$\{\{ ([\w.-]+) \}\}`)
	return expression.ReplaceAllStringFunc(text, func(found string) string { return c[expression.FindStringSubmatch(found)[1]] })
}

// holds evaluates comparisons with a string, joined by &&.
func (c contexts) holds(condition string) bool {
	for _, parts := range regexp.MustCompile(`([\w.-]+) ([=!])= '([^']*)'`).FindAllStringSubmatch(condition, -1) {
		if (c[parts[1]] == parts[3]) != (parts[2] == "=") {
			return false
		}
	}
	return true
}

func (s step) run(workspace string, known contexts, env ...string) result {
	for name, value := range s.Env {
		env = append(env, name+"="+known.expand(value))
	}
	dir := filepath.Join(workspace, known.expand(s.Dir))
	return execute(dir, append(env, "GITHUB_ACTION_PATH="+project), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
}

// job is a checkout and the event that it is for.
type job struct {
	server    *githubtest.Server
	workspace repository
	event     string
	payload   object
}

type jobResult struct {
	result
	summary string
	outputs map[string]string
}

// runner is the machine that a job runs on.
type runner struct {
	// ref is that of the action, and serverURL where its releases are.
	ref, serverURL, toolCache string
	// publicURL stands in for github.com, where that is another server.
	publicURL string
	env       []string
	// mayFetch keeps the default of the fetch input, for a test whose sources are all on loopback.
	mayFetch bool
}

// run is for an action that has no release, and was built by an earlier run.
func (j job) run(t testing.TB, with inputs) jobResult {
	return j.runOn(t, runner{serverURL: "https://github.example.com"}, with)
}

// runOn runs the action's steps. Of those that use another action it knows only the one that restores the binary.
func (j job) runOn(t testing.TB, machine runner, with inputs) jobResult {
	a, temp := readAction(), t.TempDir()
	known := contexts{"github.token": githubtest.Token, "github.action_ref": machine.ref, "github.action_repository": actionRepository}
	for name, input := range a.Inputs {
		known["inputs."+name] = cmp.Or(with[name], known.expand(input.Default))
	}
	if !machine.mayFetch {
		known["inputs.fetch"] = cmp.Or(with["fetch"], "false")
	}
	file := func(name string, content []byte) string {
		path := filepath.Join(temp, name)
		return must(path, os.WriteFile(path, content, 0o644))
	}
	summary := file("summary", nil)
	env := append([]string{
		"RUNNER_TEMP=" + temp, "RUNNER_TOOL_CACHE=" + machine.toolCache, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GITHUB_EVENT_NAME=" + j.event, "GITHUB_EVENT_PATH=" + file("event.json", must(json.Marshal(j.payload))),
		"GITHUB_REPOSITORY=" + githubtest.Repository, "GITHUB_API_URL=" + j.server.APIURL, "GITHUB_WORKSPACE=" + string(j.workspace),
		"GITHUB_SERVER_URL=" + machine.serverURL, "GKEPLAN_PUBLIC_SERVER=" + cmp.Or(machine.publicURL, machine.serverURL),
		"GITHUB_RUN_ID=42", "GITHUB_STEP_SUMMARY=" + summary,
	}, machine.env...)

	var all result
	for _, s := range a.Runs.Steps {
		if all.code != 0 || !known.holds(s.If) {
			continue
		}
		if s.ID == "built" {
			must(0, os.Symlink(filepath.Dir(binary), filepath.Join(temp, "gkeplan-bin")))
			known["steps.built.outputs.cache-hit"] = "true"
			continue
		}
		output := file("output", nil)
		done := s.run(string(j.workspace), known, append(env, "GITHUB_OUTPUT="+output)...)
		all = result{all.output + done.output, done.code}
		for name, value := range readOutputs(output) {
			known["steps."+s.ID+".outputs."+name] = value
		}
	}
	wantText(t, all.output, "!"+githubtest.Token)
	outputs := map[string]string{}
	for name, declared := range a.Outputs {
		outputs[name] = known.expand(declared.Value)
	}
	return jobResult{all, string(must(os.ReadFile(summary))), outputs}
}

func readOutputs(file string) map[string]string {
	outputs := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(file)))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		outputs[name] = value
	}
	return outputs
}

// checkout fetches a ref to the given depth, where "0" is all history of all branches.
func checkout(t testing.TB, origin repository, ref, depth string) repository {
	clone := newRepository(t)
	extent := "--depth=" + depth
	if depth == "0" {
		extent = "+refs/heads/*:refs/remotes/origin/*"
	}
	clone.git("fetch", "file://"+string(origin), ref+":refs/checked-out", extent)
	clone.git("checkout", "--detach", "refs/checked-out")
	return clone
}

// pullRequest is a branch of a repository whose main has moved on since the event's base.
type pullRequest struct {
	repository
	server    *githubtest.Server
	staleBase string
}

func openPullRequest(t testing.TB, state githubtest.State) pullRequest {
	origin := platform(t)
	staleBase := origin.git("rev-parse", "HEAD")
	origin.commit("gke/batch.yaml", pool("batch", 9))
	origin.git("checkout", "-b", "patch", staleBase)
	return pullRequest{origin, githubtest.Start(t, state), staleBase}
}

// push commits a file, makes the test merge as GitHub does, and returns the job that starts.
func (p pullRequest) push(t testing.TB, name, content string) job {
	head := p.commit(name, content)
	p.git("checkout", "-B", "merge", "main")
	p.git("merge", "--no-ff", "--no-edit", "patch")
	p.git("checkout", "patch")
	p.server.Change(func(state *githubtest.State) { state.Head = head })
	return job{p.server, checkout(t, p.repository, "merge", "2"), "pull_request", object{"pull_request": object{
		"number": githubtest.PullRequest, "head": object{"sha": head, "ref": "patch"}, "base": object{"sha": p.staleBase, "ref": "main"}}}}
}

// onlyComment returns the body of the one comment that the token has written.
func onlyComment(t testing.TB, server *githubtest.Server) string {
	t.Helper()
	own := slices.DeleteFunc(server.State().Comments, func(c githubtest.Comment) bool { return c.Author != githubtest.Bot })
	if len(own) != 1 {
		t.Fatalf("want one comment, got %+v", own)
	}
	return own[0].Body
}
