package tools

import (
	"strings"
	"testing"
)

func TestHelmHooksAndUpgrades(t *testing.T) {
	release := chart.with("helmfile.yaml", helmfile(""))
	template := release["chart/templates/pool.yaml"]
	asHook := func(annotations string) files {
		return release.with("chart/templates/pool.yaml", annotated(template, annotations))
	}
	byFlux := asHook("helm.sh/hook: post-upgrade").with("helmfile.yaml", "", "sync.yaml", helmRelease("upgrade: {disableHooks: true}"))
	check(t,
		row{"becomes an upgrade hook", release, asHook("helm.sh/hook: post-upgrade"), []string{"does replace ContainerNodePool"}},
		row{"becomes a hook before the upgrade", release, asHook("helm.sh/hook: pre-upgrade"), []string{"does delete ContainerNodePool"}},
		row{"an install hook of a new release", files{}, asHook("helm.sh/hook: post-install"), []string{"does create ContainerNodePool"}},
		edit("a delete policy", asHook("helm.sh/hook: post-upgrade, helm.sh/hook-delete-policy: hook-succeeded"), two, five, "gap: the hook's delete policy"),
		edit("hooks are turned off", byFlux, two, five, noCall),
		edit("local config", asHook("config.kubernetes.io/local-config: 'true'"), two, five, resized),
		edit("only at an upgrade", release.with("chart/templates/pool.yaml", "{{ if .Release.IsUpgrade }}\n"+template+"{{ end }}"), two, five,
			resized, "gap: what the chart deploys depends on how often"),
	)
}

func TestFluxValues(t *testing.T) {
	const size = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: size, namespace: flux}\ndata: {nodes: '3'}\n"
	targeted := func(path, values string) files {
		return chart.edited(".Values.nodeCount", ".Values."+path).with("size.yaml", size,
			"sync.yaml", helmRelease("valuesFrom: [{kind: ConfigMap, name: size, valuesKey: nodes, targetPath: "+path+"}]\n  values: "+values))
	}
	unseen := folder.with("sync.yaml", fluxKustomization("postBuild: {substituteFrom: [{kind: ConfigMap, name: elsewhere}]}")).edited(two, "nodeCount: ${nodes:=2}")
	check(t,
		edit("inline values win at the top", targeted("nodes", "{nodes: 4}"), "'3'", "'5'", noCall),
		edit("a targetPath wins inside a mapping", targeted("pool.nodes", "{pool: {nodes: 4}}"), "'3'", "'5'", resized),
		edit("a default beside an unseen source", unseen, ":=2", ":=5", "does update", "gap: the default of nodes"),
		edit("a folder that is not checked out", folder.with("sync.yaml", fluxKustomization(""), "source.yaml", gitRepository("interval: 1m")),
			"interval: 1m", "sparseCheckout: [other]", noCall, "error sync-fails"),
	)
}

func TestArgoCD(t *testing.T) {
	const (
		automated = "syncPolicy: {automated: {}}"
		ignored   = "ignoreDifferences: [{group: '*', kind: ContainerNodePool, jsonPointers: [/spec/nodeCount]}]\n  "
	)
	app := func(more string) files { return folder.with("sync.yaml", application(more)) }
	elements := func(key string) string {
		return "{list: {elements: [" + strings.Repeat("{"+key+": x}, ", 101) + "]}}"
	}
	check(t,
		edit("automated", app(automated), two, five, resized, "!only once"),
		edit("not automated", app(""), two, five, resized, "syncs only when it is told to", "!warning calls-delayed"),
		edit("skipped", folder.with("sync.yaml", strings.Replace(application(automated), "{name: gke}", "{name: gke, annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}", 1)),
			two, five, resized, "warning calls-delayed"),
		edit("an ignored field", app(ignored+automated), two, five, resized, "does not make the Application gke sync"),
		edit("an ignored field, respected", app(ignored+"syncPolicy: {automated: {}, syncOptions: [RespectIgnoreDifferences=true]}"), two, five, noCall, "warning kept-by-sync"),
		edit("a hook beside an edit", app(automated).with("gke/batch.yaml", annotated(strings.NewReplacer("apps", "batch", two, "nodeCount: 1").Replace(pool), "helm.sh/hook: post-install")),
			two, five, "does replace ContainerNodePool/shop/batch"),
		edit("a matrix that disagrees", chart.with("sync.yaml", applicationSet("{matrix: {generators: [{list: {elements: [{a: x}]}}, {list: {elements: [{b: z}]}}]}}", "")),
			"{b: z}", "{a: z}", noCall, "error sync-fails"),
		edit("a matrix past the limit", chart.with("sync.yaml", applicationSet("{matrix: {generators: ["+elements("a")+", "+elements("b")+"]}}", "")),
			two, five, noCall, "error unrenderable-unit", "limit of 10000"),
	)
}

func TestConfigSyncSelectors(t *testing.T) {
	const (
		selector   = "apiVersion: configmanagement.gke.io/v1\nkind: ClusterSelector\nmetadata: {name: hubs}\nspec: {selector: {matchLabels: {role: hub}}}\n"
		registered = "apiVersion: clusterregistry.k8s.io/v1alpha1\nkind: Cluster\nmetadata: {name: NAME, labels: {role: hub}}\n"
	)
	base := folder.with("sync.yaml", rootSync(""), "gke/selector.yaml", selector, "gke/pool.yaml", annotated(pool, "configmanagement.gke.io/cluster-selector: hubs"))
	east := base.with("gke/east.yaml", strings.Replace(registered, "NAME", "east", 1))
	both := east.with("gke/west.yaml", strings.Replace(registered, "NAME", "west", 1))
	check(t,
		edit("the one Cluster loses its label", east, "east, labels: {role: hub}", "east", "does delete ContainerNodePool"),
		edit("one of two does", both, "west, labels: {role: hub}", "west", noCall, "no longer takes west"),
		edit("none is registered", base, "role: hub", "role: spoke", "gap: the cluster selector hubs"),
		edit("another edit", east, two, five, resized, noGap),
	)
}
