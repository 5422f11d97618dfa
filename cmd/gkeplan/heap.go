package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// A run keeps every manifest to its end and discards ten times as much on the way. At Go's own pace,
// a third of it goes on marking the same manifests again and again.
const (
	// roomyHeap is how far any heap may grow before it is collected.
	roomyHeap = 120 << 20
	// Each live byte beyond largeHeap earns four more of room, up to maxRoom, so that time stays linear.
	largeHeap = 96 << 20
	maxRoom   = 384 << 20

	runtimeFloor   = 4 << 20
	pacingInterval = 20 * time.Millisecond
)

// paceCollector keeps setting when the next collection starts. It gives way to the user's own GOGC.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	preferHugePages(roomyHeap)
	percent := growthPercent(liveHeap())
	debug.SetGCPercent(percent)
	go func() {
		// A cleanup would need no timer, but can come a whole collection late, and the heap then overshoots.
		for range time.Tick(pacingInterval) {
			if next := growthPercent(liveHeap()); next != percent {
				percent = next
				debug.SetGCPercent(percent)
			}
		}
	}()
}

// liveHeap is the number of bytes that the last collection kept.
func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return max(int64(sample[0].Value.Uint64()), runtimeFloor)
}

func growthPercent(live int64) int {
	room := max(live/2, roomyHeap-live, min(4*(live-largeHeap), maxRoom))
	return int(100 * room / live)
}
