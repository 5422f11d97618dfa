package coverage

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// A driver is a script, a pipeline or another tool's config that deploys GKE sources with values of its own.

var (
	gcloudChange = lazyregexp.New(`\bgcloud\b.* container (clusters|node-pools) (create|update|upgrade|resize|delete)\b`)
	deployment   = lazyregexp.New(`\bhelm (upgrade|install|uninstall|delete)\b|"helm_release"|\bkubectl (apply|create|replace|delete)\b|` +
		`\bkustomize edit\b|\bkpt live\b|\benvsubst\b|\b(sed|yq) .*-i\b|\b(terraform|tofu)\b.* (apply|destroy)\b.*-(var|target|replace)\b`)
	valuesField = lazyregexp.New(`(?i)^\S*(?:values|overrides|set)\w*\.([\w-]+)`)
	pathWord    = lazyregexp.New(`[\w./-]*\w[\w./-]*`)
)

func mayDrive(r *unit.Revision, name string) bool {
	if testFile().MatchString(name) {
		return false
	}
	isOtherYAML := krm.IsManifest(name) && !r.File(name).Mentions.Any(krm.GKE|krm.Syncs) && !helm.IsTemplate(r, name)
	return isScript(name) || path.Ext(name) == ".tf" || isOtherYAML
}

// drivesGKE suspects an edit to what a driver does with GKE. It holds even for a file that a unit reads.
func (l *Ledger) drivesGKE(name string) suspicion {
	for _, r := range l.Revisions() {
		if !r.IsFile(name) || !mayDrive(r, name) {
			continue
		}
		charts := sync.OnceValue(func() []string { return chartsDrivenBy(r, name) })
		for _, statement := range editedStatements(r, name) {
			if gcloudChange().MatchString(statement) {
				return suspicion{"it changes a cluster or a pool with gcloud, which is not modelled", reviewByHand}
			}
			if deployed := deployedBy(r, name, statement); deployed != "" {
				return suspicion{"it changes how " + r.Label(deployed) + " is deployed, and is never run", reviewByHand}
			}
			key := valuesField().FindStringSubmatch(statement)
			if key == nil || len(l.readBy[name]) > 0 {
				continue
			}
			if i := slices.IndexFunc(charts(), func(dir string) bool { return helm.Reads(r, dir, key[1]) }); i >= 0 {
				return suspicion{"it gives values to the chart in " + r.Label(charts()[i]) + ", through a tool that is not followed", helm.DeclareRemedy}
			}
		}
	}
	return suspicion{}
}

// deployedBy returns the GKE source that a statement deploys or edits, or "".
func deployedBy(r *unit.Revision, name, statement string) string {
	if !deployment().MatchString(statement) {
		return ""
	}
	for _, named := range pathsIn(r, name, statement) {
		if namesGKE(r, named) {
			return named
		}
	}
	return ""
}

type namesGKEKey string

func namesGKE(r *unit.Revision, name string) bool {
	return unit.Memo(r, namesGKEKey(name), func() bool {
		if r.IsDir(name) {
			return holdsGKE(r, name) || r.LeadsToGKE(path.Join(name, "kustomization.yaml"))
		}
		return declaresGKE(r, name).reason != ""
	})
}

// chartsDrivenBy returns the charts of GKE objects that a file names or lies in.
func chartsDrivenBy(r *unit.Revision, name string) []string {
	named := append(pathsIn(r, name, string(r.File(name).Text())), path.Dir(name))
	return slices.DeleteFunc(named, func(dir string) bool { return !helm.IsGKEChart(r, dir) })
}

// pathsIn returns the files and folders that the words of a text name, from the root or from the file's folder.
func pathsIn(r *unit.Revision, name, text string) []string {
	var paths []string
	for _, word := range pathWord().FindAllString(text, -1) {
		_, afterVariable, _ := strings.Cut(word, "/")
		for _, candidate := range []string{path.Join(".", word), path.Join(path.Dir(name), word), path.Join(".", afterVariable)} {
			// A bare word is a folder only by chance, as the name of a release or a command may be.
			looksLikePath := strings.ContainsAny(word, "/.") && candidate != "." && candidate != name
			if looksLikePath && (r.IsDir(candidate) || r.IsFile(candidate)) {
				paths = append(paths, candidate)
			}
		}
	}
	return paths
}
