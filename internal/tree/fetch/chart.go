package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"path"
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
		key: fmt.Sprintf("chart %q %q %q", repository, name, version), label: label, moves: notExact != nil && !isDigest(version),
		opened: func(found string) { c.NoteResolved(name, version, found) },
		download: func(ctx context.Context) ([]byte, error) {
			archive, digest, err := download(ctx, repository, name, version)
			if err != nil {
				return nil, err
			}
			files, err := c.unpackChecked(archive, digest)
			if err != nil {
				return nil, err
			}
			files.version = chartVersion(files)
			return files.pack(true)
		},
	})
}

// unpackChecked holds an archive to its digest, if it has one.
func (c *Cache) unpackChecked(archive []byte, digest string) (*contents, error) {
	sum := sha256.Sum256(archive)
	if digest != "" && strings.TrimPrefix(digest, "sha256:") != hex.EncodeToString(sum[:]) {
		return nil, errors.New("the archive does not match the digest that its repository lists")
	}
	return unpack(archive, c.options.MaxSize)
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
	// As in Helm, a query in the repository's address goes with each request to it.
	base, err := url.Parse(repository)
	if err != nil {
		return nil, "", errNoURL
	}
	base = base.JoinPath("/")
	got, err := c.download(ctx, request{address: base.JoinPath("index.yaml").String()}, maxIndexSize)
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
	written, err := url.Parse(release.URLs[0])
	if err != nil {
		return nil, "", errNoURL
	}
	location := base.ResolveReference(written)
	if written.Host == "" {
		location.RawQuery = base.RawQuery
	}
	got, err = c.download(ctx, request{address: location.String()}, c.options.MaxSize)
	return got.body, release.Digest, err
}
