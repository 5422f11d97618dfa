package unit

// Destination is what a unit's own declaration says of the Kubernetes cluster that it is applied to.
type Destination struct {
	// Names are what the cluster may be called: a resource name, a kubectl context, or a bare name.
	Names []string
	// Server is the address of its API, where that is all that is given.
	Server string
	// Evidence says where the names or the server come from. It is "" where nothing names a cluster.
	Evidence string
	// Unit is the unit that declares the cluster, if the evidence says.
	Unit string
	// Folders are paths besides the unit's own folder, and environments, that may have the cluster's name in them.
	Folders []string
	// IsNowhere means that nothing deploys the unit as it is rendered, as with a chart's bare defaults.
	IsNowhere bool
}

// Named returns the destination of a text that names a cluster, or none for "".
func Named(cluster, evidence string) Destination {
	if cluster == "" {
		return Destination{}
	}
	return Destination{Names: []string{cluster}, Evidence: evidence}
}
