package flux

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// The tables hold every field of Flux 2.9's CRDs, and those that older API versions had.

var (
	timing = settings.Irrelevant("says only when it runs, and for how long", "interval", "retryInterval", "timeout", "dependsOn")
	health = settings.Irrelevant("says what is waited for once all is applied", "wait", "waitStrategy", "healthChecks", "healthCheckExprs")
	access = settings.Irrelevant("can only let it in or keep it out", "serviceAccountName", "secretRef", "certSecretRef", "proxySecretRef",
		"provider", "insecure", "passCredentials", "accessFrom", "sts", "verify")

	reference = settings.Followed("kind", "name", "namespace", "apiVersion")
	metadata  = settings.Followed("commonMetadata.labels", "commonMetadata.annotations")
	patchRows = []settings.Row{
		settings.Followed("patches"),
		settings.Irrelevant("changes only the images of containers", "images"),
		settings.Gap("patches the objects, as only older API versions do", "patchesStrategicMerge", "patchesJson6902"),
	}
	chartRows = append(settings.Below("sourceRef", reference),
		settings.Followed("chart", "version", "reconcileStrategy", "valuesFiles", "ignoreMissingValuesFiles"),
		settings.Gap("gives the chart other defaults, as only older API versions do", "valuesFile"),
		timing, access,
	)
)

var kustomizationTable = settings.NewTable("Flux's Kustomization", slices.Concat(
	[]settings.Row{
		settings.Followed("path", "prune", "force", "suspend", "deletionPolicy", "targetNamespace", "namePrefix", "nameSuffix",
			"components", "ignoreMissingComponents", "kubeConfig", "decryption", "ignore.paths", "ignore.target"),
		settings.Irrelevant("adds annotations that Config Connector does not read", "buildMetadata"),
		settings.Irrelevant("has had no effect since server-side apply", "validation"),
		timing, health, access, metadata,
	},
	patchRows,
	settings.Below("sourceRef", reference),
	settings.Below("postBuild", settings.Followed("substitute", "substituteStrategy", "substituteFrom.kind", "substituteFrom.name", "substituteFrom.optional")),
)...)

// actionRows are what install and upgrade have in common.
var actionRows = []settings.Row{
	settings.Followed("disableHooks"),
	settings.Irrelevant("is about the chart's CRDs", "crds", "skipCRDs"),
	settings.Irrelevant("can only let a release through or stop it", "disableOpenAPIValidation", "disableSchemaValidation", "disableTakeOwnership"),
	settings.Irrelevant("says what is waited for, and how often it is tried", "disableWait", "disableWaitForJobs", "timeout", "strategy",
		"remediation.retries", "remediation.ignoreTestFailures", "remediation.remediateLastFailure"),
	settings.Irrelevant("leaves no last-applied annotation either way", "serverSideApply"),
}

var releaseTable = settings.NewTable("Flux's HelmRelease", slices.Concat(
	[]settings.Row{
		settings.Followed("releaseName", "targetNamespace", "storageNamespace", "suspend", "kubeConfig", "values"),
		settings.GapIfEdited("decides whether the post-renderers see the hooks", "postRenderStrategy"),
		settings.Irrelevant("only undoes what others edit in the cluster", "driftDetection"),
		settings.Irrelevant("acts only after the upgrade that is planned", "rollback", "test"),
		settings.Irrelevant("is about the controller's own records", "maxHistory", "persistentClient", "chart.metadata"),
		timing, health, access, metadata,
	},
	settings.Below("chart.spec", chartRows...),
	settings.Below("chartRef", reference),
	settings.Below("valuesFrom", settings.Followed("kind", "name", "valuesKey", "targetPath", "optional", "literal")),
	settings.Below("postRenderers.kustomize", patchRows...),
	settings.Below("install", actionRows...),
	settings.Below("install", settings.Irrelevant("makes room for a first install", "createNamespace", "replace")),
	settings.Below("upgrade", actionRows...),
	settings.Below("upgrade",
		settings.Followed("chartNameChangeStrategy", "preserveValues"),
		settings.Irrelevant("sends an edit whole, which admission judges alike", "force"),
		settings.Irrelevant("removes only what a failed upgrade has just made", "cleanupOnFail"),
		settings.Gap("uninstalls the whole release when an upgrade fails, as one does for a denied edit", "remediation.strategy").Unless("rollback"),
	),
	settings.Below("uninstall",
		settings.Irrelevant("spares no object of the release", "deletionPropagation", "disableHooks", "disableWait", "keepHistory", "timeout"),
	),
)...)

// sourceTables go by kind.
var sourceTables = map[string]*settings.Table{
	"GitRepository": settings.NewTable("Flux's GitRepository",
		settings.Followed("url", "suspend", "ignore", "sparseCheckout", "ref.branch", "ref.tag", "ref.semver", "ref.name", "ref.commit"),
		settings.Gap("lays the files of other repositories over this one's", "include"),
		settings.GapIfEdited("adds or takes away the files of submodules", "recurseSubmodules"),
		settings.Irrelevant("picks a Git library", "gitImplementation"),
		timing, access,
	),
	"OCIRepository": settings.NewTable("Flux's OCIRepository",
		settings.Followed("url", "suspend", "ignore", "ref.tag", "ref.semver", "ref.digest"),
		settings.GapIfEdited("picks another artifact", "ref.semverFilter", "layerSelector"),
		timing, access,
	),
	"Bucket": settings.NewTable("Flux's Bucket",
		settings.Followed("suspend"),
		settings.GapIfEdited("picks other files", "bucketName", "endpoint", "prefix", "region", "ignore"),
		timing, access,
	),
	"HelmRepository":   settings.NewTable("Flux's HelmRepository", settings.Followed("url", "type", "suspend"), timing, access),
	"HelmChart":        settings.NewTable("Flux's HelmChart", append(chartRows, settings.Followed("suspend"))...),
	"ExternalArtifact": settings.NewTable("Flux's ExternalArtifact", settings.GapIfEdited("names what makes the artifact", "sourceRef")),
}
