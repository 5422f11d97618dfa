package plan

// Workload is one that a resource's pools, or its change, concern.
type Workload struct {
	// Name is its kind, namespace and name, as in "Deployment shop/cart".
	Name string `json:"name"`
	Position
	// Tied means that it could run only on the pools that the change disrupts.
	Tied bool `json:"tied,omitempty"`
	// Stranded means that no pool fits it after the change.
	Stranded bool `json:"stranded,omitempty"`
	// Guessed means that it is taken to run there only because the files declare no other cluster.
	Guessed bool `json:"guessed,omitempty"`
}

// WorkloadCount says how much is known of what runs on the clusters that a change concerns.
type WorkloadCount struct {
	// Checked counts workloads. Unread counts the releases, units and files that are bound to those clusters and could
	// not be rendered, and Unbound those that nothing ties to any cluster.
	Checked int `json:"checked,omitempty"`
	Unread  int `json:"unread,omitempty"`
	Unbound int `json:"unbound,omitempty"`
}

// Binding says where the workloads of a release, a unit or a file run.
type Binding struct {
	Source string `json:"source"`
	// Clusters is empty where they are not bound to one that the files declare. Evidence says why, or why not.
	Clusters  []Target   `json:"clusters"`
	Evidence  string     `json:"evidence"`
	Guessed   bool       `json:"guessed,omitempty"`
	Workloads []Declared `json:"workloads"`
	// Unread says why it may have more.
	Unread string `json:"unread,omitempty"`
}
