package rulekit

import (
	"fmt"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Pass is one rule's look at one resource.
type Pass struct {
	*Resource
	// cluster is the resource that declares the group's cluster, or nil.
	cluster *Resource
	rule    *Rule
	reports []*Report
}

// Run checks one resource against rules, in their order. The findings have a rule, a severity, a
// field and a message.
func Run(rules []*Rule, resource *Resource) []plan.Finding {
	pass := &Pass{Resource: resource, cluster: resource.Group.declaredCluster()}
	kind := resource.Address.Kind()
	for _, rule := range rules {
		fitsKind := rule.Kind == "" || rule.Kind == kind
		hasSubject := resource.Stated != nil || rule.AboutController
		if rule.Check != nil && fitsKind && hasSubject {
			pass.rule = rule
			rule.Check(pass)
		}
	}
	var findings []plan.Finding
	for _, report := range pass.reports {
		if !report.unknown {
			findings = append(findings, report.finding)
		}
	}
	return findings
}

// Name returns the controller's name for an API path, for use in a message.
func (p *Pass) Name(apiPath string) string {
	field, _ := p.Source.Field(apiPath)
	return field
}

// Written reports whether the declaration writes an API path.
func (p *Pass) Written(apiPath string) bool {
	_, written := p.Source.Field(apiPath)
	return written
}

// Report records a finding at an API path, given the value there. The arguments are treated as by
// ReportField.
func (p *Pass) Report(apiPath, format string, args ...any) *Report {
	field, written := p.Source.Field(apiPath)
	fact := p.Own(jsontree.WithoutIndexes(apiPath))
	if written {
		fact = Fact{Value: fact.Value}
	}
	return p.ReportField(field, format, args...).Given(fact)
}

// ReportField records a finding at one of the controller's own fields. It rests on every argument
// that is a Fact, and is dropped if an argument is unknown.
func (p *Pass) ReportField(field, format string, args ...any) *Report {
	report := &Report{finding: plan.Finding{
		Rule: ruleid.Named(p.rule.Name), Severity: p.rule.Severity, Field: field, Message: fmt.Sprintf(format, args...),
	}}
	for _, arg := range args {
		fact, isFact := arg.(Fact)
		if !isFact {
			fact = Fact{Value: arg}
		}
		report.Given(fact)
	}
	p.reports = append(p.reports, report)
	return report
}

// Report is a finding that its rule may still refine.
type Report struct {
	finding plan.Finding
	unknown bool
}

// Given says what else the finding rests on. An unknown fact drops it, and an assumed one makes
// it at most a warning.
func (r *Report) Given(facts ...Fact) *Report {
	for _, fact := range facts {
		r.unknown = r.unknown || fact.Unknown()
		if !fact.Sure() {
			r.AtMost(plan.Warning)
		}
	}
	return r
}

// AtMost lowers the finding's severity.
func (r *Report) AtMost(severity plan.Severity) *Report {
	if severity.Rank() < r.finding.Severity.Rank() {
		r.finding.Severity = severity
	}
	return r
}

// Remedy replaces the rule's remedy.
func (r *Report) Remedy(format string, args ...any) *Report {
	r.finding.Remedy = fmt.Sprintf(format, args...)
	return r
}

// About names the fault, where the message also tells of what is around it.
func (r *Report) About(fault string) *Report {
	r.finding.Fault = fault
	return r
}

// Fix attaches an edit that is mechanical and safe.
func (r *Report) Fix(fix plan.Fix) *Report {
	r.finding.Fix = &fix
	return r
}

// Counting records the number of nodes that the message states.
func (r *Report) Counting(nodes plan.NodeCount) *Report {
	r.finding.Nodes = nodes
	return r
}
