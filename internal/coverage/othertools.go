package coverage

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// otherTools are the tools that declare GKE resources in YAML of their own.
var otherTools = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"Crossplane":         regexp.MustCompile(`apiVersion"?:\s*"?container\.gcp\.(m\.)?(upbound|crossplane)\.io/`),
		"Cluster API":        regexp.MustCompile(`kind"?:\s*"?GCPManaged(ControlPlane|MachinePool)\b`),
		"Pulumi":             regexp.MustCompile(`(gcp|native):container[\w/]*:(Cluster|NodePool)`),
		"Deployment Manager": regexp.MustCompile(`type:\s*container\.v1\.(cluster|nodePool)`),
		"Ansible":            regexp.MustCompile(`gcp_container_(cluster|node_pool):`),
	}
})

const reviewByHand = "Review it without gkeplan, and exclude it in .gkeplan.yaml if that is always so."

type toolKey string

// anotherTool suspects a file that has another tool declare a cluster or a pool.
func anotherTool(r *unit.Revision, name string) suspicion {
	file := r.File(name)
	isSuspect := file.Mentions.Any(krm.GKE) || file.Mentions.Any(krm.Foreign)
	if isProse(name) || isCode(name) || !isSuspect {
		return suspicion{}
	}
	return unit.Memo(r, toolKey(name), func() suspicion {
		text := file.Text()
		for _, tool := range slices.Sorted(maps.Keys(otherTools())) {
			if file.Mentions.Any(krm.Foreign) && otherTools()[tool].Match(text) {
				return suspicion{"it declares GKE resources through " + tool + ", which is not modelled", reviewByHand}
			}
		}
		if yttLine().Match(text) {
			return suspicion{"ytt makes GKE objects from it, and is not run", renderYourself}
		}
		if kind := embeddingKind(r.Comparison.Interests, text); kind != "" {
			return suspicion{"its " + kind + " makes GKE objects from a template, which is not run", renderYourself}
		}
		return suspicion{}
	})
}

var yttLine = lazyregexp.New(`(?m)^\s*#@(overlay/| load\()`)

// nestedKind is the quick test for a GKE kind that is not at the start of a line.
var nestedKind = lazyregexp.New(`[^\n]kind"?:\s*"?Container(Cluster|NodePool)`)

// embeddingKind returns the kind of a document that holds a whole GKE object, as kro's and Crossplane's do, or "".
func embeddingKind(interests *krm.Interests, text []byte) string {
	if !nestedKind().Match(text) {
		return ""
	}
	documents, _ := yamldoc.Trees(text)
	for _, document := range documents {
		apiVersion, kind := jsontree.String(document.Value, "apiVersion"), jsontree.String(document.Value, "kind")
		// The objects in these are patches, values or the file's own.
		isFollowed := interests.Role(apiVersion, kind) != 0 && kind != "ConfigMap" || strings.Contains(apiVersion, "kustomize") || apiVersion == "builtin" ||
			strings.HasSuffix(kind, "List") || strings.HasPrefix(apiVersion, "gkeplan.dev/")
		if apiVersion != "" && kind != "" && !isFollowed && embedsGKE(document.Value) {
			return kind
		}
	}
	return ""
}

func embedsGKE(value any) bool {
	switch value := value.(type) {
	case jsontree.Object:
		isGKE := value["kind"] == "ContainerCluster" || value["kind"] == "ContainerNodePool"
		return isGKE && value["spec"] != nil || slices.ContainsFunc(slices.Collect(maps.Values(value)), embedsGKE)
	case []any:
		return slices.ContainsFunc(value, embedsGKE)
	case string:
		return strings.Contains(value, "container.cnrm.cloud.google.com/") && strings.Contains(value, "spec:") && nestedKind().MatchString(" "+strings.ReplaceAll(value, "\n", " "))
	}
	return false
}

// inAnotherTool is anotherTool at either revision. It holds even for a file that a unit reads.
func (l *Ledger) inAnotherTool(name string) suspicion {
	for _, r := range l.Revisions() {
		if doubt := anotherTool(r, name); doubt.reason != "" {
			return doubt
		}
	}
	return suspicion{}
}

// feedsAnotherTool suspects a chart's values, a kustomization or a sync that decides on such files.
func (l *Ledger) feedsAnotherTool(name string) suspicion {
	for _, reader := range l.readBy[name] {
		var held [2][]string
		for i, u := range []*unit.Unit{reader.Head, reader.Base} {
			if u != nil {
				r := l.Revisions()[i]
				held[i] = slices.DeleteFunc(slices.Clone(u.Inputs), func(input string) bool { return anotherTool(r, input).reason == "" })
			}
		}
		all := slices.Concat(held[0], held[1])
		if len(all) == 0 {
			continue
		}
		text := l.After.File(name).Text()
		isPatching := kustomize.IsKustomizationFile(name) && (bytes.Contains(text, []byte("patches")) || bytes.Contains(text, []byte("replacements")))
		isRedeclared := l.declaring[name] && reader.isRedeclared()
		isListing := !slices.Equal(held[0], held[1]) && len(l.Touched(all)) == 0
		if isPatching || isRedeclared || isListing || reader.units()[0].Format == "helm" {
			return suspicion{"it bears on " + l.Label(all[0]) + ", which declares GKE resources through a tool that is not modelled", reviewByHand}
		}
	}
	return instanceAtEither(l.Comparison, name)
}

func instanceAtEither(c *unit.Comparison, name string) suspicion {
	for _, r := range c.Revisions() {
		if doubt := instanceOfAnotherTool(r, name); doubt.reason != "" {
			return doubt
		}
	}
	return suspicion{}
}

// instanceOfAnotherTool suspects an object of a kind that kro or Crossplane turns into GKE resources.
func instanceOfAnotherTool(r *unit.Revision, name string) suspicion {
	if !krm.IsManifest(name) {
		return suspicion{}
	}
	text := r.File(name).Text()
	if !bytes.Contains(text, []byte("apiVersion")) {
		return suspicion{}
	}
	kinds := composedKinds(r)
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if krm.KindKey(kind+"\n")(text) || krm.KindKey(kind+`"`)(text) || krm.KindKey(kind+" ")(text) {
			return suspicion{fmt.Sprintf("it holds a %s, from which %s makes GKE resources", kind, r.Label(kinds[kind])), reviewByHand}
		}
	}
	return suspicion{}
}

type composedKey struct{}

// composedKinds returns such kinds, each with the file that composes it.
func composedKinds(r *unit.Revision) map[string]string {
	return unit.Memo(r, composedKey{}, func() map[string]string {
		kinds := map[string]string{}
		for _, name := range r.Manifests() {
			if anotherTool(r, name).reason == "" {
				continue
			}
			for _, document := range documentsOf(r, name) {
				if kind := cmp.Or(jsontree.String(document, "spec.schema.kind"), jsontree.String(document, "spec.compositeTypeRef.kind")); kind != "" {
					kinds[kind] = name
				}
			}
		}
		if len(kinds) > 0 {
			addClaims(r, kinds)
		}
		return kinds
	})
}

// addClaims adds the kinds by which Crossplane's composite resources are asked for.
func addClaims(r *unit.Revision, kinds map[string]string) {
	for _, found := range r.Listing {
		if !krm.IsManifest(found.Name) || !bytes.Contains(r.File(found.Name).Text(), []byte("claimNames")) {
			continue
		}
		for _, document := range documentsOf(r, found.Name) {
			composer, claim := kinds[jsontree.String(document, "spec.names.kind")], jsontree.String(document, "spec.claimNames.kind")
			if composer != "" && claim != "" {
				kinds[claim] = composer
			}
		}
	}
}

func documentsOf(r *unit.Revision, name string) []any {
	trees, _ := yamldoc.Trees(r.File(name).Text()) // what does not parse declares nothing
	documents := make([]any, len(trees))
	for i, tree := range trees {
		documents[i] = tree.Value
	}
	return documents
}

var sourceKey = lazyregexp.New(`\b(sourceRef|repo|repoURL|syncRepo|git)"?:`)

// unfollowedSync suspects an object that has some controller deploy a folder of GKE resources from Git.
func (l *Ledger) unfollowedSync(r *unit.Revision, name string) suspicion {
	if !krm.IsManifest(name) || l.declaring[name] || !sourceKey().Match(r.File(name).Text()) {
		return suspicion{}
	}
	for _, document := range documentsOf(r, name) {
		kind, leaves := jsontree.String(document, "kind"), krm.Leaves(jsontree.Get(document, "spec"))
		for _, field := range slices.Sorted(maps.Keys(leaves)) {
			_, key := jsontree.Split(jsontree.WithoutIndexes(field))
			dir := path.Clean("./" + jsontree.String(leaves[field], ""))
			namesFolder := slices.Contains([]string{"path", "paths", "dir", "subPath", "policyDir"}, key) && dir != "."
			if kind != "" && namesFolder && holdsGKE(r, dir) {
				return suspicion{fmt.Sprintf("its %s deploys %s, which holds GKE resources, in a way that is not followed", kind, r.Label(dir)), reviewByHand}
			}
		}
	}
	return suspicion{}
}

// unparsedSync suspects a sync object that does not parse, and that names a folder of GKE resources.
func unparsedSync(r *unit.Revision, name string) suspicion {
	if !krm.IsManifest(name) || !r.File(name).Mentions.Any(krm.Syncs) || helm.IsTemplate(r, name) {
		return suspicion{}
	}
	err := r.ParseFault(name)
	if err == nil || !r.LeadsToGKE(name) {
		return suspicion{}
	}
	line, cause := yamldoc.Cause(err)
	return suspicion{fmt.Sprintf("it holds a sync of GKE resources, and line %d cannot be read: %s", line, cause), "Mend the file."}
}

func holdsGKE(r *unit.Revision, dir string) bool {
	return r.IsDir(dir) && slices.ContainsFunc(r.Files(dir, nil), func(found source.File) bool { return declaresGKE(r, found.Name).reason != "" })
}
