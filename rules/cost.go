package rules

import (
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

const (
	sixteenN2CPUs = "quotas: [{region: europe-west1, family: n2, limit: 16}]\n"
	smallN2Nodes  = "  nodeConfig: {machineType: n2-standard-4}\n"
	largeN2Nodes  = "  nodeConfig: {machineType: n2-standard-8}\n"
)

// costRules are about what a change needs of a project.
var costRules = []rulekit.Rule{
	{
		Name: ruleid.QuotaExceeded.String(), Severity: plan.Warning,
		Summary: "A change needs more vCPUs or GPUs than a quota that the config states.",
		Explanation: "Every declared pool of the project, region and family counts at its maximum, with the extra nodes of a surge or " +
			"blue-green update. Past the quota a pool stops growing, and an update that may take no node away stalls.",
		Remedy:   "Have the quota raised first, or lower the pools' ceilings or their surge.",
		Evidence: []string{gkeDocs + "how-to/node-upgrades-quota"},
		Failing:  rulekit.Example{Config: sixteenN2CPUs, Base: cluster, Head: cluster + next + pool + largeN2Nodes},
		Passing:  rulekit.Example{Config: sixteenN2CPUs, Base: cluster, Head: cluster + next + pool + smallN2Nodes},
	},
}
