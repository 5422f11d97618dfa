package forge

import (
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// Site is the start of every address of a file in the repository, up to the commit. It is "" outside CI.
type Site string

// Links returns where a folder's files can be seen at two commits, or nil. The base may be empty.
func (s Site) Links(head, base, dir string) *plan.Links {
	if s == "" || head == "" {
		return nil
	}
	at := func(commit string) string {
		return string(s) + (&url.URL{Path: path.Join(commit, dir)}).EscapedPath() + "/"
	}
	links := &plan.Links{Head: at(head)}
	if base != "" {
		links.Base = at(base)
	}
	return links
}

// OwnLinks returns the links of a plan from elsewhere if they stay in this repository, and else nil.
func (s Site) OwnLinks(links *plan.Links) *plan.Links {
	if links == nil || !s.isOwn(links.Head) {
		return nil
	}
	if !s.isOwn(links.Base) {
		return &plan.Links{Head: links.Head}
	}
	return links
}

func (s Site) isOwn(address string) bool {
	rest, isBlob := strings.CutPrefix(address, string(s))
	name, err := url.PathUnescape(strings.TrimSuffix(rest, "/"))
	staysInside := err == nil && fs.ValidPath(name) && !strings.ContainsAny(name, "\\\t\r\n")
	return s != "" && isBlob && staysInside
}
