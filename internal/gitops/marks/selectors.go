package marks

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
)

// selectorKeys are the annotations by which Config Sync applies an object only on some clusters.
var selectorKeys = []string{"configsync.gke.io/cluster-name-selector", "configmanagement.gke.io/cluster-selector"}

// ClusterSelector returns an object's selector and its field, or "".
func ClusterSelector(o *krm.Object) (selector, field string) {
	for _, key := range selectorKeys {
		if text := o.Annotation(key); text != "" {
			return strings.ReplaceAll(text, " ", ""), "metadata.annotations." + key
		}
	}
	return "", ""
}

// Duplicates returns the objects that share an identity on one cluster, in order of appearance. Equal
// copies of an object that is only referred to do not count.
func Duplicates(objects []*krm.Object) [][]*krm.Object {
	if krm.AreDistinct(objects) {
		return nil
	}
	type place struct {
		krm.Identity
		selector string
	}
	byPlace := make(map[place][]*krm.Object, len(objects))
	var repeated []place
	for _, o := range objects {
		selector, _ := ClusterSelector(o)
		at := place{o.Identity(), selector}
		byPlace[at] = append(byPlace[at], o)
		if len(byPlace[at]) == 2 && o.Matters() {
			repeated = append(repeated, at)
		}
	}
	var groups [][]*krm.Object
	for _, at := range repeated {
		copies := byPlace[at]
		differ := slices.ContainsFunc(copies, func(o *krm.Object) bool { return !o.Same(copies[0]) })
		if copies[0].IsGKE() || differ {
			groups = append(groups, copies)
		}
	}
	return groups
}
