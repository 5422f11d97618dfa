package plan

import (
	"reflect"
	"slices"
)

// Release is the version of a Terraform provider, or of Config Connector, that some units are planned for.
type Release struct {
	// Name is google, google-beta or Config Connector.
	Name    string        `json:"name"`
	Version string        `json:"version"`
	From    ReleaseSource `json:"from"`
	// Previous is the version at the base, if that is another.
	Previous string `json:"previous,omitempty"`
	// PlannedAs is the known version that stands in for one that gkeplan does not know.
	PlannedAs string `json:"plannedAs,omitempty"`
	// BodiesOf is the later version whose request bodies are shown.
	BodiesOf string   `json:"bodiesOf,omitempty"`
	Units    []string `json:"units"`
}

// ReleaseSource is how a release was found.
type ReleaseSource string

// The sources.
const (
	FromLockFile    ReleaseSource = "lock-file"
	FromConstraints ReleaseSource = "constraints" // the newest known release that meets them
	FromNewest      ReleaseSource = "newest"      // nothing pins it
	FromManifests   ReleaseSource = "manifests"   // the operator's or the CRDs' annotation
	FromSettings    ReleaseSource = "settings"    // the config or a flag
)

// AddReleases records that a unit is planned for some releases, and lists each release once.
func AddReleases(all []Release, unit string, used []Release) []Release {
	for _, release := range used {
		index := slices.IndexFunc(all, func(listed Release) bool {
			listed.Units = nil
			return reflect.DeepEqual(listed, release)
		})
		if index < 0 {
			all, index = append(all, release), len(all)
		}
		// A unit's groups come one after another.
		if units := all[index].Units; len(units) == 0 || units[len(units)-1] != unit {
			all[index].Units = append(units, unit)
		}
	}
	return all
}
