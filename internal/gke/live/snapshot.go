package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// The snapshot's kind, under config.APIVersion, and its usual file.
const (
	SnapshotKind = "LiveSnapshot"
	SnapshotFile = "gkeplan-live.yaml"
)

// Snapshot is what GKE answered at one moment. It is a stored format.
type Snapshot struct {
	TakenAt time.Time `json:"takenAt"`
	// Clusters are by resource name, and hold every cluster that was asked for.
	Clusters map[string]Reading `json:"clusters"`
	// ServerConfigs are by projects/P/locations/L.
	ServerConfigs map[string]jsontree.Object `json:"serverConfigs,omitempty"`
}

// Reading is the answer about one cluster. It has one of Cluster, NotFound and Unread.
type Reading struct {
	Cluster  jsontree.Object `json:"cluster,omitempty"`
	NotFound bool            `json:"notFound,omitempty"`
	// Unread is the cause of a failure.
	Unread string `json:"unread,omitempty"`
	// Sizes are the target sizes of its instance groups, by relative link.
	Sizes map[string]float64 `json:"sizes,omitempty"`
	// Operations are the unfinished ones.
	Operations []jsontree.Object `json:"operations,omitempty"`
}

// State is the snapshot as planning reads it.
func (s *Snapshot) State() *gke.Live {
	state := &gke.Live{Clusters: map[gke.Address]*gke.Cluster{}, Absent: map[gke.Address]bool{}, Unread: map[gke.Address]string{},
		Operations: map[gke.Address][]jsontree.Object{}, ServerConfigs: s.ServerConfigs}
	for name, reading := range s.Clusters {
		address, _ := gke.ParseAddress(name)
		switch {
		case reading.Cluster != nil:
			state.Clusters[address] = gke.Returned(address, jsontree.Clone(reading.Cluster), reading.Sizes)
			state.Operations[address] = reading.Operations
		case reading.NotFound:
			state.Absent[address] = true
		default:
			state.Unread[address] = reading.Unread
		}
	}
	return state
}

// ConcealLike marks as sensitive what GKE holds of a cluster or a pool wherever its declaration is. The
// declaration is in the API's shape.
func (s *Snapshot) ConcealLike(address gke.Address, declared jsontree.Object) {
	held := s.Clusters[address.OfCluster().String()].Cluster
	if address.Pool != "" {
		pools := jsontree.List(held, "nodePools")
		i := slices.IndexFunc(pools, func(pool any) bool { return jsontree.String(pool, "name") == address.Pool })
		if i < 0 {
			return
		}
		held = jsontree.Child(pools[i], "")
	}
	for key, value := range held {
		held[key] = jsontree.ConcealLike(value, declared[key])
	}
}

// WithoutSecrets returns the snapshot as it may be stored.
func (s *Snapshot) WithoutSecrets() *Snapshot {
	stored := *s
	stored.Clusters = maps.Clone(s.Clusters)
	for name, reading := range s.Clusters {
		reading.Cluster = secret.Replace("", reading.Cluster, fingerprint).(jsontree.Object)
		auth := jsontree.Child(reading.Cluster, "masterAuth")
		if auth != nil {
			issued := !jsontree.IsZero(auth["clientCertificate"])
			maps.DeleteFunc(auth, func(key string, _ any) bool { return key != "clientCertificateConfig" })
			// Controllers tell by the certificate itself whether one was asked for.
			if issued {
				auth["clientCertificate"] = jsontree.SecretText
			}
		}
		stored.Clusters[name] = reading
	}
	return &stored
}

func fingerprint(value any) any { return jsontree.Fingerprint(value) }

// FromSnapshot reads a stored snapshot.
func FromSnapshot(object jsontree.Object) (*gke.Live, error) {
	version := jsontree.String(object, "apiVersion")
	if version != config.APIVersion {
		return nil, fmt.Errorf("the live snapshot is %.60s, and this release reads %s", version, config.APIVersion)
	}
	damaged := errors.New("the live snapshot is damaged: run gkeplan snapshot --live again")
	var snapshot Snapshot
	text, err := json.Marshal(object)
	decoded := err == nil && json.Unmarshal(text, &snapshot) == nil
	if !decoded || snapshot.TakenAt.IsZero() || snapshot.Clusters == nil {
		return nil, damaged
	}
	for name, reading := range snapshot.Clusters {
		_, named := gke.ParseAddress(name)
		hasAnswer := reading.Cluster != nil || reading.NotFound || reading.Unread != ""
		if !named || !hasAnswer {
			return nil, damaged
		}
		jsontree.ReadFingerprints(reading.Cluster)
	}
	state := snapshot.State()
	state.TakenAt = snapshot.TakenAt
	return state, nil
}
