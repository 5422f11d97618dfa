package rules

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

var telemetryRules = []rulekit.Rule{
	{
		Name: "telemetry-components", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "GKE refuses the list of log or metric components.",
		Explanation: "A list that is not empty must include SYSTEM_COMPONENTS. Kube state metrics need managed Prometheus, " +
			"and WORKLOADS metrics were removed in 1.24.",
		Remedy:   "Add SYSTEM_COMPONENTS to the list.",
		Evidence: []string{gkeDocs + "how-to/configure-metrics", gkeDocs + "how-to/kube-state-metrics", "https://github.com/mozilla/terraform-modules/pull/69"},
		Failing:  rulekit.Example{Head: cluster + "  loggingConfig: {enableComponents: [WORKLOADS]}\n"},
		Passing:  rulekit.Example{Head: cluster + "  loggingConfig: {enableComponents: [SYSTEM_COMPONENTS, WORKLOADS]}\n"},
		Check:    checkComponents,
	},
	{
		Name: "conflicting-telemetry", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "A new cluster sets logging and monitoring in two ways.",
		Explanation: "The service names, cluster telemetry and the component lists are three generations of one setting. GKE refuses " +
			"a new cluster that has a service name beside either of the others, even across logs and metrics. For an update it is a warning.",
		Remedy:   "Keep only the logging and monitoring configs, or none of these fields.",
		Evidence: []string{connectorIssues + "699", providerIssues + "10361", moduleIssues + "1144"},
		Failing:  rulekit.Example{Head: cluster + "  clusterTelemetry: {type: ENABLED}\n  loggingService: logging.googleapis.com/kubernetes\n"},
		Passing:  rulekit.Example{Head: cluster + "  clusterTelemetry: {type: ENABLED}\n"},
		Check:    checkTelemetryConflict,
	},
}

func checkComponents(p *rulekit.Pass) {
	const system = "SYSTEM_COMPONENTS"
	for _, path := range [...]string{logsPath, metricsPath} {
		list := jsontree.List(p.Stated, path)
		// Another spelling of the component is the enum rule's to report.
		isSystem := func(item any) bool {
			return item == system || jsontree.IsUnknown(item) || hint.Respelled(jsontree.String(item, ""), []string{system}) != ""
		}
		if len(list) > 0 && !slices.ContainsFunc(list, isSystem) {
			p.Report(path, "%s must include %s", p.Name(path), system)
		}
	}
	metrics := jsontree.List(p.Stated, metricsPath)
	if i := slices.Index(metrics, "WORKLOADS"); i >= 0 {
		p.Report(itemPath(metricsPath, i), "%s has WORKLOADS, which was removed in 1.24", p.Name(metricsPath)).Remedy("Use managed Prometheus for workload metrics.")
	}
	if len(metrics) == 0 || !writes(p, prometheusPath, false) {
		return
	}
	for _, group := range [...]struct {
		components []any
		severity   plan.Severity
	}{
		{[]any{"POD", "DEPLOYMENT", "STATEFULSET", "DAEMONSET", "HPA", "STORAGE", "JOBSET"}, plan.Error},
		{[]any{"CADVISOR", "KUBELET", "DCGM"}, plan.Warning},
	} {
		if i := slices.IndexFunc(metrics, func(item any) bool { return slices.Contains(group.components, item) }); i >= 0 {
			p.Report(prometheusPath, "%s is false, and the %s metrics in %s need managed Prometheus", p.Name(prometheusPath), metrics[i], p.Name(metricsPath)).
				AtMost(group.severity).Remedy("Turn on managed Prometheus, or remove the components that need it.")
			return
		}
	}
}

func checkTelemetryConflict(p *rulekit.Pass) {
	firstWritten := func(paths ...string) string {
		for _, path := range paths {
			value := p.Stated[path]
			if !jsontree.IsZero(value) && !jsontree.IsUnknown(value) && p.Written(path) {
				return path
			}
		}
		return ""
	}
	service := firstWritten("loggingService", "monitoringService")
	if service == "" || !p.IsNew() && len(p.Calls) == 0 {
		return
	}
	other := firstWritten("clusterTelemetry", "loggingConfig", "monitoringConfig")
	// An update sends one field at a time, so it is doubtful only while the change brings them together.
	broughtTogether := p.IsNew() || isEdited(p, service) || isEdited(p, other)
	if other == "" || !broughtTogether {
		return
	}
	report := p.Report(other, "%s cannot be combined with %s", p.Name(other), p.Name(service))
	if !p.IsNew() {
		report.AtMost(plan.Warning)
	}
}
