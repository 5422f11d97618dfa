package tree

import (
	"slices"
	"strings"
)

// Redact returns a copy of a request body or a part of a manifest without the credentials that
// users put into free-form places: node metadata and registry headers whose name suggests one.
// A value whose words are all shorter than minLength is kept.
func Redact(object Object, minLength int) Object {
	copied := Clone(object)
	redact(copied, minLength)
	return copied
}

func redact(value any, minLength int) {
	for _, item := range List(value, "") {
		redact(item, minLength)
	}
	for key, child := range Child(value, "") {
		redact(child, minLength)
		switch key {
		case "metadata":
			for name := range Child(child, "") {
				hide(child.(Object), name, name, minLength)
			}
		case "header":
			for _, header := range List(child, "") {
				hide(Child(header, ""), "value", String(header, "key"), minLength)
			}
		}
	}
}

var credentialWords = []string{"auth", "cookie", "credential", "key", "passw", "secret", "token"}

func hide(object Object, key, name string, minLength int) {
	name = strings.ToLower(name)
	words := strings.Fields(strings.Join(append(Strings(object[key], ""), String(object[key], "")), " "))
	if slices.ContainsFunc(credentialWords, func(word string) bool { return strings.Contains(name, word) }) &&
		slices.ContainsFunc(words, func(word string) bool { return len(word) >= minLength && word != "true" && word != "false" }) {
		object[key] = Secret("")
	}
}
