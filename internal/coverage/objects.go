package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Objects of kinds that gkeplan does not follow can still lead to GKE resources.

// inAnotherTool finds what no unit plans, even if one reads the file.
func inAnotherTool(f file) *plan.Gap {
	if sign := f.sign(); sign != nil && sign.EvenIfRead {
		return f.declaresGKE()
	}
	kinds := composedKinds(f.revision)
	if len(kinds) == 0 || !krm.IsManifest(f.Name) || !f.has("apiVersion") {
		return nil
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		isOfKind := func(document any) bool { return jsontree.String(document, "kind") == kind }
		if f.has(kind) && slices.ContainsFunc(f.parsed(), isOfKind) {
			return &plan.Gap{Reason: fmt.Sprintf("it contains a %s, from which %s makes GKE resources", kind, f.revision.Label(kinds[kind])), Remedy: signs.ReviewByHand}
		}
	}
	return nil
}

type composedKey struct{}

// composedKinds returns the kinds that kro or Crossplane turns into GKE resources, each with the file that composes it.
func composedKinds(r *unit.Revision) map[string]string {
	return unit.Memo(r, composedKey{}, func() map[string]string {
		kinds, claims := map[string]string{}, map[string]string{}
		for _, name := range r.Manifests() {
			if !r.File(name).Mentions.Any(krm.Foreign) {
				continue
			}
			f := open(r, name)
			for _, document := range f.parsed() {
				kind := cmp.Or(jsontree.String(document, "spec.schema.kind"), jsontree.String(document, "spec.compositeTypeRef.kind"))
				if kind != "" && f.sign() != nil {
					kinds[kind] = name
				}
				claims[jsontree.String(document, "spec.claimNames.kind")] = jsontree.String(document, "spec.names.kind")
			}
		}
		for claim, composite := range claims {
			if claim != "" && kinds[composite] != "" {
				kinds[claim] = kinds[composite]
			}
		}
		return kinds
	})
}

// feedsAnotherTool finds a kustomization, a sync or a chart's values that decide on files with such objects.
func (l *Ledger) feedsAnotherTool(c changed) *plan.Gap {
	for _, reader := range l.readBy[c.name()] {
		atHead, atBase := otherToolsInputs(l.After, reader.Head), otherToolsInputs(l.Before, reader.Base)
		all := slices.Concat(atHead, atBase)
		if len(all) == 0 {
			continue
		}
		isOnlyNeighbour := l.isPlainManifest(c.name()) && !l.declaring[c.name()] && reader.units()[0].Format != "helm"
		if !isOnlyNeighbour && !l.onlyListsOthers(c, slices.Equal(atHead, atBase)) {
			return &plan.Gap{Reason: "it affects " + l.Label(all[0]) + ", which declares GKE resources through a tool that is not modelled", Remedy: signs.ReviewByHand}
		}
	}
	return nil
}

func otherToolsInputs(r *unit.Revision, u *unit.Unit) []string {
	if u == nil {
		return nil
	}
	return unit.Memo(r, otherToolsKey{u}, func() []string {
		return parallel.Filter(u.Inputs, func(input string) bool { return inAnotherTool(open(r, input)) != nil })
	})
}

type otherToolsKey struct{ *unit.Unit }

// onlyListsOthers reports whether the edit to a kustomization does no more than add or drop other resources, or set images.
func (l *Ledger) onlyListsOthers(c changed, listsTheSame bool) bool {
	isHarmless := func(key string) bool { return key == "resources" && listsTheSame || key == "images" }
	return kustomize.IsKustomizationFile(c.name()) && !slices.ContainsFunc(c.editedKeys(), func(key string) bool { return !isHarmless(key) })
}

// pathKey matches the keys under which a deploying tool names a folder.
var pathKey = lazyregexp.New(`(?i)(paths?|dir|directory|chart|from|rawYaml|manifests|entrypoint)$`)

// deploysSource finds an edit to an object that names a source of GKE resources, as Skaffold's, Fleet's or the Flux
// Operator's do. The edit counts if it lies in the same list item or document as that name.
func (l *Ledger) deploysSource(c changed) *plan.Gap {
	mayName := func(f file) bool { return krm.IsManifest(f.Name) && f.has("apiVersion", "manifests:", "helm:") }
	if l.declaring[c.name()] || !slices.ContainsFunc(c[:], mayName) {
		return nil
	}
	atHead, atBase := l.statementsIn(c[0]), l.statementsIn(c[1])
	edited := differing(atHead, atBase)
	if len(edited) == 0 {
		return nil
	}
	named := cmp.Or(atHead[edited[0]], atBase[edited[0]])
	return &plan.Gap{Reason: "it changes how " + l.Label(named) + " is deployed, through a tool that is not followed", Remedy: signs.ReviewByHand}
}

// statementsIn returns the parts of a file that name a source, each with that source.
func (l *Ledger) statementsIn(f file) map[string]string {
	statements := map[string]string{}
	var walk func(value, statement any, key string)
	walk = func(value, statement any, key string) {
		switch value := value.(type) {
		case jsontree.Object:
			for key, child := range value {
				walk(child, statement, key)
			}
		case []any:
			for _, item := range value {
				if _, isMapping := item.(jsontree.Object); isMapping {
					statement = item
				}
				walk(item, statement, key)
			}
		case string:
			if named := l.namedBy(f, key, value); named != "" {
				statements[jsontree.Format(statement)] = named
			}
		}
	}
	for _, document := range f.parsed() {
		body := maps.Clone(jsontree.Child(document, ""))
		delete(body, "metadata")
		walk(body, body, "")
		// Fleet's file lies in the folder that it deploys.
		if body["helm"] != nil && helm.IsGKEChart(f.revision, path.Dir(f.Name)) {
			statements[jsontree.Format(body)] = path.Dir(f.Name)
		}
	}
	return statements
}

func (l *Ledger) namedBy(f file, key, value string) string {
	if !pathKey().MatchString(key) || strings.HasPrefix(value, "/") {
		return ""
	}
	if strings.HasPrefix(value, "@") { // Flux's name for a source
		_, value, _ = strings.Cut(value, "/")
	}
	value, _, _ = strings.Cut(value, "*")
	for _, name := range []string{path.Clean(value), path.Join(path.Dir(f.Name), value)} {
		if name != "." && !source.Within(f.Name, name) && l.sourceAt(name) != "" {
			return name
		}
	}
	return ""
}

// unparsedSync finds a sync object that does not parse, and that names a source of GKE resources.
func (l *Ledger) unparsedSync(f file) *plan.Gap {
	r := f.revision
	if r.IsBase || !r.File(f.Name).Mentions.Any(krm.Syncs) || helm.IsTemplate(r, f.Name) {
		return nil
	}
	err := r.ParseFault(f.Name)
	isSource := func(name string) bool { return l.sourceAt(name) != "" }
	if err == nil || !slices.ContainsFunc(r.FoldersNamedIn(f.Name, "."), isSource) {
		return nil
	}
	line, cause := yamldoc.Cause(err)
	return &plan.Gap{Reason: fmt.Sprintf("it contains a sync of GKE resources, and line %d cannot be read: %s", line, cause), Remedy: "Fix the file."}
}
