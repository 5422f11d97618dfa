package coverage

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// HCL can make GKE resources without the Google provider, as a kubernetes_manifest, a helm_release, a provisioner
// and Terramate's generate_hcl do. Such a block is not evaluated, so it and all that it refers to must stay the same.

// definition is a block, a local, a global, or a value in a variable file.
type definition struct {
	// name is as an expression refers to it, such as var.size.
	name, file, text string
	references       []string
	isIndirect       bool
}

var mayBeIndirect = krm.Words("ContainerCluster", "ContainerNodePool", "container.gcp", "helm_release", "_manifest", "generate_hcl", "gcloud")

// editsIndirectBlock finds an edit that reaches such a block in the file's folder or above it.
func (l *Ledger) editsIndirectBlock(c changed) *plan.Gap {
	if !unit.IsTerraform(c.name()) {
		return nil
	}
	return c.first(func(f file) *plan.Gap {
		reached := l.reachedFrom(f.revision, path.Dir(f.Name))
		if len(reached) == 0 {
			return nil
		}
		for _, name := range differing(textsOf(l.definitionsIn(c[0])), textsOf(l.definitionsIn(c[1]))) {
			if reached[name] != "" {
				reason := "it changes " + name + ", from which " + l.Label(reached[name]) + " makes GKE resources in a way that is not followed"
				return &plan.Gap{Reason: reason, Remedy: signs.ReviewByHand}
			}
		}
		return nil
	})
}

func textsOf(definitions []definition) map[string]string {
	texts := map[string]string{}
	for _, each := range definitions {
		texts[each.name] += each.text
	}
	return texts
}

type reachedKey string

// reachedFrom returns the names that such blocks at and above a folder depend on, each with the block's file.
func (l *Ledger) reachedFrom(r *unit.Revision, dir string) map[string]string {
	return unit.Memo(r, reachedKey(dir), func() map[string]string {
		reached := map[string]string{}
		if dir != "." {
			maps.Copy(reached, l.reachedFrom(r, path.Dir(dir)))
		}
		var files []file
		bases, _ := r.List(dir) // a folder that is not there holds nothing
		for _, base := range bases {
			if name := path.Join(dir, base); unit.IsTerraform(name) {
				files = append(files, open(r, name))
			}
		}
		if !slices.ContainsFunc(files, func(f file) bool { return mayBeIndirect(f.Text()) }) {
			return reached
		}
		var all []definition
		for _, f := range files {
			all = append(all, l.definitionsIn(f)...)
		}
		var reach func(name, from string)
		reach = func(name, from string) {
			reached[name] = from
			for _, each := range all {
				for _, next := range each.references {
					if each.name == name && reached[next] == "" {
						reach(next, from)
					}
				}
			}
		}
		for _, each := range all {
			if each.isIndirect {
				reach(each.name, each.file)
			}
		}
		return reached
	})
}

func (l *Ledger) definitionsIn(f file) (found []definition) {
	parsed, fault := syntax.Parse(f.Text(), f.Name)
	if fault != nil {
		return nil
	}
	addAttributes := func(prefix string, body *hclsyntax.Body) {
		for name, attribute := range body.Attributes {
			found = append(found, f.define(prefix+name, attribute.Expr))
		}
	}
	addAttributes("var.", parsed.Body)
	for _, block := range parsed.Body.Blocks {
		switch block.Type {
		case "locals", "globals":
			addAttributes(strings.TrimSuffix(block.Type, "s")+".", block.Body)
		case "variable":
			if value := block.Body.Attributes["default"]; value != nil {
				found = append(found, f.define("var."+strings.Join(block.Labels, "."), value.Expr))
			}
		default:
			whole := f.define(strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource."), block)
			whole.isIndirect = l.isIndirect(f, block, whole.text)
			found = append(found, whole)
		}
	}
	return found
}

// define keeps a piece of a file without its comments and spacing.
func (f file) define(name string, node hclsyntax.Node) definition {
	defined := definition{name: name, file: f.Name}
	tokens, _ := hclsyntax.LexConfig(node.Range().SliceBytes(f.Text()), f.Name, hcl.InitialPos) // the file has parsed
	var text strings.Builder
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			text.WriteString(string(token.Bytes) + " ")
		}
	}
	defined.text = text.String()
	_ = hclsyntax.VisitAll(node, func(inner hclsyntax.Node) hcl.Diagnostics {
		if reference, isReference := inner.(*hclsyntax.ScopeTraversalExpr); isReference && len(reference.Traversal) > 1 {
			if step, isName := reference.Traversal[1].(hcl.TraverseAttr); isName && isValue(reference.Traversal.RootName()) {
				defined.references = append(defined.references, reference.Traversal.RootName()+"."+step.Name)
			}
		}
		return nil
	})
	return defined
}

func isValue(root string) bool { return root == "var" || root == "local" || root == "global" }

func (l *Ledger) isIndirect(f file, block *hclsyntax.Block, text string) bool {
	switch {
	case block.Type == "generate_hcl":
		return krm.Words(tfconfig.ClusterType, tfconfig.PoolType)([]byte(text))
	case block.Type != "resource" || len(block.Labels) == 0 || strings.HasPrefix(block.Labels[0], "google_") && !strings.Contains(text, "provisioner"):
		return false
	case krm.Words("ContainerCluster", "ContainerNodePool", "container.gcp")([]byte(text)), gcloudChange().MatchString(text):
		return true
	}
	// It may be given a chart or a manifest of GKE objects by its path.
	deploys := block.Labels[0] == "helm_release" || strings.HasSuffix(block.Labels[0], "_manifest")
	return deploys && slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		name := path.Join(path.Dir(f.Name), word)
		isManifests := helm.IsGKEChart(f.revision, name) || f.revision.IsFile(name) && f.revision.File(name).Mentions.Any(krm.GKE)
		return strings.Contains(word, "/") && isManifests
	})
}

var gcloudChange = lazyregexp.New(`gcloud .*container\s+(clusters|node-pools)\s+(create|update|upgrade|resize|delete)\b`)
