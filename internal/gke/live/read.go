package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"cloud.google.com/go/container/apiv1/containerpb"
	"golang.org/x/sync/errgroup"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// TokenVariable is the environment variable that holds an access token, as for Terraform.
const TokenVariable = "GOOGLE_OAUTH_ACCESS_TOKEN"

// DefaultTimeout bounds a whole read.
const DefaultTimeout = time.Minute

const concurrentClusters = 64

// Options say how to read GKE.
type Options struct {
	// Endpoint replaces Google's, and Token the application default credentials.
	Endpoint, Token string
	// Timeout bounds the whole read. Zero means DefaultTimeout.
	Timeout time.Duration
	// Fallback records a cluster that cannot be read, instead of failing.
	Fallback bool
	// Progress, if not nil, is a terminal.
	Progress io.Writer
}

// Target is a cluster to read.
type Target struct {
	gke.Address
	// Beta asks for API v1beta1, which Config Connector reads.
	Beta bool
}

type reader struct {
	Options
	*client
	// shared holds, by name, the calls whose answers serve several clusters.
	shared sync.Map

	mutex    sync.Mutex
	snapshot *Snapshot
}

// Read asks GKE about each target. The caller sets TakenAt.
func Read(ctx context.Context, targets []Target, options Options) (*Snapshot, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	r := &reader{Options: options, snapshot: &Snapshot{Clusters: map[string]Reading{}, ServerConfigs: map[string]jsontree.Object{}}}
	if len(targets) == 0 {
		return r.snapshot, nil
	}
	limited, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	var noClient error
	r.client, noClient = newClient(limited, options)
	mayFallBack := options.Fallback && options.Endpoint == ""
	if noClient != nil && !mayFallBack {
		return nil, fmt.Errorf("cannot read GKE: %w", noClient)
	}
	var workers errgroup.Group
	workers.SetLimit(concurrentClusters)
	for _, target := range targets {
		workers.Go(func() error {
			reading, err := Reading{}, noClient
			if err == nil {
				reading, err = r.read(limited, target)
			}
			if err != nil {
				reading = Reading{Unread: err.Error()}
			}
			r.record(target, reading, len(targets))
			return nil
		})
	}
	_ = workers.Wait() // failures are in the readings
	r.progress("")
	if ctx.Err() != nil || options.Fallback {
		return r.snapshot, ctx.Err()
	}
	return r.snapshot, r.snapshot.failure()
}

func (r *reader) record(target Target, reading Reading, total int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.snapshot.Clusters[target.String()] = reading
	r.progress(fmt.Sprintf("Reading GKE: %d of %d clusters", len(r.snapshot.Clusters), total))
}

// progress replaces the terminal's current line.
func (r *reader) progress(line string) {
	if r.Progress != nil {
		fmt.Fprint(r.Progress, "\r\x1b[K", line)
	}
}

// Unread returns, in order, the names of the clusters that could not be read.
func (s *Snapshot) Unread() []string {
	names := slices.Sorted(maps.Keys(s.Clusters))
	return slices.DeleteFunc(names, func(name string) bool { return s.Clusters[name].Unread == "" })
}

// failure names the first cluster that could not be read, and counts the others.
func (s *Snapshot) failure() error {
	unread := s.Unread()
	if len(unread) == 0 {
		return nil
	}
	others := ""
	if len(unread) > 1 {
		others = fmt.Sprintf(" and %d more", len(unread)-1)
	}
	return fmt.Errorf("cannot read %s%s: %s (--live-fallback plans such a cluster against the base)", unread[0], others, s.Clusters[unread[0]].Unread)
}

// plainName matches what may stand in a URL's path as one part. Manifests are not trusted.
var plainName = lazyregexp.New(`^\w[\w.:-]*$`)

func (r *reader) read(ctx context.Context, target Target) (reading Reading, err error) {
	for _, part := range [][2]string{{"project", target.Project}, {"location", target.Location}, {"name", target.Cluster}} {
		if !gke.Known(part[1]) {
			return reading, fmt.Errorf("its %s is not known; state it in the manifest or the config", part[0])
		} else if !plainName().MatchString(part[1]) {
			return reading, fmt.Errorf("its %s is not a valid name", part[0])
		}
	}
	if reading.Cluster, err = r.cluster(ctx, target); err != nil {
		return reading, err
	}
	err = r.serverConfig(ctx, target.Parent())
	if err != nil || reading.Cluster == nil {
		return Reading{NotFound: true}, err
	}
	if reading.Operations, err = r.operations(ctx, target.Address); err != nil {
		return reading, err
	}
	reading.Sizes, err = r.sizes(ctx, reading.Cluster)
	return reading, err
}

func (r *reader) cluster(ctx context.Context, target Target) (jsontree.Object, error) {
	cluster, err := r.attempt(ctx, "container.clusters.get", func(ctx context.Context) (jsontree.Object, error) {
		if target.Beta {
			return r.getJSON(ctx, r.gke+"/v1beta1/"+target.String())
		}
		return asTree(r.v1.GetCluster(ctx, &containerpb.GetClusterRequest{Name: target.String()}))
	})
	if cluster != nil && cluster["name"] != target.Cluster {
		return nil, errors.New("the answer is not that cluster")
	}
	return cluster, err
}

// once makes a call for the first cluster that needs it, and lets the others wait for the answer.
func (r *reader) once(ctx context.Context, name, permission string, call func(context.Context) (jsontree.Object, error)) (jsontree.Object, error) {
	answer, _ := r.shared.LoadOrStore(name, sync.OnceValues(func() (jsontree.Object, error) { return r.attempt(ctx, permission, call) }))
	return answer.(func() (jsontree.Object, error))()
}

func (r *reader) serverConfig(ctx context.Context, parent string) error {
	answer, err := r.once(ctx, parent+"/serverConfig", "container.clusters.list", func(ctx context.Context) (jsontree.Object, error) {
		return asTree(r.v1.GetServerConfig(ctx, &containerpb.GetServerConfigRequest{Name: parent}))
	})
	if answer != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.snapshot.ServerConfigs[parent] = answer
	}
	return err
}

func (r *reader) operations(ctx context.Context, cluster gke.Address) (unfinished []jsontree.Object, err error) {
	answer, err := r.once(ctx, cluster.Parent()+"/operations", "container.operations.list", func(ctx context.Context) (jsontree.Object, error) {
		return asTree(r.v1.ListOperations(ctx, &containerpb.ListOperationsRequest{Parent: cluster.Parent()}))
	})
	for _, item := range jsontree.List(answer, "operations") {
		// The link has the project's number, not its ID.
		target, _ := gke.ParseAddress(jsontree.String(item, "targetLink"))
		operation := jsontree.Child(item, "")
		if target.Cluster == cluster.Cluster && operation["status"] != "DONE" {
			unfinished = append(unfinished, jsontree.Object{"name": operation["name"], "operationType": operation["operationType"],
				"targetLink": operation["targetLink"], "startTime": operation["startTime"]})
		}
	}
	return unfinished, err
}

// sizes lists the groups of each zone, since a request for each group would exhaust a project's quota.
func (r *reader) sizes(ctx context.Context, cluster jsontree.Object) (map[string]float64, error) {
	if jsontree.Bool(cluster, "autopilot.enabled") {
		return nil, nil // its groups are hidden
	}
	wanted, zones := map[string]bool{}, map[string]bool{}
	for _, pool := range jsontree.List(cluster, "nodePools") {
		for _, link := range jsontree.Strings(pool, "instanceGroupUrls") {
			link = gke.RelativeLink(link)
			if strings.HasSuffix(path.Dir(link), "/instanceGroupManagers") {
				wanted[link], zones[path.Dir(link)] = true, true
			}
		}
	}
	sizes := map[string]float64{}
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		query := url.Values{"fields": {"items(selfLink,targetSize),nextPageToken"}}
		for more := true; more; {
			address := r.compute + "/compute/v1/" + (&url.URL{Path: zone}).EscapedPath() + "?" + query.Encode()
			page, err := r.once(ctx, address, "compute.instanceGroupManagers.list", func(ctx context.Context) (jsontree.Object, error) {
				return r.getJSON(ctx, address)
			})
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			for _, group := range jsontree.List(page, "items") {
				link := gke.RelativeLink(jsontree.String(group, "selfLink"))
				if wanted[link] {
					sizes[link] = float64(jsontree.Int(group, "targetSize"))
				}
			}
			query.Set("pageToken", jsontree.String(page, "nextPageToken"))
			more = query.Get("pageToken") != ""
		}
	}
	return sizes, nil
}
