package hosts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func kptfile(name, pipeline string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: " + name + "\npipeline:\n" + pipeline
}

const validatesAgainstHead = "  validators:\n  - exec: gkeplan\n    configMap: {base: HEAD}\n"

func (r repository) kpt(t *testing.T, command string, args ...string) result {
	return execute(string(r), nil, lookPath(t, "kpt"), append([]string{"fn", command, "--truncate-output=false"}, args...)...)
}

func (r repository) render(t *testing.T, dir string) result {
	return r.kpt(t, "render", dir, "--allow-exec")
}

func (r repository) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(string(r), name))))
}

func (r repository) copyIn(from, name string) {
	must(0, os.CopyFS(filepath.Join(string(r), name), os.DirFS(filepath.Join(project, from))))
}

func TestKptRendersTheExample(t *testing.T) {
	r := newRepository(t)
	r.copyIn("examples/kpt", ".")
	committed := r.read("head/gkeplan-baseline.yaml")
	execute(string(r), nil, binary, "snapshot", "head", "--base", "base").want(t, 0)
	if r.read("head/gkeplan-baseline.yaml") != committed {
		t.Error("the example's baseline is stale")
	}
	r.render(t, "head").want(t, 0, "[plan] update (spec.nodeCount): SetNodePoolSize", "base (snapshot)")
}

func TestKptFailsTheExamplesOfFaults(t *testing.T) {
	for example, rule := range map[string]string{"stuck-pool": "[invalid-state-into-spec]", "update-loop": "[update-loop]", "no-nodes": "[pool-starts-empty]"} {
		r := newRepository(t)
		r.copyIn("examples/"+example+"/head", "gke")
		r.write("gke/Kptfile", kptfile("gke", "  validators:\n  - exec: gkeplan fn\n"))
		r.render(t, "gke").want(t, 1, "[error]", rule, "no baseline", "![plan] create")
	}
}

// In a render kpt gives both files the path pool.yaml.
func TestKptWithSubpackagesAgainstGit(t *testing.T) {
	r := newRepository(t)
	r.write("gke/Kptfile", kptfile("gke", validatesAgainstHead))
	r.write("gke/cluster.yaml", cluster)
	r.write("gke/pool.yaml", pool("apps", 2))
	r.write("gke/batch/Kptfile", kptfile("batch", "  {}\n"))
	r.commit("gke/batch/pool.yaml", pool("batch", 1))
	r.render(t, "gke").want(t, 0, "GKE plan: no changes")
	r.render(t, "gke").want(t, 0, "GKE plan: no changes") // kpt has now annotated the files

	r.write("gke/pool.yaml", pool("apps", 4))
	r.write("gke/batch/pool.yaml", pool("batch", 1)+misspelt)
	r.render(t, "gke").want(t, 1, "(batch/pool.yaml:10)", "SetNodePoolSize")
	r.kpt(t, "eval", "gke", "--exec", "gkeplan", "--", "base=HEAD").want(t, 1, "(batch/pool.yaml:10)", "SetNodePoolSize")
	r.kpt(t, "eval", "gke", "--exec", "gkeplan", "--match-name", "apps", "--", "base=HEAD").want(t, 0, "SetNodePoolSize", "!delete")

	must(0, os.Remove(filepath.Join(string(r), "gke/batch/pool.yaml")))
	r.render(t, "gke").want(t, 1, "DeleteNodePool")
	r.kpt(t, "eval", "gke", "--exec", "gkeplan", "--", "base=missing").want(t, 1, "missing", "!create")
}

func TestKptMutatorWritesThePlanOnce(t *testing.T) {
	r := platform(t)
	r.write("gke/config.yaml", "apiVersion: gkeplan.dev/v1\nkind: Config\nmetadata:\n  name: gkeplan\n  annotations:\n"+
		"    config.kubernetes.io/local-config: \"true\"\nbase: HEAD\nwritePlan: true\n")
	r.commit("gke/Kptfile", kptfile("gke", "  mutators:\n  - exec: gkeplan\n    configPath: config.yaml\n"))
	r.write("gke/apps.yaml", pool("apps", 4))
	r.render(t, "gke").want(t, 0)
	first := r.read("gke/gkeplan-plan.yaml")
	wantText(t, first, "rpc: SetNodePoolSize", "local-config")
	r.render(t, "gke").want(t, 0)
	if second := r.read("gke/gkeplan-plan.yaml"); second != first {
		t.Errorf("a second render changed the plan from:\n%s\nto:\n%s", first, second)
	}
	execute(string(r), nil, binary, "plan", "--base", "HEAD").want(t, 0, "1 to update", "!ncomplete")
}

func TestKptRendersGooglesBlueprint(t *testing.T) {
	const blueprint = "../shared/public/blueprints/gke"
	if _, err := os.Stat(filepath.Join(project, blueprint)); err != nil {
		t.Skip(err)
	}
	r := newRepository(t)
	r.copyIn(blueprint, "gke")
	for name := range strings.Lines(r.git("ls-files", "--others", "*Kptfile")) {
		name = strings.TrimSpace(name)
		head, _, _ := strings.Cut(r.read(name), "pipeline:")
		r.write(name, head)
	}
	r.commit("gke/Kptfile", r.read("gke/Kptfile")+"pipeline:\n  validators:\n  - exec: gkeplan\n    configMap: {base: HEAD}\n")
	r.render(t, "gke").want(t, 0, "GKE plan: no changes", "![error]")

	const pool = "gke/nodepools/primary/nodepool.yaml"
	r.write(pool, strings.Replace(r.read(pool), "maxNodeCount: 2", "maxNodeCount: 3", 1))
	r.render(t, "gke").want(t, 0, "[plan] update (spec.autoscaling.maxNodeCount): UpdateCluster")
}

func TestKustomizeTransformer(t *testing.T) {
	kustomize := lookPath(t, "kustomize")
	r := newRepository(t)
	r.copyIn("examples/kustomize/head", ".")
	build := func() result {
		return execute(string(r), nil, kustomize, "build", "prod", "--enable-alpha-plugins", "--enable-exec")
	}
	built := build()
	built.want(t, 0, "GKE lint: no problems · 2 resources checked")
	if plain := execute(string(r), nil, kustomize, "build", "dev"); strings.Count(built.output, "\nkind: ") != strings.Count(plain.output, "\nkind: ") {
		t.Errorf("objects were added or lost:\n%s", built.output)
	}

	r.commit("prod/gkeplan.yaml", r.read("prod/gkeplan.yaml")+"base: HEAD\n")
	r.write("prod/size.yaml", strings.Replace(r.read("prod/size.yaml"), "nodeCount: 6", "nodeCount: 7", 1))
	build().want(t, 0, "GKE plan: 1 to update", `{"nodeCount":7}`)
	r.write("prod/size.yaml", r.read("prod/size.yaml")+misspelt)
	build().want(t, 1, "size.yaml:7", "[unknown-field]")
}

func TestAChangeCannotLoosenTheFunctionsConfig(t *testing.T) {
	r := platform(t)
	r.commit("gke/Kptfile", kptfile("gke", validatesAgainstHead))
	loose := kptfile("gke", strings.Replace(validatesAgainstHead, "HEAD", `HEAD, failOn: never, severities: "{deletion: info}"`, 1))
	r.write("gke/Kptfile", loose)
	r.git("rm", "gke/batch.yaml")
	r.render(t, "gke").want(t, 1, "1 error", "takes effect once it is merged")
	r.commit("gke/batch.yaml", pool("batch", 1))
	r.git("rm", "gke/batch.yaml")
	r.render(t, "gke").want(t, 0, "DeleteNodePool")
}
