package module

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// noteEncrypted makes a file that is encrypted whole a gap where it changes.
func (e *Evaluation) noteEncrypted(file *syntax.File) {
	if file.Encrypted != nil {
		e.config.Unfollowed.IfEdited = append(e.config.Unfollowed.IfEdited, *file.Encrypted)
	}
}

// decrypted returns the values of a JSON file with a sensitive unknown for each that SOPS has encrypted.
func decrypted(values cty.Value) cty.Value {
	opened, _ := cty.Transform(values, func(_ cty.Path, v cty.Value) (cty.Value, error) { // the step cannot fail
		if sops.IsValue(value.KnownString(v)) {
			return value.Derive("sops", v).Mark(value.Sensitive{}), nil
		}
		return v, nil
	})
	return opened
}
