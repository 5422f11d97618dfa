package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	manifestType = "application/vnd.oci.image.manifest.v1+json"
	// maxTagPages bounds a listing of tags.
	maxTagPages = 200
)

// The types of the layers that hold a chart, and a folder of manifests.
var (
	chartTypes  = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}
	folderTypes = []string{"application/vnd.oci.image.layer.v1.tar+gzip", "application/vnd.oci.image.layer.v1.tar", "application/vnd.cncf.flux.content.v1.tar+gzip"}
)

func isDigest(version string) bool { return strings.HasPrefix(version, "sha256:") }

// Artifact returns the files of an OCI artifact, as Argo CD and Flux sync them. The ref is a digest, a tag or a
// constraint on versions.
func (c *Cache) Artifact(address, ref string) (*source.Tree, error) {
	if err := checkCredentials(address); err != nil {
		return nil, err
	}
	address, ref = strings.TrimPrefix(address, "oci://"), cmp.Or(ref, "latest")
	_, notExact := semver.StrictNewVersion(strings.TrimPrefix(ref, "v"))
	return c.tree(entry{
		key: fmt.Sprintf("artifact %q %q", address, ref), label: secret.Address(address) + "@" + ref, moves: notExact != nil && !isDigest(ref),
		download: func(ctx context.Context) ([]byte, error) {
			layer, err := c.pull(ctx, address, ref, slices.Concat(folderTypes, chartTypes))
			if err != nil {
				return nil, err
			}
			files, err := c.unpackChecked(layer.data, layer.Digest)
			if err != nil {
				return nil, err
			}
			return files.pack(slices.Contains(chartTypes, layer.MediaType))
		},
	})
}

// ociRepository is one repository of an OCI registry, read without signing in.
type ociRepository struct {
	cache       *Cache
	base, token string
}

func (c *Cache) pullChart(ctx context.Context, repository, name, version string) (archive []byte, digest string, err error) {
	found, err := c.pull(ctx, repository+"/"+name, version, chartTypes)
	return found.data, found.Digest, err
}

type layer struct {
	MediaType, Digest string
	data              []byte
}

// pull downloads the first layer that has one of some types.
func (c *Cache) pull(ctx context.Context, address, version string, types []string) (layer, error) {
	host, below, _ := strings.Cut(strings.TrimSuffix(address, "/"), "/")
	r := &ociRepository{cache: c, base: "https://" + host + "/v2/" + below}
	tag, err := r.tag(ctx, version)
	if err != nil {
		return layer{}, err
	}
	var manifest struct{ Layers []layer }
	if _, err = r.getJSON(ctx, "/manifests/"+url.PathEscape(tag), &manifest); err != nil {
		return layer{}, err
	}
	for _, found := range manifest.Layers {
		if slices.Contains(types, found.MediaType) {
			got, err := r.get(ctx, "/blobs/"+url.PathEscape(found.Digest), c.options.MaxSize)
			found.data = got.body
			return found, err
		}
	}
	return layer{}, errors.New("the artifact is not a Helm chart or an archive of files")
}

func isRange(version string) bool {
	_, notExact := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	_, notConstraint := semver.NewConstraint(cmp.Or(version, "*"))
	return notExact != nil && notConstraint == nil
}

// tag finds the one for a version. A tag has _ where a version has +.
func (r *ociRepository) tag(ctx context.Context, version string) (string, error) {
	if !isRange(version) {
		return strings.ReplaceAll(version, "+", "_"), nil
	}
	tags, err := r.tags(ctx)
	if err != nil {
		return "", err
	}
	i, err := newest(strings.Split(strings.ReplaceAll(strings.Join(tags, " "), "_", "+"), " "), version)
	if err != nil || i >= len(tags) {
		return "", cmp.Or(err, errors.New("the repository has no tags"))
	}
	return tags[i], nil
}

// nextPage finds the query of the next page in a Link header. Only that is taken, so the token stays with its host.
var nextPage = lazyregexp.New(`<[^>?]*\?([^>]*)>\s*;\s*rel="?next`)

func (r *ociRepository) tags(ctx context.Context) ([]string, error) {
	var tags []string
	query := "n=1000"
	for range maxTagPages {
		var listing struct{ Tags []string }
		header, err := r.getJSON(ctx, "/tags/list?"+query, &listing)
		tags = append(tags, listing.Tags...)
		next := nextPage().FindStringSubmatch(header.Get("Link"))
		if err != nil || next == nil {
			return tags, err
		}
		query = next[1]
	}
	return nil, fmt.Errorf("its tags fill more than the limit of %d pages", maxTagPages)
}

func (r *ociRepository) getJSON(ctx context.Context, below string, into any) (http.Header, error) {
	got, err := r.get(ctx, below, maxReplySize)
	if err == nil && json.Unmarshal(got.body, into) != nil {
		return nil, fmt.Errorf("%s does not answer as an OCI registry", got.address.Host)
	}
	return got.header, err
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
