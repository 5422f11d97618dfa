package coverage

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// sources says, for both revisions at once, which files and folders lead to GKE resources.
type sources struct {
	// planned holds what units read for their clusters and pools, with the folders above it.
	planned map[string]bool
	// roots holds the folders of the Terraform roots among those units.
	roots map[string]bool
}

func (l *Ledger) findSources() sources {
	found := sources{planned: map[string]bool{}, roots: map[string]bool{}}
	for _, reader := range l.readers.Units {
		if !reader.ConcernsGKE {
			continue
		}
		for _, u := range reader.units() {
			found.roots[u.Dir] = found.roots[u.Dir] || reader.IsTerraform
			for _, name := range slices.Concat(u.Inputs, u.DeclaredIn) {
				// A unit of manifests may hold applications too.
				isOthers := !reader.IsTerraform && l.isPlainManifest(name) && !l.Mentions(name).Any(krm.GKE|krm.Syncs)
				for ; !isOthers && !found.planned[name]; name = path.Dir(name) {
					found.planned[name] = true
				}
			}
		}
	}
	return found
}

func (l *Ledger) isPlainManifest(name string) bool {
	isKustomization := strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization")
	return krm.IsManifest(name) && !isKustomization && !l.Mentions(name).Any(krm.GKE) && open(l.After, name).has("apiVersion", "kind")
}

// sourceAt returns a file or folder that leads to GKE resources and that a path may stand for, or "".
func (l *Ledger) sourceAt(name string) string {
	if !pipeline.IsKnown(name) || strings.Contains(name, "*") {
		return firstMatch(l.sources().planned, name)
	}
	if l.sources().planned[name] || l.unplannedAt(name) != "" {
		return name
	}
	return ""
}

// firstMatch returns the first of some names that a path with unknown parts may stand for, or "".
func firstMatch(names map[string]bool, name string) string {
	pattern := pipeline.Pattern(name)
	for _, candidate := range slices.Sorted(maps.Keys(names)) {
		if names[candidate] && pattern.MatchString(candidate) {
			return candidate
		}
	}
	return ""
}

type unplannedKey string

// unplannedAt returns a file at or below a name that declares GKE resources and that no unit plans, or "".
func (l *Ledger) unplannedAt(name string) string {
	return unit.Memo(l.After, unplannedKey(name), func() string {
		for _, r := range l.Revisions() {
			for _, found := range r.Files(name, r.Config.Excludes) {
				if !l.sources().planned[found.Name] && open(r, found.Name).declaresGKE() != nil {
					return found.Name
				}
			}
		}
		return ""
	})
}

// marked is a file with a sign.
type marked struct {
	file
	*signs.Sign
}

type templatesKey struct{}

// templates returns the templates and configuration programs of GKE resources whose values are not known.
func (l *Ledger) templates(r *unit.Revision) []marked {
	return unit.Memo(r, templatesKey{}, func() (found []marked) {
		for _, listed := range r.Listing {
			if !mayBeTemplate(r, listed.Name) {
				continue
			}
			if f := open(r, listed.Name); f.sign() != nil && (f.sign().EvenIfRead || !isFilledIn(r, f.Name)) {
				found = append(found, marked{f, f.sign()})
			}
		}
		return found
	})
}

// mayBeTemplate leaves out what would cost much to read: code, which is found through its project, and the
// manifests that have no blank to fill.
func mayBeTemplate(r *unit.Revision, name string) bool {
	if krm.IsManifest(name) {
		return r.File(name).HasBlanks || r.File(name).Mentions.Any(krm.Foreign)
	}
	return signs.IsTemplate(name)
}

// isFilledIn reports whether a template belongs to a chart, a sync or a kpt package, whose values are known.
func isFilledIn(r *unit.Revision, name string) bool {
	rank, _ := r.TakenBy(name)
	return rank >= unit.Sync || helm.IsTemplate(r, name) || len(kpt.Inputs(r, name)) > 0
}
