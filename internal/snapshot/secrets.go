package snapshot

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/kcc"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// stripped returns what planning reads of an object. Of kinds that are only referred to by name, such as
// an SQLUser with its password, that is little more than the name.
func stripped(o *krm.Object) jsontree.Object {
	object := jsontree.Object{"apiVersion": o.APIVersion, "kind": o.Kind}
	for _, field := range []string{"name", "namespace", "labels", "annotations"} {
		value := jsontree.Get(o.Value, "metadata."+field)
		if value != nil {
			jsontree.Set(object, "metadata."+field, jsontree.Clone(value))
		}
	}
	delete(jsontree.Child(object, "metadata.annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	if len(jsontree.Child(object, "metadata.annotations")) == 0 {
		jsontree.Delete(object, "metadata.annotations")
	}
	whole := o.IsGKE() || strings.HasPrefix(o.Kind, "ConfigConnector") || o.Kind == "ComputeSubnetwork"
	for key, value := range jsontree.Child(o.Value, "spec") {
		identifies := slices.Contains([]string{"resourceID", "location", "region"}, key) || strings.HasSuffix(key, "Ref")
		if whole || identifies {
			jsontree.Ensure(object, "spec")[key] = jsontree.Clone(value)
		}
	}
	return object
}

// stored returns an object as the baseline holds it.
func stored(o *krm.Object) jsontree.Object {
	object := stripped(o)
	redacted := krm.MapLeaves(object, "", func(field string, leaf any) any {
		if leaf == nil || !o.IsGKE() && jsontree.Within(field, "spec") || kcc.Reads(o.Kind, field) || jsontree.InDoubt(leaf) {
			return secret.Hide(field, leaf)
		}
		return jsontree.Secret("")
	}).(jsontree.Object)
	// An identity is matched by its text.
	for _, field := range []string{"metadata.name", "metadata.namespace"} {
		text, ok := jsontree.Get(redacted, field).(jsontree.Unknown)
		if ok {
			jsontree.Set(redacted, field, string(text))
		}
	}
	return merge(redacted, object, func(shown, original any) any {
		switch shown := shown.(type) {
		case jsontree.Secret:
			return jsontree.Fingerprint(original)
		case jsontree.Unknown:
			return string(shown) + unfilled
		}
		return shown
	}).(jsontree.Object)
}

// unfilled follows the text of a placeholder, which is then read as one without its setter comment.
const unfilled = "${unfilled}"

// restored returns a stored object with the secrets and placeholders that the head still has.
func restored(old, current jsontree.Object) jsontree.Object {
	return merge(jsontree.Clone(old), current, func(kept, now any) any {
		switch kept := kept.(type) {
		case jsontree.Unknown:
			return jsontree.Unknown(strings.TrimSuffix(string(kept), unfilled))
		case string:
			isSameSecret := strings.HasPrefix(kept, jsontree.FingerprintPrefix) && kept == jsontree.Fingerprint(now)
			if isSameSecret || now == jsontree.Unknown(kept) {
				return now
			}
		}
		return kept
	}).(jsontree.Object)
}

// merge replaces each scalar of a tree with what choose makes of it and of the other tree's value there.
func merge(value, other any, choose func(value, other any) any) any {
	switch value := value.(type) {
	case jsontree.Object:
		for key, child := range value {
			value[key] = merge(child, jsontree.Child(other, "")[key], choose)
		}
	case []any:
		for i, item := range value {
			var opposite any
			list := jsontree.List(other, "")
			if i < len(list) {
				opposite = list[i]
			}
			value[i] = merge(item, opposite, choose)
		}
	default:
		return choose(value, other)
	}
	return value
}
