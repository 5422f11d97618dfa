package roots

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// pairUp finds each deployment at the other revision, and drops those that cannot hold GKE resources.
func (r *renderer) pairUp(base, head []*deployment) []*pair {
	type place struct{ dir, variant string }
	before := map[place]*deployment{}
	for _, d := range base {
		before[place{d.dir, d.variant}] = d
	}
	var kept, added, gone []*pair
	for _, d := range head {
		p := &pair{base: before[place{d.dir, d.variant}], head: d}
		delete(before, place{d.dir, d.variant})
		if p.base != nil {
			kept = append(kept, p)
		} else {
			added = append(added, p)
		}
	}
	for _, d := range base {
		if before[place{d.dir, d.variant}] != nil {
			gone = append(gone, &pair{base: d})
		}
	}
	gone = joinMoved(gone, added)
	all := slices.DeleteFunc(slices.Concat(kept, added, gone), func(p *pair) bool { return !p.mayHoldGKE() })
	expanded := parallel.Map(all, (*pair).byWorkspace)
	return r.named(slices.Concat(expanded...))
}

func (p *pair) mayHoldGKE() bool {
	return p.base != nil && p.base.reach.mayHoldGKE || p.head != nil && p.head.reach.mayHoldGKE
}

// named gives each pair a name of its own.
func (r *renderer) named(pairs []*pair) []*pair {
	taken := map[string]int{}
	for i, p := range pairs {
		name, workspace, hasWorkspace := strings.Cut(cmp.Or(p.head, p.base).name, "@")
		name = r.Label(name)
		if hasWorkspace {
			name = inWorkspace(name, workspace)
		}
		taken[name]++
		if taken[name] > 1 {
			name += "#" + strconv.Itoa(taken[name])
		}
		pairs[i] = newPair(name, p.base, p.head)
	}
	return pairs
}

// joinMoved gives a new deployment the base of one that is gone, where both make the same things in GKE. So a
// renamed variable file or folder is no deletion, nor is a move to Terragrunt. It returns those that stay gone.
func joinMoved(gone, added []*pair) []*pair {
	gone = slices.DeleteFunc(gone, func(p *pair) bool { return !p.mayHoldGKE() })
	added = slices.DeleteFunc(slices.Clone(added), func(p *pair) bool { return !p.mayHoldGKE() })
	if len(gone) == 0 || len(added) == 0 {
		return gone
	}
	made := parallel.Map(added, func(p *pair) []string { return p.head.identities() })
	joined := map[*deployment]bool{}
	for _, old := range gone {
		identities := old.base.identities()
		best, most := -1, 0
		for i, p := range added {
			shared := countShared(identities, made[i])
			if p.base == nil && shared > most {
				best, most = i, shared
			}
		}
		if best >= 0 {
			added[best].base, joined[old.base] = old.base, true
		}
	}
	for _, old := range gone {
		if !joined[old.base] {
			joined[old.base] = joinInPlace(old.base, added)
		}
	}
	return slices.DeleteFunc(gone, func(p *pair) bool { return joined[p.base] })
}

// joinInPlace pairs a plain run with the one deployment that spells out its values, and the other way round.
// A run in an unknown workspace is the base of each whose workspace is now stated.
func joinInPlace(old *deployment, added []*pair) (joined bool) {
	heirs := slices.DeleteFunc(slices.Clone(added), func(p *pair) bool {
		areBothVariants := old.variant != "" && p.head.variant != ""
		return p.base != nil || p.head.dir != old.dir || areBothVariants
	})
	for _, p := range heirs {
		statesWorkspace := old.needsWorkspace() && p.head.root.Workspace != ""
		if statesWorkspace {
			p.base, joined = old.in([]string{p.head.root.Workspace}, false), true
		} else if len(heirs) == 1 {
			p.base, joined = old, true
		}
	}
	return joined
}

func countShared(a, b []string) int {
	count := 0
	for _, identity := range a {
		_, found := slices.BinarySearch(b, identity)
		if found {
			count++
		}
	}
	return count
}

// made evaluates the deployment by itself, once.
func (d *deployment) made() *tfconfig.Config {
	return unit.Memo(d.Revision, d, func() *tfconfig.Config { return d.evaluate(d.newSession(), d.dir, nil).Module })
}

// identities lists, in order, what the deployment makes in GKE.
func (d *deployment) identities() []string {
	made := d.made()
	var identities []string
	for _, r := range made.Resources {
		stated := func(name string) any { return firstNonNil(r.Attributes[name], r.Provider[name]) }
		identities = append(identities, tfconfig.Fingerprint([]any{stated("project"), stated("location"), stated("cluster"), stated("name")}))
	}
	for _, opaque := range made.Opaque {
		identities = append(identities, opaque.Fingerprint)
	}
	slices.Sort(identities)
	return identities
}

func firstNonNil(a, b any) any {
	if a != nil {
		return a
	}
	return b
}
