package input

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

var overlays = texts{
	"base/kustomization.yaml": "resources: [pool.yaml]\n",
	"base/pool.yaml":          pool,
	"dev/kustomization.yaml":  "namespace: dev\nbases: [../base]\ncommonLabels: {env: dev}\n",
	"prod/kustomization.yaml": "namespace: prod\nresources: [../base]\npatches:\n- path: size.yaml\n",
	"prod/size.yaml":          strings.Replace(pool, "  location: europe-west1\n  nodeCount: 1", "  nodeCount: 9", 1),
}

func TestKustomize(t *testing.T) {
	const missing = "resources:\n- ../base\n- gone.yaml\n"
	const remote = "namespace: dev\nresources:\n- ../base\n- https://example.invalid/org/repo//x?ref=v1\n"
	const function = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: f\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: %s}'\n"
	plugin := overlays.with("dev/kustomization.yaml", "resources: [../base]\ntransformers: [f.yaml]\n")
	broken := overlays.with("dev/kustomization.yaml", missing)
	onlyProd := overlays.with("dev/kustomization.yaml", "")
	runScenarios(t, []scenario{
		{"only leaves are built", nil, overlays, "dev +apps; prod +apps"},
		{"a base edit shows in every overlay", overlays, overlays.with("base/pool.yaml", pool+"  version: '1.33'\n"), "dev ~apps; prod ~apps"},
		{"a patch hides a base edit", overlays, overlays.with("base/pool.yaml", biggerPool), "dev ~apps; prod =apps"},
		{"unlisting deletes", overlays, overlays.with("base/kustomization.yaml", "resources: []\n", "prod/kustomization.yaml", "resources: [../base]", "prod/size.yaml", ""), "dev -apps; prod -apps; warning unlisted-manifest base/pool.yaml:1"},
		{"removing the last overlay deletes", onlyProd, onlyProd.with("prod/kustomization.yaml", "", "prod/size.yaml", ""), "prod -apps"},
		{"loose files gain a kustomization", texts{"pool.yaml": pool}, texts{"pool.yaml": pool, "kustomization.yml": "resources: [pool.yaml]"}, ". =apps"},
		{"a base gains an overlay", texts{"base/kustomization.yaml": "resources: [pool.yaml]", "base/pool.yaml": pool}, onlyProd.with("prod/kustomization.yaml", "resources: [../base]\npatchesStrategicMerge: [size.yaml]"), "prod ~apps"},
		{"broken by the change", overlays, broken, "prod =apps; error unrenderable-unit dev/kustomization.yaml:3; incomplete; failed"},
		{"broken and untouched", broken, broken.with("prod/size.yaml", biggerPool), "prod ~apps; warning unrenderable-unit dev/kustomization.yaml:3 preexisting"},
		{"broken in a lint", nil, broken, "prod +apps; error unrenderable-unit dev/kustomization.yaml:3; incomplete; failed"},
		{"broken with no GKE in it", nil, texts{"kustomization.yaml": "resources: [gone.yaml]"}, ""},
		{"the only overlay does not parse", onlyProd, onlyProd.with("prod/kustomization.yaml", "resources: ["), "error unrenderable-unit prod/kustomization.yaml:1; incomplete; failed"},
		{"a resource does not parse", overlays, overlays.with("prod/size.yaml", pool+"\tx: 1\n"), "dev =apps; error unrenderable-unit prod/size.yaml:8; incomplete; failed"},
		{"a cycle", onlyProd, onlyProd.with("base/kustomization.yaml", "resources: [pool.yaml, ../prod]"), "error unrenderable-unit prod/kustomization.yaml:1; error unrenderable-unit base/kustomization.yaml:1; incomplete; failed"},
		{"a way out of the tree", nil, overlays.with("dev/kustomization.yaml", "resources: [../base, ../../x.yaml]"), "prod +apps; error unrenderable-unit dev/kustomization.yaml:1; incomplete; failed"},
		{"an edit beside a remote base", overlays.with("dev/kustomization.yaml", remote), overlays.with("dev/kustomization.yaml", remote, "base/pool.yaml", biggerPool), "dev ~apps; prod =apps"},
		{"a remote base at a new ref", overlays.with("dev/kustomization.yaml", remote), overlays.with("dev/kustomization.yaml", strings.Replace(remote, "v1", "v2", 1)), "dev =apps; prod =apps; incomplete"},
		{"an application's remote base", texts{"kustomization.yaml": "resources:\n- example.invalid/a/shop?ref=v1"}, texts{"kustomization.yaml": "resources:\n- example.invalid/a/shop?ref=v2"}, ""},
		{"a remote base that is named after GKE", texts{"kustomization.yaml": "resources:\n- example.invalid/a/gke?ref=v1"}, texts{"kustomization.yaml": "resources:\n- example.invalid/a/gke?ref=v2"}, "incomplete"},
		{"a remote base, untouched", overlays.with("dev/kustomization.yaml", remote), overlays.with("dev/kustomization.yaml", remote), "dev =apps; prod =apps"},
		{"a base goes remote", overlays, overlays.with("dev/kustomization.yaml", strings.Replace(remote, "- ../base\n", "", 1)), "prod =apps; incomplete"},
		{"another plugin", nil, plugin.with("dev/f.yaml", fmt.Sprintf(function, "./other")), "dev +apps; prod +apps; incomplete"},
		{"gkeplan as a plugin", nil, plugin.with("dev/f.yaml", fmt.Sprintf(function, "gkeplan")), "dev +apps; prod +apps"},
		{"a secret's file is not needed", nil, onlyProd.with("base/kustomization.yaml", "resources: [pool.yaml]\nsecretGenerator: [{name: s, envs: [.env]}]"), "prod +apps"},
		{"Flux's object of the same name", nil, texts{"pool.yaml": pool, "kustomization.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {}"}, ". +apps"},
	})
}

func TestKustomizePositions(t *testing.T) {
	o := headPool(t, read(t, nil, overlays.with("dev/kustomization.yaml", "", "prod/kustomization.yaml", `namePrefix: prod-
resources: [../base]
components: [../spot]
patches:
- path: size.yaml
- target: {kind: ContainerNodePool}
  patch: |-
    - op: add
      path: /spec/version
      value: "1.33"
`, "spot/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ntransformers: [t.yaml]\n",
		"spot/t.yaml", "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\npath: spot.yaml\n",
		"spot/spot.yaml", strings.Replace(pool, "  location: europe-west1\n  nodeCount: 1", "  nodeConfig:\n    spot: true", 1),
	)))
	wantField(t, o, "metadata", map[string]any{"name": "prod-apps"}, "base/pool.yaml:3")
	wantField(t, o, "spec.location", "europe-west1", "base/pool.yaml:6")
	wantField(t, o, "spec.nodeCount", 9.0, "prod/size.yaml:6")
	wantField(t, o, "spec.version", "1.33", "prod/kustomization.yaml:10")
	wantField(t, o, "spec.nodeConfig.spot", true, "spot/spot.yaml:7")
}

func TestKustomizeFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("fetched %s", r.URL)
	}))
	defer server.Close()
	for _, entry := range []string{
		"components: [URL]", "bases: [URL]", "crds: [URL]", "configurations: [URL]", "openapi: {path: URL}",
		"patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "replacements: [{path: URL}]", "transformers: [URL]",
		"configMapGenerator: [{name: c, files: [k=URL]}]", "configMapGenerator: [{name: c, env: URL}]",
		`transformers: ["{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, Path: 'URL'}"]`,
	} {
		text := "resources: [pool.yaml]\n" + strings.ReplaceAll(entry, "URL", server.URL+"/a/b.yaml")
		if change := read(t, nil, texts{"pool.yaml": pool, "kustomization.yaml": text}); len(change.Gaps()) == 0 {
			t.Errorf("%s: the plan claims to be complete", entry)
		}
	}
}

func TestKustomizeErrorsQuoteNoContent(t *testing.T) {
	for patch, cause := range map[string]string{
		"password: hunter2\n":                     "unable to parse",
		strings.Replace(pool, "apps", "other", 1): "no resource matches",
	} {
		change := read(t, nil, overlays.with("prod/size.yaml", patch))
		if message := change.Findings[0].Message; !strings.Contains(message, cause) || strings.Contains(message, "hunter2") {
			t.Errorf("got %q, want %q and no content", message, cause)
		}
	}
}
