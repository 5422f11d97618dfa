package differential

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tests/programs"
)

const unitDir = "live/prod/gke"

var inputNames = []string{"a", "b", "c"}

// echoModule puts all that it is given into a cluster's description. NAME stands for the module's own name.
const echoModule = `
variable "a" { type = string }
variable "b" { type = any }
variable "c" { type = any }
resource "google_container_cluster" "main" {
  name               = "main"
  location           = "europe-west1"
  initial_node_count = 1
  description        = jsonencode({ inputs = { a = var.a, b = var.b, c = var.c }, module = "NAME", generated = local.generated })
}
`

// terragruntDraw writes the configuration of one unit.
type terragruntDraw struct {
	*rand.Rand
	// generator is the one file that has a generate block.
	generator string
}

func (d terragruntDraw) scalar() string {
	return pick(d.Rand, `1`, `true`, `"text"`, `local.own`, `local.env.locals.stage`, `path_relative_to_include("root")`,
		`path_relative_from_include("root")`, `basename(get_terragrunt_dir())`, `get_path_from_repo_root()`,
		`basename(get_parent_terragrunt_dir("root"))`, `yamldecode(file(find_in_parent_folders("site.yaml"))).zone`,
		`jsondecode(read_tfvars_file(find_in_parent_folders("site.tfvars"))).size`, `find_in_parent_folders("absent.hcl", "none")`)
}

// value has one shape for each name, since Terragrunt cannot merge a list into a map.
func (d terragruntDraw) value(name string, more ...string) string {
	scalar := func() string { return pick(d.Rand, append(more, d.scalar(), d.scalar())...) }
	switch name {
	case "a":
		return scalar()
	case "b":
		return fmt.Sprintf("[%s, %s]", scalar(), scalar())
	}
	return fmt.Sprintf("{ %s = %s, inner = { %s = %s }, list = [%s] }", pick(d.Rand, "x", "y"), scalar(), pick(d.Rand, "x", "y"), scalar(), scalar())
}

// layer draws what any of the files may hold. The weakest holds all of it.
func (d terragruntDraw) layer(own string, isWeakest bool, more ...string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "locals {\nown = %q\nenv = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n}\ninputs = {\n", own)
	for _, name := range inputNames {
		if isWeakest || d.IntN(2) == 0 {
			fmt.Fprintf(&text, "%s = %s\n", name, d.value(name, more...))
		}
	}
	text.WriteString("}\n")
	if isWeakest || d.IntN(3) == 0 {
		fmt.Fprintf(&text, "terraform {\nsource = \"${get_repo_root()}/modules//%s\"\n}\n", pick(d.Rand, "one", "two"))
	}
	if own == d.generator {
		fmt.Fprintf(&text, "generate \"more\" {\npath = \"more.tf\"\nif_exists = \"overwrite\"\ncontents = \"locals { generated = \\\"${%s}\\\" }\"\n}\n", d.scalar())
	}
	return text.String()
}

func (d terragruntDraw) files() files {
	include := func(label, file string, strategies ...string) string {
		return fmt.Sprintf("include %q {\npath = find_in_parent_folders(%q)\nexpose = true\nmerge_strategy = %q\n}\n", label, file, pick(d.Rand, strategies...))
	}
	unit := include("root", "root.hcl", "shallow", "deep") + include("common", "common.hcl", "shallow", "deep", "no_merge") +
		"feature \"size\" {\ndefault = 3\n}\n" +
		"dependency \"net\" {\nconfig_path = \"../net\"\nskip_outputs = true\nmock_outputs = { name = \"mocked\" }\n}\n" +
		d.layer("unit", false, "include.common.locals.own", "include.root.inputs.a", "feature.size.value", "dependency.net.outputs.name")
	return files{
		"live/root.hcl": d.layer("root", true), "live/common.hcl": d.layer("common", false), unitDir + "/terragrunt.hcl": unit,
		"live/prod/env.hcl": "locals {\nstage = basename(get_terragrunt_dir())\n}\n", "live/prod/net/terragrunt.hcl": "",
		"live/site.yaml": "zone: b\n", "live/site.tfvars": "size = 7\n",
		"modules/one/main.tf": strings.Replace(echoModule, "NAME", "one", 1), "modules/two/main.tf": strings.Replace(echoModule, "NAME", "two", 1),
	}
}

func TestAUnitGetsWhatTerragruntRenders(t *testing.T) {
	programs.Need(t, "terragrunt", "git")
	t.Parallel()
	for seed := range uint64(*draws) {
		seed += *firstSeed
		drawn := terragruntDraw{rand.New(rand.NewPCG(seed, 0)), []string{"root", "unit"}[seed%2]}.files()
		var got any
		for _, resource := range planFiles(t, nil, drawn).Resources {
			if resource.Unit == unitDir && len(resource.Calls) > 0 {
				_ = json.Unmarshal([]byte(jsontree.String(resource.Calls[0].Body, "cluster.description")), &got) // the comparison shows a failure
			}
		}
		if diff := cmp.Diff(renderedByTerragrunt(t, drawn), got); diff != "" {
			t.Errorf("-seed %d (-terragrunt +gkeplan):\n%s\n%s", seed, diff, drawn)
		}
	}
}

// renderedByTerragrunt returns what the module would put into the description.
func renderedByTerragrunt(t *testing.T, drawn files) any {
	t.Helper()
	dir := t.TempDir()
	drawn.write(t, dir)
	if err := command(dir, "git", "init", "--quiet").Run(); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	render := command(filepath.Join(dir, unitDir), "terragrunt", "render", "--json")
	render.Stderr = &log
	out, err := render.Output()
	var rendered jsontree.Object
	if err != nil || json.Unmarshal(out, &rendered) != nil {
		t.Fatalf("%v: %s\n%s", err, log.String(), drawn)
	}
	inputs := jsontree.Child(rendered, "inputs")
	inputs["a"] = fmt.Sprint(inputs["a"]) // its variable is a string
	return jsontree.Object{
		"inputs": inputs, "module": filepath.Base(jsontree.String(rendered, "terraform.source")),
		"generated": strings.Split(jsontree.String(rendered, "generate.more.contents"), `"`)[1],
	}
}
