package output

import "github.com/gkeplan/gkeplan/internal/plan"

// fewReleases is how many releases the footer names.
const fewReleases = 4

var releaseSources = map[plan.ReleaseSource]string{
	plan.FromLockFile:    "lock file",
	plan.FromConstraints: "the newest known that the constraints allow",
	plan.FromNewest:      "not pinned",
	plan.FromManifests:   "its manifests",
	plan.FromSettings:    "as configured",
}

// releaseLine says which releases the plan is for.
func releaseLine(releases []plan.Release) phrase {
	var named []phrase
	for _, release := range first(releases, fewReleases) {
		named = append(named, describeRelease(release))
	}
	if named == nil {
		return nil
	}
	if more := len(releases) - len(named); more > 0 {
		named = append(named, own("and "+plan.Plural(more, "other release")))
	}
	return concat(own("Planned for "), join(", ", named...), own("."))
}

func describeRelease(release plan.Release) phrase {
	const longest = 40
	remark := func(before, version, after string) phrase {
		if version == "" {
			return nil
		}
		return concat(own(before), said(clip(version, longest)), own(after))
	}
	source := own(releaseSources[release.From])
	if release.PlannedAs != "" && release.From == plan.FromConstraints {
		source = own("the constraints")
	}
	remarks := join("; ", source, remark("was ", release.Previous, ""),
		remark("not known to gkeplan, so planned as ", release.PlannedAs, ""),
		remark("request bodies are those of the later release ", release.BodiesOf, ""))
	return concat(said(clip(release.Name, longest)), remark(" ", release.Version, " ("), remarks, own(")"))
}
