package tfconfig

import "github.com/gkeplan/gkeplan/internal/plan"

// The resource types that clusters stand on, and that are told apart.
const (
	ProjectType     = "google_project"
	NewerPolicyType = "google_org_policy_policy"
)

// GroundTypes are those that Config.Ground holds.
var GroundTypes = []string{
	ProjectType, NewerPolicyType, "google_project_organization_policy", "google_folder_organization_policy", "google_organization_policy",
}

// StateKeys are the settings of a backend that say which state it leads to.
var StateKeys = []string{"bucket", "prefix", "path", "key", "address", "container_name", "organization", "workspaces", "schema_name", "secret_suffix"}

// State is where a tool that runs a root module keeps its state. A part that is not known is empty.
type State struct {
	// Address is a fingerprint, and Position where it is given.
	Address   string
	Position  plan.Position
	Workspace string
}
