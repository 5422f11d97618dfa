package fetch_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
)

func poolInHCL(nodes int) string {
	return fmt.Sprintf(`resource "google_container_node_pool" "apps" {
  project    = "acme-prod"
  location   = "europe-west1-b"
  cluster    = "main"
  name       = "apps"
  node_count = %d
}
`, nodes)
}

func poolInYAML(nodes int) string {
	return fmt.Sprintf(`apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata: {name: apps, namespace: acme-prod}
spec:
  location: europe-west1-b
  clusterRef: {external: main}
  nodeCount: %d
`, nodes)
}

// layout is a way to call a remote source, whose release N.0.0 has a pool of N nodes.
type layout struct{ file, text string }

func (l layout) calling(release string) files {
	return files{l.file: strings.ReplaceAll(l.text, "RELEASE", release)}
}

func serveLayouts(t *testing.T, s *server) map[string]layout {
	r := newRepository(t)
	git := s.git(r)
	sources, archives := map[string]string{}, map[string]string{}
	for nodes := 1; nodes <= 2; nodes++ {
		release := fmt.Sprint(nodes, ".0.0")
		commit := r.commit(files{"main.tf": poolInHCL(nodes), "gke/kustomization.yaml": "resources: [pool.yaml]", "gke/pool.yaml": poolInYAML(nodes)}, "v"+release)
		sources[release] = "git::" + git + "?ref=" + commit
		archives[release] = tarball(files{
			"gke/Chart.yaml":          "{apiVersion: v2, name: gke, version: " + release + "}",
			"gke/templates/pool.yaml": poolInYAML(nodes),
		})
	}
	registry, charts := s.registry(sources), s.charts(archives)
	return map[string]layout{
		"a registry's module":  {"main.tf", "module \"gke\" {\n  source  = \"" + registry + "\"\n  version = \"RELEASE\"\n}\n"},
		"a module in Git":      {"main.tf", "module \"gke\" {\n  source = \"git::" + git + "?ref=vRELEASE\"\n}\n"},
		"Terragrunt":           {"prod/terragrunt.hcl", "terraform {\n  source = \"tfr://" + registry + "?version=RELEASE\"\n}\n"},
		"a kustomize base":     {"prod/kustomization.yaml", "resources:\n- " + git + "//gke?ref=vRELEASE\n"},
		"a chart in kustomize": {"prod/kustomization.yaml", "helmCharts:\n- {name: gke, repo: " + charts + ", version: RELEASE, releaseName: prod}\n"},
		"a chart's dependency": {"prod/Chart.yaml", "apiVersion: v2\nname: prod\nversion: 1.0.0\ndependencies:\n- name: gke\n  repository: " + charts + "\n  version: RELEASE\n"},
		"a Flux release": {"prod/release.yaml", `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: acme, namespace: flux-system}
spec: {url: "` + charts + `"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: prod, namespace: flux-system}
spec:
  chart:
    spec: {chart: gke, version: RELEASE, sourceRef: {kind: HelmRepository, name: acme}}
`},
		"an Argo CD application": {"prod/app.yaml", `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: prod, namespace: argocd}
spec:
  source: {repoURL: "` + charts + `", chart: gke, targetRevision: RELEASE}
`},
	}
}

// bumped returns a repository whose work tree calls the second release, and whose last commit calls the first.
func bumped(t *testing.T, l layout, config string) repository {
	r := newRepository(t)
	r.write(files{".gkeplan.yaml": config})
	r.commit(l.calling("1.0.0"))
	r.write(l.calling("2.0.0"))
	return r
}

const emptyConfig = "apiVersion: gkeplan.dev/v1\nkind: Config\n"

func allowing(s *server) string { return fmt.Sprintf("%sfetchHosts: [%q]\n", emptyConfig, s.host) }

func (r repository) plan(t *testing.T, mayFetch bool) *plan.Plan {
	return must(run.Plan(t.Context(), run.Options{Dir: string(r), Base: "HEAD", Fetch: mayFetch}))
}

func wantGap(t *testing.T, p *plan.Plan, part string) {
	t.Helper()
	if gaps := fmt.Sprint(p.Incomplete); !strings.Contains(gaps, part) {
		t.Errorf("the gaps are %s, want one that says %q", gaps, part)
	}
	for _, resource := range p.Resources {
		t.Errorf("%s is planned to %s, though it was not seen", resource.ID, resource.Action)
	}
}

func wantResize(t *testing.T, p *plan.Plan) {
	t.Helper()
	if len(p.Incomplete) > 0 || len(p.Resources) != 1 || len(p.Resources[0].Calls) != 1 {
		t.Fatalf("want a complete plan of one call, got %s", must(json.Marshal(p)))
	}
	call := p.Resources[0].Calls[0]
	if call.RPC != "SetNodePoolSize" || fmt.Sprint(call.Body["nodeCount"]) != "2" {
		t.Errorf("got %s with %v, want the pool resized to 2", call.RPC, call.Body)
	}
}

func TestAVersionBumpIsPlannedFromTheCache(t *testing.T) {
	s := newServer(t)
	for name, l := range serveLayouts(t, s) {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GKEPLAN_CACHE", t.TempDir())
			r := bumped(t, l, allowing(s))
			offline := func() *plan.Plan {
				before := len(s.asked())
				p := r.plan(t, false)
				if len(s.asked()) > before {
					t.Error("the network was used without --fetch")
				}
				return p
			}
			wantGap(t, offline(), "--fetch")
			wantResize(t, r.plan(t, true))
			wantResize(t, offline())
		})
	}
}

func TestOneSideThatCannotBeFetchedIsAGapAndNoDeletion(t *testing.T) {
	s := newServer(t)
	t.Setenv("GKEPLAN_CACHE", t.TempDir())
	for name, l := range serveLayouts(t, s) {
		t.Run(name, func(t *testing.T) {
			r := bumped(t, l, allowing(s))
			r.write(l.calling("3.0.0"))
			wantGap(t, r.plan(t, true), l.file)
			r.commit(nil)
			r.write(l.calling("2.0.0"))
			wantGap(t, r.plan(t, true), l.file)
		})
	}
}

func TestOnlyTheBasesConfigSaysWhatIsFetched(t *testing.T) {
	s := newServer(t)
	l := serveLayouts(t, s)["a registry's module"]
	t.Setenv("GKEPLAN_CACHE", t.TempDir())

	r := bumped(t, l, emptyConfig)
	r.write(files{".gkeplan.yaml": allowing(s)})
	wantGap(t, r.plan(t, true), "add it to fetchHosts in .gkeplan.yaml on the base branch")

	r = bumped(t, l, allowing(s))
	r.write(files{".gkeplan.yaml": allowing(s) + "fetch: true\n"})
	wantGap(t, r.plan(t, false), "--fetch")
	s.wantUnasked(t)

	wantResize(t, bumped(t, l, allowing(s)+"fetch: true\n").plan(t, false))
}

func TestThePlanNamesWhatAConstraintOrABranchLedTo(t *testing.T) {
	s := newServer(t)
	layouts := serveLayouts(t, s)
	for name, want := range map[string]struct{ asked, version string }{
		"a registry's module": {"~> 2.0", `^2\.0\.0$`}, "a Flux release": {"2.x", `^2\.0\.0$`}, "a module in Git": {"main", `^[0-9a-f]{7,}$`},
	} {
		t.Setenv("GKEPLAN_CACHE", t.TempDir())
		l := layout{layouts[name].file, strings.Replace(layouts[name].text, "vRELEASE", "RELEASE", 1)}
		r := newRepository(t)
		r.commit(files{".gkeplan.yaml": allowing(s)})
		r.write(l.calling(want.asked))
		for _, mayFetch := range []bool{true, false} {
			got := r.plan(t, mayFetch).Resolved
			if len(got) != 1 || got[0].Asked != want.asked || !regexp.MustCompile(want.version).MatchString(got[0].Version) {
				t.Errorf("%s: got %+v", name, got)
			}
		}
	}
}

func TestASourceWithNoSignIsUnreadUnlessItsDownloadFails(t *testing.T) {
	s := newServer(t)
	for name, l := range map[string]layout{
		"a module": {"main.tf", "module \"shop\" {\n  source = \"https://" + s.host + "/shop-RELEASE.zip\"\n}\n"},
		"a base":   {"kustomization.yaml", "resources: ['https://" + s.host + "/acme/shop.git//base?ref=vRELEASE']\n"},
	} {
		t.Setenv("GKEPLAN_CACHE", t.TempDir())
		for why, p := range map[string]*plan.Plan{"it is not fetched": bumped(t, l, allowing(s)).plan(t, false), "its host is not allowed": bumped(t, l, emptyConfig).plan(t, true)} {
			if len(p.Incomplete) > 0 || len(p.Unread) == 0 || p.Files[0].State != plan.Unread {
				t.Errorf("%s, where %s: the gaps are %v, and the files %v", name, why, p.Incomplete, p.Files)
			}
		}
		if p := bumped(t, l, allowing(s)).plan(t, true); len(p.Incomplete) == 0 || p.Files[0].State != plan.InGap {
			t.Errorf("%s: the download fails, and the files are %v", name, p.Files)
		}
	}
}

func TestThisRepositoryIsReadFromGit(t *testing.T) {
	const address = "https://git.example.com/acme/platform.git"
	t.Setenv("GKEPLAN_CACHE", t.TempDir())
	sized := func(nodes int) files {
		return files{"shared/main.tf": poolInHCL(nodes), "shared/kustomization.yaml": "resources: [pool.yaml]", "shared/pool.yaml": poolInYAML(nodes)}
	}
	for name, l := range map[string]layout{
		"a module": {"prod/main.tf", "module \"a\" {\n  source = \"git::" + address + "//shared?ref=RELEASE\"\n}\n"},
		"a base":   {"prod/kustomization.yaml", "resources: ['" + address + "//shared?ref=RELEASE']\n"},
	} {
		wantResize := func(r repository, why string) {
			p := r.plan(t, false)
			isResized := func(r *plan.Resource) bool { return r.Unit == "prod" && r.Calls[0].Body["nodeCount"] == 2.0 }
			if len(p.Incomplete) > 0 || !slices.ContainsFunc(p.Resources, isResized) {
				t.Errorf("%s, where %s: got %v and the gaps %v", name, why, p.Resources, p.Incomplete)
			}
		}
		r := newRepository(t)
		r.git("remote", "add", "origin", "git@git.example.com:acme/platform.git")
		r.commit(sized(1), "one")
		r.commit(sized(2), "two")
		r.commit(l.calling("one"))
		r.write(l.calling("two"))
		wantResize(r, "the tag changes")
		r.write(sized(1))
		r.commit(l.calling("main"))
		r.write(sized(2))
		wantResize(r, "it follows the branch")
	}
}
