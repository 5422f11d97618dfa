package rules

// The pages that several rules rest on.
const (
	gkeDocs         = "https://docs.cloud.google.com/kubernetes-engine/docs/"
	computeDocs     = "https://docs.cloud.google.com/compute/docs/"
	connectorIssues = "https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/"
	providerIssues  = "https://github.com/hashicorp/terraform-provider-google/issues/"
	moduleIssues    = "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/"

	apiDefinition = "https://github.com/googleapis/googleapis/blob/f8291d2/google/container/v1/cluster_service.proto"
	providerDocs  = "https://github.com/hashicorp/terraform-provider-google/blob/v7.45.0/website/docs/r/container_cluster.html.markdown"
	gcloudSource  = "https://github.com/twistedpair/google-cloud-sdk"

	aliasIPsPage     = gkeDocs + "concepts/alias-ips"
	autopilotPage    = gkeDocs + "resources/autopilot-standard-feature-comparison"
	autoscalerPage   = gkeDocs + "concepts/cluster-autoscaler"
	channelsPage     = gkeDocs + "concepts/release-channels"
	deprecationsPage = gkeDocs + "deprecations"
	isolationPage    = gkeDocs + "how-to/legacy/network-isolation"
	machinesPage     = computeDocs + "machine-resource"
	podRangePage     = gkeDocs + "how-to/flexible-pod-cidr"
	quotasPage       = "https://docs.cloud.google.com/kubernetes-engine/quotas"
	upgradingPage    = gkeDocs + "how-to/upgrading-a-cluster"
)
