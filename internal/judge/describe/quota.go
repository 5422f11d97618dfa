package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// account is one quota: a machine series or an accelerator, in a region of a project.
type account struct{ project, region, family string }

func (a account) compare(other account) int {
	return cmp.Or(cmp.Compare(a.project, other.project), cmp.Compare(a.region, other.region), cmp.Compare(a.family, other.family))
}

func (a account) unit() string {
	if strings.Contains(a.family, "-") {
		return "GPUs"
	}
	return "vCPUs"
}

// claim is what one pool takes of one account.
type claim struct {
	usage
	// finding is where to report that the pool passes a quota.
	finding plan.Finding
}

// quotaLedger gathers the claims of all groups, which are described in no order.
type quotaLedger struct {
	// stated are the head's quotas, and statedAtBase the base's.
	stated, statedAtBase []config.Quota

	mutex sync.Mutex
	// claims are by pool, since live state shows a pool to each unit that has a part of its cluster.
	claims map[account]map[string]claim
	// unsized holds the accounts, of no family, in which a pool's size or type is not known.
	unsized map[account]bool
}

func newQuotaLedger(cfg *config.Config) (*quotaLedger, error) {
	ledger := &quotaLedger{stated: cfg.Quotas, statedAtBase: cfg.AtBase().Quotas, claims: map[account]map[string]claim{}, unsized: map[account]bool{}}
	for i, quota := range ledger.stated {
		family := strings.ToLower(quota.Family)
		machineType, isSeries := machine.Parse(family)
		_, isGPU := machine.FindGPU(family)
		isSeries = isSeries && machineType.Series.Name == family
		if !isSeries && !isGPU {
			return nil, cfg.Errorf(fmt.Sprintf("quotas[%d].family", i),
				"the family %.60q is neither a machine series, such as n2, nor an accelerator, such as nvidia-l4", quota.Family)
		}
	}
	return ledger, nil
}

func (l *quotaLedger) record(group *rulekit.Group) {
	for _, r := range group.Resources {
		for _, pair := range r.Pools() {
			name := r.Address.OfPool(pair.Name).String()
			if !r.Address.Complete() {
				name += " " + r.Unit + " " + r.ID
			}
			l.noteUnsized(pair.After, r.Address)
			for account, used := range usageOf(r, pair) {
				l.add(account, name, claim{used, l.findingFor(r, used)})
			}
		}
	}
}

func (l *quotaLedger) noteUnsized(pool *gke.Pool, owner gke.Address) {
	if pool == nil || isGKEs(pool) {
		return
	}
	if n := nodesOf(pool, owner.Location); n.size == nil || n.region == "" || n.shape.VCPUs == 0 {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.unsized[account{project: owner.Project, region: n.region}] = true
	}
}

func (l *quotaLedger) findingFor(r *rulekit.Resource, used usage) plan.Finding {
	if !l.hasLimits() || used.peak <= used.before {
		return plan.Finding{}
	}
	return plan.Finding{Rule: ruleid.QuotaExceeded, Resource: r.ID, Unit: r.Unit, Position: r.Source.Locate("")}
}

func (l *quotaLedger) add(to account, pool string, next claim) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.claims[to] == nil {
		l.claims[to] = map[string]claim{}
	}
	known, found := l.claims[to][pool]
	if !found || next.outranks(known) {
		l.claims[to][pool] = next
	}
}

// outranks chooses between two views of one pool, whichever comes first.
func (c claim) outranks(other claim) bool {
	if c.changes() != other.changes() {
		return c.changes()
	}
	return cmp.Or(cmp.Compare(c.peak, other.peak), cmp.Compare(c.after, other.after), cmp.Compare(c.before, other.before),
		cmp.Compare(other.finding.Unit+other.finding.Resource, c.finding.Unit+c.finding.Resource)) > 0
}

// settle lists the accounts of which the change needs more, and reports those that it takes past their limit.
func (l *quotaLedger) settle() (quotas []plan.Quota, findings []plan.Finding) {
	for _, account := range slices.SortedFunc(maps.Keys(l.claims), account.compare) {
		quota, largest := l.total(account)
		if quota.Peak <= quota.Before {
			continue
		}
		quotas = append(quotas, quota)
		if quota.Exceeded() {
			findings = append(findings, exceeding(quota, largest.finding))
		}
	}
	return quotas, findings
}

// total also returns the claim that grows most.
func (l *quotaLedger) total(of account) (quota plan.Quota, largest claim) {
	quota = plan.Quota{Project: of.project, Region: of.region, Family: of.family, Unit: of.unit(), Limit: l.limit(of)}
	if l.unsized[account{project: of.project, region: of.region}] || l.unsized[account{project: of.project}] {
		quota.Uncounted = append(quota.Uncounted, "pools whose size, type or location is not known")
	}
	for _, pool := range slices.Sorted(maps.Keys(l.claims[of])) {
		claim := l.claims[of][pool]
		if claim.changes() {
			quota.Before += claim.before
			quota.After += claim.after
			quota.Peak += claim.peak
		} else {
			quota.Others += claim.peak
		}
		if claim.peak-claim.before > largest.peak-largest.before {
			largest = claim
		}
	}
	return quota, largest
}

func (l *quotaLedger) hasLimits() bool { return len(l.stated)+len(l.statedAtBase) > 0 }

// limit is the lower of the two revisions'.
func (l *quotaLedger) limit(of account) *float64 {
	now, before := limitAmong(l.stated, of), limitAmong(l.statedAtBase, of)
	if now == nil || before != nil && *before < *now {
		return before
	}
	return now
}

// limitAmong prefers a quota that names the project.
func limitAmong(stated []config.Quota, of account) *float64 {
	for _, project := range []string{of.project, ""} {
		for _, quota := range stated {
			if (account{quota.Project, quota.Region, strings.ToLower(quota.Family)}) == (account{project, of.region, of.family}) {
				return &quota.Limit
			}
		}
	}
	return nil
}

func exceeding(quota plan.Quota, finding plan.Finding) plan.Finding {
	place := quota.Region
	if gke.Known(quota.Project) {
		place += " of " + quota.Project
	}
	when := ""
	if quota.After+quota.Others <= *quota.Limit {
		when = " while the change rolls out"
	}
	finding.Message = fmt.Sprintf("the pools in %s need up to %s %s %s%s, and the quota is %s",
		place, plan.Number(quota.Peak+quota.Others), quota.FamilyName(), quota.Unit, when, plan.Number(*quota.Limit))
	return finding
}
