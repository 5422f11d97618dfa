package gke

// The ends of support are those of https://docs.cloud.google.com/kubernetes-engine/docs/release-schedule, which calls
// them estimates. A minor version for which it gives only a quarter has no row.

// ScheduleDate is when the schedule was read, and scheduleEnd the last day of that month.
const (
	ScheduleDate = "October 2026"
	scheduleEnd  = "2026-10-31"
)

// oldestScheduled is the oldest minor version that has a row. The schedule says of all before it that they have ended.
const oldestScheduled = 30

var endsOfSupport = map[int]struct{ standard, extended string }{
	30: {"2025-09-30", "2026-07-30"},
	31: {"2026-01-16", "2026-10-22"},
	32: {"2026-04-27", "2027-02-11"},
	33: {"2026-08-12", "2027-06-12"},
	34: {"2027-01-25", "2027-11-25"},
	35: {"2027-04-11", "2028-02-11"},
	36: {"2027-08-09", "2028-06-09"},
}

// Support is what the schedule says of one minor version in one channel. Its zero value says nothing.
type Support struct {
	// End is a day such as 2026-08-12, or "" if the schedule gives none.
	End string
	// HasEnded is as of ScheduleDate, since planning reads no clock.
	HasEnded bool
}

// SupportOf looks up a version. extended is for the Extended channel.
func SupportOf(version Version, extended bool) Support {
	if version.Major != 1 {
		return Support{}
	}
	ends, listed := endsOfSupport[version.Minor]
	if !listed {
		return Support{HasEnded: version.Minor < oldestScheduled}
	}
	end := ends.standard
	if extended {
		end = ends.extended
	}
	return Support{End: end, HasEnded: end <= scheduleEnd}
}
