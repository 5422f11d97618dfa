package tools

import "testing"

func packaged(mutators string) files {
	return folder.with("gke/Kptfile", "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: gke}\npipeline:\n  mutators:\n"+mutators)
}

func localObject(kind, name, body string) string {
	return "apiVersion: fn.kpt.dev/v1alpha1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n  annotations: {config.kubernetes.io/local-config: 'true'}\n" + body + "\n"
}

func TestBuiltInMutators(t *testing.T) {
	mutator := func(image, config string) files {
		return packaged("  - {image: '" + image + "', configMap: {" + config + "}}\n")
	}
	unplaced := func(f files) files { return f.edited("  namespace: shop\n", "") }
	check(t,
		edit("set-namespace", mutator("gcr.io/kpt-fn/set-namespace:v0.4.1", "namespace: one"), "one", "two", "delete ContainerCluster/one/main", "create ContainerCluster/two/main", noGap),
		edit("set-namespace adds none", unplaced(mutator("set-namespace:v0.4", "namespace: one")), two, five, "update ContainerNodePool//apps"),
		edit("set-namespace once did", unplaced(mutator("set-namespace:v0.2.0", "namespace: one")), two, five, "update ContainerNodePool/one/apps"),
		edit("set-annotations", mutator("set-annotations:v0.1.4", "cnrm.cloud.google.com/project-id: pear"), two, five, "projects/pear/", noGap),
		edit("set-project-id", mutator("ghcr.io/kptdev/krm-functions-catalog/set-project-id:v0.2", "project-id: pear"), two, five, "projects/pear/", noGap),
		edit("search-replace by path", mutator("search-replace:v0.2", "by-path: '**.nodeCount', put-value: '3'"), "'3'", "'5'", resized, noGap),
		edit("search-replace by pattern", mutator("search-replace:v0.2", "by-value-regex: '^(.*)-west1$', put-value: '${1}-north1'"), two, five, "locations/europe-north1/"),
		edit("an edit that is written over", mutator("search-replace:v0.2", "by-path: '**.nodeCount', put-value: '3'"), two, five, noCall, "warning stale-setter"),
		edit("exclude", packaged("  - {image: 'set-labels:v0.2', configMap: {team: one}, exclude: [{kind: ContainerCluster}]}\n"), "one", "two", "!ContainerCluster", noGap),
		edit("selectors", packaged("  - {image: 'set-labels:v0.2', configMap: {team: one}, selectors: [{name: main}]}\n"), "one", "two", `"team":"two"`),
		edit("another registry's", mutator("example.com/acme/set-labels:v1", "team: one"), "one", "two", "gap: the kpt mutator set-labels"),
	)
}

func TestAConfigIsReadAsEarlierMutatorsLeaveIt(t *testing.T) {
	const copies = "replacements:\n- source: {kind: Site, fieldPath: spec.nodes}\n  targets: [{select: {name: setters}, fieldPaths: [data.nodes]}]"
	chained := packaged("  - {image: 'apply-replacements:v0.1', configPath: copy.yaml}\n  - {image: 'apply-setters:v0.2', configPath: setters.yaml}\n").with(
		"gke/site.yaml", localObject("Site", "site", "spec: {nodes: 3}"), "gke/copy.yaml", localObject("ApplyReplacements", "copy", copies),
		"gke/setters.yaml", localObject("ConfigMap", "setters", "data: {nodes: '1'}"),
	).edited(two, two+" # kpt-set: ${nodes}")
	labelled := packaged("  - {image: 'apply-setters:v0.2', configMap: {team: one}}\n  - {image: 'set-labels:v0.2', configPath: labels.yaml}\n").with(
		"gke/labels.yaml", localObject("SetLabels", "labels", "labels:\n  team: none # kpt-set: ${team}"))
	check(t,
		edit("a replacement into the setters", chained, "nodes: 3", "nodes: 5", resized, noGap),
		edit("a finding points at its source", chained, "nodes: 3", "nodes: many", "in site.yaml"),
		edit("a setter into the labels", labelled, "{team: one}", "{team: two}", `"team":"two"`, noGap),
	)
}

func TestAnotherMutatorIsAGapWhereWhatItIsGivenDiffers(t *testing.T) {
	const gap = "gap: the kpt mutator starlark"
	base := packaged("  - {image: 'starlark:v0.5', configMap: {source: old}}\n").with("gke/site.yaml", localObject("Site", "site", "spec: {nodes: 3}"))
	check(t,
		edit("an object", base, two, five, resized, gap),
		edit("an object of any kind", base, "nodes: 3", "nodes: 4", gap),
		edit("its config", base, "source: old", "source: new", gap),
		edit("a comment", base, "nodes: 3}", "nodes: 3} # Audited.", noGap),
	)
}
