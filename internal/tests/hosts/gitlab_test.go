package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/gkeplan/gkeplan/internal/report/github/githubtest"
	"github.com/gkeplan/gkeplan/internal/report/gitlab/gitlabtest"
)

type templateJob struct {
	Variables map[string]string
	Script    []string
	Artifacts struct{ Reports struct{ CodeQuality string } }
}

// readTemplate fills in the inputs as GitLab does for an include.
func readTemplate(with inputs) templateJob {
	header, body, _ := strings.Cut(string(must(os.ReadFile(project+"/templates/gkeplan.yml"))), "\n---\n")
	var declared struct {
		Spec struct {
			Inputs map[string]struct{ Default string }
		}
	}
	must(0, yaml.Unmarshal([]byte(header), &declared))
	for name, input := range declared.Spec.Inputs {
		value, isGiven := with[name]
		if !isGiven {
			value = input.Default
		}
		body = strings.ReplaceAll(body, "$[[ inputs."+name+" ]]", value)
	}
	var jobs map[string]templateJob
	must(0, yaml.Unmarshal([]byte(body), &jobs))
	return jobs["gkeplan"]
}

// pipeline is a checkout and GitLab's predefined variables for it.
type pipeline struct {
	server *gitlabtest.Server
	clone  repository
	env    []string
}

// startPipeline checks out a ref of a merge request from patch to main.
func startPipeline(t *testing.T, pull pullRequest, kind, ref, depth string) pipeline {
	head := pull.git("rev-parse", "patch")
	p := pipeline{server: gitlabtest.Start(t, gitlabtest.State{Head: head}), clone: checkout(t, pull.repository, ref, depth)}
	p.env = []string{
		"GITLAB_CI=true", "GITLAB_TOKEN=" + gitlabtest.Token, "CI_JOB_TOKEN=job-token", "CI_API_V4_URL=" + p.server.APIURL,
		"CI_COMMIT_SHA=" + pull.git("rev-parse", ref), "CI_JOB_URL=https://gitlab.example.com/acme/platform/-/jobs/42",
		"CI_MERGE_REQUEST_IID=" + gitlabtest.MergeRequest, "CI_MERGE_REQUEST_PROJECT_ID=" + gitlabtest.Project,
		"CI_MERGE_REQUEST_PROJECT_URL=https://gitlab.example.com/acme/platform", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
		"CI_MERGE_REQUEST_EVENT_TYPE=" + kind, "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + pull.staleBase,
	}
	if kind != "detached" {
		p.env = append(p.env, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="+head, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+pull.git("rev-parse", "main"))
	}
	return p
}

// run runs the template's job.
func (p pipeline) run(t *testing.T, with inputs, env ...string) result {
	job := readTemplate(with)
	own := []string{anotherOwner}
	for name, value := range job.Variables {
		own = append(own, name+"="+strings.ReplaceAll(value, "$CI_PROJECT_DIR", string(p.clone)))
	}
	own = append(own, "GKEPLAN_CACHE="+t.TempDir())
	done := execute(string(p.clone), slices.Concat(p.env, own, env), "sh", "-ec", strings.Join(job.Script, "\n"))
	wantText(t, done.output, "!"+gitlabtest.Token)
	return done
}

func (p pipeline) onlyNote(t *testing.T) string {
	t.Helper()
	notes := p.server.Notes()
	if len(notes) != 1 {
		t.Fatalf("want one note, got %+v", notes)
	}
	return notes[0].Body
}

func (p pipeline) codeQuality() string {
	return string(must(os.ReadFile(filepath.Join(string(p.clone), readTemplate(nil).Artifacts.Reports.CodeQuality))))
}

func TestEachKindOfPipelineShowsItsOwnChange(t *testing.T) {
	pull := openPullRequest(t, githubtest.State{})
	pull.push(t, "gke/apps.yaml", pool("apps", 4))
	pull.git("checkout", "-b", "train", "main")
	pull.commit("gke/ahead.yaml", pool("ahead", 1))
	pull.git("merge", "--no-ff", "--no-edit", "patch")
	for kind, ref := range map[string]string{"detached": "patch", "merged_result": "merge", "merge_train": "train"} {
		p := startPipeline(t, pull, kind, ref, "0")
		p.run(t, nil).want(t, 0, "apps:setSize", "Posted the comment. https://gitlab.example.com/acme/platform/-/merge_requests/7#note_1")
		p.run(t, nil).want(t, 0, "up to date")
		wantText(t, p.onlyNote(t), "apps:setSize", "!batch", "!ahead", "`+$", "/-/jobs/42", "/-/blob/"+pull.git("rev-parse", ref)+"/gke/apps.yaml")
		startPipeline(t, pull, kind, ref, "1").run(t, nil).want(t, 2, "GIT_DEPTH: 0")
	}
}

func TestAPipelineThatCannotComment(t *testing.T) {
	pull := openPullRequest(t, githubtest.State{})
	pull.push(t, "gke/apps.yaml", pool("apps", 2)+misspelt)
	p := startPipeline(t, pull, "detached", "patch", "0")
	const fork = "CI_MERGE_REQUEST_SOURCE_PROJECT_ID=4"
	p.run(t, nil, "GITLAB_TOKEN=").want(t, 1, "nodeConfg", "api scope")
	p.run(t, nil, "GITLAB_TOKEN=job-token").want(t, 1, "nodeConfg", "the job's own")
	p.run(t, inputs{"args": "--fail-on never"}, "GITLAB_TOKEN=", fork).want(t, 0, "nodeConfg", "fork")
	if requests := p.server.Requests(); len(requests) > 0 {
		t.Errorf("without a token it sent %v", requests)
	}
	p.run(t, nil, "GITLAB_TOKEN=the-forks-own", fork).want(t, 1, "nodeConfg", "no comment was posted")
	p.run(t, nil, "GITLAB_TOKEN=revoked").want(t, 2, "nodeConfg", "has expired")
	wantText(t, p.codeQuality(), `"fingerprint"`, `"gke/apps.yaml"`)

	p.run(t, nil, "CI_MERGE_REQUEST_IID=").want(t, 0)
	wantText(t, p.codeQuality(), "[]")
	execute(string(p.clone), []string{"GITLAB_CI=true"}, binary, "comment").want(t, 2, "merge_request_event")
	p.clone.git("checkout", "origin/main")
	p.run(t, nil).want(t, 2, "does not contain the pipeline's commit")
}

func TestALabelAllowsADeletionOnGitLab(t *testing.T) {
	pull := openPullRequest(t, githubtest.State{})
	pull.git("rm", "gke/apps.yaml")
	pull.push(t, "README.md", "words")
	p := startPipeline(t, pull, "merged_result", "merge", "0")
	with := inputs{"args": "--allow-delete-label gke-delete"}
	label := func(action string) {
		p.server.Change(func(state *gitlabtest.State) {
			state.Labellings = append(state.Labellings, gitlabtest.Labelling{Action: action, Label: "gke-delete", User: "reviewer", At: time.Now()})
		})
	}
	label("add") // before the comment showed anything
	p.run(t, with).want(t, 1)
	wantText(t, p.onlyNote(t), "retry the job")
	label("remove")
	label("add")
	p.run(t, with).want(t, 0)
	wantText(t, p.onlyNote(t), "`reviewer` allowed")
	label("remove")
	p.run(t, with).want(t, 1)
}

func TestAForkPlansTheParentsModules(t *testing.T) {
	pull := openPullRequest(t, githubtest.State{})
	pull.write("modules/gke/main.tf", remoteCluster)
	pull.push(t, "infra/main.tf", fmt.Sprintf(moduleCall, "git::https://gitlab.example.com/acme/platform.git//modules/gke"))
	p := startPipeline(t, pull, "detached", "patch", "0")
	p.clone.git("remote", "add", "origin", "https://gitlab.example.com/contributor/platform.git")
	p.run(t, inputs{"fetch": "false", "args": "--require-complete"}).want(t, 0, "module.gke")
}
