package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// roomyHeap is how far the heap may grow before it is collected. With Go's own floor of 4 MiB, a
// third of a run goes on marking the same manifests again and again.
const roomyHeap = 140 << 20

const runtimeFloor = 4 << 20

// paceCollector lets the heap grow to roomyHeap, or to twice what is live if that is more. It renews
// itself after each collection, and gives way to the user's own GOGC.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(100, int(100*roomyHeap/max(live[0].Value.Uint64(), runtimeFloor))-100))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
