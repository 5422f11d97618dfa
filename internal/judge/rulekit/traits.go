package rulekit

// Traits say what a controller does, so that a rule need not know which one it is.
type Traits struct {
	// Reconciles means that it keeps working on a resource by itself. Otherwise it acts when someone applies.
	Reconciles bool
	// Unordered means that it works on resources in no order, so that their calls can race.
	Unordered bool
	// KeepsOmitted means that any field which is left out keeps GKE's value.
	KeepsOmitted bool
	// Replaces means that it answers an edit of an immutable field by deleting and creating the resource.
	Replaces bool
	// Plans means that it shows people the differences that it sees, before it acts on them.
	Plans bool
	// ReadsObjects means that Input is a Kubernetes object, with its metadata and spec. Otherwise Input
	// holds a resource block's attributes.
	ReadsObjects bool
	// CopiesState means that it writes values that GKE chose into this resource's spec.
	CopiesState bool
	// Beta means that it reads GKE through the v1beta1 API.
	Beta bool

	// Declaration is its word for what declares one resource, Source for all that users wrote, and Round
	// for one pass of its work.
	Declaration, Source, Round string
	// NameField names a declaration, and ClusterField ties a pool to its cluster.
	NameField, ClusterField string
	// HowToKeep is the remedy that removes a declaration and leaves the resource running.
	HowToKeep string
}
