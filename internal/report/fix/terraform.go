package fix

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// inTerraform works out the edit for a finding about a Terraform resource.
func (p *proposer) inTerraform(e *proposal, s *state) ([]edit.Splice, error) {
	f := e.finding
	if f.Fix.Moved != nil {
		return p.addMoved(e, s.roots[f.Unit])
	}
	resource := s.blocks[resourceKey{f.Unit, f.Resource}]
	if resource == nil {
		return nil, edit.ErrShape
	}
	e.old = resource.At(f.Field)
	e.public = !jsontree.InDoubt(e.old) && len(secret.Within(f.Field, e.old)) == 0
	if f.Fix.Value != nil {
		return p.atLiteral(e, resource, s)
	}
	text, err := p.read(e, resource.Positions[""])
	if err != nil {
		return nil, err
	}
	file, err := edit.ParseHCL(text)
	if err != nil {
		return nil, err
	}
	block, err := file.BlockAt(resource.Positions[""].Line)
	if err != nil || block.Type != "resource" {
		return nil, errors.New("it is written in a module that is not in this repository")
	}
	node := edit.Find(block, f.Field)
	if node == nil {
		return nil, edit.ErrShape
	}
	e.finding.Line, e.finding.Column = node.Range().Start.Line, node.Range().Start.Column
	switch {
	case f.Fix.Remove:
		return file.Remove(node), nil
	case f.Fix.Add != nil:
		return file.Add(node, f.Fix.Add)
	}
	return edit.Rename(node, f.Fix.Rename), nil
}

// atLiteral fixes a value where it is written, which may be a variable's default, a module call or a variable file.
func (p *proposer) atLiteral(e *proposal, resource *tfconfig.Resource, s *state) ([]edit.Splice, error) {
	origin, isLiteral := resource.LiteralOf(e.finding.Field)
	if !isLiteral || !e.public {
		return nil, errComputed
	}
	text, err := p.read(e, origin.Position)
	if err != nil {
		return nil, err
	}
	for _, root := range s.roots {
		if reference := p.sharedReference(origin.Way, root, e.name); reference != "" {
			return nil, fmt.Errorf("something else that refers to %s reads the value too, and would change with it", reference)
		}
	}
	return edit.ReplaceAt(e.name, text, origin.Position, e.old, e.finding.Fix.Value)
}

// sharedReference returns a variable or a local on the way to a value that a root module mentions more often than
// the way passes it, or "". Only clusters and pools are evaluated, so other readers are found by their text.
func (p *proposer) sharedReference(way []string, root *unit.Pair, edited string) string {
	inputs := slices.Concat(root.Unit.Inputs, root.Unit.Result().Inputs)
	slices.Sort(inputs)
	inputs = slices.Compact(inputs)
	if !slices.ContainsFunc(inputs, func(input string) bool { return source.Within(edited, input) }) {
		return ""
	}
	var text strings.Builder
	for _, input := range inputs {
		if data, err := p.pair.Head.Read(input); err == nil && unit.IsTerraform(input) {
			text.Write(data)
		}
	}
	for _, reference := range way {
		mention := regexp.MustCompile(`\b` + regexp.QuoteMeta(reference) + `\b`)
		isShareable := !strings.HasPrefix(reference, "each.")
		if isShareable && len(mention.FindAllString(text.String(), -1)) > len(mention.FindAllString(strings.Join(way, " "), -1)) {
			return reference
		}
	}
	return ""
}

// addMoved puts a moved block after the block of the root module that its new address starts with.
func (p *proposer) addMoved(e *proposal, root *unit.Pair) ([]edit.Splice, error) {
	move := e.finding.Fix.Moved
	e.public, e.replaced = true, strings.Split(move.From+move.To, `"`)
	bases, _ := p.pair.Head.List(root.Dir) // a folder that cannot be listed has no such block
	for _, base := range bases {
		if extension := path.Ext(base); extension != ".tf" && extension != ".tofu" {
			continue
		}
		text, err := p.read(e, plan.Position{File: p.pair.Head.Display(path.Join(root.Dir, base))})
		if err != nil {
			return nil, err
		}
		file, err := edit.ParseHCL(text)
		if err != nil {
			return nil, err
		}
		for _, block := range file.Body.Blocks {
			if jsontree.Within(move.To, addressOf(block)) {
				e.finding.Line = block.CloseBraceRange.Start.Line + 2
				return []edit.Splice{file.InsertAfter(block, edit.Moved(move.From, move.To))}, nil
			}
		}
	}
	return nil, errors.New("the root module has no file in Terraform's own syntax that declares " + move.To)
}

func addressOf(block *hclsyntax.Block) string {
	return strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource.")
}

// noteTerraformHarms adds the resources that the next state changes in a field that no fix is meant for, or replaces.
func (s *state) noteTerraformHarms(next *state, harms map[resourceKey]string) {
	meant := s.fixableFields()
	for key, before := range s.blocks {
		after := next.blocks[key]
		if after == nil {
			harms[key] = "the edit would give the resource another address, or leave its file unreadable"
			continue
		}
		for _, field := range krm.DifferingLeaves(before.Attributes, after.Attributes) {
			isMeant := false
			for fixed := range meant[key] {
				isMeant = isMeant || fixed != "" && jsontree.Within(jsontree.WithoutIndexes(field), fixed)
			}
			if !isMeant {
				harms[key] = "the edit would also change " + field + ", which is made from the same value"
			}
		}
		isReplaced := func(r *plan.Resource) bool { return r != nil && r.Action == plan.Replace }
		wasCreated := s.resources[key] != nil && s.resources[key].Action == plan.Create // under an address that had not been moved
		if isReplaced(next.resources[key]) && !isReplaced(s.resources[key]) && !wasCreated {
			harms[key] = "with the edit Terraform would replace it"
		}
	}
}
