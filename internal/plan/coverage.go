package plan

import "slices"

// Coverage says how much of the input a plan looked at.
type Coverage struct {
	// Files holds each file that differs between base and head.
	Files []File `json:"files,omitempty"`
	// Unread lists what the change touches that was not read, and that has no sign of GKE.
	Unread []Gap `json:"unread,omitempty"`
	// Resolved lists the versions that constraints and branches led to.
	Resolved []Resolved `json:"resolved,omitempty"`
	// MustBeComplete means that a gap fails the run.
	MustBeComplete bool `json:"mustBeComplete,omitempty"`
	// Unexamined is set where the plan left out what the change cannot reach.
	Unexamined Unexamined `json:"unexamined,omitzero"`
	// Workloads is set where the change concerns a cluster, and the files may have workloads.
	Workloads WorkloadCount `json:"workloads,omitzero"`
}

// Unexamined counts what a short plan left out, each thing once: units that were not rendered, manifests
// of other units that were not parsed, and clusters and pools that were read and not simulated.
type Unexamined struct {
	Units     int `json:"units,omitempty"`
	Files     int `json:"files,omitempty"`
	Resources int `json:"resources,omitempty"`
}

// FileState is what became of a changed file.
type FileState string

// The states.
const (
	Planned    FileState = "planned"    // a unit read it, and was planned at both revisions
	Irrelevant FileState = "irrelevant" // nothing suggests that it feeds GKE
	Unread     FileState = "unread"     // it points at something that was not read, and that has no sign of GKE
	InGap      FileState = "gap"        // it may feed GKE in a way that was not followed
)

// File is one changed file.
type File struct {
	File  string    `json:"file"`
	State FileState `json:"state"`
	// ReadBy holds every unit that reads it, and Units those that were planned.
	ReadBy []string `json:"-"`
	Units  []string `json:"units,omitempty"`
	Reason string   `json:"reason,omitempty"`
}

// Resolved is the version of a remote source that was read, where the files name a constraint or a branch.
type Resolved struct {
	Source string `json:"source"`
	// Asked is empty where the files name no version at all.
	Asked   string `json:"asked,omitempty"`
	Version string `json:"version"`
}

// AddGaps lists each gap as incomplete or as unread, and gives that state to the files that it follows from.
func (p *Plan) AddGaps(gaps ...Gap) {
	for _, gap := range gaps {
		switch {
		case !gap.IsUnread():
			p.Incomplete = append(p.Incomplete, gap)
		case !slices.ContainsFunc(p.Unread, gap.isBeside):
			p.Unread = append(p.Unread, gap)
		}
		for i, file := range p.Files {
			isRead := slices.Contains(file.ReadBy, gap.Unit)
			isHidden := file.State == Irrelevant || file.State == Unread && !gap.IsUnread()
			isWhereItStands := file.State == Planned && file.File == gap.File && !gap.IsUnread()
			if isRead && (isHidden || isWhereItStands) {
				p.Files[i].State, p.Files[i].Reason = gap.State(), gap.Reason
			}
		}
	}
}
