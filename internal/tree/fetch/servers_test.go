package fetch_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tests/programs"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// TestMain makes Go and Git trust the certificate that all test servers share, and keeps Go on loopback.
func TestMain(m *testing.M) {
	sample := httptest.NewTLSServer(nil)
	transport := sample.Client().Transport.(*http.Transport).Clone()
	sample.Close()
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			panic("a test asked for " + address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	http.DefaultTransport = transport

	dir := must(os.MkdirTemp("", "fetchtest"))
	defer os.RemoveAll(dir)
	certificate := filepath.Join(dir, "certificate.pem")
	must(0, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sample.Certificate().Raw}), 0o600))
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT_") || strings.HasSuffix(strings.ToLower(name), "_proxy") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("GIT_SSL_CAINFO", certificate)
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// server is a host on loopback that remembers what it is asked.
type server struct {
	*http.ServeMux
	url, host string

	mutex    sync.Mutex
	requests []*http.Request
}

func newServer(t *testing.T) *server {
	s := &server{ServeMux: http.NewServeMux()}
	listening := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r.Clone(r.Context()))
		s.mutex.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(listening.Close)
	s.url, s.host = listening.URL, listening.Listener.Addr().String()
	return s
}

func (s *server) asked() []*http.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

func (s *server) wantUnasked(t *testing.T) {
	t.Helper()
	for _, r := range s.asked() {
		t.Errorf("a host that must be left alone was asked for %s", r.URL)
	}
}

// wantNoCredential also fails if the host was never asked, which would prove nothing.
func (s *server) wantNoCredential(t *testing.T) {
	t.Helper()
	if len(s.asked()) == 0 {
		t.Error("the other host was never asked")
	}
	for _, r := range s.asked() {
		if r.Header.Get("Authorization") != "" || strings.Contains(fmt.Sprint(r.URL, r.Header), secret) {
			t.Errorf("the other host was sent a credential with %s: %v", r.URL, r.Header)
		}
	}
}

const secret = "s3cret"

func (s *server) reply(path, body string) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
}

// forward redirects all below a path to the same place below another address.
func (s *server) forward(path, to string) {
	s.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, to+strings.TrimPrefix(r.URL.RequestURI(), path), http.StatusFound)
	})
}

// stall starts a reply, and holds it until the client goes away.
func stall(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}

// endless writes until the client goes away.
func endless(w http.ResponseWriter, _ *http.Request) {
	for err := error(nil); err == nil; {
		_, err = w.Write(make([]byte, 1<<16))
	}
}

const moduleName = "acme/gke/google"

// registry serves one module, with the source of each of its releases.
func (s *server) registry(sources map[string]string) (address string) {
	s.reply("/.well-known/terraform.json", `{"modules.v1": "/v1/modules/"}`)
	var listed []string
	for release, location := range sources {
		listed = append(listed, fmt.Sprintf(`{"version": %q}`, release))
		s.HandleFunc("/v1/modules/"+moduleName+"/"+release+"/download", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Terraform-Get", location)
			w.WriteHeader(http.StatusNoContent)
		})
	}
	s.reply("/v1/modules/"+moduleName+"/versions", `{"modules": [{"versions": [`+strings.Join(listed, ",")+`]}]}`)
	return s.host + "/" + moduleName
}

// charts serves the releases of the chart "gke" as a Helm repository.
func (s *server) charts(archives map[string]string) (repository string) {
	index := "entries:\n  gke:\n"
	for version, archive := range archives {
		index += fmt.Sprintf("  - {version: %s, digest: %s, urls: [gke-%[1]s.tgz]}\n", version, digest(archive))
		s.reply("/charts/gke-"+version+".tgz", archive)
	}
	s.reply("/charts/index.yaml", index)
	return s.url + "/charts"
}

func digest(archive string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(archive))) }

// repository is a Git work tree.
type repository string

func newRepository(t *testing.T) repository {
	programs.Need(t, "git")
	r := repository(t.TempDir())
	r.git("init", "--initial-branch=main")
	return r
}

func (r repository) git(arguments ...string) string {
	command := exec.Command("git", append([]string{"-C", string(r), "-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments...)...)
	output, err := command.CombinedOutput()
	if err != nil {
		panic(string(output))
	}
	return strings.TrimSpace(string(output))
}

func (r repository) write(content files) {
	for name, text := range content {
		name = filepath.Join(string(r), name)
		must(0, os.MkdirAll(filepath.Dir(name), 0o700))
		must(0, os.WriteFile(name, []byte(text), 0o600))
	}
}

// commit returns the ID of the new commit.
func (r repository) commit(content files, tags ...string) string {
	r.write(content)
	r.git("add", "--all")
	r.git("commit", "--message", "Edit")
	for _, tag := range tags {
		r.git("tag", "--annotate", "--message", tag, tag)
	}
	return r.git("rev-parse", "HEAD")
}

const gitPath = "/acme/modules.git"

// backend is Git's own server for the repository, at gitPath.
func (r repository) backend() http.Handler {
	return &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Root: gitPath, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + string(r), "GIT_HTTP_EXPORT_ALL=1"},
	}
}

func (s *server) git(r repository) (address string) {
	s.Handle(gitPath+"/", r.backend())
	return s.url + gitPath
}

type files map[string]string

// tarball holds some files, and then entries that have no content.
func tarball(content files, others ...tar.Header) string {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		must(0, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content[name]))}))
		must(io.WriteString(archive, content[name]))
	}
	for _, header := range others {
		must(0, archive.WriteHeader(&header))
	}
	must(0, archive.Close())
	must(0, compressor.Close())
	return packed.String()
}

func zipFile(content files) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range content {
		must(io.WriteString(must(archive.Create(name)), text))
	}
	must(0, archive.Close())
	return packed.String()
}

// fetching returns the options of a run with --fetch and an empty cache, to which some hosts are allowed.
func fetching(t *testing.T, allowed ...*server) fetch.Options {
	options := fetch.Options{Dir: filepath.Join(t.TempDir(), "cache"), Fetch: true}
	for _, s := range allowed {
		options.Hosts = append(options.Hosts, s.host)
	}
	return options
}

// result is what one run gets for one source.
type result struct {
	tree *source.Tree
	dir  string
	err  error
}

func module(t *testing.T, options fetch.Options, address, constraint string) result {
	tree, dir, err := fetch.Open(t.Context(), options).Module(address, constraint)
	return result{tree, dir, err}
}

func chart(t *testing.T, options fetch.Options, repository, version string) result {
	tree, err := fetch.Open(t.Context(), options).Chart(repository, "gke", version)
	return result{tree, ".", err}
}

func (r result) wantFile(t *testing.T, name, want string) {
	t.Helper()
	if r.err != nil {
		t.Errorf("want %s, got the error: %v", name, r.err)
		return
	}
	got, err := r.tree.Read(filepath.ToSlash(filepath.Join(r.dir, name)))
	if err != nil || string(got) != want {
		t.Errorf("%s holds %.100q (error %v), want %.100q", name, got, err, want)
	}
}

func (r result) wantError(t *testing.T, part string) {
	t.Helper()
	if r.err == nil || !strings.Contains(r.err.Error(), part) || strings.Contains(r.err.Error(), secret) {
		t.Errorf("got the error %v, want one that says %q and holds no credential", r.err, part)
	}
}

// stored lists all that is in a cache.
func stored(options fetch.Options) []string {
	return must(filepath.Glob(filepath.Join(options.Dir, "*", "*")))
}

func wantNothingStored(t *testing.T, options fetch.Options) {
	t.Helper()
	if left := stored(options); len(left) > 0 {
		t.Errorf("the cache holds %q", left)
	}
}
