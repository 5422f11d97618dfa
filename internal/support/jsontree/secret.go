package jsontree

import (
	"maps"
	"slices"
	"strings"
)

// hiddenPrefix starts the text of an unknown that stands for a secret.
const hiddenPrefix = "sensitive "

// Hidden returns an unknown that stands for a secret. As unknowns, secrets can be compared, while no
// step or rule can look inside them.
func Hidden(secret string) Unknown { return Unknown(hiddenPrefix + secret) }

// IsHidden reports whether a value is an unknown that stands for a secret.
func IsHidden(value any) bool {
	text, _ := value.(Unknown)
	return strings.HasPrefix(string(text), hiddenPrefix)
}

// HideSecrets returns a copy of a tree in which each Secret is Hidden.
func HideSecrets(value any) any {
	return mapLeaves(value, func(leaf any) any {
		secret, isSecret := leaf.(Secret)
		if isSecret {
			return Hidden(string(secret))
		}
		return leaf
	})
}

// InDoubt reports whether a tree has a part that is unknown, and not merely hidden.
func InDoubt(value any) bool {
	switch value := value.(type) {
	case Object:
		for _, child := range value {
			if InDoubt(child) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, InDoubt)
	}
	return IsUnknown(value) && !IsHidden(value)
}

// mapLeaves copies a tree with each of its leaves replaced.
func mapLeaves(value any, replace func(any) any) any {
	switch value := value.(type) {
	case Object:
		copied := maps.Clone(value)
		for key, child := range value {
			copied[key] = mapLeaves(child, replace)
		}
		return copied
	case []any:
		copied := slices.Clone(value)
		for i, item := range value {
			copied[i] = mapLeaves(item, replace)
		}
		return copied
	}
	return replace(value)
}
