package rulekit

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// Rule is the one declaration of a rule.
type Rule struct {
	// Name is readable and never changes, such as update-loop.
	Name string
	// Set is empty for a default rule, or names the opt-in set.
	Set string
	// Topic is given by the catalogue.
	Topic Topic
	// Severity is the worst that the rule reports.
	Severity plan.Severity
	// Summary is one short sentence; Explanation says why it matters.
	Summary, Explanation string
	// Remedy is used for findings that have none of their own.
	Remedy string
	// Evidence holds public URLs.
	Evidence []string
	// Explains names rules whose findings, at the same field or at the list that holds it, are only a
	// symptom of this rule's. They are left out unless they are more severe.
	Explains []string
	// StandsAlone marks a rule whose findings neither hide others at the same field nor are hidden.
	StandsAlone bool
	// Kind limits Check to clusters or to pools. Empty means both.
	Kind gke.Kind
	// AboutController marks a rule about a controller's own behaviour, whose Check also sees resources
	// with no Stated object. A rule about GKE never does.
	AboutController bool
	// Reads declares the kinds of Kubernetes object that the rule needs, besides those of the controllers.
	Reads []*krm.Interest
	// Failing draws the rule and Passing does not. Both run as tests.
	Failing, Passing Example
	// Constraints lists the rows that Check goes through, if it has any.
	Constraints func() []Constraint
	// Check is nil for a rule whose findings a stage of planning reports by name.
	Check func(*Pass)
}

// Topic is a page of the reference.
type Topic struct{ Page, Title string }

// Constraint is one row of a rule, as the reference shows it.
type Constraint struct {
	Text     string
	Severity plan.Severity
	// Evidence is a public URL. Answer is a part of GKE's refusal as it has been quoted in public, or empty.
	Evidence, Answer string
}

// Example is a small input for a rule. Each text is one file of YAML documents, or of HCL, or a
// txtar archive of several files.
type Example struct {
	// Base is empty for a lint.
	Base, Head string
	// Earlier, if set, is the commit before the base.
	Earlier string
	// Live is a live file.
	Live string
	// Config is a config file, less its apiVersion and kind.
	Config string
}
