// Package rules is the catalogue of gkeplan's rules: one declaration a rule, in files by topic.
package rules

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
)

// topics are the pages of the reference. Where two rules fault one field equally, the earlier one is reported.
var topics = []struct {
	rulekit.Topic
	lists [][]rulekit.Rule
}{
	{rulekit.Topic{Page: "input", Title: "Input"}, lists{inputRules}},
	{rulekit.Topic{Page: "admission", Title: "Admission"}, lists{admissionRules}},
	{rulekit.Topic{Page: "reconciling", Title: "Reconciling"}, lists{reconcileRules}},
	{rulekit.Topic{Page: "running", Title: "What already runs"}, lists{runningRules, inheritanceRules, orgPolicyRules}},
	{rulekit.Topic{Page: "values", Title: "Values, names and labels"}, lists{valueRules, nameRules, labelRules, referenceRules}},
	{rulekit.Topic{Page: "machines", Title: "Machines and node features"}, lists{machineRules, nodeFeatureRules}},
	{rulekit.Topic{Page: "sizing", Title: "Size and autoscaling"}, lists{sizingRules, provisioningRules}},
	{rulekit.Topic{Page: "network", Title: "Network"}, lists{rangeRules, rangeUseRules, capacityRules, networkRules}},
	{rulekit.Topic{Page: "features", Title: "Cluster features"}, lists{featureRules, telemetryRules}},
	{rulekit.Topic{Page: "versions", Title: "Versions"}, lists{versionRules}},
	{rulekit.Topic{Page: "live", Title: "Live state"}, lists{liveRules}},
	{rulekit.Topic{Page: "maintenance", Title: "Maintenance"}, lists{maintenanceRules}},
	{rulekit.Topic{Page: "changes", Title: "Disruption, hazards and cost"}, lists{changeRules, hazardRules, costRules}},
	{rulekit.Topic{Page: "workloads", Title: "Workloads"}, lists{workloadRules}},
	{rulekit.Topic{Page: "fights", Title: "Settings that fight GKE"}, lists{fightRules}},
	{rulekit.Topic{Page: "terraform", Title: "Terraform"}, lists{terraformRules}},
	{rulekit.Topic{Page: "policy", Title: "Ignores and policies"}, lists{policyRules}},
	{rulekit.Topic{Page: "security", Title: "Security posture"}, lists{clusterSecurityRules, nodeSecurityRules}},
	{rulekit.Topic{Page: "reliability", Title: "Reliability posture"}, lists{reliabilityRules}},
}

type lists = [][]rulekit.Rule

// Catalogue returns every rule.
func Catalogue() []rulekit.Rule {
	var all []rulekit.Rule
	for _, topic := range topics {
		for _, rule := range slices.Concat(topic.lists...) {
			rule.Topic = topic.Topic
			all = append(all, rule)
		}
	}
	return all
}
