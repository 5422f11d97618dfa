package parallel

import "testing"

func TestMapKeepsTheOrderOfItsItems(t *testing.T) {
	for _, size := range []int{0, 1, 2, 1000} {
		items := make([]int, size)
		for i := range items {
			items[i] = i
		}
		doubled := Map(items, func(item int) int { return 2 * item })
		if len(doubled) != size {
			t.Fatalf("%d items gave %d results", size, len(doubled))
		}
		for i, result := range doubled {
			if result != 2*i {
				t.Fatalf("of %d items, number %d gave %d", size, i, result)
			}
		}
	}
}
