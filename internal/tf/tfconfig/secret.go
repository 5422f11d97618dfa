package tfconfig

import (
	"fmt"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Conceal turns a value into a secret, which still equals another of the same value.
func Conceal(value any) any {
	switch value := value.(type) {
	case nil, jsontree.Secret:
		return value
	case jsontree.Unknown:
		return jsontree.Conceal(value)
	case string:
		if value == "" {
			return value
		}
		return jsontree.Secret(value)
	}
	return jsontree.Secret(Fingerprint(value))
}

// Fingerprint writes out a tree with the text behind its unknowns and secrets. It is never shown.
func Fingerprint(value any) string { return fmt.Sprintf("%#v", value) }
