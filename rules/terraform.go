package rules

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// The parts of the examples in HCL. Each resource is left open, ready for more attributes and hclEnd.
const (
	hclCluster = "resource \"google_container_cluster\" \"main\" {\n  name     = \"main\"\n  location = \"europe-west1\"\n"
	hclPool    = "resource \"google_container_node_pool\" \"apps\" {\n  location   = \"europe-west1\"\n  node_count = 1\n"
	hclEnd     = "}\n"

	hclStandard    = hclCluster + "  initial_node_count = 1\n"
	hclUnprotected = hclStandard + "  deletion_protection = false\n"
	hclPoolByName  = hclPool + "  name       = \"apps\"\n  cluster    = google_container_cluster.main.name\n"
	hclRemoved     = "removed {\n  from = google_container_node_pool.apps\n"
	hclDescribed   = "  description = \"Shop\"\n"

	hclProvider6 = "terraform {\n  required_providers {\n    google = { version = \"~> 6.0\" }\n  }\n}\n"

	hclSized = hclCluster + "  initial_node_count = var.size.nodes\n" + hclEnd + "variable \"size\" {\n  type = object({ nodes = number })\n"

	typeDocs      = "https://opentofu.org/docs/language/expressions/type-constraints/"
	lifecycleDocs = "https://developer.hashicorp.com/terraform/language/meta-arguments/lifecycle"
)

// maxPrefixLength leaves room in a name of 40 characters for the 26 that provider 7 appends.
const maxPrefixLength = 14

// terraformRules are about Terraform and its Google provider. Planning reports those with no Check.
var terraformRules = []rulekit.Rule{
	{
		Name: ruleid.TerraformInvalid.String(), Severity: plan.Error,
		Summary: "Terraform refuses the source before it plans.",
		Explanation: "An attribute is misspelt, missing or not in the pinned release of the provider, has the wrong type or a value that the provider does not take, or is set beside one " +
			"that it conflicts with, which holds even for enable_autopilot = false. Or a validation or a precondition fails, or a module " +
			"call does not suit its module, or no release meets the constraints. It is a warning where the pipeline may give other values than the files do.",
		Remedy:   "Correct the value, or remove one of the two attributes. In a module, set it to null.",
		Evidence: []string{providerDocs},
		Failing:  rulekit.Example{Head: hclCluster + "  enable_autopilot = true\n  enable_shielded_nodes = true\n" + hclEnd},
		Passing:  rulekit.Example{Head: hclCluster + "  enable_autopilot = true\n" + hclEnd},
	},
	{
		Name: ruleid.ValueIgnored.String(), Severity: plan.Warning,
		Summary: "A value reaches no variable, so it changes nothing.",
		Explanation: "Terraform drops an attribute that the variable's object type does not have, and says nothing. " +
			"Of a value in a variable file for which no variable is declared, it only warns.",
		Remedy:   "Correct the name, or add it to the variable's type.",
		Evidence: []string{typeDocs},
		Failing:  rulekit.Example{Head: hclSized + "  default = { nodes = 1, disk = 300 }\n" + hclEnd},
		Passing:  rulekit.Example{Head: hclSized + "  default = { nodes = 1 }\n" + hclEnd},
	},
	{
		Name: ruleid.RemovedWithoutDestroy.String(), Severity: plan.Warning,
		Summary: "A removed block does not say whether it destroys.",
		Explanation: "Terraform then destroys the resource, and OpenTofu only forgets it, so that it runs on and is billed. " +
			"The plan follows OpenTofu where the root module has a .tofu file, and Terraform otherwise.",
		Remedy:   "Add a lifecycle block that sets destroy to true or false.",
		Evidence: []string{"https://opentofu.org/docs/language/resources/behavior", "https://developer.hashicorp.com/terraform/language/state/remove"},
		Failing:  rulekit.Example{Base: hclStandard + hclEnd + hclPoolByName + hclEnd, Head: hclStandard + hclEnd + hclRemoved + hclEnd},
		Passing: rulekit.Example{Base: hclStandard + hclEnd + hclPoolByName + hclEnd,
			Head: hclStandard + hclEnd + hclRemoved + "  lifecycle {\n    destroy = false\n  }\n" + hclEnd},
	},
	{
		Name: ruleid.DestroyRefused.String(), Severity: plan.Error,
		Summary: "The change destroys a resource that is protected.",
		Explanation: "deletion_protection, which is on by default, and deletion_policy are read from the state when the destroy step comes. " +
			"The plan passes, and the apply fails after it has deleted the cluster's separate pools. prevent_destroy fails the plan.",
		Remedy:   "Undo the change. If it is intended, apply deletion_protection = false in a change of its own first.",
		Evidence: []string{providerDocs, lifecycleDocs},
		Failing:  rulekit.Example{Base: hclStandard + hclEnd, Head: hclUnprotected + hclDescribed + hclEnd},
		Passing:  rulekit.Example{Base: hclStandard + hclEnd, Head: hclUnprotected + hclEnd},
	},
	{
		Name: ruleid.ForcesReplacement.String(), Severity: plan.Warning,
		Summary:     "An attribute cannot change in place, so Terraform replaces the resource.",
		Explanation: "This names the cause; the deletion rule reports the loss. Adding or removing a node_pool block replaces the whole cluster.",
		Remedy:      "Undo the edit, or declare a new resource beside the old one and move the workloads first.",
		Evidence:    []string{providerIssues + "1712"},
		Failing:     rulekit.Example{Base: hclUnprotected + hclEnd, Head: hclUnprotected + hclDescribed + hclEnd},
		Passing:     rulekit.Example{Base: hclUnprotected + hclEnd, Head: hclUnprotected + "  resource_labels = { team = \"shop\" }\n" + hclEnd},
	},
	{
		Name: ruleid.PoolLost.String(), Severity: plan.Error,
		Summary: "The apply deletes a pool that Terraform's plan leaves alone.",
		Explanation: "A pool that refers to its cluster by name goes with the old cluster when that is replaced, and comes back only at the " +
			"next apply. remove_default_node_pool deletes whichever pool is named default-pool, whoever declares it.",
		Remedy:   "Set cluster to the cluster's id, so that a new cluster gets new pools. That edit itself replaces the pool.",
		Evidence: []string{providerIssues + "13501", providerIssues + "3409"},
		Failing: rulekit.Example{Base: hclUnprotected + hclEnd + hclPoolByName + hclEnd,
			Head: hclUnprotected + hclDescribed + hclEnd + hclPoolByName + hclEnd},
		Passing: rulekit.Example{Head: hclUnprotected + hclEnd + hclPoolByName + hclEnd},
	},
	{
		Name: ruleid.ProviderRelease.String(), Severity: plan.Info,
		Summary: "Another release of the provider that the constraints allow treats this edit differently.",
		Explanation: "With no lock file, terraform init takes the newest release that meets the constraints, and so does the plan. " +
			"A folder that was set up earlier keeps an older one, which may replace the resource or refuse the argument.",
		Remedy:   "Commit .terraform.lock.hcl, or raise the constraint's lower bound.",
		Evidence: []string{providerDocs},
		Failing:  rulekit.Example{Base: hclProvider6 + hclStandard + hclEnd, Head: hclProvider6 + hclStandard + "  enable_multi_networking = true\n" + hclEnd},
		Passing:  rulekit.Example{Base: hclProvider6 + hclStandard + hclEnd, Head: hclProvider6 + hclStandard + "  enable_legacy_abac = true\n" + hclEnd},
	},
	{
		Name: "name-prefix-length", Severity: plan.Error,
		Summary:     "A pool's name_prefix leaves no room for what the provider appends.",
		Explanation: "Up to release 7 the provider appends 26 characters, and GKE allows 40. The plan passes, and the apply fails with 400.",
		Remedy:      "Shorten name_prefix to 14 characters or fewer.",
		Evidence:    []string{providerIssues + "8261"},
		Failing:     rulekit.Example{Head: hclPool + "  cluster    = \"main\"\n  name_prefix = \"storefront-general-\"\n" + hclEnd},
		Passing:     rulekit.Example{Head: hclPool + "  cluster    = \"main\"\n  name_prefix = \"storefront-\"\n" + hclEnd},
		Check: onDeclaredPools(func(p *rulekit.Pass, pool block) {
			if prefix := pool.text("name_prefix"); len(prefix) > maxPrefixLength && p.IsNew() && providerHas(p, releases.AppendsLongSuffix) {
				p.ReportField(pool.at("name_prefix"), "%s has %d characters, so the generated name is longer than the 40 that GKE allows", pool.at("name_prefix"), len(prefix))
			}
		}),
	},
	{
		Name: "component-order", Severity: plan.Warning, Kind: gke.ClusterKind,
		Summary: "Monitoring components are not in the order in which GKE has been seen to return them.",
		Explanation: "GKE treats the list as a set, while the provider compares it item by item up to release 7. " +
			"Every plan can then show an update that changes nothing.",
		Remedy:   "List the components in GKE's order, or put the attribute under ignore_changes.",
		Evidence: []string{providerIssues + "28688", "https://github.com/GoogleCloudPlatform/cluster-toolkit/issues/6331"},
		Failing:  rulekit.Example{Head: hclStandard + "  monitoring_config {\n    enable_components = [\"SYSTEM_COMPONENTS\", \"POD\", \"HPA\"]\n  }\n" + hclEnd},
		Passing:  rulekit.Example{Head: hclStandard + "  monitoring_config {\n    enable_components = [\"SYSTEM_COMPONENTS\", \"HPA\", \"POD\"]\n  }\n" + hclEnd},
		Check:    checkComponentOrder,
	},
}

// byInput runs the check that suits what a resource's Input holds.
func byInput(onAttributes, onObject func(*rulekit.Pass)) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if p.Traits.ReadsObjects {
			onObject(p)
		} else {
			onAttributes(p)
		}
	}
}

// onDeclaredPools runs a check on the attributes of a Terraform pool, or of each of a cluster's node_pool blocks.
func onDeclaredPools(checkPool func(*rulekit.Pass, block)) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if p.Traits.ReadsObjects {
			return
		}
		if p.Address.Kind() == gke.PoolKind {
			checkPool(p, block{object: p.Input})
		}
		for i, inline := range jsontree.List(p.Input, "node_pool") {
			checkPool(p, block{jsontree.Child(inline, ""), itemPath("node_pool", i)})
		}
	}
}

// mayIgnoreChanges reports whether ignore_changes lists a field, or cannot be seen, as in a plan without its source.
func mayIgnoreChanges(p *rulekit.Pass, field string) bool {
	return p.Input["lifecycle"] == nil ||
		slices.ContainsFunc(jsontree.Strings(p.Input, "lifecycle.ignore_changes"), func(ignored string) bool { return jsontree.Within(field, ignored) })
}

// providerHas reports whether a resource's provider has a habit. Without the source, it is taken to be the newest known.
func providerHas(p *rulekit.Pass, habit releases.Span) bool {
	release, err := releases.Parse(jsontree.String(p.Input, "provider_version"))
	if err != nil {
		release = releases.Newest()
	}
	return habit.Has(release)
}

func checkComponentOrder(p *rulekit.Pass) {
	const field = "monitoring_config.enable_components"
	written := jsontree.Strings(p.Input, field)
	if len(written) == 0 || mayIgnoreChanges(p, field) || !providerHas(p, releases.ComparesComponentsInOrder) {
		return
	}
	if p.Group.Before != nil && p.Group.Before.Live && slices.Equal(written, jsontree.Strings(p.Before, metricsPath)) {
		return
	}
	order := jsontree.Strings(gke.Describe(gke.ClusterKind, metricsPath).Default, "")
	written = slices.DeleteFunc(written, func(name string) bool { return !slices.Contains(order, name) })
	order = slices.DeleteFunc(order, func(name string) bool { return !slices.Contains(written, name) })
	if !slices.Equal(slices.Compact(written), order) {
		p.ReportField(field, "%s is not in GKE's order, %s, so every plan may show an update", field, jsontree.Format(jsontree.ListOf(order...)))
	}
}

func checkTerraformCount(p *rulekit.Pass, pool block) {
	field := pool.at("node_count")
	if pool.get("node_count") != nil && pool.get("autoscaling") != nil && !mayIgnoreChanges(p, field) {
		p.ReportField(field, "%s is set beside autoscaling, so every apply undoes the autoscaler's work", field).
			Given(rulekit.Fact{Value: pool.get("node_count")}, rulekit.Fact{Value: pool.get("autoscaling")}).
			Remedy("Use initial_node_count instead, or list node_count under ignore_changes.")
	}
}

func checkTerraformVersion(p *rulekit.Pass, pool block) {
	field, upgrades := pool.at("version"), pool.get("management.auto_upgrade")
	if upgrades == nil && pool.path == "" {
		upgrades = p.Own("management.autoUpgrade").True()
	}
	if pool.text("version") != "" && (upgrades == nil || upgrades == true) && !mayIgnoreChanges(p, field) {
		p.ReportField(field, "%s is pinned while auto-upgrade is on, so each automatic upgrade is followed by an apply that undoes it", field).
			Remedy("Remove version, list it under ignore_changes, or set management.auto_upgrade to false.")
	}
}
