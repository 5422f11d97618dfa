package output

import (
	"fmt"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// fewSources is how many sources a line names.
const fewSources = 3

// unreadLine counts what was not read, and names the first few. It is empty for none.
func unreadLine(unread []plan.Gap) phrase {
	if len(unread) == 0 {
		return nil
	}
	var named []phrase
	for _, gap := range first(unread, fewSources) {
		named = append(named, concat(code(clip(gap.File, 200)), own(" ("), said(clip(gap.Reason, 300)), own(")")))
	}
	count := own("Not read: " + plan.Plural(len(unread), "input") + " with no sign of GKE, in ")
	return concat(count, join(", ", named...), andMore(len(unread)-len(named)), own("."))
}

// resolved names the versions that constraints and branches led to.
func resolved(all []plan.Resolved) []phrase {
	if len(all) == 0 {
		return nil
	}
	var named []phrase
	for _, each := range first(all, fewSources) {
		asked := own("")
		if each.Asked != "" {
			asked = concat(own(" for "), code(clip(each.Asked, 100)))
		}
		named = append(named, concat(code(clip(each.Source, 200)), own(" at "), code(clip(each.Version, 100)), asked))
	}
	return []phrase{concat(own("read "), join(", ", named...), andMore(len(all)-len(named)))}
}

func andMore(count int) phrase { return own(unless(count == 0, fmt.Sprintf(" and %d more", count))) }
