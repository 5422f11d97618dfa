package tfconfig

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Follow returns the address that a chain of moved blocks leads to.
func Follow(moves []Move, address string) string {
	for range moves {
		start := address
		for _, move := range moves {
			if move.From != "" && jsontree.Within(address, move.From) && !jsontree.Within(address, move.To) {
				address = move.To + address[len(move.From):]
			}
		}
		if address == start {
			break
		}
	}
	return address
}

// TypeOf returns the type of the resource at an address.
func TypeOf(address string) string {
	names := strings.Split(jsontree.WithoutIndexes(address), ".")
	return names[max(len(names)-2, 0)]
}
