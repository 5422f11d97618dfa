// Package sops reads what SOPS has encrypted, as far as that goes without a key. Each encrypted value becomes a
// sensitive placeholder, which changes when its ciphertext does.
package sops

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	// MetadataKey holds what SOPS adds to a document.
	MetadataKey = "sops"
	valuePrefix = "ENC[AES256_GCM,"
)

// IsIn is the quick test of a text.
func IsIn(text []byte) bool { return bytes.Contains(text, []byte(valuePrefix)) }

// IsValue reports whether a text is one encrypted value.
func IsValue(text string) bool { return strings.HasPrefix(text, valuePrefix) }

// IsText reports whether an encrypted value was a string, and no number or boolean.
func IsText(value string) bool { return strings.HasSuffix(value, "type:str]") }

// IsDocument reports whether SOPS has encrypted some of a document.
func IsDocument(document any) bool { return IsValue(jsontree.String(document, MetadataKey+".mac")) }

// IsWhole reports whether a file is encrypted as one value, as is any format that SOPS does not know.
func IsWhole(text []byte) bool {
	var document jsontree.Object
	if !IsIn(text) || json.Unmarshal(text, &document) != nil {
		return false
	}
	return IsDocument(document) && len(document) == 2 && IsValue(jsontree.String(document, "data"))
}

// MayHideObject reports whether a document is encrypted whole, or is an object with a spec whose very kind is encrypted.
func MayHideObject(document any) bool {
	object := jsontree.Child(document, "")
	isWhole := len(object) == 2 && IsValue(jsontree.String(object, "data"))
	return IsDocument(document) && (isWhole || IsValue(jsontree.String(object, "kind")) && object["spec"] != nil)
}

// Open makes a document what decrypting it leaves, with placeholders for the values. It changes no other document.
func Open(document jsontree.Object) {
	if IsDocument(document) {
		delete(document, MetadataKey)
		replaceValues(document)
	}
}

// Placeholder returns what stands for an encrypted value.
func Placeholder(value string) string { return jsontree.SensitivePlaceholder("", value) }

func replaceValues(tree any) any {
	switch tree := tree.(type) {
	case jsontree.Object:
		for key, child := range tree {
			tree[key] = replaceValues(child)
		}
	case []any:
		for i, item := range tree {
			tree[i] = replaceValues(item)
		}
	case string:
		if IsValue(tree) {
			return Placeholder(tree)
		}
	}
	return tree
}
