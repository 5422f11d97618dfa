package fetch_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

// everywhere answers for any host without a connection, and remembers the requests.
type everywhere struct {
	http.Handler
	requests []*http.Request
}

func (e *everywhere) RoundTrip(r *http.Request) (*http.Response, error) {
	e.requests = append(e.requests, r)
	recorder := httptest.NewRecorder()
	e.ServeHTTP(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

func TestOnlyAllowedHostsAreAsked(t *testing.T) {
	for address, isAllowed := range map[string]bool{
		"https://codeload.github.com":           true,
		"https://objects.githubusercontent.com": true,
		"https://files.example.com":             true,
		"https://FILES.example.com:443":         true,
		"https://ported.example.com":            true,
		"https://a.b.corp.example":              true,
		"https://corp.example":                  false,
		"https://notcorp.example":               false,
		"https://a.corp.example:8443":           false,
		"https://files.example.com.example.net": false,
		"https://files.example.com@example.net": false,
		"http://files.example.com":              false,
	} {
		network := &everywhere{Handler: http.NotFoundHandler()}
		options := fetch.Options{Fetch: true, Hosts: []string{"files.example.com", "ported.example.com:443", "*.corp.example"}, Transport: network}
		got := module(t, options, address+"/gke.zip", "")
		if isAsked := len(network.requests) > 0; isAsked != isAllowed {
			t.Errorf("%s: asked is %t, with the error %v", address, isAsked, got.err)
		}
	}
}

// eachProtocol fetches from one host in every way that there is.
func eachProtocol(t *testing.T, options fetch.Options, s *server) []result {
	return append(eachButGit(t, options, s), module(t, options, "git::"+s.url+gitPath, ""))
}

func eachButGit(t *testing.T, options fetch.Options, s *server) []result {
	return []result{
		module(t, options, s.host+"/"+moduleName, "1.0.0"),
		module(t, options, s.url+"/gke.zip", ""),
		chart(t, options, s.url, "1.0.0"),
		chart(t, options, "oci://"+s.host, "1.0.0"),
	}
}

func TestARedirectIsCheckedAgain(t *testing.T) {
	other := newServer(t)
	for to, want := range map[string]string{
		other.url + "/":              `"` + other.host + `" is not allowed: add it to fetchHosts`,
		"http://" + other.host + "/": "only HTTPS",
		"/":                          "redirected more than 10 times",
	} {
		s := newServer(t)
		s.forward("/", to)
		for _, got := range eachProtocol(t, fetching(t, s), s) {
			got.wantError(t, want)
		}
	}
	other.wantUnasked(t)
}

func TestASlowReplyIsGivenUp(t *testing.T) {
	s := newServer(t)
	s.HandleFunc("/", stall)
	options := fetching(t, s)
	options.Timeout = 100 * time.Millisecond
	for _, got := range eachProtocol(t, options, s) {
		got.wantError(t, "longer than the limit of 100ms")
	}
	wantNothingStored(t, options)
}

func TestAnEndlessReplyIsGivenUp(t *testing.T) {
	s := newServer(t)
	s.HandleFunc("/", endless)
	options := fetching(t, s)
	options.MaxSize = 1 << 20
	for _, got := range eachButGit(t, options, s) {
		got.wantError(t, "larger than the limit of 1 MiB")
	}
	wantNothingStored(t, options)
}

func TestARefusalOrNonsenseIsAnError(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"a page":    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in: {") },
		"null":      func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "null") },
		"nothing":   func(http.ResponseWriter, *http.Request) {},
		"a refusal": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"a failure": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"a part":    func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			s.HandleFunc("/", answer)
			options := fetching(t, s)
			for _, got := range eachProtocol(t, options, s) {
				got.wantError(t, "")
			}
			wantNothingStored(t, options)
		})
	}
}

func TestAnInterruptEndsADownload(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	s := newServer(t)
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		interrupt()
		stall(w, r)
	})
	_, _, err := fetch.Open(ctx, fetching(t, s)).Module(s.url+"/gke.zip", "")
	result{err: err}.wantError(t, "canceled")
}

func TestACredentialInAnAddressStaysWithItsHost(t *testing.T) {
	s, other := newServer(t), newServer(t)
	s.Handle("/gke.zip", http.RedirectHandler(other.url+"/blob", http.StatusFound))
	other.reply("/blob", zipFile(files{"main.tf": "one"}))
	module(t, fetching(t, s, other), "https://me:"+secret+"@"+s.host+"/gke.zip?token="+secret, "").wantFile(t, "main.tf", "one")
	if _, password, _ := s.asked()[0].BasicAuth(); password != secret {
		t.Errorf("its own host was sent the password %q", password)
	}
	other.wantNoCredential(t)
}
