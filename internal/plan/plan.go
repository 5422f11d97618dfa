// Package plan defines the one result that every renderer reads. Its JSON form is a public
// contract: add fields freely, and never rename or remove one.
package plan

import "github.com/gkeplan/gkeplan/internal/support/jsontree"

// FormatVersion is the version of the JSON form.
const FormatVersion = 1

// Plan is what a change will do.
type Plan struct {
	FormatVersion int `json:"formatVersion"`
	// Base names what the files were compared with. It is empty for a lint.
	Base string `json:"base,omitempty"`
	// MergeBase is set when the files were compared with where the branch left Base, and not with Base itself.
	MergeBase *MergeBase `json:"mergeBase,omitempty"`
	// WorkDir is the folder that the names of files start at, from the repository's root.
	WorkDir string `json:"-"`
	// Live is set when prior state came from GKE.
	Live *LiveState `json:"live,omitempty"`
	// Failed means that some input could not be read, so the run exits with 2.
	Failed bool `json:"failed,omitempty"`
	// Checked counts the clusters and node pools that were looked at.
	Checked int `json:"checked"`
	// Units counts the units that they are in.
	Units int `json:"units,omitempty"`
	// OtherUnits counts those that were read, and whose clusters and pools the change does not reach.
	OtherUnits int         `json:"otherUnits,omitempty"`
	Incomplete []Gap       `json:"incomplete"`
	Resources  []*Resource `json:"resources"`
	// Findings are ordered worst first, and the preexisting ones last.
	Findings []Finding `json:"findings"`
	Coverage
	// Releases are those of the controllers that the changed resources were planned for.
	Releases []Release `json:"releases,omitempty"`
	// Links is set where the files can be seen on the web.
	Links *Links `json:"links,omitempty"`
	// Deletions is set where a pull request's label can allow a deletion.
	Deletions *Deletions `json:"deletions,omitempty"`
	// Footprint is the sum of the resources' own, and Prices says what its costs rest on.
	Footprint *Footprints `json:"footprint,omitempty"`
	Prices    *Prices     `json:"prices,omitempty"`
	// Quotas lists what the change needs more of, if only while it rolls out.
	Quotas []Quota `json:"quotas,omitempty"`
}

// MergeBase is the commit at which the head's history left the base's.
type MergeBase struct {
	Commit string `json:"commit"`
	// Behind counts the base's commits since then, or is 0 if they were not counted.
	Behind int `json:"behind,omitempty"`
}

// Deletions says how a deletion is allowed on a pull request.
type Deletions struct {
	Label string `json:"label"`
	// AllowedBy is the login of who added the label, if it allowed a deletion of this plan.
	AllowedBy string `json:"allowedBy,omitempty"`
}

// Links holds the URLs to which a Position's file is appended, such as https://github.com/acme/infra/blob/COMMIT/.
type Links struct {
	Head string `json:"head"`
	Base string `json:"base,omitempty"`
}

// LiveState says where prior state came from.
type LiveState struct {
	// Source is "GKE" or the name of a file.
	Source string `json:"source"`
	// TakenAt (RFC 3339) and Age, in words, are set for a snapshot.
	TakenAt string `json:"takenAt,omitempty"`
	Age     string `json:"age,omitempty"`
}

// Position is a place in a source file. File has forward slashes and is relative to the working
// directory; Line and Column start at 1 and are 0 when unknown.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Action is what a change asks for.
type Action string

// The actions.
const (
	Create   Action = "create"
	Update   Action = "update"
	Delete   Action = "delete"
	Replace  Action = "replace"
	Abandon  Action = "abandon"
	NoAction Action = "none"
)

// Outcome is how an action ends.
type Outcome string

// The outcomes.
const (
	OK       Outcome = "ok"
	Rejected Outcome = "rejected" // denied at admission, or by Terraform before any call
	Stuck    Outcome = "stuck"    // admitted, but reconciling fails
	Waiting  Outcome = "waiting"  // on a reference
)

// Prior is where a resource's state before the change came from.
type Prior string

// The sources of prior state.
const (
	PriorModel    Prior = "model"    // the base, applied to the model of GKE
	PriorLive     Prior = "live"     // what GKE returned
	PriorFallback Prior = "fallback" // the model, because live state was asked for and is missing
	PriorState    Prior = "state"    // Terraform's state, as its plan gives it
)

// Resource is one cluster or node pool, as one controller manages it.
type Resource struct {
	// ID is Kind/namespace/name or a Terraform address, and is unique within Unit.
	ID   string `json:"id"`
	Unit string `json:"unit"`
	Position
	// Target is what it is in GKE.
	Target  Target  `json:"target,omitzero"`
	Action  Action  `json:"action"`
	Outcome Outcome `json:"outcome"`
	Prior   Prior   `json:"prior,omitempty"`
	// Unedited means that its declaration is the same at the base.
	Unedited bool `json:"unedited,omitempty"`
	// HasNamesake means that its unit declares another cluster of its cluster's name, so that Target's names alone are ambiguous.
	HasNamesake bool `json:"hasNamesake,omitempty"`
	// Adopted means that a new manifest takes over something that already runs.
	Adopted  bool      `json:"adopted,omitempty"`
	Changes  []Change  `json:"changes,omitempty"`
	Capacity *Capacity `json:"capacity,omitempty"`
	// Creates says in short phrases what is created, and Deletes what goes with a deletion.
	Creates   []string    `json:"creates,omitempty"`
	Deletes   []string    `json:"deletes,omitempty"`
	Footprint *Footprints `json:"footprint,omitempty"`
	// SelectedBy lists the stranded workloads that select a node label which the change takes away.
	SelectedBy []Selector `json:"selectedBy,omitempty"`
	Workloads  []Workload `json:"workloads,omitempty"`
	// Calls are the writes of the first reconcile, in order.
	Calls []Call `json:"calls"`
	// Then are writes that only the second reconcile sends.
	Then []Call `json:"then,omitempty"`
	// Repeats are the writes that every later reconcile sends again.
	Repeats []Call `json:"repeats"`
}

// Target names a cluster, or a pool if Pool is set. A part that is not known is a word in braces.
type Target struct {
	Project  string `json:"project"`
	Location string `json:"location"`
	Cluster  string `json:"cluster"`
	Pool     string `json:"pool,omitempty"`
}

// Selector is one place where a workload asks for nodes that have a label.
type Selector struct {
	// Workload is Kind/name, and Label is key=value.
	Workload string `json:"workload"`
	Label    string `json:"label"`
	Position
}

// Cause is why a call is sent.
type Cause string

// The causes.
const (
	ByChange Cause = "change"
	ByDrift  Cause = "drift" // it would be sent without this change
)

// Call is one write to the GKE API.
type Call struct {
	RPC    string          `json:"rpc"`
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Body   jsontree.Object `json:"body,omitzero"`
	// Condition says, in words, on what unseen state the call depends.
	Condition string `json:"condition,omitempty"`
	// Assumed lists the paths in Body whose values come from the model, not from a manifest or GKE.
	Assumed []string `json:"assumed,omitempty"`
	// Refusal is GKE's answer to a request that it refuses whatever it holds.
	Refusal string `json:"refusal,omitempty"`
	Cause   Cause  `json:"cause,omitempty"`
	Impact  Impact `json:"impact"`
}

// Change is one field that differs.
type Change struct {
	// Field is in the controller's own names, such as spec.nodeConfig.imageType.
	Field string `json:"field"`
	Position
	Before any `json:"before"`
	After  any `json:"after"`
	// Assumed means that Before is the model's default.
	Assumed bool `json:"assumed,omitempty"`
	// Call is the number, from 1, of the first call that carries the change, or 0 if none does.
	Call int `json:"call,omitempty"`
	// Note says why nothing is sent, or what the change means in real nodes.
	Note string `json:"note,omitempty"`
	// USDPerMonth is this change's part of the difference in its resource's cost.
	USDPerMonth Range `json:"usdPerMonth,omitzero"`
}
