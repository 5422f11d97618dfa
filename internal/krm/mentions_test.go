package krm

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWordsFindsWhatContainsDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(most int) string {
		text := make([]byte, random.IntN(most))
		for i := range text {
			text[i] = "ekG"[random.IntN(3)]
		}
		return string(text)
	}
	for range 5000 {
		text, word := draw(12), draw(5)
		if got := Words(word)([]byte(text)); got != strings.Contains(text, word) {
			t.Fatalf("%q in %q: %v", word, text, got)
		}
	}
}
