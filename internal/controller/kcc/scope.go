package kcc

import (
	"cmp"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type identity struct{ kind, namespace, name string }

func identify(object *krm.Object) identity {
	return identity{object.Kind, object.Namespace, object.Name}
}

// The objects that bear on a manifest without its naming them.
var connectorID = identity{"ConfigConnector", "", "configconnector.core.cnrm.cloud.google.com"}

func namespaceID(name string) identity { return identity{"Namespace", "", name} }

func contextID(namespace string) identity {
	return identity{"ConfigConnectorContext", namespace, "configconnectorcontext.core.cnrm.cloud.google.com"}
}

// target is the identity that a reference by name points to.
func target(kind string, ref jsontree.Object, from *krm.Object) identity {
	return identity{kind, cmp.Or(written(ref["namespace"]), from.Namespace), written(ref["name"])}
}

// written returns the text of a string or of a placeholder.
func written(value any) string {
	placeholder, isUnknown := value.(jsontree.Unknown)
	if isUnknown {
		return string(placeholder)
	}
	return jsontree.String(value, "")
}

// scope is one unit at one revision: what its manifests can refer to.
type scope struct {
	unit     string
	settings config.Settings
	release  release
	live     *gke.Live
	// base is set in the head's scope, and head in the base's.
	base, head *scope
	objects    map[identity]*krm.Object
	manifests  []*manifest
	managed    map[identity]*manifest
	byKind     func() map[string][]identity
	// removed holds what the change takes out of Kubernetes. It is empty at the base.
	removed map[identity]bool
}

func hasGKEKind(object *krm.Object) bool {
	return object.Kind == clusterKind || object.Kind == poolKind
}

// isManifest reports whether an object is a cluster or a pool. One with no apiVersion is meant as one.
func isManifest(object *krm.Object) bool {
	return hasGKEKind(object) && (object.APIVersion == "" || strings.HasPrefix(object.APIVersion, apiGroup+"/"))
}

func newScope(pair *unit.Pair, objects []*krm.Object, applier unit.Applier, version string, live *gke.Live) *scope {
	s := &scope{unit: pair.Name, settings: pair.Settings, release: parseRelease(version), live: live,
		objects: make(map[identity]*krm.Object, len(objects)), managed: make(map[identity]*manifest, len(objects))}
	s.byKind = sync.OnceValue(s.indexByKind)
	for _, object := range objects {
		s.objects[identify(object)] = object
		if isManifest(object) {
			m := &manifest{Object: object, crd: crdFor(object.Kind, s.release), scope: s}
			s.manifests = append(s.manifests, m)
			s.managed[identify(object)] = m
		}
	}
	parallel.Each(s.manifests, func(_ int, m *manifest) { m.application = applier.Applies(m.Object) })
	return s
}

// namespaceOf returns the Namespace object as it was when an object was created, or nil. One that only
// one revision shows is taken to be the same at the other.
func (s *scope) namespaceOf(object *krm.Object) *krm.Object {
	id := namespaceID(object.Namespace)
	switch {
	case s.head != nil:
		return cmp.Or(s.objects[id], s.head.objects[id])
	case s.base.objects[identify(object)] != nil:
		return cmp.Or(s.base.objects[id], s.objects[id])
	}
	return cmp.Or(s.objects[id], s.base.objects[id])
}

// inherited returns an annotation that a webhook copies from the Namespace to a new object that lacks it.
func (s *scope) inherited(object *krm.Object, key string) any {
	own := annotation(object, key)
	if own != nil {
		return own
	}
	namespace := s.namespaceOf(object)
	if namespace == nil {
		return nil
	}
	return annotation(namespace, key)
}

// projectOf finds an object's project, or "". The namespace's name is only an assumption while the
// Namespace object, which may name another, is out of sight.
func (s *scope) projectOf(object *krm.Object) (project string, assumed bool) {
	given := s.inherited(object, projectID)
	switch {
	case given != nil:
		return jsontree.String(given, ""), false
	case s.settings.Project != "":
		return s.settings.Project, false
	case jsontree.IsUnknown(jsontree.Get(object.Value, "metadata.namespace")):
		return "", false
	}
	return object.Namespace, s.namespaceOf(object) == nil
}

// operatorSetting reads a field of the namespace's ConfigConnectorContext, or else of the
// ConfigConnector. It returns the object that sets it, or nil. In cluster mode no context is read.
func (s *scope) operatorSetting(namespace, name string) (value string, setBy *krm.Object) {
	setting := func(object *krm.Object, name string) string {
		if object == nil {
			return ""
		}
		return jsontree.String(object.Value["spec"], name)
	}
	connector, context := s.objects[connectorID], s.objects[contextID(namespace)]
	if setting(connector, "mode") != "cluster" && setting(context, name) != "" {
		return setting(context, name), context
	}
	return setting(connector, name), connector
}
