package terraform

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// validate finds what Terraform refuses before it plans.
func (i *instance) validate(written reading) {
	for _, path := range jsontree.Keys(written.mistyped) {
		i.refuse(fieldtables.Refusal{Field: path, Remedy: "Give a value of that type.",
			Message: path + " must be " + wantedType(written.mistyped[path].(fieldengine.Type))})
	}
	if i.release.IsOlder() {
		return // what it accepts is not known
	}
	lacked := i.checkNames(written)
	for _, refusal := range editionOf(i.release).Refusals(i.profile, i.declared) {
		if isWithinAny(refusal.Field, lacked) {
			continue
		}
		if refusal.Doubtful = refusal.Doubtful && i.release.MayBeNewer; refusal.Doubtful {
			refusal.Message += ", unless it is later than " + releases.Newest().Short()
		}
		i.refuse(refusal)
	}
}

func (i *instance) refuse(refusal fieldtables.Refusal) {
	finding := i.Report(ruleid.TerraformInvalid, refusal.Field, "%s", refusal.Message)
	finding.Remedy, finding.Fix = refusal.Remedy, refusal.Fix
	if refusal.Doubtful {
		finding.Severity = plan.Warning
	} else {
		i.Outcome = plan.Rejected
	}
}

func wantedType(wanted fieldengine.Type) string {
	switch wanted {
	case fieldengine.Block:
		return "one block"
	case fieldengine.Blocks:
		return "blocks"
	}
	return "a value of type " + wanted.String()
}
