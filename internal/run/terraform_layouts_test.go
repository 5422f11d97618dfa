package run_test

import (
	"strings"
	"testing"
)

// namedRoot is a root module whose cluster is named by one variable, and described by it and another.
const namedRoot = `
variable "name" {}
variable "tier" { default = "default" }
resource "google_container_cluster" "main" {
  name                = var.name
  location            = "europe-west1"
  initial_node_count  = 1
  deletion_protection = false
  description         = "${var.name} ${var.tier}"
}
`

func TestTerraformVariableFiles(t *testing.T) {
	checkCreations(t, map[string]creation{
		"those that load themselves": {files{
			"main.tf": namedRoot, "terraform.tfvars": "name = \"x\"\ntier = \"x\"", "terraform.tfvars.json": `{"name": "json", "tier": "x"}`,
			"a.auto.tfvars": `tier = "x"`, "b.auto.tfvars.json": `{"tier": "last"}`,
		}, []string{`.: "json last"`}},
		"beside the root": {files{"main.tf": namedRoot, "dev.tfvars": `name = "dev"`, "prod.tfvars": `name = "prod"`, "x.auto.tfvars": `tier = "auto"`},
			[]string{`dev.tfvars: "dev auto"`, `prod.tfvars: "prod auto"`}},
		"below it": {files{"main.tf": namedRoot, "env/dev/terraform.tfvars": `name = "dev"`, "env/prod/terraform.tfvars": `name = "prod"`},
			[]string{`env/dev/terraform.tfvars: "dev default"`, `env/prod/terraform.tfvars: "prod default"`}},
		"away from it": {files{"stacks/gke/main.tf": namedRoot, "vars/dev.tfvars": `name = "dev"`, "vars/prod.tfvars": `name = "prod"`, "vars/dns.tfvars": `zone = "a"`},
			[]string{`stacks/gke@dev: "dev default"`, `stacks/gke@prod: "prod default"`}},
		"layered": {files{"main.tf": namedRoot, "common.tfvars": `tier = "common"`, "dev.tfvars": `name = "dev"`, "prod.tfvars": "name = \"prod\"\ntier = \"own\""},
			[]string{`dev.tfvars: "dev common"`, `prod.tfvars: "prod own"`}},
		"parts of one": {files{"main.tf": namedRoot, "prod/cluster.tfvars": `name = "prod"`, "prod/sizes.tfvars": `tier = "large"`}, []string{`.: "prod large"`}},
		"backends and examples": {files{
			"main.tf": namedRoot, "prod.tfvars": `name = "prod"`, "prod.backend.tfvars": `prefix = "prod"`, "state.tfvars": `bucket = "b"`, "example.tfvars": `name = "x"`,
		}, []string{`example.tfvars: "x default"`, `prod.tfvars: "prod default"`}},
		"the config's units": {files{
			"gke/main.tf": namedRoot, "v/one.tfvars": "name = \"one\"\ntier = \"one\"", "v/two.tfvars": `name = "two"`,
			".gkeplan.yaml": "apiVersion: gkeplan.dev/v1\nkind: Config\nunits:\n" +
				"- {path: gke, varFiles: [../v/one.tfvars]}\n- {path: gke, varFiles: [../v/one.tfvars, ../v/two.tfvars], workspace: b}\n",
		}, []string{`gke@b: "two one"`, `v/one.tfvars: "one one"`}},
	})
	checkRevisions(t, map[string]revising{
		"one of several is edited": {files{"main.tf": namedRoot, "dev.tfvars": `name = "dev"`, "prod.tfvars": "name = \"prod\"\ntier = \"<a|b>\""},
			[]string{"main in prod.tfvars", "error deletion prod.tfvars:2", "!dev"}},
		"renamed":            {files{"main.tf": namedRoot, "dev.tfvars": `name = "dev"`, "<prod|env/live>.tfvars": `name = "prod"`}, noChange},
		"its root is moved":  {files{"<a|b>/main.tf": namedRoot, "<a|b>/terraform.tfvars": `name = "prod"`}, noChange},
		"a backend's edited": {files{"main.tf": namedRoot, "prod.tfvars": `name = "prod"`, "backend.tfvars": `bucket = "<a|b>"`}, noChange},
		"deleted": {files{"main.tf": namedRoot, "dev.tfvars": `name = "dev"`, "prod.tfvars": `<name = "prod"|>`},
			[]string{"delete google_container_cluster.main in prod.tfvars", "only if the pipeline destroys"}},
		"the last is deleted": {files{"main.tf": namedRoot, "prod.tfvars": `<name = "prod"|>`}, []string{"incomplete: name cannot be evaluated"}},
		"a layer is deleted": {files{"main.tf": namedRoot, "common.tfvars": `<tier = "a"|>`, "dev.tfvars": `name = "dev"`, "prod.tfvars": `name = "prod"`},
			[]string{"replace google_container_cluster.main in dev.tfvars", "replace google_container_cluster.main in prod.tfvars"}},
		"a misspelt key": {files{"main.tf": namedRoot, "terraform.tfvars": "name = \"prod\"\n<|teir = 1>"}, []string{"warning value-ignored terraform.tfvars:2"}},
		"one that nothing claims": {files{"gke/main.tf": namedRoot, "gke/terraform.tfvars": `name = "prod"`, "vars/large.tfvars": `tier = "<a|b>"`},
			[]string{"incomplete: ", "nothing says which deployment"}},
	})
}

func TestTerraformWorkspaces(t *testing.T) {
	checkCreations(t, map[string]creation{
		"the keys of a map": {files{"main.tf": describedAs(`{ dev = "small", prod = "large" }[terraform.workspace]`)},
			[]string{`.@dev: "small"`, `.@prod: "large"`}},
		"a comparison": {files{"main.tf": describedAs(`terraform.workspace == "prod" ? "large" : "small"`)},
			[]string{`.@default: "small"`, `.@prod: "large"`}},
		"the names of files": {files{"main.tf": describedAs(`file("env/${terraform.workspace}.txt")`), "env/dev.txt": "small", "env/prod.txt": "large"},
			[]string{`.@dev: "small"`, `.@prod: "large"`}},
		"the names of variable files": {files{
			"main.tf": describedAs(`"${terraform.workspace} ${var.v}"`) + `variable "v" {}`, "dev.tfvars": "v = 1", "prod.tfvars": "v = 2",
		}, []string{`dev.tfvars: "dev 1"`, `prod.tfvars: "prod 2"`}},
		"nothing": {files{"main.tf": describedAs(`terraform.workspace`)}, []string{`.: "(known at apply)"`}},
	})
	checkRevisions(t, map[string]revising{
		"one is edited": {files{"main.tf": describedAs(`{ dev = "a", prod = "<a|b>" }[terraform.workspace]`)}, []string{"main in .@prod", "!@dev"}},
		"one is dropped": {files{"main.tf": describedAs(`{ dev = "a"<, prod = "a"|> }[terraform.workspace]`)},
			[]string{"delete google_container_cluster.main in .@prod", "!@dev"}},
	})
}

func TestAtlantis(t *testing.T) {
	const projects = "version: 3\nprojects:\n- {dir: gke, workspace: blue, workflow: w}\n"
	with := func(config string) files {
		repository := files{"atlantis.yaml": config, "gke/main.tf": namedRoot}
		if strings.Contains(config, "a.tfvars") || strings.Contains(config, "<a|../") {
			repository["gke/a.tfvars"] = "name = \"a\"\ntier = \"a\""
		}
		if strings.Contains(config, "../vars/") {
			repository["vars/blue.tfvars"] = `name = "blue"`
		}
		return repository
	}
	steps := func(list string) files { return with(projects + "workflows: {w: {plan: {steps: " + list + "}}}\n") }
	builtIn := steps(`[{plan: {extra_args: [-var-file=a.tfvars]}}]`)
	builtIn["gke/env/blue.tfvars"] = `tier = "env"`
	unlisted := steps(`[{plan: {extra_args: [-var-file=a.tfvars]}}]`)
	unlisted["gke/b.tfvars"] = `name = "b"`
	checkCreations(t, map[string]creation{
		"a file that no project is given": {unlisted,
			[]string{`gke: "a a"`, "incomplete: it sets variables of a root module with GKE resources, but nothing says which deployment is given it"}},
		"extra_args":       {steps(`[init, {plan: {extra_args: [-var-file=a.tfvars, -var-file, ../vars/blue.tfvars]}}]`), []string{`gke: "blue a"`}},
		"-var":             {steps(`[{plan: {extra_args: [-var-file=a.tfvars, -var, tier=given]}}]`), []string{`gke: "a given"`}},
		"a run step":       {steps(`[{run: "terraform plan -out $PLANFILE -var-file ../vars/$WORKSPACE.tfvars"}]`), []string{`gke: "blue default"`}},
		"quotes in a step": {steps(`[{run: "terraform plan -var-file=\"a.tfvars\" -var 'tier=very large'; echo done"}]`), []string{`gke: "a very large"`}},
		"a step's end":     {steps(`[{run: "terraform plan -var-file=a.tfvars; echo done"}]`), []string{`gke: "a a"`}},
		"an env step": {steps(`[{env: {name: TF_VAR_tier, value: set}}, {plan: {extra_args: [-var-file=../vars/blue.tfvars]}}]`),
			[]string{`gke: "blue set"`}},
		"the workspace's own file": {builtIn, []string{`gke: "a env"`}},
		"a glob, and one folder twice": {files{
			"atlantis.yaml":    "version: 3\nprojects:\n- {dir: 'envs/*', workspace: a}\n- {dir: envs/gke, workspace: b}\n",
			"envs/gke/main.tf": describedAs("terraform.workspace"),
		}, []string{`envs/gke@a: "a"`, `envs/gke@b: "b"`}},
		"a workflow on the server": {files{
			"atlantis.yaml": "version: 3\nprojects:\n- {dir: ., name: dev, workflow: w}\n- {dir: ., name: prod, workflow: w}\n",
			"main.tf":       namedRoot, "dev.tfvars": `name = "dev"`, "prod.tfvars": `name = "prod"`,
		}, []string{`.@dev: "dev default"`, `.@prod: "prod default"`}},
	})
	checkRevisions(t, map[string]revising{
		"another file is given": {steps(`[{plan: {extra_args: [-var-file=<a|../vars/blue>.tfvars]}}]`), []string{"replace google_container_cluster.main"}},
		"another -var is given": {steps(`[{plan: {extra_args: [-var-file=a.tfvars, -var, tier=<a|b>]}}]`), []string{"replace google_container_cluster.main"}},
		"it cannot be read":     {with(projects + "<|- {>"), []string{"incomplete: ", "cannot be read"}},
	})
}
