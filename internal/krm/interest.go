package krm

import (
	"path"
	"slices"
	"strings"
)

// Interest declares kinds of object that a controller, a sync tool or a rule reads. The code that reads files
// knows no other kind, and drops the objects that no interest covers.
type Interest struct {
	// APIVersion and Kind are patterns, as path.Match takes them. An empty APIVersion matches any. An interest
	// with no Kind keeps no object, and only marks files.
	APIVersion, Kind string
	// Names, if there are any, limit it to the objects that have one of them.
	Names []string
	// Role is what its objects are to a plan.
	Role Mentions
	// Marker finds the bytes without which a file cannot hold such an object.
	Marker Marker
	// ClusterScoped means that its objects have no namespace.
	ClusterScoped bool
	// Checked means that its controller judges such an object, even in a unit that has no cluster or pool.
	Checked bool
	// Served is what a Kubernetes cluster with this controller adds to Helm's Capabilities.APIVersions.
	Served []string

	// KnownAs, if not nil, returns other names by which a Ref with no namespace finds an object.
	KnownAs func(*Object) []string
	// Needs returns the objects that one depends on. It may be nil, but for the role GKE.
	Needs func(*Object) []Ref

	// The rest is for the role GKE.

	// Outline returns, as a JSON tree, all of an object that other units can notice.
	Outline func(*Object) any
	// ClusterNames returns the names by which an object knows its GKE cluster.
	ClusterNames func(*Object) []string
	// TakesCapitals reports whether a real value of a field can be in capitals. In any other field, a word in
	// capitals under a setter comment is a placeholder.
	TakesCapitals func(field string) bool
}

// Ref names an object that another depends on.
type Ref struct {
	Namespace, Name string
	// In is the interest that covers it.
	In *Interest
}

func (i *Interest) coversVersion(apiVersion string) bool {
	matches, _ := path.Match(i.APIVersion, apiVersion) // the patterns are constants
	return matches || i.APIVersion == ""
}

func (i *Interest) covers(apiVersion, kind, name string) bool {
	if i.Names != nil && !slices.Contains(i.Names, name) {
		return false
	}
	matches, _ := path.Match(i.Kind, kind)
	return matches && kind != "" && i.coversVersion(apiVersion)
}

// Interests is all that one run reads.
type Interests struct {
	all              []*Interest
	keepsLocalConfig bool
	// asked holds the bits of the marks whose files are read for workloads.
	asked Mentions
}

// NewInterests joins declarations. Where several cover an object, the first counts.
func NewInterests(declared ...[]*Interest) *Interests {
	return &Interests{all: slices.Concat(declared...)}
}

// With returns the interests with more after them.
func (s *Interests) With(more ...*Interest) *Interests { return NewInterests(s.all, more) }

// Asking returns the interests with more kinds, which are looked for in the files that have one of some marks.
func (s *Interests) Asking(kinds []*Interest, marks ...*Interest) *Interests {
	wider := s.With(kinds...)
	for _, mark := range marks {
		wider.asked |= s.Mention(mark)
	}
	return wider
}

// IsAsking reports whether Asking made the interests.
func (s *Interests) IsAsking() bool { return s.asked != 0 }

// KeepingLocalConfig returns the interests as they are under a tool that knows no LocalConfig, such as Helm.
func (s *Interests) KeepingLocalConfig() *Interests {
	return &Interests{all: s.all, keepsLocalConfig: true, asked: s.asked}
}

func (s *Interests) covering(apiVersion, kind, name string) *Interest {
	for _, interest := range s.all {
		if interest.covers(apiVersion, kind, name) {
			return interest
		}
	}
	return nil
}

// Role returns what objects of a type are to a plan. It is 0 for those that are not kept.
func (s *Interests) Role(apiVersion, kind string) Mentions { return s.RoleOf(apiVersion, kind, "") }

// RoleOf is Role for one object, which may be kept for its name.
func (s *Interests) RoleOf(apiVersion, kind, name string) Mentions {
	if interest := s.covering(apiVersion, kind, name); interest != nil {
		return interest.Role
	}
	return 0
}

// checksVersion reports whether a controller judges every object of an API version.
func (s *Interests) checksVersion(apiVersion string) bool {
	return slices.ContainsFunc(s.all, func(i *Interest) bool { return i.Checked && i.APIVersion != "" && i.coversVersion(apiVersion) })
}

// Served returns what the interests add to Helm's Capabilities.APIVersions.
func (s *Interests) Served() []string {
	var served []string
	for _, interest := range s.all {
		served = append(served, interest.Served...)
	}
	return served
}

// Interest returns the declaration for which the object is kept.
func (o *Object) Interest() *Interest { return o.interest }

// IsGKE reports whether the object is a cluster or a node pool.
func (o *Object) IsGKE() bool { return o.interest.Role == GKE }

// Matters reports whether the object is planned, or can be referred to by one that is.
func (o *Object) Matters() bool { return o.interest.Role.Any(GKE | Context) }

// IsNamespaced reports whether the object lives in a namespace.
func (o *Object) IsNamespaced() bool { return !o.interest.ClusterScoped }

// Is reports whether the object is of a kind of an API group, in any version. The core group is "".
func (o *Object) Is(group, kind string) bool { return o.Kind == kind && groupOf(o.APIVersion) == group }

func groupOf(apiVersion string) string {
	return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
}
