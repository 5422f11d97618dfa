package kcc

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// place is where a manifest's resource lives in GKE.
type place struct {
	address gke.Address
	// projectAssumed means that the project is the namespace's name, for want of a Namespace object.
	projectAssumed bool
	// home is the cluster in whose group the object is planned. A pool's own address may miss it.
	home gke.Address
}

// resourceID is an object's name in Google Cloud.
func resourceID(object *krm.Object) any {
	id := jsontree.Get(object.Value, "spec.resourceID")
	if jsontree.IsZero(id) {
		return jsontree.Get(object.Value, "metadata.name")
	}
	return id
}

// longestPlaceholder is the length up to which an unknown's text is taken to be something that a person wrote.
const longestPlaceholder = 40

// addressPart shows a name that is not known in braces, keeping different placeholders apart.
func addressPart(value any, word string) string {
	text := jsontree.String(value, "")
	if text != "" {
		return text
	}
	words := strings.FieldsFunc(written(value), func(r rune) bool { return strings.ContainsRune("${}/ ", r) })
	bare := strings.ToLower(strings.Join(words, ""))
	if jsontree.IsHidden(value) { // 16 bits tell names apart, and confirm no guess
		return fmt.Sprintf("{%s-%04x}", word, uint16(crc32.ChecksumIEEE([]byte(bare))))
	}
	if len(bare) > longestPlaceholder {
		return fmt.Sprintf("{%s-%08x}", word, crc32.ChecksumIEEE([]byte(bare)))
	}
	return "{" + cmp.Or(bare, word) + "}"
}

// locate finds the place that a new object would get. A pool's parent must have its own.
func (m *manifest) locate() {
	project, assumed := m.scope.projectOf(m.Object)
	location := jsontree.String(m.spec(), "location")
	m.place = place{projectAssumed: assumed, address: gke.Address{Project: cmp.Or(project, "{project}"), Location: cmp.Or(location, "{location}")}}
	if m.isPool() {
		m.address.Pool = addressPart(resourceID(m.Object), "pool")
	} else {
		m.address.Cluster = addressPart(resourceID(m.Object), "cluster")
	}
	if m.parent != nil {
		m.locateInParent()
		return
	}
	if m.isPool() {
		m.locateByName()
	}
	found, held := m.scope.live.Match(m.address.OfCluster(), m.projectAssumed)
	if held && gke.Known(found.Project) {
		m.address.Project, m.projectAssumed = found.Project, false
	}
	m.home = m.address.OfCluster()
}

func (m *manifest) clusterRef() jsontree.Object { return jsontree.Child(m.spec(), "clusterRef") }

// findParent returns the cluster object that a pool names, or nil.
func (m *manifest) findParent() *manifest {
	if !m.isPool() || m.clusterRef()["external"] != nil {
		return nil
	}
	return m.scope.managed[target(clusterKind, m.clusterRef(), m.Object)]
}

// locateByName places a pool whose cluster the unit does not declare.
func (m *manifest) locateByName() {
	name := m.clusterRef()["external"]
	if name == nil {
		name = m.clusterRef()["name"]
	}
	m.address.Cluster = addressPart(name, "cluster")
	full, isPath := gke.ParseAddress(jsontree.String(m.clusterRef(), "external"))
	if isPath {
		m.address, m.projectAssumed = full.OfPool(m.address.Pool), false
	}
}

// locateInParent takes from a pool's cluster what the pool itself leaves open.
func (m *manifest) locateInParent() {
	m.home, m.address.Cluster = m.parent.home, m.parent.address.Cluster
	if !gke.Known(m.address.Location) {
		m.address.Location = m.home.Location
	}
	if !gke.Known(m.address.Project) || m.projectAssumed && gke.Known(m.home.Project) {
		m.address.Project, m.projectAssumed = m.home.Project, m.parent.projectAssumed
	}
}

// pin keeps an applied object where it is, since every edit that would move it is denied. If only the
// head tells where that is, the head's place holds for both.
func pin(old, now *manifest) {
	if simulate.IsNamed(old.address) {
		now.place = old.place
	} else {
		old.place = now.place
	}
}

// asNew returns the manifest as it would be placed if it were created now.
func (m *manifest) asNew() *manifest {
	fresh := manifest{Object: m.Object, crd: m.crd, scope: m.scope, application: m.application, parent: m.parent, place: m.place}
	if m.parent != nil && m.parent.mayBeRecreated() {
		fresh.parent = m.parent.asNew()
	}
	fresh.locate()
	return &fresh
}

// misses returns the field by which a pool addresses another cluster than the one it names, or "".
func (m *manifest) misses() string {
	if m.parent == nil {
		return ""
	}
	if gke.Known(m.home.Location) && m.address.Location != m.home.Location {
		return "spec.location"
	}
	projectIsSure := gke.Known(m.home.Project) && !m.parent.projectAssumed
	if projectIsSure && m.address.Project != m.home.Project {
		return annotationField(projectID)
	}
	return ""
}

// modelAddress is where the model of GKE holds the resource.
func (m *manifest) modelAddress() gke.Address {
	if m.misses() != "" {
		return m.address
	}
	return m.home.OfPool(m.address.Pool)
}
