package fetch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	scratchPrefix = "partial-"
	// abandonedAfter is far longer than any download may take.
	abandonedAfter = 24 * time.Hour
)

// markUsed records the use of an entry in its modification time. A read-only cache is still usable.
func markUsed(file string) {
	_ = os.Chtimes(file, time.Time{}, time.Now())
}

// evict deletes the least recently used entries until the cache fits its limit, and what killed runs left behind.
// Runs hold what they have read in memory, so none loses an entry that it is using. Errors are ignored, since
// another run may be evicting the same files.
func (c *Cache) evict(justWritten string) {
	dir := filepath.Dir(justWritten)
	listing, _ := os.ReadDir(dir)
	var entries []fs.FileInfo
	var total int64
	for _, each := range listing {
		info, err := each.Info()
		switch {
		case err != nil:
			continue
		case info.Mode().IsRegular():
			entries = append(entries, info)
			total += info.Size()
		case strings.HasPrefix(info.Name(), scratchPrefix) && time.Since(info.ModTime()) > abandonedAfter:
			_ = os.RemoveAll(filepath.Join(dir, info.Name()))
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, oldest := range entries {
		if total <= c.options.MaxTotal {
			return
		}
		if oldest.Name() != filepath.Base(justWritten) {
			_ = os.Remove(filepath.Join(dir, oldest.Name()))
			total -= oldest.Size()
		}
	}
}
