package jsontree

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// FingerprintPrefix starts every fingerprint.
const FingerprintPrefix = "(sensitive "

// Digest is a secret of which a stored file kept only a fingerprint. It equals the strings that have it.
type Digest string

// MarshalText hides the fingerprint.
func (Digest) MarshalText() ([]byte, error) { return []byte(SecretText), nil }

func (Digest) String() string { return SecretText }

// Fingerprint stands for a secret in a stored file. Its 16 bits show an edit, and are far too few to
// confirm a guess.
func Fingerprint(secret any) string {
	if IsHidden(secret) {
		secret = strings.TrimPrefix(string(secret.(Unknown)), hiddenPrefix)
	}
	sum := sha256.Sum256([]byte(Format(secret)))
	return fmt.Sprintf("%s%x)", FingerprintPrefix, sum[:2])
}

func digests(digest, secret any) bool {
	kept, isDigest := digest.(Digest)
	if !isDigest {
		return false
	}
	if hidden, isSecret := secret.(Secret); isSecret {
		secret = string(hidden)
	}
	return string(kept) == Fingerprint(secret)
}

// ReadFingerprints turns the fingerprints in an object into digests, in place.
func ReadFingerprints(object Object) {
	mapStrings(object, func(text string) any {
		if strings.HasPrefix(text, FingerprintPrefix) {
			return Digest(text)
		}
		return text
	})
}

func mapStrings(value any, replace func(string) any) any {
	switch value := value.(type) {
	case string:
		return replace(value)
	case Object:
		for key, child := range value {
			value[key] = mapStrings(child, replace)
		}
	case []any:
		for i, item := range value {
			value[i] = mapStrings(item, replace)
		}
	}
	return value
}
