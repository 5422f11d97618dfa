package plan

import (
	"math"
	"strconv"
	"strings"
)

// PoolPhrase starts each phrase of a cluster's Creates or Deletes that is about one of its pools.
const PoolPhrase = "pool "

// Plural writes a count with its noun, such as "1 node" or "3 nodes".
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return Number(float64(count)) + " " + noun + "s"
}

// Number writes a quantity with commas between thousands, and at most two decimals.
func Number(quantity float64) string {
	if quantity < 0 {
		return "-" + Number(-quantity)
	}
	digits := strconv.FormatFloat(math.Abs(math.Round(quantity*100)/100), 'f', -1, 64)
	whole, _, _ := strings.Cut(digits, ".")
	for end := len(whole) - 3; end > 0; end -= 3 {
		digits = digits[:end] + "," + digits[end:]
	}
	return digits
}

// Span writes "3–18", or "3" where both ends are the same.
func Span(low, high float64) string {
	if low == high {
		return Number(high)
	}
	return Number(low) + "–" + Number(high)
}

// Nodes writes a size, such as "3–18 nodes".
func (s Size) Nodes() string {
	switch {
	case s.Max == 0:
		return "no nodes"
	case s.Min == s.Max:
		return Plural(s.Max, "node")
	}
	return Span(float64(s.Min), float64(s.Max)) + " nodes"
}

// NodeCount is a number of nodes that a sentence states.
type NodeCount struct {
	Count int `json:"count"`
	// AtMost means that the autoscaler may be running fewer.
	AtMost bool `json:"atMost,omitempty"`
}

func (n NodeCount) String() string {
	if n.AtMost {
		return "up to " + Plural(n.Count, "node")
	}
	return Plural(n.Count, "node")
}
