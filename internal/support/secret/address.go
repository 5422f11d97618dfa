package secret

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

var (
	// A path that was cleaned has one slash where its address had two.
	scheme        = lazyregexp.New(`^(\w+::)?([A-Za-z][\w+.-]*:/{1,3})?`)
	addressInText = lazyregexp.New(`[A-Za-z][\w+.-]*:/\S+`)
	bareHost      = lazyregexp.New(`^(([a-z0-9-]+\.)+[a-z]{2,}|\d+(\.\d+){3}(:\d+)?)$`)
	version       = lazyregexp.New(`^([v^~<>=]*\d+(\.[\dx*]+){0,2}([-+][\w.-]*)?|\*|sha256:\w+)$`)
	parameter     = lazyregexp.New(`\?[^@]*=`)
)

// Address returns an address as it may be shown: without its user and password, and without its query but for
// the version. It does not parse it as a URL, since a password that nobody escaped may hold any character.
func Address(address string) string {
	prefix := scheme().FindString(address)
	rest := address[len(prefix):]
	end := credentialsEnd(rest)
	switch {
	case end < 0 || rest[:end] == "git":
	case parameter().MatchString(rest[:end]):
		return prefix + jsontree.SecretText // the @ may as well be inside a token in the query
	default:
		rest = rest[end+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if strings.HasPrefix(pair, "ref=") || strings.HasPrefix(pair, "version=") {
			return prefix + rest + "?" + pair
		}
	}
	return prefix + rest
}

// credentialsEnd returns the index of the @ that ends the user and the password, or -1.
func credentialsEnd(address string) int {
	hostEnd := strings.IndexAny(address+"/", "/?#")
	if bareHost().MatchString(address[:hostEnd]) {
		return -1
	}
	at := strings.LastIndexByte(address, '@')
	if at > hostEnd && version().MatchString(address[at+1:]) {
		return strings.LastIndexByte(address[:at], '@')
	}
	return at
}

// HasAmbiguousCredentials reports whether a parser of URLs would take a part of the credentials for the host or the path.
func HasAmbiguousCredentials(address string) bool {
	rest := address[len(scheme().FindString(address)):]
	return strings.ContainsAny(rest[:max(credentialsEnd(rest), 0)], "/?#")
}

// InText returns a text with each address in it as it may be shown.
func InText(text string) string {
	if !strings.ContainsAny(text, "@?") || !strings.Contains(text, ":/") {
		return text
	}
	return addressInText().ReplaceAllStringFunc(text, func(word string) string {
		address := strings.TrimRight(word, ".,:;?)'\"`")
		return Address(address) + word[len(address):]
	})
}
