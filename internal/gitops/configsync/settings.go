package configsync

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

var connection = []settings.Row{
	settings.Irrelevant("can only let it in or keep it out", "auth", "secretRef", "caCertSecretRef", "gcpServiceAccountEmail"),
	settings.Irrelevant("says only when it runs", "period"),
}

// syncTable holds every field of a RootSync and a RepoSync.
var syncTable = settings.NewTable("Config Sync's sync object", slices.Concat(
	[]settings.Row{settings.Followed("sourceType", "sourceFormat")},
	settings.Below("git", connection...),
	settings.Below("git",
		settings.Followed("repo", "branch", "revision", "dir"),
		settings.Irrelevant("can only let it in or keep it out", "noSSLVerify", "proxy"),
	),
	settings.Below("oci", connection...),
	settings.Below("oci", settings.Followed("image", "dir")),
	settings.Below("helm", connection...),
	settings.Below("helm",
		settings.Followed("repo", "chart", "version", "releaseName", "namespace", "deployNamespace", "values", "valuesFileRefs.name", "valuesFileRefs.dataKey"),
		settings.Irrelevant("is about the chart's CRDs", "includeCRDs"),
	),
	settings.Below("override",
		settings.Followed("namespaceStrategy"),
		settings.Irrelevant("can only let it in or keep it out", "roleRefs", "enableShellInRendering"),
		settings.Irrelevant("tunes the reconciler itself", "apiServerTimeout", "reconcileTimeout", "gitSyncDepth", "logLevels", "resources", "statusMode"),
	),
)...)

// selectorTable holds those of a NamespaceSelector and a ClusterSelector.
var selectorTable = settings.NewTable("Config Sync's selector",
	settings.Followed("selector"),
	settings.Gap("also selects Namespaces that are only in the cluster", "mode").Unless("", "static"),
)
