package helm

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// A value that SOPS has encrypted is rendered as a placeholder. That is right for a text that a template prints, and
// says nothing of one that it tests or computes with.

// encrypted returns the ciphertexts of a layer, by field.
func (v *Values) encrypted() map[string]string {
	found := map[string]string{}
	if !sops.IsIn(v.text()) {
		return found
	}
	tree, _ := loadValues(v.text())
	delete(tree, sops.MetadataKey)
	for field, leaf := range krm.Leaves(tree) {
		if text, _ := leaf.(string); sops.IsValue(text) {
			found[field] = text
		}
	}
	return found
}

// qualifyEncrypted notes the encrypted values that a rendering may depend on in other ways than by printing them.
func (t *trial) qualifyEncrypted(result *unit.Rendered) {
	for _, layer := range t.release.Values {
		encrypted := layer.encrypted()
		if len(encrypted) == 0 {
			continue
		}
		gap := plan.Gap{
			Position: layer.locate(""), Reason: "the chart may depend on values that are encrypted, and are never decrypted",
			Remedy: "Keep what the clusters and pools need in plain values.",
		}
		isWhole := sops.IsWhole(layer.text())
		gap.IsSecret = isWhole
		for _, field := range slices.Sorted(maps.Keys(encrypted)) {
			if isWhole || t.mayComputeWith(field, encrypted[field]) {
				gap.Fingerprint += fmt.Sprintln(field, encrypted[field])
			}
		}
		if result.Broken != nil {
			gap.Reason, gap.Hides = gap.Reason+", and without them "+result.Broken.Reason, true
			gap.SuggestsGKE = t.chart.mentions().Any(krm.GKE)
			result.Broken, result.Skipped = nil, append(result.Skipped, gap)
		} else if gap.Fingerprint != "" {
			result.Assumed = append(result.Assumed, gap)
		}
	}
}

func (t *trial) mayComputeWith(field, ciphertext string) bool {
	if !sops.IsText(ciphertext) {
		return true
	}
	_, key := jsontree.Split(jsontree.WithoutIndexes(field))
	if _, isNamed := slices.BinarySearch(t.chart.words(), key); !isNamed {
		return false
	}
	placeholder := sops.Placeholder(ciphertext)
	encoded := base64.StdEncoding.EncodeToString([]byte(placeholder))
	for _, text := range t.output {
		if strings.Contains(text, placeholder) || strings.Contains(text, encoded) {
			return false
		}
	}
	return true
}
