package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const maxIndexSize = 64 << 20

// ociAddress allows for Argo CD, which leaves out the scheme.
var ociAddress = lazyregexp.New(`^oci://|^[\w.-]+(:\d+)?(/|$)`)

// Chart returns a chart from a Helm repository or an oci:// registry, with Chart.yaml at the root. The
// version may be a constraint.
func (c *Cache) Chart(repository, name, version string) (*source.Tree, error) {
	if err := checkCredentials(repository); err != nil {
		return nil, err
	}
	repository = strings.TrimSuffix(repository, "/")
	download := c.downloadChart
	switch {
	case strings.HasPrefix(repository, "https://"), strings.HasPrefix(repository, "http://"):
	case ociAddress().MatchString(repository):
		repository, download = strings.TrimPrefix(repository, "oci://"), c.pullChart
	default:
		return nil, errors.New("only Helm repositories over HTTPS and OCI registries are fetched")
	}
	_, notExact := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	label := secret.Address(repository) + "/" + name + "@" + cmp.Or(version, "*")
	return c.tree(entry{
		key: fmt.Sprintf("chart %q %q %q", repository, name, version), label: label, moves: notExact != nil,
		opened: func(found string) { c.NoteResolved(name, version, found) },
		download: func(ctx context.Context) ([]byte, error) {
			archive, digest, err := download(ctx, repository, name, version)
			if err != nil {
				return nil, err
			}
			sum := sha256.Sum256(archive)
			if digest != "" && strings.TrimPrefix(digest, "sha256:") != hex.EncodeToString(sum[:]) {
				return nil, errors.New("the archive does not match the digest that its repository lists")
			}
			files, err := unpack(archive, c.options.MaxSize)
			if err != nil {
				return nil, err
			}
			files.version = chartVersion(files)
			return files.pack(true)
		},
	})
}

// chartVersion returns what a chart's own Chart.yaml says, or "".
func chartVersion(files *contents) string {
	var metadata struct{ Version string }
	for name, data := range files.files {
		if isOwn, _ := path.Match("*/Chart.yaml", name); isOwn {
			_ = yaml.Unmarshal(data, &metadata) // rendering reports a fault
		}
	}
	return fmt.Sprintf("%.100s", metadata.Version)
}

// newest returns the index of the highest version that a constraint allows.
func newest(versions []string, constraint string) (int, error) {
	if slices.Contains(versions, constraint) {
		return slices.Index(versions, constraint), nil
	}
	allowed, err := semver.NewConstraint(cmp.Or(constraint, "*"))
	if err != nil {
		return 0, fmt.Errorf("%.100q is not a version constraint", constraint)
	}
	var highest *semver.Version
	for _, text := range versions {
		version, err := semver.NewVersion(text)
		if err == nil && allowed.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			highest = version
		}
	}
	if highest == nil {
		return 0, errors.New("the repository has no such chart or version")
	}
	return slices.Index(versions, highest.Original()), nil
}

func (c *Cache) downloadChart(ctx context.Context, repository, name, version string) (archive []byte, digest string, err error) {
	got, err := c.download(ctx, request{address: repository + "/index.yaml"}, maxIndexSize)
	if err != nil {
		return nil, "", err
	}
	var index struct {
		Entries map[string][]struct {
			Version, Digest string
			URLs            []string
		}
	}
	if yaml.Unmarshal(got.body, &index) != nil {
		return nil, "", errors.New("the repository's index.yaml cannot be read")
	}
	var versions []string
	for _, release := range index.Entries[name] {
		versions = append(versions, release.Version)
	}
	i, err := newest(versions, version)
	if err != nil {
		return nil, "", err
	}
	release := index.Entries[name][i]
	if len(release.URLs) == 0 {
		return nil, "", errors.New("the repository does not say where the chart is")
	}
	// As in Helm, an address is relative to the repository, and not to where its index was redirected.
	base, err := url.Parse(repository + "/")
	if err != nil {
		return nil, "", errNoURL
	}
	location, err := reply{address: base}.resolve(release.URLs[0])
	if err == nil {
		got, err = c.download(ctx, request{address: location}, c.options.MaxSize)
	}
	return got.body, release.Digest, err
}

const (
	manifestType = "application/vnd.oci.image.manifest.v1+json"
	chartType    = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
)

// ociRepository is one repository of an OCI registry, read without signing in.
type ociRepository struct {
	cache       *Cache
	base, token string
}

func (c *Cache) pullChart(ctx context.Context, repository, name, version string) (archive []byte, digest string, err error) {
	host, below, _ := strings.Cut(strings.TrimSuffix(repository+"/"+name, "/"), "/")
	r := &ociRepository{cache: c, base: "https://" + host + "/v2/" + below}
	tag, err := r.tag(ctx, version)
	if err != nil {
		return nil, "", err
	}
	var manifest struct {
		Layers []struct{ MediaType, Digest string }
	}
	err = r.getJSON(ctx, "/manifests/"+url.PathEscape(tag), &manifest)
	if err != nil {
		return nil, "", err
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType == chartType {
			got, err := r.get(ctx, "/blobs/"+url.PathEscape(layer.Digest), c.options.MaxSize)
			return got.body, layer.Digest, err
		}
	}
	return nil, "", errors.New("the artifact is not a Helm chart")
}

// tag finds the one for a version. A tag has _ where a version has +.
func (r *ociRepository) tag(ctx context.Context, version string) (string, error) {
	_, notExact := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	if notExact == nil {
		return strings.ReplaceAll(version, "+", "_"), nil
	}
	var listing struct{ Tags []string }
	err := r.getJSON(ctx, "/tags/list?n=10000", &listing)
	if err != nil {
		return "", err
	}
	i, err := newest(strings.Split(strings.ReplaceAll(strings.Join(listing.Tags, " "), "_", "+"), " "), version)
	if err != nil || i >= len(listing.Tags) {
		return "", cmp.Or(err, errors.New("the repository has no tags"))
	}
	return listing.Tags[i], nil
}

func (r *ociRepository) getJSON(ctx context.Context, below string, into any) error {
	got, err := r.get(ctx, below, maxReplySize)
	if err == nil && json.Unmarshal(got.body, into) != nil {
		return fmt.Errorf("%s does not answer as an OCI registry", got.address.Host)
	}
	return err
}

// get asks for an anonymous token where the registry wants one.
func (r *ociRepository) get(ctx context.Context, below string, limit int64) (reply, error) {
	got, err := r.cache.download(ctx, request{address: r.base + below, token: r.token, accept: manifestType}, limit)
	if got.status != http.StatusUnauthorized || r.token != "" {
		return got, err
	}
	challenge := url.Values{}
	for _, match := range regexp.MustCompile(`(\w+)="([^"]*)"`).FindAllStringSubmatch(got.header.Get("WWW-Authenticate"), -1) {
		challenge.Set(match[1], match[2])
	}
	realm := challenge.Get("realm")
	challenge.Del("realm")
	granted, tokenErr := r.cache.download(ctx, request{address: realm + "?" + challenge.Encode()}, maxReplySize)
	var answer struct {
		Token       string
		AccessToken string `json:"access_token"`
	}
	_ = json.Unmarshal(granted.body, &answer) // without a token the first refusal stands
	r.token = cmp.Or(answer.Token, answer.AccessToken)
	if r.token == "" {
		return got, errors.Join(err, tokenErr)
	}
	return r.get(ctx, below, limit)
}
