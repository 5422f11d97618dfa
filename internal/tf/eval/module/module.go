package module

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// module is the parsed files of one folder, with their overrides merged. Once made, it does not change.
type module struct {
	// named holds the blocks that have a name, under a key such as "resource.google_container_cluster.main".
	named map[string]*block
	// ofType holds all blocks, in order.
	ofType map[string][]*block
	locals hclsyntax.Attributes
	// isTofu means that only OpenTofu can read all of it.
	isTofu  bool
	sources []sourceFile
}

// block is a top-level block.
type block struct {
	*hclsyntax.Block
	file *syntax.File
	key  string
}

// address is the block's, within its module.
func (b *block) address() string { return strings.TrimPrefix(b.key, "resource.") }

func (b *block) isGKE() bool { return b.Type == "resource" && tfconfig.IsGKE(b.Labels[0]) }

// lifecycle returns the body of its lifecycle block, which is empty if there is none.
func (b *block) lifecycle() *hclsyntax.Body { return lifecycleOf(b.Block) }

func lifecycleOf(b *hclsyntax.Block) *hclsyntax.Body {
	for _, nested := range b.Body.Blocks {
		if nested.Type == "lifecycle" {
			return nested.Body
		}
	}
	return &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
}

// literal returns an attribute that is a string and refers to nothing, or "".
func literal(body *hclsyntax.Body, name string) string {
	return literalText(expressionOf(body, name))
}

func literalText(expression hclsyntax.Expression) string {
	template, isTemplate := expression.(*hclsyntax.TemplateExpr)
	if !isTemplate || !template.IsStringLiteral() {
		return ""
	}
	text, _ := template.Value(nil)
	return value.KnownString(text)
}

var labelCounts = map[string]int{"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "output": 1, "variable": 1, "provider": 1}

// sourceFile is a file of a module, under its base name.
type sourceFile struct {
	name string
	*syntax.File
}

// SourcesIn lists the files of the module in a folder. OpenTofu reads x.tofu in place of x.tf.
func SourcesIn(tree *source.Tree, dir string) []string {
	names, _ := tree.List(dir) // a folder that is missing is an empty module
	var sources []string
	for _, base := range names {
		if !syntax.IsSource(base) || tree.IsDir(path.Join(dir, base)) {
			continue
		}
		twin, isTerraform := syntax.Twin(base, ".tf", ".tofu")
		if !isTerraform || !slices.Contains(names, twin) {
			sources = append(sources, path.Join(dir, base))
		}
	}
	return sources
}

func isOverride(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	stem := strings.TrimSuffix(name, path.Ext(name))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

func newModule(files []sourceFile) (*module, *tfconfig.Fault) {
	m := &module{named: map[string]*block{}, ofType: map[string][]*block{}, locals: hclsyntax.Attributes{}, sources: files}
	for _, overriding := range []bool{false, true} {
		for _, file := range files {
			if isOverride(file.name) != overriding {
				continue
			}
			m.isTofu = m.isTofu || strings.Contains(file.name, ".tofu")
			for _, parsed := range file.Body.Blocks {
				fault := m.add(&block{Block: parsed, file: file.File}, overriding)
				if fault != nil {
					return nil, fault
				}
			}
		}
	}
	return m, nil
}

func (m *module) add(b *block, overriding bool) *tfconfig.Fault {
	if b.Type == "locals" {
		maps.Copy(m.locals, b.Body.Attributes)
	}
	labels, isNamed := labelCounts[b.Type]
	if !isNamed {
		m.ofType[b.Type] = append(m.ofType[b.Type], b)
		return nil
	}
	if len(b.Labels) != labels {
		return syntax.Faultf(b.TypeRange, "the %s block has the wrong number of labels", b.Type)
	}
	b.key = b.Type + "." + strings.Join(b.Labels, ".")
	alias := literal(b.Body, "alias")
	if b.Type == "provider" && alias != "" {
		b.key += "." + alias
	}
	first := m.named[b.key]
	switch {
	case first == nil:
		m.named[b.key], m.ofType[b.Type] = b, append(m.ofType[b.Type], b)
	case overriding || b.Type == "provider":
		first.Block = overridden(first.Block, b.Body)
	default:
		fault := syntax.Faultf(b.TypeRange, "%s is already declared in %s", strings.Replace(b.key, ".", " ", 1), first.TypeRange.Filename)
		fault.IsCertain, fault.IsBetweenFiles = true, first.TypeRange.Filename != b.TypeRange.Filename
		return fault
	}
	return nil
}

// overridden replaces a block's attributes, and its nested blocks type by type. Only lifecycle is merged.
func overridden(original *hclsyntax.Block, override *hclsyntax.Body) *hclsyntax.Block {
	merged, body := *original, *original.Body
	merged.Body, body.Attributes = &body, maps.Clone(body.Attributes)
	maps.Copy(body.Attributes, override.Attributes)
	body.Blocks = slices.DeleteFunc(slices.Clone(body.Blocks), func(old *hclsyntax.Block) bool {
		return slices.ContainsFunc(override.Blocks, func(next *hclsyntax.Block) bool { return nestedType(next) == nestedType(old) })
	})
	for _, next := range override.Blocks {
		if next.Type == "lifecycle" {
			lifecycle := *next
			lifecycle.Body = lifecycleOf(original)
			next = overridden(&lifecycle, overriddenLifecycle(lifecycle.Body, next.Body))
		}
		body.Blocks = append(body.Blocks, next)
	}
	return &merged
}

// overriddenLifecycle returns the part of an override's lifecycle that counts. It cannot give triggers or
// conditions, nor take ignore_changes back.
func overriddenLifecycle(original, override *hclsyntax.Body) *hclsyntax.Body {
	counted := &hclsyntax.Body{Attributes: maps.Clone(override.Attributes)}
	delete(counted.Attributes, "replace_triggered_by")
	ignored := expressionOf(override, "ignore_changes")
	if isAll(expressionOf(original, "ignore_changes")) || !isAll(ignored) && len(itemsOf(ignored)) == 0 {
		delete(counted.Attributes, "ignore_changes")
	}
	return counted
}

// nestedType is the type of the blocks that a nested block stands for.
func nestedType(nested *hclsyntax.Block) string {
	if nested.Type == "dynamic" && len(nested.Labels) == 1 {
		return nested.Labels[0]
	}
	return nested.Type
}

// labelled lists the first labels of a type's blocks.
func (m *module) labelled(blockType string) []string {
	var names []string
	for _, b := range m.ofType[blockType] {
		names = append(names, b.Labels[0])
	}
	return names
}
