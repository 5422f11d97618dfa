package fetch

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// A module or a base may name the very repository that is planned. It is then read from Git, and needs no download.

var urlParts = lazyregexp.New(`^(?:git::)?(?:[\w+]+://)?(?:[^/]*@)?(?:ssh\.|www\.)?([^/:]*)(?::\d+/|[:/])/*(.*?)(?:\.git)?/*$`)

// Canonical reduces the HTTPS and SSH spellings of a repository to one.
func Canonical(url string) string {
	found := urlParts().FindStringSubmatch(strings.ToLower(strings.TrimSpace(url)))
	if found == nil {
		return url
	}
	host, name := found[1], found[2]
	if host == "dev.azure.com" { // whose two spellings have different paths
		name = strings.Replace(strings.TrimPrefix(name, "v3/"), "/_git/", "/", 1)
	}
	return host + "/" + name
}

// IsUsualBranch reports whether a ref is the one that changes are merged into.
func IsUsualBranch(ref string) bool {
	return slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(ref, "refs/heads/"))
}

func (c *Cache) isOwn(address string) bool {
	return c != nil && slices.Contains(c.ownAddresses(), Canonical(address))
}

// FollowsChange reports whether an address is this repository at its usual branch. Once the change is merged, that
// holds the head's files, so each revision reads its own.
func (c *Cache) FollowsChange(address, ref string) bool {
	return IsUsualBranch(ref) && c.isOwn(address)
}

// ModuleInRepository returns the folder of a module whose source follows the change.
func (c *Cache) ModuleInRepository(text string) (dir string, follows bool) {
	a := parseAddress(text)
	if !a.isGit() || !c.FollowsChange(a.location, a.query.Get("ref")) {
		return "", false
	}
	return path.Join(".", a.dir), true
}
