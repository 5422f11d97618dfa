package terraform

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// rename is an attribute that only earlier releases have, and the one beside it that took its place.
type rename struct {
	successor string
	// convert turns a value into the successor's. It may be nil.
	convert func(any) any
}

// renames are keyed by the earlier attribute.
var renames = map[string]rename{
	"enable_binary_authorization": {"binary_authorization", func(on any) any { return []any{jsontree.Object{"enabled": on}} }},
	"identity_namespace":          {"workload_pool", nil},
	"node_metadata": {"mode", func(mode any) any {
		return jsontree.Object{"GKE_METADATA_SERVER": "GKE_METADATA", "EXPOSE": "GCE_METADATA", "SECURE": "GCE_METADATA"}[jsontree.String(mode, "")]
	}},
	"relay_mode":   {"enable_relay", func(mode any) any { return mode != "DISABLED" }},
	"sandbox_type": {"type", func(name any) any { return strings.ToUpper(jsontree.String(name, "")) }},
}

// successorOf names what took the place of the attribute at a path, or returns "".
func successorOf(path string) string {
	_, key := jsontree.Split(path)
	return renames[key].successor
}

// modernise respells the attributes of one block that its release no longer has. That serves a release
// which is older than the tables, or than the files suggest.
func modernise(block *fieldengine.Field, attributes jsontree.Object) {
	if password := jsontree.String(attributes, "password"); password != "" && block.Key == "master_auth" {
		attributes["password"] = jsontree.Hidden(password)
	}
	for old, renamed := range renames {
		value, isWritten := attributes[old]
		if !isWritten || fieldAt(block, old) != nil || fieldAt(block, renamed.successor) == nil {
			continue
		}
		delete(attributes, old)
		if jsontree.IsZero(value) || !jsontree.IsZero(attributes[renamed.successor]) {
			continue
		}
		if renamed.convert != nil && !jsontree.IsUnknown(value) {
			value = renamed.convert(value)
		}
		attributes[renamed.successor] = value
	}
}
