package gke

import "github.com/gkeplan/gkeplan/internal/plan"

// ground is why an effect is believed.
type ground struct {
	grade          plan.Grade
	reason, source string
}

func documented(source, reason string) ground { return ground{plan.Documented, reason, source} }
func expected(source, reason string) ground   { return ground{plan.Expected, reason, source} }

func (g ground) onto(impact plan.Impact) plan.Impact {
	impact.Grade, impact.Reason, impact.Source = g.grade, g.reason, g.source
	return impact
}

const (
	docs           = "https://docs.cloud.google.com/kubernetes-engine/docs/"
	lifecyclePage  = docs + "concepts/managing-clusters"
	strategiesPage = docs + "concepts/node-pool-upgrade-strategies"
	apiComments    = "https://github.com/googleapis/googleapis/blob/f8291d2/google/container/v1/cluster_service.proto"
	gcloudHelp     = "https://github.com/twistedpair/google-cloud-sdk/blob/ff4de3d6b/google-cloud-sdk/lib/googlecloudsdk/command_lib/container/flags.py"
	providerIssues = "https://github.com/hashicorp/terraform-provider-google/issues/"
	moduleIssues   = "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/"
	providerDocs   = "https://github.com/hashicorp/terraform-provider-google/blob/v7.45.0/website/docs/r/container_cluster.html.markdown"
)

// The grounds that several paths share.
var (
	listedAsRecreating = ground{plan.Documented, "GKE lists it among the changes that recreate nodes", lifecyclePage}
	listedAsRestarting = ground{plan.Documented, "GKE lists it among the changes that recreate the control plane", lifecyclePage}
	listedAsInPlace    = ground{plan.Documented, "GKE lists it among the changes that need no node to be recreated", lifecyclePage}
	purposeOfTheCall   = ground{plan.Documented, "that is what the API's method is for", apiComments}
	setsTheZones       = ground{plan.Documented, "the API adds and removes nodes to match the zones", apiComments}

	heldByGKE = ground{plan.Expected,
		"only GKE's own services read it, and it is in none of GKE's lists of disruptive changes", lifecyclePage}
	heldByControlPlane = ground{plan.Expected,
		"only the control plane holds it, and it is in none of GKE's lists of disruptive changes", lifecyclePage}
	runsAsSystemPods = ground{plan.Expected,
		"it adds, removes or configures GKE's own Pods, and is not among the changes for which GKE replaces nodes", strategiesPage}
	forLaterPools = ground{plan.Expected,
		"it is only read when a pool is created, and is not among the changes for which GKE replaces nodes", strategiesPage}
	configuresAPIServer = ground{plan.Expected,
		"it configures the API server, as do control plane logs and secrets encryption, which restart it", lifecyclePage}
	readAtBoot = ground{plan.Expected,
		"a node reads it when it starts, like the kubelet and Linux settings of the same call, which recreate nodes", lifecyclePage}

	noSource = ground{grade: plan.UnknownGrade, reason: "no source says what GKE does with this update"}
	noChange = ground{grade: plan.UnknownGrade, reason: "GKE may have this value already, and no source says what such an update does"}
	noValue  = ground{grade: plan.UnknownGrade, reason: "it depends on a value that the plan cannot see"}
)
