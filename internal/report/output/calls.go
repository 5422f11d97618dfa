package output

import (
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// step is a call with its place among a resource's calls.
type step struct {
	plan.Call
	number int
	// later is set for a call that the first reconcile does not send.
	later string
	loops bool
}

// stepsOf lists a resource's calls. One that is sent now and forever after is listed once.
func stepsOf(r *plan.Resource) []step {
	var all []step
	for _, call := range r.Calls {
		all = append(all, step{Call: call, number: len(all) + 1})
	}
	for _, call := range r.Then {
		all = append(all, step{Call: call, number: len(all) + 1, later: "sent by the second reconcile"})
	}
	if len(r.Repeats) == 0 {
		return all
	}
	sent := map[string]int{}
	for i, s := range all {
		sent[wireText(s.Call)] = i
	}
	for _, call := range r.Repeats {
		i, found := sent[wireText(call)]
		if found {
			all[i].loops = true
		} else {
			all = append(all, step{Call: call, number: len(all) + 1, loops: true})
		}
	}
	return all
}

func wireText(call plan.Call) string {
	return call.Method + " " + call.Path + " " + jsontree.Format(call.Body)
}

// caveats qualify a call's effect.
func (s step) caveats() []string {
	isNewDrift := s.Cause == plan.ByDrift && !s.loops
	return nonEmpty(s.later, unless(!isNewDrift, "drift: it would be sent without this change"), s.Condition)
}

// request is a call as the list of them shows it.
type request struct {
	step
	// title names the resource and the method.
	title string
}

func requestsOf(resources []*plan.Resource, names *namer) []request {
	var requests []request
	for _, r := range resources {
		steps := stepsOf(r)
		name := names.place(keyOf(r), r.Position).title().String()
		for _, s := range steps {
			title := name + unless(len(steps) == 1, fmt.Sprintf(", call %d of %d", s.number, len(steps))) + ": " + s.RPC
			requests = append(requests, request{s, title + unless(!s.loops || s.Refusal != "", ", sent again on every reconcile, forever")})
		}
	}
	return requests
}

// remarks say when the call is sent, and what in it is the model's.
func (r request) remarks() []string {
	return append(r.caveats(), nonEmpty(unless(len(r.Assumed) == 0, "assumed values: "+strings.Join(r.Assumed, ", ")))...)
}

// ground says what the call disrupts, and how that is known.
func (r request) ground() []string {
	impact := r.Impact
	if impact.Grade == "" {
		return nil
	}
	words := impact.Summary + unless(!impact.Assumed, " (zones assumed)") + "; " + string(impact.Grade) + ": " + impact.Reason
	return nonEmpty(words, impact.Source)
}

// countMethods sums up requests, such as "150 UpdateCluster, 1 CreateNodePool".
func countMethods(requests []request) string {
	var counts []string
	for _, alike := range groupBy(requests, func(r request) string { return r.RPC }) {
		counts = append(counts, plan.Number(float64(len(alike)))+" "+alike[0].RPC)
	}
	return strings.Join(counts, ", ")
}
