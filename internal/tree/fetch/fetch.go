// Package fetch keeps the modules, charts and bases that lie outside the repository.
//
// A pull request chooses the addresses. So the package uses only HTTPS, only to the allowed hosts and within
// limits on time and size, and it never unpacks a download on disk or runs it.
package fetch

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// ErrNotCached is why a source cannot be read where fetching is off.
var ErrNotCached = errors.New("it is not in the cache: run with --fetch")

// A failure is a download that was tried and failed. A refusal is an address that is not allowed.
type (
	failure struct{ error }
	refusal struct{ error }
)

func (f failure) Unwrap() error { return f.error }

// KindOf returns the kind of gap that an error of the cache leads to.
func KindOf(err error) plan.GapKind {
	_, isFailure := errors.AsType[failure](err)
	if _, isRefusal := errors.AsType[refusal](err); isFailure && !isRefusal {
		return plan.FetchFailed
	}
	return plan.NotRead
}

// The default limits.
const (
	defaultTimeout  = 3 * time.Minute
	defaultMaxSize  = 256 << 20
	defaultMaxTotal = 2 << 30
	maxDownloads    = 500
)

// layoutVersion names the folder of this format of the cache.
const layoutVersion = "v1"

// Options say where the cache is, and what may be added to it.
type Options struct {
	Dir string
	// Fetch lets the network be used.
	Fetch bool
	// Hosts are allowed besides the public registries and GitHub. One may start with "*.".
	Hosts []string
	// Progress, if not nil, is given a line for each download.
	Progress io.Writer
	// Timeout and MaxSize bound each download. Zero means the default.
	Timeout time.Duration
	MaxSize int64
	// MaxTotal bounds the whole cache. Zero means the default.
	MaxTotal int64
	// Own is the repository that is planned, or nil, and Aliases are its addresses besides its remotes.
	Own     *source.Pair
	Aliases []string
	// Transport, if not nil, replaces the default one.
	Transport http.RoundTripper
}

// Cache holds sources by address and version. It is safe for concurrent use, and several processes may share
// its folder. A nil cache holds nothing.
type Cache struct {
	options Options
	ctx     context.Context
	// entries and trees hold what has been asked for, so that a run sees one state of each source.
	entries, trees sync.Map
	// resolved holds each plan.Resolved.
	resolved     sync.Map
	ownAddresses func() []string
	downloads    atomic.Int32
	progress     sync.Mutex
}

// Open touches neither the disk nor the network.
func Open(ctx context.Context, options Options) *Cache {
	options.Timeout, options.MaxSize = cmp.Or(options.Timeout, defaultTimeout), cmp.Or(options.MaxSize, defaultMaxSize)
	options.MaxTotal = cmp.Or(options.MaxTotal, defaultMaxTotal)
	ownAddresses := sync.OnceValue(func() (addresses []string) {
		if options.Own == nil || !options.Own.InRepository() {
			return nil
		}
		for _, address := range slices.Concat(options.Aliases, options.Own.Remotes()) {
			addresses = append(addresses, Canonical(address))
		}
		return addresses
	})
	return &Cache{options: options, ctx: ctx, ownAddresses: ownAddresses}
}

// entry is one file of the cache.
type entry struct {
	// key says what it holds, and label says so to the user.
	key, label string
	// moves means that the same key may give something else tomorrow, as a branch does.
	moves bool
	// opened, if not nil, is given the version that its files have as their comment.
	opened   func(version string)
	download func(ctx context.Context) ([]byte, error)
}

func once[T any](memo *sync.Map, key string, compute func() (T, error)) (T, error) {
	result, _ := memo.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (T, error))()
}

func (c *Cache) get(e entry) ([]byte, error) {
	if c == nil {
		return nil, ErrNotCached
	}
	return once(&c.entries, e.key, func() ([]byte, error) {
		data, err := c.read(e.key)
		isCurrent := !e.moves || !c.options.Fetch
		switch {
		case err == nil && isCurrent:
			return data, nil
		case !c.options.Fetch:
			return nil, ErrNotCached
		}
		data, err = c.fill(e)
		if err != nil {
			return nil, failure{err}
		}
		return data, nil
	})
}

func (c *Cache) fill(e entry) ([]byte, error) {
	if c.downloads.Add(1) > maxDownloads {
		return nil, fmt.Errorf("one run makes at most %d downloads", maxDownloads)
	}
	if c.options.Progress != nil {
		c.progress.Lock()
		fmt.Fprintf(c.options.Progress, "Fetching %+q\n", e.label)
		c.progress.Unlock()
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.options.Timeout)
	defer cancel()
	data, err := e.download(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("fetching it takes longer than the limit of %s", c.options.Timeout)
	}
	if err != nil {
		return nil, err
	}
	return data, c.write(e.key, data)
}

// file is named by a hash, so that no address can lead out of the cache.
func (c *Cache) file(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(c.options.Dir, layoutVersion, hex.EncodeToString(sum[:]))
}

// read treats an entry that does not match its checksum as missing.
func (c *Cache) read(key string) ([]byte, error) {
	if c.options.Dir == "" {
		return nil, fs.ErrNotExist
	}
	stored, err := os.ReadFile(c.file(key))
	if err != nil {
		return nil, err
	}
	if len(stored) < checksumSize || !bytes.Equal(checksum(stored[checksumSize:]), stored[:checksumSize]) {
		return nil, fs.ErrNotExist
	}
	markUsed(c.file(key))
	return stored[checksumSize:], nil
}

const checksumSize = 4

func checksum(data []byte) []byte {
	sum := crc32.NewIEEE()
	sum.Write(data)
	return sum.Sum(nil)
}

// write renames a whole file into place, so that another run sees all of it or nothing.
func (c *Cache) write(key string, data []byte) error {
	temporary, err := c.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	name := filepath.Join(temporary, "entry")
	err = os.WriteFile(name, append(checksum(data), data...), 0o600)
	if err == nil {
		err = os.Rename(name, c.file(key))
	}
	if err == nil {
		c.evict(c.file(key))
	}
	return cacheError(err)
}

// scratch makes a folder beside the entries, which the caller removes.
func (c *Cache) scratch() (string, error) {
	if c.options.Dir == "" {
		return "", errors.New("there is no folder for the cache: set GKEPLAN_CACHE")
	}
	dir := filepath.Join(c.options.Dir, layoutVersion)
	err := os.MkdirAll(dir, 0o700)
	if err != nil {
		return "", cacheError(err)
	}
	dir, err = os.MkdirTemp(dir, scratchPrefix)
	return dir, cacheError(err)
}

// cacheError keeps the machine's own paths out of the plan.
func cacheError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the cache cannot be written: %w", cmp.Or(errors.Unwrap(err), err))
}

// tree returns an entry that holds files.
func (c *Cache) tree(e entry) (*source.Tree, error) {
	if c == nil {
		return nil, ErrNotCached
	}
	return once(&c.trees, e.key, func() (*source.Tree, error) {
		data, err := c.get(e)
		if err != nil {
			return nil, err
		}
		files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, err
		}
		if e.opened != nil {
			e.opened(files.Comment)
		}
		return source.FromFS(files, e.label), nil
	})
}
