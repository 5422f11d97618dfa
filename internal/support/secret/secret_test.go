package secret_test

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

func TestAddress(t *testing.T) {
	for address, want := range map[string]string{
		"git::https://me:s3cret@example.com/a.git//b?sshkey=s3cret&ref=v1": "git::https://example.com/a.git//b?ref=v1",
		"https://me:s3@cret@example.com/a.zip?signature=s3cret":            "https://example.com/a.zip",
		"https://ci.bot:12/s3 c#r?et@example.com/a.zip":                    "https://example.com/a.zip",
		"https://me:s3cret@example.com/a?token=s3@cret":                    "https://(sensitive)",
		"https:/me:s3cret@example.com/a.yaml":                              "https:/example.com/a.yaml",
		"me:s3cret@example.com/a":                                          "example.com/a",
		"https://me:s3cret@127.0.0.1":                                      "https://127.0.0.1",
		"https://me:s3/cret@127.0.0.1":                                     "https://127.0.0.1",
		"https://me:s3cret@example.com:8443/gke@1.2.0":                     "https://example.com:8443/gke@1.2.0",
		"https://example.com/a@b.zip":                                      "https://example.com/a@b.zip",
		"git@github.com:acme/modules.git":                                  "git@github.com:acme/modules.git",
		"tfr:///acme/gke/google?version=1.0.0":                             "tfr:///acme/gke/google?version=1.0.0",
	} {
		if got := secret.Address(address); got != want {
			t.Errorf("%s is shown as %s, want %s", address, got, want)
		}
	}
}

func TestInText(t *testing.T) {
	got := secret.InText(`cannot read "https://me:s3cret@example.com/a": ask ops@example.com, or see https://example.com/help#auth.`)
	if want := `cannot read "https://example.com/a": ask ops@example.com, or see https://example.com/help#auth.`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHideChangeTellsWhichSecretChanged(t *testing.T) {
	metadata := func(edited string) jsontree.Object {
		return jsontree.Object{"disable-legacy-endpoints": "true", "kept": "one", "edited": edited}
	}
	before, after := secret.HideChange("spec.nodeConfig.metadata", metadata("two"), metadata("three"))
	got := jsontree.Format([]any{before, after})
	want := `[{"disable-legacy-endpoints":"true","edited":"(sensitive)","kept":"(sensitive)"},` +
		`{"disable-legacy-endpoints":"true","edited":"(sensitive, changed)","kept":"(sensitive)"}]`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestUnquoted(t *testing.T) {
	given := jsontree.Object{"a": "Plum-41x", "b": []any{"two\nlines of it", "name"}, "c": "cGVhci0xOXk="}
	for message, want := range map[string]string{
		"range can't iterate over PLUM":       "range can't iterate over a value",
		`parsing "PLUM-41X": invalid syntax`:  `parsing "(sensitive)": invalid syntax`,
		`bad "two\nlines of it" and pear-19y`: `bad "(sensitive)" and (sensitive)`,
		"the name is required":                "the name is required",
	} {
		if got := secret.Unquoted(message, given, strings.ToLower("The name")); got != want {
			t.Errorf("%s is shown as %s, want %s", message, got, want)
		}
	}
}
