// Package secret decides what no output may show: the values in some places, those that jsontree marks as
// sensitive, the credentials in an address, and what a library quotes in an error.
package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Place is what a position in a cluster, a pool or a request says about the values there. The zero value is
// the top of one.
type Place int

const (
	open Place = iota
	// nodeMetadata holds what users like, under keys of their own.
	nodeMetadata
	// header is a registry's, whose key is shown.
	header
	// closed holds nothing that is shown.
	closed
)

// harmlessMetadata are the keys that GKE and Compute Engine document as switches.
var harmlessMetadata = []string{
	"block-project-ssh-keys", "disable-legacy-endpoints", "enable-guest-attributes", "enable-oslogin", "enable-oslogin-2fa",
	"google-compute-enable-virtio-rng", "serial-port-enable", "serial-port-logging-enable",
}

// Below returns the place of a key's value. The key may be spelled for either controller, or in the wrong case.
func (p Place) Below(key string) Place {
	switch {
	case p == nodeMetadata && slices.Contains(harmlessMetadata, key), p == header && key == "key":
		return open
	case p != open:
		return closed
	}
	switch strings.ToLower(key) {
	case "metadata":
		return nodeMetadata
	case "header", "headers":
		return header
	case "password", "clientkey", "client_key":
		return closed
	}
	return open
}

// IsOpen reports whether a plain value here may be shown.
func (p Place) IsOpen() bool { return p == open }

// PlaceOf returns the place of a field such as spec.nodeConfig.metadata.owner or node_config[0].metadata.
func PlaceOf(field string) Place {
	if jsontree.Within(field, "metadata") { // the object's own
		return open
	}
	var place Place
	for key := range strings.SplitSeq(jsontree.WithoutIndexes(field), ".") {
		place = place.Below(key)
	}
	return place
}

// Hide returns a field's value as it may be shown. The field is empty for a whole request or GKE object.
func Hide(field string, value any) any {
	return Replace(field, value, func(secret any) any {
		if jsontree.IsUnknown(secret) {
			return jsontree.Secret(secret.(jsontree.Unknown))
		}
		return jsontree.Secret(text(secret))
	})
}

func text(leaf any) string {
	switch leaf := leaf.(type) {
	case string:
		return leaf
	case jsontree.Secret:
		return string(leaf)
	case jsontree.Digest:
		return string(leaf)
	}
	return jsontree.Format(leaf)
}

// Replace returns a copy of a field's value, in which replace gives what stands for each secret.
func Replace(field string, value any, replace func(secret any) any) any {
	return PlaceOf(field).replace(value, replace)
}

func (p Place) replace(value any, replace func(any) any) any {
	switch value := value.(type) {
	case jsontree.Object:
		copied := maps.Clone(value)
		for key, child := range value {
			copied[key] = p.Below(key).replace(child, replace)
		}
		return copied
	case []any:
		copied := slices.Clone(value)
		for i, item := range value {
			copied[i] = p.replace(item, replace)
		}
		return copied
	}
	if p.hides(value) {
		return replace(value)
	}
	return value
}

func (p Place) hides(leaf any) bool {
	switch leaf := leaf.(type) {
	case nil:
		return false
	case jsontree.Unknown:
		return jsontree.IsHidden(leaf)
	case string:
		saysNothing := leaf == "" || leaf == jsontree.UnknownText || leaf == jsontree.SecretText || leaf == ChangedText
		if saysNothing {
			return false
		}
		if InText(leaf) != leaf {
			return true
		}
	}
	return p != open || jsontree.IsSensitive(leaf)
}

// ChangedText stands for a secret inside a value that has changed, where that secret is among what differs.
const ChangedText = "(sensitive, changed)"

// HideChange is Hide for both sides of an edit. Inside a map or a list it marks the secrets that differ, which
// would otherwise look the same.
func HideChange(field string, before, after any) (shownBefore, shownAfter any) {
	before, after = jsontree.ConcealLike(before, after), jsontree.ConcealLike(after, before)
	shownBefore, shownAfter = Hide(field, before), Hide(field, after)
	markChanged(shownBefore, shownAfter)
	return shownBefore, shownAfter
}

// markChanged edits after, which Hide has copied.
func markChanged(before, after any) {
	marked := func(old, now any) any {
		markChanged(old, now)
		if isSecret(old) && isSecret(now) && !isSameSecret(old.(jsontree.Secret), now.(jsontree.Secret)) {
			return ChangedText
		}
		return now
	}
	switch after := after.(type) {
	case jsontree.Object:
		for key, child := range after {
			after[key] = marked(jsontree.Child(before, "")[key], child)
		}
	case []any:
		old := jsontree.List(before, "")
		for i := range min(len(old), len(after)) {
			onlyMoved := slices.ContainsFunc(old, func(item any) bool { return jsontree.Equal(item, after[i]) })
			if !onlyMoved {
				after[i] = marked(old[i], after[i])
			}
		}
	}
}

func isSecret(value any) bool {
	_, is := value.(jsontree.Secret)
	return is
}

// isSameSecret allows for a stored state, which has only a fingerprint.
func isSameSecret(old, now jsontree.Secret) bool {
	return old == now || jsontree.Equal(jsontree.Digest(old), now)
}
