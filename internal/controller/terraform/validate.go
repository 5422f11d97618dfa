package terraform

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// validate finds what Terraform refuses before it plans.
func (i *instance) validate(written reading) {
	for _, path := range jsontree.Keys(written.mistyped) {
		i.Outcome = plan.Rejected
		i.Report(ruleid.TerraformInvalid, path, "%s must be %s", path, wantedType(written.mistyped[path].(fieldengine.Type))).
			Remedy = "Give a value of that type."
	}
	for _, path := range jsontree.Keys(written.unmodelled) {
		if i.needsBeta(path) {
			finding := i.Report(ruleid.TerraformInvalid, path, "%s is only in google-beta up to release 7.45", path)
			finding.Severity, finding.Remedy = plan.Warning, "Set provider = google-beta on the resource, or remove it."
		} else {
			i.checkSpelling(path)
		}
	}
	for _, refusal := range fieldtables.Refusals(i.profile, i.declared) {
		finding := i.Report(ruleid.TerraformInvalid, refusal.Field, "%s", refusal.Message)
		finding.Remedy = refusal.Remedy
		if refusal.Doubtful {
			finding.Severity = plan.Warning
			finding.Message += ", unless it is later than 7.45"
		} else {
			i.Outcome = plan.Rejected
		}
	}
}

// needsBeta reports whether google-beta has an attribute that the resource's own provider lacks.
func (i *instance) needsBeta(path string) bool {
	source := jsontree.WithoutIndexes(path)
	for f := range schemaFor(i.text.Type, true).Root.All {
		if f.Source == source {
			return true
		}
	}
	return false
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

// checkSpelling warns of an unknown attribute that is spelt much like a known one. It may still be
// newer than the tables, so it is no error.
func (i *instance) checkSpelling(path string) {
	parent, key := jsontree.Split(jsontree.WithoutIndexes(path))
	var siblings []string
	for f := range i.profile.Root.All {
		if fieldParent, _ := jsontree.Split(f.Source); fieldParent == parent && !f.Is(fieldengine.Output) {
			siblings = append(siblings, f.Key)
		}
	}
	if closest := hint.Closest(key, siblings); closest != "" {
		finding := i.Report(ruleid.TerraformInvalid, path, "%s is not an attribute of the provider up to release 7.45", path)
		finding.Severity, finding.Remedy = plan.Warning, "Did you mean "+closest+"?"
	}
}
