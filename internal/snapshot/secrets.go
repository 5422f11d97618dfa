package snapshot

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/load"
	"github.com/gkeplan/gkeplan/internal/tree"
)

// stripped returns what planning reads of an object. Of kinds that are only referred to by name, such as
// an SQLUser with its password, that is little more than the name.
func stripped(o *load.Object) tree.Object {
	object := tree.Object{"apiVersion": o.APIVersion, "kind": o.Kind}
	for _, field := range []string{"name", "namespace", "labels", "annotations"} {
		if value := tree.Get(o.Value, "metadata."+field); value != nil {
			tree.Set(object, "metadata."+field, tree.Clone(value))
		}
	}
	delete(tree.Child(object, "metadata.annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	if len(tree.Child(object, "metadata.annotations")) == 0 {
		tree.Delete(object, "metadata.annotations")
	}
	whole := o.IsGKE() || strings.HasPrefix(o.Kind, "ConfigConnector") || o.Kind == "ComputeSubnetwork"
	for key, value := range tree.Child(o.Value, "spec") {
		if whole || key == "resourceID" || key == "location" || key == "region" || strings.HasSuffix(key, "Ref") {
			tree.Ensure(object, "spec")[key] = tree.Clone(value)
		}
	}
	return object
}

// stored returns an object as the baseline holds it.
func stored(o *load.Object) tree.Object {
	object := stripped(o)
	redacted := tree.Redact(object, 0)
	for _, field := range []string{"spec.masterAuth.password.value", "spec.masterAuth.clientKey"} {
		if tree.Get(redacted, field) != nil && !tree.IsUnknown(tree.Get(redacted, field)) {
			tree.Set(redacted, field, tree.Secret(""))
		}
	}
	if _, misshapen := tree.Get(redacted, "spec.masterAuth.password").(string); misshapen {
		tree.Set(redacted, "spec.masterAuth.password", tree.Secret(""))
	}
	// An identity is matched by its text.
	for _, field := range []string{"metadata.name", "metadata.namespace"} {
		if text, ok := tree.Get(redacted, field).(tree.Unknown); ok {
			tree.Set(redacted, field, string(text))
		}
	}
	return merge(redacted, object, func(shown, original any) any {
		switch shown := shown.(type) {
		case tree.Secret:
			return tree.Fingerprint(original)
		case tree.Unknown:
			return string(shown) + unfilled
		}
		return shown
	}).(tree.Object)
}

// unfilled follows the text of a placeholder, which is then read as one without its setter comment.
const unfilled = "${unfilled}"

// restored returns a stored object with the secrets and placeholders that the head still has.
func restored(old, current tree.Object) tree.Object {
	return merge(tree.Clone(old), current, func(kept, now any) any {
		if text, ok := kept.(tree.Unknown); ok {
			return tree.Unknown(strings.TrimSuffix(string(text), unfilled))
		}
		if text, ok := kept.(string); ok && (now == tree.Unknown(text) || strings.HasPrefix(text, tree.FingerprintPrefix) && text == tree.Fingerprint(now)) {
			return now
		}
		return kept
	}).(tree.Object)
}

// merge replaces each scalar of a tree with what choose makes of it and of the other tree's value there.
func merge(value, other any, choose func(value, other any) any) any {
	switch value := value.(type) {
	case tree.Object:
		for key, child := range value {
			value[key] = merge(child, tree.Child(other, "")[key], choose)
		}
	case []any:
		for i, item := range value {
			var opposite any
			if list := tree.List(other, ""); i < len(list) {
				opposite = list[i]
			}
			value[i] = merge(item, opposite, choose)
		}
	default:
		return choose(value, other)
	}
	return value
}
