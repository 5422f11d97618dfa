package secret

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// shortest is the length of the shortest text that is looked for. Less would be found in any message.
const shortest = 4

// framing holds the words by which callers take an error apart.
const framing = " template executing execution parse error calling nested reference name value"

var (
	word = lazyregexp.New(`[\pL\pN]+([_-][\pL\pN]+)*`)
	// printsValue matches the errors of Go's templates that end in a whole value.
	printsValue = lazyregexp.New(`(?s)((?:can't iterate over|can't use|can't index item|cannot index slice/array with|non-comparable types?|unable to cast) ).*`)
)

// Unquoted returns a library's message without the values that the library was given. Nothing tells where a
// value was on its way to, so each counts as a secret. public holds the words that may stay, such as a
// template's own.
func Unquoted(message string, given any, public string) string {
	message = printsValue().ReplaceAllString(InText(message), "${1}a value")
	values, public := textsIn(given), public+framing
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, value := range values {
		isOneWord := word().FindString(value) == value
		if !isOneWord && !strings.Contains(public, value) {
			message = strings.ReplaceAll(message, value, "\x00")
		}
	}
	// A function may have cut a value, escaped it or changed its case.
	all := strings.ToLower("\n" + strings.Join(values, "\n") + "\n")
	message = word().ReplaceAllStringFunc(message, func(found string) string {
		if len(found) >= shortest && isTakenFrom(all, strings.ToLower(found), values) && !strings.Contains(public, found) {
			return "\x00"
		}
		return found
	})
	return strings.ReplaceAll(message, "\x00", jsontree.SecretText)
}

// isTakenFrom reports whether a word is a value, or a part of one that is no ordinary word, or the reverse.
func isTakenFrom(all, found string, values []string) bool {
	const longestOrdinary = 11
	isOrdinary := len(found) <= longestOrdinary && strings.Trim(found, "abcdefghijklmnopqrstuvwxyz") == ""
	if isOrdinary {
		return strings.Contains(all, "\n"+found+"\n")
	}
	return strings.Contains(all, found) || slices.ContainsFunc(values, func(value string) bool {
		return len(value) >= 2*shortest && strings.Contains(found, strings.ToLower(value))
	})
}

// textsIn returns the scalars of a tree, each also as templates encode and decode it.
func textsIn(value any) []string {
	var texts []string
	switch value := value.(type) {
	case nil, bool:
	case jsontree.Object:
		for _, child := range value {
			texts = append(texts, textsIn(child)...)
		}
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	default:
		plain := text(value)
		texts = []string{
			plain, strings.ToUpper(plain), strings.ToLower(plain), strings.Trim(jsontree.Format(plain), `"`), base64.StdEncoding.EncodeToString([]byte(plain)),
		}
		if decoded, err := base64.StdEncoding.DecodeString(plain); err == nil && utf8.Valid(decoded) {
			texts = append(texts, string(decoded))
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return len(text) < shortest })
}

// Within returns the secrets in a field's value.
func Within(field string, value any) []any {
	var secrets []any
	Replace(field, value, func(secret any) any {
		secrets = append(secrets, secret)
		return nil
	})
	return secrets
}
