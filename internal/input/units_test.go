package input

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/krm"

	"github.com/gkeplan/gkeplan/internal/config"
)

const emptyKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: package\n"

func TestUnits(t *testing.T) {
	const excludesProd = configHeader + "exclude: [prod]"
	dev := texts{"dev/pool.yaml": pool}
	both := dev.with("prod/pool.yaml", pool)
	packages := texts{"a/Kptfile": emptyKptfile, "a/cluster.yaml": cluster, "a/pool.yaml": pool, "b/Kptfile": emptyKptfile, "b/cluster.yaml": cluster}
	twice := texts{"Kptfile": emptyKptfile, "a/pool.yaml": pool, "b/pool.yaml": biggerPool}
	runScenarios(t, []scenario{
		{"an edit", dev, dev.with("dev/pool.yaml", biggerPool), ". ~apps"},
		{"a move between files", dev, texts{"all.yml": cluster + "---\n" + pool}, ". +main; . =apps"},
		{"an empty base", texts{}, dev, ". +apps"},
		{"becoming local config is leaving", dev, texts{"dev/pool.yaml": strings.Replace(pool, "metadata:", "metadata:\n  annotations: {config.kubernetes.io/local-config: 'true'}", 1)}, ". -apps"},
		{"a new duplicate splits loose files", dev, both, "dev =apps; prod +apps; info undeclared-unit prod/pool.yaml:1"},
		{"a duplicate goes", both, dev, "dev =apps; prod -apps"},
		{"a duplicate above the old file", dev, dev.with("pool.yaml", biggerPool), ". +apps; dev =apps; info undeclared-unit pool.yaml:1"},
		{"subfolders stay with their environment", nil, both.with("prod/more/cluster.yaml", cluster), "dev +apps; prod +main; prod +apps; info undeclared-unit prod/pool.yaml:1"},
		{"a package is declared", dev, dev.with("dev/Kptfile", emptyKptfile), "dev =apps"},
		{"files move into a new package", dev, texts{"pkg/Kptfile": emptyKptfile, "pkg/p.yaml": biggerPool}, "pkg ~apps"},
		{"a package is dissolved", dev.with("dev/Kptfile", emptyKptfile), dev, ". =apps"},
		{"a package gains a parent", dev.with("dev/Kptfile", emptyKptfile), dev.with("dev/Kptfile", emptyKptfile, "Kptfile", emptyKptfile), ". =apps"},
		{"a move between packages", packages, packages.with("a/pool.yaml", "", "b/pool.yaml", pool), "a =main; a -apps; b =main; b +apps"},
		{"units from the config", nil, both.with(".gkeplan.yaml", configHeader+"units: [{path: '*'}]"), "dev +apps; prod +apps"},
		{"excluded paths", dev.with(".gkeplan.yaml", excludesProd), both.with(".gkeplan.yaml", excludesProd), ". =apps"},
		{"a change that excludes itself", dev, both.with(".gkeplan.yaml", excludesProd), ". =apps; warning config-changed .gkeplan.yaml:3; incomplete"},
		{"krmignore", nil, both.with("Kptfile", emptyKptfile, ".krmignore", "# not ours\r\nprod/\r\n"), ". +apps"},
		{"krmignore with no package", nil, dev.with(".krmignore", "dev/\n"), ". +apps"},
		{"krmignore does not reach a subpackage", nil, dev.with("Kptfile", emptyKptfile, ".krmignore", "pool.yaml", "dev/Kptfile", emptyKptfile), ". +apps"},
		{"a duplicate in a package", twice.with("b/pool.yaml", ""), twice, "error duplicate-identity b/pool.yaml:1; incomplete"},
		{"an old duplicate", twice, twice, "error duplicate-identity b/pool.yaml:1 preexisting"},
		{"a duplicate is fixed", twice, twice.with("a/pool.yaml", ""), ". =apps"},
		{"equal namespaces are no duplicate", nil, dev.with("dev/ns.yaml", namespace, "prod/ns.yaml", namespace), ". +apps"},
	})
}

func TestUnreadableFiles(t *testing.T) {
	good := texts{"cluster.yaml": cluster, "pool.yaml": pool}
	const garbage = "a: b\n c: d\n"
	template := strings.Replace(pool, ": 1", ": {{ .Values.count }}", 1)
	runScenarios(t, []scenario{
		{"broken at head", good, good.with("pool.yaml", garbage), ". =main; error unreadable-file pool.yaml:2; incomplete; failed"},
		{"broken at base", good.with("pool.yaml", garbage), good, ". =main; . =apps; incomplete"},
		{"moved into a broken file", good, good.with("pool.yaml", "", "new.yaml", pool+" x: y\n"), ". =main; error unreadable-file new.yaml:8; incomplete; failed"},
		{"unchanged and unrelated", good.with("x.yaml", garbage), good.with("x.yaml", garbage, "pool.yaml", ""), ". =main; . -apps"},
		{"unchanged but about GKE", texts{"p.yaml": pool + "\tx: 1"}, texts{"p.yaml": pool + "\tx: 1"}, "error unreadable-file p.yaml:8; incomplete; failed"},
		{"a missing separator", good, good.with("pool.yaml", "apiVersion: v1\nkind: ConfigMap\n"+pool), ". =main; error unreadable-file pool.yaml:4; incomplete; failed"},
		{"a lost kind", good, good.with("pool.yaml", strings.Replace(pool, "kind:", "Kind:", 1)), ". =main; error unreadable-file pool.yaml:1; incomplete; failed"},
		{"truncated JSON", texts{"p.json": poolJSON}, texts{"p.json": poolJSON[:8]}, "error unreadable-file p.json:2; incomplete; failed"},
		{"other tools' files", good, good.with("tsconfig.json", "{// note\n}}", "ci.yaml", "? [a]\n: !Ref b\n", "list.yaml", "- 1\n"), ". =main; . =apps"},
		{"a manifest becomes a template", good, good.with("pool.yaml", template), ". =main; info helm-template pool.yaml:0; incomplete"},
	})
}

const poolJSON = `{
	"apiVersion": "container.cnrm.cloud.google.com/v1beta1", "kind": "ContainerNodePool",
	"metadata": {"name": "apps"}, "spec": {"location": "europe-west1", "nodeCount": 1}
}`

func TestSplitUnitsShareWhatLiesAboveThem(t *testing.T) {
	inTeam := strings.Replace(pool, "metadata:", "metadata:\n  namespace: team", 1)
	change := read(t, nil, texts{"shared/ns.yaml": namespace, "dev/pool.yaml": inTeam, "prod/pool.yaml": inTeam})
	for _, u := range change.Units {
		if krm.Index(u.Head)[krm.Identity{Kind: "Namespace", Name: "team"}] == nil {
			t.Errorf("unit %s lacks the Namespace", u.Name)
		}
	}
}

func TestUnitSettings(t *testing.T) {
	change := read(t, nil, texts{
		"envs/prod/pool.yaml": pool,
		".gkeplan.yaml":       configHeader + "project: acme\nnamespace: all\nunits:\n- {path: envs/*, namespace: team}\n- {path: envs/prod/, applyMode: client-side}\n",
	})
	u, want := change.Units[0], config.Settings{ApplyMode: config.ClientSide, Project: "acme", Namespace: "team"}
	if u.Name != "envs/prod" || u.Settings != want || u.Head[0].ID() != "ContainerNodePool/team/apps" {
		t.Errorf("got %+v with %s", u, u.Head[0].ID())
	}
}
