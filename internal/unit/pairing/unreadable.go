package pairing

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// reportUnreadable speaks once of each manifest that a unit left out.
func (p *Paired) reportUnreadable(r *unit.Revision, matches []*match) {
	files := map[string]*krm.File{}
	for _, m := range matches {
		own, _ := m.sides(r)
		for _, file := range own.result.Unreadable {
			files[file.Name] = file
		}
	}
	var templates []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		if p.Touches(name) {
			p.unseen[r], p.unparsed[r] = append(p.unseen[r], name), append(p.unparsed[r], file.Text()...)
		}
		if !file.IsTemplate() {
			p.reportFault(r, file)
		} else if file.Mentions.Any(krm.GKE) {
			templates = append(templates, name)
		}
	}
	p.reportTemplates(r, templates)
}

func (p *Paired) addFileGap(name, reason, remedy string) {
	if p.unreadable[name] == "" {
		p.unreadable[name] = reason
		p.gaps = append(p.gaps, plan.Gap{Position: plan.InFile(p.Label(name)), Reason: reason, Remedy: remedy})
	}
}

// reportTemplates gives one notice for all the templates that belong to no chart.
func (p *Paired) reportTemplates(r *unit.Revision, names []string) {
	for _, name := range names {
		if p.Before == nil || p.Touches(name) {
			p.addFileGap(name, "it is a template of a GKE object, and what fills it in is not known", "Plan the rendered output instead.")
		}
	}
	if len(names) > 0 {
		p.report(r, plan.Finding{
			Rule: ruleid.HelmTemplate, Severity: plan.Info, Position: r.Position(names[0], 0, 0),
			Message: "Templates of GKE objects that belong to no chart were skipped.",
		})
	}
}

// reportFault speaks of a file that cannot be read or parsed. At head it fails the run if it may hold GKE objects.
func (p *Paired) reportFault(r *unit.Revision, file *krm.File) {
	name, isChanged := file.Name, p.Touches(file.Name)
	_, err := file.Objects()
	if file.Absent {
		err = errors.New("it is a symbolic link to nothing")
	}
	line, cause := yamldoc.Cause(err)
	isBadLink := file.Absent || errors.Is(err, source.ErrOutside) || errors.Is(err, source.ErrLinkLoop)
	isUnseen := file.ReadErr != nil && !isBadLink || isBadLink && isChanged
	mayBeGKE := p.Mentions(name).Any(krm.GKE) || isUnseen || r.IsNamed(name)
	finding := plan.Finding{
		Rule: ruleid.UnreadableFile, Severity: plan.Warning, Position: r.Position(name, line, 0),
		Message: fmt.Sprintf("The file cannot be read: %s.", cause),
	}
	switch {
	case mayBeGKE && r.IsBase && isChanged:
		p.addFileGap(name, "the file cannot be read at the base, so there is nothing to compare with: "+cause,
			"Plan against a commit from before the fault, or with --live.")
	case mayBeGKE && !r.IsBase:
		p.failed, finding.Severity = true, plan.Error
		p.addFileGap(name, "the file cannot be read, so its contents are not planned", "")
		p.report(r, finding)
	case isBadLink:
		p.report(r, finding)
	case !r.IsBase && isChanged && heldContext(r.Other().File(name)):
		p.addFileGap(name, "the file cannot be read, and it had objects that a cluster may depend on: "+cause, "Fix the file.")
	}
}

func heldContext(file *krm.File) bool {
	objects, _ := file.Objects()
	return slices.ContainsFunc(objects, (*krm.Object).Matters)
}
