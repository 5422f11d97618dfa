package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// An unknown is a token within a text. It holds a hash of all that it is computed from, and its likely value if it has one.
const (
	tokenStart = "\uE000"
	tokenEnd   = "\uE001"
)

var token = lazyregexp.New(tokenStart + "([0-9a-f]+)x([0-9a-f]*)" + tokenEnd)

func unknown(from ...string) string { return overridable("", from...) }

// overridable is the unknown of a default, which whoever starts the pipeline may replace.
func overridable(likely string, from ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", from, likely))
	return fmt.Sprintf("%s%xx%x%s", tokenStart, sum[:12], likely, tokenEnd)
}

// IsKnown reports whether the files give the whole of a text.
func IsKnown(text string) bool { return !strings.Contains(text, tokenStart) }

// ReplaceUnknown replaces each unknown part of a text, by its fingerprint.
func ReplaceUnknown(text string, replace func(fingerprint string) string) string {
	return token().ReplaceAllStringFunc(text, func(found string) string { return replace(token().FindStringSubmatch(found)[1]) })
}

// Likely returns a text with each default in place of the unknown that may override it.
func Likely(text string) string {
	return token().ReplaceAllStringFunc(text, func(found string) string {
		likely, _ := hex.DecodeString(token().FindStringSubmatch(found)[2]) // overridable wrote it
		if len(likely) == 0 {
			return found
		}
		return Likely(string(likely))
	})
}

// Pattern returns the expression for the names that a path may stand for. Each unknown part is a group.
func Pattern(name string) *regexp.Regexp {
	expression := ReplaceUnknown(regexp.QuoteMeta(name), func(string) string { return "(.*)" })
	expression = strings.ReplaceAll(expression, `\*`, "[^/]*")
	// What comes first may be the path to the repository itself.
	if rest, startsUnknown := strings.CutPrefix(expression, "(.*)/"); startsUnknown {
		expression = "(?:(.*)/)?" + rest
	}
	return regexp.MustCompile("^" + strings.ToValidUTF8(expression, ".") + "$")
}

// Bind reports whether a path with unknown parts may stand for a name. If so, it returns a function that gives
// those parts the same values in any other text.
func Bind(written, name string) (bind func(text string) string, fits bool) {
	values := Pattern(written).FindStringSubmatch(name)
	if values == nil {
		return nil, false
	}
	var pairs []string
	for i, part := range token().FindAllString(written, -1) {
		pairs = append(pairs, part, values[i+1])
	}
	return strings.NewReplacer(pairs...).Replace, true
}
