package ruleid

import "slices"

// What a change does to workloads.
var (
	WorkloadStranded      = ID{"workload-stranded"}
	BudgetBlocksDrain     = ID{"budget-blocks-drain"}
	WorkloadLosesIdentity = ID{"workload-loses-identity"}
	AddonInUse            = ID{"addon-in-use"}
	APIRemoved            = ID{"api-removed"}
)

// IsAboutWorkloads reports whether a rule compares the two revisions by itself, so that its findings are always new.
func IsAboutWorkloads(id ID) bool {
	return slices.Contains([]ID{WorkloadStranded, BudgetBlocksDrain, WorkloadLosesIdentity, AddonInUse, APIRemoved}, id)
}
