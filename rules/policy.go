package rules

import (
	"github.com/gkeplan/gkeplan/internal/check"
	"github.com/gkeplan/gkeplan/internal/plan"
)

var policyRules = []check.Rule{
	{
		Name: "invalid-ignore", Severity: plan.Warning,
		Summary:     "An ignore has no reason, or names no known rule.",
		Explanation: "The reason tells the next reader why a finding was accepted. An ignore without one hides nothing.",
		Remedy:      `Write it as "rule-name: reason".`,
	},
	{
		Name: "unused-ignore", Severity: plan.Warning,
		Summary:     "An ignore matches no finding.",
		Explanation: "An ignore that is left behind would hide the next real finding of its rule.",
		Remedy:      "Remove the rule from the ignore.",
	},
}
