package fetch

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheLeastRecentlyUsedEntriesAreEvicted(t *testing.T) {
	const size = 1000
	options := Options{Dir: t.TempDir(), Fetch: true, MaxTotal: 3 * (size + checksumSize)}
	cache := Open(t.Context(), options)
	use := func(key string, size int) {
		t.Helper()
		download := func(context.Context) ([]byte, error) { return make([]byte, size), nil }
		if data, err := Open(t.Context(), options).get(entry{key: key, download: download}); len(data) != size || err != nil {
			t.Fatalf("%s: got %d bytes, %v", key, len(data), err)
		}
	}
	age := func(file string, days int) {
		t.Helper()
		if err := os.Chtimes(file, time.Time{}, time.Now().AddDate(0, 0, -days)); err != nil {
			t.Fatal(err)
		}
	}
	wantKept := func(files map[string]bool) {
		t.Helper()
		for file, want := range files {
			if _, err := os.Stat(file); (err == nil) != want {
				t.Errorf("%s: kept is %v, want %v", filepath.Base(file), err == nil, want)
			}
		}
	}
	for i, key := range []string{"a", "b", "c"} {
		use(key, size)
		age(cache.file(key), 10-i)
	}
	abandoned, _ := cache.scratch()
	inProgress, _ := cache.scratch()
	age(abandoned, 2)

	use("a", size)
	use("d", size)
	wantKept(map[string]bool{cache.file("a"): true, cache.file("b"): false, cache.file("c"): true, cache.file("d"): true, abandoned: false, inProgress: true})

	use("larger than the limit", 5*size)
	wantKept(map[string]bool{cache.file("a"): false, cache.file("d"): false, cache.file("larger than the limit"): true})
}
