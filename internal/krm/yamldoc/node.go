package yamldoc

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Deref returns the node that an alias stands for, and any other node as it is.
func Deref(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Pairs yields the keys and values of a mapping, and nothing for any other node.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], Deref(node.Content[i+1])) {
				return
			}
		}
	}
}

// Items returns the items of a sequence, and nothing for any other node.
func Items(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// Get returns the node below a chain of keys, or nil.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return Deref(node)
	}
	for key, value := range Pairs(Deref(node)) {
		if key.Value == keys[0] {
			return Get(value, keys[1:]...)
		}
	}
	return nil
}

// String returns the scalar below a chain of keys as it was written, or "".
func String(node *yaml.Node, keys ...string) string {
	if node = Get(node, keys...); IsNull(node) {
		return ""
	}
	return node.Value
}

// IsNull reports whether a node is absent or null.
func IsNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

// Quoted reports whether a scalar is a string whatever its text.
func Quoted(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle == 0 {
		return node.Style != 0
	}
	return node.Tag != "!!int" && node.Tag != "!!float" && node.Tag != "!!bool" && node.Tag != "!!null"
}

// Plain types unquoted text by YAML 1.1, as kubectl and the API server do: yes is true and 1.30 is
// a number, while 03:00 and a timestamp stay text.
func Plain(text string) any {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	}
	if !strings.Contains("0123456789+-.", text[:1]) {
		return text
	}
	digits := strings.ReplaceAll(text, "_", "")
	if number, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return float64(number)
	}
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) || strings.ContainsAny(text, "xX") {
		return text
	}
	return number + 0 // turns -0.0 into 0, as JSON does
}
