package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// address is the source of a Terraform module, taken apart.
type address struct {
	// getter is what stands before "::", and dir what stands after "//".
	getter, location, dir string
	query                 url.Values
	rawQuery              string
}

func parseAddress(text string) address {
	var a address
	getter, rest, isForced := strings.Cut(text, "::")
	if isForced && !strings.Contains(getter, "/") {
		a.getter, text = getter, rest
	}
	text, a.rawQuery, _ = strings.Cut(text, "?")
	a.query, _ = url.ParseQuery(a.rawQuery) // what parses is enough
	scheme := ""
	end := strings.Index(text, "://")
	if end >= 0 {
		scheme, text = text[:end+3], text[end+3:]
	}
	a.location, a.dir, _ = strings.Cut(text, "//")
	a.location = scheme + a.location
	return a
}

var registryAddress = lazyregexp.New(`^(?:tfr://)?(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?|localhost(?::\d+)?)?/)?([\w-]+/[\w-]+/[a-zA-Z0-9]+)/?$`)

var gitHosts = []string{"github.com", "bitbucket.org", "gitlab.com"}

// registry returns the host and the NAMESPACE/NAME/SYSTEM of a module in a registry. The host is "" for any other.
func (a address) registry() (host, name string) {
	match := registryAddress().FindStringSubmatch(a.location)
	if match == nil || a.getter != "" || match[1] == "github.com" || match[1] == "bitbucket.org" {
		return "", ""
	}
	return strings.ToLower(cmp.Or(match[1], terraformRegistry)), match[2]
}

// Module returns the package that holds a Terraform module, and the module's folder in it. The constraint
// is for a registry's.
func (c *Cache) Module(text, constraint string) (tree *source.Tree, dir string, err error) {
	if err := checkCredentials(text); err != nil {
		return nil, "", err
	}
	a := parseAddress(text)
	host, name := a.registry()
	if host != "" {
		location, err := c.locate(host, name, cmp.Or(constraint, a.query.Get("version")))
		if err != nil {
			return nil, "", err
		}
		dir, a = a.dir, parseAddress(location)
	}
	tree, err = c.modulePackage(&a)
	if err != nil {
		return nil, "", err
	}
	return tree, path.Join(".", expandStar(tree, a.dir), dir), nil
}

// expandStar finds the one folder at the top of an archive, where an address has * for it.
func expandStar(tree *source.Tree, dir string) string {
	rest, hasStar := strings.CutPrefix(dir, "*")
	names, _ := tree.List(".") // an empty archive has no module
	if !hasStar || len(names) != 1 {
		return dir
	}
	return names[0] + rest
}

var errUnsupported = errors.New("only registries, Git repositories and archives over HTTPS are fetched: run terraform init")

// isGit also takes the folder out of a short address such as github.com/acme/modules/gke.
func (a *address) isGit() bool {
	parts := strings.SplitN(a.location, "/", 4)
	isShorthand := slices.Contains(gitHosts, parts[0]) && len(parts) >= 3
	if isShorthand && len(parts) == 4 && parts[0] != "gitlab.com" {
		a.location, a.dir = strings.Join(parts[:3], "/"), path.Join(parts[3], a.dir)
	}
	return a.getter == "git" || isShorthand || scpAddress().MatchString(a.location) || strings.HasSuffix(a.location, ".git")
}

func (c *Cache) modulePackage(a *address) (*source.Tree, error) {
	switch {
	case a.isGit():
		return c.Git(a.location, a.query.Get("ref"))
	case a.getter != "" && a.getter != "https" || !strings.HasPrefix(a.location, "http"):
		return nil, errUnsupported
	}
	// A signed address must keep the rest of its query as it is.
	parameters := slices.DeleteFunc(strings.Split(a.rawQuery, "&"), func(p string) bool { return strings.HasPrefix(p, "archive=") })
	location := strings.TrimSuffix(a.location+"?"+strings.Join(parameters, "&"), "?")
	return c.tree(entry{
		key: "archive " + location, label: secret.Address(location), moves: !releaseNumber().MatchString(path.Base(a.location)),
		download: func(ctx context.Context) ([]byte, error) {
			return c.downloadArchive(ctx, request{address: location}, false)
		},
	})
}

// locate returns the source that a registry gives for the newest release that a constraint allows.
func (c *Cache) locate(host, name, constraint string) (string, error) {
	release := strings.TrimLeft(constraint, "= v")
	_, err := version.NewSemver(release)
	if err != nil || strings.Count(release, ".") < 2 {
		chosen, err := c.get(entry{
			key: "release " + host + "/" + name + " " + constraint, label: "the releases of " + name, moves: true,
			download: func(ctx context.Context) ([]byte, error) { return c.newestRelease(ctx, host, name, constraint) },
		})
		if err != nil {
			return "", err
		}
		release = string(chosen)
		c.NoteResolved(name, constraint, release)
	}
	// A private registry may answer with an address that soon expires.
	location, err := c.get(entry{
		key: "location " + host + "/" + name + " " + release, label: name + " " + release, moves: host != terraformRegistry && host != tofuRegistry,
		download: func(ctx context.Context) ([]byte, error) { return c.releaseLocation(ctx, host, name, release) },
	})
	return string(location), err
}

// tokenFor returns the token that the environment holds for a registry, as it would for Terraform.
func tokenFor(host string) string {
	if strings.Contains(host, "_") {
		return "" // its variable would be that of another host
	}
	variable := "TF_TOKEN_" + strings.ReplaceAll(host, ".", "_")
	return cmp.Or(os.Getenv(variable), os.Getenv(strings.ReplaceAll(variable, "-", "__")))
}

// askRegistry gets a path below a module.
func (c *Cache) askRegistry(ctx context.Context, host, below string) (reply, error) {
	base, err := once(&c.entries, "service "+host, func() ([]byte, error) {
		got, err := c.download(ctx, request{address: "https://" + host + "/.well-known/terraform.json", token: tokenFor(host)}, maxReplySize)
		if err != nil {
			return nil, err
		}
		var services struct {
			Modules string `json:"modules.v1"`
		}
		if json.Unmarshal(got.body, &services) != nil || services.Modules == "" {
			return nil, fmt.Errorf("%s is not a registry of modules", host)
		}
		resolved, err := got.resolve(services.Modules)
		return []byte(strings.TrimSuffix(resolved, "/")), err
	})
	if err != nil {
		return reply{}, err
	}
	r := request{address: string(base) + "/" + below}
	if strings.HasPrefix(r.address, "https://"+host+"/") {
		r.token = tokenFor(host)
	}
	return c.download(ctx, r, maxReplySize)
}

func (c *Cache) newestRelease(ctx context.Context, host, name, constraint string) ([]byte, error) {
	allowed, err := version.NewConstraint(cmp.Or(constraint, ">= 0"))
	if err != nil {
		return nil, fmt.Errorf("%.100q is not a version constraint", constraint)
	}
	got, err := c.askRegistry(ctx, host, name+"/versions")
	if err != nil {
		return nil, err
	}
	var listing struct {
		Modules []struct{ Versions []struct{ Version string } }
	}
	if json.Unmarshal(got.body, &listing) != nil || len(listing.Modules) == 0 {
		return nil, fmt.Errorf("%s answers with no list of releases", host)
	}
	var newest *version.Version
	for _, listed := range listing.Modules[0].Versions {
		release, err := version.NewVersion(listed.Version)
		if err == nil && allowed.Check(release) && (newest == nil || release.GreaterThan(newest)) {
			newest = release
		}
	}
	if newest == nil {
		return nil, errors.New("the registry has no such release")
	}
	return []byte(newest.Original()), nil
}

func (c *Cache) releaseLocation(ctx context.Context, host, name, release string) ([]byte, error) {
	got, err := c.askRegistry(ctx, host, name+"/"+release+"/download")
	if err != nil {
		return nil, err
	}
	var answer struct{ Location string }
	_ = json.Unmarshal(got.body, &answer) // Terraform's own registry answers with the header alone
	location := cmp.Or(answer.Location, got.header.Get("X-Terraform-Get"))
	if location == "" {
		return nil, fmt.Errorf("%s does not say where the release is", host)
	}
	if strings.HasPrefix(location, "/") || strings.HasPrefix(location, "./") || strings.HasPrefix(location, "../") {
		location, err = got.resolve(location)
	}
	return []byte(location), err
}
