package hosts

import (
	"os"
	"path/filepath"
	"testing"
)

// preCommit returns a way to run pre-commit, and a repository that holds the project's hooks.
func preCommit(t *testing.T) (run func(r repository, program string, args ...string) result, hooks repository) {
	lookPath(t, "pre-commit")
	hooks = newRepository(t)
	hooks.commit(".pre-commit-hooks.yaml", string(must(os.ReadFile(filepath.Join(project, ".pre-commit-hooks.yaml")))))
	env := []string{"PRE_COMMIT_HOME=" + t.TempDir()}
	return func(r repository, program string, args ...string) result {
		return execute(string(r), env, program, args...)
	}, hooks
}

func TestTryRepo(t *testing.T) {
	run, hooks := preCommit(t)
	r := platform(t)
	try := func(args ...string) result {
		return run(r, "pre-commit", append([]string{"try-repo", string(hooks), "gkeplan-system"}, args...)...)
	}
	r.write("gke/apps.yaml", pool("apps", 4))
	r.git("add", "--all")
	r.write("gke/apps.yaml", pool("apps", 5)+misspelt)
	r.write("gke/untracked.yaml", pool("untracked", 1)+misspelt)
	try().want(t, 0, `{"nodeCount":4}`, "!nodeConfg")

	r.commit("README.md", "words")
	r.commit("README.md", "more words")
	try("--all-files").want(t, 1, "GKE lint", "nodeConfg")
	try("--from-ref", "HEAD~2", "--to-ref", "HEAD").want(t, 1, "GKE plan", "nodeConfg")
	try("--from-ref", "HEAD~1", "--to-ref", "HEAD").want(t, 0, "!GKE")
}

func TestInstalledHook(t *testing.T) {
	run, hooks := preCommit(t)
	r := newRepository(t)
	r.write(".pre-commit-config.yaml", "repos:\n- repo: "+string(hooks)+"\n  rev: "+hooks.git("rev-parse", "HEAD")+"\n  hooks: [{id: gkeplan-system}]\n")
	run(r, "pre-commit", "install").want(t, 0)
	commit := func(args ...string) result {
		return run(r, "git", append([]string{"commit", "--message", "Edit"}, args...)...)
	}

	r.write("cluster.yaml", cluster)
	r.write("apps.yaml", pool("apps", 2))
	r.git("add", "--all")
	commit().want(t, 0, "2 to create")

	r.write("apps.yaml", pool("apps", 3))
	commit("--all").want(t, 0, `{"nodeCount":3}`)

	r.commit("old.yaml", pool("old", 1)+misspelt)
	commit("--amend").want(t, 0, "!GKE")

	r.git("rm", "apps.yaml")
	commit().want(t, 1, "DeleteNodePool")
}

func TestHookBlamesAMergeOnlyForWhatItAdds(t *testing.T) {
	r := platform(t)
	for _, name := range []string{"pre-commit", "pre-merge-commit"} {
		must(0, os.WriteFile(filepath.Join(string(r), ".git/hooks", name), []byte("#!/bin/sh\nexec gkeplan hook\n"), 0o755))
	}
	git := func(args ...string) result { return execute(string(r), nil, "git", args...) }
	r.git("branch", "topic")
	r.commit("gke/batch.yaml", "")
	r.git("checkout", "topic")
	r.commit("gke/cluster.yaml", cluster+"  loggingService: none\n")
	git("merge", "--no-edit", "main").want(t, 0)

	r.git("reset", "--hard", "HEAD~1")
	r.git("merge", "--no-commit", "main")
	r.git("rm", "gke/apps.yaml")
	git("commit", "--no-edit").want(t, 1, "nodePools/apps")

	// On the default branch the deletion is about to be deployed.
	r.git("commit", "--no-edit", "--no-verify")
	r.git("checkout", "main")
	git("merge", "--no-ff", "--no-edit", "topic").want(t, 1, "nodePools/apps", "!nodePools/batch")
}

func TestHookPlansWhatIsPushed(t *testing.T) {
	r := platform(t)
	pushed := r.git("rev-parse", "HEAD")
	r.git("update-ref", "refs/remotes/origin/main", r.commit("gke/batch.yaml", ""))
	r.git("checkout", "-b", "topic")
	caughtUp := r.commit("README.md", "words")
	deleting := r.commit("gke/apps.yaml", "")
	r.git("checkout", "main")
	push := func(to string) result {
		return execute(string(r), []string{"PRE_COMMIT_REMOTE_NAME=origin", "PRE_COMMIT_FROM_REF=" + pushed, "PRE_COMMIT_TO_REF=" + to}, binary, "hook")
	}
	push(caughtUp).want(t, 0, "!GKE")
	push(deleting).want(t, 1, "nodePools/apps")
}

// A container is given none of Git's variables.
func TestAHookFindsTheIndexThatGitDoesNotName(t *testing.T) {
	for _, chosen := range []string{"--all", "gke/apps.yaml"} {
		r := platform(t)
		r.write(".git/hooks/pre-commit", "#!/bin/sh\nunset GIT_INDEX_FILE\nexec gkeplan hook\n")
		must(0, os.Chmod(filepath.Join(string(r), ".git/hooks/pre-commit"), 0o755))
		r.write("README.md", "words")
		r.git("add", "README.md")
		r.write("gke/apps.yaml", pool("apps", 2)+misspelt)
		execute(string(r), nil, "git", "commit", "--message", "Edit", chosen).want(t, 1, "nodeConfg")
	}
}
