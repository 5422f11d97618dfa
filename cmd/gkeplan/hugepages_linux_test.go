package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestHugePagesAreAskedForAndHandedBack(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		t.Skip("this kernel has no transparent huge pages")
	}
	const usersPercent = 150
	defer debug.SetGCPercent(debug.SetGCPercent(usersPercent))
	runtime.GC()
	before := liveHeap()

	preferHugePages(roomyHeap)

	if marked := bytesMarkedForHugePages(t); marked < roomyHeap {
		t.Errorf("%d bytes are marked, want at least %d", marked, roomyHeap)
	}
	if kept := liveHeap() - before; kept > roomyHeap/2 {
		t.Errorf("%d bytes were not handed back", kept)
	}
	if percent := debug.SetGCPercent(usersPercent); percent != usersPercent {
		t.Errorf("the collector was left at %d%%, want %d%%", percent, usersPercent)
	}
}

func bytesMarkedForHugePages(t *testing.T) int {
	t.Helper()
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	var marked, kibibytes int
	for line := range strings.Lines(string(mappings)) {
		words := strings.Fields(line)
		switch {
		case words[0] == "Size:":
			kibibytes, _ = strconv.Atoi(words[1])
		case words[0] == "VmFlags:" && slices.Contains(words, "hg"):
			marked += kibibytes << 10
		}
	}
	return marked
}
