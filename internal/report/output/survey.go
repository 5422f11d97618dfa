package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// surveyItems is how many inputs, resources or files of one kind a survey lists unless it is verbose.
const surveyItems = 8

// Survey writes what gkeplan believes is deployed, as text.
func Survey(survey *plan.Survey, verbose bool) string {
	var text strings.Builder
	list := func(label string, items ...string) {
		if !verbose && len(items) > surveyItems+1 {
			items = append(items[:surveyItems:surveyItems], fmt.Sprintf("and %d more (--verbose lists all)", len(items)-surveyItems))
		}
		for _, item := range items {
			fmt.Fprintf(&text, "  %-11s %s\n", label, Line(item))
			label = ""
		}
	}
	for _, u := range survey.Units {
		traits := slices.DeleteFunc([]string{u.Format, u.ApplyMode}, func(trait string) bool { return trait == "" })
		if u.Touched {
			traits = append(traits, "changed")
		}
		text.WriteString(Line(u.Name))
		if len(traits) > 0 {
			fmt.Fprintf(&text, "  [%s]", strings.Join(traits, ", "))
		}
		text.WriteString("\n")
		list("found:", u.FoundBy)
		if u.AppliedBy != "" {
			list("applied by:", u.AppliedBy)
		}
		list("reads:", u.Inputs...)
		var ids []string
		for _, resource := range u.Resources {
			ids = append(ids, resource.ID)
		}
		list("deploys:", ids...)
		list("not seen:", u.Unseen...)
		text.WriteString("\n")
	}
	if len(survey.Units) == 0 {
		text.WriteString("No unit contains a GKE cluster or node pool.\n\n")
	}
	for _, binding := range survey.Bindings {
		fmt.Fprintf(&text, "%s  [workloads]\n", Line(binding.Source))
		list("runs on:", boundTo(binding))
		list("because:", binding.Evidence)
		var ids []string
		for _, workload := range binding.Workloads {
			ids = append(ids, workload.ID)
		}
		list("deploys:", ids...)
		list("not read:", nonEmpty(binding.Unread)...)
		text.WriteString("\n")
	}
	var reasons []string
	byReason := map[string][]string{}
	for _, file := range survey.PassedOver {
		if byReason[file.Reason] == nil {
			reasons = append(reasons, file.Reason)
		}
		byReason[file.Reason] = append(byReason[file.Reason], file.File)
	}
	for _, reason := range reasons {
		fmt.Fprintf(&text, "Skipped, because %s:\n", Line(reason))
		list("", byReason[reason]...)
		text.WriteString("\n")
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func boundTo(binding plan.Binding) string {
	if len(binding.Clusters) == 0 {
		return "unbound, so not checked"
	}
	var names []string
	for _, cluster := range binding.Clusters {
		names = append(names, fmt.Sprintf("%s (%s, %s)", cluster.Cluster, cluster.Project, cluster.Location))
	}
	return strings.Join(names, ", ") + unless(!binding.Guessed, ", as a guess")
}
