// Package syntax parses the files of Terraform, OpenTofu and Terragrunt. Files in JSON syntax are given
// the same tree as native ones.
package syntax

import (
	"bytes"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const maxFileSize = 4 << 20

// File is one parsed file, which nothing changes. Its ranges carry the name that the user knows.
type File struct {
	Body    *hclsyntax.Body
	Ignores []Ignore
	// Encrypted is set for a file that SOPS has encrypted whole. Its body is then empty.
	Encrypted *plan.Gap
}

// Store parses each file once, for both revisions if it did not change. It is safe for concurrent use.
type Store struct {
	pair  *source.Pair
	files sync.Map
}

// NewStore reads nothing yet.
func NewStore(pair *source.Pair) *Store { return &Store{pair: pair} }

type fileKey struct {
	tree *source.Tree
	name string
}

// Holder returns the tree to read a file from: the head in place of the base, where they agree.
func (s *Store) Holder(tree *source.Tree, name string) *source.Tree {
	if tree == s.pair.Base && !s.pair.Changed(name) {
		return s.pair.Head
	}
	return tree
}

// Text reads a file as UTF-8 with Unix line ends, since heredocs would otherwise differ between checkouts.
func (s *Store) Text(tree *source.Tree, name string) ([]byte, error) {
	data, err := s.Holder(tree, name).Read(name)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
	}
	return bytes.ReplaceAll(source.Text(data), []byte("\r\n"), []byte("\n")), nil
}

// File parses a file in the syntax that its name says.
func (s *Store) File(tree *source.Tree, name string) (*File, *tfconfig.Fault) {
	tree = s.Holder(tree, name)
	parse, _ := s.files.LoadOrStore(fileKey{tree, name}, sync.OnceValues(func() (*File, *tfconfig.Fault) {
		text, err := s.Text(tree, name)
		if err != nil {
			return nil, &tfconfig.Fault{Position: plan.Position{File: tree.Display(name)}, Message: "cannot read the file: " + err.Error()}
		}
		if sops.IsWhole(text) {
			return encrypted(text, tree.Display(name), name), nil
		}
		return Parse(text, tree.Display(name))
	}))
	return parse.(func() (*File, *tfconfig.Fault))()
}

func encrypted(text []byte, shown, name string) *File {
	return &File{Body: &hclsyntax.Body{}, Encrypted: &plan.Gap{
		Position: plan.Position{File: shown, Line: 1}, Fingerprint: string(text),
		Reason: path.Base(name) + " is encrypted whole, and is never decrypted",
		Remedy: "Give Terraform's plan with --terraform-plan, or keep what the clusters and pools need in a plain file.",
	}}
}

// Parse parses text in the syntax that the file's name says.
func Parse(text []byte, shown string) (*File, *tfconfig.Fault) {
	return ParseAt(text, shown, hcl.Range{Filename: shown, Start: hcl.InitialPos})
}

// ParseAt is Parse for a file whose text is written within another.
func ParseAt(text []byte, name string, at hcl.Range) (*File, *tfconfig.Fault) {
	if path.Ext(name) == ".json" {
		return parseJSON(text, name, at)
	}
	shown := at.Filename
	var tokens hclsyntax.Tokens
	if mayBeDeep(text) || bytes.Contains(text, []byte(ignoreDirective)) {
		tokens, _ = hclsyntax.LexConfig(text, shown, at.Start) // the parser reports the same faults
	}
	fault := checkDepth(tokens)
	if fault != nil {
		return nil, fault
	}
	parsed, diagnostics := hclsyntax.ParseConfig(text, shown, at.Start)
	if diagnostics.HasErrors() {
		return nil, faultOf(diagnostics, shown)
	}
	return &File{Body: parsed.Body.(*hclsyntax.Body), Ignores: ignoresIn(tokens)}, nil
}

// Template parses the text of a template.
func Template(text []byte, shown string, start hcl.Pos) (hclsyntax.Expression, *tfconfig.Fault) {
	return parsePart(text, shown, start, hclsyntax.LexTemplate, hclsyntax.ParseTemplate)
}

// Expression parses the text of one expression.
func Expression(text []byte, shown string, start hcl.Pos) (hclsyntax.Expression, *tfconfig.Fault) {
	return parsePart(text, shown, start, hclsyntax.LexExpression, hclsyntax.ParseExpression)
}

type reader[T any] func(text []byte, shown string, start hcl.Pos) (T, hcl.Diagnostics)

func parsePart(text []byte, shown string, start hcl.Pos, lex reader[hclsyntax.Tokens], parse reader[hclsyntax.Expression]) (hclsyntax.Expression, *tfconfig.Fault) {
	if mayBeDeep(text) {
		tokens, _ := lex(text, shown, start)
		fault := checkDepth(tokens)
		if fault != nil {
			return nil, fault
		}
	}
	expression, diagnostics := parse(text, shown, start)
	return expression, faultOf(diagnostics, shown)
}

// Position returns where a range starts.
func Position(at hcl.Range) plan.Position {
	return plan.Position{File: at.Filename, Line: at.Start.Line, Column: at.Start.Column}
}

// Faultf makes a fault at the start of a range.
func Faultf(at hcl.Range, format string, args ...any) *tfconfig.Fault {
	return &tfconfig.Fault{Position: Position(at), Message: fmt.Sprintf(format, args...)}
}

func faultOf(diagnostics hcl.Diagnostics, shown string) *tfconfig.Fault {
	for _, d := range diagnostics {
		if d.Severity != hcl.DiagError {
			continue
		}
		fault := &tfconfig.Fault{Position: plan.Position{File: shown}, Message: strings.Join(strings.Fields(d.Summary+": "+d.Detail), " ")}
		if d.Subject != nil {
			fault.Position = Position(*d.Subject)
		}
		return fault
	}
	return nil
}

// Twin returns a file's name with one extension in place of another, before any .json. It fails for a file
// that has not that extension.
func Twin(name, extension, other string) (twin string, found bool) {
	stem, _ := strings.CutSuffix(name, ".json")
	json := name[len(stem):]
	stem, found = strings.CutSuffix(stem, extension)
	return stem + other + json, found
}

// IsSource reports whether Terraform or OpenTofu reads a file as part of its folder's module.
func IsSource(name string) bool {
	extension := path.Ext(strings.TrimSuffix(name, ".json"))
	return (extension == ".tf" || extension == ".tofu") && !strings.HasPrefix(path.Base(name), ".")
}

// IsVarFile reports whether a file holds values for variables.
func IsVarFile(name string) bool { return path.Ext(strings.TrimSuffix(name, ".json")) == ".tfvars" }

// BlocksOf returns a body's blocks of one type.
func BlocksOf(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	for _, block := range body.Blocks {
		if block.Type == blockType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}
