// Package hint finds the word that a user probably meant.
package hint

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Closest returns the candidate nearest to word, or "" if none is near. A difference in letter case
// alone is the nearest of all, and of equally near candidates the first in alphabetical order wins.
func Closest(word string, candidates []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", reach(word)+1
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); gap > bestDistance || -gap > bestDistance {
			continue
		}
		distance := levenshtein.Distance(word, strings.ToLower(candidate), nil)
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// reach is how many edits away a word may be. Two swapped letters count as two.
func reach(word string) int {
	switch {
	case len(word) < 4:
		return len(word) / 3
	case len(word) < 12:
		return 2
	}
	return 3
}

// Respelled returns the known value that differs from a value only in letter case and separators, or "".
func Respelled(value string, known []string) string {
	if value == "" || slices.Contains(known, value) {
		return value
	}
	separators := strings.NewReplacer("_", "", "-", "", " ", "")
	for _, candidate := range known {
		if strings.EqualFold(separators.Replace(candidate), separators.Replace(value)) {
			return candidate
		}
	}
	return ""
}
