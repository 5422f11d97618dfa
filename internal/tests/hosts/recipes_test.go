package hosts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/gke/live/gketest"
	"github.com/gkeplan/gkeplan/internal/report/github/githubtest"
)

// The recipes are read from their page, so that what is tested is what people copy.

// recipe decodes the first YAML block under a heading of docs/recipes.md.
func recipe[T any](t *testing.T, heading string) (decoded T) {
	t.Helper()
	_, section, _ := strings.Cut(string(must(os.ReadFile(project+"/docs/recipes.md"))), "\n## "+heading+"\n")
	_, block, found := strings.Cut(section, "```yaml\n")
	block, _, _ = strings.Cut(block, "```")
	if err := yaml.Unmarshal([]byte(block), &decoded); err != nil || !found {
		t.Fatalf("there is no recipe under %s: %v", heading, err)
	}
	return decoded
}

type workflow struct {
	Jobs map[string]struct{ Steps []step }
}

func (s step) inputs(known contexts) inputs {
	with := inputs{}
	for name, value := range s.With {
		with[name] = known.expand(value)
	}
	return with
}

func TestRecipeForAMatrix(t *testing.T) {
	lookPath(t, "jq")
	jobs := recipe[workflow](t, "A matrix of units").Jobs
	origin := newRepository(t)
	for _, name := range []string{"dev", "old", "prod"} {
		origin.write("envs/"+name+"/kustomization.yaml", "namespace: acme-"+name+"\nresources: [cluster.yaml, apps.yaml]\n")
		origin.write("envs/"+name+"/cluster.yaml", cluster)
		origin.commit("envs/"+name+"/apps.yaml", pool("apps", 2))
	}
	pull := pullRequest{origin, githubtest.Start(t, githubtest.State{}), origin.git("rev-parse", "HEAD")}
	origin.git("checkout", "-b", "patch")
	origin.git("rm", "-r", "envs/old")
	job := pull.push(t, "envs/prod/apps.yaml", pool("apps", 4))

	whole := job.run(t, jobs["whole"].Steps[1].inputs(nil))
	whole.want(t, 1, "DeleteCluster")
	output := filepath.Join(t.TempDir(), "output")
	jobs["whole"].Steps[2].run(string(job.workspace), contexts{"steps.plan.outputs.binary": whole.outputs["binary"]},
		"RUNNER_TEMP="+t.TempDir(), "GITHUB_OUTPUT="+output).want(t, 0)
	var dirs []string
	must(0, json.Unmarshal([]byte(readOutputs(output)["dirs"]), &dirs))
	for _, dir := range dirs {
		job.run(t, jobs["unit"].Steps[1].inputs(contexts{"matrix.dir": dir})).want(t, 0)
	}
	comments := pull.server.State().Comments
	if len(dirs) != 3 || len(comments) != 2 {
		t.Fatalf("the jobs for %v posted %+v", dirs, comments)
	}
	wantText(t, comments[0].Body, "DeleteCluster", "!setSize")
	wantText(t, comments[1].Body, "setSize", "!DeleteCluster")
}

func TestRecipeForDrift(t *testing.T) {
	steps := recipe[workflow](t, "Nightly drift").Jobs["drift"].Steps
	r, gke, _ := liveRepository(t)
	// The action has no input for a test server, so a wrapper adds the flag.
	wrapper := filepath.Join(t.TempDir(), "gkeplan")
	must(0, os.WriteFile(wrapper, []byte("#!/bin/sh\nexec gkeplan \"$@\" --live-endpoint "+gke.URL+"\n"), 0o755))
	with := steps[2].inputs(nil)
	with["binary"] = wrapper
	nightFails := func() bool {
		done := job{githubtest.Start(t, githubtest.State{}), r, "schedule", nil}.runOn(t, runner{env: []string{live.TokenVariable + "=" + gketest.Token}}, with)
		done.want(t, 0)
		known := contexts{"steps.plan.outputs.has-changes": done.outputs["has-changes"]}
		return known.holds(steps[3].If) && steps[3].run(string(r), known).code != 0
	}
	if !nightFails() {
		t.Error("drift passes")
	}
	r.commit("gke/all.yaml", string(must(os.ReadFile(project+"/testdata/live/manifests.yaml"))))
	if nightFails() {
		t.Error("the run fails without drift")
	}
}

func TestRecipeForAtlantis(t *testing.T) {
	config := recipe[struct {
		Workflows map[string]struct{ Plan struct{ Steps []any } }
	}](t, "Atlantis")
	steps := config.Workflows["gke"].Plan.Steps
	command := steps[len(steps)-1].(object)["run"].(string)
	r := newRepository(t)
	r.commit("main.tf", "")
	r.write("default.json", `{"format_version": "1.2", "planned_values": {}, "resource_changes": [{
		"address": "google_container_node_pool.apps", "mode": "managed", "type": "google_container_node_pool", "name": "apps",
		"change": {"actions": ["delete"], "after": null,
			"before": {"project": "acme-prod", "location": "europe-west1", "cluster": "main", "name": "apps", "node_count": 1}}}]}`)
	execute(string(r), []string{"SHOWFILE=" + filepath.Join(string(r), "default.json")}, "sh", "-c", command).want(t, 1, "DeleteNodePool")
}

func TestRecipeForCloudBuild(t *testing.T) {
	config := recipe[struct {
		Steps []struct {
			Script    string
			Env, Args []string
		}
	}](t, "Cloud Build")
	pull := openPullRequest(t, githubtest.State{})
	pull.push(t, "gke/apps.yaml", pool("apps", 4))
	clone := checkout(t, pull.repository, "patch", "1")
	clone.git("remote", "add", "origin", "file://"+string(pull.repository))
	substituted := func(words []string) []string {
		text := strings.NewReplacer("$_BASE_BRANCH", "main", "/workspace", string(clone)).Replace(strings.Join(words, "\n"))
		return strings.Split(text, "\n")
	}
	fetch, plan := config.Steps[0], config.Steps[1]
	execute(string(clone), substituted(fetch.Env), "sh", "-ec", fetch.Script).want(t, 0)
	execute(string(clone), append(substituted(plan.Env), anotherOwner), binary, substituted(plan.Args)...).want(t, 0, "apps:setSize", "!batch")
}
