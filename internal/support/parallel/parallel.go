// Package parallel spreads independent work over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every item, in no order, and returns when all have returned.
func Each[T any](items []T, work func(index int, item T)) {
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1) - 1); i < len(items); i = int(next.Add(1) - 1) {
			work(i, items[i])
		}
	}
	// The caller is one of the workers, so a short list does not wait for another core to wake.
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
}

// Map returns the result of work for every item, in the items' order.
func Map[T, R any](items []T, work func(item T) R) []R {
	results := make([]R, len(items))
	Each(items, func(i int, item T) { results[i] = work(item) })
	return results
}

// Filter returns the items that pass a test, in their order.
func Filter[T any](items []T, passes func(item T) bool) []T {
	var kept []T
	for i, passed := range Map(items, passes) {
		if passed {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// Do runs some jobs beside one another.
func Do(jobs ...func()) {
	Each(jobs, func(_ int, job func()) { job() })
}
