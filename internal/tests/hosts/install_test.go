package hosts

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gkeplan/gkeplan/internal/report/github/githubtest"
)

const (
	actionRepository = "gkeplan/gkeplan"
	releaseAssets    = "/" + actionRepository + "/releases/download/v1.2.3/"
	releaseArchive   = "gkeplan_1.2.3_linux_amd64.tar.gz"
	releaseCommit    = "1111111111111111111111111111111111111111"
)

// releaseServer serves files by their path, and counts the requests.
type releaseServer struct {
	url      string
	files    map[string][]byte
	requests atomic.Int32
}

// serveRelease has v1.2.3, whose gkeplan is the given program, and its tags as Git's plain protocol lists them.
func serveRelease(t testing.TB, program []byte) *releaseServer {
	lookPath(t, "curl")
	archive := tarball("gkeplan", program)
	other := strings.Repeat("2", 40)
	s := &releaseServer{files: map[string][]byte{
		releaseAssets + releaseArchive:  archive,
		releaseAssets + "checksums.txt": fmt.Appendf(nil, "%x  %s\n%x  %[2]s.sbom.json\n", sha256.Sum256(archive), releaseArchive, sha256.Sum256(nil)),
		"/" + actionRepository + ".git/info/refs": fmt.Appendf(nil,
			"%[2]s\trefs/heads/main\n%[1]s\trefs/tags/v1\n%[2]s\trefs/tags/v1.2.3\n%[1]s\trefs/tags/v1.2.3^{}\n", releaseCommit, other),
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if s.files[r.URL.Path] == nil {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(s.files[r.URL.Path]) // the client notices
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func tarball(name string, program []byte) []byte {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressed)
	must(0, files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(program))}))
	must(files.Write(program))
	must(0, errors.Join(files.Close(), compressed.Close()))
	return archive.Bytes()
}

const releasedProgram = "#!/bin/sh\necho the released program ran: $*\n"

func emptyJob(t *testing.T) job {
	return job{githubtest.Start(t, githubtest.State{}), platform(t), "workflow_dispatch", nil}
}

func TestTheActionDownloadsItsRelease(t *testing.T) {
	release, job := serveRelease(t, []byte(releasedProgram)), emptyJob(t)
	for _, ref := range []string{"v1.2.3", "v1", releaseCommit} {
		job.runOn(t, runner{ref: ref, serverURL: release.url, toolCache: t.TempDir()}, nil).want(t, 0, "the released program ran: action")
	}

	appliance := httptest.NewServer(http.NotFoundHandler())
	defer appliance.Close()
	job.runOn(t, runner{ref: "v1.2.3", serverURL: appliance.URL, publicURL: release.url, toolCache: t.TempDir()}, nil).want(t, 0, "the released program ran: action")

	machine := runner{ref: "v1.2.3", serverURL: release.url, toolCache: t.TempDir()}
	installed := job.runOn(t, machine, inputs{"install-only": "true"})
	installed.want(t, 0, "!program ran")
	wantText(t, installed.outputs["binary"], machine.toolCache)
	release.requests.Store(0)
	job.runOn(t, machine, nil).want(t, 0, "program ran")
	if release.requests.Load() > 0 {
		t.Error("the tool cache was not used")
	}
}

func TestTheActionBuildsOnlyWithoutARelease(t *testing.T) {
	release, job := serveRelease(t, []byte(releasedProgram)), emptyJob(t)
	for want, machine := range map[string]runner{
		"local folder":                {},
		"main is not a release":       {ref: "main"},
		"v1.2.4 has no release":       {ref: "v1.2.4"},
		"no release for darwin/arm64": {ref: "v1.2.3", env: []string{"RUNNER_OS=macOS", "RUNNER_ARCH=ARM64"}},
	} {
		machine.serverURL = release.url
		job.runOn(t, machine, inputs{"base": "HEAD"}).want(t, 0, want, "built from source", "GKE plan")
	}
}

func TestTheActionRefusesADamagedRelease(t *testing.T) {
	for want, damage := range map[string]struct {
		asset   string
		content []byte
	}{
		"does not match its checksum": {releaseArchive, tarball("gkeplan", []byte(releasedProgram+"\n"))},
		"is missing":                  {releaseArchive, nil},
		"holds no checksums":          {"checksums.txt", []byte("<html>Sign in</html>")},
	} {
		release, cache := serveRelease(t, []byte(releasedProgram)), t.TempDir()
		release.files[releaseAssets+damage.asset] = damage.content
		emptyJob(t).runOn(t, runner{ref: "v1.2.3", serverURL: release.url, toolCache: cache}, nil).
			want(t, 1, "::error ", want, "!program ran", "!built from source")
		if left := must(filepath.Glob(cache + "/*/*/*")); len(left) > 0 {
			t.Errorf("%s: the tool cache holds %v", want, left)
		}
	}
}

func TestTheBuildFindsGoAndLeavesTheJobAlone(t *testing.T) {
	mirror, temp := serveRelease(t, nil), t.TempDir()
	version := regexp.MustCompile(`(?m)^go (\S+)`).FindSubmatch(must(os.ReadFile(project + "/go.mod")))[1]
	archive, name := tarball("go/bin/go", []byte("#!/bin/sh\necho downloaded go $1 for $GOOS\n")), "/go"+string(version)+".linux-amd64.tar.gz"
	mirror.files[name], mirror.files[name+".sha256"] = archive, fmt.Appendf(nil, "%x", sha256.Sum256(archive))
	// A Go from before toolchains stands in for none.
	must(0, os.WriteFile(filepath.Join(temp, "go"), []byte("#!/bin/sh\necho\n"), 0o755))
	jobFile := filepath.Join(temp, "for-later-steps")
	build(temp, "PATH="+temp+":"+os.Getenv("PATH"), "GKEPLAN_GO_MIRROR="+mirror.url, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "GOOS=plan9",
		"GITHUB_PATH="+jobFile, "GITHUB_ENV="+jobFile).want(t, 0, "downloaded go build for linux")
	if _, err := os.Stat(jobFile); err == nil {
		t.Error("the build changed the job's PATH or environment")
	}
	for _, s := range readAction().Runs.Steps {
		wantText(t, s.Uses, "!setup-go")
	}
}

// BenchmarkFromNothingToAComment runs the action's steps on a machine that has never seen gkeplan.
// GKEPLAN_BINARY names a release build to serve in place of the tests' own, which is larger.
func BenchmarkFromNothingToAComment(b *testing.B) {
	release := serveRelease(b, must(os.ReadFile(cmp.Or(os.Getenv("GKEPLAN_BINARY"), binary))))
	pull := openPullRequest(b, githubtest.State{})
	job := pull.push(b, "gke/apps.yaml", pool("apps", 4))
	for b.Loop() {
		pull.server.Change(func(state *githubtest.State) { state.Comments = nil })
		job.runOn(b, runner{ref: "v1", serverURL: release.url, toolCache: b.TempDir()}, nil).want(b, 0, "Using gkeplan v1.2.3", "Posted")
	}
}
