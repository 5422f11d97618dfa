package tools

import "testing"

func TestAFieldInNoRowIsAGapWhenItsUnitIsTouched(t *testing.T) {
	const newer, oneElement = "newer: false", "{list: {elements: [{a: b}]}}"
	for name, base := range map[string]files{
		"Kustomization":  folder.with("sync.yaml", fluxKustomization(newer)),
		"GitRepository":  folder.with("sync.yaml", fluxKustomization(""), "source.yaml", gitRepository(newer)),
		"HelmRelease":    chart.with("sync.yaml", helmRelease("upgrade: {newer: 1}")),
		"Application":    folder.with("sync.yaml", application(newer)),
		"sync option":    folder.with("sync.yaml", application("syncPolicy: {syncOptions: [newer=true]}")),
		"ApplicationSet": chart.with("sync.yaml", applicationSet(oneElement, newer)),
		"RootSync":       folder.with("sync.yaml", rootSync(newer)),
		"helmfile":       chart.with("helmfile.yaml", helmfile("")+newer),
		"release":        chart.with("helmfile.yaml", helmfile(newer)),
		"Terraform":      {"main.tf": terraformPool + "terraform {\n  newer = true\n}\n"},
		"Terragrunt":     {"main.tf": terraformPool, "terragrunt.hcl": "newer = true\n"},
	} {
		check(t,
			row{name, base, base.edited(two, five).edited("node_count = 2", "node_count = 5"), []string{resized, "newer in ", "is unknown to gkeplan"}},
			row{name + ", untouched", base, base.with("README.md", "Notes\n"), []string{noGap}},
		)
	}
}

func TestRowsThatAreGaps(t *testing.T) {
	const backend = "terraform {\n  backend \"gcs\" {\n    prefix = \"prod\"\n    credentials = \"a.json\"\n  }\n}\n"
	state := files{"main.tf": terraformPool + backend}
	root := fluxKustomization("interval: 1m")
	nested := folder.with("syncs/gke.yaml", fluxKustomization(""), "root.yaml", files{"": root}.edited("gke", "syncs")[""])
	check(t,
		edit("set", folder.with("sync.yaml", fluxKustomization(""), "source.yaml", gitRepository("include: [{toPath: a}]")), two, five, "gap: spec.include"),
		edit("at its default", chart.with("sync.yaml", helmRelease("upgrade: {remediation: {strategy: rollback}}")), two, five, resized, noGap),
		edit("edited", state, `"prod"`, `"other"`, "gap: terraform.backend.prefix"),
		edit("not edited", state, "node_count = 2", "node_count = 5", resized, noGap),
		edit("irrelevant", state, "a.json", "b.json", noGap),
		edit("in the sync above", nested, "interval: 1m", "newer: true", "gap: spec.newer"),
		edit("in the sync above, as it was", nested.edited("interval: 1m", "newer: true"), two, five, resized, noGap),
	)
}
