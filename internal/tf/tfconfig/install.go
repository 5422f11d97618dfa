package tfconfig

import (
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The resource types that apply objects to Kubernetes.
const (
	ReleaseType  = "helm_release"
	ManifestType = "kubernetes_manifest"
	KubectlType  = "kubectl_manifest"
)

// InstallTypes lists them.
var InstallTypes = []string{ReleaseType, ManifestType, KubectlType}

// Install is one instance of such a resource.
type Install struct {
	Address, Type string
	Position      plan.Position
	// Attributes are shaped as a Resource's are, and Positions go by their paths.
	Attributes jsontree.Object
	Positions  map[string]plan.Position
	// Cluster is the resource name of the cluster that its provider talks to, or a kubectl context, or "". A part that
	// is not known is a word in braces.
	Cluster string
	// IsUncounted means that it stands for any number of instances.
	IsUncounted bool
}
