package workloads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const accountAnnotation = "iam.gke.io/gcp-service-account"

// lostIdentities finds the workloads whose ServiceAccount names a Google account that their nodes stop giving them.
// A role that is granted to the ServiceAccount itself leaves no mark in the manifests.
func (c *Change) lostIdentities() []Harm {
	var harms []Harm
	for _, w := range c.after.running {
		account := c.after.find("ServiceAccount", w.Namespace, w.serviceAccount())
		if w.pod == nil || account == nil || account.Annotation(accountAnnotation) == "" {
			continue
		}
		volumes := c.after.volumesOf(w)
		before, after := c.before.fitting(w, volumes), c.after.fitting(w, volumes)
		hadIdentity := slices.DeleteFunc(slices.Clone(before), c.before.withholdsIdentity)
		lost := slices.DeleteFunc(slices.Clone(after), func(n *node) bool {
			wasSoBefore := slices.Contains(poolsOf(before), n.pool) && !slices.Contains(poolsOf(hadIdentity), n.pool)
			return !c.after.withholdsIdentity(n) || wasSoBefore
		})
		if len(hadIdentity) == 0 || len(lost) == 0 {
			continue
		}
		harms = append(harms, Harm{
			Rule: ruleid.WorkloadLosesIdentity, Object: w.Object, Position: w.Locate(w.field("serviceAccountName")),
			Pools: poolsOf(lost), IsPossible: len(lost) < len(after),
			Message: fmt.Sprintf("on the pool %s, %s calls Google's APIs as the node, and not as the account that %s names",
				strings.Join(poolsOf(lost), " or "), nameOf(w.Object), nameOf(account)),
		})
	}
	return harms
}

// withholdsIdentity reports whether Pods on a node surely do not get an identity of their own.
func (s *side) withholdsIdentity(n *node) bool {
	config := s.cluster.Object["workloadIdentityConfig"]
	lacksWorkloadPool := s.cluster.Object != nil && !jsontree.HasUnknown(config) && jsontree.String(config, "workloadPool") == ""
	return lacksWorkloadPool || n.lacks[metadataServerLabel]
}
