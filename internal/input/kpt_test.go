package input

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	settersKptfile = emptyKptfile + "pipeline:\n  mutators:\n  - image: gcr.io/kpt-fn/apply-setters:v0.2\n    configPath: setters.yaml\n"
	settersHeader  = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: setters}\ndata:\n"
	settablePool   = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: dev-apps # kpt-set: ${env}-${pool}
spec:
  location: LOCATION # kpt-set: ${location}
  nodeCount: 1 # kpt-set: ${count}
  version: "1.29" # kpt-set: ${version}
  nodeLocations: # kpt-set: ${zones}
  - a
  nodeConfig:
    tags: [x] # kpt-set: ${tags}
    imageType: COS_CONTAINERD # kpt-set: ${image}
`
)

func kptPackageWith(setters string) texts {
	return texts{"Kptfile": settersKptfile, "setters.yaml": settersHeader + setters, "pool.yaml": settablePool}
}

func TestSetters(t *testing.T) {
	o := headPool(t, read(t, nil, kptPackageWith("  env: prod\n  count: '3'\n  version: 1.30\n  zones: |\n    - b\n    - c\n  tags: ''\n")))
	wantField(t, o, "metadata.name", "prod-apps", "setters.yaml:5")
	wantField(t, o, "spec.nodeCount", 3.0, "setters.yaml:6")
	wantField(t, o, "spec.version", "1.30", "setters.yaml:7")
	wantField(t, o, "spec.nodeLocations", jsontree.ListOf("b", "c"), "setters.yaml:8")
	wantField(t, o, "spec.nodeConfig.tags", []any{}, "setters.yaml:11")
	wantField(t, o, "spec.nodeConfig.imageType", "COS_CONTAINERD", "pool.yaml:13")
	wantField(t, o, "spec.location", jsontree.Unknown("LOCATION"), "pool.yaml:6")
	if o.Name != "prod-apps" {
		t.Errorf("name %q", o.Name)
	}
}

func TestSubpackageOrder(t *testing.T) {
	files := texts{
		"Kptfile": settersKptfile, "setters.yaml": settersHeader + "  count: 5\n",
		"sub/Kptfile": settersKptfile, "sub/setters.yaml": settersHeader + "  count: 2\n", "sub/pool.yaml": settablePool,
	}
	wantField(t, headPool(t, read(t, nil, files)), "spec.nodeCount", 5.0, "setters.yaml:5")

	files = files.with("Kptfile", strings.Replace(settersKptfile, "metadata:", "metadata:\n  annotations: {kpt.dev/bfs-rendering: 'true'}", 1))
	wantField(t, headPool(t, read(t, nil, files)), "spec.nodeCount", 2.0, "sub/setters.yaml:5")

	files = files.with("sub/setters.yaml", settersHeader+"  count: 2 # kpt-set: ${count}\n")
	wantField(t, headPool(t, read(t, nil, files)), "spec.nodeCount", 5.0, "setters.yaml:5")
}

func TestTheEditedSetterIsBlamed(t *testing.T) {
	version := func(setters string) texts {
		return kptPackageWith(setters).with("pool.yaml", pool+"  version: a-b # kpt-set: ${x}-${y}\n")
	}
	change := read(t, version("  x: a\n  y: b\n"), version("  x: a\n  y: c\n"))
	wantField(t, headPool(t, change), "spec.version", "a-c", "setters.yaml:6")
}

func TestPackages(t *testing.T) {
	pkg := kptPackageWith("  location: us-east4\n")
	other := pkg.with("Kptfile", settersKptfile+"  - image: gcr.io/kpt-fn/starlark:v0.5\n")
	runScenarios(t, []scenario{
		{"only the setters change", pkg, pkg.with("setters.yaml", settersHeader+"  location: us-west1\n"), ". ~dev-apps"},
		{"an edit under a setter comment", pkg, pkg.with("pool.yaml", strings.Replace(settablePool, "LOCATION", "asia-east1", 1)), ". =dev-apps; warning stale-setter pool.yaml:6"},
		{"a placeholder is left", nil, kptPackageWith("  env: dev\n"), ". +dev-apps; info placeholder pool.yaml:6"},
		{"a substitution is left", texts{"p.yaml": pool + "  version: ${V?}\n"}, texts{"p.yaml": biggerPool + "  version: ${V?}\n"}, ". ~apps; info placeholder p.yaml:8 preexisting"},
		{"a script's variables are its own", nil, texts{"p.yaml": pool + "  script: |\n    echo ${HOME}\n"}, ". +apps"},
		{"a selector leaves the pool out", nil, pkg.with("Kptfile", settersKptfile+"    selectors: [{kind: ContainerCluster}]\n"), ". +dev-apps; info placeholder pool.yaml:6"},
		{"setters in the Kptfile", nil, pkg.with("Kptfile", strings.Replace(settersKptfile, "configPath: setters.yaml", "configMap: {location: x, env: qa}", 1)), ". +qa-apps"},
		{"another mutator, touched", other, other.with("cluster.yaml", cluster), ". +main; . =dev-apps; incomplete"},
		{"another mutator, untouched", other, other, ". =dev-apps"},
		{"gkeplan and validators", nil, pkg.with("Kptfile", settersKptfile+"  - exec: ../bin/gkeplan fn\n  validators:\n  - image: kubeval\n"), ". +dev-apps"},
		{"the setters are gone", pkg, pkg.with("setters.yaml", ""), "error unrenderable-unit setters.yaml:0; incomplete; failed"},
		{"the setters do not parse", pkg, pkg.with("setters.yaml", settersHeader+"\ta: b\n"), "error unrenderable-unit setters.yaml:5; incomplete; failed"},
		{"a list's setter is no list", nil, kptPackageWith("  zones: a\n"), "error unrenderable-unit setters.yaml:5; incomplete; failed"},
	})
}
