package policy

import "github.com/agext/levenshtein"

func suggest(word string, known []string) string {
	for _, candidate := range known {
		if levenshtein.Distance(word, candidate, nil) <= 2 {
			return "; did you mean " + candidate + "?"
		}
	}
	return ""
}
