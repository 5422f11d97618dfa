package argo

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// The tables hold every field of Argo CD 3.6's CRDs.

var sourceRows = slices.Concat(
	[]settings.Row{
		settings.Followed("repoURL", "targetRevision", "path", "chart", "ref", "plugin"),
		settings.GapIfEdited("picks another tag", "tagPrefix"),
		settings.Irrelevant("is for readers", "name"),
	},
	settings.Below("directory",
		settings.Followed("recurse", "include", "exclude", "jsonnet"),
		settings.Gap("makes manifests of files with any ending", "disableExtensionFilter"),
	),
	settings.Below("helm",
		settings.Followed("releaseName", "namespace", "values", "valuesObject", "valueFiles", "ignoreMissingValueFiles", "kubeVersion", "apiVersions",
			"parameters.name", "parameters.value", "parameters.forceString", "fileParameters.name", "fileParameters.path"),
		settings.Irrelevant("leaves out CRDs or tests, which are never planned", "skipCrds", "skipTests"),
		settings.Irrelevant("can only let a chart through or stop it", "skipSchemaValidation", "passCredentials", "version"),
	),
	settings.Below("kustomize",
		settings.Followed("namespace", "namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "commonAnnotationsEnvsubst",
			"patches", "components", "ignoreMissingComponents"),
		settings.Irrelevant("changes only workloads", "images", "replicas", "labelIncludeTemplates", "labelWithoutSelector"),
		settings.Irrelevant("can only let a build through or stop it", "forceCommonLabels", "forceCommonAnnotations"),
		settings.GapIfEdited("changes how the kustomization is built", "version", "kubeVersion", "apiVersions"),
	),
)

var applicationTable = settings.NewTable("Argo CD's Application", slices.Concat(
	[]settings.Row{
		settings.Followed("project", "destination.server", "destination.name", "destination.namespace"),
		settings.Irrelevant("is for readers", "info", "revisionHistoryLimit"),
		settings.GapIfEdited("decides where the rendered files wait to be synced", "sourceHydrator.syncSource", "sourceHydrator.hydrateTo"),
	},
	settings.Below("source", sourceRows...),
	settings.Below("sources", sourceRows...),
	settings.Below(strings.TrimPrefix(drySourceField, "spec."), sourceRows...),
	settings.Below("ignoreDifferences",
		settings.Followed("group", "kind", "name", "namespace", "jsonPointers", "jqPathExpressions", "managedFieldsManagers"),
	),
	settings.Below("syncPolicy",
		settings.Followed("syncOptions", "automated.enabled", "automated.prune", "automated.allowEmpty"),
		settings.Irrelevant("only undoes what others edit in the cluster", "automated.selfHeal"),
		settings.Irrelevant("says how often a sync is tried", "retry"),
		settings.Irrelevant("Config Connector reads no label of a Namespace", "managedNamespaceMetadata.labels"),
		settings.GapIfEdited("annotates the Namespace, from which Config Connector takes defaults", "managedNamespaceMetadata.annotations"),
	),
)...)

// optionTable holds the keys of syncOptions.
var optionTable = settings.NewTable("Argo CD's Application",
	settings.Followed("Prune", "Delete", "Replace", "ServerSideApply", "RespectIgnoreDifferences", "ApplyOutOfSyncOnly"),
	settings.Irrelevant("counts only on an object", "Force"),
	settings.Irrelevant("makes a Namespace with nothing in it", "CreateNamespace"),
	settings.Irrelevant("says in which order objects go", "PruneLast", "PrunePropagationPolicy"),
	settings.Irrelevant("can only let a sync through or stop it", "Validate", "SkipDryRunOnMissingResource", "FailOnSharedResource"),
	settings.Irrelevant("only renames the managers of fields", "ClientSideApplyMigration"),
)

func checkOptions(s *gitops.Scope, app *krm.Object) {
	options := jsontree.Object{}
	for _, option := range jsontree.Strings(app.Value, optionsField) {
		key, value, _ := strings.Cut(option, "=")
		options[key] = value
	}
	s.Unfollowed(optionTable.Check(options, optionsField, func(string) plan.Position { return app.Locate(optionsField) }))
}

// generatorRows describes a generator, in which others can stand so many levels deep.
func generatorRows(levels int) []settings.Row {
	rows := slices.Concat(
		[]settings.Row{
			settings.Followed("selector", "list.elements", "list.elementsYaml", "list.template"),
			// Each of these makes a gap of its own.
			settings.Followed("clusters", "clusterDecisionResource", "scmProvider", "pullRequest", "plugin"),
		},
		settings.Below("git",
			settings.Followed("repoURL", "directories.path", "directories.exclude", "files.path", "files.exclude", "pathParamPrefix", "values", "template"),
			settings.GapIfEdited("lists the files of another ref, and only this one is read", "revision").Unless("", "HEAD", "main", "master"),
			settings.Irrelevant("says only when it runs", "requeueAfterSeconds"),
		),
	)
	if levels == 0 {
		return rows
	}
	return slices.Concat(rows,
		[]settings.Row{settings.Followed("matrix.template", "merge.template", "merge.mergeKeys")},
		settings.Below("matrix.generators", generatorRows(levels-1)...),
		settings.Below("merge.generators", generatorRows(levels-1)...),
	)
}

var setTable = settings.NewTable("Argo CD's ApplicationSet", append(settings.Below("generators", generatorRows(2)...),
	settings.Followed("template", "templatePatch", "goTemplate", "goTemplateOptions", "syncPolicy.applicationsSync", "syncPolicy.preserveResourcesOnDeletion"),
	settings.Followed("ignoreApplicationDifferences"),
	settings.Irrelevant("says in which order the Applications sync", "strategy"),
	settings.Irrelevant("keeps what others add to an Application's metadata", "preservedFields"),
	settings.Irrelevant("has had no effect since Argo CD 3.0", "applyNestedSelectors"),
)...)
