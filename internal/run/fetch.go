package run

import (
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

// remote opens the cache of remote sources.
func (in *job) remote() *fetch.Cache {
	allowed := in.trustedConfig().Fetching
	options := fetch.Options{Dir: cacheDir(), Fetch: in.mayFetch(allowed.Fetch), Hosts: allowed.FetchHosts, Progress: terminal()}
	options.Own, options.Aliases = in.pair, in.config.Repositories
	return fetch.Open(in.pair.Context(), options)
}

// mayFetch lets --fetch override everything. Otherwise one of CI and the config must say true, and neither false.
func (in *job) mayFetch(configured *bool) bool {
	says := func(value bool) bool {
		return in.FetchInCI != nil && *in.FetchInCI == value || configured != nil && *configured == value
	}
	return in.Fetch || says(true) && !says(false)
}

// trustedConfig is the base's, so that a change cannot itself say which hosts are asked.
func (in *job) trustedConfig() *config.Config {
	if in.pair.Base == nil {
		return in.config
	}
	base, err := config.Find(in.pair.Only(in.pair.Base), "")
	if err != nil {
		return &config.Config{}
	}
	return base
}

// cacheDir is "" where the user has no folder for caches.
func cacheDir() string {
	dir := os.Getenv("GKEPLAN_CACHE")
	if dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gkeplan")
}

// stderr is the real one, since the program gives the libraries another.
var stderr = os.Stderr

// terminal returns where someone may be waiting, or nil.
func terminal() io.Writer {
	if term.IsTerminal(int(stderr.Fd())) {
		return stderr
	}
	return nil
}
