package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gkeplan/gkeplan/internal/support/secret"
)

const (
	terraformRegistry = "registry.terraform.io"
	tofuRegistry      = "registry.opentofu.org"

	maxRedirects = 10
	retryPause   = 500 * time.Millisecond
	// maxReplySize bounds a reply that is no archive and no index of charts.
	maxReplySize = 16 << 20
)

var errNoURL = errors.New("its address is not a URL")

// publicHosts are always allowed.
var publicHosts = []string{terraformRegistry, tofuRegistry, "github.com", "api.github.com", "codeload.github.com", "*.githubusercontent.com"}

// check says why an address may not be asked.
func (c *Cache) check(address *url.URL) error {
	if address.Scheme != "https" {
		return refusal{fmt.Errorf("only HTTPS is fetched, and not %.20q", address.Scheme)}
	}
	host := plainHost(address.Host)
	allows := func(pattern string) bool {
		domain, isWild := strings.CutPrefix(plainHost(pattern), "*")
		return host == domain || isWild && strings.HasSuffix(host, domain)
	}
	if !slices.ContainsFunc(publicHosts, allows) && !slices.ContainsFunc(c.options.Hosts, allows) {
		return refusal{fmt.Errorf("the host %.100q is not allowed: add it to fetchHosts in .gkeplan.yaml on the base branch", host)}
	}
	return nil
}

func plainHost(host string) string { return strings.TrimSuffix(strings.ToLower(host), ":443") }

// request is a GET. Its token is sent to the host of its address, and to no other.
type request struct {
	address, token, accept string
}

// send follows redirects, each of which must pass the same check. The caller closes the body.
func (c *Cache) send(ctx context.Context, r request) (*http.Response, error) {
	first, err := http.NewRequestWithContext(ctx, http.MethodGet, r.address, nil)
	if err != nil {
		return nil, errNoURL
	}
	err = c.check(first.URL)
	if err != nil {
		return nil, err
	}
	first.Header.Set("User-Agent", "gkeplan")
	if r.token != "" {
		first.Header.Set("Authorization", "Bearer "+r.token)
	}
	if r.accept != "" {
		first.Header.Set("Accept", r.accept)
	}
	client := &http.Client{Transport: c.options.Transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// Go would pass a credential on to another port or a subdomain, and an address may hold one too.
		next.Header.Del("Referer")
		if next.URL.Host != first.URL.Host {
			next.Header.Del("Authorization")
		}
		if len(via) >= maxRedirects {
			return fmt.Errorf("it is redirected more than %d times", maxRedirects)
		}
		return c.check(next.URL)
	}}
	response, err := client.Do(first)
	failure, hasURL := errors.AsType[*url.Error](err)
	if hasURL {
		return nil, failure.Err
	}
	return response, err
}

// reply is a response that has been read.
type reply struct {
	body   []byte
	header http.Header
	// address is where it came from in the end.
	address *url.URL
	status  int
}

// download reads a response of at most some size. One that is no success comes with an error. After a fault
// that may pass it asks once more, as Terraform does.
func (c *Cache) download(ctx context.Context, r request, limit int64) (reply, error) {
	got, err := c.downloadOnce(ctx, r, limit)
	isPassing := got.status == http.StatusTooManyRequests || got.status/100 == 5 && got.status != http.StatusNotImplemented
	if !isPassing && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, syscall.ECONNRESET) {
		return got, err
	}
	select {
	case <-ctx.Done():
		return got, err
	case <-time.After(retryPause):
		return c.downloadOnce(ctx, r, limit)
	}
}

func (c *Cache) downloadOnce(ctx context.Context, r request, limit int64) (reply, error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	result := reply{header: response.Header, address: response.Request.URL, status: response.StatusCode}
	if response.StatusCode/100 != 2 {
		return result, fmt.Errorf("%s answers %d %s", result.address.Host, result.status, http.StatusText(result.status))
	}
	limit = min(limit, c.options.MaxSize)
	result.body, err = io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(result.body)) > limit {
		return result, tooLarge(limit)
	}
	return result, err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %g MiB", float64(limit)/(1<<20))
}

// resolve reads a reference, which may be relative, in a reply.
func (r reply) resolve(reference string) (string, error) {
	resolved, err := r.address.Parse(reference)
	if err != nil {
		return "", fmt.Errorf("%s answers with an address that is not a URL", r.address.Host)
	}
	return resolved.String(), nil
}

// checkCredentials refuses an address whose password would be taken for a host or a path, and then be shown.
func checkCredentials(address string) error {
	if secret.HasAmbiguousCredentials(address) {
		return errors.New("its address holds a /, ? or # before an @: percent-encode the credentials")
	}
	return nil
}
