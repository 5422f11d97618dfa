package releases

// What the provider does outside any one field, and in which releases. These are from its source.
var (
	// defaultsToRegion puts a resource that has no location in the provider's region, and not in its zone.
	defaultsToRegion = In("since 5.0")
	// AddsProviderLabels gives a cluster default_labels and the attribution label, and leaves alone the labels that it did not set.
	AddsProviderLabels = In("since 6.0")
	// AppendsLongSuffix adds 26 characters to a pool's name_prefix.
	AppendsLongSuffix = In("until 8.0")
	// ComparesComponentsInOrder takes monitoring components for a list, where GKE has a set.
	ComparesComponentsInOrder = In("until 8.0")
)

// FirstExactBodies is the first release whose requests the tables describe. Earlier ones are shown with its bodies.
var FirstExactBodies = mustParse("6.0")

// LocationSettings lists, the strongest first, the provider's settings that stand in for a missing location.
func LocationSettings(release Release) []string {
	if defaultsToRegion.Has(release) {
		return []string{"region", "zone"}
	}
	return []string{"zone"}
}
