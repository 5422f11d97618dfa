package jsontree

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// A sensitive value is either Hidden, where the files give it, or a sensitive unknown, where they do not.

// sensitiveUnknownPrefix starts the text of an unknown that was made sensitive.
const sensitiveUnknownPrefix = "sensitive? "

var sensitivePlaceholder = lazyregexp.New(`sensitive-[0-9a-f]{8}\}`)

// SensitivePlaceholder returns a text to render with in place of a secret that is not read, such as a Secret's
// value or one that SOPS has encrypted. It passes through any template or patch, and an Unknown that holds
// it is sensitive. It changes when the source does. The name, which may be empty, is for the reader.
func SensitivePlaceholder(name string, source any) string {
	sum := sha256.Sum256([]byte(Format(source)))
	return fmt.Sprintf("${%s-%x}", strings.TrimPrefix(name+"-sensitive", "-"), sum[:4])
}

// HoldsSensitivePlaceholder reports whether a text was made from a SensitivePlaceholder.
func HoldsSensitivePlaceholder(text string) bool {
	return strings.Contains(text, "sensitive-") && sensitivePlaceholder().MatchString(text)
}

// IsSensitive reports whether the value itself comes from a secret, known or not.
func IsSensitive(value any) bool {
	switch value := value.(type) {
	case Secret, Digest:
		return true
	case Unknown:
		return IsHidden(value) || strings.HasPrefix(string(value), sensitiveUnknownPrefix) || HoldsSensitivePlaceholder(string(value))
	case string:
		return HoldsSensitivePlaceholder(value)
	}
	return false
}

// HasSensitive reports whether any part of a tree is sensitive.
func HasSensitive(value any) bool {
	switch value := value.(type) {
	case Object:
		for _, child := range value {
			if HasSensitive(child) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, HasSensitive)
	}
	return IsSensitive(value)
}

// Conceal makes a whole value sensitive. It still equals another that was concealed from the same value.
func Conceal(value any) any {
	if value == nil || value == "" || IsSensitive(value) {
		return value
	}
	switch value := value.(type) {
	case Unknown:
		return sensitiveUnknownPrefix + value
	case string:
		return Hidden(value)
	}
	return Hidden(fmt.Sprintf("%#v", value))
}

// ConcealLike returns a tree that is concealed wherever another version of it is sensitive.
func ConcealLike(value, other any) any {
	if IsSensitive(other) {
		return Conceal(value)
	}
	if !HasSensitive(other) {
		return value
	}
	switch value := value.(type) {
	case Object:
		concealed := maps.Clone(value)
		for key, child := range value {
			concealed[key] = ConcealLike(child, Child(other, "")[key])
		}
		return concealed
	case []any:
		return concealItems(value, List(other, ""))
	}
	return Conceal(value) // it has another shape, so any part of it may be the secret
}

// concealItems allows for a new order: an item that the other list lacks may be any of those that only it has.
func concealItems(items, others []any) []any {
	holds := func(list []any, item any) bool {
		return slices.ContainsFunc(list, func(held any) bool { return Equal(held, item) })
	}
	concealed := slices.Clone(items)
	for i, item := range items {
		if holds(others, item) {
			continue
		}
		for _, other := range others {
			if !holds(items, other) {
				concealed[i] = ConcealLike(concealed[i], other)
			}
		}
	}
	return concealed
}
