package rules

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

const (
	kptDocs       = "https://kpt.dev/book/04-using-functions/"
	settersDocs   = "https://catalog.kpt.dev/apply-setters/v0.2/"
	kustomizeDocs = "https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/resource/"
	objectNames   = "https://kubernetes.io/docs/concepts/overview/working-with-objects/names/"
	helmDocs      = "https://helm.sh/docs/helm/helm_template/"
	fluxDocs      = "https://github.com/fluxcd/kustomize-controller/blob/main/docs/spec/v1/kustomizations.md"

	listsCluster = "-- kustomization.yaml --\nresources: [cluster.yaml]\n"
	gkeChart     = "-- chart/Chart.yaml --\n{apiVersion: v2, name: gke, version: 1.0.0}\n-- chart/templates/cluster.yaml --\n" + cluster
	setsPurpose  = "-- Kptfile --\nkind: Kptfile\npipeline:\n  mutators: [{image: 'apply-setters:v0.2', configMap: {purpose: Production}}]\n" +
		"-- cluster.yaml --\n" + cluster + "  description: Production # kpt-set: ${purpose}\n"
	fluxSync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: gke}\nspec:\n" +
		"  sourceRef: {kind: GitRepository, name: flux-system}\n  path: ./gke\n  prune: true\n"
	syncedCluster = "-- gke/cluster.yaml --\n" + cluster
	rootSync      = "-- syncs/root.yaml --\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: root}\nspec:\n" +
		"  sourceRef: {kind: GitRepository, name: flux-system}\n  path: ./syncs\n  prune: false\n"
)

// inputRules are about files and units. Reading the input reports them.
var inputRules = []rulekit.Rule{
	{
		Name: ruleid.UnreadableFile.String(), Severity: plan.Error,
		Summary: "A file cannot be read or parsed.",
		Explanation: "The file's contents are not planned, so the run exits with 2. A file that names no GKE kind at " +
			"either revision is skipped, and a fault that only the base has is a gap.",
		Remedy:   "Fix the file, or list it under exclude in .gkeplan.yaml if it is not a manifest.",
		Evidence: []string{"https://yaml.org/spec/1.1/"},
		Failing:  rulekit.Example{Head: cluster + "\tdescription: indented with a tab\n"},
		Passing:  rulekit.Example{Head: cluster + "  description: indented with spaces\n"},
	},
	{
		Name: ruleid.UnrenderableUnit.String(), Severity: plan.Error,
		Summary: "A unit of GKE objects cannot be rendered.",
		Explanation: "The unit is not planned, so the run exits with 2. It is only a warning where the change does " +
			"not touch the unit.",
		Remedy:   "Fix what the message names. The unit's own tool fails on it too.",
		Evidence: []string{kustomizeDocs, kptDocs},
		Failing:  rulekit.Example{Head: "-- kustomization.yaml --\nresources: [cluster.yaml, gone.yaml]\n-- cluster.yaml --\n" + cluster},
		Passing:  rulekit.Example{Head: listsCluster + "-- cluster.yaml --\n" + cluster},
	},
	{
		Name: ruleid.DuplicateIdentity.String(), Severity: plan.Error,
		Summary:     "One unit declares an object twice.",
		Explanation: "A sync either refuses both copies or applies whichever comes last, so neither is planned.",
		Remedy:      "Remove or rename one. If they belong to different environments, give each a folder of its own.",
		Evidence:    []string{objectNames},
		Failing:     rulekit.Example{Head: cluster + next + cluster},
		Passing:     rulekit.Example{Head: cluster + next + pool},
	},
	{
		Name: ruleid.UndeclaredUnit.String(), Severity: plan.Info,
		Summary: "Loose files repeat an identity in several folders.",
		Explanation: "One sync cannot apply them all, so each folder is taken for a deployment unit. That is a guess, " +
			"and it decides which references resolve.",
		Remedy:   `Declare the units in .gkeplan.yaml, as in "units: [{path: envs/*}]", or give each a Kptfile or kustomization.`,
		Evidence: []string{objectNames},
		Failing:  rulekit.Example{Head: "-- dev/cluster.yaml --\n" + cluster + "-- prod/cluster.yaml --\n" + cluster},
		Passing: rulekit.Example{
			Head:   "-- dev/cluster.yaml --\n" + cluster + "-- prod/cluster.yaml --\n" + cluster,
			Config: "units: [{path: '*'}]\n",
		},
	},
	{
		Name: ruleid.UnlistedManifest.String(), Severity: plan.Warning,
		Summary:     "A cluster or pool is beside a kustomization that does not list it.",
		Explanation: "kustomize builds only what is listed, so the file is not deployed and edits to it do nothing.",
		Remedy:      "List the file under resources or patches, or delete it.",
		Evidence:    []string{kustomizeDocs},
		Failing:     rulekit.Example{Head: listsCluster + "-- cluster.yaml --\n" + cluster + "-- pool.yaml --\n" + pool},
		Passing:     rulekit.Example{Head: listsCluster + "-- cluster.yaml --\n" + cluster + next + pool},
	},
	{
		Name: ruleid.Placeholder.String(), Severity: plan.Info,
		Summary:     "A manifest contains a placeholder that nothing fills.",
		Explanation: "A value such as ${project-id} is filled in after gkeplan sees it, so no rule can judge it.",
		Remedy:      "Give the value in the repository, or plan the files after substitution.",
		Evidence:    []string{settersDocs},
		Failing:     rulekit.Example{Head: cluster + "  description: ${purpose}\n"},
		Passing:     rulekit.Example{Head: cluster + "  description: Production\n"},
	},
	{
		Name: ruleid.StaleSetter.String(), Severity: plan.Warning,
		Summary: "A value under a setter comment is edited by hand.",
		Explanation: "kpt fn render puts the setter's value back, while a sync that applies the file as written sends " +
			"the edit. The plan follows the setter.",
		Remedy:   "Edit the setter and run kpt fn render, or take the comment off the value.",
		Evidence: []string{settersDocs},
		Failing:  rulekit.Example{Base: setsPurpose, Head: strings.Replace(setsPurpose, "Production #", "Staging #", 1)},
		Passing:  rulekit.Example{Head: setsPurpose},
	},
	{
		Name: ruleid.HelmTemplate.String(), Severity: plan.Info,
		Summary:     "Templates that belong to no chart were skipped.",
		Explanation: "A template is not a manifest until some tool fills it in, and nothing says which tool or with what.",
		Remedy:      "Render both revisions yourself, then run: gkeplan plan --base old.yaml new.yaml",
		Evidence:    []string{helmDocs},
		Failing:     rulekit.Example{Head: cluster + "  description: {{ .Values.purpose }}\n"},
		Passing:     rulekit.Example{Head: cluster + "  description: Production\n"},
	},
	{
		Name: ruleid.GuessedRelease.String(), Severity: plan.Info,
		Summary: "A chart is planned with guessed values.",
		Explanation: "No sync, helmfile or kustomization names the chart. Each of its values-ENV.yaml files is taken for " +
			"one release, or else its own values are. The release's name and namespace are not known.",
		Remedy:   "Declare each release under units in .gkeplan.yaml, with its chart as path, its name and its values.",
		Evidence: []string{helmDocs},
		Failing:  rulekit.Example{Head: gkeChart},
		Passing:  rulekit.Example{Head: gkeChart, Config: "units: [{path: chart, release: prod}]\n"},
	},
	{
		Name: ruleid.UnsetVariable.String(), Severity: plan.Warning,
		Summary:     "A manifest uses a variable that its Flux Kustomization does not set.",
		Explanation: "Flux leaves it empty before kustomize-controller 1.9, and from then on fails the build.",
		Remedy:      "Set it under postBuild, or give it a default as in ${name:=value}.",
		Evidence:    []string{fluxDocs},
		Failing: rulekit.Example{
			Head: "-- sync.yaml --\n" + fluxSync + "  postBuild: {substitute: {env: prod}}\n" + syncedCluster + "  description: For ${team}\n",
		},
		Passing: rulekit.Example{
			Head: "-- sync.yaml --\n" + fluxSync + "  postBuild: {substitute: {team: web}}\n" + syncedCluster + "  description: For ${team}\n",
		},
	},
	{
		Name: ruleid.LingeringSync.String(), Severity: plan.Warning,
		Summary: "A sync object leaves Git, but not its cluster.",
		Explanation: "What applied it does not prune it. So it goes on applying its folder, while later plans can no " +
			"longer see it.",
		Remedy:   "Delete the sync object with kubectl, or keep its file.",
		Evidence: []string{fluxDocs},
		Failing:  rulekit.Example{Base: rootSync + "-- syncs/gke.yaml --\n" + fluxSync + syncedCluster, Head: rootSync + syncedCluster},
		Passing:  rulekit.Example{Head: rootSync + "-- syncs/gke.yaml --\n" + fluxSync + syncedCluster},
	},
	{
		Name: ruleid.SyncFails.String(), Severity: plan.Error,
		Summary: "The tool that syncs the files refuses them.",
		Explanation: "Flux, Argo CD and Config Sync check some things before they apply anything, such as the names of variables " +
			"or the namespaces of a RepoSync's objects. The sync then stays where it was, and no later change gets through either.",
		Remedy:   "Correct what the message names.",
		Evidence: []string{fluxDocs},
		Failing:  rulekit.Example{Head: "-- syncs/gke.yaml --\n" + fluxSync + "  postBuild: {substitute: {cost-centre: retail}}\n" + syncedCluster},
		Passing:  rulekit.Example{Head: "-- syncs/gke.yaml --\n" + fluxSync + "  postBuild: {substitute: {cost_centre: retail}}\n" + syncedCluster},
	},
	{
		Name: ruleid.ConfigChanged.String(), Severity: plan.Warning,
		Summary: "The change edits what gkeplan checks.",
		Explanation: "An edit to .gkeplan.yaml, or a new ignore, is always shown. What the edit loosens takes effect once it is merged. " +
			"It is a warning where exclude now hides GKE resources, and an error if the same change edits or removes them. " +
			"No severity or ignore turns it off.",
		Remedy:   "Review it with the rest of the change.",
		Evidence: []string{"https://github.com/gkeplan/gkeplan/blob/main/docs/inputs.md#a-change-cannot-hide-itself"},
		Failing: rulekit.Example{
			Base: cluster + "  enableTpu: true\n",
			Head: cluster + "  enableTpu: true # gkeplan:ignore removed-feature: kept until the cluster is rebuilt\n",
		},
		Passing: rulekit.Example{Head: cluster},
	},
}
