package main

import "testing"

func TestTheNextCollectionFollowsTheLiveHeap(t *testing.T) {
	for live, want := range map[int64]int64{4: 120, 32: 120, 60: 120, 96: 144, 128: 256, 512: 896, 2048: 3072} {
		goal := live + live*int64(growthPercent(live<<20))/100
		if goal != want {
			t.Errorf("with %d MiB live, the heap may grow to %d MiB, want %d", live, goal, want)
		}
	}
}
