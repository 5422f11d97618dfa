// Package krm holds Kubernetes objects as they will be applied, with the places where their values were written.
package krm

import (
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/sops"
)

// LocalConfig is the annotation of an object that kpt, kustomize and Config Sync never apply.
const LocalConfig = "config.kubernetes.io/local-config"

// Object is one Kubernetes object as it will be applied.
type Object struct {
	APIVersion, Kind, Namespace, Name string
	// Value is the whole object as the API server would receive it. A placeholder that nothing filled is
	// a jsontree.Unknown with the text that was written. Objects share its parts, so clone it to change it.
	Value jsontree.Object
	// Comments are the ignore directives that were written as comments.
	Comments []Comment
	// Position is where the object starts.
	Position plan.Position

	// interest is the one among interests for which it is kept.
	interest  *Interest
	interests *Interests
	// file is the source tree's name for Position.File.
	file  string
	spots yamldoc.Spots
	// marks are the values under a kpt setter comment.
	marks []mark
	// origin is the step of rendering that made the object out of from. Both are nil for a manifest as written.
	origin Origin
	from   *Object
	// templated means that the object may hold placeholders.
	templated bool
}

// Comment is a "# gkeplan:ignore ..." comment.
type Comment struct {
	// Text follows "gkeplan:ignore".
	Text string
	// Field is what the comment stands above or beside; it is empty for the whole object.
	Field    string
	Position plan.Position
}

// Identity is what makes two declarations in one unit the same object.
type Identity struct{ Kind, Namespace, Name string }

// Identity returns the object's.
func (o *Object) Identity() Identity { return Identity{o.Kind, o.Namespace, o.Name} }

// Index returns the first of the objects for each identity.
func Index(objects []*Object) map[Identity]*Object {
	byID := make(map[Identity]*Object, len(objects))
	for _, o := range slices.Backward(objects) {
		byID[o.Identity()] = o
	}
	return byID
}

// AreDistinct reports whether no two of the objects share an identity.
func AreDistinct(objects []*Object) bool { return len(Index(objects)) == len(objects) }

// ID is Kind/namespace/name.
func (o *Object) ID() string {
	return o.Kind + "/" + o.Namespace + "/" + o.Name
}

// File returns the source tree's name for the object's manifest, which is the same at base and head.
func (o *Object) File() string { return o.file }

// Annotation returns the text of an annotation, or "".
func (o *Object) Annotation(key string) string {
	text, _ := jsontree.Child(o.Value, "metadata.annotations")[key].(string)
	return text
}

// Label returns the text of a label, or "".
func (o *Object) Label(key string) string {
	text, _ := jsontree.Child(o.Value, "metadata.labels")[key].(string)
	return text
}

// Same reports whether two objects differ in nothing but where they were written.
func (o *Object) Same(other *Object) bool {
	sameComment := func(a, b Comment) bool { return a.Text == b.Text && a.Field == b.Field }
	return o == other || jsontree.Equal(o.Value, other.Value) && slices.EqualFunc(o.Comments, other.Comments, sameComment)
}

// NewObject takes over a value that stands at a place in a file. It returns nil for one that is never
// applied, or of a kind that is not kept.
func (s *Interests) NewObject(value any, file string, at plan.Position) *Object {
	o := &Object{APIVersion: jsontree.String(value, "apiVersion"), Kind: jsontree.String(value, "kind"), file: file, Position: at}
	o.interest, o.interests = s.covering(o.APIVersion, o.Kind, jsontree.String(value, "metadata.name")), s
	if o.interest == nil || isLocalConfig(value) && !s.keepsLocalConfig {
		return nil
	}
	o.Value, o.templated = value.(jsontree.Object), true
	sops.Open(o.Value)
	dropToolAnnotations(o.Value)
	o.identify()
	return o
}

func isLocalConfig(value any) bool {
	local, marked := jsontree.Child(value, "metadata.annotations")[LocalConfig]
	return marked && local != "false" && local != false
}

func dropToolAnnotations(object jsontree.Object) {
	annotations := jsontree.Child(object, "metadata.annotations")
	before := len(annotations)
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return isToolAnnotation(key) })
	if before > 0 && len(annotations) == 0 {
		jsontree.Delete(object, "metadata.annotations")
	}
}

// isToolAnnotation reports whether kpt or kustomize writes the annotation for itself. GKE never sees it.
func isToolAnnotation(key string) bool {
	switch key {
	case "config.kubernetes.io/path", "config.kubernetes.io/index", "config.kubernetes.io/origin",
		"config.k8s.io/id", "kustomize.config.k8s.io/id", "cnrm.cloud.google.com/blueprint":
		return true
	}
	return strings.HasPrefix(key, "internal.config.kubernetes.io/")
}

func (o *Object) identify() {
	o.Name = nameText(jsontree.Get(o.Value, "metadata.name"))
	o.Namespace = nameText(jsontree.Get(o.Value, "metadata.namespace"))
}

func nameText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case jsontree.Unknown:
		return string(value)
	case float64, bool:
		return jsontree.Format(value)
	}
	return "?"
}

// clone returns a copy that may be changed.
func (o *Object) clone() *Object {
	copied := *o
	copied.Value, copied.marks = jsontree.Clone(o.Value), slices.Clone(o.marks)
	return &copied
}

// With returns a copy in which a field has another value.
func (o *Object) With(field string, value any) *Object {
	copied := o.clone()
	jsontree.Set(copied.Value, field, value)
	copied.identify()
	return copied
}

// InNamespace returns the object as it is applied where the default namespace is the one given.
func (o *Object) InNamespace(namespace string) *Object {
	if namespace == "" || o.Namespace != "" || !o.IsNamespaced() {
		return o
	}
	return o.With("metadata.namespace", namespace)
}

// shareWith drops the parts of a newly parsed object that another holds too. It changes no value.
func (o *Object) shareWith(other *Object) {
	jsontree.Share(o.Value, other.Value)
	if slices.Equal(o.spots, other.spots) {
		o.spots = other.spots
	}
}
