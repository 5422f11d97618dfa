package output

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// entry is one thing that happens to one resource. Rows are made of the entries that are alike.
type entry struct {
	resource *plan.Resource
	position plan.Position
	// field is set for a change.
	field string
	// subject is the field, or the action on the whole resource. lines say what happens to it.
	subject string
	whole   bool
	lines   []phrase
	// value is set where a single value gives way to another.
	value *difference

	effect effect
	cost   plan.Range
	// unpriced means that the cost leaves something out.
	unpriced bool
}

// effect is what comes of an entry.
type effect struct {
	tone tone
	// words may hold a number of nodes, which impact then has too.
	words  string
	impact plan.Impact
	// caveats qualify it.
	caveats []string
}

const noImpact = "none"

// entriesOf lists what happens to a resource: the action on the whole of it, each change, and each call that no change explains.
func entriesOf(r *plan.Resource, everything bool) []entry {
	var entries []entry
	whole, actsOnWhole := wholeEntry(r)
	if actsOnWhole {
		entries = append(entries, whole)
	}
	calls := stepsOf(r)
	carried := map[int]bool{}
	for _, change := range r.Changes {
		carried[change.Call] = true
		entries = append(entries, changeEntry(r, change, calls, everything))
	}
	for _, call := range calls {
		partOfWhole := r.Action != plan.Update && r.Action != plan.NoAction && !call.loops
		if !carried[call.number] && !partOfWhole {
			entries = append(entries, callEntry(r, call))
		}
	}
	if len(entries) == 0 {
		entries = append(entries, entry{resource: r, position: r.Position, subject: "status", whole: true,
			lines: []phrase{own(idleWords(r))}, effect: outcomeEffect(r, "nothing is sent")})
	}
	if r.Prior == plan.PriorFallback {
		entries[0].effect.caveats = append(entries[0].effect.caveats, "its live state is missing, so it is planned against the base")
	}
	noteTied(r, entries)
	chargeRemainder(r, entries)
	return entries
}

func idleWords(r *plan.Resource) string {
	if r.Action == plan.NoAction {
		return "unchanged"
	}
	return "edited"
}

func wholeEntry(r *plan.Resource) (entry, bool) {
	e := entry{resource: r, position: r.Position, subject: string(r.Action), whole: true}
	switch {
	case r.Adopted:
		e.subject, e.lines = "adopt", []phrase{concat(strong("adopt"), own(" what already runs in GKE"))}
		e.effect = outcomeEffect(r, noImpact)
	case r.Action == plan.Create:
		e.lines, e.effect = creation(r, "create"), worstEffect(r)
	case r.Action == plan.Delete:
		e.lines, e.effect = []phrase{removal(r, "delete")}, worstEffect(r)
	case r.Action == plan.Replace:
		e.lines, e.effect = []phrase{removal(r, "replace")}, worstEffect(r)
		if len(r.Creates) > 0 {
			e.lines = append(e.lines, creation(r, "new")...)
		}
	case r.Action == plan.Abandon:
		e.lines, e.effect = []phrase{strong("abandon")}, outcomeEffect(r, "keeps running in GKE, and is no longer managed from these files")
	default:
		return e, false
	}
	return e, true
}

// described is an action on a cluster or a pool, and then the phrases about it.
func described(r *plan.Resource, verb, separator string, phrases []string) phrase {
	noun := unless(r.Target.Cluster == "", " cluster")
	if r.Target.Pool != "" {
		noun = " pool"
	}
	return join(separator, concat(strong(verb), own(noun)), said(strings.Join(phrases, ", ")))
}

// creation gives each pool of a new cluster a line of its own.
func creation(r *plan.Resource, verb string) []phrase {
	pools := slices.IndexFunc(r.Creates, func(phrase string) bool { return strings.HasPrefix(phrase, plan.PoolPhrase) })
	if pools < 0 {
		pools = len(r.Creates)
	}
	return append([]phrase{described(r, verb, ": ", r.Creates[:pools])}, each(r.Creates[pools:], said)...)
}

func removal(r *plan.Resource, verb string) phrase {
	if r.Target.Pool == "" {
		return described(r, verb, ", and with it ", r.Deletes)
	}
	return described(r, verb, ": ", r.Deletes)
}

func changeEntry(r *plan.Resource, change plan.Change, calls []step, everything bool) entry {
	e := entry{resource: r, position: cmp.Or(change.Position, r.Position), field: change.Field, subject: change.Field, cost: change.USDPerMonth}
	found := differences(strings.TrimPrefix(change.Field, "spec."), change.Before, change.After)
	for _, d := range found {
		e.lines = append(e.lines, d.words(change.Assumed, everything))
	}
	if len(found) == 1 && found[0].before != "" && found[0].after != "" {
		e.subject, e.value = found[0].path, &found[0]
	}
	carrier := change.Call - 1
	switch {
	case r.Action == plan.Replace && r.Outcome == plan.OK:
		e.effect = effect{words: cmp.Or(change.Note, "part of the replacement")}
	case carrier >= 0 && carrier < len(calls):
		e.effect = callEffect(r, calls[carrier])
		e.effect.caveats = append(e.effect.caveats, nonEmpty(change.Note)...)
	case r.Outcome != plan.OK:
		e.effect = outcomeEffect(r, "")
		e.effect.caveats = nonEmpty(change.Note)
	default:
		e.effect = effect{words: cmp.Or(change.Note, "nothing is sent")}
	}
	return e
}

// callEntry names a call by its method and by what it sets.
func callEntry(r *plan.Resource, call step) entry {
	fields := call.Body
	if update := jsontree.Child(fields, "update"); update != nil {
		fields = update
	}
	keys := slices.DeleteFunc(jsontree.Keys(fields), func(key string) bool { return key == "name" || strings.HasSuffix(key, "odePoolId") })
	line := join(" of ", code(call.RPC), join(", ", each(keys, code)...))
	return entry{resource: r, position: r.Position, subject: line.String(), lines: []phrase{line}, effect: callEffect(r, call)}
}

// outcomeEffect is that of something for which no call is sent. otherwise is for a resource that is not held up.
func outcomeEffect(r *plan.Resource, otherwise string) effect {
	switch {
	case r.Outcome == plan.Rejected && r.Action == plan.NoAction:
		return effect{tone: danger, words: "still denied"}
	case r.Outcome == plan.Rejected:
		return effect{tone: danger, words: "will be denied"}
	case r.Outcome == plan.Stuck:
		return effect{tone: danger, words: "stuck" + unless(len(r.Calls) == 0, " after "+plan.Plural(len(r.Calls), "call"))}
	case r.Outcome == plan.Waiting:
		return effect{tone: caution, words: "waits on a reference"}
	}
	return effect{words: otherwise}
}

// worstEffect is that of a resource's worst call, leaving out its loops, which have entries of their own.
func worstEffect(r *plan.Resource) effect {
	if len(r.Calls) == 0 {
		return outcomeEffect(r, "nothing is sent")
	}
	worst := r.Calls[0]
	for _, call := range r.Calls {
		if call.Impact.Kind.WorseThan(worst.Impact.Kind) {
			worst = call
		}
	}
	return callEffect(r, step{Call: worst})
}

func callEffect(r *plan.Resource, call step) effect {
	e := effect{tone: impactTone(call.Impact), words: impactWords(call.Impact), impact: call.Impact, caveats: call.caveats()}
	switch {
	case call.Refusal != "":
		e.tone, e.words = danger, "GKE refuses it with "+call.Refusal
	case call.loops:
		e.tone, e.words = danger, "repeats forever"+unless(call.Impact.Kind == plan.NoDisruption, "; "+e.words)
	case r.Outcome != plan.OK:
		held := outcomeEffect(r, "")
		e.tone, e.words = max(e.tone, held.tone), held.words+unless(call.Impact.Kind == plan.NoDisruption, "; "+e.words)
	}
	return e
}

func impactWords(impact plan.Impact) string {
	if impact.Kind == plan.NoDisruption {
		return noImpact + unless(impact.Grade != plan.Expected, " expected")
	}
	words := cmp.Or(impact.Summary, "impact: "+string(cmp.Or(impact.Kind, plan.UnknownDisruption)))
	return unless(impact.Grade != plan.Expected, "probably ") + words
}

// chargeRemainder gives the first entry the part of a resource's difference in cost that no change has.
func chargeRemainder(r *plan.Resource, entries []entry) {
	if r.Footprint == nil {
		return
	}
	remainder, _ := r.Footprint.Difference()
	for _, e := range entries {
		remainder = remainder.Minus(e.cost)
	}
	entries[0].cost = entries[0].cost.Plus(remainder)
	if len(r.Footprint.Unpriced()) == 0 {
		return
	}
	costly := slices.IndexFunc(entries, func(e entry) bool { return !e.cost.IsZero() })
	entries[max(costly, 0)].unpriced = true
}
