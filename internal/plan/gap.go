package plan

// Gap is something that gkeplan could not see. Whatever meets one makes it, and it keeps this type on its way
// to the plan, which lists it if the change touches it and GKE may be concerned.
type Gap struct {
	Kind     GapKind `json:"-"`
	Unit     string  `json:"unit,omitempty"`
	Resource string  `json:"resource,omitempty"`
	Position
	Reason string `json:"reason"`
	// Remedy says what would close the gap.
	Remedy string `json:"remedy,omitempty"`

	// Fingerprint stands for what was not seen, such as its version. It is never shown.
	Fingerprint string `json:"-"`
	// SuggestsGKE means that what was not seen has a sign of GKE.
	SuggestsGKE bool `json:"-"`
	// Hides means that objects may be missing because of it, so that their absence is no deletion.
	Hides bool `json:"-"`
	// IsSecret means that what was not seen is secret values, whose very keys are not known.
	IsSecret bool `json:"-"`
	// MayList holds the files and folders whose objects may be among those missing.
	MayList []string `json:"-"`
}

// GapKind says why something was not seen.
type GapKind int

// The kinds.
const (
	// NotFollowed is a file or a step that gkeplan cannot evaluate.
	NotFollowed GapKind = iota
	// NotRead is something that nothing ties to GKE, such as a remote chart that is not in the cache.
	NotRead
	// NeedsValues is a template that fails with the values that it is given, and may not with others.
	NeedsValues
	// FetchFailed is a download that was tried, and failed.
	FetchFailed
	// MattersIfEdited is a setting that hides nothing while it stays as it is, such as the ref that a sync follows.
	MattersIfEdited
	// NotDeployed is a file that a tool's own rules leave out. No plan lists it.
	NotDeployed
)

// IsUnread reports whether the gap is only counted, and leaves the plan complete.
func (g Gap) IsUnread() bool { return g.Kind == NotRead && !g.SuggestsGKE }

// State returns that of a file which leads to the gap.
func (g Gap) State() FileState {
	if g.IsUnread() {
		return Unread
	}
	return InGap
}

// isBeside reports whether two gaps say the same of one file, as they do for each unit that reads it.
func (g Gap) isBeside(other Gap) bool { return g.File == other.File && g.Reason == other.Reason }

// Same reports whether two gaps are one, wherever they were written.
func (g Gap) Same(other Gap) bool {
	return g.Reason == other.Reason && g.Fingerprint == other.Fingerprint
}

// InFile is the position of a whole file.
func InFile(name string) Position { return Position{File: name} }
