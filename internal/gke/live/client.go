package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"

	container "cloud.google.com/go/container/apiv1"
	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	googlehttp "google.golang.org/api/transport/http"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	gkeEndpoint     = "https://container.googleapis.com"
	computeEndpoint = "https://compute.googleapis.com"
	// Compute Engine accepts none of GKE's narrower scopes.
	scope = "https://www.googleapis.com/auth/cloud-platform"
)

// client reaches GKE and Compute Engine over one set of credentials.
type client struct {
	http         *http.Client
	v1           *container.ClusterManagerClient
	gke, compute string
}

// readOnly refuses every request that could change something.
type readOnly struct{ http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, fmt.Errorf("refusing to send %s: gkeplan only reads", request.Method)
	}
	return r.RoundTripper.RoundTrip(request)
}

// silent stops the library's debug log, which would print whole answers, credentials included.
func silent() option.ClientOption { return option.WithLogger(slog.New(slog.DiscardHandler)) }

// ReadOnlyClient sends GET requests with a token or, without one, with application default credentials.
// endpoint is empty for Google's own, and flag names where it came from.
func ReadOnlyClient(ctx context.Context, endpoint, token, flag string) (*http.Client, error) {
	if err := checkEndpoint(endpoint, token); err != nil {
		return nil, fmt.Errorf("%s %w", flag, err)
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = concurrentClusters
	var transport http.RoundTripper = &oauth2.Transport{Base: base, Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}
	if token == "" {
		var err error
		transport, err = googlehttp.NewTransport(ctx, base, option.WithScopes(scope), option.WithTelemetryDisabled(), silent())
		if err != nil {
			return nil, fmt.Errorf("%w; %s", err, loginHint)
		}
	}
	// A redirect would take the token to another host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: readOnly{transport}, CheckRedirect: stay}, nil
}

func newClient(ctx context.Context, options Options) (*client, error) {
	endpoint := strings.TrimSuffix(options.Endpoint, "/")
	httpClient, err := ReadOnlyClient(ctx, endpoint, options.Token, "--live-endpoint")
	if err != nil {
		return nil, err
	}
	c := &client{http: httpClient, gke: cmp.Or(endpoint, gkeEndpoint), compute: cmp.Or(endpoint, computeEndpoint)}
	if c.v1, err = container.NewClusterManagerRESTClient(ctx, option.WithHTTPClient(c.http), option.WithEndpoint(c.gke), silent()); err != nil {
		return nil, err
	}
	// One policy for retries and timeouts serves all calls, in attempt.
	*c.v1.CallOptions = container.ClusterManagerCallOptions{}
	return c, nil
}

// checkEndpoint keeps the user's own credentials, and any token in the clear, from other hosts.
func checkEndpoint(endpoint, token string) error {
	if endpoint == "" {
		return nil
	}
	parsed, err := url.Parse(endpoint)
	isWeb := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	switch {
	case !isWeb || parsed.Host == "" || parsed.User != nil:
		return errors.New("must be a URL such as http://127.0.0.1:8080")
	case parsed.Scheme == "http" && parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback():
		return errors.New("must use https, unless it is on this machine")
	case token == "":
		return errors.New("needs a token in " + TokenVariable + ", so that your own credentials go only to Google")
	}
	return nil
}

// getJSON serves what the client library lacks: API v1beta1 and Compute Engine.
func (c *client) getJSON(ctx context.Context, address string) (jsontree.Object, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := source.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if err := googleapi.CheckResponseWithBody(response, body); err != nil {
		return nil, err
	}
	return decode(body)
}

func decode(body []byte) (object jsontree.Object, err error) {
	if json.Unmarshal(body, &object) != nil || object == nil {
		return nil, errors.New("the answer is not a JSON object")
	}
	return object, nil
}

// asTree turns an answer of the client library into what the REST API returned.
func asTree(answer proto.Message, err error) (jsontree.Object, error) {
	if err != nil {
		return nil, err
	}
	body, err := protojson.Marshal(answer)
	if err != nil {
		return nil, err
	}
	return decode(body)
}
