package fix

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Diff returns the change as a unified diff. git apply takes it, unless it had to hide a secret;
// that of a template needs --unidiff-zero.
func (f File) Diff() []byte {
	before, after := f.Before, f.After
	if bytes.IndexByte(before, 0) >= 0 { // UTF-16
		before, after = source.Text(before), source.Text(after)
	}
	if f.isTemplate {
		return changedLines(f.Path, before, after)
	}
	_, body, _ := bytes.Cut(diff.Diff("a/"+f.Path, before, "b/"+f.Path, after), []byte("\n"))
	var pairs []string
	_ = yamldoc.Each(yamldoc.Text(f.Before), func(root *yaml.Node) error { // it parsed, or it would not be edited
		for _, secret := range secrets(root, false) {
			pairs = append(pairs, secret, jsontree.SecretText)
		}
		return nil
	})
	lines := strings.SplitAfterN(string(body), "\n", 3)
	return []byte(lines[0] + lines[1] + strings.NewReplacer(pairs...).Replace(lines[2]))
}

// changedLines is a diff with no context, for a file in which secrets cannot be told. Its edits add and remove no line.
func changedLines(path string, before, after []byte) []byte {
	text := fmt.Appendf(nil, "--- a/%[1]s\n+++ b/%[1]s\n", path)
	old, edited := bytes.Split(before, []byte("\n")), bytes.Split(after, []byte("\n"))
	for i := range min(len(old), len(edited)) {
		if !bytes.Equal(old[i], edited[i]) {
			text = fmt.Appendf(text, "@@ -%[1]d +%[1]d @@\n-%s\n+%s\n", i+1, old[i], edited[i])
		}
	}
	return text
}

var credentialName = lazyregexp.New(`(?i)passw|secret$|token|credential|cookie|authorization|.key$|-keys$|last-applied-configuration`)

// secrets returns the words of the values that may be credentials. The lines around an edit can belong to
// any object, so they are told by name.
func secrets(node *yaml.Node, isSecret bool) (words []string) {
	const shortest = 4
	scalar := yamldoc.Deref(node)
	if scalar.Kind == yaml.ScalarNode && isSecret {
		for word := range strings.FieldsFuncSeq(scalar.Value, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'\`, r) }) {
			if len(word) >= shortest && word != "true" && word != "false" {
				words = append(words, word)
			}
		}
	}
	for _, item := range yamldoc.Items(node) {
		words = append(words, secrets(item, isSecret)...)
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1] // an alias is left unexpanded
		isValueOfPair := key.Value == "value" && credentialName().MatchString(yamldoc.String(node, "key")+yamldoc.String(node, "name"))
		isSecretsData := yamldoc.String(node, "kind") == "Secret" && (key.Value == "data" || key.Value == "stringData")
		named := credentialName().MatchString(key.Value) || isValueOfPair || isSecretsData
		words = append(words, secrets(value, named || isSecret && key.Value != "valueFrom")...)
	}
	return words
}
