package fetch_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

func TestARegistryGivesTheNewestReleaseThatIsAllowed(t *testing.T) {
	s := newServer(t)
	sources := map[string]string{}
	for _, release := range []string{"1.2.0", "1.10.0", "2.0.0", "3.0.0-beta"} {
		sources[release] = "/files/" + release + ".tgz//*"
		s.reply("/files/"+release+".tgz", tarball(files{"gke-" + release + "/modules/pool/main.tf": release}))
	}
	address := s.registry(sources)
	options := fetching(t, s)
	for _, options.Fetch = range []bool{true, false} {
		for constraint, want := range map[string]string{
			"1.2.0": "1.2.0", "= v1.2.0": "1.2.0", "1.2": "1.2.0", "~> 1.2": "1.10.0", "~> 1.2.0": "1.2.0",
			">= 1.0, < 2.0": "1.10.0", "": "2.0.0", "3.0.0-beta": "3.0.0-beta",
		} {
			module(t, options, address+"//modules/pool", constraint).wantFile(t, "main.tf", want)
		}
		module(t, options, "tfr://"+address+"//modules/pool?version=1.2.0", "").wantFile(t, "main.tf", "1.2.0")
	}
	options.Fetch = true
	module(t, options, address, "~> 4.0").wantError(t, "no such release")
	module(t, options, address, "4.0.0").wantError(t, "404")
	module(t, options, address, "../../1.2.0").wantError(t, "not a version constraint")
}

func TestThePublicRegistriesNeedNoConfig(t *testing.T) {
	hosts := http.NewServeMux()
	answer := func(pattern, body string) {
		hosts.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	answer("/.well-known/terraform.json", `{"modules.v1": "/v1/modules/"}`)
	for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		answer(host+"/v1/modules/"+moduleName+"/1.0.0/download", `{"location": "https://codeload.github.com/`+host+`/v1.0.0//*?archive=tar.gz"}`)
		answer("codeload.github.com/"+host+"/v1.0.0", tarball(files{"top/main.tf": host}))
	}
	network := &everywhere{Handler: hosts}
	options := fetch.Options{Dir: t.TempDir(), Fetch: true, Transport: network}
	for range 2 {
		network.requests = nil
		module(t, options, moduleName, "1.0.0").wantFile(t, "main.tf", "registry.terraform.io")
		module(t, options, "registry.opentofu.org/"+moduleName, "1.0.0").wantFile(t, "main.tf", "registry.opentofu.org")
	}
	if len(network.requests) > 0 {
		t.Errorf("the second run asked for %s", network.requests[0].URL)
	}
}

func TestARegistryCannotLeadWhereAChangeCannot(t *testing.T) {
	s, other := newServer(t), newServer(t)
	local := newRepository(t)
	local.commit(files{"main.tf": secret})
	address := s.registry(map[string]string{
		"1.0.0": other.url + "/gke.zip",
		"2.0.0": "git::" + other.url + gitPath,
		"3.0.0": "git::file://" + string(local),
		"4.0.0": "file://" + string(local),
		"5.0.0": "",
	})
	for release, want := range map[string]string{
		"1.0.0": "not allowed", "2.0.0": "not allowed", "3.0.0": "only HTTPS", "4.0.0": "run terraform init", "5.0.0": "does not say where",
	} {
		module(t, fetching(t, s), address, release).wantError(t, want)
	}
	other.wantUnasked(t)
}

func TestARegistrysTokenStaysWithIt(t *testing.T) {
	for name, leadAway := range map[string]func(s, other *server){
		"by a redirect": func(s, other *server) { s.forward("/", other.url+"/") },
		"by discovery": func(s, other *server) {
			s.reply("/.well-known/terraform.json", `{"modules.v1": "`+other.url+`/v1/modules"}`)
		},
		"by the source": func(s, other *server) { s.registry(map[string]string{"1.0.0": other.url + "/gke.zip"}) },
	} {
		t.Run(name, func(t *testing.T) {
			s, other := newServer(t), newServer(t)
			t.Setenv("TF_TOKEN_"+strings.ReplaceAll(s.host, ".", "_"), secret)
			leadAway(s, other)
			other.registry(map[string]string{"1.0.0": "/gke.zip"})
			other.reply("/gke.zip", zipFile(files{"main.tf": "one"}))
			module(t, fetching(t, s, other), s.host+"/"+moduleName, "~> 1.0").wantFile(t, "main.tf", "one")
			for _, r := range s.asked() {
				if r.Header.Get("Authorization") != "Bearer "+secret {
					t.Errorf("the registry was asked for %s without its token", r.URL)
				}
			}
			other.wantNoCredential(t)
		})
	}
}

func TestAHostThatIsSpeltLikeAnothersVariableGetsNoToken(t *testing.T) {
	t.Setenv("TF_TOKEN_tfe_corp__eu_example_com", secret)
	for host, isOwn := range map[string]bool{"tfe.corp-eu.example.com": true, "tfe_corp-eu.example.com": false, "tfe.corp__eu.example.com": false} {
		network := &everywhere{Handler: http.NotFoundHandler()}
		module(t, fetch.Options{Fetch: true, Hosts: []string{"*.example.com"}, Transport: network}, host+"/"+moduleName, "1.0.0")
		if isSent := network.requests[0].Header.Get("Authorization") != ""; isSent != isOwn {
			t.Errorf("%s: sent is %t", host, isSent)
		}
	}
}

func TestOtherGettersAreNamedAsSuch(t *testing.T) {
	for _, address := range []string{"gcs::https://storage.example.com/b/gke.zip", "s3::https://s3.example.com/b/gke.zip", "hg::https://example.com/gke", "/opt/gke"} {
		module(t, fetching(t), address, "").wantError(t, "run terraform init")
	}
}
