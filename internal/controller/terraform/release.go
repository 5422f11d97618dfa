package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// What a plan says of the provider's release itself.

// releases lists the release of each declaration. One that is removed is destroyed by the head's release.
func (g *sourceGroup) releases() []plan.Release {
	var used []plan.Release
	removed := filter(g.base.declarations, func(old *declaration) bool { return g.head.find(old.text.Address) == nil })
	for _, declared := range slices.Concat(g.head.declarations, removed) {
		release := cmp.Or(g.head.Releases[declared.text.Release.Provider], declared.text.Release)
		used = append(used, describeRelease(release, g.base.Config))
	}
	return used
}

func describeRelease(release *tfconfig.Release, base *tfconfig.Config) plan.Release {
	described := plan.Release{Name: release.Provider, Version: release.Release.String(), From: plan.FromNewest}
	switch {
	case release.Locked:
		described.From = plan.FromLockFile
	case release.Constraint != "" && !release.Impossible:
		described.From = plan.FromConstraints
	}
	if old := base.Releases[release.Provider]; old != nil && old.Release != release.Release {
		described.Previous = old.Release.String()
	}
	if planned := releases.Nearest(release.Release); planned != release.Release {
		described.PlannedAs = planned.String()
	}
	if release.Release < releases.FirstExactBodies {
		described.BodiesOf = releases.FirstExactBodies.String()
	}
	return described
}

// reportConstraints finds what stops terraform init.
func (d *deployment) reportConstraints(base, head *tfconfig.Config) (findings []plan.Finding) {
	if len(base.Resources)+len(head.Resources) == 0 {
		return nil
	}
	for _, provider := range slices.Sorted(maps.Keys(head.Releases)) {
		release := head.Releases[provider]
		finding, found := initFailure(release)
		if !found {
			continue
		}
		edited := slices.IndexFunc(release.Positions, func(at plan.Position) bool { return d.changed(at.File) })
		finding.Unit, finding.Position = d.name, release.Positions[max(edited, 0)]
		if old := base.Releases[provider]; old != nil && d.compared {
			finding.Preexisting = release.Impossible == old.Impossible && release.StaleLock == old.StaleLock
		}
		d.refused = d.refused || release.Impossible && !finding.Preexisting
		findings = append(findings, finding)
	}
	return findings
}

func initFailure(release *tfconfig.Release) (finding plan.Finding, found bool) {
	switch {
	case release.Impossible:
		return plan.Finding{Rule: ruleid.TerraformInvalid,
			Message: fmt.Sprintf("no release of %s meets the constraints of all the modules, %s, so terraform init fails", release.Provider, release.Constraint),
			Remedy:  "Change the constraint, or raise the module that holds the provider back."}, true
	case release.StaleLock != 0:
		return plan.Finding{Rule: ruleid.TerraformInvalid, Severity: plan.Warning,
			Message: fmt.Sprintf("the lock file pins %s %s, which does not meet %s, so terraform init fails without -upgrade",
				release.Provider, release.StaleLock, release.Constraint),
			Remedy: "Run terraform init -upgrade, and commit the lock file."}, true
	}
	return finding, false
}

// noteNewMajors records a gap for each provider that is too new to be planned with any confidence.
func noteNewMajors(instances []*instance) {
	noted := map[string]bool{}
	for _, i := range instances {
		if !i.release.IsNewMajor() || noted[i.release.Provider] {
			continue
		}
		noted[i.release.Provider] = true
		reason := fmt.Sprintf("%s %s is a major release that gkeplan does not know, so it is planned as %s", i.release.Provider, i.release.Release, releases.Newest())
		i.Gap(i.file(""), reason, "Upgrade gkeplan, or check Terraform's own plan.")
	}
}

// compareReleases says, at each change, what other releases that an open constraint allows would make of it.
func (i *instance) compareReleases() {
	if i.release.Constraint == "" || i.Prior == plan.PriorState || len(i.release.Allowed) <= 1 {
		return
	}
	i.Caveats = map[string]string{}
	for _, change := range i.changes() {
		row := editionOf(i.release).Row(i.profile.Kind, jsontree.WithoutIndexes(change.Source))
		replacing := row.When(releases.Replaces, i.release.Allowed)
		updating := releases.Describe(i.release.Allowed, func(r releases.Release) bool {
			return row.Holds(releases.Exists, r) && !row.Holds(releases.Replaces, r)
		})
		lacking := releases.Describe(i.release.Allowed, func(r releases.Release) bool { return !row.Holds(releases.Exists, r) })
		var answers []string
		switch {
		case replacing == "" || updating == "":
		case change.Replaces:
			answers = append(answers, "is updated in place in "+updating)
		default:
			answers = append(answers, "replaces the "+i.Noun()+" in "+replacing)
		}
		if lacking != "" && change.After != nil {
			answers = append(answers, "is refused in "+lacking)
		}
		if answers == nil {
			continue
		}
		caveat := strings.Join(answers, ", and ")
		i.Caveats[change.Source] = "no lock file: " + caveat
		i.Report(ruleid.ProviderRelease, change.Source, "this is planned for %s %s, but no lock file pins that, and the edit to %s %s, which the constraints also allow",
			i.release.Provider, i.release.Release, change.Source, caveat)
	}
}
