package fetch_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

func TestGitGivesEachKindOfRef(t *testing.T) {
	r, s := newRepository(t), newServer(t)
	first := r.commit(files{"gke/main.tf": "one $Format:%H$\n", ".gitattributes": "*.tf export-ignore export-subst text eol=crlf\n"}, "v1.0.0")
	r.git("branch", "team/old")
	r.commit(files{"gke/main.tf": "two"})
	address := "git::" + s.git(r) + "//gke"
	options := fetching(t, s)
	for _, options.Fetch = range []bool{true, false} {
		module(t, options, address, "").wantFile(t, "main.tf", "two")
		for _, ref := range []string{"v1.0.0", "team/old", first, first[:8]} {
			module(t, options, address+"?depth=1&ref="+ref, "").wantFile(t, "main.tf", "one $Format:%H$\n")
		}
	}
	options.Fetch = true
	module(t, options, address+"?ref=v9", "").wantError(t, "no such branch or tag")
	module(t, options, address+"?ref=abcdef12", "").wantError(t, "no commit abcdef12")
	module(t, options, address+"?ref=--depth", "").wantError(t, "not the name of a branch")
	if left := stored(options); len(left) != 5 {
		t.Errorf("the cache holds %q, want five entries", left)
	}
}

func TestABranchIsFetchedAgainAndAReleaseIsNot(t *testing.T) {
	r, s := newRepository(t), newServer(t)
	commit := r.commit(files{"main.tf": "one"}, "v1.0.0")
	r.git("branch", "upgrade-1.33.2")
	address := "git::" + s.git(r) + "?ref="
	options := fetching(t, s)
	for _, ref := range []string{"v1.0.0", commit, "main", "upgrade-1.33.2"} {
		module(t, options, address+ref, "").wantFile(t, "main.tf", "one")
	}
	r.commit(files{"main.tf": "two"})
	r.git("branch", "--force", "upgrade-1.33.2")

	before := len(s.asked())
	module(t, options, address+"v1.0.0", "").wantFile(t, "main.tf", "one")
	module(t, options, address+commit, "").wantFile(t, "main.tf", "one")
	if len(s.asked()) > before {
		t.Error("a release or a commit was asked for again")
	}
	module(t, options, address+"main", "").wantFile(t, "main.tf", "two")
	module(t, options, address+"upgrade-1.33.2", "").wantFile(t, "main.tf", "two")
}

func TestAnAddressForSSHIsAskedOverHTTPS(t *testing.T) {
	for address, want := range map[string]string{
		"git@git.example.com:acme/gke.git//pool?ref=v1":       "https://git.example.com/acme/gke.git",
		"git::ssh://git@git.example.com:2222/acme/gke.git":    "https://git.example.com/acme/gke.git",
		"github.com/acme/gke/modules/pool":                    "https://github.com/acme/gke",
		"git::https://git.example.com/acme/team/gke//a?ref=b": "https://git.example.com/acme/team/gke",
	} {
		// The redirect is refused, so Git itself never starts.
		network := &everywhere{Handler: http.RedirectHandler("http://127.0.0.1/", http.StatusFound)}
		module(t, fetch.Options{Fetch: true, Hosts: []string{"git.example.com"}, Transport: network}, address, "").wantError(t, "only HTTPS")
		if got := network.requests[0].URL.String(); got != want+"/info/refs?service=git-upload-pack" {
			t.Errorf("%s is asked at %s, want %s", address, got, want)
		}
	}
}

func TestAMovedRepositoryIsFollowedWithoutItsCredential(t *testing.T) {
	r, s, other := newRepository(t), newServer(t), newServer(t)
	r.commit(files{"main.tf": "one"})
	s.forward("/old.git/", other.git(r)+"/")
	module(t, fetching(t, s, other), "git::https://me:"+secret+"@"+s.host+"/old.git", "").wantFile(t, "main.tf", "one")
	other.wantNoCredential(t)
}

func TestAPrivateRepositoryTakesTheUsersCredentialHelper(t *testing.T) {
	r, s := newRepository(t), newServer(t)
	r.commit(files{"main.tf": "one"})
	s.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password == secret {
			r.backend().ServeHTTP(w, request)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	module(t, fetching(t, s), "git::"+s.url+gitPath, "").wantError(t, "could not read Username")
	module(t, fetching(t, s), "git::https://me:not-"+secret+"@"+s.host+gitPath, "").wantError(t, "Authentication failed")
	module(t, fetching(t, s), "git::https://me:"+secret+"@"+s.host+gitPath, "").wantFile(t, "main.tf", "one")

	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "credential."+s.url+".helper")
	t.Setenv("GIT_CONFIG_VALUE_0", "!printf 'username=me\\npassword="+secret+"\\n' #")
	module(t, fetching(t, s), "git::"+s.url+gitPath, "").wantFile(t, "main.tf", "one")
}

func isFromGit(r *http.Request) bool { return strings.HasPrefix(r.UserAgent(), "git/") }

func TestGitItselfFollowsNoRedirect(t *testing.T) {
	s, other := newServer(t), newServer(t)
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if isFromGit(r) {
			http.Redirect(w, r, other.url+r.URL.RequestURI(), http.StatusFound)
		}
	})
	module(t, fetching(t, s), "git::"+s.url+gitPath, "").wantError(t, "302")
	other.wantUnasked(t)
}

// The server cannot close until Git's helper, which holds the connection, has ended too.
func TestAGitThatIsStoppedLeavesNothingBehind(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	s := newServer(t)
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if isFromGit(r) {
			interrupt()
			stall(w, r)
		}
	})
	options := fetching(t, s)
	_, err := fetch.Open(ctx, options).Git(s.url+gitPath, "")
	result{err: err}.wantError(t, "canceled")
	wantNothingStored(t, options)
}

func TestALargeRepositoryIsRefused(t *testing.T) {
	r, s := newRepository(t), newServer(t)
	r.commit(files{"main.tf": strings.Repeat("x", 2<<20)}, "swells")
	r.commit(files{"main.tf": noise(2 << 20)}, "large")
	address := "git::" + s.git(r)
	options := fetching(t, s)
	options.MaxSize = 1 << 20
	module(t, options, address+"?ref=swells", "").wantError(t, "larger than the limit")
	module(t, options, address+"?ref=large", "").wantError(t, "larger than the limit")
	wantNothingStored(t, options)
}

func TestAHooksVariablesDoNotLeadGitToTheUsersRepository(t *testing.T) {
	r, own, s := newRepository(t), newRepository(t), newServer(t)
	r.commit(files{"main.tf": "one"})
	t.Setenv("GIT_DIR", string(own)+"/.git")
	t.Setenv("GIT_OBJECT_DIRECTORY", string(own)+"/.git/objects")
	module(t, fetching(t, s), "git::"+s.git(r), "").wantFile(t, "main.tf", "one")
	if counts := own.git("count-objects", "-v"); !strings.Contains(counts, "count: 0") || !strings.Contains(counts, "in-pack: 0") {
		t.Errorf("the user's repository has gained objects:\n%s", counts)
	}
}
