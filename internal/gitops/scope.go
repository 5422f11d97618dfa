package gitops

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Scope is what a tool can see while it follows one sync object.
type Scope struct {
	*unit.Revision
	node *node
	// searchesAll lets Find look beyond the tree.
	searchesAll bool
	missed      bool
	declaration []any
	declaredIn  []string
}

// DependOn records that what the sync deploys follows from a value, which the files gave.
func (s *Scope) DependOn(value any, files ...string) {
	s.declaration, s.declaredIn = append(s.declaration, value), append(s.declaredIn, files...)
}

// LeaveOut records why the sync does not apply a file below its folder.
func (s *Scope) LeaveOut(name string, note plan.Gap) {
	if s.node.notes == nil {
		s.node.notes = map[string]plan.Gap{}
	}
	s.node.notes[name] = note
}

// Find returns an object that the sync refers to, as its cluster has it, or nil. An object whose
// namespace is not known is taken to be in the one asked for.
func (s *Scope) Find(kind, namespace, name string) *krm.Object {
	matches := func(o *krm.Object) bool {
		inNamespace := o.Namespace == namespace || o.Namespace == "" || namespace == ""
		return o.Kind == kind && o.Name == name && inNamespace
	}
	mention := krm.Syncs
	if kind == "ConfigMap" || kind == "Secret" {
		mention = krm.Data
	}
	found := s.findInTree(matches, mention, name)
	if found == nil && s.searchesAll {
		found = s.findNearest(matches, mention, name)
	}
	if found == nil {
		s.missed = true
		return nil
	}
	s.DependOn(found.Value, found.File())
	return found
}

func (s *Scope) findInTree(matches func(*krm.Object) bool, mention krm.Mentions, name string) *krm.Object {
	t := s.node.tree
	for above := s.node.parent; above != nil; above = above.parent {
		if found := first(above.result().Objects, matches); found != nil {
			return found
		}
	}
	if found := first(t.holder.Result().Objects, matches); found != nil {
		return found
	}
	naming := s.filesNaming(mention, name)
	for _, n := range t.nodes {
		if !slices.ContainsFunc(n.Inputs, func(input string) bool { return naming[input] }) {
			continue
		}
		if found := first(n.result().Objects, matches); found != nil {
			s.declaredIn = append(s.declaredIn, s.Comparison.Touched(n.Inputs)...)
			return found
		}
	}
	return nil
}

// findNearest looks at all packages and loose files, for a sync whose cluster is not wholly in Git. Of
// several objects it takes the one that lies nearest, and none if that does not decide.
func (s *Scope) findNearest(matches func(*krm.Object) bool, mention krm.Mentions, name string) *krm.Object {
	naming := s.filesNaming(mention, name)
	var nearest *krm.Object
	var inputs []string
	best, isTie := -1, false
	for _, holder := range holdersOf(s.Revision, mention) {
		if !slices.ContainsFunc(holder.Inputs, func(input string) bool { return naming[input] }) {
			continue
		}
		found := first(holder.Result().Objects, matches)
		if found == nil {
			continue
		}
		shared := len(source.CommonDir(holder.Anchor, s.node.tree.holder.Anchor))
		if shared > best {
			nearest, inputs, best, isTie = found, holder.Inputs, shared, false
		} else if shared == best && !found.Same(nearest) {
			isTie = true
		}
	}
	if isTie {
		return nil
	}
	s.declaredIn = append(s.declaredIn, s.Comparison.Touched(inputs)...)
	return nearest
}

func first(objects []*krm.Object, matches func(*krm.Object) bool) *krm.Object {
	if i := slices.IndexFunc(objects, matches); i >= 0 {
		return objects[i]
	}
	return nil
}

type namingKey struct {
	mention krm.Mentions
	name    string
}

type textsKey krm.Mentions

// filesNaming returns the files that mention a kind of object and a name.
func (s *Scope) filesNaming(mention krm.Mentions, name string) map[string]bool {
	r := s.Revision
	texts := unit.Memo(r, textsKey(mention), func() map[string][]byte {
		texts := map[string][]byte{}
		for _, file := range r.Manifests() {
			if r.File(file).Mentions.Any(mention) {
				texts[file] = r.File(file).Text()
			}
		}
		return texts
	})
	return unit.Memo(r, namingKey{mention, name}, func() map[string]bool {
		naming := map[string]bool{}
		for file, text := range texts {
			if bytes.Contains(text, []byte(name)) {
				naming[file] = true
			}
		}
		return naming
	})
}

// Unseen returns the assumption that a ConfigMap or Secret which cannot be read is as it was. found is the
// object, or nil. A change to whatever may make it, such as a SealedSecret of its name, ends the assumption.
func (s *Scope) Unseen(kind, name string, found *krm.Object, at plan.Position) plan.Gap {
	sources := []any{}
	if found != nil {
		sources = append(sources, found.Value["data"], found.Value["stringData"])
	}
	for _, file := range s.Comparison.Changes() {
		if found != nil || !krm.IsManifest(file) {
			continue
		}
		for _, document := range makersIn(s.Revision, file) {
			if jsontree.String(document, "metadata.name") == name || jsontree.String(document, "spec.target.name") == name {
				sources, s.declaredIn = append(sources, document), append(s.declaredIn, file)
			}
		}
	}
	s.DependOn(sources)
	obstacle := plan.Gap{
		Position: at, Fingerprint: jsontree.Format(sources),
		Reason: fmt.Sprintf("it takes values from the %s %s, which is not in the repository", kind, name),
		Remedy: "Keep what the clusters and pools need in a ConfigMap in the repository, or in the sync object.",
	}
	if found != nil {
		obstacle.Reason = fmt.Sprintf("it takes values from the %s %s, which is never read", kind, name)
	}
	return obstacle
}

type makersKey string

// makersIn returns a file's documents that are, or make, a Secret or a ConfigMap.
func makersIn(r *unit.Revision, file string) []any {
	return unit.Memo(r, makersKey(file), func() []any {
		text := r.File(file).Text()
		if !bytes.Contains(text, []byte("Secret")) && !bytes.Contains(text, []byte("ConfigMap")) {
			return nil
		}
		var makers []any
		documents, _ := yamldoc.Trees(text)
		for _, document := range documents {
			kind := jsontree.String(document.Value, "kind")
			if strings.HasSuffix(kind, "Secret") || kind == "ConfigMap" {
				makers = append(makers, document.Value)
			}
		}
		return makers
	})
}
