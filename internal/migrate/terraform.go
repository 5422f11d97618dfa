package migrate

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// block is the resource block of a declaration.
type block struct {
	*hclsyntax.Block
	name string
	file *edit.HCL
}

func blockOf(edits *draft, d *declaration) (b block, err error) {
	if b.name, err = edits.nameOf(d.position()); err != nil {
		return b, err
	}
	if b.file, err = edits.hcl(b.name); err != nil {
		return b, err
	}
	b.Block, err = b.file.BlockAt(d.position().Line)
	if err != nil || b.Type != "resource" {
		return b, edits.in(b.name, errors.New("it is made by a module that is not in this repository"))
	}
	return b, nil
}

func setInBlock(edits *draft, d *declaration, s setting) error {
	b, err := blockOf(edits, d)
	if err != nil {
		return err
	}
	splices, err := b.file.Set(b.Block, s.field(), s.value)
	edits.add(b.name, splices...)
	return edits.in(b.name, err)
}

// poolBlock returns the block of a pool that can be copied.
func poolBlock(edits *draft, d *declaration) (block, error) {
	b, err := blockOf(edits, d)
	switch {
	case err != nil:
		return b, err
	case b.Body.Attributes["for_each"] != nil:
		return b, edits.in(b.name, errors.New("the pool is made from a list of values, by for_each"))
	case d.resource.Lifecycle.PreventDestroy:
		return b, edits.in(b.name, errors.New("the pool has prevent_destroy, which is for you to lift"))
	}
	return b, nil
}

// renameBlock gives the wanted pool its new address and name.
func renameBlock(edits *draft, s *swap) error {
	b, err := poolBlock(edits, s.wanted)
	if err != nil {
		return err
	}
	edits.add(b.name, edit.Over(b.LabelRanges[1], `"`+s.rename(b.Labels[1], "_")+`"`))
	attribute := b.Body.Attributes["name"]
	if attribute == nil || s.wanted.at("name") == nil || s.hasNewName() {
		return nil // the name is generated, or is new already
	}
	written := b.file.Source(attribute.Expr.Range())
	isQuoted := strings.HasPrefix(written, `"`) && isTemplate(attribute.Expr)
	renamed := `"${` + written + `}` + s.rename("", "-") + `"`
	if isQuoted && len(attribute.Expr.Variables()) == 0 {
		renamed = `"` + s.renameWithinLimit(s.wanted.name()) + `"`
	} else if isQuoted {
		renamed = s.rename(strings.TrimSuffix(written, `"`), "-") + `"`
	}
	edits.add(b.name, edit.Over(attribute.Expr.Range(), renamed))
	return nil
}

func isTemplate(expression hclsyntax.Expression) bool {
	switch expression.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		return true
	}
	return false
}

// followAddress points what the module says of the old pool, such as an output, at the new one.
func followAddress(edits *draft, s *swap) error {
	if s.isRenamed() {
		return nil
	}
	b, err := poolBlock(edits, s.wanted)
	if err != nil {
		return err
	}
	bases, err := edits.pair.Head.List(path.Dir(b.name))
	if err != nil {
		return err
	}
	for _, base := range bases {
		name := path.Join(path.Dir(b.name), base)
		if extension := path.Ext(base); extension != ".tf" && extension != ".tofu" {
			continue
		}
		file, err := edits.hcl(name)
		if err != nil {
			return err
		}
		for _, other := range file.Body.Blocks {
			switch references := referencesTo(b, other); {
			case len(references) == 0 || other.Type == "moved": // it tells of the old pool's past
			case other.Type == "import":
				edits.add(name, file.Remove(other)...)
			default:
				for _, at := range references {
					edits.add(name, edit.Over(at, "."+s.rename(b.Labels[1], "_")))
				}
			}
		}
	}
	return nil
}

// referencesTo returns where a block has the last part of a resource's address.
func referencesTo(resource block, within *hclsyntax.Block) []hcl.Range {
	var found []hcl.Range
	_ = hclsyntax.VisitAll(within, func(node hclsyntax.Node) hcl.Diagnostics {
		reference, isReference := node.(*hclsyntax.ScopeTraversalExpr)
		if !isReference || len(reference.Traversal) < 2 || reference.Traversal.RootName() != resource.Labels[0] {
			return nil
		}
		if label, isLabel := reference.Traversal[1].(hcl.TraverseAttr); isLabel && label.Name == resource.Labels[1] {
			found = append(found, label.SrcRange)
		}
		return nil
	})
	return found
}

// keepBlock puts the old pool's block, as it was, before the new one's.
func keepBlock(edits, old *draft, s *swap) error {
	kept, err := poolBlock(old, s.old)
	if err != nil {
		return err
	}
	b, err := poolBlock(edits, s.wanted)
	if err != nil {
		return err
	}
	pins, err := kept.pin(kept.Body, s.old.value(), s.wanted.value(), "")
	if err != nil {
		return edits.in(kept.name, err)
	}
	text := kept.file.SpanOf(kept.Block).Cut(kept.file.Text, pins) + "\n"
	edits.add(b.name, edit.Insert(b.file.SpanOf(b.Block).Start, edit.WithNewlinesOf(b.file.Text, text)))
	return nil
}

// pin writes the old value in the place of each expression that will give another.
func (b block) pin(body *hclsyntax.Body, before, after any, at string) ([]edit.Splice, error) {
	var splices []edit.Splice
	for name, attribute := range body.Attributes {
		field, old := jsontree.Join(at, name), jsontree.Get(before, name)
		if len(attribute.Expr.Variables()) == 0 || jsontree.Equal(old, jsontree.Get(after, name)) {
			continue
		}
		if jsontree.HasUnknown(old) || len(secret.Within(field, old)) > 0 {
			continue // if its expression does change, the old pool's values will show it
		}
		pinned, err := b.file.Replace(attribute.Expr, old)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field, err)
		}
		splices = append(splices, pinned...)
	}
	seen := map[string]int{}
	for _, inner := range body.Blocks {
		nth := func(value any) any {
			if items := jsontree.List(value, inner.Type); seen[inner.Type] < len(items) {
				return items[seen[inner.Type]]
			}
			return nil
		}
		pinned, err := b.pin(inner.Body, nth(before), nth(after), jsontree.Join(at, inner.Type))
		if err != nil {
			return nil, err
		}
		splices = append(splices, pinned...)
		seen[inner.Type]++
	}
	return splices, nil
}
