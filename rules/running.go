package rules

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	cloudDNS     = hclStandard + "  dns_config {\n    cluster_dns = \"CLOUD_DNS\"\n"
	ownScope     = "    cluster_dns_scope = \"CLUSTER_SCOPE\"\n"
	withCloudDNS = cloudDNS + ownScope + "  }\n" + hclEnd
	largerNodes  = "  nodeConfig: {machineType: e2-standard-8}\n"
	smallerNodes = "  nodeConfig: {machineType: e2-standard-4}\n"
)

// runningRules are about the difference between creating a resource and changing one that runs.
var runningRules = []rulekit.Rule{
	{
		Name: ruleid.FailsIfRecreated.String(), Severity: plan.Warning,
		Summary: "A resource that runs could not be created as it is written.",
		Explanation: "The controller makes some checks only at creation, so edits and imports lead past them. Updates work. A replacement " +
			"deletes the resource, and then fails.",
		Remedy:   "Correct the field before the resource has to be created again.",
		Evidence: []string{providerDocs},
		Failing:  rulekit.Example{Base: pool, Head: pool + "  nodeCount: 2\n"},
		Passing:  rulekit.Example{Base: unsizedPool + "  nodeCount: 1\n", Head: unsizedPool + "  nodeCount: 2\n"},
	},
	{
		Name: ruleid.RefusedTransition.String(), Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "GKE does not let a running cluster change in this way.",
		Explanation: "The controller plans an update in place, and GKE answers 400, although a new cluster may have either value. It is an " +
			"error where GKE's pages and a public report agree, and otherwise a warning.",
		Remedy:   "Undo the edit. To get the new value, create another cluster and move the workloads.",
		Evidence: []string{gkeDocs + "how-to/cloud-dns", moduleIssues + "2307"},
		Failing:  rulekit.Example{Base: withCloudDNS, Head: cloudDNS + "    cluster_dns_scope = \"VPC_SCOPE\"\n  }\n" + hclEnd},
		Passing:  rulekit.Example{Base: hclStandard + hclEnd, Head: withCloudDNS},
		Check:    checkTransitions, Constraints: listTransitions,
	},
	{
		Name: ruleid.EmptyUpdate.String(), Severity: plan.Error,
		Summary: "An edit sends an update that sets no field, which GKE refuses.",
		Explanation: "The controller sees that a block is gone, and has nothing to put in its place. GKE answers 400 and keeps the value, so " +
			"every later attempt fails in the same way. It is a warning where GKE's value is assumed.",
		Remedy:   "Keep the block, with the values that turn it off.",
		Evidence: []string{providerIssues + "21948", moduleIssues + "2014", connectorIssues + "3480"},
		Failing:  rulekit.Example{Base: withCloudDNS, Head: hclStandard + hclEnd},
		Passing:  rulekit.Example{Base: withCloudDNS, Head: hclStandard + "  dns_config {\n    cluster_dns = \"KUBE_DNS\"\n  }\n" + hclEnd},
	},
	{
		Name: ruleid.DeniedEditUndone.String(), Severity: plan.Warning,
		Summary: "The base holds an edit that could not be applied, and the change undoes it.",
		Explanation: "What runs is as an earlier commit has it, so the resource is planned against that commit. gkeplan looks back through " +
			"ten edits of the resource's files. It is a notice, unless the attempt may have sent some of its calls.",
		Remedy:   "Check that nobody has forced that edit through by hand. If so, this change is the one that is denied.",
		Evidence: []string{connectorIssues + "568"},
		Failing:  rulekit.Example{Earlier: pool + smallerNodes, Base: pool + largerNodes, Head: pool + smallerNodes},
		Passing:  rulekit.Example{Earlier: pool, Base: pool + autoscaled, Head: pool},
	},
}

func checkTransitions(p *rulekit.Pass) {
	if p.IsNew() || len(p.Calls) == 0 || p.After == nil {
		return
	}
	for _, row := range gke.RefusedTransitions(p.Before, p.After) {
		field := p.Name(row.Path)
		show := func(cluster jsontree.Object) string { return condition{}.show(jsontree.Get(cluster, row.Path)) }
		message := field + " goes from " + show(p.Before) + " to " + show(p.After) + ", but " + row.Reason
		if row.Answer != "" {
			message += `: GKE answers 400, "` + row.Answer + `"`
		}
		p.ReportField(field, "%s", message).Given(rulekit.Fact{Assumed: !row.IsSure || isConditional(p, field)})
	}
}

// isConditional reports whether the call that carries a field depends on what cannot be seen.
func isConditional(p *rulekit.Pass, field string) bool {
	for _, change := range p.Changes {
		if change.Field == field && change.Call > 0 {
			return change.Assumed
		}
	}
	return false
}

func listTransitions() (listed []rulekit.Constraint) {
	for _, row := range gke.Transitions {
		severity := plan.Warning
		if row.IsSure {
			severity = plan.Error
		}
		listed = append(listed, rulekit.Constraint{Text: "`" + row.Path + "` changes: " + row.Reason, Severity: severity, Evidence: row.Source, Answer: row.Answer})
	}
	return listed
}
