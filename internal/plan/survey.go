package plan

// SurveyVersion is the version of a Survey's JSON form, which is a public contract as a plan's is.
const SurveyVersion = 1

// Survey is what gkeplan believes is deployed.
type Survey struct {
	FormatVersion int          `json:"formatVersion"`
	Units         []Unit       `json:"units"`
	PassedOver    []PassedOver `json:"passedOver"`
	Bindings      []Binding    `json:"bindings,omitempty"`
}

// Unit is what one sync or one apply deploys.
type Unit struct {
	Name    string `json:"name"`
	Dir     string `json:"dir"`
	Format  string `json:"format"`
	FoundBy string `json:"foundBy"`
	// AppliedBy and ApplyMode are empty where nothing says.
	AppliedBy string `json:"appliedBy,omitempty"`
	ApplyMode string `json:"applyMode,omitempty"`
	// Touched means that it differs from the base, if there is one.
	Touched   bool       `json:"touched,omitempty"`
	Inputs    []string   `json:"inputs"`
	Resources []Declared `json:"resources"`
	// Unseen says why it may deploy other things than are listed.
	Unseen []string `json:"unseen,omitempty"`
}

// Declared is a cluster, a pool or a workload.
type Declared struct {
	ID string `json:"id"`
	Position
}

// PassedOver is a file that looks as if it concerns GKE, and that no unit reads.
type PassedOver struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}
