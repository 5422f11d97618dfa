package rules

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// An update leaves a pool with values that its declaration does not give: its disk, its Local SSDs, its limits. These
// run a check on what is written, and then on the pool as it will be. A finding that both give is reported once.

// onNodesAsTheyWillBe is onNodes, and looks again where the machine type changes in place.
func onNodesAsTheyWillBe(checkNodes func(*rulekit.Pass, block)) func(*rulekit.Pass) {
	asWritten := onNodes(checkNodes)
	return func(p *rulekit.Pass) {
		asWritten(p)
		key := "nodeConfig"
		if p.Address.Kind() == gke.PoolKind {
			key = "config"
		}
		if isUpdated(p, key+".machineType") {
			checkNodes(p, block{jsontree.Child(p.After, key), key})
		}
	}
}

// onPoolsAsTheyWillBe is onPools, but takes a pool as it will be where the update changes the part that the check reads.
func onPoolsAsTheyWillBe(part string, checkPool func(*rulekit.Pass, block)) func(*rulekit.Pass) {
	asWritten := onPools(checkPool)
	return func(p *rulekit.Pass) {
		if p.Address.Kind() == gke.PoolKind && isUpdated(p, part) {
			checkPool(p, block{object: p.After})
		} else {
			asWritten(p)
		}
	}
}

// isUpdated reports whether the resource's own calls change a value in place.
func isUpdated(p *rulekit.Pass, apiPath string) bool {
	if p.IsNew() || len(p.Calls) == 0 || p.After == nil {
		return false
	}
	return isEdited(p, apiPath) && !jsontree.Equal(jsontree.Get(p.Before, apiPath), jsontree.Get(p.After, apiPath))
}
