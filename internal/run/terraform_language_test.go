package run_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// describedAs is a cluster whose description, which cannot change in place, is an expression.
func describedAs(expression string) string {
	return hclCluster("deletion_protection = false\ndescription = " + expression)
}

// planTerraform plans two revisions of a repository on disk.
func planTerraform(t *testing.T, base, head files) *plan.Plan {
	t.Helper()
	dir := t.TempDir()
	for side, revision := range map[string]files{"base": base, "head": head} {
		putCaseFile(t, dir, side+"/.keep", nil)
		for name, text := range revision {
			putCaseFile(t, dir, side+"/"+name, []byte(text))
		}
	}
	options := fromTerraformSource(filepath.Join(dir, "head"))
	options.Paths, options.Base = []string{"."}, "../base"
	return mustPlan(t, options)
}

// descriptions lists what the new clusters are described as, each after its unit, and then all that is wrong.
func descriptions(result *plan.Plan) []string {
	var lines []string
	for _, r := range result.Resources {
		for _, call := range r.Calls {
			described := jsontree.Get(call.Body, "cluster.description")
			if jsontree.IsUnknown(described) {
				described = jsontree.UnknownText
			}
			lines = append(lines, r.Unit+": "+jsontree.Format(described))
		}
	}
	slices.Sort(lines)
	for _, f := range result.Findings {
		if f.Rule.String() == "terraform-invalid" || f.Rule.String() == "unreadable-file" {
			lines = append(lines, f.Message)
		}
	}
	for _, gap := range result.Incomplete {
		lines = append(lines, "incomplete: "+gap.Reason)
	}
	return lines
}

// creation is a repository, and the descriptions of the clusters that it makes.
type creation struct {
	files files
	want  []string
}

func checkCreations(t *testing.T, cases map[string]creation) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(test.want, descriptions(planTerraform(t, nil, test.files))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// revising is a change to a repository. In the files, <old|new> is what each revision has there, and a file
// that is empty at a revision does not exist. want holds parts of the outline; one that starts with ! is absent.
type revising struct {
	files files
	want  []string
}

// noChange is wanted of a plan that has nothing to say.
var noChange = []string{"!google_container_", "!error ", "!warning ", "!incomplete"}

func (r revising) revision(side int) files {
	pick := func(text string) string {
		return choice.ReplaceAllStringFunc(text, func(both string) string { return choice.FindStringSubmatch(both)[side] })
	}
	revision := files{}
	for name, text := range r.files {
		revision[pick(name)] = pick(text)
	}
	maps.DeleteFunc(revision, func(_, text string) bool { return text == "" })
	return revision
}

var choice = regexp.MustCompile(`<([^<|>]*)\|([^<|>]*)>`)

func checkRevisions(t *testing.T, cases map[string]revising) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := terraformOutline(planTerraform(t, test.revision(1), test.revision(2)))
			for _, part := range test.want {
				if sought, absent := strings.CutPrefix(part, "!"); strings.Contains(got, sought) == absent {
					t.Errorf("want %q in:\n%s", part, got)
				}
			}
		})
	}
}

func hclPool(body string) string {
	return "resource \"google_container_node_pool\" \"apps\" {\ncluster = google_container_cluster.main.id\nnode_count = 1\n" + body + "\n}\n"
}

func TestTerraformLanguage(t *testing.T) {
	one := func(description string, repository files) creation {
		return creation{repository, []string{".: " + jsontree.Format(description)}}
	}
	of := func(expression, rest, description string) creation {
		return one(description, files{"main.tf": describedAs(expression) + rest})
	}
	checkCreations(t, map[string]creation{
		"optional defaults, at every depth": of(`jsonencode(var.v)`, `variable "v" {
			type    = map(object({ size = optional(number, 3), disk = optional(object({ type = optional(string, "ssd") }), {}) }))
			default = { a = { size = "5" }, b = { size = null } }
		}`, `{"a":{"disk":{"type":"ssd"},"size":5},"b":{"disk":{"type":"ssd"},"size":3}}`),
		"a set is sorted and has no doubles": of(`join(",", var.v)`, "variable \"v\" {\ntype = set(string)\ndefault = [\"b\", 1, \"b\"]\n}", "1,b"),
		"map(any) is of strings beside an unknown": one(`["true","1"]`, files{
			"main.tf":   "variable \"p\" {}\nmodule \"m\" {\nsource = \"./m\"\nv = { on = true, size = 1, account = var.p }\n}\n",
			"m/main.tf": describedAs(`jsonencode([var.v.on, var.v.size])`) + "variable \"v\" {\ntype = map(any)\n}\n",
		}),
		"null takes the default where it is not allowed": one("default", files{
			"main.tf":   "module \"m\" {\nsource = \"./m\"\nv = null\n}\n",
			"m/main.tf": describedAs("var.v") + "variable \"v\" {\nnullable = false\ndefault = \"default\"\n}\n",
		}),
		"try over a resource that is not made": of(`try(google_compute_network.n[0].name, "none")`,
			"resource \"google_compute_network\" \"n\" {\ncount = 0\nname = \"shop\"\n}", "none"),
		"can over a resource that is made": of(`can(google_compute_network.n["a"].name)`,
			"resource \"google_compute_network\" \"n\" {\nfor_each = toset([\"a\"])\nname = each.key\n}", "true"),
		"a subnetwork's link": of(`google_compute_subnetwork.s.id`,
			"provider \"google\" {\nproject = \"acme-prod\"\nregion = \"us-east1\"\n}\nresource \"google_compute_subnetwork\" \"s\" {\nname = \"nodes\"\nproject = \"\"\n}",
			"projects/acme-prod/regions/us-east1/subnetworks/nodes"),
		"an account's email": of(`google_service_account.a.email`, "resource \"google_service_account\" \"a\" {\naccount_id = \"nodes\"\nproject = \"p\"\n}",
			"nodes@p.iam.gserviceaccount.com"),
		"a key's id": of(`google_kms_crypto_key.k.id`, `resource "google_kms_key_ring" "r" {
			name     = "r"
			location = "eu"
			project  = "acme-prod"
		}
		resource "google_kms_crypto_key" "k" {
			name     = "k"
			key_ring = google_kms_key_ring.r.id
		}`, "projects/acme-prod/locations/eu/keyRings/r/cryptoKeys/k"),
		"an address that is left to the provider": of(`"${google_compute_instance.i.network_interface[0].network_ip}/32"`,
			"resource \"google_compute_instance\" \"i\" {\nnetwork_interface {\nnetwork_ip = \"\"\n}\n}", jsontree.UnknownText),
		"files, from a module's own folder": one("a=1", files{
			"main.tf":         "module \"m\" {\nsource = \"./m\"\n}\n",
			"m/main.tf":       describedAs(`templatefile("${path.module}/text.tftpl", yamldecode(file("data/${one(fileset("data", "*.yaml"))}")))`),
			"m/text.tftpl":    "a=${a}",
			"data/pools.yaml": "a: 1\n",
		}),
		"JSON syntax": one("A-b", files{"main.tf.json": `{"//": "generated", "variable": {"v": {"type": "list(string)", "default": ["a"]}},
			"locals": [{"l": "${upper(var.v[0])}"}], "resource": {"google_container_cluster": {"main": {"name": "main", "location": "us-east1",
			"initial_node_count": 1, "description": "${local.l}-b", "resource_labels": {"a": "b"}, "release_channel": {"channel": "STABLE"},
			"lifecycle": {"ignore_changes": ["node_config"]}}}}}`}),
		"OpenTofu's file in place of Terraform's": one("tofu", files{"main.tf": describedAs(`"tf"`), "main.tofu": describedAs(`"tofu"`)}),
		"overrides, in the order of their names": one("z-last", files{
			"main.tf":            describedAs(`"${var.v}-${local.l}"`) + "variable \"v\" {\ndefault = \"main\"\n}\nlocals {\nl = \"main\"\n}\n",
			"a_override.tf":      "variable \"v\" {\ndefault = \"a\"\n}\nlocals {\nl = \"last\"\n}\n",
			"z_override.tf.json": `{"variable": {"v": {"default": "z"}}}`,
		}),
		"a source made of locals": one("m", files{
			"main.tofu": "locals {\nsource = \"./m\"\n}\nmodule \"m\" {\nsource = local.source\n}\n", "m/main.tf": describedAs(`"m"`),
		}),
	})
}

func TestTerraformChanges(t *testing.T) {
	const (
		replacesCluster = "replace google_container_cluster.main"
		replacesPool    = "replace google_container_node_pool.apps"
	)
	cluster := hclCluster("deletion_protection = false")
	installed := `{"Modules": [{"Key": "gke", "Source": "registry.terraform.io/acme/gke/google", "Version": "1.0.0", "Dir": ".terraform/modules/gke"}]}`
	checkRevisions(t, map[string]revising{
		"a failed validation": {files{
			"main.tf":          describedAs("var.v") + "variable \"v\" {\nvalidation {\ncondition = length(var.v) == 1\nerror_message = \"One letter.\"\n}\n}\n",
			"terraform.tfvars": "\nv = \"<a|bb>\"",
		}, []string{": rejected", "error terraform-invalid terraform.tfvars:2 the validation of var.v fails: One letter.", "!DeleteCluster"}},
		"a failed precondition": {files{
			"main.tf": hclCluster("lifecycle {\nprecondition {\ncondition = <true|false>\nerror_message = \"No.\"\n}\n}"),
		}, []string{"error terraform-invalid main.tf:6 a precondition fails: No."}},
		"a value of the wrong type": {files{
			"main.tf": describedAs("var.v") + "variable \"v\" {\ntype = number\n}\n", "terraform.tfvars": `v = <1|"one">`,
		}, []string{"terraform.tfvars:1", "does not suit its type"}},
		"enabled": {files{"main.tofu": cluster + hclPool("name = \"apps\"\nlifecycle {\nenabled = <true|false>\n}")},
			[]string{"delete google_container_node_pool.apps"}},
		"an alias through two modules": {files{
			"main.tf":     "provider \"google\" {\nalias = \"west\"\nproject = \"west\"\n}\nmodule \"a\" {\nsource = \"./a\"\nproviders = { google.inner = google.west }\n}\n",
			"a/main.tf":   "module \"b\" {\nsource = \"./b\"\nproviders = { google = google.inner }\n}\n",
			"a/b/main.tf": "<locals {}|" + cluster + ">",
		}, []string{"CreateCluster /v1/projects/west/"}},
		"default_labels": {files{"main.tf": cluster + "provider \"google\" {\ndefault_labels = { team = \"<a|b>\" }\n}\n"},
			[]string{"SetLabels", `"team":"b"`}},
		"replace_triggered_by": {files{"main.tf": cluster + "resource \"terraform_data\" \"d\" {\ninput = <1|2>\n}\n" +
			hclPool("name = \"apps\"\nlifecycle {\nreplace_triggered_by = [terraform_data.d]\n}")}, []string{replacesPool, "terraform_data.d changes"}},
		"a keeper": {files{"main.tf": cluster + hclPool("name = random_id.n.hex") +
			"resource \"random_id\" \"n\" {\nbyte_length = 2\nkeepers = { k = <1|2> }\n}\n"}, []string{replacesPool, "!incomplete"}},
		"the same keeper": {files{"main.tf": cluster + hclPool("name = random_id.n.hex") +
			"resource \"random_id\" \"n\" {\nbyte_length = 2\nkeepers = { k = <1|0 + 1> }\n}\n"}, noChange},
		"another remote state": {files{"main.tf": describedAs("data.terraform_remote_state.s.outputs.text") +
			"data \"terraform_remote_state\" \"s\" {\nconfig = { prefix = \"<a|b>\" }\n}\n"}, []string{"incomplete: description cannot be evaluated"}},
		"the zones of a region": {files{"main.tf": cluster + "data \"google_compute_zones\" \"z\" {}\n" +
			hclPool("name = \"apps\"\nnode_locations = slice(data.google_compute_zones.z.names, 0, 2)\nnode_config {\ntags = [\"<a|b>\"]\n}")},
			[]string{"UpdateNodePool", "!node_locations", "!incomplete"}},
		"a document": {files{"main.tf": describedAs(`yamldecode(file("c.yaml")).cluster.text`), "c.yaml": "other: 1\ncluster:\n  text: <a|b>\n"},
			[]string{replacesCluster, "error deletion c.yaml:3"}},
		"a document that leaves a fileset": {files{
			"main.tf":      cluster + hclPool("for_each = fileset(\"pools\", \"*.yaml\")\nname = trimsuffix(each.key, \".yaml\")"),
			"pools/a.yaml": "{}", "pools/b.yaml": "<{}|>",
		}, []string{`delete google_container_node_pool.apps["b.yaml"]`}},
		"a document that a data source reads": {files{
			"main.tf": describedAs("data.local_file.f.content") + "data \"local_file\" \"f\" {\nfilename = \"${path.module}/text\"\n}\n", "text": "<a|b>",
		}, []string{replacesCluster}},
		"a document that a module from elsewhere reads": {files{
			"main.tf": "module \"gke\" {\nsource = \"acme/gke/google\"\nsettings = \"c.yaml\"\n}\n", "c.yaml": "text: <a|b>\n",
			".terraform/modules/modules.json": installed,
			".terraform/modules/gke/main.tf":  describedAs("yamldecode(file(var.settings)).text") + "variable \"settings\" {}\n",
		}, []string{"replace module.gke.google_container_cluster.main", "error deletion c.yaml:1"}},
		"a document that is named to a module that cannot be read": {files{
			"main.tf": "module \"gke\" {\nsource = \"acme/gke/google\"\nsettings = \"${path.module}/c.yaml\"\n}\n", "c.yaml": "text: <a|b>\n",
		}, []string{"incomplete: module.gke is not planned"}},
		"a document beside a module that cannot be read": {files{
			"main.tf": "module \"gke\" {\nsource = \"acme/gke/google\"\nname = \"main\"\nfolder = \".\"\n}\n", "c.yaml": "text: <a|b>\n",
		}, noChange},
		"a later block of several": {files{
			"main.tf": cluster + "variable \"keys\" {}\n" + hclPool(`name = "apps"
				node_config {
					dynamic "taint" {
						for_each = concat(["first"], var.keys)
						content {
							key    = taint.value
							value  = "true"
							effect = "NO_SCHEDULE"
						}
					}
				}`),
			"terraform.tfvars": `keys = [<|"second">]`,
		}, []string{"warning taint-changed terraform.tfvars:1"}},
		"a new key of for_each": {files{
			"main.tf":          cluster + "variable \"pools\" {}\n" + hclPool("for_each = var.pools\nname = \"pool-${each.key}\""),
			"terraform.tfvars": "pools = {\na = 1\n<|B = 1>\n}",
		}, []string{"invalid-name terraform.tfvars:3"}},
		"a flattened list": {files{
			"main.tf": cluster + "variable \"teams\" {}\n" + hclPool(`for_each = { for p in flatten([for t, pools in var.teams : [for p in pools : merge(p, { team = t })]]) : p.team => p }
				name = each.key
				node_config { spot = each.value.spot }`),
			"terraform.tfvars": "teams = {\na = [{ spot = true }]\nb = [{ spot = <false|true> }]\n}",
		}, []string{"error deletion terraform.tfvars:3"}},
		"a script that a data source runs": {files{
			"main.tf": describedAs("data.external.e.result.text") + "data \"external\" \"e\" {\nprogram = [\"sh\", \"text.sh\"]\n}\n", "text.sh": "echo <a|b>",
		}, []string{"incomplete: description cannot be evaluated"}},
		"only Terraform's twin of a file": {files{"main.tf": describedAs(`"<a|b>"`), "main.tofu": describedAs(`"a"`)},
			[]string{"incomplete: OpenTofu reads main.tofu in its place"}},
		"an attribute of google-beta": {files{"main.tf": hclCluster("<|protect_config {\nworkload_vulnerability_mode = \"BASIC\"\n}>")},
			[]string{"it is only in google-beta"}},
		"an attribute newer than the model": {files{"main.tf": hclCluster("<|quantum_config {\nenabled = true\n}>")},
			[]string{"incomplete: quantum_config is not modelled", "!update-loop", "!error"}},
		"empty scopes": {files{"main.tf": cluster + "<|" + hclPool("name = \"apps\"\nnode_config {\noauth_scopes = []\n}") + ">"},
			[]string{"warning update-loop main.tf:12"}},
	})
}

func TestTerraformRenamedAddressGetsAMovedBlock(t *testing.T) {
	cluster := hclCluster("deletion_protection = false")
	result := planTerraform(t, files{"main.tf": cluster}, files{"main.tf": strings.Replace(cluster, `"main" {`, `"shop" {`, 1)})
	const block = "moved { from = google_container_cluster.main, to = google_container_cluster.shop }"
	if !slices.ContainsFunc(result.Findings, func(f plan.Finding) bool { return strings.Contains(f.Remedy, block) }) {
		t.Errorf("no remedy has the block: %+v", result.Findings)
	}
}

func TestTerraformPlansAFleetFromOneForEach(t *testing.T) {
	const clusters, poolsEach = 800, 5
	fleet := func(machine string) files {
		var values strings.Builder
		for n := range clusters {
			fmt.Fprintf(&values, "c%d = { pools = { a = {}, b = {}, c = {}, d = {}, e = { machine = %q } } }\n", n, machine)
		}
		return files{"terraform.tfvars": "clusters = {\n" + values.String() + "}\n", "main.tf": `
			variable "clusters" {
				type = map(object({ pools = map(object({ machine = optional(string, "e2-medium") })) }))
			}
			locals {
				pools = merge([for c, cluster in var.clusters : { for p, pool in cluster.pools : "${c}/${p}" => merge(pool, { cluster = c, name = p }) }]...)
			}
			resource "google_container_cluster" "all" {
				for_each           = var.clusters
				name               = each.key
				location           = "europe-west1"
				initial_node_count = 1
			}
			resource "google_container_node_pool" "all" {
				for_each   = local.pools
				name       = each.value.name
				cluster    = google_container_cluster.all[each.value.cluster].id
				node_count = 1
				node_config {
					machine_type = each.value.machine
				}
			}`}
	}
	result := planTerraform(t, fleet("e2-standard-4"), fleet("e2-standard-8"))
	got := terraformOutline(result)
	updates, placed := strings.Count(got, "  UpdateNodePool "), 0
	for _, f := range result.Findings {
		isAtItsCluster := f.File == "terraform.tfvars" && strings.Contains(f.Resource, fmt.Sprintf(`"c%d/e"`, f.Line-2))
		if f.Rule.String() == "disruptive-update" && isAtItsCluster {
			placed++
		}
	}
	if result.Checked != clusters*(1+poolsEach) || updates != clusters || placed != clusters || len(result.Incomplete) > 0 {
		t.Errorf("%d resources are checked, %d updated and %d reported at their values:\n%.600s", result.Checked, updates, placed, got)
	}
}
