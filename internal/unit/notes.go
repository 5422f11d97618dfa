package unit

import "github.com/gkeplan/gkeplan/internal/plan"

// PassOver records that a tool's own rules leave a file out. The reason completes "passed over: ".
func (r *Revision) PassOver(name, reason string) {
	r.Note(name, plan.Gap{Kind: plan.NotDeployed, Reason: reason})
}

// Note records why no unit may read a file. It counts if the change touches the file, and no planned unit reads it.
func (r *Revision) Note(name string, gap plan.Gap) { r.notes.Store(name, gap) }

// NoteOn returns what a format said of a file.
func (r *Revision) NoteOn(name string) (plan.Gap, bool) {
	stored, found := r.notes.Load(name)
	gap, _ := stored.(plan.Gap)
	return gap, found
}

// WarnIfUnread records findings about a file. They are reported if no unit reads it, whether or not the change touches it.
func (r *Revision) WarnIfUnread(name string, findings func() []plan.Finding) {
	r.warnings = append(r.warnings, warning{name, findings})
}

type warning struct {
	name     string
	findings func() []plan.Finding
}

// Warnings returns those findings.
func (r *Revision) Warnings(isRead func(name string) bool) []plan.Finding {
	var findings []plan.Finding
	for _, each := range r.warnings {
		if !isRead(each.name) {
			findings = append(findings, each.findings()...)
		}
	}
	return findings
}
