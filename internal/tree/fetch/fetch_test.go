package fetch_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

func TestWithoutFetchNothingIsAskedOrWritten(t *testing.T) {
	s := newServer(t)
	options := fetching(t, s)
	options.Fetch = false
	for _, got := range []result{
		module(t, options, s.host+"/"+moduleName, "1.0.0"),
		module(t, options, s.host+"/"+moduleName, "~> 1.0"),
		module(t, options, "git::"+s.url+gitPath, ""),
		module(t, options, s.url+"/gke.zip", ""),
		chart(t, options, s.url, "1.0.0"),
		chart(t, options, "oci://"+s.host, "1.0.0"),
	} {
		got.wantError(t, "--fetch")
	}
	s.wantUnasked(t)
	if _, err := os.Stat(options.Dir); err == nil {
		t.Error("the cache's folder was made")
	}
}

func TestANilCacheHoldsNothing(t *testing.T) {
	var cache *fetch.Cache
	_, _, fromRegistry := cache.Module(moduleName, "1.0.0")
	_, fromGit := cache.Git("git.example.com/acme/modules", "")
	if !errors.Is(fromRegistry, fetch.ErrNotCached) || !errors.Is(fromGit, fetch.ErrNotCached) {
		t.Errorf("got %v and %v", fromRegistry, fromGit)
	}
}

func TestAReleaseIsDownloadedOnce(t *testing.T) {
	s := newServer(t)
	s.reply("/gke-1.0.0.zip", zipFile(files{"main.tf": "one"}))
	options := fetching(t, s)
	var progress strings.Builder
	options.Progress = &progress
	for _, options.Fetch = range []bool{true, true, false} {
		module(t, options, s.url+"/gke-1.0.0.zip?token="+secret, "").wantFile(t, "main.tf", "one")
	}
	if want := `Fetching "` + s.url + `/gke-1.0.0.zip"` + "\n"; len(s.asked()) != 1 || progress.String() != want {
		t.Errorf("%d requests and the progress %q, want one and %q", len(s.asked()), &progress, want)
	}
}

func TestOneRunSeesOneStateOfASourceThatMoves(t *testing.T) {
	s := newServer(t)
	var downloads atomic.Int32
	s.HandleFunc("/latest.zip", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, zipFile(files{"main.tf": strings.Repeat("i", int(downloads.Add(1)))}))
	})
	options := fetching(t, s)
	run := fetch.Open(t.Context(), options)
	for range 2 {
		tree, dir, err := run.Module(s.url+"/latest.zip", "")
		result{tree, dir, err}.wantFile(t, "main.tf", "i")
	}
	for _, options.Fetch = range []bool{true, false} {
		module(t, options, s.url+"/latest.zip", "").wantFile(t, "main.tf", "ii")
	}
}

func TestADamagedEntryIsAbsent(t *testing.T) {
	s := newServer(t)
	s.reply("/gke-1.0.0.zip", zipFile(files{"main.tf": "one"}))
	options := fetching(t, s)
	offline := fetch.Options{Dir: options.Dir}
	for _, size := range []int64{20, 0} {
		module(t, options, s.url+"/gke-1.0.0.zip", "").wantFile(t, "main.tf", "one")
		must(0, os.Truncate(stored(options)[0], size))
		module(t, offline, s.url+"/gke-1.0.0.zip", "").wantError(t, "--fetch")
	}
}

// The entry moves, so that each run that fetches writes it again while the others read.
func TestRunsThatShareACacheSeeWholeEntries(t *testing.T) {
	s := newServer(t)
	content := noise(1 << 18)
	s.reply("/latest.zip", zipFile(files{"main.tf": content}))
	options := fetching(t, s)
	module(t, options, s.url+"/latest.zip", "").wantFile(t, "main.tf", content)

	var writers, readers sync.WaitGroup
	var isDone atomic.Bool
	for range 2 {
		writers.Go(func() {
			for range 10 {
				module(t, options, s.url+"/latest.zip", "").wantFile(t, "main.tf", content)
			}
		})
		readers.Go(func() {
			for !isDone.Load() && !t.Failed() {
				module(t, fetch.Options{Dir: options.Dir}, s.url+"/latest.zip", "").wantFile(t, "main.tf", content)
			}
		})
	}
	writers.Wait()
	isDone.Store(true)
	readers.Wait()
	if left := stored(options); len(left) != 1 {
		t.Errorf("the cache holds %q, want one entry", left)
	}
}

func TestACacheThatCannotBeWrittenIsNamedWithoutItsPath(t *testing.T) {
	s := newServer(t)
	s.reply("/gke.zip", zipFile(files{"main.tf": "one"}))
	options := fetching(t, s)
	options.Dir = filepath.Join(t.TempDir(), secret)
	must(0, os.WriteFile(options.Dir, nil, 0o600))
	module(t, options, s.url+"/gke.zip", "").wantError(t, "the cache cannot be written")
	options.Dir = ""
	module(t, options, s.url+"/gke.zip", "").wantError(t, "GKEPLAN_CACHE")
}
