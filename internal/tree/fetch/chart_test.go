package fetch_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

func chartArchive(version string) string { return tarball(files{"gke/Chart.yaml": version}) }

func TestAHelmRepositoryGivesTheNewestVersionThatIsAllowed(t *testing.T) {
	s := newServer(t)
	archives := map[string]string{}
	for _, version := range []string{"1.2.0", "1.10.0", "v2.0.0", "3.0.0-rc.1"} {
		archives[version] = chartArchive(version)
	}
	repository := s.charts(archives)
	options := fetching(t, s)
	for _, options.Fetch = range []bool{true, false} {
		for constraint, want := range map[string]string{"1.2.0": "1.2.0", "1.x": "1.10.0", "~1.2": "1.2.0", "2.0.0": "v2.0.0", "": "v2.0.0", "3.0.0-rc.1": "3.0.0-rc.1"} {
			chart(t, options, repository+"/", constraint).wantFile(t, "Chart.yaml", want)
		}
	}
	chart(t, fetching(t, s), repository, "4.0.0").wantError(t, "no such chart or version")
}

func TestAnIndexIsNotTakenAtItsWord(t *testing.T) {
	s, other := newServer(t), newServer(t)
	s.reply("/gke.tgz", chartArchive("1.0.0"))
	s.reply("/index.yaml", `entries:
  gke:
  - {version: 1.0.0, digest: `+digest("another")+`, urls: [gke.tgz]}
  - {version: 2.0.0, urls: ["`+other.url+`/gke.tgz"]}
  - {version: 3.0.0}
`)
	for version, want := range map[string]string{"1.0.0": "does not match the digest", "2.0.0": "not allowed", "3.0.0": "does not say where"} {
		chart(t, fetching(t, s), s.url, version).wantError(t, want)
	}
	other.wantUnasked(t)
}

func TestAChartLiesBesideItsRepositoryWhereverTheIndexIsStored(t *testing.T) {
	s, store := newServer(t), newServer(t)
	s.Handle("/charts/index.yaml", http.RedirectHandler(store.url+"/blob", http.StatusFound))
	store.reply("/blob", "entries: {gke: [{version: 1.0.0, urls: [gke.tgz]}]}")
	s.reply("/charts/gke.tgz", chartArchive("1.0.0"))
	chart(t, fetching(t, s, store), "https://me:"+secret+"@"+s.host+"/charts", "1.0.0").wantFile(t, "Chart.yaml", "1.0.0")
	store.wantNoCredential(t)
}

// Otherwise the head of a change could choose what its base is taken to be.
func TestAddressesThatAreShownAlikeDoNotShareAnEntry(t *testing.T) {
	s, other := newServer(t), newServer(t)
	repository := s.charts(map[string]string{"1.0.0": chartArchive("real")})
	other.reply("/", "entries: {gke: [{version: 1.0.0, urls: ["+other.url+"/gke.tgz]}]}")
	other.reply("/gke.tgz", chartArchive("other"))
	options := fetching(t, s, other)
	chart(t, options, other.url+"?@"+s.host+"/charts", "1.0.0").wantFile(t, "Chart.yaml", "other")
	chart(t, options, repository, "1.0.0").wantFile(t, "Chart.yaml", "real")
}

func TestOtherKindsOfRepositoryAreNamedAsSuch(t *testing.T) {
	for _, repository := range []string{"gs://charts", "file://../gke", "@stable", "alias:stable", ""} {
		chart(t, fetch.Options{Fetch: true}, repository, "1.0.0").wantError(t, "only Helm repositories over HTTPS and OCI registries")
	}
}

func TestAnOCIRegistryIsReadWithAnAnonymousToken(t *testing.T) {
	s, store := newServer(t), newServer(t)
	const base = "/v2/acme/gke"
	archive := chartArchive("1.1.0+build")
	manifest := func(mediaType, archive string) string {
		return fmt.Sprintf(`{"layers": [{"mediaType": %q, "digest": "sha256:%s"}]}`, mediaType, digest(archive))
	}
	const chartType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	replies := map[string]string{
		base + "/tags/list":             `{"tags": ["latest", "1.0.0", "1.1.0_build"]}`,
		base + "/manifests/1.1.0_build": manifest(chartType, archive),
		base + "/manifests/1.0.0":       manifest(chartType, "another"),
		base + "/manifests/0.1.0":       manifest("application/vnd.oci.image.layer.v1.tar+gzip", archive),
	}
	s.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("scope") == "repository:acme/gke:pull" {
			fmt.Fprintf(w, `{"token": %q}`, secret)
		}
	})
	s.HandleFunc("/v2/", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+secret:
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+s.url+`/token",service="test",scope="repository:acme/gke:pull"`)
			w.WriteHeader(http.StatusUnauthorized)
		case replies[r.URL.Path] != "":
			fmt.Fprint(w, replies[r.URL.Path])
		default:
			http.Redirect(w, r, store.url+"/blob", http.StatusTemporaryRedirect)
		}
	})
	store.reply("/blob", archive)

	options := fetching(t, s, store)
	chart(t, options, "oci://"+s.host+"/acme", "1.1.0+build").wantFile(t, "Chart.yaml", "1.1.0+build")
	chart(t, options, s.host+"/acme", "1.x").wantFile(t, "Chart.yaml", "1.1.0+build")
	chart(t, options, "oci://"+s.host+"/acme", "1.0.0").wantError(t, "does not match the digest")
	chart(t, options, "oci://"+s.host+"/acme", "0.1.0").wantError(t, "not a Helm chart")
	store.wantNoCredential(t)
}

func TestAChartIsPulledByDigestAndAnArtifactByAnyTag(t *testing.T) {
	s := newServer(t)
	serve := func(name, ref, mediaType, archive string) {
		s.reply("/v2/acme/"+name+"/manifests/"+ref, fmt.Sprintf(`{"layers": [{"mediaType": %q, "digest": "sha256:%s"}]}`, mediaType, digest(archive)))
		s.reply("/v2/acme/"+name+"/blobs/sha256:"+digest(archive), archive)
	}
	pinned := "sha256:" + digest("manifest")
	serve("gke", pinned, "application/tar+gzip", chartArchive("1.0.0"))
	serve("fleet", "stable", "application/vnd.oci.image.layer.v1.tar+gzip", tarball(files{"gke/pool.yaml": "pool"}))
	options := fetching(t, s)
	chart(t, options, "oci://"+s.host+"/acme", pinned).wantFile(t, "Chart.yaml", "1.0.0")
	tree := must(fetch.Open(t.Context(), options).Artifact("oci://"+s.host+"/acme/fleet", "stable"))
	if got := string(must(tree.Read("gke/pool.yaml"))); got != "pool" {
		t.Errorf("the artifact holds %q", got)
	}
}

func TestARepositorysQueryIsKeptAndAPassingFaultIsTriedAgain(t *testing.T) {
	s := newServer(t)
	var asked atomic.Int32
	replies := map[string]string{"/charts/index.yaml": "entries: {gke: [{version: 1.0.0, urls: [gke.tgz]}]}", "/charts/gke.tgz": chartArchive("1.0.0")}
	s.HandleFunc("/charts/", func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 || r.FormValue("channel") != "stable" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, replies[r.URL.Path])
	})
	chart(t, fetching(t, s), s.url+"/charts?channel=stable", "1.0.0").wantFile(t, "Chart.yaml", "1.0.0")
}
