// Package jsontree works on JSON trees: manifests, GKE objects and request bodies.
//
// A tree holds Object, []any, string, bool, float64, nil, Unknown, Secret and Digest.
// Trees are shared freely, so only the function that built or cloned one may change it.
package jsontree

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Object is a JSON object.
type Object = map[string]any

// Get returns the value at a dotted path of object keys, or nil.
// A path that leads through an unknown value is unknown.
func Get(value any, path string) any {
	for path != "" {
		object, ok := value.(Object)
		if !ok {
			if IsUnknown(value) {
				return value
			}
			return nil
		}
		dot := strings.IndexByte(path, '.')
		if dot < 0 {
			return object[path]
		}
		value, path = object[path[:dot]], path[dot+1:]
	}
	return value
}

// String returns the string at path, or "".
func String(value any, path string) string {
	text, _ := Get(value, path).(string)
	return text
}

// Bool reports whether the value at path is true.
func Bool(value any, path string) bool {
	return Get(value, path) == true
}

// Int returns the number at path, or 0. It reads the strings in which GKE sends 64-bit integers.
func Int(value any, path string) int {
	switch number := Get(value, path).(type) {
	case float64:
		return int(number)
	case string:
		parsed, _ := strconv.Atoi(number)
		return parsed
	}
	return 0
}

// Child returns the object at path, or nil.
func Child(value any, path string) Object {
	object, _ := Get(value, path).(Object)
	return object
}

// List returns the list at path, or nil.
func List(value any, path string) []any {
	list, _ := Get(value, path).([]any)
	return list
}

// Strings returns the known strings in the list at path.
func Strings(value any, path string) []string {
	var texts []string
	for _, item := range List(value, path) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// ListOf makes a tree list of strings.
func ListOf(texts ...string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// Keys returns an object's keys in order.
func Keys(object Object) []string {
	return slices.Sorted(maps.Keys(object))
}

// Ensure returns the object at path, creating it and its parents as needed.
func Ensure(object Object, path string) Object {
	for path != "" {
		var key string
		key, path, _ = strings.Cut(path, ".")
		child, _ := object[key].(Object)
		if child == nil {
			child = Object{}
			object[key] = child
		}
		object = child
	}
	return object
}

// Split separates a path's last key from its parent.
func Split(path string) (parent, key string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

// Join appends a key to a path; either may be empty.
func Join(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}

// Within reports whether path is parent or is below it.
func Within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	if !ok || rest == "" || parent == "" {
		return ok
	}
	return rest[0] == '.' || rest[0] == '['
}

// WithoutIndexes turns "taint[0].key" into "taint.key".
func WithoutIndexes(path string) string {
	for {
		before, rest, found := strings.Cut(path, "[")
		if !found {
			return path
		}
		_, after, _ := strings.Cut(rest, "]")
		path = before + after
	}
}

// Set stores a value at path, creating its parents as needed.
func Set(object Object, path string, value any) {
	parent, key := Split(path)
	Ensure(object, parent)[key] = value
}

// Delete removes the value at path.
func Delete(object Object, path string) {
	parent, key := Split(path)
	delete(Child(object, parent), key)
}

// Clone copies a tree, so that the copy may be changed.
func Clone[T any](value T) T {
	switch node := any(value).(type) {
	case Object:
		copied := maps.Clone(node)
		for key, child := range node {
			switch child.(type) {
			case Object, []any:
				copied[key] = Clone(child)
			}
		}
		return any(copied).(T)
	case []any:
		copied := slices.Clone(node)
		for i, item := range node {
			copied[i] = Clone(item)
		}
		return any(copied).(T)
	}
	return value
}

// Equal reports whether two trees are the same.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Object:
		b, ok := b.(Object)
		// Trees share most of their parts.
		return ok && (reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer() || maps.EqualFunc(a, b, Equal))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	}
	return a == b || digests(a, b) || digests(b, a)
}

// IsZero reports whether a value is absent, false, 0 or empty.
func IsZero(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case string:
		return value == ""
	case bool:
		return !value
	case float64:
		return value == 0
	case []any:
		return len(value) == 0
	case Object:
		return len(value) == 0
	}
	return false
}
