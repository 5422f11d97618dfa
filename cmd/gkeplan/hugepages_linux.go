package main

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

const (
	// blockSize is small because Go clears, and so touches, all of a block if part of it was used before.
	blockSize    = 4 << 20
	collectorOff = -1
)

// preferHugePages asks for the heap's next bytes in huge pages, which spares a large run most of its
// page faults. Go has no setting for that, so blocks are marked and then handed back untouched.
func preferHugePages(size int) {
	// A collection on the way would offer the same block twice.
	percent := debug.SetGCPercent(collectorOff)
	defer debug.SetGCPercent(percent)
	for range size / blockSize {
		_ = syscall.Madvise(make([]byte, blockSize), syscall.MADV_HUGEPAGE) // a kernel without them refuses, at no loss
	}
	runtime.GC()
}
