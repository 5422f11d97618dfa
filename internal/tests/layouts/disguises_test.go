package layouts

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
)

// A change must be noticed however its files are named, spaced and quoted. In these repositories NAME stands for a
// name, ␣ for optional space, and « » for any quotes that the language allows. The edit turns SIZE from 3 into 4.

const poolBySize = `resource "google_container_node_pool" "apps" {
  project = "acme"
  location = "europe-west1-b"
  cluster = "main"
  name = "apps"
  node_count␣=␣%s
}
`

func terraformPool(size string) string { return strings.Replace(poolBySize, "%s", size, 1) }

var disguised = map[string]struct {
	files repository
	// mayBeUnread is set where only a name could give a sign.
	mayBeUnread bool
}{
	"a variable file":           {files: repository{"main.tf": terraformPool("var.size") + `variable "size" {}`, "NAME.tfvars": "size␣=␣SIZE\n", "one.tfvars": "size = 1\n"}},
	"a variable file elsewhere": {files: repository{"gke/main.tf": terraformPool("var.size") + `variable "size" {}`, "NAME/NAME.tfvars": "size␣=␣SIZE\n"}},
	"a file that Terraform reads": {files: repository{
		"main.tf": terraformPool(`yamldecode␣(␣file␣("${path.module}/NAME.yaml")).size`), "NAME.yaml": "«size»␣: SIZE\n"}},
	"a remote module with GKE's arguments": {files: repository{
		"main.tf": "module \"NAME\" {\n  source␣=␣\"git::https://git.example.com/acme/modules.git//NAME\"\n  initial_node_count␣=␣SIZE\n}\n"}},
	"a remote module": {mayBeUnread: true, files: repository{
		"main.tf": "module \"NAME\" {\n  source = \"git::https://git.example.com/acme/modules.git//NAME?ref=vSIZE\"\n}\n"}},
	"a remote chart": {mayBeUnread: true, files: repository{"NAME.yaml": "apiVersion: «argoproj.io/v1alpha1»\nkind␣: «Application»\nmetadata: {name: «NAME»}\n" +
		"spec:\n  source: {repoURL: «https://charts.example.com», chart: «NAME», targetRevision: «SIZE.0.0»}\n"}},
	"a chart's values": {files: repository{
		"NAME/Chart.yaml": "{apiVersion: v2, name: «NAME», version: 1.0.0}", "NAME/values.yaml": "size: 1\n",
		"NAME/templates/pool.yaml": poolWithCount("{{␣.Values.size␣}}"), "NAME/NAME/NAME.yaml": "«size»␣: SIZE\n"}},
	"a manifest": {files: repository{
		"NAME/NAME.yaml": strings.Replace(poolWithCount("SIZE"), "kind: ContainerNodePool", "«kind»␣: «ContainerNodePool»", 1), ".krmignore": "NAME\n"}},
	"Crossplane": {files: repository{"NAME/NAME.yaml": "«apiVersion»␣: «container.gcp.upbound.io/v1beta1»\nkind␣: «NodePool»\nspec: {forProvider: {nodeCount: SIZE}}\n"}},
	"a script":   {files: repository{"NAME/NAME": "#!/bin/sh\nN=«SIZE»\n«gcloud» ␣container ␣«clusters» resize main ␣--num-nodes ${N}\n"}},
	"a workflow": {files: repository{
		".github/workflows/NAME.yml": "env: {«TF_VAR_size»: «SIZE»}\njobs:\n  «NAME»:\n    steps:\n    - run: terraform ␣«apply»\n",
		"main.tf":                    terraformPool("var.size") + `variable "size" {}`}},
}

var misleadingNames = strings.Fields(`sample example template backend test tests testdata ci docs common shared default worker iam aws eks
	helm identity postgres k8s gke prod compose package renovate`)

func TestNoNameSpaceOrQuoteTurnsAChangeIntoSilence(t *testing.T) {
	for title, layout := range disguised {
		t.Run(title, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) {
				name := strings.Join(rapid.SliceOfN(rapid.SampledFrom(misleadingNames), 1, 2).Draw(t, "words"), "-")
				quote := rapid.SampledFrom([]string{"", `"`, "'"}).Draw(t, "quote")
				space := rapid.SampledFrom([]string{"", " ", "  "}).Draw(t, "space")
				sized := func(size string) repository {
					spell, files := strings.NewReplacer("NAME", name, "«", quote, "»", quote, "␣", space, "SIZE", size), repository{}
					for _, file := range slices.Sorted(maps.Keys(layout.files)) {
						files[spell.Replace(file)] = spell.Replace(layout.files[file])
					}
					return files
				}
				result := planOf(t, sized("3"), sized("4"), run.Options{Short: rapid.Bool().Draw(t, "short")})
				isResized := slices.ContainsFunc(result.Resources, func(r *plan.Resource) bool { return len(r.Calls) == 1 && r.Calls[0].RPC == "SetNodePoolSize" })
				isSaid := isResized || len(result.Incomplete) > 0 || layout.mayBeUnread && len(result.Unread) > 0
				if !isSaid || len(result.Files) != 1 || result.Files[0].State == plan.Irrelevant {
					t.Fatalf("the plan says %v of %+v", outline(result), result.Files)
				}
			})
		})
	}
}
