package hosts

import (
	"archive/zip"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/gkeplan/gkeplan/internal/report/github/githubtest"
)

const (
	moduleCall    = "module \"gke\" {\n  source = %q\n}\n"
	remoteCluster = `resource "google_container_cluster" "remote" {
  name               = "remote"
  project            = "acme-prod"
  location           = "europe-west1"
  initial_node_count = 1
}
`
)

func TestCIFetchesUnlessItIsTurnedOff(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		fmt.Fprint(must(archive.Create("main.tf")), remoteCluster)
		must(0, archive.Close())
	}))
	defer server.Close()
	certificate := filepath.Join(t.TempDir(), "certificate.pem")
	must(0, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644))

	for _, test := range []struct {
		config string
		with   inputs
		want   string
	}{
		{"", nil, "CreateCluster"},
		{"", inputs{"fetch": "false"}, "not in the cache"},
		{"fetch: false", nil, "not in the cache"},
		{"fetch: true", inputs{"fetch": "false"}, "not in the cache"},
	} {
		origin := newRepository(t)
		config := fmt.Sprintf("apiVersion: gkeplan.dev/v1\nkind: Config\nfetchHosts: [%q]\n%s\n", server.Listener.Addr(), test.config)
		pull := pullRequest{origin, githubtest.Start(t, githubtest.State{}), origin.commit(".gkeplan.yaml", config)}
		origin.git("checkout", "-b", "patch")
		job := pull.push(t, "infra/main.tf", fmt.Sprintf(moduleCall, server.URL+"/gke-cluster-1.0.0.zip"))
		env := []string{"SSL_CERT_FILE=" + certificate}
		job.runOn(t, runner{mayFetch: true, env: append(env, "GKEPLAN_CACHE="+t.TempDir())}, test.with).want(t, 0, test.want)
		startPipeline(t, pull, "detached", "patch", "0").run(t, test.with, env...).want(t, 0, test.want)
	}
}
