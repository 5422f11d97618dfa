package helmfile

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// The tables hold every field of helmfile 1.x, and those that releases for Helm 2 had.

var missingFiles = settings.Irrelevant("can only let a run through or stop it", "missingFileHandlerConfig")

// helmRows are what helmDefaults and a release have in common.
var helmRows = []settings.Row{
	settings.GapIfEdited("picks another Kubernetes cluster", "kubeContext"),
	settings.Gap("keeps values that the files no longer give", "reuseValues"),
	settings.Gap("runs a program over the objects", "postRenderer"),
	settings.GapIfEdited("lets a prerelease of the chart be picked", "devel"),
	settings.Irrelevant("counts only with postRenderer", "postRendererArgs"),
	settings.Irrelevant("can only let a release through or stop it", "verify", "keyring", "skipSchemaValidation", "disableValidation",
		"disableOpenAPIValidation", "insecureSkipTLSVerify", "plainHttp", "takeOwnership", "forceConflicts", "createNamespace", "skipDeps", "skipRefresh"),
	settings.Irrelevant("says what is waited for, and what follows a failure", "wait", "waitRetries", "waitForJobs", "timeout", "atomic",
		"rollbackOnFailure", "cleanupOnFail", "deleteWait", "deleteTimeout", "trackMode", "helmStuckGrace"),
	settings.Irrelevant("sends an edit another way, which admission judges alike", "force", "serverSide"),
	settings.Irrelevant("is about Pods, CRDs or Helm's own records", "recreatePods", "skipCRDs", "cascade", "historyMax", "syncReleaseLabels"),
	settings.Irrelevant("only changes what is printed", "suppressOutputLineRegex", "disableAutoDetectedKubeVersionForDiff"),
	settings.Irrelevant("serves getHostByName, which is never run", "enableDNS"),
	settings.Irrelevant("was about Tiller", "tillerNamespace", "tillerless", "tls", "tlsCACert", "tlsKey", "tlsCert"),
}

var fileTable = settings.NewTable("the helmfile", slices.Concat(
	[]settings.Row{
		// Environments, releases and templates are held to their own tables, where they are used.
		settings.Followed("environments", "releases", "templates", "defaultInherit", "bases", "values", "namespace", "kubeVersion", "apiVersions",
			"missingFileHandler"),
		settings.Gap("gives every release one chart", "chart"),
		settings.GapIfEdited("picks another Kubernetes cluster", "kubeContext"),
		settings.GapIfEdited("runs commands", "hooks"),
		settings.GapIfEdited("pins other versions of the charts", "lockFilePath"),
		settings.Irrelevant("only picks releases on the command line", "commonLabels"),
		settings.Irrelevant("names programs that are not run", "helmBinary", "kustomizeBinary", "llm"),
		missingFiles,
	},
	settings.Below("helmDefaults", helmRows...),
	settings.Below("helmDefaults",
		settings.Gap("gives helm more flags, which may set values", "args", "syncArgs"),
		settings.Irrelevant("is for commands that apply nothing", "diffArgs", "templateArgs"),
	),
	settings.Below("helmfiles",
		settings.Followed("path", "values"),
		settings.Gap("picks some of the releases", "selectors"),
		settings.Gap("passes settings on to the other helmfile", "inherits"),
		settings.Irrelevant("passes on what the command line picks", "selectorsInherited"),
	),
	settings.Below("repositories",
		settings.Followed("name", "url", "oci"),
		settings.Irrelevant("can only let it in or keep it out", "caFile", "certFile", "keyFile", "username", "password", "registryConfig",
			"managed", "verify", "keyring", "passCredentials", "skipTLSVerify", "plainHttp"),
	),
)...)

var environmentTable = settings.NewTable("the helmfile",
	settings.Followed("values", "secrets"),
	settings.GapIfEdited("picks another Kubernetes cluster", "kubeContext"),
	settings.Gap("lets earlier values go over later ones", "mergeStrategy").Unless("", "override"),
	settings.Irrelevant("can only let a run through or stop it", "missingFileHandler"),
	missingFiles,
)

var setRows = []settings.Row{settings.Followed("name", "value", "values", "file")}

var releaseTable = settings.NewTable("the helmfile's release", slices.Concat(
	helmRows,
	[]settings.Row{
		settings.Followed("name", "namespace", "chart", "directory", "version", "installed", "installedTemplate", "condition", "inherit",
			"labels", "values", "valuesTemplate", "secrets", "kubeVersion", "apiVersions", "missingFileHandler"),
		settings.Gap("changes the objects that the chart renders", "jsonPatches", "strategicMergePatches", "transformers", "forceNamespace"),
		settings.Gap("adds charts to the release", "dependencies"),
		settings.Gap("takes values or the chart from elsewhere", "env", "valuesPathPrefix", "chartPath"),
		settings.Gap("decides whether the release is deployed", "conditionTemplate"),
		settings.Gap("uninstalls the whole release when an edit is denied", "updateStrategy"),
		settings.GapIfEdited("runs commands", "hooks"),
		settings.Irrelevant("can only let a release through or stop it", "adopt", "disableValidationOnInstall", "verifyTemplate", "forceGoGetter", "unitTests"),
		settings.Irrelevant("says in which order releases go, and what is waited for", "needs", "waitTemplate", "trackTimeout", "trackLogs",
			"trackFailedLogs", "trackKinds", "skipKinds", "trackResources", "trackFailOnError", "kubedogQPS", "kubedogBurst"),
		settings.Irrelevant("only changes what is printed", "description", "suppressDiff"),
		missingFiles,
	},
	settings.Below("set", setRows...),
	settings.Below("setString", setRows...),
	settings.Below("setTemplate", setRows...),
)...)
