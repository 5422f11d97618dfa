package binding

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/workloads"
)

const argoSecretLabel = "argocd.argoproj.io/secret-type"

// Mark finds the files that may say where objects are applied, and Kinds are the objects that do.
var (
	Mark  = &krm.Interest{Marker: krm.Words(workloads.ClusterSelector, argoSecretLabel, "deploy.cloud.google.com/v", "GKEHub")}
	Kinds = []*krm.Interest{
		{APIVersion: "deploy.cloud.google.com/*", Kind: "*", Role: krm.Workloads},
		{APIVersion: "gkehub.cnrm.cloud.google.com/*", Kind: "*", Role: krm.Workloads},
	}
)

// directions are what a revision's objects say of where others go.
type directions struct {
	// servers holds the name of each cluster that Argo CD knows, by its address.
	servers map[string]string
	routes  []route
}

// route takes a folder, a file or a glob to a cluster.
type route struct{ path, cluster, evidence string }

type directionsKey struct{}

func directionsIn(r Revision) directions {
	return unit.Memo(r.Revision, directionsKey{}, func() directions {
		directing := slices.DeleteFunc(slices.Clone(r.Sources), func(s *Source) bool { return !s.Directs })
		objects := slices.Concat(parallel.Map(directing, func(s *Source) []*krm.Object { return s.Read().Objects })...)
		d := directions{servers: map[string]string{}}
		for _, o := range objects {
			switch {
			case o.Kind == "Secret" && o.Label(argoSecretLabel) == "cluster":
				d.servers[secretText(o, "server")] = secretText(o, "name")
			case o.Kind == "DeliveryPipeline":
				d.routes = append(d.routes, deliveryRoutes(r.Revision, o, objects)...)
			case o.Kind == "GKEHubFeatureMembership":
				d.routes = append(d.routes, fleetRoutes(r.Revision, o, objects)...)
			}
		}
		return d
	})
}

func secretText(secret *krm.Object, key string) string {
	decoded, _ := base64.StdEncoding.DecodeString(jsontree.String(secret.Value, "data."+key)) // what is not base64 names nothing
	return cmp.Or(jsontree.String(secret.Value, "stringData."+key), string(decoded))
}

// namesOf returns what a source's own destination may be called.
func (d directions) namesOf(s *Source) []string {
	server := s.Destination.Server
	switch {
	case server != "" && d.servers[server] != "":
		return []string{d.servers[server]}
	case strings.Contains(server, "/gkeMemberships/"):
		return []string{path.Base(server)}
	}
	return s.Destination.Names
}

func (d directions) routesTo(s *Source) []route {
	var found []route
	for _, r := range d.routes {
		if matches, _ := path.Match(r.path, s.Path); matches || source.Within(s.Path, r.path) {
			found = append(found, r)
		}
	}
	return found
}

// nearest returns the object of a kind and name that lies nearest to another, or nil.
func nearest(objects []*krm.Object, kind, name string, to *krm.Object) *krm.Object {
	found := slices.DeleteFunc(slices.Clone(objects), func(o *krm.Object) bool { return o.Kind != kind || o.Name != name })
	if len(found) == 0 {
		return nil
	}
	shared := func(o *krm.Object) int { return len(source.CommonDir(o.File(), to.File())) }
	return slices.MaxFunc(found, func(a, b *krm.Object) int { return cmp.Compare(shared(a), shared(b)) })
}

// fleetRoutes follows the Config Sync of a fleet's membership, if this repository has its folder.
func fleetRoutes(r *unit.Revision, feature *krm.Object, objects []*krm.Object) []route {
	git := jsontree.Get(feature.Value, "spec.configmanagement.configSync.git")
	dir := path.Clean(strings.TrimPrefix(jsontree.String(git, "policyDir"), "/"))
	if dir == "." || !r.IsDir(dir) {
		return nil
	}
	reference := func(ref any) string { return cmp.Or(jsontree.String(ref, "external"), jsontree.String(ref, "name")) }
	cluster := reference(jsontree.Get(feature.Value, "spec.membershipRef"))
	if membership := nearest(objects, "GKEHubMembership", cluster, feature); membership != nil {
		cluster = reference(jsontree.Get(membership.Value, "spec.endpoint.gkeCluster.resourceRef"))
	}
	return []route{{dir, cluster, "the GKEHubFeatureMembership " + feature.Name + " syncs its folder"}}
}

// deliveryRoutes follows each stage of a Cloud Deploy pipeline through its Skaffold profiles.
func deliveryRoutes(r *unit.Revision, pipeline *krm.Object, objects []*krm.Object) []route {
	dir, skaffold := skaffoldOver(r, path.Dir(pipeline.File()))
	var routes []route
	for _, stage := range jsontree.List(pipeline.Value, "serialPipeline.stages") {
		target := nearest(objects, "Target", jsontree.String(stage, "targetId"), pipeline)
		if target == nil || jsontree.String(target.Value, "gke.cluster") == "" {
			continue
		}
		for _, manifests := range manifestsOf(skaffold, jsontree.Strings(stage, "profiles")) {
			routes = append(routes, route{path.Join(dir, manifests), jsontree.String(target.Value, "gke.cluster"), "Cloud Deploy takes it to the Target " + target.Name})
		}
	}
	return routes
}

// skaffoldOver returns the first document of the nearest skaffold.yaml in a folder or above it.
func skaffoldOver(r *unit.Revision, dir string) (string, any) {
	for ; dir != "." && !r.IsFile(path.Join(dir, "skaffold.yaml")); dir = path.Dir(dir) {
	}
	documents, _ := yamldoc.Trees(r.File(path.Join(dir, "skaffold.yaml")).Text()) // one that does not parse binds nothing
	if len(documents) == 0 {
		return dir, nil
	}
	return dir, documents[0].Value
}

// manifestsOf returns the paths that Skaffold applies. A profile's replace the file's own.
func manifestsOf(skaffold any, profiles []string) []string {
	pathsIn := func(config any) []string {
		var paths []string
		for _, field := range []string{"manifests.kustomize.paths", "manifests.rawYaml", "deploy.kustomize.paths", "deploy.kubectl.manifests"} {
			paths = append(paths, jsontree.Strings(config, field)...)
		}
		return paths
	}
	paths := pathsIn(skaffold)
	for _, profile := range jsontree.List(skaffold, "profiles") {
		if own := pathsIn(profile); len(own) > 0 && slices.Contains(profiles, jsontree.String(profile, "name")) {
			paths = own
		}
	}
	return paths
}
