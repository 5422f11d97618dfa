package rules

import (
	"maps"
	"slices"
	"time"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// supportOf gives the longer support where the cluster's channel is not known.
func supportOf(p *rulekit.Pass, version gke.Version) gke.Support {
	channel := p.OfCluster(channelPath)
	return gke.SupportOf(version, channel.Unknown() || channel.Value == "EXTENDED")
}

func checkRetired(p *rulekit.Pass, path, text string) {
	version, valid := readVersion(text)
	isSent := p.IsNew() || isEdited(p, path)
	if !valid || !isSent || serverConfig(p) != nil {
		return
	}
	support := supportOf(p, version)
	switch {
	case !support.HasEnded:
	case gke.SupportOf(version, true).HasEnded:
		p.Report(path, "%s is %s, and GKE no longer offers 1.%d in any channel, by its schedule of %s", p.Name(path), text, version.Minor, gke.ScheduleDate)
	default:
		p.Report(path, "%s is %s, whose standard support ended on %s, so only the Extended channel offers it, by GKE's schedule of %s",
			p.Name(path), text, support.End, gke.ScheduleDate)
	}
}

func checkExclusionsAgainstSupport(p *rulekit.Pass) {
	exclusions := jsontree.Child(p.Stated, exclusionsPath)
	if len(exclusions) == 0 || !p.IsNew() && !isEdited(p, exclusionsPath) {
		return
	}
	master := p.Own(masterPath)
	version, known := readVersion(master.Text())
	support, isAssumed := supportOf(p, version), !p.IsNew() && !master.Sure()
	// GKE has upgraded a running cluster whose version has ended, whatever its declaration asks for.
	if !known || support.End == "" || isAssumed && support.HasEnded {
		return
	}
	proviso := ""
	if isAssumed {
		proviso = ", unless the cluster has been upgraded"
	}
	for _, name := range slices.Sorted(maps.Keys(exclusions)) {
		exclusion := exclusions[name]
		key, verb := "endTime", "ends"
		if exclusion := jsontree.Child(exclusion, ""); exclusion[key] == nil {
			key, verb = "startTime", "starts"
		}
		moment, err := time.Parse(time.RFC3339, jsontree.String(exclusion, key))
		if day := moment.UTC().Format(time.DateOnly); err == nil && day > support.End && exclusionScope(exclusion) != "NO_UPGRADES" {
			p.ReportField(p.Name(exclusionsPath+"."+name+"."+key), "the exclusion %q %s on %s, after the end of support for 1.%d on %s by GKE's schedule of %s, so GKE refuses it%s",
				name, verb, day, version.Minor, support.End, gke.ScheduleDate, proviso)
		}
	}
}
