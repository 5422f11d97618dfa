package rules

import (
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	dailyStartPath = "maintenancePolicy.window.dailyMaintenanceWindow.startTime"
	recurringPath  = "maintenancePolicy.window.recurringWindow"
	exclusionsPath = "maintenancePolicy.window.maintenanceExclusions"

	maintenancePage  = gkeDocs + "concepts/maintenance-windows-and-exclusions"
	maintenanceGuide = gkeDocs + "how-to/maintenance-windows-and-exclusions"

	windowFrom2AM = cluster + "  maintenancePolicy:\n    recurringWindow:\n      startTime: '2027-01-02T02:00:00Z'\n"
	fourHours     = windowFrom2AM + "      endTime: '2027-01-02T06:00:00Z'\n"
	freezeUntil   = cluster + `  maintenancePolicy:
    dailyMaintenanceWindow: {startTime: '03:00'}
    maintenanceExclusion:
    - exclusionName: freeze
      startTime: '2027-01-01T00:00:00Z'
      endTime: `
	minorsHeld = "'2027-03-01T00:00:00Z'\n      exclusionOptions: {scope: NO_MINOR_UPGRADES}\n"
)

var maintenanceRules = []rulekit.Rule{
	{
		Name: "maintenance-window", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "The maintenance window is not valid.",
		Explanation: "A cluster has one window, of at least 4 hours. A daily one starts at HH:MM in UTC. A recurring one has RFC 3339 times " +
			"and an RFC 5545 rule that repeats daily or less often; its end time ends the first occurrence, not the series.",
		Remedy:   "Correct the window.",
		Evidence: []string{maintenanceGuide, apiDefinition},
		Failing:  rulekit.Example{Head: windowFrom2AM + "      endTime: '2027-01-02T04:00:00Z'\n      recurrence: FREQ=DAILY\n"},
		Passing:  rulekit.Example{Head: fourHours + "      recurrence: FREQ=DAILY\n"},
		Check:    checkWindow,
	},
	{
		Name: "maintenance-exclusion", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "A maintenance exclusion is not valid.",
		Explanation: "A cluster has at most 20 exclusions. At most 3 may have the scope NO_UPGRADES, which is the default, each of at most " +
			"90 days. The other scopes need a release channel.",
		Remedy:   "Shorten or remove exclusions, or use the scope NO_MINOR_UPGRADES or NO_MINOR_OR_NODE_UPGRADES.",
		Evidence: []string{maintenancePage},
		Failing:  rulekit.Example{Head: freezeUntil + "'2027-05-01T00:00:00Z'\n"},
		Passing:  rulekit.Example{Head: freezeUntil + "'2027-03-01T00:00:00Z'\n"},
		Check:    checkExclusions,
	},
	{
		Name: "exclusion-past-support", Severity: plan.Warning, Kind: gke.ClusterKind,
		Summary: "A maintenance exclusion outlasts the support for the cluster's minor version.",
		Explanation: "An exclusion of minor upgrades must end by the end of support, and one that lasts until then must start before it. " +
			"The rule knows the schedule of " + gke.ScheduleDate + ", and says nothing of a version that this lacks.",
		Remedy:   "End the exclusion earlier, or raise the minor version.",
		Evidence: []string{maintenancePage, schedulePage, "https://github.com/GoogleCloudPlatform/cluster-toolkit/pull/6063"},
		Failing:  rulekit.Example{Head: freezeUntil + minorsHeld + "  minMasterVersion: '1.34'\n"},
		Passing:  rulekit.Example{Head: freezeUntil + minorsHeld + "  minMasterVersion: '1.35'\n"},
		Check:    checkExclusionsAgainstSupport,
	},
	{
		Name: "maintenance-availability", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "The policy leaves GKE too little time for maintenance.",
		Explanation: "Every 92 days must have 48 hours of window that no NO_UPGRADES exclusion covers, counting spans of 4 hours or more. " +
			"One window of 4 hours a week is enough.",
		Remedy:   "Make the window longer or more frequent, or shorten the exclusions.",
		Evidence: []string{maintenanceGuide},
		Failing:  rulekit.Example{Head: fourHours + "      recurrence: FREQ=MONTHLY;BYDAY=1SA\n"},
		Passing:  rulekit.Example{Head: fourHours + "      recurrence: FREQ=WEEKLY;BYDAY=SA\n"},
		Check:    checkAvailability,
	},
}

const (
	oneDay           = 24 * time.Hour
	shortestWindow   = 4 * time.Hour
	longestExclusion = 90 * oneDay
)

// span is a stretch of time.
type span struct{ start, end time.Time }

func (s span) length() time.Duration { return s.end.Sub(s.start) }

// readSpan reads an object's startTime and endTime. fault is set if it is not valid, and known if
// there is a span to use.
func readSpan(object any) (s span, key, fault string, known bool) {
	var times [2]time.Time
	for i, key := range [...]string{"startTime", "endTime"} {
		text := jsontree.String(object, key)
		parsed, err := time.Parse(time.RFC3339, strings.ToUpper(text))
		if text == "" {
			return span{}, "", "", false
		} else if err != nil {
			return span{}, key, jsontree.Format(text) + " is not an RFC 3339 time, such as 2027-01-02T02:00:00Z", false
		}
		times[i] = parsed.UTC()
	}
	if !times[1].After(times[0]) {
		return span{}, "endTime", "it does not end after it starts", false
	}
	return span{times[0], times[1]}, "", "", true
}

func readRecurrence(text string) (*rrule.ROption, error) {
	return rrule.StrToROption(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), ";"))
}

func checkWindow(p *rulekit.Pass) {
	const recurrencePath = recurringPath + ".recurrence"
	start, recurring := jsontree.String(p.Stated, dailyStartPath), jsontree.Child(p.Stated, recurringPath)
	if start != "" {
		// GKE reads 3:00 as 03:00.
		if _, err := time.Parse("15:04", start); err != nil {
			p.Report(dailyStartPath, "%s is %q, which is not a time from 00:00 to 23:59", p.Name(dailyStartPath), start).Remedy("Write HH:MM, in quotes.")
		}
	}
	if recurring == nil {
		return
	}
	if start != "" {
		p.Report(recurringPath, "there is both a daily and a recurring window").Remedy("Keep one of the two.")
	}
	if first, key, fault, known := readSpan(recurring["window"]); fault != "" {
		p.Report(recurringPath+".window."+key, "the maintenance window is not valid: %s", fault)
	} else if known && first.length() < shortestWindow {
		p.Report(recurringPath+".window.endTime", "the maintenance window lasts %.3g hours, and must last at least 4", first.length().Hours()).
			Remedy("Move the end time later.")
	}
	if text := jsontree.String(recurring, "recurrence"); text != "" {
		if rule, err := readRecurrence(text); err != nil {
			p.Report(recurrencePath, "%s is %q, which is not an RFC 5545 rule", p.Name(recurrencePath), text).Remedy("Write a rule such as FREQ=WEEKLY;BYDAY=SA,SU.")
		} else if rule.Freq > rrule.DAILY {
			p.Report(recurrencePath, "%s repeats %s, and GKE supports nothing more frequent than DAILY", p.Name(recurrencePath), rule.Freq)
		}
	}
}

func exclusionScope(exclusion any) any {
	if scope := jsontree.Get(exclusion, "maintenanceExclusionOptions.scope"); !jsontree.IsZero(scope) {
		return scope
	}
	return "NO_UPGRADES"
}

func checkExclusions(p *rulekit.Pass) {
	const most, mostFreezes = 20, 3
	exclusions := jsontree.Child(p.Stated, exclusionsPath)
	freezes := 0
	for name, exclusion := range exclusions {
		path, scope := exclusionsPath+"."+name, exclusionScope(exclusion)
		period, key, fault, known := readSpan(exclusion)
		if scope == "NO_UPGRADES" {
			freezes++
		}
		channel := p.Own(channelPath)
		needsChannel := scope == "NO_MINOR_UPGRADES" || scope == "NO_MINOR_OR_NODE_UPGRADES"
		noChannel := channel.Value == "UNSPECIFIED" || channel.Value == nil && !p.IsNew()
		switch {
		case fault != "":
			p.Report(path+"."+key, "the exclusion %q is not valid: %s", name, fault).Remedy("Correct the time.")
		case scope == "NO_UPGRADES" && known && period.length() > longestExclusion:
			p.Report(path+".endTime", "the exclusion %q lasts %.4g days, and the scope NO_UPGRADES allows 90", name, period.length().Hours()/24)
		case needsChannel && noChannel:
			p.Report(path+".maintenanceExclusionOptions.scope", "the exclusion %q has the scope %s, which needs a release channel", name, scope).
				Given(channel).Remedy("Enrol the cluster in a release channel.")
		}
	}
	if len(exclusions) > most {
		p.Report(exclusionsPath, "there are %d maintenance exclusions, and GKE allows %d", len(exclusions), most)
	} else if freezes > mostFreezes {
		p.Report(exclusionsPath, "%d maintenance exclusions have the scope NO_UPGRADES, and GKE allows %d", freezes, mostFreezes)
	}
}
